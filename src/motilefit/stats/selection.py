"""Several statistics side by side, as one row of numbers for each data set."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .. import stats
from ..data.labels.labelled import listed
from ..data.plain import as_batch
from .base import Statistic, statistic


def select(statistics: Any) -> tuple[Statistic, ...]:
    """Accept statistics, the names of built-in ones and plain functions, alone or in a list."""
    chosen = tuple(map(_resolve, listed(statistics)))
    names = [entry.name for entry in chosen]
    if not chosen:
        raise ValueError("No statistics were given, and the model has none of its own. Pass statistics=[...].")
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise ValueError(f"More than one statistic is called {', '.join(repeated)}. Each needs its own name.")
    return chosen


def built_in() -> dict[str, Statistic]:
    return {name: value for name, value in vars(stats).items() if isinstance(value, Statistic)}


def _resolve(entry: Any) -> Statistic:
    if isinstance(entry, str):
        if entry not in built_in():
            raise ValueError(f"There is no statistic {entry!r}. The built-in ones are {', '.join(built_in())}.")
        return built_in()[entry]
    return entry if isinstance(entry, Statistic) else statistic(entry)


class Slot(NamedTuple):
    """One statistic's part of a row."""

    name: str
    axes: dict[str, list[float]]
    units: str

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(labels) for labels in self.axes.values())

    def flatten(self, values: np.ndarray) -> np.ndarray:
        if values.shape[1:] != self.shape:
            raise ValueError(
                f"The statistic {self.name} has the shape {values.shape[1:]} for one data set and "
                f"{self.shape} for another. Its shape must not depend on the data."
            )
        return values.reshape(len(values), -1)


@dataclass(frozen=True)
class Layout:
    """Which columns of a row hold which statistic."""

    slots: tuple[Slot, ...]

    @classmethod
    def tried_on(cls, statistics: Sequence[Statistic], batch: Any) -> "Layout":
        """Try each statistic on a batch of one, so that a faulty one fails before any long work."""
        slots = []
        for entry in statistics:
            entry.vet(batch)
            shape = entry.evaluate(batch).shape[1:]
            numbered = {f"{entry.name}_dim_{axis}": np.arange(size) for axis, size in enumerate(shape)}
            axes = {name: labels.tolist() for name, labels in (entry.axes(batch) or numbered).items()}
            slots.append(Slot(entry.name, axes, entry.units))
        return cls(tuple(slots))

    @property
    def names(self) -> list[str]:
        return [slot.name for slot in self.slots]

    @property
    def sizes(self) -> list[int]:
        return [math.prod(slot.shape) for slot in self.slots]

    def subset(self, names: Sequence[str]) -> tuple["Layout", np.ndarray]:
        """The layout of some of the statistics, and their columns."""
        layout = Layout(tuple(slot for slot in self.slots if slot.name in names))
        return layout, np.flatnonzero(np.repeat([slot.name in names for slot in self.slots], self.sizes))

    def evaluate(self, statistics: Sequence[Statistic], batch: Any) -> np.ndarray:
        pairs = zip(self.slots, statistics, strict=True)
        return np.hstack([slot.flatten(entry.evaluate(batch)) for slot, entry in pairs])

    def observe(self, statistics: Sequence[Statistic], data: Any) -> np.ndarray:
        """The row of an observed data set."""
        batch = as_batch(data)
        for entry in statistics:
            entry.vet(batch)
        return self.evaluate(statistics, batch)[0]

    def holds_values(self, data: Any) -> bool:
        """Whether `data` is a mapping of the statistics' values, and not a data set."""
        return isinstance(data, Mapping) and all(name in data for name in self.names)

    def join(self, values: Mapping[str, Any]) -> np.ndarray:
        """The row of values given by name."""
        arrays = [np.asarray(values[slot.name], float) for slot in self.slots]
        arrays = [array.squeeze() if not slot.shape else array for slot, array in zip(self.slots, arrays, strict=True)]
        return np.hstack([slot.flatten(array[None]) for slot, array in zip(self.slots, arrays, strict=True)])[0]

    def split(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """Each statistic's values, in its own shape after the leading axes of `rows`."""
        parts = np.split(rows, np.cumsum(self.sizes)[:-1], axis=-1)
        return {s.name: part.reshape(rows.shape[:-1] + s.shape) for s, part in zip(self.slots, parts, strict=True)}
