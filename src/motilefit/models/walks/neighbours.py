"""Find the few cells that might touch another during one frame.

Each cell's box (all that its sphere can sweep) is stamped on a grid of columns, where a column is a word with
one bit for each slice of depth. A cell whose bits nobody else stamped cannot touch anything. Only the others
are put in lists and compared. The grid wraps round, so it serves an open space as well as a periodic one.
"""

from typing import NamedTuple

import numpy as np

from ..._jit import inlined, kernel, vectorised
from ..random_bits import Word
from ..vector_math import F

END = -1
_SLICES = 32


class Space(NamedTuple):
    sides: tuple[F, F, F]
    wraps: F  # 1 if a cell that leaves on one side comes back on the other, else 0
    contact: F  # the distance between the centres of touching cells
    bins: tuple[int, int]
    flat: bool


class Neighbours(NamedTuple):
    boxes: np.ndarray  # by cell: first bin and extra bins along x, the same along y, and the depth bits
    stamps: np.ndarray  # by column: depth bits stamped once (low half) and more than once (high half)
    suspects: np.ndarray
    column_head: np.ndarray
    cell_head: np.ndarray  # starts each cell's list of neighbours
    last_seen_by: np.ndarray
    links: np.ndarray  # the (cell, next link) of all lists


@kernel
def make_neighbours(space: Space, cells: int, links: int) -> Neighbours:
    columns = space.bins[0] * space.bins[1]
    return Neighbours(
        np.zeros((5, cells), np.uint32),
        np.zeros(columns, np.uint64),
        np.empty(cells + 1, np.int32),
        np.full(columns, END, np.int32),
        np.full(cells, END, np.int32),
        np.empty(cells, np.int32),
        np.empty((links, 2), np.int32),
    )


@vectorised
def shortest(gap: F, side: F, wraps: F) -> F:
    """A difference of coordinates, to the nearest periodic copy."""
    return gap - wraps * side * np.rint(gap / side)


@vectorised
def _covered(low: F, high: F, side: F, bins: int) -> tuple[np.uint32, np.uint32]:
    """The first bin of an interval, and how many more it reaches."""
    count, scale = F(bins), F(bins) / side
    first = np.floor(low * scale)
    extra = min(np.floor(high * scale) - first, count - F(1))
    first = min(max(first - count * np.floor((first + F(0.5)) / count), F(0)), count - F(1))
    return np.uint32(np.int32(first)), np.uint32(np.int32(extra))


@inlined
def box_in(space: Space, low: np.ndarray, high: np.ndarray, boxes: np.ndarray) -> None:
    """`low` and `high` are the corners of where each cell's centre can go."""
    radius = space.contact / F(2)
    for axis in range(2):
        side, bins = space.sides[axis], space.bins[axis]
        for cell in range(boxes.shape[1]):
            covered = _covered(low[axis, cell] - radius, high[axis, cell] + radius, side, bins)
            boxes[2 * axis, cell], boxes[2 * axis + 1, cell] = covered
    for cell in range(boxes.shape[1]):
        first, extra = _covered(low[2, cell] - radius, high[2, cell] + radius, space.sides[2], _SLICES)
        bits = ((Word(2) << Word(extra)) - Word(1)) << Word(first)
        boxes[4, cell] = np.uint32(bits | (bits >> Word(_SLICES)))


@inlined
def _wrapped(index: Word, bins: int) -> Word:
    return index - Word(bins) if index >= Word(bins) else index


@inlined
def _column(space: Space, boxes: np.ndarray, cell: int, across: int, down: int) -> Word:
    x = _wrapped(Word(boxes[0, cell]) + Word(across), space.bins[0])
    return x * Word(space.bins[1]) + _wrapped(Word(boxes[2, cell]) + Word(down), space.bins[1])


@inlined
def _stamp(stamps: np.ndarray, column: Word, bits: Word) -> None:
    stamps[column] |= bits | (stamps[column] & bits) << Word(_SLICES)


@inlined
def _find_suspects(space: Space, cells: int, lists: Neighbours) -> int:
    """Most boxes cover at most 2 × 2 columns, and those are handled without a branch."""
    boxes, stamps = lists.boxes, lists.stamps
    stamps[:] = 0
    for cell in range(cells):
        bits, wide, long = Word(boxes[4, cell]), Word(boxes[1, cell]), Word(boxes[3, cell])
        if wide | long > 1:
            for across in range(wide + Word(1)):
                for down in range(long + Word(1)):
                    _stamp(stamps, _column(space, boxes, cell, across, down), bits)
        else:
            near, right = _column(space, boxes, cell, 0, 0), _column(space, boxes, cell, 1, 0)
            below, far = _column(space, boxes, cell, 0, 1), _column(space, boxes, cell, 1, 1)
            _stamp(stamps, near, bits)
            _stamp(stamps, right, bits * wide)
            _stamp(stamps, below, bits * long)
            _stamp(stamps, far, bits * (wide & long))
    count = 0
    for cell in range(cells):
        wide, long, shared = Word(boxes[1, cell]), Word(boxes[3, cell]), Word(0)
        if wide | long > 1:
            for across in range(wide + Word(1)):
                for down in range(long + Word(1)):
                    shared |= stamps[_column(space, boxes, cell, across, down)]
        else:
            shared = stamps[_column(space, boxes, cell, 0, 0)] | stamps[_column(space, boxes, cell, wide, 0)]
            shared |= stamps[_column(space, boxes, cell, 0, long)] | stamps[_column(space, boxes, cell, wide, long)]
        lists.suspects[Word(count)] = cell
        count += (shared >> Word(_SLICES)) & Word(boxes[4, cell]) != 0
    return count


@inlined
def _push(heads: np.ndarray, index: int, cell: int, links: np.ndarray, used: int) -> int:
    links[Word(used), 0], links[Word(used), 1], heads[Word(index)] = cell, heads[Word(index)], used
    return used + 1


@inlined
def list_neighbours(
    space: Space, cells: int, start: np.ndarray, reach: np.ndarray, lists: Neighbours
) -> tuple[int, int]:
    """Put the cells with neighbours first in `suspects`. Count them (END if `links` ran out), and the links."""
    boxes, links, used, count = lists.boxes, lists.links, 0, _find_suspects(space, cells, lists)
    lists.column_head[:] = END
    lists.cell_head[:] = END
    for index in range(count):
        cell = Word(lists.suspects[index])
        lists.last_seen_by[cell] = cell
        for across in range(boxes[1, cell] + 1):
            for down in range(boxes[3, cell] + 1):
                column = _column(space, boxes, cell, across, down)
                link = lists.column_head[column]
                while link != END and used + 3 <= len(links):
                    other, link = Word(links[Word(link), 0]), links[Word(link), 1]
                    if boxes[4, cell] & boxes[4, other] and lists.last_seen_by[other] != np.int32(cell):
                        lists.last_seen_by[other] = cell
                        if _in_reach(space, start, reach, cell, other):
                            used = _push(lists.cell_head, cell, other, links, used)
                            used = _push(lists.cell_head, other, cell, links, used)
                if link != END or used == len(links):
                    return END, used
                used = _push(lists.column_head, column, cell, links, used)
    crowded = 0
    for index in range(count):
        lists.suspects[crowded] = lists.suspects[index]
        crowded += lists.cell_head[Word(lists.suspects[index])] != END
    return crowded, used


@inlined
def list_all_in_reach(
    space: Space,
    cells: int,
    cell: Word,
    start: np.ndarray,
    reach: np.ndarray,
    lists: Neighbours,
    crowded: int,
    used: int,
) -> tuple[int, int]:
    """Add to what `list_neighbours` found, for one cell that has left its box. A second call does nothing."""
    if lists.last_seen_by[cell] == END:
        return crowded, used
    near, lists.last_seen_by[cell] = lists.boxes[0], END  # the boxes have served
    for other in range(len(near)):
        near[other] = _in_reach(space, start, reach, cell, other)
    near[cell] = False
    for other in range(cells):
        if near[other]:
            if used + 2 > len(lists.links):
                return END, used
            if lists.cell_head[other] == END:
                lists.suspects[crowded], lists.last_seen_by[other], crowded = other, other, crowded + 1
            used = _push(lists.cell_head, cell, other, lists.links, used)
            used = _push(lists.cell_head, other, cell, lists.links, used)
    return crowded, used


@vectorised
def _in_reach(space: Space, start: np.ndarray, reach: np.ndarray, cell: int, other: int) -> bool:
    return squared_gap(space, start, cell, other) < (space.contact + reach[cell] + reach[other]) ** 2


@vectorised
def squared_gap(space: Space, position: np.ndarray, cell: int, other: int) -> F:
    x = shortest(position[0, other] - position[0, cell], space.sides[0], space.wraps)
    y = shortest(position[1, other] - position[1, cell], space.sides[1], space.wraps)
    z = shortest(position[2, other] - position[2, cell], space.sides[2], space.wraps)
    return x * x + y * y + z * z


@inlined
def settle(space: Space, position: np.ndarray, cell: int, lists: Neighbours) -> bool:
    """Enter a new cell in its column's list, unless it overlaps one entered before. Columns are wider than cells."""
    x = _covered(position[0, cell], position[0, cell], space.sides[0], space.bins[0])[0]
    y = _covered(position[1, cell], position[1, cell], space.sides[1], space.bins[1])[0]
    for across in range(x - 1, x + 2):
        for down in range(y - 1, y + 2):
            link = lists.column_head[across % space.bins[0] * space.bins[1] + down % space.bins[1]]
            while link != END:
                if squared_gap(space, position, cell, lists.links[link, 0]) < space.contact**2:
                    return False
                link = lists.links[link, 1]
    _push(lists.column_head, x * space.bins[1] + y, cell, lists.links, cell)
    return True
