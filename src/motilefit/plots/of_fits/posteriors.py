"""The joint posterior."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import gaussian_kde

from ...results.cautions import interval_of
from ...results.labels import ModelCard
from ...results.posterior import to_tree
from ...results.replicates import cell_line
from ...studies.summary import summary
from ..drawing.colours import DATA, MODEL, colours_of
from ..drawing.marks import ANY_COLOUR, BAND_ALPHA, dot, histogram, line, shade
from ..drawing.quantities import CHOOSE, Quantities, chosen
from ..drawing.sheet import WIDTHS, Sheet, open_sheet
from ..drawing.ticks import plainly

_MOST_PAIRED, _MOST_DOTS = 6, 2000
_CONTOURS = {0.9: "--", 0.5: "-"}


class _Marginal(NamedTuple):
    label: str
    draws: np.ndarray
    interval: tuple[float, float]
    is_log: bool
    truth: float | None

    @property
    def as_drawn(self) -> np.ndarray:
        return np.log(self.draws) if self.is_log else self.draws

    @property
    def is_shown(self) -> np.ndarray:
        """A population of few wells has tails so long that they would leave no room for the rest."""
        low, high = np.quantile(self.as_drawn, [0.025, 0.975])
        return np.asarray(abs(self.as_drawn - (low + high) / 2) <= high - low)


def joint(
    posterior: Any,
    *,
    condition: str | None = None,
    var_names: Sequence[str] | None = None,
    truth: Mapping[str, float] | None = None,
    ax: Any = None,
) -> Figure:
    """Each quantity's posterior with the median and 95% interval of `summary`, and each pair's with its contours.

    Pairs are drawn for up to six quantities. The far tails, beyond half an interval's width from it, are left out.

    Parameters
    ----------
    condition : str, optional
        The one to show, if the fit had several.
    var_names : list of str, optional
        By default every quantity that is reported, in physical units where the model has them.
    truth : dict, optional
        Values to mark, of parameters or of their rates.
    ax : Axes, optional
        One for each panel, or a square of them, such as ``plt.subplots(2, 2)[1]``, whose upper triangle is hidden.

    Examples
    --------
    ::

        posterior = mf.fit(model, observed, seed=1)
        mf.plots.joint(posterior, truth={"diffusivity": 300}).savefig("rates.pdf")
    """
    tree, colour = of_condition(posterior, condition)
    marginals = _marginals(to_tree(posterior), tree, condition, var_names, truth or {})
    count, paired = len(marginals), len(marginals) <= _MOST_PAIRED
    places = [(row, column) for row in range(count) for column in range(0 if paired else row, row + 1)]
    if paired and np.shape(ax) == (count, count):
        square, ax = np.asarray(ax), [np.asarray(ax)[place] for place in places]
        for spare in square[np.triu_indices(count, 1)]:
            spare.set_axis_off()
    side = min(WIDTHS[-1] / count, 1.75) if paired else 1.44
    with open_sheet(places if paired else count, ax, size=(side, max(side, 1.4)), advice=CHOOSE) as sheet:
        whose = " for the median well" * ("wells" in tree.children)
        sheet.explain(
            shade(f"posterior{whose}", colour, 1),
            dot("median", ANY_COLOUR, "|", markersize=7),
            shade("95% interval", colour),
        )
        for axes, (row, column) in zip(sheet.panels, places, strict=True):
            x, y = marginals[column], marginals[row]
            if row == column:
                _draw_marginal(sheet, axes, x, colour)
            else:
                _draw_pair(sheet, axes, x, y, colour)
            for mark, value in ((axes.axvline, x.truth), (axes.axhline, y.truth if row != column else None)):
                if value is not None:
                    mark(value, color=DATA, linestyle=":")
                    sheet.explain(line("truth", DATA, ":"))
            bottom, left = not paired or sheet.is_outer(axes, "bottom"), sheet.is_outer(axes, "left")
            sheet.label(axes, x.label * bottom, ("density" if row == column else y.label) * left)
            axes.tick_params(labelbottom=bottom, labelleft=left)
        by_place = dict(zip(places, sheet.panels, strict=True))
        for (row, column), axes in by_place.items():
            if row != column:
                axes.set(xlim=by_place[column, column].get_xlim(), ylim=by_place[row, row].get_xlim())
    return sheet.figure


def of_condition(posterior: Any, condition: str | None) -> tuple[xr.DataTree, str]:
    """The part of a result that is about one condition, and its colour."""
    tree = to_tree(posterior)
    if "comparison" in tree.children:
        raise ValueError("This figure shows the result of a fit. For a comparison of conditions, use plots.effects.")
    names = tree["posterior"]["condition"].to_numpy().tolist() if "condition" in tree["posterior"].dims else [None]
    if condition not in names:
        advice = f"Pass condition=, as one of {names}." if names != [None] else "This fit has only one."
        raise ValueError(f"The figure shows one condition, but condition is {condition!r}. {advice}")
    own = tree.map_over_datasets(lambda group: group.sel(condition=condition) if "condition" in group.dims else group)
    return own, MODEL if condition is None else colours_of(map(str, names))[condition]


def _marginals(
    whole: xr.DataTree,
    tree: xr.DataTree,
    condition: str | None,
    var_names: Sequence[str] | None,
    truth: Mapping[str, float],
) -> list[_Marginal]:
    quantities, table = Quantities(tree.attrs), summary(whole)
    table = (table if condition is None else table[table["condition"] == condition]).set_index("quantity")
    group = {**tree["posterior"].data_vars, **cell_line(tree["posterior"]).data_vars}
    known = [str(name) for name, draws in group.items() if np.isfinite(draws).all()]
    marks, marginals = _with_rates(truth, quantities.card), []
    for name in chosen(var_names, known, [name for name in quantities.card.quantities if name in known]):
        draws = group[name].to_numpy().ravel()
        low, high = table.loc[name, ["low", "high"]] if name in table.index else interval_of(draws, 0.95)
        is_log = quantities.varies_by_factors(name) and min(low, draws.min(), marks.get(name, 1)) > 0
        label = quantities.label(name, group[name].attrs.get("units", ""))
        marginals.append(_Marginal(label, draws, (low, high), is_log, marks.get(name)))
    return marginals


def _with_rates(values: Mapping[str, float], card: ModelCard) -> dict[str, float]:
    """Each value both as a parameter and as its rate."""
    both = dict(values)
    for name, rate in card.rates.items():
        if rate.parameter in both:
            both.setdefault(name, both[rate.parameter] * rate.factor)
        elif name in both:
            both[rate.parameter] = both[name] / rate.factor
    return both


def _draw_marginal(sheet: Sheet, axes: Axes, x: _Marginal, colour: str) -> None:
    histogram(axes, x.draws[x.is_shown], log=x.is_log, color=colour, fill=True)
    axes.axvspan(*x.interval, color=colour, alpha=BAND_ALPHA, linewidth=0)
    axes.axvline(median := float(np.median(x.draws)), color=ANY_COLOUR, linewidth=0.8)
    middle, low, high = (plainly(value, digits=3) for value in (median, *x.interval))
    sheet.label(axes, title=f"{middle} ({low} to {high})")


def _draw_pair(sheet: Sheet, axes: Axes, x: _Marginal, y: _Marginal, colour: str) -> None:
    shown = np.flatnonzero(x.is_shown & y.is_shown)
    shown = shown[:: 1 + len(shown) // (_MOST_DOTS + 1)]
    axes.plot(x.draws[shown], y.draws[shown], "o", color=colour, alpha=0.3, markersize=1.5, markeredgewidth=0)
    axes.set(xscale="log" if x.is_log else "linear", yscale="log" if y.is_log else "linear")
    sheet.explain(dot("draws", colour, alpha=0.5, markeredgewidth=0))
    points = np.array([x.as_drawn[shown], y.as_drawn[shown]])
    if (points.std(axis=1) > 0).all() and abs(np.corrcoef(points)[0, 1]) < 0.9999:
        density, grid = gaussian_kde(points), np.meshgrid(*(np.linspace(row.min(), row.max(), 50) for row in points))
        heights = density(np.reshape(grid, (2, -1))).reshape(grid[0].shape)
        across, up = (np.exp(values) if own.is_log else values for values, own in zip(grid, (x, y), strict=True))
        levels = np.quantile(density(points), [1 - share for share in _CONTOURS])
        axes.contour(across, up, heights, levels, colors=DATA, linewidths=0.6, linestyles=list(_CONTOURS.values()))
        sheet.explain(*(line(f"{share:.0%} of draws", DATA, style, lw=0.6) for share, style in _CONTOURS.items()))
