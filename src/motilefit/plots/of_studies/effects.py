"""The effects in a comparison of conditions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from ...results.posterior import to_tree
from ...studies.summary import summary
from ...words import with_units
from ..drawing.colours import DATA, colours_of
from ..drawing.marks import ANY_COLOUR, dot, interval_lines, line
from ..drawing.quantities import CHOOSE, Quantities, chosen
from ..drawing.sheet import open_sheet

#: What is shown by default of the many quantities of tracks.
_USUAL = ("speed", "drift_x", "drift_y", "drift_z", "motility_coefficient", "persistence_time")
#: An interval of a ratio may run off its axis beyond this factor from all estimates, as it does if a rate may be 0.
_REACH = 30


def effects(result: Any, *, var_names: Sequence[str] | None = None, level: float = 0.95, ax: Any = None) -> Figure:
    """Each condition's ratio to the control, or its difference, with its interval, as `summary` gives them.

    Parameters
    ----------
    result
        From `compare_conditions`.
    var_names : list of str, optional
        The quantities to show. By default, all of a model's, or the main ones of tracks.
    level : float
        Of the intervals.
    ax : Axes, optional
        One for each quantity.

    Examples
    --------
    ::

        effects = mf.compare_conditions(observed, control="untreated", seed=1)
        mf.plots.effects(effects).savefig("effects.pdf")
    """
    table = summary(result, level=level)
    if "different" not in table:
        raise ValueError("Expected the result of compare_conditions.")
    names, tree = (
        quantities_to_show(var_names, table.dropna(subset="low")["quantity"].unique().tolist()),
        to_tree(result),
    )
    quantities, conditions, known = (
        Quantities(tree.attrs),
        table["condition"].unique().tolist(),
        condition_colours(tree),
    )
    control, colours = quantities.settings["control"], [known.get(name, DATA) for name in conditions]
    size = (1.6, float(np.clip(0.6 / len(conditions), 0.12, 0.4)))
    with open_sheet(len(names), ax, size=size, rows=conditions, advice=CHOOSE) as sheet:
        for axes, name in zip(sheet.panels, names, strict=True):
            rows = table[table["quantity"] == name].set_index("condition").reindex(conditions)
            units, different = rows["units"].dropna().iloc[0], rows["different"].fillna(False).to_numpy(bool)
            low, middle, high = rows[["low", "estimate", "high"]].to_numpy(float).T
            axes.axvline(float(units == "ratio"), color=DATA, linestyle=":", linewidth=0.8)
            interval_lines(axes, low, middle, high, colours, np.where(different, colours, "white"))
            for row in np.flatnonzero(np.isnan(low)).tolist():
                place: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "ha": "center", "va": "center"}
                axes.text(0.5, row, "not compared", size="small", bbox={"color": "white", "pad": 0}, **place)
            if units == "ratio":
                axes.set(xscale="log", xlim=_limits_of_ratios(low, middle, high))
            against = f"ratio to {control}" if units == "ratio" else with_units(f"difference from {control}", units)
            sheet.name_rows(axes, conditions)
            sheet.label(axes, against, title=quantities.words(name))
        sheet.explain(dot("different", ANY_COLOUR), dot("not shown to differ", ANY_COLOUR, markerfacecolor="white"))
        sheet.explain(line(f"{100 * level:g}% interval", ANY_COLOUR), line("no effect", DATA, ":"))
        if not set(conditions) <= set(known):
            sheet.explain(line("interaction of two factors", DATA, marker="o"))
    return sheet.figure


def quantities_to_show(var_names: Sequence[str] | None, known: list[str]) -> list[str]:
    return chosen(var_names, known, [name for name in known if name in _USUAL] if "turn_speed" in known else None)


def condition_colours(tree: xr.DataTree) -> dict[str, str]:
    """Of all the conditions in a comparison, with the control among them."""
    return colours_of(tree["populations"]["condition"].to_numpy().tolist())


def _limits_of_ratios(low: np.ndarray, middle: np.ndarray, high: np.ndarray) -> tuple[float, float]:
    """They hold 1 and, unless those are past any meaning, the estimates and their intervals."""
    middle = np.clip(np.append(middle, 1), 1e-6, 1e6)
    left = max(np.nanmin(np.append(low, 1)), np.nanmin(middle) / _REACH)
    right = min(np.nanmax(np.append(high, 1)), np.nanmax(middle) * _REACH)
    margin = max((right / left) ** 0.06, 1.001)
    return left / margin, right * margin
