"""Times and lengths with units. Inside the library, assays use hours and µm."""

import math
import re
from datetime import timedelta

import numpy as np

Duration = str | timedelta | np.timedelta64

HOURS_IN = {
    spelling: hours
    for spellings, hours in [
        ("ms msec millisecond milliseconds", 1 / 3_600_000),
        ("s sec secs second seconds", 1 / 3600),
        ("m min mins minute minutes", 1 / 60),
        ("h hr hrs hour hours", 1.0),
        ("d day days", 24.0),
    ]
    for spelling in spellings.split()
}
MICRONS_IN = {
    spelling: microns
    for spellings, microns in [
        ("nm nanometer nanometers nanometre nanometres", 1e-3),
        ("um µm μm micron microns micrometer micrometers micrometre micrometres", 1.0),
        ("mm millimeter millimeters millimetre millimetres", 1e3),
        ("cm centimeter centimeters centimetre centimetres", 1e4),
        ("meter meters metre metres", 1e6),
    ]
    for spelling in spellings.split()
}
_TERM = re.compile(r"\s*((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([a-z]+)\s*")


def to_hours(value: Duration, name: str, *, zero: bool = False) -> float:
    """Read a time such as "18 h", "1 h 30 min" or a timedelta. `zero` says whether 0 is allowed."""
    hours = math.nan
    if isinstance(value, timedelta):
        hours = value.total_seconds() / 3600
    elif isinstance(value, np.timedelta64) and np.datetime_data(value.dtype)[0] != "generic":
        hours = float(value / np.timedelta64(1, "h"))
    elif isinstance(value, str) and value.strip() and not _TERM.sub("", value.lower()):
        terms = _TERM.findall(value.lower())
        hours = sum(float(number) * HOURS_IN.get(unit, math.nan) for number, unit in terms)
    if not math.isfinite(hours):
        raise ValueError(
            f'{name} is {value!r}, but it must be a time with a unit, such as "18 h", "20 min", "24 s" or a timedelta.'
        )
    if hours < 0 or (hours == 0 and not zero):
        raise ValueError(f"{name} is {value!r}, but it must be {'0 or more' if zero else 'more than 0'}.")
    return hours
