"""Figures that compare designs."""

import json
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...words import in_words
from ..drawing.colours import ALERT, DATA, MODEL, colours_of, ramp
from ..drawing.marks import dot, line, side_by_side, swatches
from ..drawing.quantities import Quantities
from ..drawing.sheet import Sheet, open_sheet

_GAIN = "information gain (nats)"
_BAR = 0.07  # inches


def gains(ranking: pd.DataFrame, *, parameter: str | None = None, ax: Any = None) -> Figure:
    """The information that each single statistic gives in each design.

    Parameters
    ----------
    ranking : DataFrame
        From `compare_designs`.
    parameter : str, optional
        Show the gain for this parameter or rate alone. By default it is the joint gain, with its standard error.
    ax : Axes, optional

    Examples
    --------
    ::

        designs = {"scratch": mf.ExclusionProcess(seeded_rows=6), "uniform": mf.ExclusionProcess(seeded_rows=24)}
        ranking = mf.compare_designs(designs, seed=1)
        mf.plots.gains(ranking, parameter="diffusivity").savefig("gains.pdf")
    """
    quantities, column, label = Quantities(ranking.attrs), "gain", _GAIN
    if parameter is not None:
        known = {name.removeprefix("gain_"): name for name in ranking if name.startswith("gain_")}
        known |= {quantities.card.physical(name)[0]: column for name, column in known.items()}
        if parameter not in known:
            raise ValueError(f"parameter is {parameter!r}, but it must be one of {list(known)}.")
        column, words = known[parameter], quantities.words(quantities.card.physical(parameter)[0])
        label = f"information gain on {words} (nats)"
    singles = ranking[ranking["size"] == 1]
    order, designs = _in_order(singles, "statistics", "statistics"), _in_order(singles, "design", "designs")
    lengths, errors = (singles[name].unstack("design").loc[order, designs] for name in (column, "standard_error"))
    names, colours = [in_words(name) for name in order], colours_of(_given(ranking, "designs"))
    with open_sheet(1, ax, size=(1.8 if len(designs) < 4 else 3, _BAR * (len(designs) + 1)), rows=names) as sheet:
        own = {str(design): colours[str(design)] for design in designs}
        _bars(sheet, sheet.panels[0], lengths, errors if parameter is None else None, own)
        sheet.name_rows(sheet.panels[0], names)
        sheet.label(sheet.panels[0], label)
    return sheet.figure


def best_sets(ranking: pd.DataFrame, *, ax: Any = None) -> Figure:
    """The information that each design's best one, two and three statistics give, with tracks and without.

    Parameters
    ----------
    ranking : DataFrame
        From `compare_designs`. Its rows in which `best` is true name the statistics.
    ax : Axes, optional
        Two of them, or one if all of the best sets need tracks, or none does.

    Examples
    --------
    ::

        designs = {"scratch": mf.ExclusionProcess(seeded_rows=6), "uniform": mf.ExclusionProcess(seeded_rows=24)}
        ranking = mf.compare_designs(designs, seed=1)
        mf.plots.best_sets(ranking).savefig("best_sets.pdf")
    """
    best, designs = ranking[ranking["best"]].droplevel("statistics"), _in_order(ranking, "design", "designs")
    kinds, sizes = list(best.groupby("tracks")), sorted(set(best["size"]))
    colours = {f"{size} statistic{'s' * (size != 1)}": own for size, own in zip(sizes, ramp(len(sizes)), strict=True)}
    height = max(_BAR * (len(sizes) + 1), 0.9 / len(designs))
    with open_sheet(len(kinds), ax, size=(1.8, height), rows=designs) as sheet:
        for axes, (tracked, rows) in zip(sheet.panels, kinds, strict=True):
            table = rows.pivot(columns="size").reindex(designs)
            lengths, errors = (table[name].reindex(columns=sizes) for name in ("gain", "standard_error"))
            _bars(sheet, axes, lengths, errors, colours)
            sheet.label(axes, title="with tracks" if tracked else "without tracks")
        sheet.label_alike(_GAIN, "", same="x")
        for axes in sheet.panels:
            sheet.name_rows(axes, designs)
    return sheet.figure


def design_front(front: pd.DataFrame, *, ax: Any = None) -> Figure:
    """What each cost buys: the information, and each rate's precision, which is half of its 90% interval.

    Parameters
    ----------
    front : DataFrame
        From `studies.optimise_design`.
    ax : Axes, optional
        One for the information, and one for each rate.

    Examples
    --------
    ::

        designs = mf.studies.optimise_design({"diffusivity": 300, "proliferation_rate": 0.04}, seed=1)
        mf.plots.design_front(designs).savefig("designs.pdf")
    """
    shown = {_GAIN: front["gain"]} | {
        f"precision of {in_words(name.removesuffix('_precision'))} (± %)": 100 * front[name]
        for name in front
        if name.endswith("_precision")
    }
    with open_sheet(len(shown), ax) as sheet:
        for axes, (label, values) in zip(sheet.panels, shown.items(), strict=True):
            axes.step(front["cost"], values, where="post", color="0.7")
            for tracked, colour, marker in ((False, MODEL, "o"), (True, ALERT, "s")):
                if (own := (front["tracked_cells"] > 0) == tracked).any():
                    axes.plot(front["cost"][own], values[own], marker, color=colour)
                    sheet.explain(dot(f"design {'with' if tracked else 'without'} tracks", colour, marker))
            axes.set(xscale="log", ylim=(0, None))
            sheet.label(axes, "cost", label)
        sheet.explain(line("most informative design within the cost", "0.7"))
    return sheet.figure


def _given(ranking: pd.DataFrame, setting: str) -> list[str]:
    return list(json.loads(ranking.attrs["settings"])[setting])


def _in_order(ranking: pd.DataFrame, level: str, setting: str) -> list[str]:
    """The labels of the rows at hand, in the order in which the user gave them."""
    given = _given(ranking, setting)
    return sorted(ranking.index.unique(level), key=lambda label: given.index(str(label)))


def _bars(sheet: Sheet, axes: Axes, lengths: pd.DataFrame, errors: Any, colours: dict[str, str]) -> None:
    """A group for each row, with a bar for each column. `colours` are in the order of the columns."""
    for number, (column, colour) in enumerate(zip(lengths, colours.values(), strict=True)):
        rows, error = (
            np.arange(len(lengths)) + side_by_side(number, len(colours)),
            None if errors is None else errors[column],
        )
        axes.barh(rows, lengths[column], 0.8 / len(colours), xerr=error, color=colour, error_kw={"linewidth": 0.6})
    sheet.explain(*swatches(colours), *[line("standard error", DATA, lw=0.6)] * (errors is not None))
