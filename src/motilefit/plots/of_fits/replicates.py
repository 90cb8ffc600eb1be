"""Figures with a mark for each well."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...results.labels import DRAW_DIMS
from ...results.posterior import to_tree
from ...results.replicates import cell_line
from ...words import in_words, with_units
from ..drawing.colours import DATA, colours_of
from ..drawing.marks import ANY_COLOUR, BAND_ALPHA, MOST_SWATCHES, dot, interval_lines, line, shade, swatches
from ..drawing.quantities import CHOOSE, Quantities, chosen
from ..drawing.sheet import Sheet, open_sheet

_ENDS = [0.025, 0.5, 0.975]


def replicates(prediction: Any, *, var_names: Sequence[str] | None = None, ax: Any = None) -> Figure:
    """Each well's data against its 95% interval from `studies.predict`.

    Parameters
    ----------
    var_names : list of str, optional
        By default, every statistic that is one number for a well at a time.
    ax : Axes, optional
        One for each statistic and time.

    Examples
    --------
    ::

        prediction = mf.studies.predict(posterior, observed, seed=1)
        mf.plots.replicates(prediction, var_names=["cell_count"]).savefig("counts.pdf")
    """
    tree = to_tree(prediction)
    predicted, observed = tree["posterior_predictive"].to_dataset(), tree["observed_data"].to_dataset()
    scalars = [str(n) for n, values in observed.items() if set(values.dims) - {"time_h"} == {"well"}]
    if not scalars:
        raise ValueError("This figure needs a result of studies.predict, with a statistic that is one number a well.")
    shown = [
        (name, where)
        for name in chosen(var_names, scalars)
        for where in ([{"time_h": t} for t in observed["time_h"].values] if observed[name].ndim > 1 else [{}])
        if predicted[name].sel(where).notnull().any()
    ]
    names = observed["well"].to_numpy().astype(str).tolist()
    with open_sheet(len(shown), ax, size=(1.5, _row_height(names)), rows=names, advice=CHOOSE) as sheet:
        colours = _colours(sheet, observed)
        for axes, (name, where) in zip(sheet.panels, shown, strict=True):
            seen = observed[name].sel(where)
            _intervals(axes, predicted[name].sel(where), colours)
            axes.plot(seen, np.arange(len(names)), "x", color=DATA, markersize=4, markeredgewidth=0.9, zorder=3)
            sheet.name_rows(axes, names)
            time = "".join(f" at {time:g} h" for time in where.values())
            sheet.label(axes, with_units(in_words(name) + time, seen.attrs.get("units", "")))
        sheet.explain(dot("data", DATA, "x"), line("predicted median and 95% interval", ANY_COLOUR, marker="o"))
    return sheet.figure


def well_estimates(result: Any, *, var_names: Sequence[str] | None = None, ax: Any = None) -> Figure:
    """Each well's own rates, and those of its population's median well, with 95% intervals.

    The axes span the wells' intervals. That of a population of one or two wells may go on beyond them.

    Parameters
    ----------
    result
        From `fit` or `compare_conditions`.
    var_names : list of str, optional
        By default, every quantity that is reported.
    ax : Axes, optional
        One for each quantity.

    Examples
    --------
    ::

        fitted = mf.fit(mf.ExclusionProcess.like(observed), observed, seed=1)
        mf.plots.well_estimates(fitted).savefig("wells.pdf")
    """
    tree = to_tree(result)
    if "wells" not in tree.children:
        raise ValueError("This result has no estimates by well. Fit two or more wells with a model that mirrors them.")
    wells, quantities = tree["wells"].to_dataset(), Quantities(tree.attrs)
    populations = cell_line(tree["populations" if "populations" in tree.children else "posterior"])
    known = [name for name in quantities.card.quantities if wells[name].notnull().any()]
    shown, names = chosen(var_names, known), wells["well"].to_numpy().astype(str).tolist()
    conditions = wells["condition"].to_numpy().tolist() if "condition" in populations.dims else [""] * len(names)
    with open_sheet(len(shown), ax, size=(1.5, _row_height(names)), rows=names, advice=CHOOSE) as sheet:
        colours = _colours(sheet, wells)
        for axes, name in zip(sheet.panels, shown, strict=True):
            _intervals(axes, wells[name], colours)
            if quantities.suits_log_axis(
                name, wells[name].stack(sample=DRAW_DIMS).transpose("sample", "well").to_numpy()
            ):
                axes.set_xscale("log")
            of_wells = axes.get_xlim()
            for condition, run in itertools.groupby(range(len(names)), conditions.__getitem__):
                rows, draws = list(run), populations[name]
                low, middle, high = np.quantile(draws.sel(condition=condition) if draws.ndim > 2 else draws, _ENDS)
                span, colour = (rows[0] - 0.45, rows[-1] + 0.45), colours[rows[0]]
                axes.vlines(middle, *span, color=colour, linewidth=0.8, zorder=1)
                axes.fill_betweenx(span, low, high, color=colour, alpha=BAND_ALPHA, linewidth=0, zorder=0)
            axes.set_xlim(of_wells)
            sheet.name_rows(axes, names)
            sheet.label(axes, quantities.label(name))
        sheet.explain(
            line("well's median and 95% interval", ANY_COLOUR, marker="o"),
            dot("population's median", ANY_COLOUR, "|", markersize=7),
            shade("population's 95% interval", ANY_COLOUR),
        )
    return sheet.figure


def _row_height(names: list[str]) -> float:
    return float(np.clip(1.2 / len(names), 0, 0.4))


def _colours(sheet: Sheet, wells: xr.Dataset) -> list[str]:
    """Each well's, which is that of its condition."""
    conditions = wells["condition"].to_numpy().tolist() if "condition" in wells else [""] * wells.sizes["well"]
    if 1 < len(colours := colours_of(conditions)) <= MOST_SWATCHES:
        sheet.explain(*swatches(colours))
    return [colours[condition] for condition in conditions]


def _intervals(axes: Axes, draws: xr.DataArray, colours: list[str]) -> None:
    low, middle, high = np.quantile(draws.transpose(*DRAW_DIMS, "well"), _ENDS, axis=(0, 1))
    interval_lines(axes, low, middle, high, colours)
