"""Figures of the choice of a model or its parts, and of heterogeneity."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...results.cautions import MISFIT_LEVEL
from ...studies.choice import ModelChoice
from ...studies.finding.evidence import PRIOR_PROBABILITY
from ...studies.finding.result import FoundModel
from ...studies.heterogeneity.variation import Heterogeneity
from ...words import in_words, model_in_words, part_in_words
from ..drawing.colours import ALERT, DATA, MODEL, colours_of
from ..drawing.marks import cumulative, histogram, line, shade
from ..drawing.sheet import Sheet, open_sheet
from ..of_data.tracks import label_of


def model_choice(choice: ModelChoice, *, ax: Any = None) -> Figure:
    """The models' probabilities or misfits, which of them fit, and how well data like these tell the models apart.

    Parameters
    ----------
    ax : Axes, optional
        Two of them.

    Examples
    --------
    ::

        choice = mf.choose_model([mf.Brownian.like(tracks), mf.HomoCRW.like(tracks)], tracks, seed=1)
        mf.plots.model_choice(choice).savefig("choice.pdf")
    """
    order = choice.probabilities.index
    numbers, confusion = [str(rank + 1) for rank in range(len(order))], choice.confusion.loc[order, order].to_numpy()
    names = [f"{number}: {model_in_words(name)}" for name, number in zip(order, numbers, strict=True)]
    tests, rows = choice.goodness_of_fit.loc[order], np.arange(len(order))
    rejected = (tests["p_value"] <= MISFIT_LEVEL).to_numpy()
    values = tests["misfit"].replace(np.inf, np.nan) if choice.withheld else choice.probabilities
    with open_sheet(2, ax, size=(max(1.8, 0.28 * len(names)), max(0.24, 1 / len(names))), rows=names) as sheet:
        left, right = sheet.panels
        errors, colours = tests.get("misfit_error"), np.where(rejected, ALERT, MODEL)
        bars = left.barh(rows, values, 0.7, xerr=errors, color=colours, error_kw={"linewidth": 0.8})
        left.bar_label(
            bars, [f"{value:.3f}" + " ×" * int(bad) for value, bad in zip(values, rejected, strict=True)], padding=2
        )
        for is_rejected in dict.fromkeys(rejected):
            failed = shade(f"× rejected by the test of fit (p ≤ {MISFIT_LEVEL:g})", ALERT, 1)
            sheet.explain(failed if is_rejected else shade("not rejected by the test of fit", MODEL, 1))
        if choice.withheld:
            left.margins(x=0.4)
            sheet.label(left, "misfit (no model can be called probable)")
            sheet.explain(line("standard error", DATA))
        else:
            left.set(xlim=(0, 1.4), xticks=[0, 0.5, 1])
            sheet.label(left, "posterior probability")
        right.imshow(confusion, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        for (row, column), share in np.ndenumerate(confusion):
            right.text(column, row, f"{100 * share:.0f}", ha="center", va="center", c="white" if share > 0.6 else DATA)
        sheet.name_columns(right, numbers)
        sheet.label(right, "model chosen for its simulations (% of each row)")
        for axes in sheet.panels:
            sheet.name_rows(axes, names)
    return sheet.figure


def parts(found: FoundModel, *, ax: Any = None) -> Figure:
    """The probability that each part is needed.

    Parameters
    ----------
    ax : Axes, optional

    Examples
    --------
    ::

        found = mf.find_model(tracks, seed=1)
        mf.plots.parts(found).savefig("parts.pdf")
    """
    probabilities = found.parts.sort_values(ascending=False, kind="stable")
    if probabilities.empty:
        raise ValueError("find_model weighed no parts for these data, so there is nothing to draw. Give it parts=.")
    names = [part_in_words(name) for name in probabilities.index]
    with open_sheet(1, ax, size=(1.8, 0.16), rows=names) as sheet:
        (axes,) = sheet.panels
        bars = axes.barh(np.arange(len(names)), probabilities, 0.7, color=MODEL)
        axes.bar_label(bars, fmt="%.2f", padding=2, bbox={"color": "white", "pad": 0})
        axes.axvline(PRIOR_PROBABILITY, color=DATA, linestyle=":")
        axes.set(xlim=(0, 1.2), xticks=[0, 0.5, 1])
        sheet.name_rows(axes, names)
        sheet.label(axes, "probability that the part is needed")
        sheet.explain(shade("given the data", MODEL, 1), line("before the data", DATA, ":"))
    return sheet.figure


def heterogeneity(result: Heterogeneity, *, ax: Any = None) -> Figure:
    """For speeds and for turns: the test against identical cells, then figure 1 of Read et al. (2016).

    That paper's figure 2, of turn against speed, is the last panel of `motility`.

    Parameters
    ----------
    ax : Axes, optional
        Two rows of four, or of one if the result has no fits of the paper's distributions.

    Examples
    --------
    ::

        variation = mf.heterogeneity(tracks, seed=1)
        mf.plots.heterogeneity(variation).savefig("heterogeneity.pdf")
    """
    columns = 4 if "median_ks" in result.data else 1
    with open_sheet(len(result.tests) * columns, ax, size=(1.75, 1.8)) as sheet:
        sheet.explain(line("data", DATA), shade("identical cells", "0.7", 1))
        for row, (measure, test) in enumerate(result.tests.iterrows()):
            data, (axes, *others) = result.data.sel(measure=measure), sheet.panels[row * columns : (row + 1) * columns]
            histogram(axes, data["share_if_identical"].to_numpy(), color="0.7", fill=True)
            axes.axvline(test["share"], color=DATA)
            label = f"share of the variance of {in_words(str(measure))} between tracks"
            sheet.label(axes, label, "density", f"p = {test['p_value']:.2g}")
            if others:
                _distributions(sheet, others, data, str(measure))
    return sheet.figure


def _distributions(sheet: Sheet, panels: list[Axes], data: xr.Dataset, measure: str) -> None:
    medians, pooled, by_track = panels
    medians.plot(data["observed_medians"], data["quantile"], color=DATA, zorder=3)
    for name, colour in colours_of(data["distribution"].to_numpy().tolist()).items():
        if (fitted := data.sel(distribution=name))["pooled_ks"].notnull().any():
            best = fitted["fitted_medians"][int(np.nanargmin(fitted["pooled_ks"]))]
            medians.plot(best[1:-1], data["quantile"][1:-1], color=colour)
            cumulative(pooled, fitted["pooled_ks"], colour)
            cumulative(by_track, fitted["median_ks"].to_numpy().ravel(), colour)
            sheet.explain(line(in_words(name), colour))
    words = in_words(measure)
    labels = label_of(f"median_{measure}"), f"KS distance of all {words}s", f"KS distance of tracks' median {words}s"
    for axes, label in zip(panels, labels, strict=True):
        sheet.label(axes, label, "cumulative share")
