"""The response to a dose."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...results.posterior import to_tree
from ...studies.comparing.doses import DoseCurve, dose_curves, table_of
from ...words import with_units
from ..drawing.marks import ANY_COLOUR, band, dot, line, shade, swatches
from ..drawing.quantities import CHOOSE, Quantities
from ..drawing.sheet import open_sheet
from ..drawing.ticks import name_ticks, plainly
from .effects import condition_colours, quantities_to_show

_ENDS = [0.025, 0.5, 0.975]
#: A response that falls by more than this factor has as good as reached 0, which a log axis cannot show.
_WIDEST = 300


def doses(effects: Any, *, var_names: Sequence[str] | None = None, ax: Any = None) -> Figure:
    """The curves of `dose_response` with their half-maximal doses, and each condition's own estimate.

    Parameters
    ----------
    effects
        From `compare_conditions`, for wells or movies that have the label dose.
    var_names : list of str, optional
        The quantities to show. By default, all of a model's, or the main ones of tracks.
    ax : Axes, optional
        One for each quantity.

    Examples
    --------
    ::

        dosed = mf.compare_conditions(mf.read_curves("plate.txt", layout="plate.PlateMap"), seed=1)
        mf.plots.doses(dosed).savefig("doses.pdf")
    """
    table, tree = table_of(curves := dose_curves(effects), 0.95), to_tree(effects)
    names, quantities = quantities_to_show(var_names, table["quantity"].unique().tolist()), Quantities(tree.attrs)
    colours, units = _series_colours(tree, table["series"].unique().tolist()), {curve.dose_unit for curve in curves}
    # A dose of 0 is drawn a step to the left of the lowest.
    lowest = 10 ** np.floor(np.log10(min(curve.doses[1] for curve in curves) / 1.5))
    highest = 1.5 * max(curve.doses[-1] for curve in curves)
    ticks = np.r_[0, lowest * 10 ** np.arange(np.log10(highest / lowest))]
    with open_sheet(len(names), ax, advice=CHOOSE) as sheet:
        # Drugs whose doses have different units share an axis, so then the legend gives the units.
        labels = {c.series: with_units(c.series, c.dose_unit * (len(units) > 1)) for c in curves}
        sheet.explain(*swatches({labels[series]: colour for series, colour in colours.items()}))
        sheet.explain(dot("estimate", ANY_COLOUR), dot("estimate's 95% interval", ANY_COLOUR, "|", markersize=7))
        sheet.explain(line("fitted curve", ANY_COLOUR), shade("curve's 95% interval", ANY_COLOUR))
        for axes, name in zip(sheet.panels, names, strict=True):
            own = [(c, half) for c, half in zip(curves, table["half_maximal_dose"], strict=True) if c.quantity == name]
            for curve, half in own:
                _draw(axes, curve, lowest, colours[curve.series])
                if np.isfinite(half):
                    axes.axvline(half, color=colours[curve.series], linestyle="--", linewidth=0.7)
                    sheet.explain(line("half-maximal dose", ANY_COLOUR, "--", lw=0.7))
            if own[0][0].is_ratio and axes.dataLim.ymin > axes.dataLim.ymax / _WIDEST:
                axes.set_yscale("log")
            axes.set_xscale("symlog", linthresh=lowest, linscale=0.5)
            axes.set_xlim(-0.3 * lowest, highest)
            name_ticks(axes.xaxis, [plainly(tick) for tick in ticks], ticks)
            dose = with_units("dose", own[0][0].dose_unit * (len(units) == 1))
            sheet.label(axes, dose, quantities.label(name, own[0][0].units))
    return sheet.figure


def _series_colours(tree: xr.DataTree, series: list[str]) -> dict[str, str]:
    """Each has the colour of its highest dose."""
    labels = tree["matched"]["condition"].to_dataframe().reindex(columns=["series", "dose"]).fillna({"series": ""})
    highest, colours = labels.dropna().groupby("series")["dose"].idxmax(), condition_colours(tree)
    return {name: colours[highest[name]] for name in series}


def _draw(axes: Axes, curve: DoseCurve, lowest: float, colour: str) -> None:
    x = np.r_[np.linspace(0, lowest, 20), np.geomspace(lowest, curve.doses[-1], 100)]
    low, middle, high = np.quantile(curve.at(x), _ENDS, axis=0)
    band(axes, x, low, high, colour)
    axes.plot(x, middle, color=colour)
    low, middle, high = np.quantile(curve.responses, _ENDS, axis=0)
    axes.vlines(curve.doses, low, high, color=colour, linewidth=0.8)
    axes.plot(curve.doses, middle, "o", color=colour)
