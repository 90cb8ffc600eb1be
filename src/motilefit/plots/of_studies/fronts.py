"""Figures of Pareto fronts."""

import itertools
from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...data.tracks import Tracks
from ...models.interface import ModelInterface
from ...pareto.comparison import BEST, FrontComparison
from ...pareto.front import Front
from ...running.seeds import Streams
from ...stats.measures.profile import MotilityProfile
from ...words import in_words, model_in_words
from ..drawing.colours import CHANCE, DATA, colours_of
from ..drawing.marks import cumulative, dot, shade
from ..drawing.sheet import Sheet, open_sheet
from ..of_data.tracks import motility


def best_scores(comparison: FrontComparison, *, ax: Any = None) -> Figure:
    """The 30 lowest Λ of each front, as in figure 3 of Read et al. (2016).

    Λ is a solution's misfit over all of the objectives, so the model that lies furthest to the left is the best.

    Parameters
    ----------
    ax : Axes, optional

    Examples
    --------
    ::

        walks = [mf.Brownian.like(tracks), mf.HomoCRW.like(tracks)]
        comparison = mf.compare_fronts([mf.calibrate(walk, tracks, seed=1) for walk in walks])
        mf.plots.best_scores(comparison).savefig("scores.pdf")
    """
    score = comparison.noise.columns[0]
    with open_sheet(1, ax) as sheet:
        (axes,) = sheet.panels
        for front, colour in _coloured(sheet, comparison.fronts):
            cumulative(axes, front.score.iloc[:BEST], colour)
        axes.set_xscale("log")
        _shade_noise(sheet, axes, axes.get_xlim()[0], comparison.noise.loc["95%", score])
        label = "overall misfit, Λ" if score == "lambda" else "sum of the objectives"
        sheet.label(axes, f"{label} (lower is better)", "cumulative share of the best solutions")
    return sheet.figure


def objectives(comparison: FrontComparison, *, ax: Any = None) -> Figure:
    """Each objective's values over each front, as in figures 4 and 5 of Read et al. (2016).

    Parameters
    ----------
    ax : Axes, optional
        One for each objective.

    Examples
    --------
    ::

        walks = [mf.Brownian.like(tracks), mf.HomoCRW.like(tracks)]
        comparison = mf.compare_fronts([mf.calibrate(walk, tracks, seed=1) for walk in walks])
        mf.plots.objectives(comparison).savefig("objectives.pdf")
    """
    names = list(comparison.noise.columns[1:])
    with open_sheet(len(names), ax) as sheet:
        coloured = _coloured(sheet, comparison.fronts)
        for axes, objective in zip(sheet.panels, names, strict=True):
            for front, colour in coloured:
                cumulative(axes, front.objectives[objective], colour)
            _shade_noise(sheet, axes, 0, comparison.noise.loc["95%", objective])
            sheet.label(axes, _label(coloured[0][0], objective), "cumulative share of solutions")
    return sheet.figure


def fronts(result: Front | FrontComparison, *, ax: Any = None) -> Figure:
    """The solutions of one front, or of all those in a comparison.

    Parameters
    ----------
    ax : Axes, optional
        One for each pair of objectives.

    Examples
    --------
    ::

        front = mf.calibrate(mf.HomoCRW.like(tracks), tracks, seed=1)
        mf.plots.fronts(front).savefig("front.pdf")
    """
    named = {result.name: result} if isinstance(result, Front) else result.fronts
    first = next(iter(named.values()))
    names = list(first.objectives)
    pairs = list(itertools.combinations(names, 2)) or [(names[0], names[0])]
    with open_sheet(len(pairs), ax) as sheet:
        coloured = _coloured(sheet, named)
        for axes, (x, y) in zip(sheet.panels, pairs, strict=True):
            for front, colour in coloured:
                scores = front.objectives
                axes.plot(scores[x], scores[y], "o", color=colour, markersize=2.5, markeredgewidth=0)
                axes.plot(scores[x][:1], scores[y][:1], "*", color=colour, markersize=8, markeredgecolor=DATA, zorder=3)
            sheet.label(axes, _label(first, x), _label(first, y))
        sheet.explain(dot("best solution", "white", "*", markersize=8, markeredgecolor=DATA))
    return sheet.figure


def best_solution(
    front: Front, model: ModelInterface, tracks: Tracks, *, seed: int | None = None, ax: Any = None
) -> Figure:
    """The data's motility profile, with that of a fresh simulation of a front's best solution drawn over it.

    Parameters
    ----------
    ax : Axes, optional
        Eleven of them, as for `motility`.

    Examples
    --------
    ::

        walk = mf.HomoCRW.like(tracks)
        front = mf.calibrate(walk, tracks, seed=1)
        mf.plots.best_solution(front, walk, tracks).savefig("best_solution.pdf")
    """
    own_seed = int(Streams.from_seed(int(front.attrs["seed"]) if seed is None else seed).child("best").seeds(1)[0])
    both = {"data": tracks, model_in_words(front.name): model.simulate(front.best, seed=own_seed)}
    least = front.settings["min_displacement"]
    return motility({name: MotilityProfile(one.batch.displaced(least)) for name, one in both.items()}, ax=ax)


def _coloured(sheet: Sheet, named: Mapping[str, Front]) -> list[tuple[Front, str]]:
    """Each front with its colour, which the legend explains."""
    colours = colours_of(named)
    sheet.explain(*(shade(model_in_words(name), colour, 1) for name, colour in colours.items()))
    return [(front, colours[name]) for name, front in named.items()]


def _label(front: Front, objective: str) -> str:
    """A front has Λ for its score if all of its objectives are KS distances."""
    return f"{'KS distance' if front.score.name == 'lambda' else 'misfit'} in {in_words(objective)}"


def _shade_noise(sheet: Sheet, axes: Axes, start: float, noise: float) -> None:
    if noise > start:
        axes.axvspan(start, noise, color=CHANCE, linewidth=0, zorder=0)
        sheet.explain(shade("within sampling noise (95%)", CHANCE, 1))
