"""Which statistics need an assay's tracked cells."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...data.assay_batch import AssayBatch, Schedule
from ..base import Statistic
from .kinds import TrackStatistic


def needs_tracks(statistic: Statistic, batch: Any) -> bool:
    """A user's function does not say, so it is tried on the same wells without their tracks."""
    if not isinstance(batch, AssayBatch):
        return False
    if isinstance(statistic, TrackStatistic):
        return True
    schedule = Schedule(batch.schedule.image_times, ((),) * batch.schedule.wells)
    untracked = dataclasses.replace(batch, schedule=schedule, points=batch.points[:, :0], memo={})
    try:
        with np.errstate(all="ignore"):
            return not np.array_equal(statistic.evaluate(batch), statistic.evaluate(untracked), equal_nan=True)
    except ValueError:
        return True


def measurable(statistics: Sequence[Statistic], batch: Any, tracked: Any) -> list[Statistic]:
    """The statistics that `batch` can give. `tracked` is a batch like it that has tracks, if there is one."""
    if not isinstance(batch, AssayBatch) or has_tracks(batch):
        return list(statistics)
    if has_tracks(tracked):
        return [entry for entry in statistics if not needs_tracks(entry, tracked)]
    return [entry for entry in statistics if not isinstance(entry, TrackStatistic)]


def has_tracks(batch: Any) -> bool:
    return isinstance(batch, AssayBatch) and bool(batch.schedule.well_tracks[-1])
