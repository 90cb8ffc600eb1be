"""Figures of curves against their fitted model."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...data.curves.curves import Curves
from ...data.curves.measures import MEASURES
from ...models.interface import ModelInterface
from ...results.posterior import to_tree
from ...stats.of_curves import Measured
from ...studies.fitting.wells import condition_names
from ...studies.predicting.of_curves import measures_of
from ...studies.predicting.prediction import predict
from ..drawing.colours import PALETTE, colours_of, colours_of_times
from ..drawing.marks import BAND_ALPHA, prediction, prediction_entries, shade, swatches
from ..drawing.sheet import Sheet, open_sheet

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
    ax: Any = None,
) -> Figure:
    """Each well's curve against the fitted model.

    A band holds 90% of the curves that the model simulates from the well's first image, errors included. `observed`
    may go on for longer than the curves that were fitted.

    Parameters
    ----------
    measure : str, optional
        One of `observed.measures` or `observed.profiles`. By default, the first.
    model, draws, seed, workers, progress
        As for `studies.predict`.
    ax : Axes, optional
        One for each condition or, for a profile, for each well.

    Examples
    --------
    ::

        curves = mf.read_curves("plate.txt", layout="layout.csv", cell_diameter=20)
        fitted = mf.fit(mf.ExclusionProcess.like(curves), curves, seed=1)
        mf.plots.curves(fitted, curves).savefig("curves.pdf")
    """
    if not isinstance(observed, Curves):
        raise TypeError(f"This figure needs Curves from read_curves, but got {type(observed).__name__}.")
    unusable, having = observed.unusable(), dict[tuple[str, bool], list[int]]()
    for number, name in enumerate(observed.names):
        for entry in measures_of(observed.take([number])) if name not in unusable else ():
            having.setdefault((entry.measure, entry.profile), []).append(number)
    if (shown := next((key for key in having if measure in (None, key[0])), None)) is None:
        raise ValueError(f"measure is {measure!r}, but it must be one of {[name for name, _ in having]}.")
    entry, conditions, groups = Measured(shown[0], profile=shown[1]), condition_names(observed), dict[str, list[str]]()
    for number in having[shown]:
        groups.setdefault((observed.names if entry.profile else conditions)[number], []).append(observed.names[number])
    options: dict[str, Any] = {"model": model, "draws": draws, "seed": seed, "workers": workers, "progress": progress}
    with open_sheet(len(groups), ax, size=(1.75, 1.7) if len(groups) <= 16 else (1.2, 1.2)) as sheet:
        tree = to_tree(predict(posterior, observed.take(having[shown]), statistics=[entry], **options))
        predicted = tree["posterior_predictive"][entry.name].stack(sample=("chain", "draw")).transpose("sample", ...)
        seen = xr.DataArray(tree["observed_data"][entry.name])
        if entry.profile:
            _draw_profiles(sheet, predicted, seen)
        else:
            _draw_wells(sheet, predicted, seen, groups, _colours(posterior, list(groups)))
        for axes, title in zip(sheet.panels, groups, strict=True):
            sheet.label(axes, title=title)
        sheet.label_alike("position (µm)" if entry.profile else "time (h)", MEASURES[entry.measure].label, same="xy")
        sheet.explain(*prediction_entries())
    return sheet.figure


def _colours(posterior: Any, conditions: list[str]) -> dict[str, str]:
    """Conditions keep their colours when only some of those that were fitted are drawn."""
    fitted = to_tree(posterior)["wells"].coords.get("condition") if "wells" in to_tree(posterior).children else None
    return colours_of([*conditions, *([] if fitted is None or not any(conditions) else fitted.to_numpy().tolist())])


def _draw_wells(
    sheet: Sheet, predicted: xr.DataArray, seen: xr.DataArray, groups: dict[str, list[str]], colours: dict[str, str]
) -> None:
    """Wells have their condition's colour or, if there is only one condition and they are few, their own."""
    for axes, (condition, names) in zip(sheet.panels, groups.items(), strict=True):
        own = colours_of(names) if len(colours) == 1 and 1 < len(names) <= len(PALETTE) else {}
        sheet.explain(*swatches(own))
        for name in names:
            colour = own.get(name, colours[condition])
            _draw(axes, predicted.sel(well=name), seen.sel(well=name), colour, BAND_ALPHA / np.sqrt(len(names)))


def _draw_profiles(sheet: Sheet, predicted: xr.DataArray, seen: xr.DataArray) -> None:
    times = {}
    for name in seen["well"].to_numpy().tolist():
        imaged = seen.sel(well=name).dropna("time_h", how="all")["time_h"].to_numpy()
        times[name] = imaged[np.unique(np.linspace(0, len(imaged) - 1, _MOST_TIMES).round().astype(int))]
    colours = colours_of_times(np.concatenate(list(times.values())))
    for axes, (name, own) in zip(sheet.panels, times.items(), strict=True):
        for time in own:
            _draw(axes, predicted.sel(well=name, time_h=time), seen.sel(well=name, time_h=time), colours[time])
    sheet.explain(*(shade(f"{time:g} h", colour, 1) for time, colour in colours.items()))


def _draw(axes: Axes, predicted: xr.DataArray, seen: xr.DataArray, colour: str, alpha: float = BAND_ALPHA) -> None:
    (along,) = seen.dims
    predicted = predicted.dropna(along, how="all")
    x = predicted[along].to_numpy()
    prediction(axes, x, predicted.to_numpy(), seen.sel({along: x}).to_numpy(), colour, alpha)
