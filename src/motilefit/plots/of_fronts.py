"""Figures of Pareto fronts."""

import itertools

from matplotlib.figure import Figure

from ..pareto.comparison import BEST, FrontComparison
from ..pareto.front import Front
from .layout import as_text, cumulative, panels


def best_scores(comparison: FrontComparison) -> Figure:
    """The 30 lowest Λ of each front, as in figure 3 of Read et al. (2016). Grey is within sampling noise."""
    figure, (axes,) = panels(1)
    for index, (name, front) in enumerate(comparison.fronts.items()):
        cumulative(axes, front.score.iloc[:BEST], f"C{index % 10}", as_text(name))
    score = comparison.ranking.columns[0]
    axes.set(xlabel="Λ" if score == "lambda" else "sum of the objectives", xscale="log")
    if (noise := comparison.noise.loc["95%", score]) > (left := axes.get_xlim()[0]):
        axes.axvspan(left, noise, color="0.9", zorder=0)
    figure.legend(loc="outside right upper", fontsize="small")
    return figure


def objectives(comparison: FrontComparison) -> Figure:
    """Each objective's values over each front, as in the paper's figures 4 and 5. Grey is within sampling noise."""
    names = list(comparison.noise.columns[1:])
    figure, grid = panels(len(names))
    for axes, objective in zip(grid, names, strict=True):
        for index, (name, front) in enumerate(comparison.fronts.items()):
            cumulative(axes, front.objectives[objective], f"C{index % 10}", as_text(name))
        if (noise := comparison.noise.loc["95%", objective]) > 0:
            axes.axvspan(0, noise, color="0.9", zorder=0)
        axes.set_xlabel(as_text(objective))
    grid[0].legend(fontsize="x-small")
    return figure


def fronts(result: Front | FrontComparison) -> Figure:
    """One front, or all those of a comparison, for each pair of objectives. A star marks the best solution."""
    named = {result.name: result} if isinstance(result, Front) else result.fronts
    names = list(next(iter(named.values())).objectives)
    pairs = list(itertools.combinations(names, 2)) or [(names[0], names[0])]
    figure, grid = panels(len(pairs))
    for axes, (x, y) in zip(grid, pairs, strict=True):
        for index, (name, front) in enumerate(named.items()):
            scores, colour = front.objectives, f"C{index % 10}"
            axes.plot(scores[x], scores[y], ".", color=colour, markersize=4, label=as_text(name))
            axes.plot(scores[x][:1], scores[y][:1], "*", color=colour, markersize=12, markeredgecolor="black")
        axes.set(xlabel=as_text(x), ylabel=as_text(y))
    grid[0].legend(fontsize="x-small")
    return figure
