"""Curves as they lie on their plate."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ...data.curves.curves import Curves
from ...data.curves.measures import MEASURES
from ...data.labels.places import ROWS, place_of, well_within
from ...studies.fitting.wells import condition_names
from ..drawing.colours import DATA, colours_of
from ..drawing.marks import ANY_COLOUR, MOST_SWATCHES, dot, line, shade, swatches
from ..drawing.sheet import WIDTHS, Sheet, open_sheet
from ..drawing.text import wrapped
from ..drawing.ticks import name_ticks, plainly

_MARGIN = 0.08
_SHADES = {"dead well": "0.8", "copied well": "moccasin"}


def plate(curves: Curves, measure: str | None = None, *, ax: Any = None) -> Figure:
    """Each well's curve in its place on the plate, all on one scale, with spikes and dead or copied wells marked.

    Wells that are not named like B2 go in rows. A profile has a line for each time, the latest darkest.

    Parameters
    ----------
    curves : Curves
    measure : str, optional
        By default, the first that the curves have.
    ax : Axes, optional

    Examples
    --------
    ::

        curves = mf.read_curves("plate.txt", layout="layout.csv")
        mf.plots.plate(curves).savefig("plate.pdf")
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
    points = np.concatenate([series for own in lines.values() for series in own])
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)

    def placed(name: str, values: np.ndarray) -> np.ndarray:
        share = (values - low) / np.where(high > low, high - low, 1) - 0.5
        return places[name] + share * (1 - 2 * _MARGIN) * (1, -1)

    columns, rows = np.ptp(list(places.values()), axis=0) + 1
    width = min(0.9 * columns + 0.6, WIDTHS[-1])
    with open_sheet(1, ax, size=(width, max(0.85 * width / columns * rows + 0.4, 2)), legend_beside=True) as sheet:
        (axes,), colours = sheet.panels, _colours(sheet, curves)
        segments = [placed(name, series) for name, own in lines.items() for series in own]
        tints = [(colours[name], (rank + 1) / len(own)) for name, own in lines.items() for rank in range(len(own))]
        axes.add_collection(LineCollection(segments, colors=tints, linewidths=1))
        if is_profile:
            sheet.explain(line("early", ANY_COLOUR, alpha=0.3), line("late", ANY_COLOUR))
        spikes = curves.faults.spikes[curves.faults.spikes["measure"] == measure].itertuples(index=False)
        if marks := [placed(name, np.array([time, value])) for name, _, time, value in spikes]:
            axes.plot(*np.transpose(marks), "x", color=DATA)
            sheet.explain(dot("spike", DATA, "x"))
        for (label, colour), names in zip(_SHADES.items(), (curves.faults.dead, curves.faults.copies), strict=True):
            for name in (name for name in names if name in places):
                axes.add_patch(Rectangle(tuple(places[name] - 0.5), 1, 1, color=colour, linewidth=0, zorder=0))
                sheet.explain(shade(label, colour, 1))
        _draw_wells(axes, places, sheet.room(axes)[0] / columns, on_plate=on_plate)
        spans = [f"from {plainly(a, digits=3)} to {plainly(b, digits=3)}" for a, b in zip(low, high, strict=True)]
        along = "position (µm)" if is_profile else "time (h)"
        sheet.label(axes, f"{along}, {spans[0]} in each well", f"{MEASURES[measure].label}, {spans[1]} in each well")
    return sheet.figure


def _places(names: list[str]) -> tuple[dict[str, np.ndarray], bool]:
    """Each well's column and row, and whether those are the plate's. Several plates are drawn over each other."""
    on_plate = [place for name in names if (place := place_of(name) or place_of(well_within(name) or ""))]
    if len(on_plate) == len(names):
        return {name: np.array(place[::-1]) for name, place in zip(names, on_plate, strict=True)}, True
    columns = math.ceil(math.sqrt(1.5 * len(names))) if len(names) > 3 else len(names)
    return {name: np.array(divmod(index, columns)[::-1]) for index, name in enumerate(names)}, False


def _colours(sheet: Sheet, curves: Curves) -> dict[str, str]:
    """Each well's colour, which is that of its condition if a legend can hold them all."""
    conditions, unusable = dict(zip(curves.names, condition_names(curves), strict=True)), curves.unusable()
    # A fit leaves out a condition whose wells are all unusable, such as a blank, so that must not take a colour.
    colours = colours_of(condition for name, condition in conditions.items() if name not in unusable)
    colours = colours if 1 < len(colours) <= MOST_SWATCHES else {}
    sheet.explain(*swatches(colours))
    return {name: colours.get(condition, DATA) for name, condition in conditions.items()}


def _draw_wells(axes: Axes, places: dict[str, np.ndarray], room: float, *, on_plate: bool) -> None:
    """`room` is a well's width in ems."""
    first, last = np.min(list(places.values()), axis=0), np.max(list(places.values()), axis=0)
    columns, rows = (np.arange(first[axis], last[axis] + 1) for axis in (0, 1))
    axes.set(xlim=(first[0] - 0.5, last[0] + 0.5), ylim=(last[1] + 0.5, first[1] - 0.5), xticks=[], yticks=[])
    axes.vlines(columns[1:] - 0.5, *axes.get_ylim(), color="0.7", linewidth=0.5)
    axes.hlines(rows[1:] - 0.5, *axes.get_xlim(), color="0.7", linewidth=0.5)
    axes.spines[:].set_visible(True)
    if on_plate:
        name_ticks(axes.xaxis, [str(column + 1) for column in columns], columns)
        name_ticks(axes.yaxis, [ROWS[row] for row in rows], rows)
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        return
    for name, (column, row) in places.items():
        axes.text(column, row - 0.48, wrapped(name, 1.1 * room), ha="center", va="top", size="small", clip_on=True)
