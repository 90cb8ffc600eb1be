"""TrackMate's three kinds of XML and Cell Counter's, read as a stream so that a large file needs little memory."""

from array import array
from collections import Counter
from dataclasses import replace
from xml.parsers import expat

import numpy as np
import pandas as pd

from ..formats import TRACKMATE, Format
from .lineages import lineage_table
from .table import Table
from .text import Text
from .track_filters import count_hidden

#: The numeric attributes that are kept of each element.
_ATTRIBUTES = {
    "Spot": ("ID", "FRAME", "POSITION_X", "POSITION_Y", "POSITION_Z", "POSITION_T", "VISIBILITY"),
    "Edge": ("SPOT_SOURCE_ID", "SPOT_TARGET_ID"),
    "Track": ("TRACK_ID",),
    "TrackID": ("TRACK_ID",),
    "particle": (),
    "detection": ("t", "x", "y", "z"),
}
_OPTIONAL = {"POSITION_Z": "0", "POSITION_T": "nan", "VISIBILITY": "1", "z": "0"}
_HOLDERS = {"Edge": "Track", "detection": "particle"}
_SETTINGS = {"Model", "ImageData", "Tracks", "FilteredTracks", "TrackContestISBI2012", "CellCounter_Marker_File"}
_MARKER = ("MarkerX", "MarkerY", "MarkerZ", "Type")
_CELL_COUNTER = Format("Cell Counter", headings={"x": ("markerx",), "y": ("markery",), "z": ("markerz",)}, pixels=True)


def xml_table(text: Text) -> Table:
    document = _Document(text)
    if "Model" in document.settings:
        return _model(document)
    if {"Tracks", "TrackContestISBI2012"} & set(document.settings):
        return _particles(document)
    if "CellCounter_Marker_File" in document.settings:
        return _markers(document)
    raise ValueError(
        f"{text.name} is XML, but holds no positions that can be read. Expected a file from TrackMate or Cell "
        "Counter; from other programs, export a table."
    )


class _Document:
    """The elements that matter, as rows of numbers."""

    def __init__(self, text: Text) -> None:
        self.name = text.name
        self.settings: dict[str, dict[str, str]] = {}
        self.markers: list[tuple[object, ...]] = []
        self._values = {tag: array("d") for tag in _ATTRIBUTES}
        self._counts = Counter[str]()
        self._words: list[str] = []
        self._marker: dict[str, str] = {}
        self._parser = parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EntityDeclHandler = self._start, self._refuse_entity
        try:
            with text.open() as file:
                parser.Parse(file.read(2**20).lstrip())
                while chunk := file.read(2**20):
                    parser.Parse(chunk)
                parser.Parse("", True)
        except expat.ExpatError as error:
            raise ValueError(f"{self.name} is cut short or damaged XML ({error}). Copy or export it again.") from error

    def rows(self, tag: str) -> pd.DataFrame:
        """An element's attributes, and `holder`, the count of the element around it. The index is the line."""
        columns = [*_ATTRIBUTES[tag], "holder", "line"]
        frame = pd.DataFrame(np.frombuffer(self._values[tag]).reshape(-1, len(columns)), columns=columns)
        return frame.astype({"holder": int}).set_axis(frame["line"].astype(int).to_numpy()).drop(columns="line")

    def number(self, tag: str, attribute: str) -> float | None:
        value = pd.to_numeric(self.settings.get(tag, {}).get(attribute, "").replace(",", "."), errors="coerce")
        return float(value) if value > 0 else None

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in _ATTRIBUTES:
            line = self._parser.CurrentLineNumber
            try:
                values = [float(attributes.get(key) or _OPTIONAL[key]) for key in _ATTRIBUTES[tag]]
            except (KeyError, ValueError) as error:
                raise ValueError(
                    f"{self.name}, line {line}: expected <{tag}> to have numbers for {', '.join(_ATTRIBUTES[tag])}, "
                    f"as from TrackMate ({error}). Export it again."
                ) from error
            self._values[tag].extend([*values, self._counts[_HOLDERS.get(tag, tag)] - 1, line])
            self._counts[tag] += 1
        elif tag in _SETTINGS:
            self.settings[tag] = attributes
            if tag == "CellCounter_Marker_File":
                self._parser.CharacterDataHandler = self._words.append
                self._parser.EndElementHandler = self._end
        self._words.clear()

    def _end(self, tag: str) -> None:
        if tag in _MARKER:
            self._marker[tag] = "".join(self._words).strip()
        elif tag == "Marker":
            position = (self._marker.pop(key, None) for key in _MARKER[:3])
            self.markers.append((self._parser.CurrentLineNumber, *position, self._marker.get("Type")))

    def _refuse_entity(self, entity: str, *_: object) -> None:
        raise ValueError(
            f"{self.name} defines the XML entity '{entity}'. Entities are never expanded, and no tracker writes "
            "them. Export the file again."
        )


def _model(document: _Document) -> Table:
    """Only the tracks that passed TrackMate's filters count."""
    units, spots, edges = document.settings["Model"], document.rows("Spot"), document.rows("Edge")
    tracks = document.rows("Track")["TRACK_ID"].to_numpy(np.int64)
    passed = np.isin(tracks, document.rows("TrackID")["TRACK_ID"]) | ("FilteredTracks" not in document.settings)
    kept = passed[edges["holder"]] if len(tracks) else np.zeros(len(edges), bool)
    links = edges.iloc[:, :2].to_numpy()
    hidden = spots["ID"].isin(links[~kept].ravel()) & ~spots["ID"].isin(links[kept].ravel())
    if hidden.all():
        raise ValueError(f"{document.name} has no spots that pass TrackMate's filters. Track them, and save it again.")
    headings = {f"POSITION_{axis}": f"{axis} ({units.get('spatialunits', '')})" for axis in "XYZ"}
    headings["POSITION_T"] = f"T ({units.get('timeunits', '')})"
    table = lineage_table(
        spots[~hidden].drop(columns="holder").dropna(axis=1, how="all").rename(columns=headings),
        links[kept],
        tracks[edges["holder"][kept]],
        name=document.name,
        row_word="line",
        format=replace(TRACKMATE, pixel_width=document.number("ImageData", "pixelwidth")),
    )
    return replace(table, dropped=count_hidden((~passed).sum(), hidden.sum()) | dict(table.dropped))


def _particles(document: _Document) -> Table:
    """In the simple and ISBI forms, `t` is a frame. Only the simple one has units."""
    units, rows = document.settings.get("Tracks", {}), document.rows("detection")
    headings = {axis: f"{axis} ({units.get('spaceUnits', '')})" for axis in "xyz"}
    headings |= {"t": "frame", "holder": "track_id"}
    if (interval := document.number("Tracks", "frameInterval")) is not None:
        rows[f"time ({units.get('timeUnits', '')})"] = rows["t"] * interval
    note = "this form of XML cannot hold splits, so a track may hop between daughters; TrackMate's own file can"
    return replace(Table.of(rows.rename(columns=headings), document.name, "line"), format=TRACKMATE, notes=(note,))


def _markers(document: _Document) -> Table:
    rows = pd.DataFrame(document.markers, columns=["line", *_MARKER]).set_index("line").rename_axis(None)
    types = ", ".join(f"{count:,} of type {kind}" for kind, count in sorted(Counter(rows["Type"]).items(), key=str))
    notes = (f"markers of every type count as cells ({types})",) if rows["Type"].nunique() > 1 else ()
    return replace(Table.of(rows, document.name, "line"), format=_CELL_COUNTER, notes=notes)
