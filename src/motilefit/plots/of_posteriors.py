"""Figures of a posterior."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import gaussian_kde

from ..results.labels import ModelCard
from ..results.posterior import to_tree
from ..results.replicates import cell_line
from .layout import DATA, MODEL, as_text, band, panels, with_units


def joint(
    posterior: Any,
    *,
    condition: str | None = None,
    var_names: Sequence[str] | None = None,
    truth: Mapping[str, float] | None = None,
) -> Figure:
    """The joint posterior: each parameter with its 90% interval, and each pair with 50% and 90% contours.

    Draws that lie beyond a 90% interval by more than its own width are left out.

    Parameters
    ----------
    condition : str, optional
        The one to show, if the fit had several.
    var_names : list of str, optional
        By default every quantity that is reported, in physical units where the model has them.
    truth : dict, optional
        Values to mark, of parameters or of their rates.
    """
    tree = _of_condition(posterior, condition)
    card = ModelCard.from_json(tree.attrs["model"])
    group, names = tree["posterior"] if var_names else cell_line(tree["posterior"]), list(var_names or card.quantities)
    names = [name for name in names if np.isfinite(group[name]).all()]
    marks = dict(truth or {})
    for name, rate in card.rates.items():
        if rate.parameter in marks:
            marks.setdefault(name, marks[rate.parameter] * rate.factor)
        elif name in marks:
            marks[rate.parameter] = marks[name] / rate.factor
    draws, size = [group[name].to_numpy().ravel() for name in names], 1 + 2.7 * len(names)
    figure, grid = plt.subplots(
        len(names), len(names), figsize=(size, size), sharex="col", squeeze=False, layout="constrained"
    )
    for (row, column), axes in np.ndenumerate(grid):
        if column > row:
            axes.remove()
            continue
        if column == row:
            _marginal(axes, draws[row])
        else:
            _pair(axes, draws[column], draws[row])
            if names[row] in marks:
                axes.axhline(marks[names[row]], color=DATA, linestyle="--", linewidth=1)
        if names[column] in marks:
            axes.axvline(marks[names[column]], color=DATA, linestyle="--", linewidth=1)
        axes.locator_params(axis="x", nbins=4)
    for index, name in enumerate(names):
        grid[-1, index].set_xlabel(label := with_units(name, group[name].attrs.get("units", "")))
        if index:
            grid[index, 0].set_ylabel(label)
    if "wells" in tree.children and not var_names:
        figure.suptitle("The cell line's median well", fontsize="medium")
    return figure


def _of_condition(posterior: Any, condition: str | None) -> Any:
    tree = to_tree(posterior)
    names = tree["posterior"]["condition"].to_numpy().tolist() if "condition" in tree["posterior"].dims else [None]
    if condition not in names:
        advice = f"Pass condition=, as one of {names}." if names != [None] else "This fit has only one."
        raise ValueError(f"The figure shows one condition, but condition is {condition!r}. {advice}")
    return tree.map_over_datasets(lambda own: own.sel(condition=condition) if "condition" in own.dims else own)


def _is_shown(draws: np.ndarray) -> np.ndarray:
    """A population of few wells has tails so long that they would leave no room for the rest."""
    low, high = np.quantile(draws, [0.05, 0.95])
    return np.asarray(~((draws < 2 * low - high) | (draws > 2 * high - low)))


def _marginal(axes: Axes, draws: np.ndarray) -> None:
    low, middle, high = np.quantile(draws, [0.05, 0.5, 0.95])
    axes.hist(draws[_is_shown(draws)], bins=30, color=MODEL)
    axes.axvspan(low, high, color=MODEL, alpha=0.15, linewidth=0)
    axes.set_title(f"{middle:.3g} (90%: {low:.3g} to {high:.3g})", fontsize="medium")
    axes.set_yticks([])


def _pair(axes: Axes, x: np.ndarray, y: np.ndarray) -> None:
    x, y = np.array([x, y])[:, _is_shown(x) & _is_shown(y)]
    axes.plot(x, y, ".", color=MODEL, alpha=0.3, markersize=3)
    if x.std() > 0 and y.std() > 0 and abs(np.corrcoef(x, y)[0, 1]) < 0.9999:
        density = gaussian_kde([x, y])
        across, up = np.meshgrid(np.linspace(x.min(), x.max(), 60), np.linspace(y.min(), y.max(), 60))
        heights = density([across.ravel(), up.ravel()]).reshape(across.shape)
        axes.contour(across, up, heights, levels=np.quantile(density([x, y]), [0.1, 0.5]), colors=MODEL)


def predictions(posterior: Any, *, condition: str | None = None, var_names: Sequence[str] | None = None) -> Figure:
    """Each observed statistic against what the fitted model predicts for it.

    Parameters
    ----------
    condition : str, optional
        The one to show, if the fit had several.
    var_names : list of str, optional
        The names of the statistics to show. By default, all that were fitted.
    """
    tree = _of_condition(posterior, condition)
    names = list(var_names or (str(name) for name, seen in tree["observed_data"].items() if seen.notnull().any()))
    figure, grid = panels(len(names))
    for axes, name in zip(grid, names, strict=True):
        observed, predicted = tree["observed_data"][name], tree["posterior_predictive"][name].to_numpy()
        axes.set_title(with_units(name, observed.attrs.get("units", "")), fontsize="medium")
        _statistic(axes, name, xr.DataArray(observed), predicted.reshape(-1, *observed.shape))
    figure.suptitle("Data (dots and black lines) and the model's predictions (bands: 90%)", fontsize="medium")
    return figure


def _statistic(axes: Axes, name: str, observed: xr.DataArray, predicted: np.ndarray) -> None:
    if observed.size == 1:
        axes.hist(predicted[np.isfinite(predicted)], bins=25, color=MODEL, alpha=0.6)
        axes.axvline(observed.item(), color=DATA)
        axes.set_yticks([])
        return
    along = str(observed.dims[-1])
    kept = observed.notnull().any(observed.dims[:-1]).to_numpy() | observed.isnull().all().item()
    observed, predicted = observed[..., kept], predicted[..., kept]
    axes.set_xlabel("time (h)" if along == "time_h" else as_text(along.removeprefix(f"{name}_")))
    x = observed[along].to_numpy()
    if x.dtype.kind not in "if":
        axes.set_xticks(np.arange(len(x)), x, rotation=30, ha="right", fontsize="x-small")
        x = np.arange(len(x))
    elif len(x) <= 10 and (x % 1 == 0).all():
        axes.set_xticks(x)
    if observed.ndim == 1:
        band(axes, x, predicted, observed.to_numpy(), MODEL, "")
        return
    for index, value in enumerate(observed[observed.dims[0]].to_numpy()):
        label = f"{value:g} h" if observed.dims[0] == "time_h" else str(value)
        band(axes, x, predicted[:, index], observed[index].to_numpy(), f"C{index % 10}", label)
    axes.legend(fontsize="small", frameon=False)
