"""The times of curves: from a column, from headings, or from the names of images."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np

from ...data.account import duration
from ...data.units import HOURS_IN, to_hours
from ..columns import FRAMES, HEADINGS, Column, matching, split, unit_in
from ..points import cells
from ..tables.table import Table
from .readings import Import

_TIMES = ("elapsed(time)?|timeelapsed", *HEADINGS["time"], "hrs?|h|mins?|hpw", "days?", "datetime|date")
_NUMBER, _UNIT = r"\d+(?:[.,]\d+)?", "(?:d|days?|h|hrs?|hours?|m|mins?|minutes?|s|sec)"
_SPELLED = re.compile(rf"(?i)(?<![a-z\d.])t?[ =]?((?:{_NUMBER} ?{_UNIT})+)(?![a-z\d])")
_STAMP = re.compile(r"(\d{4})y(\d\d)m(\d\d)d_(\d\d)h(\d\d)m")  # as the Incucyte names its images
_EXTENSION = re.compile(r"(?i)\.(tiff?|png|jpe?g|bmp|gif|czi|nd2|lif)\b")


def clock_columns(headings: Sequence[str]) -> list[tuple[str, int]]:
    """The role ("time" or "frame") and number of each column that could be the clock, the most trusted first."""
    times = [number for pattern in _TIMES for number in matching(headings, "time", pattern)]
    if matching(headings, "", "max"):  # then Min is no time
        times = [number for number in times if headings[number].strip().lower() != "min"]
    frames = [number for pattern in HEADINGS["frame"] for number in matching(headings, "frame", pattern)]
    dates = [number for number in times if split(headings[number])[0].startswith("da")]
    times.sort(key=lambda number: not _unit_of(headings[number]))
    return [
        *(("time", number) for number in times if number not in dates),
        *(("frame", number) for number in frames),
        *(("time", number) for number in dates),
    ]


def clock_of(table: Table, source: Import) -> tuple[str, Column] | None:
    """The column that says when each row was measured, and whether it is a "time" or a "frame"."""
    found = [clock for clock in clock_columns(table.headings) if source.chosen.get(clock[0], "") is not None]
    for role in ("frame", "time"):
        if source.chosen.get(role) is not None:
            found.insert(0, (role, table.column_for(role, source.chosen[role])))
    if not found:
        return None
    frames = [clock for clock in found if clock[0] == "frame"]
    role, number = frames[0] if frames and source.scale.frame_interval and "time" not in source.chosen else found[0]
    if role == "time" and cells.spelled_out(table, number):
        return role, Column(number, "min", spelled=True)
    unit = _unit_of(table.headings[number]) or unit_in(table.unit_under(number))
    return "frame" if unit in FRAMES else role, Column(number, unit)


def hours_in_one(role: str, column: Column, table: Table, values: np.ndarray, source: Import) -> float | str:
    """The hours in one unit of the clock, or else what the user must say."""
    scale, label = source.scale, table.label(column.number)
    steps = np.diff(np.unique(values[~np.isnan(values)]))
    counts = role == "frame" or (scale.frame_interval and not scale.time_unit and column.unit not in HOURS_IN)
    if counts and scale.frame_interval is None:
        return f'{label} counts frames. Give the time between them, such as frame_interval="2 h".'
    if counts and scale.frame_interval:
        if (steps % 1).any() or (role == "time" and steps.min(initial=np.inf) != 1):
            return f"{label} does not count frames. Leave out frame_interval, and give time_unit."
        return scale.frame_interval / 60
    stated = HOURS_IN.get(column.unit)
    if scale.frame_interval and stated and len(steps):
        usual = 60 * stated * float(np.median(steps))
        if not np.isclose(usual, scale.frame_interval, rtol=0.01):
            source.notes.append(f"frame_interval was not used, since {label} has times {duration(usual)} apart")
    if (minutes := scale.minutes_in_one(column, source.notes)) is None:
        return (
            f'{label} has no unit, so it is ambiguous. Give time_unit, such as "h" or "min", or frame_interval if it '
            "counts frames."
        )
    return minutes / 60


@lru_cache(maxsize=2**12)
def hours_within(text: str) -> tuple[float, str] | None:
    """The time in a name, and the rest of it: 'A1_24h.tif' gives (24.0, 'A1'). A date counts from 1970."""
    text = _EXTENSION.sub("", text)
    with suppress(ValueError):
        if stamp := _STAMP.search(text):
            minutes = np.datetime64("{}-{}-{}T{}:{}".format(*stamp.groups())).astype(np.int64)
            return float(minutes / 60), _without(text, stamp)
        # A capital M is a molar concentration.
        if found := [match for match in _SPELLED.finditer(text) if not match[1].endswith("M")]:
            return to_hours(found[-1][1].replace(",", "."), "time", zero=True), _without(text, found[-1])
    return None


def wells_and_hours(names: Sequence[str], source: Import, place: str) -> tuple[list[str], np.ndarray]:
    """The well and time of each of a series of images. They are in order, unless their names have times or numbers."""
    spelled = [found for name in names if (found := hours_within(name))]
    if len(spelled) == len(names) and len({hours for hours, _ in spelled}) > 1:
        wells, hours = [well for _, well in spelled], np.array([hours for hours, _ in spelled])
        return _unless_one(wells), hours - (hours.min() if _STAMP.search(names[0]) else 0)
    if source.scale.frame_interval is None:
        raise ValueError(
            f'{place} states no times. Give the time between images, such as frame_interval="1 h", or put the time '
            "in each image's name, as in A1_12h.tif."
        )
    bare = [_EXTENSION.sub("", name) for name in names]
    numbered = [last for name in bare if (last := re.search(r"\d+(?=\D*$)", name))]
    if len(set(bare)) == len(numbered) == len(names):
        wells = [_without(last.string, last) for last in numbered]
        counts = [int(last[0]) for last in numbered]
    else:
        wells = bare if len(set(bare)) < len(bare) else [""] * len(bare)
        counts = list(range(len(bare)))
    frames = np.array(counts)
    for well in set(wells):
        own = np.array(wells) == well
        frames[own] -= frames[own].min()
        if (stride := np.gcd.reduce(frames[own])) > 1:
            source.notes.append(f"the images are numbered in steps of {stride}, and each step is one frame_interval")
            frames[own] //= stride
    return _unless_one(wells), frames * source.scale.frame_interval / 60


def _unless_one(wells: list[str]) -> list[str]:
    return wells if len(set(wells)) > 1 else [""] * len(wells)


def _without(text: str, found: re.Match[str]) -> str:
    before = re.sub(r"(?i)[ _-](t|time|frame)$", "", text[: found.start()])
    return " ".join(filter(None, (part.strip(" _-:()[],") for part in (before, text[found.end() :]))))


def _unit_of(heading: str) -> str:
    """The Incucyte's Elapsed is in hours."""
    key, unit = split(heading, "time")
    return unit or unit_in(key if key != "t" else "") or ("h" if key == "elapsed" else "")
