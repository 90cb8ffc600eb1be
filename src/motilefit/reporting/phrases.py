"""Numbers and lists as a paper writes them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..data.account import counted
from ..results.labels import ModelCard
from ..words import in_words, joined


def number(value: float, digits: int = 4) -> str:
    """To some significant digits, with no exponent."""
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.0f}" if abs(rounded) >= 1000 else np.format_float_positional(rounded + 0.0, trim="-")


def amount(value: float, units: str) -> str:
    return number(value) + _after_a_number(units)


def span(values: Any, units: str = "") -> str:
    """From the least of some values to the greatest, or one value if they are the same."""
    low, high = number(np.min(values)), number(np.max(values))
    return (low if low == high else f"{low} to {high}") + _after_a_number(units)


def some(counts: Any, things: str) -> str:
    """As "1 well", "6 wells" or "4 to 6 wells"."""
    fewest, most = int(np.min(counts)), int(np.max(counts))
    return f"{fewest:,} to " * (fewest < most) + counted(most, things)


def percent(share: float) -> str:
    return f"{number(100 * share)}%"


def named(names: Iterable[str], model: str = "") -> str:
    """A list of parameters or statistics in plain words."""
    return joined([in_words(name, model=model) for name in names])


def valued(values: Mapping[str, float], card: ModelCard, units: Mapping[str, str] | None = None) -> str:
    """A list of parameters with their values, in physical units."""
    known = {**card.units, **{name: rate.units for name, rate in card.rates.items()}, **(units or {})}
    entries = []
    for given, value in values.items():
        name, factor = card.physical(given)
        entries.append(f"{in_words(name, model=card.name)} = {amount(value * factor, known.get(name, ''))}")
    return joined(entries)


def _after_a_number(units: str) -> str:
    if units in ("", "1"):
        return ""
    return f" per {units.removeprefix('1/')}" if units.startswith("1/") else f" {units}"
