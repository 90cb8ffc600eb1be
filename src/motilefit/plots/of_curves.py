"""Figures of curves against their fitted model."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..data.curves.curves import Curves
from ..data.curves.measures import MEASURES
from ..models.interface import ModelInterface
from ..results.posterior import to_tree
from ..stats.of_curves import Measured
from ..studies.fitting.wells import by_condition
from ..studies.predicting.of_curves import measures_of
from ..studies.predicting.prediction import predict
from .layout import as_text, band, panels

_MOST_TIMES = 5


def curves(
    posterior: Any,
    observed: Curves,
    measure: str | None = None,
    *,
    model: ModelInterface | None = None,
    draws: int = 200,
    seed: int | None = None,
    workers: int | None = None,
    progress: bool = True,
) -> Figure:
    """Each well's curve against the fitted model, with a panel for each condition, or for each well of a profile.

    A band holds 90% of the curves that the model simulates from the well's first image, errors included. `observed`
    may go on for longer than the curves that were fitted.

    Parameters
    ----------
    measure : str, optional
        One of `observed.measures` or `observed.profiles`. By default, the first.
    model, draws, seed, workers, progress
        As for `studies.predict`.
    """
    if not isinstance(observed, Curves):
        raise TypeError(f"This figure needs Curves from read_curves, but got {type(observed).__name__}.")
    unusable, having = observed.unusable(), dict[tuple[str, bool], list[int]]()
    for number, name in enumerate(observed.names):
        for entry in measures_of(observed.take([number])) if name not in unusable else ():
            having.setdefault((entry.measure, entry.profile), []).append(number)
    if (shown := next((key for key in having if measure in (None, key[0])), None)) is None:
        raise ValueError(f"measure is {measure!r}, but it must be one of {[name for name, _ in having]}.")
    entry, wells = Measured(shown[0], profile=shown[1]), observed.take(having[shown])
    options: dict[str, Any] = {"model": model, "draws": draws, "seed": seed, "workers": workers, "progress": progress}
    tree = to_tree(predict(posterior, wells, statistics=[entry], **options))
    predicted = tree["posterior_predictive"][entry.name].stack(sample=("chain", "draw")).transpose("sample", ...)

    groups = {n: (n,) for n in wells.names} if entry.profile else {k: v.names for k, v in by_condition(wells).items()}
    figure, grid = panels(len(groups), most_columns=4 if len(groups) <= 16 else 6)
    for axes, (title, names) in zip(grid, groups.items(), strict=True):
        own, seen = predicted.sel(well=list(names)), tree["observed_data"][entry.name].sel(well=list(names))
        (_draw_profile if entry.profile else _draw_wells)(axes, own, seen)
        axes.set_title(as_text(title), fontsize="medium")
        axes.sharey(grid[0])
    figure.supxlabel("position (µm)" if entry.profile else "time (h)", fontsize="medium")
    figure.supylabel(MEASURES[entry.measure].label, fontsize="medium")
    colours = "time" if entry.profile else "well"
    figure.suptitle(f"Data (dots) and the fitted model (bands: 90%), by {colours}", fontsize="medium")
    return figure


def _draw_wells(axes: Axes, predicted: Any, seen: Any) -> None:
    for number in range(seen.sizes["well"]):
        _draw(axes, predicted.isel(well=number), seen.isel(well=number), "time_h", number, "")
    for shade in axes.collections:  # so that many wells do not hide one another
        shade.set_alpha(0.3 / np.sqrt(seen.sizes["well"]))


def _draw_profile(axes: Axes, predicted: Any, seen: Any) -> None:
    times = seen.dropna("time_h", how="all")["time_h"].to_numpy()
    for number, time in enumerate(times[np.unique(np.linspace(0, len(times) - 1, _MOST_TIMES).round().astype(int))]):
        own, data = (values.isel(well=0).sel(time_h=time) for values in (predicted, seen))
        _draw(axes, own, data, "position_um", number, f"{time:g} h")
    if axes is axes.figure.axes[0]:
        axes.legend(fontsize="x-small", frameon=False)


def _draw(axes: Axes, predicted: xr.DataArray, seen: xr.DataArray, along: str, number: int, label: str) -> None:
    predicted = predicted.dropna(along, how="all")
    x = predicted[along].to_numpy()
    band(axes, x, predicted.to_numpy(), seen.sel({along: x}).to_numpy(), f"C{number % 10}", label)
    axes.lines[-1].set(markersize=2.5, markeredgewidth=0)
