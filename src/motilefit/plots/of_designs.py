"""Figures that compare designs."""

import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .layout import MODEL, as_text, panels


def gains(ranking: pd.DataFrame, *, parameter: str | None = None) -> Figure:
    """The gain of each single statistic in each design, from `compare_designs`.

    Parameters
    ----------
    parameter : str, optional
        Show the gain for this parameter alone. By default it is the joint gain, with its standard error.
    """
    column = "gain" if parameter is None else f"gain_{parameter}"
    if column not in ranking:
        known = [name.removeprefix("gain_") for name in ranking if name.startswith("gain_")]
        raise ValueError(f"parameter is {parameter!r}, but it must be one of {known}.")
    singles = ranking[ranking["size"] == 1]
    order = _in_order(singles, "statistics", "statistics")
    heights, errors = (
        singles[name].unstack("design").loc[order, _in_order(singles, "design", "designs")]
        for name in (column, "standard_error")
    )
    figure, axes = plt.subplots(figsize=(max(6, 2 + 0.2 * heights.size), 4.2), layout="constrained")
    _bars(axes, heights, errors * (parameter is None))
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure


def best_sets(ranking: pd.DataFrame) -> Figure:
    """Each design's best one, two and three statistics, with tracks and without, from `compare_designs`."""
    best, designs = ranking[ranking["best"]].droplevel("statistics"), _in_order(ranking, "design", "designs")
    kinds = list(best.groupby("tracks"))
    figure, grid = plt.subplots(
        len(kinds), squeeze=False, sharex=True, sharey=True, layout="constrained",
        figsize=(max(6, 2 + 0.7 * len(designs)), 2 + 2.2 * len(kinds)),
    )  # fmt: skip
    for axes, (tracked, rows) in zip(grid.flat, kinds, strict=True):
        table = rows.pivot(columns="size").reindex(designs)
        table = table.rename(columns=lambda size: f"{size} statistic{'s' * (size != 1)}", level="size")
        _bars(axes, table["gain"], table["standard_error"])
        axes.set_title("with tracks" if tracked else "without tracks", fontsize="medium")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False)
    return figure


def design_front(front: pd.DataFrame) -> Figure:
    """What each cost buys, from `studies.optimise_design`: the gain, and the precision of each rate."""
    errors = [name for name in front if name.endswith("_precision")]
    figure, grid = panels(1 + len(errors))
    for axes, name in zip(grid, ["gain", *errors], strict=True):
        values = front[name] * (1 if name == "gain" else 100)
        axes.step(front["cost"], values, where="post", color="0.7", linewidth=1)
        for tracked, colour, label in ((False, MODEL, "no tracks"), (True, "tab:orange", "tracks")):
            own = (front["tracked_cells"] > 0) == tracked
            axes.plot(front["cost"][own], values[own], "o", color=colour, markersize=4, label=label)
        axes.set(xlabel="cost", xscale="log", ylim=(0, None))
        axes.set_ylabel("gain (nats)" if name == "gain" else f"{name.removesuffix('_precision')} (± %)")
    grid[0].legend(fontsize="small", frameon=False)
    return figure


def _in_order(ranking: pd.DataFrame, level: str, setting: str) -> list[str]:
    """The labels of the rows at hand, in the order in which the user gave them."""
    given = list(json.loads(ranking.attrs["settings"])[setting])
    return sorted(ranking.index.unique(level), key=lambda label: given.index(str(label)))


def _bars(axes: Axes, heights: pd.DataFrame, errors: pd.DataFrame) -> None:
    x, width = np.arange(len(heights)), 0.8 / heights.shape[1]
    for number, name in enumerate(heights):
        place = x - 0.4 + (number + 0.5) * width
        axes.bar(place, heights[name], width, yerr=errors[name], label=as_text(str(name)), error_kw={"lw": 0.8})
    axes.set_xticks(x, [as_text(str(label)) for label in heights.index], rotation=35, ha="right")
    axes.set_ylabel("gain (nats)")
