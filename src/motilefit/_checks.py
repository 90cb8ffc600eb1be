"""Checks of the plain numbers that users pass as options."""

import math
from numbers import Integral, Real
from typing import Any


def whole_number(value: Any, name: str, *, least: int = 1, most: float = math.inf) -> int:
    """Return `value` as an int, or say what `name` should have been."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        span = f"of at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
        raise ValueError(f"{name} must be a whole number {span}, but it is {value!r}.")
    return int(value)


def positive_number(value: Any, name: str) -> float:
    """Return `value` as a float, or say what `name` should have been."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a number above 0, but it is {value!r}.")
    return float(value)


def interval_level(value: Any) -> float:
    """Return the `level` of an interval as a float, or say what it should have been."""
    if positive_number(value, "level") >= 1:
        raise ValueError(f"level is {value}, but it must be a share below 1, such as 0.95.")
    return float(value)


def number_from_zero(value: Any, name: str) -> float:
    """As `positive_number`, but 0 is allowed."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < math.inf:
        raise ValueError(f"{name} must be a number of at least 0, but it is {value!r}.")
    return float(value)
