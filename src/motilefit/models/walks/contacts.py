"""Keep spheres from overlapping.

Cells move one after another, in the order of their numbers. A move stops at the first contact, and the cell then heads
along the tangent. A cell that can touch nothing would end in the same place in any order, so it is left to move with
all the others, by SIMD.
"""

import numpy as np

from ..._arrays import Floats2, Floats3
from ..._jit import by_address, inlined, vectorised
from ..random_bits import Word, lowest_bit
from ..vector_math import F
from .neighbours import END, RADIUS, Neighbours, Space, find_pairs, shortest, squared_gap

# The rows of a state: three each for position and heading, then the length of the move that is still to be made.
HEADING, LENGTH, ROWS = 3, 6, 7
_MOVES_A_SEARCH = 5  # for more, a search would find too many pairs that never come close
_OUTWARD = 1e-3  # added to a tangent, so that rounding cannot point it into the cell that was touched
_MOST_LAPS = 1000  # a move that would cross the whole space more often than this ends there


@vectorised
def _enclose(space: Space, state: np.ndarray, later: np.ndarray, spheres: np.ndarray) -> None:
    """Find spheres that hold each cell through its next move, and through `later` ones wherever contacts turn them."""
    for axis in range(3):
        for cell in range(state.shape[1]):
            spheres[axis, cell] = state[axis, cell] + F(0.5) * state[LENGTH, cell] * state[HEADING + axis, cell]
    for cell in range(state.shape[1]):
        spheres[RADIUS, cell] = F(0.501) * (space.contact + state[LENGTH, cell])  # a little over, for rounding
    for move in range(len(later)):
        for cell in range(state.shape[1]):
            spheres[RADIUS, cell] += later[move, 0, cell]


@inlined
def _link_close_pairs(space: Space, pairs: int, lists: Neighbours) -> None:
    """Put the cells of each pair in each other's lists, if their spheres overlap."""
    spheres, links, first_link, close = lists.spheres, lists.links, lists.first_link, Word(2)
    for pair in range(pairs):  # each is written, and kept only if it is close, since a branch would be slower
        cell, other = Word(lists.pairs[pair, 0]), Word(lists.pairs[pair, 1])
        links[close, 0], links[close + Word(1), 0] = cell, other
        reach = spheres[RADIUS, cell] + spheres[RADIUS, other]
        close += Word(2) * Word(squared_gap(space, spheres, cell, other) < reach * reach)
    for link in range(Word(2), close):
        owner = Word(links[link ^ Word(1), 0])
        links[link, 1], first_link[owner] = first_link[owner], link
        lists.has_links[owner >> Word(6)] |= Word(1) << (owner & Word(63))


@vectorised
def _move_among_others(space: Space, cell: Word, state: np.ndarray, links: np.ndarray, first_link: Word) -> None:
    """Make one cell's move, as far as the first of its neighbours that is in the way."""
    x, y, z = state[HEADING, cell], state[HEADING + 1, cell], state[HEADING + 2, cell]
    # Within this distance, only the nearest periodic copy of a neighbour can be met.
    longest = max(min(space.sides) - F(2) * space.contact, space.contact)
    left, state[LENGTH, cell] = min(state[LENGTH, cell], F(_MOST_LAPS) * longest), 0
    while left > 0:
        planned = length = min(left, longest)
        link, touched = first_link, (F(0), F(0), F(0))
        while link:
            other, link = Word(links[link, 0]), Word(links[link, 1])
            u = _ahead_of(space, state, 0, cell, other, x * planned)
            v = _ahead_of(space, state, 1, cell, other, y * planned)
            w = _ahead_of(space, state, 2, cell, other, z * planned)
            ahead = u * x + v * y + w * z
            a, b, c = u - ahead * x, v - ahead * y, w - ahead * z
            overlap, beyond = space.contact * space.contact - a * a - b * b - c * c, max(ahead - length, F(0))
            # In the way: ahead of the cell, and within touch of some point of what is left of its move.
            if min(overlap - beyond * beyond, ahead) > 0:
                length, touched = max(F(0), ahead - np.sqrt(overlap)), (u, v, w)
        state[0, cell] += x * length
        state[1, cell] += y * length
        state[2, cell] += z * length
        left -= planned
        if length < planned:
            u, v, w = touched[0] - x * length, touched[1] - y * length, touched[2] - z * length
            inward = (u * x + v * y + w * z) / (u * u + v * v + w * w) + F(_OUTWARD) / space.contact
            x, y, z = x - inward * u, y - inward * v, z - inward * w
            per_size = F(1) / np.sqrt(x * x + y * y + z * z)
            state[HEADING, cell], state[HEADING + 1, cell] = x * per_size, y * per_size
            state[HEADING + 2, cell] = z * per_size
            return


@vectorised
def _ahead_of(space: Space, state: np.ndarray, axis: int, cell: Word, other: Word, planned: F) -> F:
    """From a cell to the copy of another that is nearest to the middle of its move."""
    half = planned * F(0.5)
    return shortest(state[axis, other] - state[axis, cell] - half, space.sides[axis], space.wraps) + half


@by_address(_nrt=False)
def move_crowded_cells(space: Space, moves: Floats3, move: int, state: Floats2, lists: Neighbours, pairs: int) -> int:
    """Make one of a step's moves for the cells that might touch another.

    One search for pairs serves several moves, so their number is returned, to be passed back with the next. END means
    that `lists` has no room for them.
    """
    if move % _MOVES_A_SEARCH == 0:
        _enclose(space, state, moves[move + 1 : move + _MOVES_A_SEARCH], lists.spheres)
        pairs = find_pairs(space, lists)
        if pairs == END:
            return END
    if len(moves) > 1:
        _enclose(space, state, moves[:0], lists.spheres)
    _link_close_pairs(space, pairs, lists)
    for word in range(len(lists.has_links)):
        bits, lists.has_links[word] = lists.has_links[word], 0
        while bits:
            cell, bits = Word(64 * word + lowest_bit(bits)), bits & (bits - Word(1))
            _move_among_others(space, cell, state, lists.links, Word(lists.first_link[cell]))
            lists.first_link[cell] = 0
    return pairs
