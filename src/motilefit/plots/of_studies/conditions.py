"""The data of a comparison of conditions, by replicate."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from ...results.effects import comparison_tree
from ...studies.summary import summary
from ..drawing.colours import DATA
from ..drawing.marks import ANY_COLOUR, dot, line, side_by_side
from ..drawing.quantities import CHOOSE, Quantities
from ..drawing.sheet import Sheet, open_sheet
from .effects import condition_colours, quantities_to_show

_MARKERS = "os^Dv<>PXp"
#: The lines that pair the replicates of more conditions than this would only hide their means.
_MOST_JOINED = 8


def conditions(effects: Any, *, var_names: Sequence[str] | None = None, ax: Any = None) -> Figure:
    """Every cell or well by condition, with the replicates side by side and their means marked: a SuperPlot.

    Lines join the means of a replicate that appears in several conditions. A quantity that no single track has, such
    as the motility coefficient, is shown by movie.

    Parameters
    ----------
    effects
        From `compare_conditions`.
    var_names : list of str, optional
        The quantities to show. By default, all of a model's, or the main ones of tracks.
    ax : Axes, optional
        One for each quantity.

    Examples
    --------
    ::

        effects = mf.compare_conditions(observed, control="untreated", seed=1)
        mf.plots.conditions(effects).savefig("conditions.pdf")

    References
    ----------
    Lord, Velle, Mullins & Fritz-Laylin (2020). SuperPlots. Journal of Cell Biology 219, e202001064.
    """
    tree = comparison_tree(effects)
    means, quantities, colours = tree["replicates"].to_dataset(), Quantities(tree.attrs), condition_colours(tree)
    order = sorted(colours, key=lambda name: name != quantities.settings["control"])
    known = [str(name) for name, values in means.items() if values.notnull().any()]
    if var_names is None:  # the wells' values of a quantity that could not be compared are mostly its prior's
        compared = set(summary(effects).dropna(subset="estimate")["quantity"])
        known = [name for name in known if name in compared] or known
    names, palette = quantities_to_show(var_names, known), to_rgba_array([colours[name] for name in order])
    width = max(0.7 + 0.15 * len(order), min(0.7 + 0.4 * len(order), 3.5), 1.75)
    with open_sheet(len(names), ax, size=(width, 2), advice=CHOOSE) as sheet:
        for axes, name in zip(sheet.panels, names, strict=True):
            kind, values = _smallest(tree, name)
            own, points = _table(means[name], order), _table(values, order)
            own["x"] = own["column"] + _shifts(own)
            if len(points) > len(own):  # or each would only repeat its replicate's mean
                _draw_points(axes, points, own, palette)
                sheet.explain(dot(f"one {kind}", ANY_COLOUR, ".", alpha=0.6, markeredgewidth=0, markersize=5))
            _draw_means(sheet, axes, own, palette)
            if quantities.varies_by_factors(name) and (pd.concat([points, own])["value"].dropna() > 0).all():
                axes.set_yscale("log")
            sheet.name_columns(axes, order)
            sheet.label(axes, y=quantities.label(name, means[name].attrs["units"]))
    return sheet.figure


def _smallest(tree: xr.DataTree, name: str) -> tuple[str, xr.DataArray]:
    """What the smallest things that have a quantity are, and their values."""
    groups = {kind: tree[f"{kind}s"].to_dataset() for kind in ("cell", "movie", "well") if f"{kind}s" in tree.children}
    kind, values = next((kind, group[name]) for kind, group in groups.items() if name in group)
    return kind, values.median(("chain", "draw")) if "draw" in values.dims else values


def _table(values: xr.DataArray, order: list[str]) -> pd.DataFrame:
    replicate = values["replicate"].to_numpy() if "replicate" in values.coords else ""
    column = pd.Index(order).get_indexer(values["condition"].to_numpy())
    return pd.DataFrame({"column": column, "replicate": replicate, "value": values.to_numpy()})


def _shifts(means: pd.DataFrame) -> Any:
    """A condition's replicates lie side by side, in the same order in every condition."""
    ordered = means.iloc[np.argsort(pd.factorize(means["replicate"])[0], kind="stable")].groupby("column")["value"]
    return side_by_side(ordered.cumcount(), ordered.transform("size"), 0.7)


def _draw_points(axes: Axes, points: pd.DataFrame, means: pd.DataFrame, palette: np.ndarray) -> None:
    """Each lies in a strip around its replicate's mean. Steps of the golden ratio fill the strip evenly."""
    strips = means.groupby(["column", "replicate"])["x"].agg(middle="mean", means="size")
    points = points.join(strips, on=["column", "replicate"])
    width = 0.55 * points["means"].fillna(1) / points["column"].map(means["column"].value_counts())
    x = points["middle"].fillna(points["column"]) + width * (np.arange(len(points)) * (np.sqrt(5) - 1) / 2 % 1 - 0.5)
    size, alpha = (2, 0.4) if len(points) > 20 * len(palette) else (7, 0.6)
    axes.scatter(x, points["value"], size, palette[points["column"]], alpha=alpha, linewidths=0)


def _draw_means(sheet: Sheet, axes: Axes, means: pd.DataFrame, palette: np.ndarray) -> None:
    replicates = means["replicate"].unique().tolist()
    are_named = any(replicates) and len(replicates) <= len(_MARKERS)
    for number, replicate in enumerate(replicates):
        own, marker = means[means["replicate"] == replicate].sort_values("x"), _MARKERS[number if are_named else 0]
        options: dict[str, Any] = {"edgecolors": DATA, "linewidths": 0.5, "zorder": 3}
        axes.scatter(
            own["x"], own["value"], 18 if len(palette) <= 16 else 9, palette[own["column"]], marker=marker, **options
        )
        label = f"mean of replicate {replicate}" if are_named else "mean of a replicate"
        sheet.explain(dot(label, "white", marker, markeredgecolor=DATA, markersize=4))
    for replicate, own in means.sort_values("x").groupby("replicate"):
        if replicate and len(own) > 1 and len(palette) <= _MOST_JOINED:
            axes.plot(own["x"], own["value"], color=ANY_COLOUR, linewidth=0.5)
            sheet.explain(line("same replicate", ANY_COLOUR, lw=0.5))
