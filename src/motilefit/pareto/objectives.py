"""Objectives: distances between a simulation and the data, each to be made small."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from ..data.labels.labelled import listed
from ..data.track_batch import TrackBatch
from ..stats.base import Statistic, mean_of_members
from ..stats.ks import ks_distance_of_unsorted
from ..stats.measures.profile import MotilityProfile
from ..stats.selection import select


@dataclass(frozen=True)
class Distribution:
    """The KS distance between the simulated and the observed values of a measure of tracks.

    Parameters
    ----------
    values : function
        Takes a motility profile and returns the values, as in ``lambda profile: profile.by_track["median_speed"]``.

    Examples
    --------
    >>> Distribution("track_speed", lambda profile: profile.by_track["speed"]).name
    'track_speed'
    """

    name: str
    values: Callable[[MotilityProfile], Any]

    def of_simulations(self, batches: Sequence[Any]) -> np.ndarray:
        """As `measure`, but in any order and with any NaN, since `distance` has no need of a full sort."""
        if not all(isinstance(batch, TrackBatch) for batch in batches):
            raise TypeError(f"The objective {self.name} needs Tracks. For other data, give objectives=[statistics].")
        return np.concatenate([np.ravel(self.values(MotilityProfile(batch))) for batch in batches])

    def measure(self, batches: Sequence[Any]) -> np.ndarray:
        values = np.sort(self.of_simulations(batches))
        return values[: values.searchsorted(values.dtype.type(np.nan))] if values.dtype.kind == "f" else values

    def distance(self, simulated: np.ndarray, observed: np.ndarray) -> float:
        return ks_distance_of_unsorted(simulated, observed)


speed = Distribution("speed", attrgetter("speed"))
turn_speed = Distribution("turn_speed", attrgetter("turn_speed"))
meandering = Distribution("meandering", attrgetter("meandering"))
PROFILE = (speed, turn_speed, meandering)


@dataclass(frozen=True)
class Difference:
    """The root mean square difference of a statistic's elements, in its own units."""

    statistic: Statistic

    @property
    def name(self) -> str:
        return self.statistic.name

    def measure(self, batches: Sequence[Any]) -> np.ndarray:
        values = np.concatenate([self.statistic.evaluate(batch).reshape(len(batch), -1) for batch in batches])
        return mean_of_members(values[None])[0]

    of_simulations = measure

    def distance(self, simulated: np.ndarray, observed: np.ndarray) -> float:
        if simulated.shape != observed.shape:
            raise ValueError(
                f"The statistic {self.name} has {observed.size} observed and {simulated.size} simulated elements."
            )
        known = np.isfinite(observed)
        return float(np.sqrt(np.mean((simulated - observed)[known] ** 2))) if known.any() else np.nan


Objective = Distribution | Difference


def select_objectives(objectives: Any) -> tuple[Objective, ...]:
    """Accept distributions, statistics, plain functions, and the names of built-in ones."""
    named = {objective.name: objective for objective in PROFILE}
    entries = (named.get(entry, entry) if isinstance(entry, str) else entry for entry in listed(objectives))
    chosen = tuple(entry if isinstance(entry, Distribution) else Difference(select(entry)[0]) for entry in entries)
    names = [objective.name for objective in chosen]
    if not names or len(set(names)) < len(names):
        raise ValueError(f"objectives is {names}, but it needs one or more, each with its own name.")
    return chosen
