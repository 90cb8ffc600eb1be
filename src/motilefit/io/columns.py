"""Recognise headings, and the units that they state."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from ..data.units import HOURS_IN, MICRONS_IN

#: Roles, and the headings or column numbers that the user named for them. None rules a role out.
Chosen: TypeAlias = Mapping[str, Any]

AXES = ("x", "y", "z")
LABELS = ("condition", "replicate", "dose")
PIXELS = {"px", "pix", "pixel", "pixels", "voxel", "voxels"}
FRAMES = {"frame", "frames", "slice", "slices"}
_COORDINATE = (
    "{0}",
    "(position|pos|centroid|center|centre|location|coordinate|coord){0}|{0}(position|pos|centroid|coordinate|coord)",
    "{0}axis|axis{0}|{0}(center|centre|location)",
    ".*locationcenter{0}",
    ".*areashapecenter{0}",
)
_NUMBERED = "(id|n|no|nr|num|number|index)"
#: For each role, patterns of its headings without case, spaces, punctuation or unit, the most trusted first.
HEADINGS: Mapping[str, tuple[str, ...]] = {
    **{axis: tuple(pattern.format(axis) for pattern in _COORDINATE) for axis in AXES},
    "track": (
        "trackid",
        f"(track|trajectory|traj){_NUMBERED}?|ntrack|trackname|tid",
        "particle(id)?",
        f"cell{_NUMBERED}",
        "cell|id",  # with both, one may be a cell type or a row number
    ),
    "time": ("time|elapsedtime", "t|positiont", "timestamp|hours?|minutes?|seconds?", "timepoint"),
    "frame": (f"frame{_NUMBERED}?", f"timeindex|timepoint{_NUMBERED}", f"slice{_NUMBERED}?"),
    # Every column that matches helps to tell movies apart.
    "movie": (
        f"(movie|video|well){_NUMBERED}?|(movie|video|well)name",
        "(original)?image(name)?|file(name)?",
        f"(experiment|condition|treatment|plate|sample|replicate|series|fov|field|site){_NUMBERED}?",
        f"(mouse|animal|donor|patient|subject)({_NUMBERED}|name)?",
    ),
}
#: The headings of the row and of the column of a well on its plate.
PLATE_ROW, PLATE_COLUMN = "(well|plate)?row", "(well|plate)?(col|column)"
_SUFFIXES = {"time": {*HOURS_IN, *FRAMES} - {"m", "d"}} | {axis: {*MICRONS_IN, *PIXELS, "m", "slice"} for axis in AXES}


class Column(NamedTuple):
    number: int
    unit: str  # empty if none is stated
    spelled: bool = False  # whether each cell carries its own unit, which no option can then override


@lru_cache(maxsize=2**14)
def split(heading: str, role: str = "") -> tuple[str, str]:
    """'Position X [µm]' gives ('positionx', 'µm'). A bare last word is a unit only if it suits the role."""
    text = unicodedata.normalize("NFKC", heading).lower().strip()
    if bracketed := re.fullmatch(r"(.+)[(\[](.*)[)\]]", text):
        return _key(bracketed[1]), unit_in(bracketed[2]) or bracketed[2].strip()
    worded = re.fullmatch(r"(.+?)(?:[ _]in)?[ _./,-]+([^ _./,-]+)", text)
    if worded and unit_in(worded[2]) in _SUFFIXES.get(role, ()):
        return _key(worded[1]), unit_in(worded[2])
    return _key(text), text if role == "time" and len(text) > 3 and text in HOURS_IN else ""


def unit_in(text: str) -> str:
    """The unit that a text names, if any. A µ often comes out of other programs as something else."""
    word = re.sub(r"^([^\x00-\x7f]|[?]|\\xb5)+m$", "µm", text.strip().strip("()[]. ").lower())
    return word if word in HOURS_IN or word in MICRONS_IN or word in PIXELS or word in FRAMES else ""


def matching(headings: Sequence[str], role: str, pattern: str) -> list[int]:
    fits = re.compile(pattern).fullmatch
    return [number for number, heading in enumerate(headings) if fits(split(heading, role)[0])]


def for_axis(heading: str, axis: str, other: str) -> set[str]:
    """The headings that differ from one axis's in that letter alone: 'Spot X' gives 'spot z', in lower case."""
    text = heading.lower()
    return {text[:place] + other + text[place + 1 :] for place, letter in enumerate(text) if letter == axis}


def named(headings: Sequence[str], choice: object) -> list[int]:
    """The columns with the heading that a user gave: exactly, or else in any case and spacing."""
    exact = [number for number, heading in enumerate(headings) if heading == str(choice)]
    return exact or [number for number, heading in enumerate(headings) if _loose(heading) == _loose(str(choice))]


def count_roles(cells: Sequence[str], chosen: Chosen) -> int:
    """How much a row looks like a header."""
    return sum(
        any(matching(cells, role, pattern) for pattern in patterns)
        or (role in chosen and bool(named(cells, chosen[role])))
        for role, patterns in HEADINGS.items()
    )


def with_usual_roles(columns: Chosen | None, synonyms: Mapping[str, str]) -> Chosen:
    """The `columns` option, with each role under the name that the readers use. A "well" is a "movie" to them."""
    if columns is not None and not isinstance(columns, Mapping):
        raise TypeError(f'columns is {columns!r}, but it must be a dict such as {{"time": "Hours"}}.')
    names = {"well": "movie", "t": "time", **synonyms}
    return {names.get(role, role): choice for role, choice in (columns or {}).items()}


def checked_choices(columns: Chosen | None) -> Chosen:
    """The `columns` option of the readers of positions."""
    chosen = with_usual_roles(columns, {})
    if unknown := set(chosen) - {*HEADINGS, *LABELS}:
        raise ValueError(f"columns has {sorted(unknown)}, but its keys must be among {[*HEADINGS, 'well', *LABELS]}.")
    return chosen


def _key(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text)


def _loose(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).lower().split())
