"""Carry out the moves that a rule has planned, and write down where the cells get to."""

import numpy as np

from ..._jit import caller, inlined, signature_of, vectorised
from ..vector_math import F
from .contacts import HEADING, LENGTH, move_crowded_cells
from .imaging import CAME_ROUND, STAYED, Film
from .neighbours import END, Neighbours, Space
from .steering import new_heading

_call_for_contacts = caller(signature_of(move_crowded_cells))


@inlined
def move_cells(
    space: Space, contacts: np.uintp, moves: np.ndarray, relative: bool, state: np.ndarray, lists: Neighbours
) -> bool:
    """Make the moves of one step. False means that `lists` needs room for more pairs.

    `contacts` is the address of `move_crowded_cells`, or 0 if cells pass through each other.
    """
    pairs = 0
    for move in range(len(moves)):
        _aim(moves[move], relative, space.flat, state)
        if contacts:
            pairs = _call_for_contacts(contacts, space, moves, move, state, lists, pairs)
            if pairs == END:
                return False
        _advance(state)
    return True


@vectorised
def _aim(move: np.ndarray, relative: bool, flat: bool, state: np.ndarray) -> None:
    for cell in range(state.shape[1]):
        x, y, z = state[HEADING, cell], state[HEADING + 1, cell], state[HEADING + 2, cell]
        heading = new_heading(x, y, z, move[1, cell], move[2, cell], move[3, cell], relative, flat)
        state[HEADING, cell], state[HEADING + 1, cell], state[HEADING + 2, cell] = heading
        state[LENGTH, cell] = move[0, cell]


@vectorised
def _advance(state: np.ndarray) -> None:
    for axis in range(3):
        for cell in range(state.shape[1]):
            state[axis, cell] += state[LENGTH, cell] * state[HEADING + axis, cell]


@inlined
def note_positions(space: Space, wraps: np.ndarray, state: np.ndarray, paths: Film, step: int) -> None:
    """Bring cells back into a periodic space along the axes that wrap, and write down where they are."""
    presence = paths.presence[step]
    for cell in range(len(presence)):
        presence[cell] = STAYED
    for axis in range(len(wraps)):
        side, along, noted = space.sides[axis], state[axis], paths.position[step, axis]
        for cell in range(len(along) if wraps[axis] else 0):
            laps = np.floor(along[cell] / side)
            along[cell] -= laps * side
            presence[cell] = CAME_ROUND if laps != F(0) else presence[cell]
        for cell in range(len(along)):
            noted[cell] = along[cell]
