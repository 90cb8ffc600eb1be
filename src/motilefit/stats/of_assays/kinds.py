"""The two kinds of built-in assay statistic: those of images, and those of tracks."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...data.assay_batch import AssayBatch
from ..base import Statistic, mean_by_group, mean_of_members, remembered

Measure = Callable[[AssayBatch], np.ndarray]
Axis = tuple[str, Callable[[AssayBatch], np.ndarray]]


class _AssayStatistic(Statistic):
    def __init__(self, measure: Measure, name: str, units: str, axis: Axis | None = None) -> None:
        self.measure, self.name, self.units, self.axis = measure, name, units, axis
        self.__doc__ = measure.__doc__

    def _require_assay(self, batch: Any) -> None:
        if not isinstance(batch, AssayBatch):
            raise TypeError(f"The statistic {self.name} needs an Assay, from read_assay or ExclusionProcess.")


class ImageStatistic(_AssayStatistic):
    """Measured on every image after the first, and averaged over the wells that were imaged at one time."""

    def evaluate(self, batch: AssayBatch) -> np.ndarray:
        self._require_assay(batch)
        times, group = batch.schedule.later_times
        values = np.ascontiguousarray(self.measure(batch), float).reshape(len(batch), len(group), -1)
        shape = [len(labels) for labels in self.axes(batch).values()]
        return mean_by_group(values, group, len(times)).reshape(len(batch), *shape)

    def axes(self, batch: AssayBatch) -> dict[str, np.ndarray]:
        times, _ = batch.schedule.later_times
        axes = {"time_h": times} if len(times) > 1 else {}
        if self.axis is not None:
            axes[f"{self.name}_{self.axis[0]}"] = self.axis[1](batch)
        return axes


class TrackStatistic(_AssayStatistic):
    """Measured on every track, averaged within each well and then over the wells."""

    def evaluate(self, batch: AssayBatch) -> np.ndarray:
        self._require_assay(batch)
        schedule = batch.schedule
        if schedule.well_tracks[-1] == 0:
            raise ValueError(
                f"The statistic {self.name} needs tracks, and this assay has none. Leave it out, or give "
                "tracks= to read_assay or tracked_cells= to the model."
            )
        well = np.repeat(np.arange(schedule.wells), np.diff(schedule.well_tracks))
        by_well = mean_by_group(self.measure(batch).reshape(len(batch), -1, 1), well, schedule.wells)
        return mean_of_members(by_well[..., 0])


def of_images(units: str = "", axis: Axis | None = None) -> Callable[[Measure], Statistic]:
    """Decorate a function that gives a row for each of `later_spans(batch)`."""
    return lambda measure: ImageStatistic(measure, measure.__name__, units, axis)


def of_tracks(units: str = "") -> Callable[[Measure], Statistic]:
    """Decorate a function that gives a (draws, tracks) array."""
    return lambda measure: TrackStatistic(measure, measure.__name__, units)


def later_spans(batch: AssayBatch) -> np.ndarray:
    return remembered(batch, "later spans", lambda: batch.spans(batch.schedule.later_images))


def first_spans(batch: AssayBatch) -> np.ndarray:
    """For each of `later_spans`, the span of the first image of the same well."""
    return remembered(batch, "first spans", lambda: batch.spans(batch.schedule.first_images))


def run_on_images(kernel: Callable[..., np.ndarray], batch: AssayBatch, *options: Any) -> np.ndarray:
    """Call `kernel(cells, spans, rows, columns, *options)`, once for a batch however many statistics ask."""
    arguments = (batch.cells, later_spans(batch), batch.lattice.rows, batch.lattice.columns, *options)
    return remembered(batch, (kernel, options), lambda: kernel(*arguments))
