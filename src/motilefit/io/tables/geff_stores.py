"""GEFF, a graph of spots in a zarr store, which the `geff` package reads."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..formats import Format
from .lineages import lineage_table
from .table import Table
from .text import check_size

_GEFF = Format("GEFF", pixels=True, lineages=True)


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
        check_size(path, reader.nodes.nbytes * (1 + len(axes)) + reader.edges.nbytes)
        reader.read_node_props([axis.name for axis in axes.values()])
        graph = reader.build()
    except Exception as error:  # zarr, its codecs and pydantic each raise their own kinds
        raise ValueError(f"{path} cannot be read as GEFF: {error}") from error
    spots = pd.DataFrame({"node": graph["node_ids"]}, index=graph["node_ids"])
    for role, axis in axes.items():
        stored = graph["node_props"][axis.name]
        values = stored["values"].astype(float)
        if stored["missing"] is not None:
            values[stored["missing"]] = np.nan
        # A scale with no unit of its own is taken to lead to the axis's unit, as in OME-Zarr.
        spots[f"{role} ({axis.scaled_unit or axis.unit or ''})"] = values * (axis.scale or 1) + (axis.offset or 0)
    return lineage_table(spots, graph["edge_ids"], None, name=str(path), row_word="node", format=_GEFF)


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
