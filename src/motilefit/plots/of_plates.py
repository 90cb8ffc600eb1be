"""Curves as they lie on their plate."""

import math
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from ..data.curves.curves import Curves
from ..data.curves.measures import MEASURES
from ..data.labels.places import ROWS, place_of, well_within
from .layout import DATA, as_text

_MARGIN, _MOST_CONDITIONS = 0.08, 20
_SHADES = {"dead well": "0.8", "copied well": "moccasin"}


def plate(curves: Curves, measure: str | None = None, *, ax: Axes | None = None) -> Figure:
    """Each well's curve in its place on the plate, all on one scale, with spikes and dead or copied wells marked.

    Wells that are not named like B2 go in rows. A profile has a line for each time, the latest darkest.

    Parameters
    ----------
    curves : Curves
    measure : str, optional
        By default, the first that the curves have.
    ax : Axes, optional
        Where to draw. By default, a new figure.
    """
    if not isinstance(curves, Curves):
        raise TypeError(f"plate draws Curves from read_curves, but was given a {type(curves).__name__}.")
    present = list(dict.fromkeys(curves.measures + curves.profiles))
    if (measure := measure or present[0]) not in present:
        raise ValueError(f"These curves have no measure {measure!r}. Choose among {present}.")
    is_profile = measure not in curves.measures
    lines = {
        name: [np.column_stack([well.position_um, row]) for row in well.profiles[measure]]
        if is_profile
        else [np.column_stack(well.series(measure))]
        for name, well in zip(curves.names, curves.wells, strict=True)
        if measure in (well.profiles if is_profile else well.measures)
    }
    places, on_plate = _places(list(lines))
    first, last = np.min(list(places.values()), axis=0), np.max(list(places.values()), axis=0)
    if ax is None:
        size = np.clip(0.9 * (last - first + 1) + (3, 1.2), (6.5, 4), (16, 10))
        ax = plt.subplots(figsize=tuple(size), layout="constrained")[1]
    points = np.concatenate([line for own in lines.values() for line in own])
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)

    def placed(name: str, values: np.ndarray) -> np.ndarray:
        share = (values - low) / np.where(high > low, high - low, 1) - 0.5
        return places[name] + share * (1 - 2 * _MARGIN) * (1, -1)

    colours, handles = _colours(curves)
    segments = [placed(name, line) for name, own in lines.items() for line in own]
    tints = [(colours[name], (rank + 1) / len(own)) for name, own in lines.items() for rank in range(len(own))]
    ax.add_collection(LineCollection(segments, colors=tints, linewidths=1))
    spikes = curves.faults.spikes[curves.faults.spikes["measure"] == measure]
    if marks := [placed(name, np.array([time, value])) for name, _, time, value in spikes.itertuples(index=False)]:
        handles += ax.plot(*np.transpose(marks), "x", color="red", markersize=4, label="spike")
    for (label, shade), names in zip(_SHADES.items(), (curves.faults.dead, curves.faults.copies), strict=True):
        for name in (shaded := [name for name in names if name in places]):
            ax.add_patch(Rectangle(tuple(places[name] - 0.5), 1, 1, color=shade, linewidth=0, zorder=0))
        handles += [Patch(color=shade, label=label)] * bool(shaded)
    _draw_wells(ax, places, first, last, on_plate=on_plate)
    along = "position (µm)" if is_profile else "time (h)"
    ax.set_xlabel(f"{along}, from {low[0]:.4g} to {high[0]:.4g} in each well")
    ax.set_ylabel(f"{MEASURES[measure].label},\nfrom {_rounded(low[1])} to {_rounded(high[1])} in each well")
    if handles:
        labels = [str(handle.get_label()) for handle in handles]
        ax.legend(handles, labels, loc="upper left", bbox_to_anchor=(1, 1), fontsize="small", frameon=False)
    return ax.get_figure(root=True)  # type: ignore[return-value]


def _rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"


def _places(names: list[str]) -> tuple[dict[str, np.ndarray], bool]:
    """Each well's column and row, and whether those are the plate's. Several plates are drawn over each other."""
    on_plate = [place for name in names if (place := place_of(name) or place_of(well_within(name) or ""))]
    if len(on_plate) == len(names):
        return {name: np.array(place[::-1]) for name, place in zip(names, on_plate, strict=True)}, True
    columns = math.ceil(math.sqrt(1.5 * len(names))) if len(names) > 3 else len(names)
    return {name: np.array(divmod(index, columns)[::-1]) for index, name in enumerate(names)}, False


def _colours(curves: Curves) -> tuple[dict[str, Any], list[Line2D | Patch]]:
    """Each well's colour, by its condition if there are few enough to tell apart, and the legend's entries."""
    conditions = curves.label_values.get("condition", (None,) * len(curves.names))
    known = [condition for condition in dict.fromkeys(conditions) if condition is not None]
    palette = plt.get_cmap("tab10" if len(known) <= 10 else "tab20")
    colours = {condition: palette(index) for index, condition in enumerate(known) if len(known) <= _MOST_CONDITIONS}
    by_well = {name: colours.get(condition, DATA) for name, condition in zip(curves.names, conditions, strict=True)}
    return by_well, [Line2D([], [], color=colour, label=as_text(label)) for label, colour in colours.items()]


def _draw_wells(
    ax: Axes, places: dict[str, np.ndarray], first: np.ndarray, last: np.ndarray, *, on_plate: bool
) -> None:
    columns, rows = (np.arange(first[axis], last[axis] + 1) for axis in (0, 1))
    ax.set(xlim=(first[0] - 0.5, last[0] + 0.5), ylim=(last[1] + 0.5, first[1] - 0.5), xticks=[], yticks=[])
    ax.vlines(columns[1:] - 0.5, *ax.get_ylim(), color="0.7", linewidth=0.5)
    ax.hlines(rows[1:] - 0.5, *ax.get_xlim(), color="0.7", linewidth=0.5)
    if on_plate:
        ax.set_xticks(columns, [str(column + 1) for column in columns])
        ax.set_yticks(rows, [ROWS[row] for row in rows])
        ax.tick_params(length=0, labeltop=True, labelbottom=False)
        return
    for name, (column, row) in places.items():
        ax.text(column, row - 0.48, as_text(name), ha="center", va="top", fontsize="x-small", clip_on=True)
