"""The centroids of the cells in a label mask, as Cellpose and StarDist write it: 0 is the background."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..formats import Format
from ..images import is_image, pages_of
from ..tables.table import Table

LABEL_MASK = Format("a label mask", units={"x": "µm", "y": "µm"})
#: In a photograph most neighbouring pixels differ. In a mask, only those where two cells touch do.
_MOST_BORDERS = 0.3
#: A label is several cells if its pixels lie further from their centroid than this many times the root of their area.
_MOST_SPREAD = 2.0
_SMALLEST_SIDE, _TOLERANCE = 16, 0.02


def is_label_mask(source: Any) -> bool:
    """An array is an image if it is whole numbers, and too wide to be a table of positions."""
    if isinstance(source, np.ndarray):
        return source.dtype.kind in "iub" and source.ndim in (2, 3) and min(source.shape[-2:]) >= _SMALLEST_SIDE
    return is_image(source)


def mask_table(source: Any, name: str, field: tuple[float, float], pixel_size: float | None) -> Table:
    """A row for each cell, in µm. The image covers the field, which sets its scale. A stack's pages are frames."""
    in_memory = isinstance(source, np.ndarray)
    name = name if in_memory else str(source)
    any_split, frames = False, list[pd.DataFrame]()
    for page in source.reshape(-1, *source.shape[-2:]) if in_memory else pages_of(source, grey=False):
        labels = _checked(page, name)
        _require_field(labels.shape, name, field, pixel_size)
        cells, was_split = _centroids(labels)
        any_split |= was_split
        frames.append(pd.DataFrame(cells * field / labels.shape[::-1], columns=["x", "y"]).assign(frame=len(frames)))
    rows = pd.concat(frames, ignore_index=True)
    table = Table.of(rows if len(frames) > 1 else rows[["x", "y"]], name, "cell")
    notes = ("where separate regions of a mask share a label, each was taken as a cell",) if any_split else ()
    return replace(table, format=LABEL_MASK, notes=notes)


def _checked(page: np.ndarray, name: str) -> np.ndarray:
    advice = "Save the labels themselves, as a TIFF or PNG of one channel in which each cell has its own number."
    if page.ndim == 3:
        if (page[..., 1:3] != page[..., :1]).any():
            raise ValueError(f"{name} is a colour image, and no label mask. {advice}")
        page = page[..., 0]
    borders = (page[:, 1:] != page[:, :-1]) & (page[:, 1:] != 0) & (page[:, :-1] != 0)
    if (page.dtype.kind == "f" and (page != np.rint(page)).any()) or borders.sum() > _MOST_BORDERS * (page != 0).sum():
        raise ValueError(f"{name} is no label mask, since its values change from pixel to pixel. {advice}")
    if not page.any() or page.min() == page.max():
        raise ValueError(f"{name} has an image with no cells. Leave that image out.")
    if (page == (middle := np.sort(page, axis=None)[page.size // 2])).mean() > 0.5 and middle != 0:
        raise ValueError(f"Most of {name} has the value {middle}, but the background must be 0. {advice}")
    return page


def _require_field(shape: tuple[int, ...], name: str, field: tuple[float, float], pixel_size: float | None) -> None:
    height, width = shape
    size = pixel_size or field[0] / width
    if not np.allclose((width * size, height * size), field, rtol=_TOLERANCE):
        scaled = f", which is {width * size:g} × {height * size:g} µm at pixel_size={size:g}" if pixel_size else ""
        raise ValueError(
            f"{name} is {width} pixels wide and {height} high{scaled}, but field is {field[0]:g} × {field[1]:g} µm. "
            "Give the (width, height) of the whole image as field. A mask needs no pixel_size."
        )


def _centroids(labels: np.ndarray) -> tuple[np.ndarray, bool]:
    """Each cell's x and y in pixels from the corner, and whether any label had to be split into its regions."""
    from scipy import ndimage

    y, x = np.nonzero(labels)
    cell = np.unique(labels[y, x], return_inverse=True)[1]
    area = np.bincount(cell)
    variance = sum(np.bincount(cell, axis**2.0) / area - (np.bincount(cell, axis) / area) ** 2 for axis in (x, y))
    # A binary mask has one label for all its cells, and one of 8 bits may have used its labels twice.
    scattered = np.flatnonzero((variance > _MOST_SPREAD**2 * area) | (len(area) == 1))
    for label in scattered:
        own = cell == label
        rows, columns = y[own] - y[own].min(), x[own] - x[own].min()
        region = np.zeros((rows.max() + 1, columns.max() + 1), bool)
        region[rows, columns] = True
        cell[own] = cell.max() + ndimage.label(region, np.ones((3, 3)))[0][rows, columns]
    cell = pd.factorize(cell)[0]
    centres = np.column_stack([np.bincount(cell, axis) / np.bincount(cell) for axis in (x, y)])
    return centres + 0.5, len(centres) > len(area)
