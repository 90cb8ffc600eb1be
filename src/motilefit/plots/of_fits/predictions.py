"""The posterior predictive check of each statistic."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...words import axis_in_words, in_words, with_units
from ..drawing.colours import DATA, colours_in_turn, colours_of_times
from ..drawing.marks import (
    PREDICTED,
    data_dots,
    histogram,
    interval_bars,
    line,
    prediction,
    prediction_entries,
    shade,
    side_by_side,
)
from ..drawing.quantities import CHOOSE, chosen
from ..drawing.sheet import Sheet, legend, open_sheet
from ..drawing.text import width_of
from ..drawing.ticks import whole_ticks
from .posteriors import of_condition

_MOST_IN_A_LEGEND = 8


def predictions(
    posterior: Any, *, condition: str | None = None, var_names: Sequence[str] | None = None, ax: Any = None
) -> Figure:
    """Each observed statistic against what the fitted model predicts for it.

    Parameters
    ----------
    condition : str, optional
        The one to show, if the fit had several.
    var_names : list of str, optional
        The names of the statistics to show. By default, all that were fitted.
    ax : Axes, optional
        One for each statistic.

    Examples
    --------
    ::

        posterior = mf.fit(model, observed, seed=1)
        mf.plots.predictions(posterior).savefig("statistics.pdf")
    """
    tree, colour = of_condition(posterior, condition)
    seen = tree["observed_data"].to_dataset()
    names = chosen(var_names, [str(name) for name, values in seen.items() if values.notnull().any()])
    with open_sheet(len(names), ax, size=(2.4, 1.7), advice=CHOOSE) as sheet:
        for axes, name in zip(sheet.panels, names, strict=True):
            predicted = tree["posterior_predictive"][name].to_numpy().reshape(-1, *seen[name].shape)
            (_draw_number if seen[name].size == 1 else _draw_array)(sheet, axes, seen[name], predicted, colour)
    return sheet.figure


def _label(observed: xr.DataArray) -> str:
    return with_units(in_words(str(observed.name)), observed.attrs.get("units", ""))


def _draw_number(sheet: Sheet, axes: Axes, observed: xr.DataArray, predicted: np.ndarray, colour: str) -> None:
    histogram(axes, predicted.ravel(), color=colour, alpha=0.6, fill=True)
    axes.axvline(observed.item(), color=DATA, linestyle="--")
    sheet.label(axes, _label(observed), "density")
    sheet.explain(line("observed value", DATA, "--"), shade("predicted values", colour, 0.6))


def _draw_array(sheet: Sheet, axes: Axes, observed: xr.DataArray, predicted: np.ndarray, colour: str) -> None:
    """The last axis runs along x, and each place along the others is a series."""
    kept = observed.notnull().any(observed.dims[:-1]).to_numpy()
    observed, predicted = observed[..., kept], predicted[..., kept]
    *others, (along, x) = (
        axis_in_words(str(observed.name), str(dim), observed[dim].to_numpy().tolist()) for dim in observed.dims
    )
    series = _series(observed, others, colour)
    seen, predicted = observed.to_numpy().reshape(-1, len(x)), predicted.reshape(len(predicted), -1, len(x))
    are_names = isinstance(x[0], str) or len(x) <= 2  # a line through two points would suggest more than they say
    for number, (_, own) in enumerate(series):
        values, draws = seen[number], predicted[:, number]
        known = np.isfinite(draws).any(axis=0)
        if not known.any():
            continue
        if are_names:
            places = np.flatnonzero(known) + side_by_side(number, len(series), 0.7)
            interval_bars(axes, places, np.nanquantile(draws[:, known], PREDICTED, axis=0), own, 0.6 / len(series))
            data_dots(axes, places, values[known], own)
        else:
            prediction(axes, np.array(x)[known], draws[:, known], values[known], own)
    if are_names:
        sheet.name_columns(axes, [label if isinstance(label, str) else f"{label:g}" for label in x])
    elif (np.mod(x, 1) == 0).all():
        whole_ticks(axes.xaxis)
    sheet.label(axes, along, _label(observed))
    sheet.explain(*prediction_entries())
    entries = [shade(name, own, 1) for name, own in series if name]
    if observed.dims[:-1] == ("time_h",):
        sheet.explain(*entries)
    elif 0 < len(entries) <= _MOST_IN_A_LEGEND:
        (low, high), widest = axes.get_ylim(), max(width_of(name) for name, _ in series)
        columns = max(int(sheet.room(axes)[0] / (widest + 2.5)), 1)
        axes.set_ylim(low, high + 0.13 * (high - low) * np.ceil(len(entries) / columns))  # room for the legend
        legend(axes, entries, loc="upper center", ncols=columns, borderaxespad=0)


def _series(observed: xr.DataArray, others: list[tuple[str, list[Any]]], colour: str) -> list[tuple[str, str]]:
    """The name and the colour of each."""
    if observed.dims[:-1] == ("time_h",):
        colours = colours_of_times(others[0][1])
        return [(f"{time:g} h", colours[time]) for time in others[0][1]]
    named = [[label if isinstance(label, str) else f"{words} {label:g}" for label in own] for words, own in others]
    names = [", ".join(labels) for labels in itertools.product(*named)]
    return list(zip(names, colours_in_turn(len(names)) if others else [colour], strict=True))
