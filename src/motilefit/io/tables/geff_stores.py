"""GEFF, a graph of spots in a zarr store, which the `geff` package reads."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from ..columns import split
from ..formats import BTRACK_DUMMY, COMMON_FLAGS, TRACKMATE, Format
from .lineages import lineage_table
from .table import Table
from .text import check_size
from .track_filters import SPOT_FEATURES, count_hidden, hidden_tracks

_GEFF = Format("GEFF", flags=(*TRACKMATE.flags, BTRACK_DUMMY), pixels=True, lineages=True)


def geff_table(path: Path) -> Table:
    if not any((path / name).exists() for name in (".zattrs", "zarr.json")):
        raise ValueError(f"{path} is a folder, but no GEFF store. Give the .geff folder itself, or a list of files.")
    try:
        from geff import GeffReader
    except ImportError as error:
        raise ImportError(
            f"{path} needs the geff package, which is motilefit's geff extra. Run: pip install geff"
        ) from error
    try:
        reader = GeffReader(path)
        axes = _axes(reader.metadata)
        settings = _trackmate_settings(reader.metadata)
        flags = list(filter(_is_flag, reader.node_prop_names))
        features = set(SPOT_FEATURES if settings is not None else ()).intersection(reader.node_prop_names)
        names = {*(axis.name for axis in axes.values()), *flags, *features}
        check_size(path, reader.nodes.nbytes * (1 + len(names)) + reader.edges.nbytes)
        reader.read_node_props(list(names))
        graph = reader.build()
    except Exception as error:  # zarr, its codecs and pydantic each raise their own kinds
        raise ValueError(f"{path} cannot be read as GEFF: {error}") from error
    nodes = pd.DataFrame({name: _floats(graph["node_props"][name]) for name in names}, index=graph["node_ids"])
    spots = pd.DataFrame({"node": nodes.index}, index=nodes.index)
    for role, axis in axes.items():
        # A scale with no unit of its own is taken to lead to the axis's unit, as in OME-Zarr.
        heading = f"{role} ({axis.scaled_unit or axis.unit or ''})"
        spots[heading] = nodes[axis.name] * (axis.scale or 1) + (axis.offset or 0)
    spots[flags] = nodes[flags]
    if settings is not None and "TRACK_ID" in nodes:
        return _as_trackmate_shows_it(str(path), settings, spots, nodes, graph["edge_ids"])
    return lineage_table(spots, graph["edge_ids"], None, name=str(path), row_word="node", format=_GEFF)


def _is_flag(name: str) -> bool:
    return any(re.fullmatch(flag.heading, split(name)[0]) for flag in (*_GEFF.flags, *COMMON_FLAGS))


def _floats(stored: Any) -> np.ndarray:
    values = stored["values"].astype(float)
    if stored["missing"] is not None:
        values[stored["missing"]] = np.nan
    return values


def _trackmate_settings(metadata: Any) -> ElementTree.Element | None:
    """The <Settings> of TrackMate's file, which the geff package keeps when it converts one."""
    text = (metadata.extra or {}).get("other_trackmate_metadata", {}).get("settings")
    # Inside an element no entity can be declared, so none is ever expanded.
    return None if text is None else ElementTree.fromstring(f"<kept>{text}</kept>").find("Settings")


def _as_trackmate_shows_it(
    name: str, settings: ElementTree.Element, spots: pd.DataFrame, nodes: pd.DataFrame, links: np.ndarray
) -> Table:
    """A converted store has every track, whether or not it passed the filters, and the image's calibration."""
    failed, unknown = hidden_tracks(settings, nodes, links)
    hidden = nodes["TRACK_ID"].isin(failed)
    if hidden.all():
        raise ValueError(f"{name} has no spots that pass TrackMate's filters. Loosen them, and convert it again.")
    links = links[~hidden.loc[links[:, 0]].to_numpy()]
    image = settings.find("ImageData")
    width = None if image is None else float(image.get("pixelwidth", 0)) or None
    table = lineage_table(
        spots[~hidden],
        links,
        nodes["TRACK_ID"].loc[links[:, 0]].fillna(-1).to_numpy(np.int64),
        name=name,
        row_word="node",
        format=replace(TRACKMATE, pixel_width=width),
    )
    notes = tuple(
        f"TrackMate's filter on {feature} cannot be applied to a GEFF store; read its XML to leave those tracks out"
        for feature in unknown
    )
    return replace(table, dropped=count_hidden(len(failed), hidden.sum()) | dict(table.dropped), notes=notes)


def _axes(metadata: Any) -> dict[str, Any]:
    """The axes for time, x, y and z: by their last letters, or by the display hints, or in the order z, y, x."""
    axes, hints = {axis.name: axis for axis in metadata.axes or []}, metadata.display_hints
    times = [axis for axis in axes.values() if axis.type == "time" or axis.name.lower() in ("t", "time", "frame")]
    space = [axis for axis in axes.values() if axis.type in ("space", None) and axis not in times]
    if not times or len(space) not in (2, 3):
        raise ValueError(f"its axes are {list(axes)}, but tracks need one of time and two or three of space.")
    lettered = {axis.name[-1].lower(): axis for axis in space}
    if set(lettered) == set("xyz"[: len(space)]):
        space = [lettered[letter] for letter in sorted(lettered)]
    elif hints is not None:
        flat = [axes[hints.display_horizontal], axes[hints.display_vertical]]
        space = flat + [axis for axis in space if axis not in flat]
    else:
        space.reverse()
    return {"time": times[0]} | dict(zip("xyz", space, strict=False))
