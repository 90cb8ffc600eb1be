import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import i0
from support import literal_lattice

import motilefit as mf

SHAPE, START, STEPS = (4, 5), [(0, 0), (0, 1), (1, 0)], 6
STILL = {"p_move": 0, "p_divide": 0}


def run(model, theta, count):
    return model.simulate_batch(np.tile(theta, (count, 1)), np.random.default_rng(1).bit_generator.random_raw(count))


def sites_of(assay, image):
    return {tuple(site) for site in assay.lattice.site_of(image.x, image.y).tolist()}


def outcome(middle, final, track):
    """Who is where, how many there are, and where one cell went."""
    grid = np.zeros(SHAPE)
    grid[tuple(np.transpose(final))] = 1
    path = abs(np.diff(track, axis=0)).sum()
    return [*grid.ravel(), len(middle), len(final), len(final) ** 2, *track[-1], path]


def largest_gap(theta, *, count=10_000, **twin_options):
    """The largest difference between the kernel and its literal twin, in standard errors."""
    times = {"step": "1 h", "times": ["3 h", f"{STEPS} h"], "track_interval": "2 h"}
    model = mf.ExclusionProcess(rows=4, columns=5, initial_sites=[START], tracked_cells=1, **times)
    batch = run(model, theta, count)
    images = np.split(batch.cells, batch.starts[1:-1])
    ours = np.array([outcome(*images[3 * i + 1 : 3 * i + 3], batch.points[i]) for i in range(count)])
    twins = (literal_lattice.simulate(SHAPE, START, *theta, STEPS, i, **twin_options) for i in range(count))
    theirs = np.array([outcome(h[3], h[-1], [cells[i % 3] for cells in h[::2]]) for i, h in enumerate(twins)])
    error = np.sqrt((ours.var(axis=0) + theirs.var(axis=0)) / count)
    return (abs(ours.mean(axis=0) - theirs.mean(axis=0)) / np.maximum(error, 1e-12)).max()


@pytest.mark.parametrize("theta", [(0.3, 0.05), (0.5, 0.5), (0.0, 1.0), (1.0, 0.0), (0.05, 0.3)])
def test_the_kernel_agrees_with_its_literal_twin(theta):
    assert largest_gap(theta) < 4.5


def test_that_comparison_sees_daughters_picked_too_early():
    assert largest_gap((0.0, 1.0), newborns_wait=False) > 4.5


@pytest.mark.parametrize("cells", [900, 1100])
def test_every_cell_of_a_large_well_moves_as_often_as_it_should(cells):
    """Over 1,024 cells take more random bits to pick. These lie too far apart to meet in one step."""
    sites = 9 * np.argwhere(np.ones((34, 34)))[:cells] + 4
    times = {"step": "1 h", "duration": "1 h", "track_interval": "1 h", "tracked_cells": cells}
    batch = run(mf.ExclusionProcess(rows=306, columns=306, initial_sites=[sites], **times), (0.5, 0), 200)
    squares = (np.diff(batch.points.reshape(200, cells, 2, 2), axis=2) ** 2).sum(axis=(2, 3))
    stayed = np.exp(-0.5) * i0(0.25) ** 2  # a Poisson number of moves, which may return
    for values, expected in ((squares, 0.5), (squares == 0, stayed)):
        assert abs(values.mean() - expected) < 4.5 * values.std() / np.sqrt(values.size)


def test_a_lone_cell_diffuses_at_the_stated_rate():
    model = mf.ExclusionProcess(rows=201, columns=201, initial_sites=[[(100, 100)]], tracked_cells=1)
    squares = ((run(model, (0.4, 0), 4000).points[:, -1] - 100.0) ** 2).sum(axis=1) * 18.75**2
    expected = 4 * (0.4 * model.rates["diffusivity"].factor) * 12
    assert abs(squares.mean() - expected) < 4 * squares.std() / np.sqrt(4000)


@given(st.integers(2, 9), st.integers(2, 9), st.floats(0, 1), st.floats(0, 1), st.floats(0, 1), st.integers(0, 2**63))
def test_cells_never_overlap_vanish_or_jump(rows, columns, fill, p_move, share, seed):
    cells = max(1, int(fill * rows * columns))
    times = {"times": ["5 min", "20 min"], "track_interval": "5 min"}
    model = mf.ExclusionProcess(
        rows=rows, columns=columns, seeded_rows=rows, cells=cells, replicates=2, tracked_cells=cells, **times
    )
    assay = model.simulate({"p_move": p_move, "p_divide": share * (1 - p_move)}, seed=seed, progress=False)
    for well in assay.wells:
        counts = [len(image.x) for image in well.snapshots]
        assert counts == sorted(counts) == [len(sites_of(assay, image)) for image in well.snapshots]
        assert counts[0] == cells
        for image in well.snapshots:
            now = np.isclose(well.tracks.time, image.time)
            tracked = set(zip(well.tracks.x[now], well.tracks.y[now], strict=True))
            assert len(tracked) == cells
            assert tracked <= set(zip(image.x, image.y, strict=True))


def test_a_draw_does_not_depend_on_its_batch(scratch):
    generator = np.random.default_rng(1)
    theta, seeds = generator.random((5, 2)) * (0.99, 0.01), generator.bit_generator.random_raw(5)
    together, alone = scratch.simulate_batch(theta, seeds), scratch.simulate_batch(theta[4:], seeds[4:])
    np.testing.assert_array_equal(together.cells[-len(alone.cells) :], alone.cells)
    np.testing.assert_array_equal(together.points[4:], alone.points)


def test_seeding_follows_the_pattern():
    ring = np.pad(np.zeros((22, 30), bool), 1, constant_values=True)
    assay = mf.ExclusionProcess(seeding=ring, cells=50).simulate(STILL, seed=1)
    assert set().union(*(sites_of(assay, well.final) for well in assay.wells)) == set(map(tuple, np.argwhere(ring)))


def test_a_window_shows_part_of_the_same_simulation():
    options, theta = {"seeded_rows": 24, "cells": 200, "replicates": 1}, {"p_move": 0.9, "p_divide": 0.002}
    whole = mf.ExclusionProcess(**options).simulate(theta, seed=1)
    part = mf.ExclusionProcess(window=((4, 12), (10, 20)), **options).simulate(theta, seed=1)
    inside = {(r - 4, c - 10) for r, c in sites_of(whole, whole.wells[0].final) if 4 <= r < 12 and 10 <= c < 20}
    assert sites_of(part, part.wells[0].final) == inside
    tracks = part.wells[0].tracks
    assert (tracks.time == 0).sum() == 5
    assert len(tracks.time) < 5 * 37, "cells that leave the window are not recorded"


def real_wells(diameter=24):
    generator = np.random.default_rng(1)

    def image(count):
        return pd.DataFrame(generator.random((count, 2)) * (300, 200), columns=["x", "y"])

    wells = [{"2 h": image(40), "20 h": image(60)}, {"0 h": image(20), "7 h": image(30), "19 h": image(40)}]
    starts = wells[0]["2 h"].to_numpy()[:2] + 3
    rows = [(1, 2.0, *starts[0]), (1, 2.7, 9, 9), (1, 4.1, 50, 9), (2, 5.5, *starts[1]), (2, 6.2, 9, 80)]
    tracks = pd.DataFrame(rows, columns=["track", "time_h", "x", "y"])
    return mf.read_assay(wells, field=(304, 204), cell_diameter=diameter, tracks=[tracks, None])


def test_like_mirrors_each_well():
    observed = real_wells()
    model = mf.ExclusionProcess.like(observed)
    simulated = model.simulate({"diffusivity": 200, "proliferation_rate": 0.03}, seed=1)
    assert simulated.design() == observed.design() == model.design()
    assert [len(well.initial.x) for well in simulated.wells] == [40, 20]
    np.testing.assert_array_equal(simulated.wells[0].tracks.time, observed.wells[0].tracks.time)
    np.testing.assert_array_equal(simulated.batch.points[0, 0], observed.batch.points[0, 0])
    late = observed.batch.points[0, 3]
    nearest = abs(observed.batch.cells[:40] - late).sum(axis=1).min()
    assert abs(model.simulate(STILL).batch.points[0, 3] - late).sum() == nearest


@pytest.mark.parametrize("diameter", [4, 10, 24, 30])
def test_the_prior_is_wide_enough_whatever_the_cell_size(diameter):
    model = mf.ExclusionProcess.like(real_wells(diameter))
    tops = {name: model.bounds[rate.parameter][1] * rate.factor for name, rate in model.rates.items()}
    assert tops["diffusivity"] >= 2000 - 1e-9
    assert tops["proliferation_rate"] == pytest.approx(0.24)
    assert model.possible(np.array([[top for _, top in model.bounds.values()]]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"duration": 12}, "with a unit"),
        ({"times": "6 h"}, "must be a list"),
        ({"times": ["20 h"], "duration": "12 h"}, "past duration"),
        ({"duration": "4 min"}, "whole number of 2.5 min"),
        ({"cells": 193}, "more than the 192 sites"),
        ({"cells": 3}, "tracked_cells"),
        ({"seeded_rows": 25}, "seeded_rows"),
        ({"rows": 10**6}, "rows"),
        ({"window": ((0, 30), (0, 5))}, "window"),
        ({"initial_sites": [[(0, 0), (0, 0)]]}, "distinct"),
    ],
)
def test_impossible_designs_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        mf.ExclusionProcess(**options)


@pytest.mark.parametrize("theta", [(1.2, 0), (0.6, 0.6), (-0.1, 0), (0.1, np.nan)])
def test_impossible_probabilities_are_refused(scratch, theta):
    with pytest.raises(ValueError, match="are probabilities"):
        scratch.simulate(dict(zip(scratch.parameters, theta, strict=True)))


def test_a_model_is_immutable_and_can_be_sent_to_other_processes(scratch, observed):
    with pytest.raises(AttributeError, match="cannot be changed"):
        scratch.cells = 48
    again = pickle.loads(pickle.dumps(scratch)).simulate({"p_move": 0.25, "p_divide": 0.0025}, seed=1)
    pd.testing.assert_frame_equal(again.to_dataframe(), observed.to_dataframe())
