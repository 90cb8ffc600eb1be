"""What predictions and forecasts need to know of a well of curves."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...data.curves.batch import CurveBatch
from ...data.curves.curve import Curve, has_values
from ...data.curves.curves import Curves
from ...data.curves.optics import Optics
from ...data.curves.scales import fitted_measures
from ...stats.of_curves import Measured

#: From a batch of one well to the progress of an event, as a share, by (draw, image).
Watch = Callable[[CurveBatch], np.ndarray]


def measures_of(well: Curves) -> list[Measured]:
    """The curves of one well that a model can follow, as statistics."""
    (scales,), (profile,) = well.batch.scales, well.batch.profile_scales
    measures = [Measured(name, profile=False) for name in scales]
    return measures if profile is None else [*measures, Measured(profile[0], profile=True)]


def curves_at(well: Curves, hours: Sequence[float] | np.ndarray) -> Curves:
    """One well with other later times, to be mirrored. Its values only keep the start and the scale of each curve."""
    (curve,), (scales,), (profile,) = well.wells, well.batch.scales, well.batch.profile_scales
    time = np.r_[curve.time[0], hours]
    measures, profiles = {}, {}
    for name, scale in scales.items():
        later = np.nanmax(curve.measures[name]) if scale.kind == "dead" else scale.first
        measures[name] = np.r_[scale.first, np.full(len(hours), later)]
    if profile is not None:
        images = curve.profiles[profile[0]]
        profiles[profile[0]] = np.tile(images[has_values(images)][0], (len(time), 1))
    return replace(well, wells=(Curve(time, measures, curve.position_um, profiles),))


def events_of(well: Curves) -> dict[str, Watch]:
    """Of "confluence" and "closure", those that the well's measures can show."""
    (curve,), (scales,), (profile,) = well.wells, well.batch.scales, well.batch.profile_scales
    optics, measures = Optics(well.cell_diameter, *well.field), fitted_measures(scales)
    events: dict[str, Watch] = {}
    living = next((name for name in map(measures.get, ("confluence", "count")) if name and optics.when_full(name)), "")
    if profile is not None:
        strips, level = profile[0], profile[1].unit
        first = curves_at(well, []).wells[0].profiles[strips][0]
        wound, rest = first < level / 3, first >= level / 3

        def mean(batch: CurveBatch, where: np.ndarray) -> np.ndarray:
            return np.asarray(batch.wells[0].profiles[strips][..., where].mean(axis=2))

        if capacity := optics.when_full(strips, float(np.median(np.diff(curve.position_um)))):
            events["confluence"] = lambda batch: mean(batch, wound | rest) / capacity
        if wound.any():
            events["closure"] = lambda batch: mean(batch, wound) / np.maximum(mean(batch, rest), 1e-12)
    elif living and (full := optics.when_full(living)):
        events["confluence"] = lambda batch: batch.wells[0].measures[living] / full
    if kinds := [kind for kind in ("relative_density", "width", "wound_confluence") if kind in measures]:
        name, sign = measures[kinds[0]], -1 if kinds[0] == "width" else 1
        events["closure"] = lambda batch: sign * scales[name].scaled(batch.wells[0].measures[name])
    return events
