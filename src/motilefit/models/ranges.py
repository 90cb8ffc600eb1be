"""The ranges of a model's parameters, which are its default prior."""

import math
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from .interface import Scale

Range = tuple[float, float]


class Parameter(NamedTuple):
    """A parameter of a part.

    Attributes
    ----------
    low, high : float
        The range of its default prior, which is uniform.
    units : str
    scale : {"log", "linear"}, optional
        Whether replicates differ in it by factors or by differences. By default it is "linear" if `low` is below 0.
    possible : (float, float)
        The values that can be simulated at all.
    widest : (float, float), optional
        How far a fit may widen the range, if the data lie beyond it. By default it never does.
    """

    low: float
    high: float
    units: str = ""
    scale: Scale | None = None
    possible: Range = (-math.inf, math.inf)
    widest: Range | None = None

    @property
    def default(self) -> Range:
        return self.low, self.high


class Ranges(Mapping[str, Range]):
    """A (low, high) for each parameter. Unlike a dict it cannot be changed, and unlike a view of one it pickles."""

    def __init__(self, ranges: Mapping[str, Any]) -> None:
        self._ranges = {name: checked_range(name, pair) for name, pair in ranges.items()}

    def __getitem__(self, name: str) -> Range:
        return self._ranges[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._ranges)

    def __len__(self) -> int:
        return len(self._ranges)

    def __or__(self, other: Mapping[str, Range]) -> dict[str, Range]:
        return {**self, **other}

    def __repr__(self) -> str:
        return repr(self._ranges)


def checked_range(name: str, pair: Any) -> Range:
    ends = list(pair) if np.iterable(pair) else []
    if len(ends) != 2 or not all(isinstance(end, Real) for end in ends) or not -math.inf < ends[0] < ends[1] < math.inf:
        raise ValueError(f"The bounds of {name} are {pair!r}, but they must be two finite numbers with low < high.")
    return float(ends[0]), float(ends[1])


def moved_out(current: Range, side: str, factor: float, limits: Range) -> Range:
    """A range with its "lower" or "upper" edge moved outwards by a factor, but not past the limits."""
    low, high = current
    if side == "upper":
        return low, max(high, min(high * factor if high > 0 else high / factor, limits[1]))
    if side == "lower":
        return min(low, max(low * factor if low < 0 else low / factor, limits[0])), high
    raise ValueError(f'An edge is "lower" or "upper", but this one is {side!r}.')
