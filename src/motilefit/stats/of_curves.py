"""Statistics of curves. Each is the mean over the wells that have it, and is NaN where none has."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..data.curves.batch import CurveBatch
from ..data.curves.curve import has_values
from ..data.curves.measures import MEASURES
from ..data.curves.scales import CLOSED, KINDS, PROFILE, fitted_measures
from .base import Statistic, mean_of_members

_STAGES, _PROFILE_STAGES, _BANDS = 8, 4, 12
_ALL_KINDS = (*KINDS, PROFILE)
_SMOOTHEST = 1e-4


class _OfWells(Statistic):
    """`measure` is given a batch of one well."""

    def __init__(self, measure: Callable[[CurveBatch], np.ndarray], name: str, axes: dict[str, Any], doc: str) -> None:
        self.measure, self.name, self._axes, self.__doc__ = measure, name, axes, doc

    def evaluate(self, batch: Any) -> np.ndarray:
        if not isinstance(batch, CurveBatch):
            raise TypeError(f"The statistic {self.name} needs Curves, from read_curves or from their model.")
        wells = np.stack([self.measure(batch.of_well(number)) for number in range(len(batch.wells))], axis=1)
        return mean_of_members(wells)

    def axes(self, batch: Any) -> dict[str, np.ndarray]:
        return {name: np.array(labels) for name, labels in self._axes.items()}


class Measured(Statistic):
    """A measure or a profile of one well as it was read, which is what `predict` gives by default."""

    def __init__(self, measure: str, *, profile: bool) -> None:
        self.measure, self.profile = measure, profile
        self.name = f"{measure}_profile" if profile else measure
        self.units = MEASURES[measure].unit

    def evaluate(self, batch: CurveBatch) -> np.ndarray:
        (well,) = batch.wells
        return (well.profiles if self.profile else well.measures)[self.measure]

    def axes(self, batch: CurveBatch) -> dict[str, np.ndarray]:
        (well,) = batch.wells
        return {"time_h": well.time} | ({"position_um": well.position_um} if self.profile else {})


def _scaled(batch: CurveBatch, kind: str) -> np.ndarray | None:
    """One well's readings after the first, by (draw, time) and, in a profile, position."""
    (well,), (scales,), (profile,) = batch.wells, batch.scales, batch.profile_scales
    if kind == PROFILE and profile is not None:
        values = profile[1].scaled(well.profiles[profile[0]])
    elif name := fitted_measures(scales).get(kind):
        values = scales[name].scaled(well.measures[name])
    else:
        return None
    values = values[:, has_values(values[0])][:, 1:]
    if not values.shape[1]:
        return None
    return np.where(values < CLOSED - 1, -1, values) if kind == "width" else values


def _runs(count: int, most: int, shortest: int = 1) -> Iterator[tuple[int, np.ndarray]]:
    """Up to `most` numbered runs of indices. They are shorter than `shortest` only to make up half that number."""
    return enumerate(np.array_split(np.arange(count), min(most, max(count // shortest, min(count, most // 2)))))


def _median(values: np.ndarray) -> np.ndarray:
    """Along the last axis, without NaN. NumPy's nanmedian is far slower."""
    counts, ordered = (~np.isnan(values)).sum(axis=-1, keepdims=True), np.sort(values)
    return np.take_along_axis(ordered, np.concatenate([(counts - 1) // 2, counts // 2], -1), -1).mean(axis=-1)


def _course_of(kind: str, what: str) -> Statistic:
    def course(batch: CurveBatch) -> np.ndarray:
        stages = np.full((len(batch), _STAGES), np.nan)
        if (values := _scaled(batch, kind)) is not None:
            for stage, run in _runs(values.shape[1], _STAGES, shortest=3):
                stages[:, stage] = _median(values[:, run])
        return stages

    doc = f"{what}, as the median of each of up to eight stages of the curve."
    return _OfWells(course, f"{kind}_course", {"stage": range(1, _STAGES + 1)}, doc)


def _profile_course(batch: CurveBatch) -> np.ndarray:
    stages = np.full((len(batch), _PROFILE_STAGES, _BANDS), np.nan)
    if (values := _scaled(batch, PROFILE)) is not None:
        for stage, run in _runs(values.shape[1], _PROFILE_STAGES):
            for band, strips in _runs(values.shape[2], _BANDS):
                stages[:, stage, band] = _median(values[:, run][..., strips].reshape(len(batch), -1))
    return stages


def _roughness(batch: CurveBatch) -> np.ndarray:
    found = np.full((len(batch), len(_ALL_KINDS)), np.nan)
    for column, kind in enumerate(_ALL_KINDS):
        if (values := _scaled(batch, kind)) is not None and values.shape[-1] > 2:
            bends = abs(np.diff(np.where(values > -1, values, np.nan) if kind == "width" else values, 2))
            found[:, column] = np.log(np.nan_to_num(_median(bends.reshape(len(batch), -1))) + _SMOOTHEST)
    return found


width_course = _course_of("width", "The change in the wound's width or area, as a share of the first")
relative_density_course = _course_of("relative_density", "The rise in relative wound density, as a share")
wound_confluence_course = _course_of("wound_confluence", "The rise in wound confluence, as a share")
confluence_course = _course_of("confluence", "The log of the factor by which confluence has grown")
count_course = _course_of("count", "The log of the factor by which the count or density of cells has grown")
dead_course = _course_of("dead", "The rise in the marker of death, as a share of its highest value")
profile_course = _OfWells(
    _profile_course,
    "profile_course",
    {"profile_stage": range(1, _PROFILE_STAGES + 1), "band": range(1, _BANDS + 1)},
    "A profile, relative to the first monolayer, in up to four stages and twelve bands across the wound.",
)
curve_roughness = _OfWells(
    _roughness,
    "curve_roughness",
    {"kind": _ALL_KINDS},
    "For each kind of curve, the log of the median size of its second differences, which shows its noise.",
)
