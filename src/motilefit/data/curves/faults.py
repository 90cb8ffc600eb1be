"""What goes wrong on a plate: single images that spike, wells that stay at 0, and wells that copy another."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from .curve import Curve
from .spikes import find_spikes

#: A well whose confluence never passes this percentage has no cells.
_EMPTY = 1.0


class Faults(NamedTuple):
    """The faults of `Curves`.

    Attributes
    ----------
    spikes : DataFrame
        The `well`, `measure`, `time_h` and `value` of each value that leaves its curve for one or two images.
    dead : tuple of str
        The wells in which nothing was measured: every measure stays at 0, or confluence under 1%.
    copies : dict
        For each well whose values are exactly those of an earlier one, the name of that.
    """

    spikes: pd.DataFrame
    dead: tuple[str, ...]
    copies: Mapping[str, str]


def find_faults(names: Sequence[str], wells: Sequence[Curve]) -> Faults:
    dead = tuple(name for name, well in zip(names, wells, strict=True) if _is_dead(well))
    alive = {name: well for name, well in zip(names, wells, strict=True) if name not in dead}
    measures = dict.fromkeys(measure for well in alive.values() for measure in well.measures)
    rows = [row for measure in measures for row in _spikes_of(measure, alive)]
    return Faults(pd.DataFrame(rows, columns=["well", "measure", "time_h", "value"]), dead, _copies(alive))


def _spikes_of(measure: str, wells: Mapping[str, Curve]) -> list[tuple[str, str, float, float]]:
    series = {name: well.series(measure) for name, well in wells.items()}
    return [
        (name, measure, time[at], values[at])
        for (name, (time, values)), spiking in zip(series.items(), find_spikes(list(series.values())), strict=True)
        for at in np.flatnonzero(spiking)
    ]


def _is_dead(well: Curve) -> bool:
    """A marker of death that stays at 0 is no fault."""
    measures = [item for item in (*well.measures.items(), *well.profiles.items()) if not item[0].startswith("dead")]
    limits = [_EMPTY if measure == "confluence" else 0 for measure, _ in measures]
    return bool(measures) and all(np.nanmax(abs(own)) <= most for (_, own), most in zip(measures, limits, strict=True))


def _copies(wells: Mapping[str, Curve]) -> dict[str, str]:
    """A few whole numbers can agree by chance, but not many, and not a few with all their decimals."""
    first: dict[bytes, str] = {}
    copies: dict[str, str] = {}
    for name, well in wells.items():
        for measure, values in (*well.measures.items(), *well.profiles.items()):
            known = values[~np.isnan(values)]
            distinct = np.unique(known)
            if measure.endswith("_density") and measure.replace("density", "count") in {*well.measures, *well.profiles}:
                continue
            is_telling = len(distinct) >= 8 or (distinct.round(2) != distinct).sum() >= 3
            if is_telling and (original := first.setdefault(measure.encode() + known.tobytes(), name)) != name:
                copies.setdefault(name, original)
    return copies
