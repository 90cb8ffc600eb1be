"""Find how far the stage slipped between the first image of a well and a later one.

The first image is blurred and cut into bands of equal area, from its emptiest sites to its fullest. A later image may
have any densities that rise from band to band, so the bands fit it however the cells have grown and spread, and
whatever the wound's shape. The slip is the shift at which they fit best. A front that merely advances changes only
those densities, and is not taken for a slip. Nor, therefore, is a slip across a wound with only one edge in view.
"""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..._jit import inlined, kernel
from ...data.assay_batch import AssayBatch
from ..base import remembered
from .kinds import first_spans, later_spans

BANDS = 12
_BLUR = 2.0  # sites
#: What a slip must add to the log likelihood: for each axis along which it lies, and for each site of its length.
_COST_AN_AXIS, _COST_A_SITE = 3.0, 0.25
_SAMPLE = 300  # cells

#: A score, and the rows and columns by which the cells were moved to get it.
Scored = tuple[float, int, int]


class FirstImage(NamedTuple):
    """Maps of a first image. They go on by reflection for a third of each side, which is the longest slip."""

    margin: tuple[int, int]
    width: int  # of the maps, which are flattened
    band: np.ndarray
    depth: np.ndarray  # the Manhattan distance to the nearest cell
    areas: np.ndarray  # of the bands in view, by the row and column of the maps at which the view starts
    wound_bands: int  # how many of the emptiest bands have less than half of the mean density


class Aligned(NamedTuple):
    """The later images that share one first image."""

    first: FirstImage
    images: np.ndarray  # their places among `later_spans`
    corners: np.ndarray  # for each, the row and column of the maps at which its view starts


def aligned_images(batch: AssayBatch) -> list[Aligned]:
    return remembered(batch, "aligned images", lambda: list(_align(batch)))


def _align(batch: AssayBatch) -> Iterator[Aligned]:
    first, later = first_spans(batch), later_spans(batch)
    keys = _fingerprints(batch.cells, first)
    order = np.argsort(keys, kind="stable")
    for images in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
        occupied = np.zeros((batch.lattice.rows, batch.lattice.columns), bool)
        occupied[tuple(batch.cells[slice(*first[images[0]])].T)] = True
        maps = _maps_of(occupied.shape, np.packbits(occupied).tobytes())
        yield Aligned(maps, images, _best_corners(batch.cells, later[images], maps))


@functools.lru_cache(maxsize=32)
def _maps_of(shape: tuple[int, int], packed: bytes) -> FirstImage:
    occupied = np.unpackbits(np.frombuffer(packed, np.uint8), count=shape[0] * shape[1]).reshape(shape)
    # The blur has long tails, so that it still falls in the middle of a wide wound.
    blurred = occupied.astype(float)
    for axis, side in enumerate(shape):
        reach = min(side, 100)
        blurred = ndimage.convolve1d(blurred, np.exp(-abs(np.arange(-reach, reach + 1)) / _BLUR), axis)
    band = np.searchsorted(np.quantile(blurred, np.arange(1, BANDS) / BANDS), blurred).astype(np.uint8)
    depth = np.maximum(ndimage.distance_transform_cdt(1 - occupied, "taxicab"), 0).astype(np.uint16)
    in_band = np.bincount(band.ravel(), occupied.ravel(), BANDS) / np.maximum(np.bincount(band.ravel(), None, BANDS), 1)
    wound_bands = max(int(np.argmax(in_band >= occupied.mean() / 2)), 1)
    margin = shape[0] // 3, shape[1] // 3
    band, depth = (np.pad(values, np.transpose([margin, margin]), "symmetric") for values in (band, depth))
    areas = np.stack([_sums_in_view(band == number, *shape) for number in range(BANDS)], axis=-1)
    return FirstImage(margin, band.shape[1], band.ravel(), depth.ravel(), areas, wound_bands)


def _sums_in_view(values: np.ndarray, rows: int, columns: int) -> np.ndarray:
    totals = np.pad(values, (1, 0)).cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32)
    across = totals[rows:] - totals[:-rows]
    return np.asarray(across[:, columns:] - across[:, :-columns])


@kernel
def _fingerprints(cells: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """A number for each set of sites, whatever their order."""
    keys = np.zeros(len(spans), np.uint64)
    for image in range(len(spans)):
        key = np.uint64(0)
        for cell in range(np.uint64(spans[image, 0]), np.uint64(spans[image, 1])):
            word = np.uint64(1 + cells[cell, 0] * 65536 + cells[cell, 1]) * np.uint64(0x9E3779B97F4A7C15)
            key += (word ^ (word >> np.uint64(29))) * (word | np.uint64(1))
        keys[image] = key
    return keys


@kernel
def _best_corners(cells: np.ndarray, spans: np.ndarray, first: FirstImage) -> np.ndarray:
    """Search widely with a sample of the cells, and then nearby with all of them."""
    corners, counts = np.empty((len(spans), 2), np.int64), np.empty((2, BANDS), np.int64)
    sites, sample = np.empty((2, (spans[:, 1] - spans[:, 0]).max()), np.uint32)
    for image in range(len(spans)):
        count, sampled = spans[image, 1] - spans[image, 0], 0
        limit = _SAMPLE * 2**32 // max(count, 1)
        for index, cell in enumerate(range(np.uint64(spans[image, 0]), np.uint64(spans[image, 1]))):
            sites[index] = sample[sampled] = cells[cell, 0] * first.width + cells[cell, 1]
            sampled += (sites[index] * 0x9E3779B9) % 2**32 < limit  # by site, so that the cells' order has no effect
        _, down, across = _search(sample[:sampled], first, counts)
        best = _score(sites[:count], first, 0, 0, counts), 0, 0
        if down != 0 or across != 0:
            score = _score(sites[:count], first, down, across, counts)
            if score > best[0]:
                best = score, down, across
        _, down, across = _climb(sites[:count], first, best, 1, counts)
        corners[image, 0], corners[image, 1] = first.margin[0] + down, first.margin[1] + across
    return corners


@inlined
def _search(sites: np.ndarray, first: FirstImage, counts: np.ndarray) -> Scored:
    """Try ever longer slips along each axis, and go on from the best."""
    best, length = (_score(sites, first, 0, 0, counts), 0, 0), 2
    while length <= max(first.margin):
        best, length = _best_around(sites, first, 0, 0, length, best, counts), length + 2 + length // 4
    return best if best[1:] == (0, 0) else _climb(sites, first, best, 7, counts)


@inlined
def _climb(sites: np.ndarray, first: FirstImage, best: Scored, longest: int, counts: np.ndarray) -> Scored:
    while True:
        _, down, across = best
        for length in range(longest, 0, -2):
            best = _best_around(sites, first, down, across, length, best, counts)
        if best[1:] == (down, across):
            return best


@inlined
def _best_around(
    sites: np.ndarray, first: FirstImage, down: int, across: int, length: int, best: Scored, counts: np.ndarray
) -> Scored:
    for row, column in (
        (down - length, across),
        (down + length, across),
        (down, across - length),
        (down, across + length),
    ):
        if abs(row) <= first.margin[0] and abs(column) <= first.margin[1]:
            score = _score(sites, first, row, column, counts)
            if score > best[0]:
                best = score, row, column
    return best


@inlined
def _score(sites: np.ndarray, first: FirstImage, down: int, across: int, counts: np.ndarray) -> float:
    """The Poisson log likelihood of the cells when they are moved so far, less the cost of such a slip."""
    row, column = first.margin[0] + down, first.margin[1] + across
    band = first.band[row * first.width + column :]
    cells, areas = counts[0], counts[1]
    for number in range(BANDS):
        cells[number], areas[number] = 0, first.areas[row, column, number]
    for site in sites:
        cells[band[site]] += 1
    score = -_COST_AN_AXIS * ((down != 0) + (across != 0)) - _COST_A_SITE * (abs(down) + abs(across))
    for number in range(_pool_until_rising(cells, areas)):
        if cells[number]:
            score += cells[number] * np.log(cells[number] / areas[number])
    return score


@inlined
def _pool_until_rising(cells: np.ndarray, areas: np.ndarray) -> int:
    """Merge neighbouring bands in place until their densities rise (isotonic regression), and count those left."""
    kept = 0
    for number in range(BANDS):
        count, area = cells[number], areas[number]
        while kept > 0 and cells[kept - 1] * area >= count * areas[kept - 1]:
            kept -= 1
            count, area = count + cells[kept], area + areas[kept]
        cells[kept], areas[kept], kept = count, area, kept + 1
    return kept
