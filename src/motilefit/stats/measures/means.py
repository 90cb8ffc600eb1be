"""The measures of a set of tracks that are ratios of sums over its tracks, such as the mean speed of all steps."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...data.track_batch import TrackBatch
from ..steps import steps_of
from .by_track import sums_and_counts

_RANGES_OF_TRACK_MEANS = {
    "meandering": (0, 1),
    "displacement_ratio": (0, 1),
    "outreach_ratio": (0, 1),
    "forward_migration_index": (-1, 1),
    "sideways_migration_index": (-1, 1),
}


class Mean(NamedTuple):
    name: str
    units: str
    limits: tuple[float, float]
    sums: np.ndarray  # for each track, what it adds to the numerator and to the denominator


def means_of(batch: TrackBatch, by_track: pd.DataFrame, motion: pd.DataFrame, arrest_speed: float) -> Iterator[Mean]:
    """`by_track` is the profile's, and `motion` comes from `linked_motion`."""
    steps = steps_of(batch)
    yield Mean("speed", "µm/min", (0, np.inf), sums_and_counts(steps.speed, steps.speed_starts))
    yield Mean("turn_speed", "°/min", (0, np.inf), sums_and_counts(steps.turn, steps.turn_starts))
    yield Mean("arrest_coefficient", "1", (0, 1), sums_and_counts(steps.speed < arrest_speed, steps.speed_starts))
    for name, limits in _RANGES_OF_TRACK_MEANS.items():
        if name in by_track:
            yield Mean(name, "1", limits, np.column_stack([by_track[name].fillna(0), by_track[name].notna()]))
    for column in motion.columns.drop("minutes"):
        name = "forward_speed" if column == "advance" else f"drift_{column}"
        yield Mean(name, "µm/min", (-np.inf, np.inf), motion[[column, "minutes"]].to_numpy())
