"""Figures of the checks."""

from collections.abc import Iterator
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import binom

from ..checks import calibration, misfit
from .layout import DATA, MODEL, as_text, panels

_BINS = 10


def _by_parameter(figure_axes: list[Axes], verdicts: pd.DataFrame) -> Iterator[tuple[int, Axes]]:
    for index, (axes, (name, verdict)) in enumerate(zip(figure_axes, verdicts["verdict"].items(), strict=True)):
        axes.set_title(f"{as_text(str(name))}: {verdict}", fontsize="medium")
        yield index, axes


def ranks(trials: xr.Dataset) -> Figure:
    """The truth's rank in each posterior. A slope means bias, a U too narrow, and a hump too wide."""
    (figure, grid), shares = panels(trials.sizes["parameter"]), calibration.rank_shares(trials)
    for index, axes in _by_parameter(grid, calibration.ranks(trials)):
        axes.axhspan(*binom.interval(0.99, len(shares), 1 / _BINS), color="0.9")
        axes.hist(shares[:, index], _BINS, range=(0, 1), color=MODEL, histtype="step", linewidth=2)
        axes.set(xlabel="rank of the truth", ylabel="trials")
    return figure


def coverage(trials: xr.Dataset) -> Figure:
    """How often central intervals hold the truth, against how often they claim to. Grey is chance (99%)."""
    (figure, grid), shares = panels(trials.sizes["parameter"]), calibration.rank_shares(trials)
    claimed = np.linspace(0, 1, 51)
    for index, axes in _by_parameter(grid, calibration.coverage(trials)):
        axes.fill_between(claimed, *np.divide(binom.interval(0.99, len(shares), claimed), len(shares)), color="0.9")
        axes.plot(claimed, (abs(shares[:, [index]] - 0.5) <= claimed / 2).mean(axis=0), color=MODEL)
        axes.set(xlabel="claimed", ylabel="covered")
    return figure


def recovery(trials: xr.Dataset) -> Figure:
    """Each posterior's mean and 90% interval against the truth, and the parameter's contraction."""
    (figure, grid), table = panels(trials.sizes["parameter"]), calibration.recovery(trials)
    for index, axes in _by_parameter(grid, table):
        own = trials.isel(parameter=index)
        axes.vlines(own["truth"], *own["draws"].quantile([0.05, 0.95], "draw"), color=MODEL, alpha=0.2, linewidth=0.7)
        axes.plot(own["truth"], own["draws"].mean("draw"), ".", color=MODEL, markersize=3)
        axes.axline((float(own["truth"].mean()),) * 2, slope=1, color=DATA, linewidth=1)
        axes.set(xlabel=f"truth (contraction {table['contraction'].iloc[index]:.2f})", ylabel="estimate")
    return figure


def tolerance(table: pd.DataFrame) -> Figure:
    """What `checks.tolerance` returns: the mean and the 90% interval against the share accepted."""
    names = table.index.unique("parameter")
    figure, grid = panels(len(names))
    for axes, name in zip(grid, names, strict=True):
        own = table.loc[name]
        axes.fill_between(own.index, own["5%"], own["95%"], color=MODEL, alpha=0.3, linewidth=0)
        axes.plot(own.index, own["mean"], "o-", color=MODEL)
        axes.set(title=as_text(name), xlabel="share accepted")
    return figure


def goodness_of_fit(posterior: Any, *, level: float = 0.05) -> Figure:
    """Each statistic's p-value. Red ones are those that the model cannot reproduce."""
    table = misfit.goodness_of_fit(posterior, level=level)[::-1]
    figure, axes = plt.subplots(figsize=(6, 1 + 0.3 * len(table)), layout="constrained")
    axes.scatter(table["p_value"], list(map(as_text, table.index)), c=np.where(table["missed"], "tab:red", MODEL))
    axes.axvline(level, color=DATA, linestyle="--", linewidth=1)
    axes.set(xscale="log", xlabel="p-value")
    return figure
