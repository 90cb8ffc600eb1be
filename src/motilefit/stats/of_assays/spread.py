"""How many cells there are, and how evenly they are spread."""

import math

import numpy as np

from ..._jit import kernel
from ...data.assay_batch import AssayBatch
from .kinds import later_spans, of_images, run_on_images


@of_images("cells")
def cell_count(batch: AssayBatch) -> np.ndarray:
    """The number of cells, N."""
    return np.diff(later_spans(batch))


@of_images("cells²")
def binning_variance_2(batch: AssayBatch) -> np.ndarray:
    """Σ (n − expected n)² over square bins of 2 sites a side. A partial bin expects cells by its area."""
    return run_on_images(_binning_variance, batch, 1)


@of_images("cells²")
def binning_variance_4(batch: AssayBatch) -> np.ndarray:
    """As `binning_variance_2`, with bins of 4 sites a side."""
    return run_on_images(_binning_variance, batch, 2)


@of_images("cells²")
def binning_variance_8(batch: AssayBatch) -> np.ndarray:
    """As `binning_variance_2`, with bins of 8 sites a side."""
    return run_on_images(_binning_variance, batch, 3)


@of_images("sites²")
def gyration(batch: AssayBatch) -> np.ndarray:
    """The smaller eigenvalue of the population covariance of the cells' sites."""
    return run_on_images(_gyration, batch)


@kernel
def _binning_variance(cells: np.ndarray, spans: np.ndarray, rows: int, columns: int, shift: int) -> np.ndarray:
    across = ((columns - 1) >> shift) + 1
    area = np.zeros((((rows - 1) >> shift) + 1) * across, np.int64)
    for row in range(rows):
        for column in range(columns):
            area[(row >> shift) * across + (column >> shift)] += 1
    counts, result = np.zeros(len(area), np.int64), np.empty(len(spans))
    for image in range(len(spans)):
        start, stop = spans[image, 0], spans[image, 1]
        for cell in range(np.uint64(start), np.uint64(stop)):
            counts[np.uint64((cells[cell, 0] >> shift) * across + (cells[cell, 1] >> shift))] += 1
        density, total = (stop - start) / (rows * columns), 0.0
        for index in range(len(area)):
            total += (counts[index] - density * area[index]) ** 2
            counts[index] = 0
        result[image] = total
    return result


@kernel
def _gyration(cells: np.ndarray, spans: np.ndarray, rows: int, columns: int) -> np.ndarray:
    result = np.empty(len(spans))
    for image in range(len(spans)):
        r = c = rr = cc = rc = np.int64(0)
        for cell in range(np.uint64(spans[image, 0]), np.uint64(spans[image, 1])):
            row, column = np.int64(cells[cell, 0]), np.int64(cells[cell, 1])
            r, c, rr, cc, rc = r + row, c + column, rr + row * row, cc + column * column, rc + row * column
        n = float(spans[image, 1] - spans[image, 0])
        down, along, both = rr / n - (r / n) ** 2, cc / n - (c / n) ** 2, rc / n - (r / n) * (c / n)
        result[image] = (down + along) / 2 - math.hypot((down - along) / 2, both)
    return result
