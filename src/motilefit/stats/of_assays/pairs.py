"""Pairs of cells, by how far apart they are."""

import functools

import numpy as np

from ..._jit import inlined, kernel
from ...data.assay_batch import AssayBatch
from .kinds import later_spans, of_images, run_on_images

_LEFT, _RIGHT = -1, 1


@of_images("pairs", ("distance", lambda batch: np.arange(1, batch.lattice.rows + 1)))
def pair_counts(batch: AssayBatch) -> np.ndarray:
    """Unordered pairs at a Manhattan distance of 1 to R sites, on a lattice of R rows."""
    return run_on_images(_manhattan_pairs, batch)


@of_images("", ("distance", lambda batch: np.arange(1, batch.lattice.rows + 1)))
def pair_correlation(batch: AssayBatch) -> np.ndarray:
    """`pair_counts` over what randomly placed cells would give."""
    full = _pairs_when_full(batch.lattice.rows, batch.lattice.columns)
    return run_on_images(_manhattan_pairs, batch) / (_pair_density(batch) * full)


@of_images("pairs", ("distance", lambda batch: np.arange(batch.lattice.rows)))
def row_pair_counts(batch: AssayBatch) -> np.ndarray:
    """Unordered pairs that are 0 to R − 1 rows apart."""
    return run_on_images(_row_pairs, batch)


@of_images("", ("distance", lambda batch: np.arange(1, batch.lattice.rows)))
def row_pair_correlation(batch: AssayBatch) -> np.ndarray:
    """`row_pair_counts` at 1 to R − 1 rows, over what randomly placed cells would give."""
    full = batch.lattice.columns**2 * np.arange(batch.lattice.rows - 1, 0, -1)
    return run_on_images(_row_pairs, batch)[:, 1:] / (_pair_density(batch) * full)


def _pair_density(batch: AssayBatch) -> np.ndarray:
    """The chance that two given sites both hold cells. It is undefined with fewer than two cells."""
    cells, sites = np.diff(later_spans(batch)), batch.lattice.sites
    return np.where(cells > 1, cells * (cells - 1) / (sites * (sites - 1)), np.nan)


@functools.cache
def _pairs_when_full(rows: int, columns: int) -> np.ndarray:
    down, across = (np.arange(size, 0, -1) * np.r_[1.0, np.full(size - 1, 2)] for size in (rows, columns))
    return np.convolve(down, across)[1 : rows + 1] / 2


@kernel
def _row_pairs(cells: np.ndarray, spans: np.ndarray, rows: int, columns: int) -> np.ndarray:
    result, counts = np.empty((len(spans), rows)), np.zeros(rows, np.int64)
    for image in range(len(spans)):
        counts[:] = 0
        for cell in range(np.uint64(spans[image, 0]), np.uint64(spans[image, 1])):
            counts[np.uint64(cells[cell, 0])] += 1
        for distance in range(rows):
            pairs = 0
            for row in range(rows - distance):
                pairs += counts[np.uint64(row)] * counts[np.uint64(row + distance)]
            result[image, distance] = pairs
        result[image, 0] = (result[image, 0] - (spans[image, 1] - spans[image, 0])) / 2
    return result


@kernel
def _manhattan_pairs(cells: np.ndarray, spans: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """Count in time proportional to the cells, not to the pairs.

    The sites at distance l from a cell form a diamond, and each pair is seen once on its lower two edges.
    Each edge is part of a diagonal. The lower right one is the part of its diagonal that is in this row or
    below, less the part that is in this column or to the left. The lower left one is the part in this column
    or to the left, less the part in this row or above. Each of these four terms is one sweep.
    """
    lags = -(-rows // 8) * 8  # whole vectors
    result, totals = np.empty((len(spans), rows)), np.empty(lags, np.int64)
    on_diagonal, lines = np.empty(rows + columns + lags, np.int64), np.empty(max(rows, columns) + 1, np.int64)
    by_row, by_column = np.empty((rows * columns, 2), np.int16), np.empty((rows * columns, 2), np.int16)
    for image in range(len(spans)):
        own = cells[spans[image, 0] : spans[image, 1]]
        downward, rightward = by_row[: len(own)], by_column[: len(own)]
        _sort_by(own, 0, lines, downward)
        _sort_by(own, 1, lines, rightward)
        totals[:] = 0
        _sweep(downward[::-1], 0, _RIGHT, 0, 1, on_diagonal, totals)
        _sweep(rightward[::1], 1, _RIGHT, 0, -1, on_diagonal, totals)
        _sweep(rightward[::1], 1, _LEFT, columns - 1, 1, on_diagonal, totals)
        _sweep(downward[::1], 0, _LEFT, columns - 1, -1, on_diagonal, totals)
        for lag in range(rows):
            result[image, lag] = totals[lag]
    return result


@inlined
def _sort_by(cells: np.ndarray, axis: int, lines: np.ndarray, result: np.ndarray) -> None:
    lines[:] = 0
    for cell in range(len(cells)):
        lines[np.uint64(cells[cell, axis] + 1)] += 1
    for line in range(1, len(lines)):
        lines[line] += lines[line - 1]
    for cell in range(len(cells)):
        place = np.uint64(lines[np.uint64(cells[cell, axis])])
        lines[np.uint64(cells[cell, axis])] += 1
        result[place, 0], result[place, 1] = cells[cell, 0], cells[cell, 1]


@inlined
def _sweep(
    cells: np.ndarray, axis: int, side: int, shift: int, sign: int, on_diagonal: np.ndarray, totals: np.ndarray
) -> None:
    """For each cell and lag, add the cells that many diagonals on that are in its own line or an earlier one."""
    on_diagonal[:] = 0
    entered = 0
    for cell in range(len(cells)):
        while entered < len(cells) and cells[np.uint64(entered), axis] == cells[cell, axis]:
            on_diagonal[np.uint64(cells[entered, 0] + side * cells[entered, 1] + shift)] += sign
            entered += 1
        beyond = np.uint64(cells[cell, 0] + side * cells[cell, 1] + shift + 1)
        for lag in range(np.uint64(len(totals))):
            totals[lag] += on_diagonal[beyond + lag]
