"""The search for contacts and the moves that follow, against all pairs and the literal twin."""

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from support import literal_walk

from motilefit._jit import address_of
from motilefit.models.walks.contacts import HEADING, ROWS, move_crowded_cells
from motilefit.models.walks.motion import move_cells
from motilefit.models.walks.neighbours import LANES, Space, find_pairs, make_neighbours

F = np.float32
SIDES = st.sampled_from([(150, 60, 40), (40, 200, 30), (30, 35, 120)])


def lanes_for(cells):
    return -(-cells // LANES) * LANES


@example(sides=(600, 590, 40), cells=1100, periodic=True, seed=1)  # enough for two bands
@example(sides=(50, 800, 850), cells=2500, periodic=True, seed=2)  # and for three
@example(sides=(150, 150, 40), cells=1100, periodic=False, seed=3)
@given(sides=SIDES, cells=st.integers(1, 70), periodic=st.booleans(), seed=st.integers(0, 2**32))
def test_the_search_finds_each_pair_of_spheres_that_overlap_once(sides, cells, periodic, seed):
    """Some spheres lie far outside the space, and some are larger than it."""
    generator, lists = np.random.default_rng(seed), make_neighbours(lanes_for(cells), cells * cells)
    centres, radii = generator.uniform(-2, 3, (cells, 3)) * sides, 3 * abs(generator.standard_cauchy(cells))
    lists.spheres[:] = 0
    lists.spheres[:, :cells] = np.column_stack([centres, radii]).T
    count = find_pairs(Space(tuple(map(F, sides)), F(periodic), F(7), cells, False), lists)
    found = np.zeros((cells, cells), int)
    np.add.at(found, tuple(lists.pairs[:count].T), 1)
    gaps = centres[:, None] - centres
    room = np.linalg.norm(gaps - periodic * np.rint(gaps / sides) * sides, axis=2) - radii[:, None] - radii
    expected, clear = (room < 0) & ~np.eye(cells, dtype=bool), abs(room) > 1e-3
    np.testing.assert_array_equal((found + found.T)[clear], expected[clear])


@given(sides=SIDES, moves=st.sampled_from([1, 10]), flat=st.booleans(), seed=st.integers(0, 2**32))
def test_cells_end_where_the_literal_twin_puts_them(sides, moves, flat, seed):
    """A few cells are very fast. Rounding can decide a grazing contact, so one cell in ten may differ."""
    generator, axes = np.random.default_rng(seed), 2 if flat else 3
    start = np.stack(np.meshgrid(*[np.arange(7 if flat else 4) * 9.0] * axes), axis=-1).reshape(-1, axes)
    start = generator.permutation(start + generator.uniform(0, 1, start.shape))
    cells, lanes = len(start), lanes_for(len(start))
    lengths = np.minimum(abs(generator.standard_cauchy((moves, cells))), 50) * 4 / moves
    headings = generator.normal(size=(moves, cells, axes))
    headings /= np.linalg.norm(headings, axis=2, keepdims=True)
    planned, state = np.zeros((moves, 4, lanes), F), np.zeros((ROWS, lanes), F)
    planned[:, 0, :cells], planned[:, 1 : 1 + axes, :cells] = lengths, headings.transpose(0, 2, 1)
    state[:axes, :cells], state[HEADING] = start.T, 1
    space, lists = Space(tuple(map(F, sides)), F(0), F(7), cells, flat), make_neighbours(lanes, cells * cells)
    assert move_cells(space, np.uintp(address_of(move_crowded_cells)), planned, False, state, lists)
    twin, free = literal_walk.walk(start, lengths, headings, 7)[-1], start + (lengths[..., None] * headings).sum(axis=0)
    assert np.mean(abs(twin - free).max(axis=1) > 0.01) > 0.2, "contacts must matter here"
    assert np.mean(abs(twin - state[:axes, :cells].T).max(axis=1) > 0.01) <= 0.1
