"""The ranges of a model's parameters, which are its default prior."""

import math
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

Range = tuple[float, float]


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
