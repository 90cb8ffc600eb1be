"""Figures with a mark for each well."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..results.labels import ModelCard
from ..results.posterior import to_tree
from ..results.replicates import cell_line
from .layout import DATA, MODEL, as_text, panels, with_units

_DRAWS = ("chain", "draw")


def replicates(prediction: Any, *, var_names: Sequence[str] | None = None) -> Figure:
    """Each well's data against its 95% interval from `studies.predict`, with a panel for each statistic and time.

    Parameters
    ----------
    var_names : list of str, optional
        By default, every statistic that is one number for a well at a time.
    """
    tree = to_tree(prediction)
    predicted, observed = tree["posterior_predictive"].to_dataset(), tree["observed_data"].to_dataset()
    scalars = [str(n) for n, values in observed.items() if set(values.dims) - {"time_h"} == {"well"}]
    if not scalars or not set(var_names or ()) <= set(scalars):
        raise ValueError(f"This figure shows statistics with one number for each well, and there are {scalars}.")
    shown = [
        (name, where)
        for name in var_names or scalars
        for where in ([{"time_h": t} for t in observed["time_h"].values] if observed[name].ndim > 1 else [{}])
    ]
    figure, grid = panels(len(shown), most_columns=3)
    for axes, (name, where) in zip(grid, shown, strict=True):
        draws = predicted[name].sel(where).dropna("well", how="all")
        seen = observed[name].sel(where).sel(well=draws["well"])
        order = np.argsort(seen.fillna(draws.median(_DRAWS)).to_numpy())
        _intervals(axes, draws.isel(well=order), 0.95)
        axes.plot(seen[order], "x", color=DATA, zorder=3)
        title = with_units(name, seen.attrs.get("units", "")) + "".join(f", {time:g} h" for time in where.values())
        axes.set_title(title, fontsize="medium")
    figure.suptitle("Data (crosses) and predictions (bars: 95%)", fontsize="medium")
    return figure


def well_estimates(result: Any) -> Figure:
    """Each well's own rates and, as a band, those of its population, from `fit` or `compare_conditions`."""
    tree = to_tree(result)
    if "wells" not in tree.children:
        raise ValueError("This result has no estimates by well. Fit two or more wells with a model that mirrors them.")
    wells, rates = tree["wells"].to_dataset(), ModelCard.from_json(tree.attrs["model"]).quantities
    populations = tree["populations" if "populations" in tree.children else "posterior"]
    compared = "condition" in populations.dims
    figure, grid = panels(len(rates))
    figure.set_size_inches(len(rates) * max(3.5, 1 + 0.3 * wells.sizes["well"]), 4)
    for axes, (name, units) in zip(grid, rates.items(), strict=True):
        _intervals(axes, wells[name], 0.9)
        start = 0
        for condition, members in itertools.groupby(
            wells["condition" if compared else "well"].values, None if compared else bool
        ):
            group = populations.sel(condition=condition) if compared else populations
            span = np.array([start - 0.4, (start := start + len(list(members))) - 0.6])
            low, middle, high = np.quantile(cell_line(group)[name], [0.05, 0.5, 0.95])
            axes.hlines(middle, *span, color="tab:orange", linewidth=1)
            axes.fill_between(span, low, high, color="tab:orange", alpha=0.25, linewidth=0)
        axes.set_ylabel(with_units(name, units))
    figure.suptitle("Each well (bars) and the population's median well (bands), 90%", fontsize="medium")
    return figure


def _intervals(axes: Axes, draws: xr.DataArray, share: float) -> None:
    low, middle, high = draws.quantile([(1 - share) / 2, 0.5, (1 + share) / 2], _DRAWS).to_numpy()
    x = np.arange(len(middle))
    axes.vlines(x, low, high, color=MODEL, alpha=0.4, linewidth=6)
    axes.plot(x, middle, "_", color=MODEL, markersize=10)
    axes.set_xticks(x, [as_text(str(name)) for name in draws["well"].values], rotation=60, ha="right", size="small")
