"""Statistics whose labels may depend on whether the tracks are in 2D or 3D."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..motility import Measure, MovieStatistic


class AxisStatistic(MovieStatistic):
    """In 2D it lacks the labels that name z."""

    def evaluate(self, batch: Any) -> np.ndarray:
        with np.errstate(all="ignore"):  # what has no data is NaN
            values = super().evaluate(batch).astype(float)
        return np.where(np.isfinite(values), values, np.nan)

    def axes(self, batch: Any) -> dict[str, np.ndarray]:
        every = super().axes(batch)
        if batch.dimensions == 3:
            return every
        return {name: labels[[not str(label).endswith("z") for label in labels]] for name, labels in every.items()}


def by_axis(units: str = "", **axes: Sequence[Any] | np.ndarray) -> Callable[[Measure], AxisStatistic]:
    return lambda measure: AxisStatistic(measure, measure.__name__, units, axes)


def log_odds(shares: np.ndarray, floor: float = 0.002) -> np.ndarray:
    """The floor keeps it finite, and keeps a handful of steps from moving it far."""
    return np.asarray(np.log((shares + floor) / (1 - shares + floor)))
