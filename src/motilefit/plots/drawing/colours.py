"""The colours of conditions, models and times, from palettes that were made for colour-blind readers."""

import re
from collections.abc import Iterable
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import to_hex, to_rgb

#: Six of Okabe and Ito's colours, and then four of Paul Tol's.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#332288", "#999933", "#882255", "#777777")
DATA, MODEL, ALERT, CHANCE = "black", PALETTE[0], PALETTE[1], "0.88"

_DOSE = re.compile(r"(?:^|, )\d[\d.e+-]*(?: \S+)?(?=,|$)")
_PALEST = 0.35


def colours_of(names: Iterable[str]) -> dict[str, str]:
    """A colour for each name, in the order given, that does not depend on that order.

    Names that differ only in a dose, such as "drug, 5 nM" and "drug, 10 nM", share a hue, which deepens with the dose.
    """
    colours, families = dict.fromkeys(names, ""), dict[str, list[str]]()
    for name in sorted(colours, key=_natural):
        families.setdefault(_DOSE.sub("", name), []).append(name)
    hues = PALETTE if len(families) <= len(PALETTE) else ramp(len(families))
    for hue, members in zip(hues, families.values(), strict=False):
        for depth, name in zip(np.linspace(1, _PALEST, len(members)), reversed(members), strict=True):
            colours[name] = to_hex(1 - depth * (1 - np.array(to_rgb(hue))))
    return colours


def colours_in_turn(count: int) -> list[str]:
    """For things that have no names, such as tracks."""
    return [PALETTE[number % len(PALETTE)] for number in range(count)]


def ramp(count: int) -> list[str]:
    """For things that have an order, such as times."""
    shares = np.linspace(0.1, 0.85, count) if count > 2 else [0.25, 0.65][:count]
    return [to_hex(mpl.colormaps["viridis"](share)) for share in shares]


def colours_of_times(hours: Iterable[float]) -> dict[float, str]:
    times = sorted(set(hours))
    return dict(zip(times, ramp(len(times)), strict=True))


def _natural(name: str) -> tuple[list[Any], str]:
    """An order in which "5 nM" comes before "10 nM"."""
    pieces = re.split(r"(\d+(?:\.\d+)?(?:e[+-]\d+)?)", name.casefold())
    return [float(piece) if place % 2 else piece for place, piece in enumerate(pieces)], name
