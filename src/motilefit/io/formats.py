"""What each program calls its columns, and what it leaves unsaid about their units."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .columns import AXES, HEADINGS, split


class Flag(NamedTuple):
    """A column in which a program marks rows that are not observations of cells.

    Attributes
    ----------
    heading, value : str
        Patterns of the column's heading, and of a marked cell in lower case.
    reason : str
        What the marked rows are called when they are counted.
    tracked_only : bool
        The mark is about a track, so it means nothing on a spot that has none.
    """

    heading: str
    value: str
    reason: str
    tracked_only: bool = False


@dataclass(frozen=True)
class Format:
    """How one program's tables differ from a plain one.

    Attributes
    ----------
    signs : tuple of str
        Patterns that must all be found in the header, written as `columns.split` leaves headings, between spaces.
    headings : dict
        Patterns that replace those of `columns.HEADINGS`. More roles exist here: the `unit` of the positions, a
        `group` within which track ids are unique, a `counter` that orders a track's points if the clock stands still,
        and the `image` and `object` numbers by which `parent_image` and `parent_object` link rows.
    flags : tuple of Flag
        The program's marks on rows that must be left out.
    layout : tuple of str
        The roles of the columns, in a table with no header.
    pixels : bool
        Positions with no stated unit are pixels, even in wells where they reach across the field.
    microns : bool
        Positions with no stated unit are µm, unless `pixel_size` is given.
    units : dict
        For each role, the unit of a column that states none.
    lineages : bool
        Daughters keep their mother's id.
    default_second : bool
        The program reports frames as 1 s apart when it was told nothing.
    pixel_width : float, optional
        The scale that the program applied, if the file says.
    unnamed_columns : bool
        Rows may have more cells than the header.
    without_positions : str
        What to tell the user about a table of this program that has no positions.
    """

    name: str
    signs: tuple[str, ...] = ()
    headings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    flags: tuple[Flag, ...] = ()
    layout: tuple[str, ...] = ()
    pixels: bool = False
    microns: bool = False
    lineages: bool = False
    default_second: bool = False
    units: Mapping[str, str] = field(default_factory=dict)
    pixel_width: float | None = None
    unnamed_columns: bool = False
    without_positions: str = ""

    def patterns(self, role: str) -> tuple[str, ...]:
        return self.headings.get(role, HEADINGS.get(role, ("units?",) if role == "unit" else ()))


_NO, _YES = r"0([.,]0*)?|false", r"1([.,]0*)?|true"
_REGIONS = "regions marked in QuPath"

#: These mean the same whichever program wrote the table.
COMMON_FLAGS = (Flag("(is)?(interpolated|virtual)", _YES, "points marked as interpolated"),)

PLAIN = Format("a plain table")
OWN_LAYOUT = Format("motilefit", microns=True)
CELL_TRACKING_CHALLENGE = Format(
    "the Cell Tracking Challenge",
    without_positions=(
        "It looks like a Cell Tracking Challenge lineage file, which lists only each track's first frame, last frame "
        "and parent. Measure the centroids in the label images that go with it, and read that table."
    ),
)
TWO_COLUMNS = Format("two bare columns", layout=("x", "y"))
CELLTRACKR = Format("celltrackR", layout=("", "track", "time", "x", "y", "z"), units={"time": "s"})
NAPARI_ARRAYS = {
    4: Format("napari", layout=("track", "time", "y", "x"), pixels=True),
    5: Format("napari", layout=("track", "time", "z", "y", "x"), pixels=True),
}
TRACKMATE = Format(
    "TrackMate",
    (" positionx ", " positiont | quality "),
    {"track": ("trackid",)},
    flags=(
        Flag("visibility", _NO, "spots that TrackMate's filters rejected"),
        Flag("trackvisible|trackvisibility", _NO, "spots in tracks that TrackMate's filters hid", tracked_only=True),
    ),
    pixels=True,  # or whatever the image was in: only version 7 and later say
    lineages=True,
    default_second=True,
)
MTRACKJ = Format(
    "MTrackJ",
    (" tid ", " pid "),
    {"track": ("tid",), "group": ("cid",), "counter": ("pid",)},
    pixels=True,
    default_second=True,
)
BTRACK_DUMMY = Flag("dummy", _YES, "points that btrack predicted and did not observe")
_BTRACK = Format(
    "btrack",
    (" (track)?id ", " t ", " root | dummy "),
    {"track": ("trackid", "id")},
    flags=(
        BTRACK_DUMMY,
        Flag("state", r"99([.,]0*)?", BTRACK_DUMMY.reason),
        Flag("fate", r"0([.,]0*)?|(fates\.)?false_positive", "points that btrack judged false"),
    ),
    pixels=True,
    unnamed_columns=True,
)
_IMAGEJ = {"x": ("x", "xm"), "y": ("y", "ym"), "z": ()}
_UNTRACKED = r"^(?!.* (n?track\w*|particle|cell\w*) )"
IMAGEJ = Format(
    "ImageJ",
    (" xm? ", f" xm | intden |{_UNTRACKED}(  .*(?<= )(area|mean|label|perim|feret) |.* (slice |area mean ))"),
    _IMAGEJ,
    pixels=True,
)


def _regionprops(axes: str) -> Format:
    """scikit-image numbers the coordinates as an array's axes, so x is the last."""
    headings = {axis: (*HEADINGS[axis], f"centroid{number}") for number, axis in enumerate(axes)}
    return Format("scikit-image", tuple(f" centroid{number} " for number in range(len(axes))), headings, pixels=True)


#: The first whose signs are all found is taken.
FORMATS = (
    TRACKMATE,
    Format(
        "Imaris",
        (" positionx(referenceframe)? ", " unit | collection | category | birth "),
        {
            **{axis: (*HEADINGS[axis], f"position{axis}referenceframe") for axis in AXES},
            "track": ("trackid", "parent"),
            "time": ("time", "birth"),
            "movie": ("originalimagename", "originalimageid", *HEADINGS["movie"]),
            "group": ("originalcomponentname", "surpassobject"),
        },
        default_second=True,
        units={"time": "frame"},
    ),
    MTRACKJ,
    Format(
        "CellProfiler",
        (r"imagenumber |locationcenterx |areashapecenterx | trackobjects", r"objectnumber |centerx |trackobjects"),
        {
            "track": (r".*trackobjectslabel\d*",),
            "image": ("imagenumber",),
            "object": ("objectnumber",),
            "parent_image": (r".*trackobjectsparentimagenumber\d*",),
            "parent_object": (r".*trackobjectsparentobjectnumber\d*",),
            "frame": ("metadatat", "metadatatimepoint", "metadataframe(number)?", "imagenumber"),
            "time": ("metadatatime",),
            "movie": (
                "metadata(plate|well|site|series|position|movie)",
                "groupnumber",
                *(f"(metadata)?({pattern})" for pattern in HEADINGS["movie"]),
            ),
        },
        pixels=True,
        lineages=True,
        without_positions="In CellProfiler, export the objects' table with Location_Center_X and Location_Center_Y.",
    ),
    Format(
        "Manual Tracking",
        (" track(n|no)? ", " slice(n|no)? | pixelvalue | timepoint x y z distance "),
        pixels=True,
        units={"z": "slice"},
    ),
    _regionprops("zyx"),
    _regionprops("yx"),
    Format("trackpy", (" particle ", " frame "), {"track": ("particle",)}, pixels=True),
    _BTRACK,
    Format(
        "QuPath",
        (" centroidx ", " objecttype | roi | parent | classification "),
        flags=(
            Flag("objecttype", "annotation|tma core|tile|image|root.*", _REGIONS),
            Flag("name", "pathannotationobject", _REGIONS),
            Flag("class(ification)?", r".*\*", "objects in a class that QuPath ignores"),
        ),
    ),
    IMAGEJ,
    Format(
        "Imaris",
        (" unit ", " category ", " trackid | parent | id ", "^(?!.* x )"),
        without_positions="It looks like another of Imaris's statistics. Export the one called Position.",
    ),
    Format(
        "TrackMate",
        (" trackid ", " numberspots | spotsourceid "),
        without_positions="It looks like TrackMate's table of tracks or edges. Export the table of spots.",
    ),
)


def recognise(headings: Sequence[str]) -> Format:
    keys = ["" if re.fullmatch(r"Unnamed: \d+", heading) else split(heading, "x")[0] for heading in headings]
    header = f" {' '.join(keys)} "
    # Only their capitals tell ImageJ's bare centroids from a table that pandas saved with its index.
    if not keys[0] and list(headings[1:]) == ["X", "Y"]:
        return IMAGEJ
    known = next((found for found in FORMATS if all(re.search(sign, header) for sign in found.signs)), PLAIN)
    has_our_time = any(re.fullmatch(r"time[ _]?min", heading.strip().lower()) for heading in headings)
    has_tracks = re.search(f" ({'|'.join(HEADINGS['track'])}) ", header)
    return OWN_LAYOUT if known is PLAIN and has_our_time and has_tracks else known
