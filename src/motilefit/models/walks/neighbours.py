"""Find the pairs of cells that are close: those that might touch, or that are within the reach of a part.

Each cell is given a sphere, and the spheres are sorted by where they begin along the longest side of the space. Each is
then compared with those that follow it, for as long as they begin before it ends. SIMD does this for 16 spheres at a
time. The order wraps round, so it serves an open space as well as a periodic one.

In a large space too many spheres would lie side by side, so it is cut into bands, and each is searched on its own.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..._arrays import Counts, Doubles2, Floats2, Indices, Indices2, Words, empty, zeros
from ..._jit import allocating, by_address, inlined, vectorised
from ..random_bits import Word, lowest_bit
from ..vector_math import F

END = -1
LANES = 16  # cells are padded to whole SIMD vectors
# The rows that follow x, y and z. `spheres` has the first, and `in_order` has all.
RADIUS, _FIRST_BIN, _LAST_BIN = 3, 4, 5
_CELLS_A_BIN = 2
_BAND_WIDTH = 16  # times the usual distance between cells, as seen along the shortest side


class Space(NamedTuple):
    sides: tuple[F, F, F]
    wraps: F  # 1 if a cell that leaves on one side comes back on the other, else 0
    contact: F  # the distance between the centres of touching cells
    cells: int
    flat: bool


class Neighbours(NamedTuple):
    spheres: Floats2  # (4, cells)
    bins: Indices  # by cell, the bin in which its sphere begins
    bands: Floats2  # by cell, the first band that its sphere reaches, and the last
    members: Indices  # the cells that reach the band that is being searched
    bin_starts: Indices
    order: Indices  # the sorted cells
    in_order: Floats2  # their spheres, twice over
    pairs: Indices2  # the cells whose spheres overlap
    links: Indices2  # each cell's list of neighbours in one move, as (neighbour, next link)
    first_link: Indices  # by cell. Link 0 ends a list.
    has_links: Words  # a bit for each cell


@allocating
def make_neighbours(lanes: int, pairs: int) -> Neighbours:
    members = empty(lanes + 1, np.int32)
    for cell in range(lanes):
        members[cell] = cell
    return Neighbours(
        empty((4, lanes), F),
        empty(lanes, np.int32),
        empty((2, lanes), F),
        members,
        empty(lanes // _CELLS_A_BIN, np.int32),
        empty(lanes, np.int32),
        zeros((_LAST_BIN + 1, 2 * lanes), F),
        empty((pairs + LANES, 2), np.int32),
        empty((2 * (pairs + LANES) + 2, 2), np.int32),
        zeros(lanes, np.int32),
        zeros(lanes // 64 + 1, Word),
    )


@vectorised
def shortest(gap: F, side: F, wraps: F) -> F:
    """A difference of coordinates, to the nearest periodic copy."""
    return gap - side * np.rint(gap * (wraps / side))


@vectorised
def squared_gap(space: Space, position: np.ndarray, cell: Word, other: Word) -> F:
    x = shortest(position[0, other] - position[0, cell], space.sides[0], space.wraps)
    y = shortest(position[1, other] - position[1, cell], space.sides[1], space.wraps)
    z = shortest(position[2, other] - position[2, cell], space.sides[2], space.wraps)
    return x * x + y * y + z * z


@inlined
def find_pairs(space: Space, lists: Neighbours) -> int:
    """Fill `pairs` with the cells whose `spheres` overlap, and count them. END means that there is no room for all."""
    spheres, pairs, count, members = lists.spheres, lists.pairs, 0, space.cells
    along, across = _longest_axes(space)
    bands = max(int(np.sqrt(space.cells * space.sides[across] / space.sides[along]) / _BAND_WIDTH), 1)
    bins = max(len(lists.bin_starts) // bands, 1)
    for cell in range(len(lists.bins)):
        begins = _bins_covered(spheres[along, cell], spheres[RADIUS, cell], space.sides[along], F(bins))[0]
        lists.bins[cell] = np.int32(begins)
    for cell in range(len(lists.bins) if bands > 1 else 0):
        covered = _bins_covered(spheres[across, cell], spheres[RADIUS, cell], space.sides[across], F(bands))
        lists.bands[0, cell], lists.bands[1, cell] = covered
    for band in range(bands):
        if bands > 1:
            members = 0
            for cell in range(space.cells):
                lists.members[Word(members)] = cell
                members += _reaches(lists.bands, Word(cell), F(band), F(bands))
        _sort_spheres(space.sides[along], along, members, lists.bin_starts[:bins], lists)
        before, count = count, _sweep(space, members, lists, count)
        if count == END:
            return END
        if bands > 1:
            count = before + _keep_own_pairs(pairs[before:count], lists.bands, F(band), F(bands))
    return count


@inlined
def _longest_axes(space: Space) -> tuple[int, int]:
    longest, second = (0, 1) if space.sides[0] >= space.sides[1] else (1, 0)
    if space.flat or space.sides[2] <= space.sides[second]:
        return longest, second
    return (longest, 2) if space.sides[2] <= space.sides[longest] else (2, longest)


@inlined
def _reaches(covered: np.ndarray, cell: Word, band: F, bands: F) -> bool:
    """Whether a cell's sphere reaches this band, perhaps by wrapping round."""
    return bool((band if band >= covered[0, cell] else band + bands) <= covered[1, cell])


@inlined
def _keep_own_pairs(pairs: np.ndarray, covered: np.ndarray, band: F, bands: F) -> int:
    """Two spheres may share several bands. Their pair belongs to the lowest of those in which either begins."""
    kept = 0
    for pair in range(len(pairs)):
        one, other = Word(pairs[pair, 0]), Word(pairs[pair, 1])
        first = covered[0, one] if _reaches(covered, other, covered[0, one], bands) else bands
        second = covered[0, other] if _reaches(covered, one, covered[0, other], bands) else bands
        pairs[Word(kept), 0], pairs[Word(kept), 1] = one, other
        kept += min(first, second) == band
    return kept


@inlined
def _sweep(space: Space, cells: int, lists: Neighbours, count: int) -> int:
    """Add the overlaps among this many sorted spheres to the `count` pairs so far, and return the new count or END."""
    order, in_order, pairs = lists.order, lists.in_order, lists.pairs
    for group in range(0, cells, LANES):
        for ahead in range(1, cells):
            begun, overlapping = _compare(in_order, group, group + ahead, space.sides, space.wraps)
            if not begun:
                break
            while overlapping:
                place, overlapping = group + lowest_bit(overlapping), overlapping & (overlapping - 1)
                other = place + ahead if place + ahead < cells else place + ahead - cells
                pairs[Word(count), 0], pairs[Word(count), 1] = order[Word(place)], order[Word(other)]
                # Large spheres may also have met the other way round, without wrapping.
                count += (other > place) | (in_order[_FIRST_BIN, Word(place)] > in_order[_LAST_BIN, Word(other)])
            if count > len(pairs) - LANES:
                return END
    return count


@inlined
def _sort_spheres(side: F, axis: int, cells: int, starts: np.ndarray, lists: Neighbours) -> None:
    """A counting sort of this many `members`, by the bin in which each one's sphere begins."""
    spheres, bins, in_order, count = lists.spheres, lists.bins, lists.in_order, F(len(starts))
    for index in range(len(starts)):
        starts[index] = 0
    for index in range(cells):
        starts[np.uint32(bins[np.uint32(lists.members[index])])] += 1
    so_far = 0
    for index in range(len(starts)):
        starts[index] = so_far = so_far + starts[index]
    for index in range(cells):
        cell = np.uint32(lists.members[index])
        place = np.uint32(starts[np.uint32(bins[cell])] - 1)
        starts[np.uint32(bins[cell])], lists.order[place] = place, cell
        for row in range(RADIUS + 1):
            in_order[row, place] = spheres[row, cell]
    for index in range(-(-cells // LANES) * LANES):
        first, last = _bins_covered(in_order[axis, index], in_order[RADIUS, index], side, count)
        in_order[_FIRST_BIN, index], in_order[_LAST_BIN, index] = first, last if index < cells else F(-1)
    for row in range(_LAST_BIN):
        once, again, lap = in_order[row], in_order[row, cells:], count if row == _FIRST_BIN else F(0)
        for index in range(cells):
            again[index] = once[index] + lap


@inlined
def _bins_covered(centre: F, radius: F, side: F, bins: F) -> tuple[F, F]:
    """The first and last bins of a sphere, among those that repeat after each `side`. The last may be a repeat."""
    scale = bins / side
    first, last = np.floor((centre - radius) * scale), np.floor((centre + radius) * scale)
    wrapped = first - bins * np.floor((first + F(0.5)) * (F(1) / bins))
    wrapped = min(wrapped if wrapped > 0 else F(0), bins - F(1))
    return wrapped, wrapped + (last - first)


@by_address(_nrt=False)
def count_neighbours(
    space: Space, position: Floats2, reach: float, lists: Neighbours, counts: Counts, towards: Doubles2
) -> bool:
    """Count the cells within `reach` of each, and average the vectors to them. False means that `lists` is full."""
    for row in range(RADIUS + 1):
        for cell in range(position.shape[1]):
            lists.spheres[row, cell] = F(reach / 2) if row == RADIUS else position[row, cell]
    pairs = find_pairs(space, lists)
    counts[:], towards[:] = 0, 0.0
    for pair in range(pairs):
        one, other = Word(lists.pairs[pair, 0]), Word(lists.pairs[pair, 1])
        counts[one], counts[other] = counts[one] + 1, counts[other] + 1
        for axis in range(3):
            gap = shortest(position[axis, other] - position[axis, one], space.sides[axis], space.wraps)
            towards[axis, one] += gap
            towards[axis, other] -= gap
    for axis in range(3):
        for cell in range(len(counts)):
            towards[axis, cell] /= max(counts[cell], 1)
    return bool(pairs != END)


def _compare_lanes(typing_context: Any, table: Any, first: Any, second: Any, sides: Any, wraps: Any) -> Any:
    """Compare the 16 spheres from column `first` of `table` with those from column `second`, one with one.

    It gives two words with a bit for each pair: whether the second begins before the first ends, and whether they also
    overlap. LLVM would not use SIMD for so short a loop, but it fits these vectors to any processor.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, array = ir.VectorType(ir.FloatType(), LANES), context.make_array(table)(context, builder, arguments[0])
        rint = cgutils.get_or_insert_function(builder.module, ir.FunctionType(vector, [vector]), "llvm.rint.v16f32")
        own, other, fused = arguments[1], arguments[2], {"flags": ["contract"]}

        def repeated(value: Any) -> Any:
            lanes = builder.insert_element(vector(None), value, ir.IntType(32)(0))
            return builder.shuffle_vector(lanes, lanes, ir.VectorType(ir.IntType(32), LANES)(None))

        def load(row: int, column: Any) -> Any:
            pointer = cgutils.get_item_pointer(context, builder, table, array, [cgutils.intp_t(row), column])
            return builder.load(builder.bitcast(pointer, vector.as_pointer()), align=4)

        reach = builder.fadd(load(RADIUS, other), load(RADIUS, own))
        room = builder.fmul(reach, reach, **fused)
        for axis, side in enumerate(cgutils.unpack_tuple(builder, arguments[3])):  # as in `squared_gap`
            gap = builder.fsub(load(axis, other), load(axis, own))
            laps = builder.call(rint, [builder.fmul(gap, repeated(builder.fdiv(arguments[4], side)))])
            gap = builder.fsub(gap, builder.fmul(laps, repeated(side), **fused), **fused)
            room = builder.fsub(room, builder.fmul(gap, gap, **fused), **fused)
        begun = builder.fcmp_ordered("<=", load(_FIRST_BIN, other), load(_LAST_BIN, own))
        overlapping = builder.and_(begun, builder.fcmp_ordered(">", room, vector(None)))
        words = [
            builder.zext(builder.bitcast(bits, ir.IntType(LANES)), ir.IntType(64)) for bits in (begun, overlapping)
        ]
        return context.make_tuple(builder, signature.return_type, words)

    return types.UniTuple(types.int64, 2)(table, types.intp, types.intp, sides, wraps), generate


_compare: Any = intrinsic(_compare_lanes)
