"""Carry out one frame's moves, for spheres that cannot overlap.

Cells move one after another. A move stops at the first contact, and the cell then heads along the tangent.
Cells that can touch nothing would end in the same place in any order, so they move together, with SIMD.
"""

import numpy as np

from ..._jit import inlined, vectorised
from ..random_bits import Word
from ..vector_math import F
from .neighbours import END, Neighbours, Space, box_in, list_all_in_reach, list_neighbours, shortest
from .steering import new_heading

# The rows of a state: three each for position, heading and the corners of this frame's path, then its length.
HEADING, LOW, HIGH, REACH, ROWS = 3, 6, 9, 12, 13
_OUTWARD = 1e-3  # added to a tangent, so that rounding cannot point it into the cell that was touched
_MOST_LAPS = 1000  # a move that would cross the whole space more often than this ends there


@inlined
def move_cells(
    space: Space,
    cells: int,
    moves: np.ndarray,
    relative: bool,
    any_path: bool,
    before: np.ndarray,
    state: np.ndarray,
    lists: Neighbours,
) -> int:
    """Move from the state `before` to `state`, and count the contacts. END means that `lists` needs more links.

    Neighbours are found along the paths that cells would take alone. In a frame of several steps a contact turns
    a cell off that path, and its neighbours are then looked for again among all cells. Where that would happen
    often, it is quicker to allow from the start for `any_path` of the same length.
    """
    _move_freely(moves, relative, space.flat, before, state)
    if space.contact == 0:
        return 0
    if any_path:
        for axis in range(3):
            for lane in range(cells):
                state[LOW + axis, lane] = before[axis, lane] - state[REACH, lane]
                state[HIGH + axis, lane] = before[axis, lane] + state[REACH, lane]
    box_in(space, state[LOW:], state[HIGH:], lists.boxes)
    crowded, used = list_neighbours(space, cells, before, state[REACH], lists)
    for index in range(crowded):
        _rewind(Word(lists.suspects[index]), moves[:0], relative, space.flat, before, state)
    contacts = 0
    for step in range(len(moves)):
        index = 0
        while index < crowded:
            cell, index = Word(lists.suspects[index]), index + 1
            if _move_among_others(space, cell, moves[step], relative, state, lists):
                contacts += 1
                if not any_path and step < len(moves) - 1:
                    known = crowded
                    crowded, used = list_all_in_reach(space, cells, cell, before, state[REACH], lists, crowded, used)
                    for new in range(known, crowded):
                        _rewind(Word(lists.suspects[new]), moves[:step], relative, space.flat, before, state)
    return END if crowded == END else contacts


@vectorised
def _turned(state: np.ndarray, move: np.ndarray, cell: int, relative: bool, flat: bool) -> tuple[F, F, F]:
    x, y, z = state[HEADING, cell], state[HEADING + 1, cell], state[HEADING + 2, cell]
    return new_heading(x, y, z, move[1, cell], move[2, cell], move[3, cell], relative, flat)


@inlined
def _move_freely(moves: np.ndarray, relative: bool, flat: bool, before: np.ndarray, state: np.ndarray) -> None:
    lanes = state.shape[1]
    for row in range(ROWS):
        source = row if row < LOW else row % 3
        for cell in range(lanes):
            state[row, cell] = before[source, cell] if row < REACH else 0
    for step in range(len(moves)):
        move = moves[step]
        for cell in range(lanes):
            heading = _turned(state, move, cell, relative, flat)
            state[HEADING, cell], state[HEADING + 1, cell], state[HEADING + 2, cell] = heading
        for axis in range(3):
            for cell in range(lanes):
                state[axis, cell] = here = state[axis, cell] + move[0, cell] * state[HEADING + axis, cell]
                state[LOW + axis, cell] = min(state[LOW + axis, cell], here)
                state[HIGH + axis, cell] = max(state[HIGH + axis, cell], here)
        for cell in range(lanes):
            state[REACH, cell] += move[0, cell]


@vectorised
def _rewind(cell: Word, moves: np.ndarray, relative: bool, flat: bool, before: np.ndarray, state: np.ndarray) -> None:
    """Put one cell back to where it was after `moves`, the first few of its frame."""
    for row in range(LOW):
        state[row, cell] = before[row, cell]
    for step in range(len(moves)):
        heading = _turned(state, moves[step], cell, relative, flat)
        for axis in range(3):
            state[HEADING + axis, cell] = heading[axis]
            state[axis, cell] += moves[step, 0, cell] * heading[axis]


@vectorised
def _move_among_others(
    space: Space, cell: Word, move: np.ndarray, relative: bool, state: np.ndarray, lists: Neighbours
) -> bool:
    """Returns whether the cell touched another."""
    x, y, z = _turned(state, move, cell, relative, space.flat)
    # Within this distance, only the nearest periodic copy of a neighbour can be met.
    longest = max(min(space.sides) - F(2) * space.contact, space.contact)
    left, stopped = min(move[0, cell], F(_MOST_LAPS) * longest), False
    while left > 0:
        planned = length = min(left, longest)
        link, touched = lists.cell_head[cell], (F(0), F(0), F(0))
        while link != END:
            other, link = Word(lists.links[Word(link), 0]), lists.links[Word(link), 1]
            u = _ahead_of(space, state, 0, cell, other, x * planned)
            v = _ahead_of(space, state, 1, cell, other, y * planned)
            w = _ahead_of(space, state, 2, cell, other, z * planned)
            ahead = u * x + v * y + w * z
            overlap = space.contact**2 - (u - ahead * x) ** 2 - (v - ahead * y) ** 2 - (w - ahead * z) ** 2
            if (overlap > 0) & (ahead > 0) and ahead - np.sqrt(overlap) < length:
                length, touched = max(F(0), ahead - np.sqrt(overlap)), (u, v, w)
        state[0, cell] += x * length
        state[1, cell] += y * length
        state[2, cell] += z * length
        left -= planned
        if length < planned:
            u, v, w = touched[0] - x * length, touched[1] - y * length, touched[2] - z * length
            inward = (u * x + v * y + w * z) / (u * u + v * v + w * w) + F(_OUTWARD) / space.contact
            x, y, z = x - inward * u, y - inward * v, z - inward * w
            size = np.sqrt(x * x + y * y + z * z)
            x, y, z, left, stopped = x / size, y / size, z / size, F(0), True
    state[HEADING, cell], state[HEADING + 1, cell], state[HEADING + 2, cell] = x, y, z
    return stopped


@vectorised
def _ahead_of(space: Space, state: np.ndarray, axis: int, cell: Word, other: Word, planned: F) -> F:
    """From a cell to the copy of another that is nearest to the middle of its move."""
    half = planned * F(0.5)
    return shortest(state[axis, other] - state[axis, cell] - half, space.sides[axis], space.wraps) + half
