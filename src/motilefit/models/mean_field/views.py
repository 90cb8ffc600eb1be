"""What a microscope sees of the density: measures of the whole image, or a profile across the wound."""

from collections.abc import Callable, Mapping
from typing import Protocol

import numpy as np

from ..._jit import kernel
from ...data.curves.curve import Curve, has_values
from ...data.curves.measures import MEASURES
from ...data.curves.optics import Optics
from ...data.curves.scales import LIVING, PROFILE, Scale, fitted_measures
from .solver import Steps

#: Given the steps, the strips' sizes and unit, the start and the view, it returns what `solver.solve` does.
Solve = Callable[[Steps, np.ndarray, np.ndarray, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
#: The values of the parameters by name, with one for each draw.
Draws = Mapping[str, np.ndarray]

# Strips from the middle of the wound outwards, in halves of its first width. They are narrowest at its edge.
_IN_WOUND = 1.09 ** np.arange(14)[::-1] / (1.09 ** np.arange(14)).sum()
_SIZES = np.r_[_IN_WOUND, _IN_WOUND[-1] * 1.45 ** np.arange(15)]
_EDGES = np.r_[0, _SIZES.cumsum()]
_NARROWEST_STRIP, _MOST_STRIPS = 25.0, 80
_BEYOND = 50 * 2.0 ** np.arange(6)  # the strips outside a profile, in µm


class View(Protocol):
    """One way in which a well was measured."""

    #: The parameters of the set-up that it needs, because the data do not give them.
    unknowns: tuple[str, ...]
    #: The measure that is fitted for each kind.
    measures: dict[str, str]
    is_scratched: bool

    def curves(self, steps: Steps, draws: Draws, solve: Solve) -> dict[str, np.ndarray]:
        """For each kind, the scaled values without error, by (image, series, draw)."""


class WholeImage:
    """A well that is evenly seeded, and that has a straight wound with sharp edges at first if any was measured."""

    def __init__(self, well: Curve, scales: dict[str, Scale], optics: Optics) -> None:
        self.scales, self.measures, self.optics = scales, fitted_measures(scales), optics
        self.is_scratched = any(MEASURES[name].of_wound for name in well.measures)
        first = {name: scale.first for name, scale in scales.items()}
        self.width = _first_width(first, optics)
        self.share = first["wound_area_percent"] / 100 if "wound_area_percent" in first else None
        living = [name for name in ("confluence", "cell_count", "cell_density") if name in first]
        self.cover = next((first[name] / full for name in living if (full := optics.when_full(name))), None)

        sees_outside = bool(self.measures.keys() - {"width", "wound_confluence"})
        needs = {
            **dict.fromkeys(("edge_density", "edge_softness"), "width" in self.measures),
            "starting_width": self.is_scratched and self.width is None,
            "wound_share": self.is_scratched and sees_outside and self.share is None and optics.across is None,
            "monolayer_density" if self.is_scratched else "seeding_density": self.cover is None,
        }
        self.unknowns = tuple(name for name, needed in needs.items() if needed)
        if (marker := self.measures.get("dead")) and LIVING[marker] not in scales and not optics.when_full(marker):
            raise ValueError(
                f"{marker} cannot be set against the living cells, since the curves have no {LIVING[marker]}. Give "
                "read_curves the cell_diameter and the field, or leave the marker out with select(measures=...)."
            )

    def starting_width(self, draws: Draws) -> np.ndarray:
        return draws["starting_width"] if self.width is None else np.full(len(draws["proliferation_rate"]), self.width)

    def curves(self, steps: Steps, draws: Draws, solve: Solve) -> dict[str, np.ndarray]:
        ones = np.ones(len(draws["proliferation_rate"]))
        if not self.is_scratched:
            start = draws["seeding_density"] if self.cover is None else ones * np.clip(self.cover, 1e-5, 1)
            density, dead = solve(steps, np.ones(1), ones, start[None], ones[None])
            return self._of_cells(density[:, 0], dead)

        width, share = self.starting_width(draws), self._wound_share(draws)
        fill = draws["monolayer_density"] if self.cover is None else np.clip(self.cover / (1 - share), 1e-5, 1)
        view = np.diff(np.minimum(_EDGES[:, None] * share, 1), axis=0)
        start = (np.arange(len(_SIZES)) >= len(_IN_WOUND))[:, None] * fill
        density, dead = solve(steps, _SIZES, width / 2, start, view)
        curves = {}
        if "width" in self.measures:
            curves["width"] = _open_share(density, fill, draws["edge_density"], draws["edge_softness"])[:, None] - 1
        if self.measures.keys() - {"width"}:
            inside = _IN_WOUND @ density[:, : len(_IN_WOUND)]
            cover = np.einsum("isd,sd->id", density, view)
            outside = np.maximum(cover - share * inside, 1e-12) / (1 - share)
            for kind, values in (("relative_density", inside / outside), ("wound_confluence", inside)):
                if kind in self.measures:  # the debris that a wound starts with is covered in the end too
                    curves[kind] = values[:, None] * (1 - self.scales[self.measures[kind]].first / 100)
            curves |= self._of_cells(cover, dead)
        return curves

    def _wound_share(self, draws: Draws) -> np.ndarray:
        if "wound_share" in self.unknowns:
            return draws["wound_share"]
        width = self.starting_width(draws)
        share = self.share or (width / self.optics.across if self.optics.across else 0.5)
        return np.broadcast_to(np.clip(share, 1 / _EDGES[-1], 0.95), width.shape)

    def _of_cells(self, cover: np.ndarray, dead: np.ndarray) -> dict[str, np.ndarray]:
        amounts = {
            kind: self.scales[name].first * cover / cover[0]
            for kind, name in self.measures.items()
            if kind in ("confluence", "count")
        }
        if marker := self.measures.get("dead"):
            living = self.scales.get(LIVING[marker])
            full = living.first / cover[0] if living else self.optics.when_full(marker)
            amounts["dead"] = self.scales[marker].first + full * dead
        return {kind: self.scales[self.measures[kind]].scaled(values)[:, None] for kind, values in amounts.items()}


class Profile:
    """A well that starts from its first profile, and goes on beyond the image as it is at either end of that."""

    is_scratched = True

    def __init__(self, well: Curve, measure: str, scale: Scale, optics: Optics) -> None:
        self.measures, self.scale, centres = {PROFILE: measure}, scale, well.position_um
        widths = np.gradient(centres)
        self.pieces = int(max(1, min(np.median(widths) // _NARROWEST_STRIP, _MOST_STRIPS // len(centres))))
        self.sizes = np.r_[_BEYOND[::-1], np.repeat(widths / self.pieces, self.pieces), _BEYOND]
        self.full = optics.when_full(measure, float(np.median(widths)))
        self.unknowns: tuple[str, ...] = () if self.full else ("monolayer_density",)
        values = well.profiles[measure]
        first = without_spikes(centres, values[has_values(values)][0], scale).repeat(self.pieces)
        self.first = np.pad(first, len(_BEYOND), "mean", stat_length=max(len(first) // 6, 1))

    def curves(self, steps: Steps, draws: Draws, solve: Solve) -> dict[str, np.ndarray]:
        ones = np.ones(len(draws["proliferation_rate"]))
        full = ones * self.full if self.full else self.scale.unit / draws["monolayer_density"]
        start = np.clip(self.first[:, None] / full, 0, 1)
        density, _ = solve(steps, self.sizes, ones, start, np.zeros_like(start))
        strips = density[:, len(_BEYOND) : -len(_BEYOND)].reshape(len(density), -1, self.pieces, len(ones)).mean(axis=2)
        return {PROFILE: self.scale.scaled(strips * full)}


def _first_width(first: Mapping[str, float], optics: Optics) -> float | None:
    """The wound's first width in µm, if its first measures and the size of the image give it."""
    if "wound_width_um" in first:
        return first["wound_width_um"]
    if "wound_area_um2" in first and optics.along:
        return first["wound_area_um2"] / optics.along
    if "wound_area_percent" in first and optics.across:
        return first["wound_area_percent"] / 100 * optics.across
    return None


def without_spikes(position: np.ndarray, values: np.ndarray, scale: Scale) -> np.ndarray:
    """One profile, with its gaps filled, and with a strip that lies far from those around it put among them."""
    known = ~np.isnan(values)
    values = np.interp(position, position[known], values[known])
    scaled = scale.scaled(values)
    around = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(scaled, 2, "reflect"), 5), axis=1)
    usual = np.quantile(abs(np.diff(scaled)), 0.75)
    return np.where(abs(scaled - around) > 3 * usual + 0.1, scale.measured(around), values)


@kernel
def _open_share(density: np.ndarray, fill: np.ndarray, edge: np.ndarray, softness: np.ndarray) -> np.ndarray:
    """The share of the first wound that is open, by (image, draw).

    A front is ragged, so a strip goes from open to covered over a range of densities about that of the `edge`.
    """
    share, level = np.zeros((len(density), len(fill))), edge * fill
    steepness = 0.5 / (softness * np.minimum(level, fill - level))
    for image in range(len(density)):
        own = share[image]
        for strip in range(len(_IN_WOUND)):
            row, size = density[image, strip], _IN_WOUND[strip]
            for draw in range(len(fill)):
                own[draw] += size * min(max(0.5 + (level[draw] - row[draw]) * steepness[draw], 0.0), 1.0)
    return share
