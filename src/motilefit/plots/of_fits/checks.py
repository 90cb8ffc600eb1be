"""Figures of the checks."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import binom

from ...checks import calibration, misfit
from ...results.cautions import MISFIT_LEVEL
from ...words import in_words
from ..drawing.colours import CHANCE, DATA, MODEL, colours_of
from ..drawing.marks import ANY_COLOUR, band, dot, line, shade, side_by_side, swatches
from ..drawing.quantities import Quantities
from ..drawing.sheet import Sheet, open_sheet

_BINS, _SIZE = 10, (1.75, 1.8)
_BY_CHANCE = "99% range if the posteriors are right"


def _by_parameter(sheet: Sheet, trials: xr.Dataset, verdicts: pd.DataFrame) -> Iterator[tuple[int, Axes]]:
    quantities = Quantities(trials.attrs)
    for index, (axes, (name, verdict)) in enumerate(zip(sheet.panels, verdicts["verdict"].items(), strict=True)):
        words = quantities.words(quantities.card.physical(str(name))[0])
        sheet.label(axes, title=f"{words}: {'calibrated' if verdict == 'ok' else verdict}")
        yield index, axes


def ranks(trials: xr.Dataset, *, ax: Any = None) -> Figure:
    """The truth's rank in each posterior. A slope means bias, a U too narrow, and a hump too wide.

    Parameters
    ----------
    ax : Axes, optional
        One for each parameter.

    Examples
    --------
    ::

        trials = mf.checks.rehearse(mf.reference_table(model, seed=1))
        mf.plots.ranks(trials).savefig("ranks.pdf")
    """
    shares = calibration.rank_shares(trials)
    with open_sheet(trials.sizes["parameter"], ax, size=_SIZE) as sheet:
        for index, axes in _by_parameter(sheet, trials, calibration.ranks(trials)):
            axes.axhspan(*binom.interval(0.99, len(shares), 1 / _BINS), color=CHANCE, linewidth=0)
            axes.hist(shares[:, index], _BINS, range=(0, 1), color=MODEL, histtype="step", linewidth=1.2)
        sheet.label_alike("relative rank of the truth", "trials", same="xy")
        sheet.explain(line("trials", MODEL), shade(_BY_CHANCE, CHANCE, 1))
    return sheet.figure


def coverage(trials: xr.Dataset, *, ax: Any = None) -> Figure:
    """How often central intervals hold the truth, against how often they claim to.

    Parameters
    ----------
    ax : Axes, optional
        One for each parameter.

    Examples
    --------
    ::

        trials = mf.checks.rehearse(mf.reference_table(model, seed=1))
        mf.plots.coverage(trials).savefig("coverage.pdf")
    """
    shares, claimed = calibration.rank_shares(trials), np.linspace(0, 1, 51)
    low, high = np.divide(binom.interval(0.99, len(shares), claimed), len(shares))
    with open_sheet(trials.sizes["parameter"], ax, size=_SIZE) as sheet:
        for index, axes in _by_parameter(sheet, trials, calibration.coverage(trials)):
            band(axes, 100 * claimed, 100 * low, 100 * high, CHANCE, 1)
            axes.plot(100 * claimed, 100 * (abs(shares[:, [index]] - 0.5) <= claimed / 2).mean(axis=0), color=MODEL)
        sheet.label_alike("level of the interval (%)", "intervals that hold the truth (%)", same="xy")
        sheet.explain(line("trials", MODEL), shade(_BY_CHANCE, CHANCE, 1))
    return sheet.figure


def recovery(trials: xr.Dataset, *, ax: Any = None) -> Figure:
    """Each posterior's mean and 90% interval against the truth.

    The contraction is the share of the prior's variance that the data remove.

    Parameters
    ----------
    ax : Axes, optional
        One for each parameter.

    Examples
    --------
    ::

        trials = mf.checks.rehearse(mf.reference_table(model, seed=1))
        mf.plots.recovery(trials).savefig("recovery.pdf")
    """
    table, quantities = calibration.recovery(trials), Quantities(trials.attrs)
    with open_sheet(len(table), ax, size=(2.4, 2.2)) as sheet:
        for index, axes in _by_parameter(sheet, trials, table):
            name, factor = quantities.card.physical(str(table.index[index]))
            own = trials[["truth", "draws"]].isel(parameter=index) * factor
            truth = own["truth"].to_numpy()
            axes.vlines(truth, *own["draws"].quantile([0.05, 0.95], "draw"), color=MODEL, alpha=0.3, linewidth=0.5)
            axes.plot(truth, own["draws"].mean("draw"), ".", color=MODEL, markersize=2)
            axes.plot(*[[truth.min(), truth.max()]] * 2, "--", color=DATA, linewidth=0.7)
            if quantities.suits_log_axis(name, truth):
                axes.set(xscale="log", yscale="log")
            note = f"contraction {table['contraction'].iloc[index]:.2f}"
            axes.text(0.04, 0.98, note, transform=axes.transAxes, va="top", size="small")
            sheet.label(axes, f"true {quantities.label(name)}", f"estimated {quantities.label(name)}")
        sheet.explain(dot("mean", MODEL), line("90% interval", MODEL, alpha=0.4), line("truth", DATA, "--"))
    return sheet.figure


def tolerance(table: pd.DataFrame, *, ax: Any = None) -> Figure:
    """The posterior's mean and 90% interval against the share of a reference table that is accepted.

    Parameters
    ----------
    ax : Axes, optional
        One for each parameter.

    Examples
    --------
    ::

        sensitivity = mf.checks.tolerance(mf.reference_table(model, seed=1), observed)
        mf.plots.tolerance(sensitivity).savefig("tolerance.pdf")
    """
    parameters, quantities = table.index.unique("parameter"), Quantities(table.attrs)
    with open_sheet(len(parameters), ax) as sheet:
        for axes, parameter in zip(sheet.panels, parameters, strict=True):
            name, factor = quantities.card.physical(parameter)
            own = table.loc[parameter, ["5%", "mean", "95%"]] * factor
            band(axes, 100 * own.index, own["5%"], own["95%"], MODEL)
            axes.plot(100 * own.index, own["mean"], "o-", color=MODEL)
            if quantities.suits_log_axis(name, own.to_numpy().ravel()):
                axes.set_yscale("log")
            sheet.label(axes, "simulations accepted (%)", quantities.label(name))
        sheet.explain(line("posterior mean", MODEL, marker="o"), shade("90% interval", MODEL))
    return sheet.figure


def goodness_of_fit(posterior: Any, *, level: float = MISFIT_LEVEL, ax: Any = None) -> Figure:
    """Each statistic's p-value in the test of fit, for each condition. Crosses mark what the model cannot reproduce.

    Parameters
    ----------
    level : float
        That of the test. By default it is 0.01, at which a fit warns.
    ax : Axes, optional

    Examples
    --------
    ::

        posterior = mf.fit(model, observed, seed=1)
        mf.plots.goodness_of_fit(posterior).savefig("test_of_fit.pdf")
    """
    table = misfit.goodness_of_fit(posterior, level=level).reset_index()
    table = table if "condition" in table else table.assign(condition="")
    colours, table = colours_of(table["condition"]), table.dropna(subset="p_value")
    if table.empty:
        raise ValueError("The fit was not tested, since too few of its simulations had all their statistics defined.")
    statistics = pd.Index(table["statistic"].unique())
    names = [in_words(name) for name in statistics]
    with open_sheet(
        1, ax, size=(2 if len(colours) < 8 else 4, min(0.1 + 0.04 * len(colours), 0.6)), rows=names
    ) as sheet:
        (axes,) = sheet.panels
        sheet.explain(*swatches(colours))
        shifts = {name: side_by_side(number, len(colours), 0.7) for number, name in enumerate(colours)}
        for missed, own in table.groupby("missed"):
            label, marker = ("not reproduced", "X") if missed else ("reproduced", "o")
            rows = statistics.get_indexer(own["statistic"]) + own["condition"].map(shifts)
            axes.scatter(
                own["p_value"], rows, 28 if missed else 14, own["condition"].map(colours), marker=marker, linewidths=0
            )
            sheet.explain(dot(label, ANY_COLOUR if len(colours) > 1 else MODEL, marker, ms=5, markeredgewidth=0))
        axes.axvline(level, color=DATA, linestyle="--", linewidth=0.8)
        axes.set(xscale="log", xlim=(min(level, table["p_value"].min()) / 2, 1.3))
        sheet.name_rows(axes, names)
        sheet.label(axes, "p-value of the test of fit")
        sheet.explain(line(f"level of the test, {level:g}", DATA, "--"))
    return sheet.figure
