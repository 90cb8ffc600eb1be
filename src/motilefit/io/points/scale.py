"""Put points in µm and minutes, by the user's options or else the file's word, and never by a guess."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..._checks import positive_number
from ...data.units import HOURS_IN, MICRONS_IN, to_hours
from ..columns import FRAMES, PIXELS, Column
from .rows import Points


@dataclass(frozen=True)
class Scale:
    """The options that override a file's units. Times are in minutes."""

    frame_interval: float | None
    time_unit: float | None
    pixel_size: float | None
    z_step: float | None
    unitless_is_microns: bool = False  # set where the size of the field has shown it

    @classmethod
    def of(cls, frame_interval: Any, time_unit: Any, pixel_size: Any, z_step: Any = None) -> "Scale":
        if time_unit is not None and str(time_unit).strip().lower() not in HOURS_IN:
            raise ValueError(f'time_unit is {time_unit!r}, but it must be "ms", "s", "min", "h" or "d".')
        return cls(
            None if frame_interval is None else 60 * to_hours(frame_interval, "frame_interval"),
            None if time_unit is None else 60 * HOURS_IN[time_unit.strip().lower()],
            None if pixel_size is None else positive_number(pixel_size, "pixel_size"),
            None if z_step is None else positive_number(z_step, "z_step"),
        )

    def require(self, points: Points, *, timed: bool, deep: bool = False, hint: str = "") -> None:
        """Refuse points with no scale, naming every option that they need at once. `hint` ends the message."""
        faults = [
            self._length_fault(points),
            self._depth_fault(points) if deep else "",
            self._time_fault(points) if timed else "",
        ]
        if any(faults):
            raise ValueError(f"{points.table.name}: {' Also, '.join(filter(None, faults))} {hint}".rstrip())

    def microns(self, points: Points, axis: str) -> float:
        """The µm in one unit of an axis. An axis that states no unit has that of x."""
        if axis == "z" and self.z_step is not None:
            return self.z_step
        unit = points.columns[axis].unit or points.columns["x"].unit
        if self.pixel_size is None:
            return MICRONS_IN.get(unit, 1.0)
        if axis == "z" and unit in MICRONS_IN and points.columns["x"].unit not in MICRONS_IN:
            return MICRONS_IN[unit]
        if axis == "z" and unit not in MICRONS_IN:
            points.notes.append("z was scaled by pixel_size; give z_step if the slices are spaced otherwise")
        elif axis == "x" and MICRONS_IN.get(unit, self.pixel_size) != self.pixel_size:
            points.notes.append(f"positions stated in {unit} were multiplied by pixel_size={self.pixel_size:g}")
        return self.pixel_size

    def minutes(self, points: Points) -> float | None:
        """The minutes in one unit of the time column, if there is one and its unit is known."""
        return self.minutes_in_one(points.columns["time"], points.notes) if "time" in points.rows else None

    def minutes_in_one(self, column: Column, notes: list[str]) -> float | None:
        """By `time_unit` or else by the column's own unit. A note is added if the two differ."""
        stated = 60 * HOURS_IN[column.unit] if column.unit in HOURS_IN else None
        if column.spelled or self.time_unit is None:
            return stated
        if stated is not None and not math.isclose(stated, self.time_unit):
            notes.append(f"time_unit replaced the file's unit of time, {column.unit}")
        return self.time_unit

    def _length_fault(self, points: Points) -> str:
        width, program = points.format.pixel_width, points.format.name
        units = {axis: points.columns[axis].unit or points.columns["x"].unit for axis in "xy"}
        if self.pixel_size is not None:
            is_scaled = width not in (None, 1) and units["x"] in MICRONS_IN
            if is_scaled and math.isclose(self.pixel_size, width or 1, rel_tol=0.05):
                return f"{program} has already scaled the positions by {width:.4g} a pixel. Leave out pixel_size."
            return ""
        remedy = "Give pixel_size=, the µm in one pixel (1 if the positions are in µm after all)."
        for axis, unit in units.items():
            if unit and unit not in MICRONS_IN:
                own = remedy if unit in PIXELS else "Give pixel_size=, the µm in one of those."
                return f"{points.label(axis)} is in {unit}. {own}"
        if not units["x"] and points.format.pixels:
            return f"{points.label('x')} has no unit, and {program} writes pixels unless it is told a scale. {remedy}"
        if not units["x"] and not (self.unitless_is_microns or points.format.microns):
            return f"{points.label('x')} has no unit. {remedy}"
        if width == 1 and MICRONS_IN.get(units["x"]) == 1:
            return f"pixels are said to be exactly 1 µm wide, as in an image that was never calibrated. {remedy}"
        return ""

    def _depth_fault(self, points: Points) -> str:
        unit, label = points.columns["z"].unit or points.columns["x"].unit, points.label("z")
        if self.z_step is not None or unit in MICRONS_IN:
            return ""
        if unit in FRAMES:
            return f"{label} counts slices. Give z_step=, the µm from one slice to the next."
        if self.pixel_size is not None or (points.format.microns and not unit):
            return ""
        if points.columns["x"].unit in MICRONS_IN:
            return f"{label} is in {unit}. Give z_step=, the µm in one of those."
        return f"{label} needs z_step=, the µm in one of its units, unless that is the same as for x."

    def _time_fault(self, points: Points) -> str:
        if self.frame_interval is not None:
            return ""
        remedy = 'Give their spacing, as in frame_interval="30 s".'
        if (minutes := self.minutes(points)) is None:
            if "time" not in points.rows:
                return f"{points.label('frame')} counts frames. {remedy}"
            stated = points.columns["time"].unit
            return (
                f"{points.label('time')} has {f'the unknown unit {stated!r}' if stated else 'no unit'}, so it is "
                'ambiguous. Give time_unit, as in time_unit="s", or frame_interval to go by frames.'
            )
        in_seconds = self.time_unit is None and math.isclose(minutes, 1 / 60)
        if points.format.default_second and in_seconds and counts_by_one(points.rows["time"].to_numpy()):
            return (
                f"frames are said to be exactly 1 s apart, which is what {points.format.name} writes for a movie "
                'that was never calibrated. Give the true spacing, as in frame_interval="30 s" (or "1 s").'
            )
        return ""


def counts_by_one(times: np.ndarray) -> bool:
    ticks = np.sort(pd.unique(times))
    return len(ticks) > 1 and not (ticks % 1).any() and bool(np.diff(ticks).min() == 1)
