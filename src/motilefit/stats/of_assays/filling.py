"""How a wound has filled, measured once each later image has been moved back onto the first.

After a slip, one strip of the first view is missing from the later image, and the opposite side shows a strip that the
first did not. The cells of the new strip are left out, and those of the strip beside it count twice in place of the
missing ones.
"""

from typing import NamedTuple

import numpy as np

from ..._jit import inlined, kernel
from ...data.assay_batch import AssayBatch
from ..base import remembered
from .alignment import BANDS, FirstImage, aligned_images
from .invasion import SPECKS, depth_moments
from .kinds import later_spans, of_images

_SHEET = slice(2 * BANDS // 3, None)


class _Measured(NamedTuple):
    depth: np.ndarray
    filling: np.ndarray
    sheet: np.ndarray


@of_images("sites", ("power", lambda batch: np.array([1, 2])))
def aligned_invasion_depth(batch: AssayBatch) -> np.ndarray:
    """`robust_invasion_depth`, after undoing any slip of the stage. It is 0 if no cell is left."""
    return _measured(batch).depth


@of_images()
def wound_filling(batch: AssayBatch) -> np.ndarray:
    """The density in the wound as a share of that in the whole view, after undoing any slip of the stage.

    The wound is where the first image, once blurred, had less than half of its mean density. It is at least the
    emptiest twelfth of the view.
    """
    return _measured(batch).filling


@of_images()
def log_sheet_density(batch: AssayBatch) -> np.ndarray:
    """The log of the share of sites filled in the third of the view that was fullest at first, after undoing any slip.

    One is added to the cells and to the sites, so that it is finite.
    """
    return _measured(batch).sheet


def _measured(batch: AssayBatch) -> _Measured:
    return remembered(batch, _measure, lambda: _measure(batch))


def _measure(batch: AssayBatch) -> _Measured:
    spans, lattice = later_spans(batch), batch.lattice
    result = _Measured(np.empty((len(spans), 2)), np.empty(len(spans)), np.empty(len(spans)))
    for first, images, corners in aligned_images(batch):
        counts, result.depth[images] = _tally(batch.cells, spans[images], corners, first, lattice.rows, lattice.columns)
        areas, wound = first.areas[tuple(corners.T)], slice(first.wound_bands)
        share_of_cells = counts[:, wound].sum(axis=1) / np.maximum(counts.sum(axis=1), 1)
        result.filling[images] = share_of_cells * lattice.sites / np.maximum(areas[:, wound].sum(axis=1), 1)
        result.sheet[images] = np.log1p(counts[:, _SHEET].sum(axis=1)) - np.log1p(areas[:, _SHEET].sum(axis=1))
    return result


@kernel
def _tally(
    cells: np.ndarray, spans: np.ndarray, corners: np.ndarray, first: FirstImage, rows: int, columns: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each image, its cells in each band, and the moments of their depths."""
    counts, depths = np.zeros((len(spans), BANDS), np.int64), np.zeros((len(spans), 2))
    at_depth, of_row, of_column = (
        np.empty(rows + columns, np.int64),
        np.empty(rows, np.int64),
        np.empty(columns, np.int64),
    )
    for image in range(len(spans)):
        top, left = corners[image, 0], corners[image, 1]
        _weigh_lines(of_row, top - first.margin[0])
        _weigh_lines(of_column, left - first.margin[1])
        at_depth[:] = 0
        for cell in range(np.uint64(spans[image, 0]), np.uint64(spans[image, 1])):
            row, column = np.int64(cells[cell, 0]), np.int64(cells[cell, 1])
            weight, site = of_row[row] * of_column[column], np.uint64((top + row) * first.width + left + column)
            counts[image, first.band[site]] += weight
            at_depth[first.depth[site]] += weight
        if at_depth.sum() > 0:
            depths[image, 0], depths[image, 1] = depth_moments(at_depth, SPECKS[0], SPECKS[1])
    return counts, depths


@inlined
def _weigh_lines(weights: np.ndarray, shift: int) -> None:
    """How many times a cell counts in each line of an image that is moved back by `shift`."""
    for line in range(len(weights)):
        from_gaining_edge = line if shift < 0 else len(weights) - 1 - line
        weights[line] = 0 if from_gaining_edge < abs(shift) else 2 if from_gaining_edge < 2 * abs(shift) else 1
