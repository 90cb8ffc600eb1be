"""Put the values of a measure in its own unit. No unit is guessed."""

import numpy as np

from ...data.curves.measures import MEASURES
from ...data.units import MICRONS_IN
from .measure_names import FRACTION, PERCENT, Stated
from .readings import Import

#: The power of a length in each unit.
_POWERS = {"µm": 1, "µm²": 2, "cells/µm²": -2}


def microns_in_one(unit: str, what: str, source: Import, *, calibrated: bool) -> float | str:
    """The µm in one of a file's units of length, or else what the user must say.

    `pixel_size` overrides the file, unless that is `calibrated` for certain, as the Incucyte's and our own are.
    """
    size, stated = source.scale.pixel_size, MICRONS_IN.get(unit)
    if size is None or (calibrated and stated):
        return stated or (
            f"{what} {f'is in {unit}' if unit else 'has no unit'}. Give pixel_size, the µm in one unit"
            f"{'' if unit else ': 1 if it is in µm'}."
        )
    if stated not in (None, size):
        source.notes.append(f"lengths stated in {unit} were multiplied by pixel_size={size:g}")
    return size


def factor_for(stated: Stated, values: np.ndarray, what: str, source: Import, *, calibrated: bool) -> float | str:
    """What turns all of a table's values of a measure into the measure's own unit, or else what the user must say."""
    measure, is_share = MEASURES[stated.measure], stated.unit in (PERCENT, FRACTION)
    if stated.unit and is_share != stated.is_share:
        raise ValueError(
            f"{source.title}: {what} is in {stated.unit}, but {measure.words} must be in {measure.unit or 'cells'}. "
            "Export it so, or say what it is with measure=."
        )
    if measure.unit in _POWERS:
        microns = microns_in_one(stated.unit, what, source, calibrated=calibrated)
        return microns if isinstance(microns, str) else microns ** _POWERS[measure.unit]
    known = values[~np.isnan(values)]
    if not stated.is_share or stated.unit == PERCENT or not 0 < known.max(initial=0) <= 1.5:
        return 1.0
    if stated.unit == FRACTION:
        return 100.0
    if stated.measure.startswith("dead"):  # a marker often covers less than 1%
        return 1.0
    return (
        f"{what} never passes {known.max():.3g}, so it may be a fraction and not a percentage. End its heading with "
        f'(%) or (fraction), or give measure="{measure.words} (fraction)" or measure="{measure.words} (%)".'
    )


def impossible(measure: str, values: np.ndarray) -> tuple[np.ndarray, str]:
    """Which values cannot be this measure, and why. Noise takes real ones a little past their bounds."""
    if measure in ("relative_wound_density", "wound_closure"):
        return np.zeros(values.shape, bool), ""
    if MEASURES[measure].unit.startswith("%"):
        return (values < -25) | (values > 150), "a percentage from 0 to 100"
    least = -0.25 * np.nanmax(values, initial=0) if measure.startswith(("wound", "dead")) else 0
    return values < least, "at least 0"
