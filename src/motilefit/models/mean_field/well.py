"""One well of a model of curves: its simulations, and the likelihood of its data."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.fft import dct
from scipy.ndimage import median_filter

from ...data.curves.curve import Curve, has_values
from ...data.curves.optics import Optics
from ...data.curves.scales import CLOSED, PROFILE, profile_scale, scales_of
from .errors import Errors, draw_errors, log_likelihood, one_normal_each, persistence
from .solver import Steps, steps_through
from .views import Draws, Profile, Solve, View, WholeImage, without_spikes

#: Errors are correlated in time, so more readings than these add little to a fit but their cost.
_MOST_READINGS = 30
#: In µm. The misfit of a profile is smooth over about this distance.
_MISFIT_LENGTH = 150.0
#: The relative SD of a curve's later pace, for each unit of its misfit and at most. Real plates set these.
_PACE_A_MISFIT, _MOST_PACE = 20.0, 0.7


class Readings(NamedTuple):
    """The values of one kind that are fitted."""

    #: Where they lie among the well's times.
    images: np.ndarray
    #: By (image, series), scaled.
    values: np.ndarray
    #: Their `persistence`.
    kept: np.ndarray
    ends_closed: bool


class WellModel:
    """The `views` in which one well was measured, and the `kinds` of curve and the `unknowns` that they bring."""

    def __init__(self, well: Curve, optics: Optics) -> None:
        self.well = well
        self.scales, self.profile = scales_of(well), profile_scale(well)
        self.image = WholeImage(well, self.scales, optics)
        self.views: list[View] = [Profile(well, *self.profile, optics)] if self.profile else []
        # Beside a profile, the total count says nothing new. Nor can a scratched well be modelled without its wound.
        has_wound = bool(self.image.measures.keys() & {"width", "relative_density", "wound_confluence"})
        if has_wound or (self.image.measures and not self.image.is_scratched and not self.views):
            self.views.append(self.image)
        self.kinds = tuple(kind for view in self.views for kind in view.measures)
        self.unknowns = tuple(name for view in self.views for name in view.unknowns)
        self.is_scratched = any(view.is_scratched for view in self.views)

    def simulate(
        self, draws: Draws, solve: Solve, seeds: np.ndarray, stream: int, seen_until: Mapping[str, float]
    ) -> Curve:
        """The draws lie along the first axis. A value that the data lack is NaN here too.

        `seen_until` is the last time, for each kind, of the curves that the model was made from.
        """
        well, count = self.well, len(seeds)
        measures, profiles = (
            {name: np.repeat(values[None], count, axis=0) for name, values in own.items()}
            for own in (well.measures, well.profiles)
        )
        # What the model follows starts as NaN, and is filled in below. Anything else stays as it was measured.
        if self.profile is not None:
            profiles = {name: values * np.nan for name, values in profiles.items()}
        for name in self.scales:
            measures[name] = measures[name] * np.nan
        surprise = one_normal_each(seeds, stream)
        for view in self.views:
            images = np.arange(min(self._known(view, kind)[0] for kind in view.measures), len(well.time))
            for kind, curve in view.curves(steps_through(well.time[images]), draws, solve).items():
                first = self._known(view, kind)[0]
                time, curve = well.time[first:], curve[first - images[0] :]
                stream += 1
                curve = self._at_another_pace(kind, time, curve, seen_until[kind], surprise, draws)
                kept = np.ascontiguousarray(persistence(time, curve))
                errors = draw_errors(kept, self._weights(kind), _errors(kind, draws), seeds, stream)
                if self.profile is not None and kind == PROFILE:
                    name, scale = self.profile
                    values = scale.measured(curve + self._waves.T @ errors)
                    profiles[name][:, first:] = _with_gaps_of(well.profiles[name][first:], np.moveaxis(values, 2, 0))
                change = (curve - curve[0] + errors)[:, 0].T
                if kind == "width":  # a closed wound stays closed
                    change[np.logical_or.accumulate(change <= CLOSED - 1, axis=1)] = -1
                for name, scale in self.scales.items():
                    if scale.kind == kind:
                        measures[name][:, first:] = _with_gaps_of(well.measures[name][first:], scale.measured(change))
        return Curve(well.time, measures, well.position_um, profiles)

    def _at_another_pace(
        self, kind: str, time: np.ndarray, curve: np.ndarray, until: float, surprise: np.ndarray, draws: Draws
    ) -> np.ndarray:
        """Cells that strayed from the model while they were watched may change their pace afterwards."""
        if time[-1] <= until:
            return curve
        place = np.interp(until, time, np.arange(len(time)))
        last = curve[int(place)] + place % 1 * (curve[int(place) + 1] - curve[int(place)])
        noise, misfit = _errors(kind, draws)
        evident = misfit**2 / (np.hypot(noise, misfit) + 1e-12)  # a misfit below the noise may be none at all
        pace = np.maximum(1 + surprise * np.minimum(_PACE_A_MISFIT * evident, _MOST_PACE), 0)
        later = last + pace * (curve - last)
        if kind in ("relative_density", "wound_confluence", "confluence"):
            later = np.minimum(later, self.scales[self.image.measures[kind]].scaled(np.array(100.0)))
        return np.where((time > until)[:, None, None], later, curve)

    def log_likelihood(self, draws: Draws, solve: Solve) -> np.ndarray:
        total = np.zeros(len(draws["proliferation_rate"]))
        for view, images, steps in self._fitted_images:
            for kind, curve in view.curves(steps, draws, solve).items():
                own = self.readings[kind]
                curve = curve[np.searchsorted(images, own.images)]
                if kind == PROFILE:
                    residuals = self._waves @ (own.values[..., None] - curve)
                else:
                    residuals = own.values[..., None] - (curve - curve[0])
                total += log_likelihood(residuals, own.kept, self._weights(kind), own.ends_closed, _errors(kind, draws))
        return total

    @cached_property
    def readings(self) -> dict[str, Readings]:
        return {kind: readings for view in self.views for kind, readings in self._readings_of(view)}

    def _readings_of(self, view: View) -> Iterator[tuple[str, Readings]]:
        for kind, name in view.measures.items():
            images, closed = self._known(view, kind), False
            if self.profile is not None and kind == PROFILE:
                rows = [
                    without_spikes(self.well.position_um, row, self.profile[1])
                    for row in self.well.profiles[name][images]
                ]
                values = self.profile[1].scaled(np.array(rows))
            else:
                values = self.scales[name].scaled(self.well.measures[name][images, None])
                values[0] = 0
            if kind == "width" and (last := first_below(values[:, 0], CLOSED - 1)) is not None:
                images, values = images[: last + 1], np.vstack([values[:last], [CLOSED - 1]])
                closed = True
            elif kind in ("relative_density", "wound_confluence"):
                # What is left is a long run of readings near 100%, which would outweigh the closing itself.
                last = first_below(1 - self.scales[name].measured(values[:, 0]) / 100, CLOSED) or len(images)
                images, values = images[: last + 1], values[: last + 1]
            images, values = (each[_thinned(len(images))] for each in (images, values))
            steady = median_filter(values, (3, 1), mode="nearest")
            yield kind, Readings(images, values, persistence(self.well.time[images], steady), closed)

    @cached_property
    def _fitted_images(self) -> list[tuple[View, np.ndarray, Steps]]:
        each = [np.unique(np.hstack([self.readings[kind].images for kind in view.measures])) for view in self.views]
        return [(view, own, steps_through(self.well.time[own])) for view, own in zip(self.views, each, strict=True)]

    def _known(self, view: View, kind: str) -> np.ndarray:
        values = (self.well.profiles if kind == PROFILE else self.well.measures)[view.measures[kind]]
        return np.flatnonzero(has_values(values))

    @cached_property
    def _waves(self) -> np.ndarray:
        """Orthonormal cosines across the profile, as rows. The errors of each are a series of their own."""
        return np.asarray(dct(np.eye(len(self.well.position_um)), norm="ortho", axis=0))

    def _weights(self, kind: str) -> np.ndarray:
        """The size of each series' misfit. In a profile the long waves have the most."""
        if kind != PROFILE:
            return np.ones(1)
        position = self.well.position_um
        spectrum = 1 / (1 + (np.pi * np.arange(len(position)) * _MISFIT_LENGTH / np.ptp(position)) ** 2)
        return np.asarray(np.sqrt(spectrum / spectrum.mean()))


def first_below(values: np.ndarray, level: float) -> int | None:
    """The first later reading at or below the level that is not a spike, in that one of the next two is there too."""
    below = np.r_[values <= level, True, False]
    found = np.flatnonzero(below[1:-2] & (below[2:-1] | (below[3:] & (np.arange(3, len(below)) < len(values)))))
    return int(found[0]) + 1 if len(found) else None


def _with_gaps_of(observed: np.ndarray, simulated: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(observed), np.nan, simulated)


def _errors(kind: str, draws: Draws) -> Errors:
    return Errors(draws[f"{kind}_noise"], draws[f"{kind}_misfit"])


def _thinned(count: int) -> np.ndarray:
    """The readings to keep, which lie closer together at first."""
    if count <= _MOST_READINGS:
        return np.arange(count)
    steps = np.arange(_MOST_READINGS)
    return np.rint(steps + (count - _MOST_READINGS) * (steps / steps[-1]) ** 2).astype(np.int64)
