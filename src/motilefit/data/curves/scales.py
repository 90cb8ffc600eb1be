"""Each curve as a change from its first value, on a scale on which its errors are about as large at all times.

Measures of one kind, such as a wound's width and its area, are the same curve on this scale.
"""

from typing import NamedTuple

import numpy as np

from .curve import Curve, has_values

#: The measures of each kind. Of those that a well has, the first is the one that is fitted.
KINDS = {
    "width": ("wound_width_um", "wound_area_um2", "wound_area_percent", "wound_closure"),
    "relative_density": ("relative_wound_density",),
    "wound_confluence": ("wound_confluence",),
    "confluence": ("confluence",),
    "count": ("cell_count", "cell_density"),
    "dead": ("dead_confluence", "dead_count", "dead_density", "dead_confluence_2"),
}
PROFILE = "profile"
#: A wound counts as closed once this share of its first width is left.
CLOSED = 0.05
#: The measure of living cells that is in the same unit as each measure of cells, and about the least that it can show.
LIVING = {"dead_confluence": "confluence", "dead_confluence_2": "confluence"}
LIVING |= {"dead_count": "cell_count", "dead_density": "cell_density"}
_LEAST = {"confluence": 0.05, "cell_count": 1.0, "cell_density": 1e-6}
_FLOOR = 0.02  # of the living cells at first
_NEIGHBOURS, _SPIKE = 5, 6.0


class Scale(NamedTuple):
    """How the values of one measure in one well are scaled.

    Living cells multiply by factors, so they are on a log scale, on which `floor` keeps a value of 0 finite. The
    rest are in multiples of `unit`.
    """

    kind: str
    first: float
    unit: float = 1.0
    floor: float = 0.0

    def scaled(self, values: np.ndarray) -> np.ndarray:
        if self.floor:
            return np.log((np.maximum(values, 0) + self.floor) / (self.first + self.floor))
        return (values - self.first) / self.unit

    def measured(self, scaled: np.ndarray) -> np.ndarray:
        """The inverse of `scaled`. No amount is below 0, and no wound is more than closed."""
        if self.kind == PROFILE:
            return np.maximum(scaled, 0) * self.unit
        if self.floor:
            return np.maximum(np.exp(scaled) * (self.first + self.floor) - self.floor, 0)
        if self.kind == "dead":
            return np.maximum(self.first + self.unit * scaled, 0)
        return self.first + self.unit * (np.maximum(scaled, -1) if self.kind == "width" else scaled)


def scales_of(well: Curve) -> dict[str, Scale]:
    """For each measure of the whole image that can show a change, in the order of `KINDS`."""
    scales: dict[str, Scale] = {}
    for kind, name in ((kind, name) for kind, names in KINDS.items() for name in names):
        time, values = well.series(name)
        if len(time) < 2:
            continue
        if name == "wound_closure":
            first = 100 - _first_width(time, 100 - values)
            scale = Scale(kind, first, first - 100)
        elif kind == "width":
            first = _first_width(time, values)
            scale = Scale(kind, first, first)
        elif kind in ("relative_density", "wound_confluence"):
            scale = Scale(kind, first_value(time, values), 100.0)
        elif kind == "dead":
            living = scales[LIVING[name]].first if LIVING[name] in scales else 0
            first = max(min(first_value(time, values), values[0]), 0.0)
            scale = Scale(kind, first, max(values.max(), _FLOOR * living, _LEAST[LIVING[name]]))
        else:
            first = max(first_value(time, values), 0.0)
            scale = Scale(kind, first, floor=_FLOOR * first + _LEAST[name])
        first_width = -scale.unit if name == "wound_closure" else scale.unit
        if kind != "width" or first_width > 0:
            scales[name] = scale
    return scales


def fitted_measures(scales: dict[str, Scale]) -> dict[str, str]:
    """The measure that stands for each kind."""
    return {
        kind: next(name for name in names if name in scales) for kind, names in KINDS.items() if scales.keys() & names
    }


def profile_scale(well: Curve) -> tuple[str, Scale] | None:
    """The profile that is fitted, and its scale, whose unit is the first image's value away from the wound."""
    for name, values in well.profiles.items():
        images = values[has_values(values)]
        if min(images.shape) > 1 and (level := float(np.nanquantile(images[0], 0.75))) > 0:
            return name, Scale(PROFILE, 0.0, level)
    return None


def first_value(time: np.ndarray, values: np.ndarray) -> float:
    """The first value or, if that is a spike, the one to which the next few lead back."""
    later_time, later = time[1 : 1 + _NEIGHBOURS], values[1 : 1 + _NEIGHBOURS]
    if len(later) < _NEIGHBOURS - 1:
        return float(values[0])
    slope = median_slope(later_time, later)
    starts = later - slope * (later_time - time[0])
    expected, noise = np.median(starts), np.median(abs(np.diff(values, 2)))
    # A wound closes fastest at first, so a first step may well be several times as long as the next ones.
    allowed = _SPIKE * noise + 3 * abs(slope) * (time[1] - time[0]) + 0.05 * abs(expected)
    return float(expected if abs(values[0] - expected) > allowed else values[0])


def median_slope(time: np.ndarray, values: np.ndarray) -> float:
    """Theil and Sen's estimate, which spikes do not move."""
    earlier, later = np.triu_indices(len(time), 1)
    return float(np.median((values[later] - values[earlier]) / (time[later] - time[earlier])))


def _first_width(time: np.ndarray, widths: np.ndarray) -> float:
    """A closed wound says nothing of how wide it was."""
    is_open = widths > CLOSED * widths[:3].max()
    is_open[0] = True
    return first_value(time[is_open], widths[is_open])
