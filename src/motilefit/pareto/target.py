"""The data that candidates are scored against: how they are split, and how noisy a score against them is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..data.track_batch import TrackBatch
from .objectives import Objective

_RESAMPLES = 200


def split(batch: TrackBatch, share: float) -> tuple[TrackBatch, TrackBatch]:
    """Training and validation tracks, the second being this share of the whole.

    Tracks are dealt out in order of length. That makes the two sets alike in length, and the split the same for
    every model and seed, as it must be if their fronts are to be compared.
    """
    order = np.argsort(batch.spans[:, 1] - batch.spans[:, 0], kind="stable")
    held_out = np.diff(np.floor(np.arange(len(order) + 1) * share + 0.5)) > 0
    return batch.take(np.sort(order[~held_out])), batch.take(np.sort(order[held_out]))


@dataclass(frozen=True, eq=False)
class Target:
    batch: Any
    objectives: Sequence[Objective]

    @cached_property
    def measured(self) -> list[np.ndarray]:
        return [objective.measure([self.batch]) for objective in self.objectives]

    def distances(self, measured: Sequence[np.ndarray]) -> list[float]:
        """One for each objective, or NaN where either side has nothing to compare."""
        triples = zip(self.objectives, measured, self.measured, strict=True)
        return [objective.distance(simulated, observed) for objective, simulated, observed in triples]


def sampling_noise(whole: Target, tracks: int, simulated_tracks: int, generator: np.random.Generator) -> np.ndarray:
    """Distances between sets of these sizes that come from one population, by resample and by objective.

    Whole tracks are resampled, because the steps of one track are not independent.
    """
    available = len(whole.batch.spans)

    def resample(count: int) -> Target:
        return Target(whole.batch.take(np.sort(generator.integers(available, size=count))), whole.objectives)

    # A handful of large samples is enough to stand for the simulations, whose noise is the lesser part.
    simulated = [resample(simulated_tracks).measured for _ in range(10)]
    return np.array([resample(tracks).distances(simulated[index % 10]) for index in range(_RESAMPLES)])
