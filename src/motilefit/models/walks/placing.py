"""Where the cells of a movie start."""

import numpy as np

from ..._arrays import empty
from ..._jit import allocating, inlined
from ..random_bits import Word, next_word
from ..vector_math import direction, uniform
from .contacts import HEADING
from .neighbours import END, Space, squared_gap

_TRIES_A_CELL, _FRESH_STARTS = 100_000, 100


@allocating
def scatter(space: Space, bins: np.ndarray, state: np.ndarray, seed: Word) -> Word:
    """Place cells one by one, uniformly where there is room, with uniform headings.

    In a small, crowded space the first cells may leave no room for the last, and then all are placed afresh.
    """
    latest, earlier = empty((bins[0], bins[1]), np.int32), empty(space.cells, np.int32)
    for _ in range(_FRESH_STARTS):
        for column in range(bins[0]):
            for row in range(bins[1]):
                latest[column, row] = END
        for cell in range(space.cells):
            seed, placed = _place(space, state, cell, latest, earlier, seed)
            if not placed:
                break
            seed, word = next_word(seed)
            heading = direction(uniform(word, 0, 23), uniform(word, 32, 23), space.flat)
            state[HEADING, cell], state[HEADING + 1, cell], state[HEADING + 2, cell] = heading
        else:
            return seed
    raise ValueError("The cells could not be placed without overlapping. Give fewer cells or a smaller cell_diameter.")


@inlined
def _place(
    space: Space, state: np.ndarray, cell: int, latest: np.ndarray, earlier: np.ndarray, seed: Word
) -> tuple[Word, bool]:
    """Each bin of x and y, which is wider than a cell, lists its cells: the `latest`, and for each an `earlier` one."""
    columns, rows = latest.shape
    for _ in range(_TRIES_A_CELL):
        for axis in range(2 if space.flat else 3):
            seed, word = next_word(seed)
            state[axis, cell] = uniform(word, 0, 23) * space.sides[axis]
        column = min(int(state[0, cell] / space.sides[0] * columns), columns - 1)
        row = min(int(state[1, cell] / space.sides[1] * rows), rows - 1)
        overlaps = False
        for beside in range(9 if space.contact > 0 else 0):
            x, y = column + beside // 3 - 1, row + beside % 3 - 1
            other = latest[x if x < columns else 0, y if y < rows else 0]  # and -1 is the last
            while other != END:
                overlaps |= squared_gap(space, state, Word(cell), Word(other)) < space.contact * space.contact
                other = earlier[other]
        if not overlaps:
            earlier[cell], latest[column, row] = latest[column, row], cell
            return seed, True
    return seed, False
