"""How far cells have spread from where they started, wherever the scratch lies and along either axis."""

import numpy as np

from ..._jit import inlined, kernel
from ...data.assay_batch import AssayBatch
from .kinds import first_spans, later_spans, of_images

_MODES = 8
_FAR = 1 << 20
#: So many of the deepest cells of an image, and this share of all its cells more, may be specks.
SPECKS = (2, 0.005)


@of_images("sites", ("power", lambda batch: np.array([1, 2])))
def invasion_depth(batch: AssayBatch) -> np.ndarray:
    """The mean and the root mean square of each cell's Manhattan distance to the nearest initial cell."""
    return _depths(batch, 0, 0.0)


@of_images("sites", ("power", lambda batch: np.array([1, 2])))
def robust_invasion_depth(batch: AssayBatch) -> np.ndarray:
    """`invasion_depth`, winsorised so that a few specks in the scratch count for little.

    The deepest 2 cells, and 0.5% more, are given the depth of the next deepest.
    """
    return _depths(batch, *SPECKS)


def _depths(batch: AssayBatch, count: int, share: float) -> np.ndarray:
    lattice = batch.lattice
    return _depth(batch.cells, first_spans(batch), later_spans(batch), lattice.rows, lattice.columns, count, share)


@of_images("", ("mode", lambda batch: np.arange(1, _MODES + 1)))
def profile_decay(batch: AssayBatch) -> np.ndarray:
    """How much of the first image's density profile has gone, at each of its 8 broadest scales.

    For mode k this is the sum over both axes of a(0) (a(0) − a(t)), where a is the cells' mean of cos(πk position /
    side). Those are the shapes that diffusion between walls leaves unchanged while it flattens them, by
    exp(−D t (πk / side)²). An axis along the scratch has little profile to begin with, so it adds little.
    """
    sides = (batch.lattice.rows, batch.lattice.columns)
    waves = [np.cos(np.pi * np.outer((np.arange(n) + 0.5) / n, np.arange(1, _MODES + 1))) for n in sides]
    first, later = (_amplitudes(batch.cells, spans, *waves) for spans in (first_spans(batch), later_spans(batch)))
    return (first * (first - later)).sum(axis=0)


@kernel
def _amplitudes(cells: np.ndarray, spans: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    result, counts = np.zeros((2, len(spans), _MODES)), np.empty(max(len(down), len(across)), np.int64)
    for axis, waves in enumerate((down, across)):
        for image in range(len(spans)):
            counts[:] = 0
            for cell in range(np.uint64(spans[image, 0]), np.uint64(spans[image, 1])):
                counts[np.uint64(cells[cell, axis])] += 1
            each = 1 / np.float64(spans[image, 1] - spans[image, 0])
            for line in range(len(waves)):
                for mode in range(_MODES):
                    result[axis, image, mode] += counts[line] * each * waves[line, mode]
    return result


@kernel
def _depth(
    cells: np.ndarray, first: np.ndarray, later: np.ndarray, rows: int, columns: int, count: int, share: float
) -> np.ndarray:
    """The `count` deepest cells of an image, and this `share` of all its cells more, are winsorised."""
    result, distance = np.full((len(later), 2), np.nan), np.empty((rows, columns), np.int32)
    at_depth = np.empty(rows + columns, np.int64)
    for image in range(len(later)):
        if first[image, 1] == first[image, 0]:
            continue
        if image == 0 or first[image, 0] != first[image - 1, 0] or first[image, 1] != first[image - 1, 1]:
            _distance_to(cells[first[image, 0] : first[image, 1]], distance)
        at_depth[:] = 0
        for cell in range(np.uint64(later[image, 0]), np.uint64(later[image, 1])):
            at_depth[np.uint64(distance[np.uint64(cells[cell, 0]), np.uint64(cells[cell, 1])])] += 1
        result[image, 0], result[image, 1] = depth_moments(at_depth, count, share)
    return result


@inlined
def depth_moments(at_depth: np.ndarray, count: int, share: float) -> tuple[float, float]:
    """The mean and the root mean square of a histogram of depths, which is first winsorised in place."""
    seen = at_depth.sum()
    _winsorise(at_depth, min(count + int(share * seen), seen // 2))
    total = squares = np.int64(0)
    for depth, number in enumerate(at_depth):
        total, squares = total + number * depth, squares + number * depth * depth
    return total / np.float64(seen), np.sqrt(squares / np.float64(seen))


@inlined
def _winsorise(histogram: np.ndarray, count: int) -> None:
    """Move the `count` highest entries down to the bin of the next highest."""
    for top in range(len(histogram) - 1, 0, -1):
        if histogram[top] > count:
            return
        histogram[top - 1] += histogram[top]
        histogram[top] = 0


@inlined
def _distance_to(cells: np.ndarray, distance: np.ndarray) -> None:
    rows, columns = distance.shape
    distance[:] = _FAR
    for cell in range(len(cells)):
        distance[cells[cell, 0], cells[cell, 1]] = 0
    for r in range(rows):
        for c in range(1, columns):
            distance[r, c] = min(distance[r, c], distance[r, c - 1] + 1)
        for c in range(columns - 2, -1, -1):
            distance[r, c] = min(distance[r, c], distance[r, c + 1] + 1)
    for r in range(1, rows):
        for c in range(columns):
            distance[r, c] = min(distance[r, c], distance[r - 1, c] + 1)
    for r in range(rows - 2, -1, -1):
        for c in range(columns):
            distance[r, c] = min(distance[r, c], distance[r + 1, c] + 1)
