"""What goes wrong on a plate: single images that spike, wells that stay at 0, and wells that copy another."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from .curve import Curve

#: A spike stands out by this many standard deviations of the noise, and by this share of a typical well's range.
_LEAST_DEVIATIONS, _LEAST_SHARE = 6.0, 0.1
_FEWEST_TIMES = 5
#: A well whose confluence never passes this percentage has no cells.
_EMPTY = 1.0


class Faults(NamedTuple):
    """The faults of `Curves`.

    Attributes
    ----------
    spikes : DataFrame
        The `well`, `measure`, `time_h` and `value` of each value that lies far to one side of both its neighbours.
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
    rows = []
    for measure in dict.fromkeys(measure for well in alive.values() for measure in well.measures):
        series = {name: well.series(measure) for name, well in alive.items()}
        series = {name: own for name, own in series.items() if len(own[0]) >= _FEWEST_TIMES}
        noises = {name: _noise(*own) for name, own in series.items()}
        if series:
            usual_noise = np.median(list(noises.values()))
            usual_range = np.median([np.ptp(_running_median(values)) for _, values in series.values()])
        for name, (time, values) in series.items():
            least = max(_LEAST_DEVIATIONS * max(noises[name], usual_noise), _LEAST_SHARE * usual_range)
            rows += [(name, measure, time[at], values[at]) for at in np.flatnonzero(_stands_out(values) > least)]
    return Faults(pd.DataFrame(rows, columns=["well", "measure", "time_h", "value"]), dead, _copies(alive))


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


def _running_median(values: np.ndarray) -> np.ndarray:
    """Over five values. It follows a curve that only rises or only falls exactly, a sudden closure included."""
    return np.median(sliding_window_view(np.pad(values, 2, mode="edge"), 5), axis=1)


def _noise(time: np.ndarray, values: np.ndarray) -> float:
    """A robust standard deviation, from how far each value is from the line between its neighbours."""
    weight = (time[1:-1] - time[:-2]) / (time[2:] - time[:-2])
    residuals = abs(values[1:-1] - (1 - weight) * values[:-2] - weight * values[2:])
    moving = residuals[(values[1:-1] != values[:-2]) | (values[1:-1] != values[2:])]  # a closed wound has no noise
    # The lower quartile of |N(0, 1)| is 0.3186. A spike spoils three residuals, which is too many for a median.
    return float(np.quantile(moving, 0.25) / 0.3186 / np.sqrt(1.5)) if len(moving) else 0.0


def _stands_out(values: np.ndarray) -> np.ndarray:
    """How far each value lies beyond both its neighbours and the running median. At an end, only a step back counts."""
    before, own, after = values[:-2], values[1:-1], values[2:]
    beyond = np.maximum(own - np.maximum(before, after), np.minimum(before, after) - own)
    inner = np.minimum(beyond, abs(values - _running_median(values))[1:-1])
    trend = np.sign(np.median(values[-3:]) - np.median(values[:3]))
    first, last = trend * (values[0] - np.median(values[1:4])), trend * (np.median(values[-4:-1]) - values[-1])
    return np.r_[min(first, abs(values[0] - values[1])), inner, min(last, abs(values[-1] - values[-2]))]
