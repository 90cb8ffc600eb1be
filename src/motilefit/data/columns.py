"""Find the columns that we need among a table's headings, and the units that the headings state."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .tables import Table
from .units import HOURS_IN, MICRONS_IN

PIXELS, FRAMES = {"px", "pix", "pixel", "pixels"}, {"frame", "frames"}
_UNITS = {*HOURS_IN, *MICRONS_IN, *PIXELS} - {"m", "d"}
_COORDINATE = (
    *("{}", "position{}", "{}position", "pos{}", "{}pos", "centroid{}", "{}centroid"),
    *("center{}", "centre{}", "{}coordinate", "{}coord"),
)
#: For each role, its headings without case, spaces, punctuation or unit, the most trusted first.
HEADINGS = {
    "x": tuple(pattern.format("x") for pattern in _COORDINATE),
    "y": tuple(pattern.format("y") for pattern in _COORDINATE),
    "z": tuple(pattern.format("z") for pattern in _COORDINATE),
    "track": ("trackid", "track", "ntrack", "trackn", "tracknumber", "particle", "cellid", "cell", "id"),
    "time": ("time", "t"),
    "frame": ("frame", "framenumber", "slice", "timepointid"),
}


class Column(NamedTuple):
    heading: object
    unit: str  # empty if none is stated


def find(table: Table, role: str, chosen: Mapping[str, object]) -> Column | None:
    """The column that plays a role. `chosen` maps roles to the headings that the user named."""
    headings = list(table.frame.columns)
    if role in chosen:
        matches = [h for h in headings if str(h).strip().lower() == str(chosen[role]).strip().lower()]
        if not matches:
            raise ValueError(f"{table.name} has no column {chosen[role]!r}. It has {_listed(table)}.")
    else:
        ranked = ([h for h in headings if _split(h)[0] == name] for name in HEADINGS[role])
        matches = next(filter(None, ranked), [])
    if len(matches) > 1:
        raise ValueError(
            f"{table.name} has more than one column that could be {role}: {matches}. Rename one, or choose "
            f'with columns={{"{role}": ...}}.'
        )
    return Column(matches[0], _split(matches[0])[1]) if matches else None


def require(table: Table, role: str, chosen: Mapping[str, object]) -> Column:
    if (column := find(table, role, chosen)) is None:
        raise ValueError(
            f'{table.name} has no column for {role}. It has {_listed(table)}. Name it with columns={{"{role}": ...}}.'
        )
    return column


def positions(table: Table, chosen: Mapping[str, object], pixel_size: float | None) -> tuple[np.ndarray, np.ndarray]:
    """Every row's x and y, in µm."""
    if not table.has_header and table.frame.shape[1] == 2 and chosen.get("x") not in (0, 1):
        found = [Column(0, ""), Column(1, "")]
    else:
        found = [require(table, role, chosen) for role in "xy"]
    x, y = (table.numbers(column.heading) * _microns(table, column, pixel_size) for column in found)
    return x, y


def _microns(table: Table, column: Column, pixel_size: float | None) -> float:
    if pixel_size is not None:
        return pixel_size
    if column.unit and column.unit not in MICRONS_IN:
        raise ValueError(
            f"{table.name}: '{column.heading}' is in {column.unit}. Give pixel_size=, the µm in one of those."
        )
    return MICRONS_IN.get(column.unit, 1.0)


def _split(heading: object) -> tuple[str, str]:
    """'Position X [µm]' gives ('positionx', 'µm')."""
    text = str(heading).lower()
    if bracketed := re.fullmatch(r"(.+)[(\[](.*)[)\]]\s*", text):
        return "".join(re.findall(r"[^\W_]+", bracketed[1])), bracketed[2].strip()
    words = re.findall(r"[^\W_]+", text)
    if len(words) > 1 and words[-1] in _UNITS:
        return "".join(words[:-1]), words[-1]
    return "".join(words), ""


def _listed(table: Table) -> str:
    count = table.frame.shape[1]
    return f"the columns {list(table.frame.columns)}" if table.has_header else f"{count} unnamed columns, from 0"
