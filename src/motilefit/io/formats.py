"""What each program calls its columns, and what it leaves unsaid about their units."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .columns import HEADINGS, split


@dataclass(frozen=True)
class Format:
    """How one program's tables differ from a plain one.

    Attributes
    ----------
    signs : tuple of str
        Patterns that must all be found in the header, written as `columns.split` leaves headings, between spaces.
    headings : dict
        Patterns that replace those of `columns.HEADINGS`. Three more roles exist here: the `unit` of the positions,
        a `group` within which track ids are unique, and a `parent` that is 0 where a track starts.
    layout : tuple of str
        The roles of the columns, in a table with no header.
    pixels : bool
        Positions with no stated unit are not µm.
    lineages : bool
        Daughters keep their mother's id.
    default_second : bool
        The program reports frames as 1 s apart when it was told nothing.
    pixel_width : float, optional
        The scale that the program applied, if the file says.
    """

    name: str
    signs: tuple[str, ...] = ()
    headings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    layout: tuple[str, ...] = ()
    pixels: bool = False
    lineages: bool = False
    default_second: bool = False
    time_unit: str = ""  # of a time column that states none
    pixel_width: float | None = None

    def patterns(self, role: str) -> tuple[str, ...]:
        return self.headings.get(role, HEADINGS.get(role, ("units?",) if role == "unit" else ()))


PLAIN = Format("a plain table")
TWO_COLUMNS = Format("two bare columns", layout=("x", "y"))
CELLTRACKR = Format("celltrackR", layout=("", "track", "time", "x", "y", "z"), time_unit="s")
NAPARI_ARRAYS = {
    4: Format("napari", layout=("track", "time", "y", "x"), pixels=True),
    5: Format("napari", layout=("track", "time", "z", "y", "x"), pixels=True),
}
TRACKMATE = Format(
    "TrackMate",
    (" positionx ", " positiont | quality "),
    {"track": ("trackid",)},
    pixels=True,  # or whatever the image was in: only version 7 and later say
    lineages=True,
    default_second=True,
)
MTRACKJ = Format(
    "MTrackJ", (" tid ", " pid "), {"track": ("tid",), "group": ("cid",)}, pixels=True, default_second=True
)
_IMAGEJ = {"x": ("x", "xm"), "y": ("y", "ym"), "z": ()}
_UNTRACKED = r"^(?!.* (n?track\w*|particle|cell\w*) )"
IMAGEJ = Format(
    "ImageJ",
    (" xm? ", f" xm | intden |{_UNTRACKED}(  .*(?<= )(area|mean|label|perim|feret) |.* (slice |area mean ))"),
    _IMAGEJ,
    pixels=True,
)
#: The first whose signs are all found is taken.
FORMATS = (
    TRACKMATE,
    Format(
        "Imaris",
        (" positionx ", " unit | collection | category | birth "),
        {
            "track": ("trackid", "parent"),
            "time": ("time", "birth"),
            "movie": ("originalimagename", "originalimageid", *HEADINGS["movie"]),
            "group": ("originalcomponentname", "surpassobject"),
        },
        default_second=True,
        time_unit="frame",
    ),
    MTRACKJ,
    Format(
        "CellProfiler",
        (r"imagenumber |locationcenterx |areashapecenterx | trackobjects", r"objectnumber |centerx |trackobjects"),
        {
            "track": (r".*trackobjectslabel\d*",),
            "parent": (r".*trackobjectsparentimagenumber\d*",),
            "frame": ("imagenumber",),
            "time": ("metadatatime",),
            "movie": ("metadata(plate|well|site|series|position|movie)", "groupnumber"),
        },
        pixels=True,
        lineages=True,
    ),
    Format("Manual Tracking", (" track(n|no)? ", " slice(n|no)? | pixelvalue "), pixels=True),
    Format("trackpy", (" particle ", " frame "), {"track": ("particle",)}, pixels=True),
    Format("btrack", (" id t ", " parent root "), {"track": ("id",)}, pixels=True),
    Format("napari", (" (track)?id t (z )?y x ",), pixels=True),
    IMAGEJ,
)


def recognise(headings: Sequence[str]) -> Format:
    keys = ["" if re.fullmatch(r"Unnamed: \d+", heading) else split(heading, "x")[0] for heading in headings]
    header = f" {' '.join(keys)} "
    # Only their capitals tell ImageJ's bare centroids from a table that pandas saved with its index.
    if not keys[0] and list(headings[1:]) == ["X", "Y"]:
        return IMAGEJ
    return next((found for found in FORMATS if all(re.search(sign, header) for sign in found.signs)), PLAIN)
