"""Figures of a comparison of conditions: the data by replicate, the effects, and the response to a dose."""

import json
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from ..data.labels.labelled import listed
from ..results.effects import comparison_tree
from ..results.posterior import to_tree
from ..studies.comparing.doses import dose_curves, table_of
from ..studies.summary import summary
from .layout import DATA, MODEL, as_text, legend, panels, with_units

#: What is shown by default of the many quantities of tracks.
_USUAL = ("speed", "drift_x", "drift_y", "drift_z", "motility_coefficient", "persistence_time")
_MOST_IN_A_LEGEND = 10


def conditions(effects: Any, *, var_names: Sequence[str] | None = None, ax: Any = None) -> Figure:
    """Every cell or well by condition, coloured by replicate, with the replicates' means: a SuperPlot.

    Lines join the means of a replicate that appears in several conditions. A quantity that no single track has, such
    as the motility coefficient, is shown by movie.

    Parameters
    ----------
    effects
        From `compare_conditions`.
    var_names : list of str, optional
        The quantities, with a panel for each.
    ax : matplotlib Axes, or one for each quantity, optional
    """
    tree = comparison_tree(effects)
    means, order = tree["replicates"].to_dataset(), tree["populations"]["condition"].to_numpy().tolist()
    settings = json.loads(tree.attrs["settings"])
    order.sort(key=lambda name: name != settings["control"])
    known = [str(name) for name, values in means.items() if values.notnull().any()]
    if var_names is None:  # the wells' values of a quantity that could not be compared are mostly its prior's
        compared = set(summary(effects).dropna(subset="estimate")["quantity"])
        known = [name for name in known if name in compared] or known
    names, replicates = _chosen(var_names, known), list(dict.fromkeys(means["replicate"].to_numpy().tolist()))
    figure, grid = _axes(ax, len(names), (max(3.3, 1 + 0.45 * len(order)), 3.3))
    for axes, name in zip(grid, names, strict=True):
        points, own = _points(tree, name), _table(means[name], order)
        points = _table(points, order).assign(x=lambda table: table["x"] + _scattered(len(table)))
        for number, replicate in enumerate(replicates):
            colour, shift = _colour(number, len(replicates)), 0.3 * ((number + 0.5) / len(replicates) - 0.5)
            dots, mean = (table[table["replicate"] == replicate].sort_values("x") for table in (points, own))
            size, alpha = (2.5, 0.4) if len(points) > 20 * len(order) else (4, 0.7)
            dots = dots if len(points) > len(own) else dots[:0]  # or each would only repeat its replicate's mean
            axes.plot(dots["x"], dots["value"], "o", color=colour, markeredgewidth=0, markersize=size, alpha=alpha)
            line, label = "o-" if replicate else "o", as_text(replicate)
            axes.plot(mean["x"] + shift, mean["value"], line, color=colour, label=label, lw=0.8, mec=DATA, zorder=3)
        if settings["replicate_scales"][name] == "log" and (points["value"].dropna() > 0).all():
            _log_axis(axes, "y")
        angle, side = (45, "right") if sum(map(len, order)) > 24 else (0, "center")
        axes.set_xticks(range(len(order)), [as_text(label) for label in order], rotation=angle, ha=side)
        axes.set(xlim=(-0.6, len(order) - 0.4), ylabel=_in_words(name, means[name].attrs["units"]))
    if any(replicates) and len(replicates) <= _MOST_IN_A_LEGEND:
        legend(grid[-1], title="replicate", loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def effects(result: Any, *, var_names: Sequence[str] | None = None, level: float = 0.95, ax: Any = None) -> Figure:
    """Each condition's ratio to the control, or its difference, with its interval. Filled dots are `different`.

    The options are those of `plots.conditions`, and the `level` of the intervals.
    """
    table = summary(result, level=level)
    if "different" not in table:
        raise ValueError("Expected the result of compare_conditions.")
    names = _chosen(var_names, table.dropna(subset="low")["quantity"].unique().tolist())
    control = as_text(json.loads(to_tree(result).attrs["settings"])["control"])
    figure, grid = _axes(ax, len(names), (3.6, 1.2 + 0.28 * table["condition"].nunique()))
    for axes, name in zip(grid, names, strict=True):
        rows = table[table["quantity"] == name].reset_index(drop=True)
        is_ratio, different = rows["units"][0] == "ratio", rows["different"].fillna(False).to_numpy(bool)
        axes.axvline(float(is_ratio), color="grey", linewidth=0.8)
        axes.hlines(rows.index, rows["low"], rows["high"], color=MODEL)
        axes.scatter(rows["estimate"], rows.index, c=np.where(different, MODEL, "white"), edgecolors=MODEL, zorder=3)
        for place in rows.index[rows["low"].isna()]:
            axes.text(0.5, place, "not compared", transform=axes.get_yaxis_transform(), ha="center", va="center")
        if is_ratio:
            _log_axis(axes, "x")
        axes.set_yticks(rows.index, [as_text(label) for label in rows["condition"]])
        against = f"ratio to {control}" if is_ratio else f"difference from {control} ({rows['units'][0]})"
        axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=against)
        axes.set_title(_in_words(name, ""), fontsize="medium")
    return figure


def doses(effects: Any, *, var_names: Sequence[str] | None = None, ax: Any = None) -> Figure:
    """The curves of `dose_response` with 95% bands, each condition's estimate, and the half-maximal doses (dashed).

    The options are those of `plots.conditions`.
    """
    table = table_of(curves := dose_curves(effects), 0.95)
    names = _chosen(var_names, table["quantity"].unique().tolist())
    series, (figure, grid) = table["series"].unique().tolist(), _axes(ax, len(names), (4.0, 3.2))
    # A dose of 0 is drawn a step to the left of the lowest.
    lowest = 10 ** np.floor(np.log10(min(curve.doses[1] for curve in curves) / 1.5))
    for curve, half in zip(curves, table["half_maximal_dose"], strict=True):
        if curve.quantity in names:
            axes, colour = grid[names.index(curve.quantity)], _colour(series.index(curve.series), len(series))
            x = np.r_[np.linspace(0, lowest, 20), np.geomspace(lowest, curve.doses[-1], 100)]
            low, middle, high = np.quantile(curve.at(x), [0.025, 0.5, 0.975], axis=0)
            axes.fill_between(x, low, high, color=colour, alpha=0.2, linewidth=0)
            axes.plot(x, middle, color=colour, label=as_text(curve.series))
            low, middle, high = np.quantile(curve.responses, [0.025, 0.5, 0.975], axis=0)
            axes.vlines(curve.doses, low, high, color=colour)
            axes.plot(curve.doses, middle, "o", color=colour, markersize=4)
            axes.vlines(half, 0, 1, transform=axes.get_xaxis_transform(), color=colour, linestyle="--", linewidth=0.8)
            axes.set_xscale("symlog", linthresh=lowest, linscale=0.5)
            axes.xaxis.set_major_formatter(FuncFormatter(_plainly))
            axes.set(xlabel=with_units("dose", curve.dose_unit), ylabel=_in_words(curve.quantity, curve.units))
            axes.set_xlim(-0.3 * lowest, 1.5 * max(each.doses[-1] for each in curves))
    if any(series):
        legend(grid[0])
    return figure


def _chosen(var_names: Sequence[str] | None, known: list[str]) -> list[str]:
    usual = [name for name in known if name in _USUAL] if "turn_speed" in known else known
    names = usual if var_names is None else listed(var_names)
    if not names or not set(names) <= set(known):
        raise ValueError(f"var_names is {var_names!r}, but the quantities that can be shown are {known}.")
    return names


def _axes(ax: Any, count: int, size: tuple[float, float]) -> tuple[Figure, list[Axes]]:
    """The user's axes, or new panels of this size in inches."""
    if ax is None:
        figure, grid = panels(count, most_columns=max(int(13 / size[0]), 1))
        rows, columns = grid[0].get_gridspec().get_geometry()  # type: ignore[union-attr]
        figure.set_size_inches(columns * size[0] + 0.8, rows * size[1])
        return figure, grid
    if len(grid := np.ravel(ax).tolist()) != count:
        raise ValueError(f"There are {count} quantities to show, but ax has {len(grid)} axes. Choose with var_names=.")
    return grid[0].get_figure(root=True), grid


def _points(tree: xr.DataTree, name: str) -> xr.DataArray:
    """The quantity for the smallest things that have it."""
    groups = (tree[group].to_dataset() for group in ("cells", "movies", "wells") if group in tree.children)
    values = next(group[name] for group in groups if name in group)
    return values.median(("chain", "draw")) if "draw" in values.dims else values


def _table(values: xr.DataArray, order: list[str]) -> pd.DataFrame:
    replicate = values["replicate"].to_numpy() if "replicate" in values.coords else ""
    x = pd.Index(order).get_indexer(values["condition"].to_numpy())
    return pd.DataFrame({"x": x, "replicate": replicate, "value": values.to_numpy()})


def _scattered(count: int) -> np.ndarray:
    """Sideways shifts that fill a strip evenly, by the golden ratio."""
    return 0.6 * (np.arange(count) * (np.sqrt(5) - 1) / 2 % 1 - 0.5)


def _colour(number: int, count: int) -> Any:
    return f"C{number}" if count <= 10 else mpl.colormaps["turbo"](number / (count - 1))


def _in_words(name: str, units: str) -> str:
    return with_units(name.replace("drift_", "drift along ").replace("_", " "), units)


def _plainly(value: float, _: int) -> str:
    return f"{value:g}"


def _log_axis(axes: Axes, which: str) -> None:
    """With plain numbers, and enough of them however little the values span."""
    axes.set(**{f"{which}scale": "log"})
    axes.autoscale_view()
    axis = axes.xaxis if which == "x" else axes.yaxis
    span = np.ptp(np.log10(axis.get_view_interval()))
    axis.set_major_locator(LogLocator(subs=(1,) if span > 2.2 else (1, 2, 5) if span > 0.8 else (1, 1.5, 2, 3, 5, 7)))
    if span < 0.5:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(_plainly))
    axis.set_minor_formatter(NullFormatter())
