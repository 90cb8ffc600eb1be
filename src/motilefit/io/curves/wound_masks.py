"""Readings from binary masks of a wound."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...data.units import to_hours
from ..images import pages_of
from .readings import Import, Reading
from .times import wells_and_hours

#: In a mask, at most this share of the pixels is grey. JPEG leaves some at the edges.
_MOST_GREY = 0.1
_EDGE = 0.05


class _Mask(NamedTuple):
    """An image's lowest and highest values, and the share of bright pixels in each of its columns and rows."""

    name: str
    low: float
    high: float
    by_column: np.ndarray
    by_row: np.ndarray


def read_masks(images: Any, source: Import, wound: str | None) -> None:
    """`images` is a list of files or 2D arrays, each file with any number of pages, or a dict of those by time."""
    if isinstance(images, Mapping):
        hours = np.array([to_hours(time, f"A time of {source.title}", zero=True) for time in images])
        masks, wells = list(_masks(images.values())), [""] * len(images)
        if len(masks) > len(hours):
            raise ValueError(f"{source.title} has a stack among its images by time. Give each time one image.")
    else:
        masks = list(_masks(images))
        wells, hours = wells_and_hours([Path(mask.name).name for mask in masks], source, source.title)
    for well in dict.fromkeys(wells):
        own = sorted((index for index, name in enumerate(wells) if name == well), key=hours.__getitem__)
        if len(set(hours[own])) < len(own):
            raise ValueError(f"{source.title} has two images of one well at one time. Give each well its own folder.")
        measures = _measured([masks[index] for index in own], source, wound)
        source.readings += [Reading(well, measure, hours[own], values) for measure, values in measures.items()]


def _masks(images: Iterable[Any]) -> Iterator[_Mask]:
    for number, image in enumerate(images):
        if isinstance(image, np.ndarray):
            yield _mask(f"image {number}", image)
            continue
        pages = [_mask(str(image), page) for page in pages_of(image, grey=True)]
        for index, page in enumerate(pages, 1):
            yield page._replace(name=f"{image} {index}") if len(pages) > 1 else page


def _mask(name: str, pixels: np.ndarray) -> _Mask:
    if pixels.ndim != 2 or not np.isfinite(pixels).all():
        raise ValueError(f"{name} has the shape {pixels.shape} or missing pixels, but a mask is one whole 2D image.")
    low, high = float(pixels.min()), float(pixels.max())
    margin = (high - low) / 4
    if (grey := ((low + margin < pixels) & (pixels < high - margin)).mean()) > _MOST_GREY:
        raise ValueError(
            f"{name} is no binary mask: {grey:.0%} of its pixels are neither dark nor bright. Segment the wound first. "
            "For a mask with a label for each cell, use read_assay."
        )
    bright = pixels > (low + high) / 2
    return _Mask(name, low, high, bright.mean(axis=0), bright.mean(axis=1))


def _measured(masks: list[_Mask], source: Import, wound: str | None) -> dict[str, np.ndarray]:
    first = masks[0]
    for mask in masks:
        if (len(mask.by_column), len(mask.by_row)) != (len(first.by_column), len(first.by_row)):
            raise ValueError(f"{mask.name} is not of the same size as {first.name}. Crop a well's masks alike.")
    # An image of one value, as when the wound has closed, is dark or bright by the values of the first.
    middle = (first.low + first.high) / 2
    bright = np.array([mask.by_row.mean() if mask.low <= middle < mask.high else mask.low > middle for mask in masks])
    across, along = sorted((first.by_column, first.by_row), key=np.var, reverse=True)
    is_bright = _wound_is_bright(across, first.name) if wound is None else wound == "white"
    share = bright if is_bright else 1 - bright
    measures = {"wound_area_percent": 100 * share}
    if (size := source.scale.pixel_size) is None:
        source.notes.append("the masks give only the open share of the image; give pixel_size for the wound's width")
        return measures
    measures["wound_area_um2"] = share * len(across) * len(along) * size**2
    if ((along if is_bright else 1 - along) > 0).mean() > 0.9:  # a scratch crosses the image, and a round wound not
        source.field = (len(across) * size, len(along) * size)
        measures["wound_width_um"] = share * len(across) * size
    return measures


def _wound_is_bright(across: np.ndarray, name: str) -> bool:
    """Cells lie on both sides of a wound."""
    edge = max(round(_EDGE * len(across)), 1)
    sides = [float(side.mean()) > (across.min() + across.max()) / 2 for side in (across[:edge], across[-edge:])]
    if sides[0] != sides[1] or np.ptp(across) < 0.05:
        raise ValueError(
            f"{name} does not show a wound with cells on both sides, so it is unclear which colour is the wound. "
            'Give wound="black" or wound="white".'
        )
    return not sides[0]
