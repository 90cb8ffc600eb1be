"""The cheapest scratch assay for each amount of information."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.operators.crossover.ux import UX
from pymoo.operators.mutation.pm import PM
from pymoo.operators.sampling.lhs import LHS
from pymoo.optimize import minimize

from ..._checks import whole_number
from ...results.labels import provenance
from ...running.job import Job, Workers
from ...running.progress import expect, progress_bar
from ...running.storage import PathLike, stamp
from .assay import AssayDesign
from .problem import DesignProblem

_FINALISTS = 36
_NEAR_MISS = 0.03
_WORTH_HAVING = 0.05  # nats; about the noise of a fresh score


def optimise_design(
    truth: Mapping[str, float],
    *,
    population: int = 40,
    generations: int = 20,
    seed: int | None = None,
    workers: Workers = None,
    checkpoint: PathLike | None = None,
    progress: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Search scratch assays with NSGA-II for those that give the most information for their cost.

    A search favours designs whose scores were high by chance, so the best are scored again with fresh seeds,
    at every number of replicates, and the front is taken from those scores.

    Parameters
    ----------
    truth : dict
        The rates that you expect, such as ``{"diffusivity": 500, "proliferation_rate": 0.06}``.
    population, generations : int
        The size and length of the search.
    seed, workers, checkpoint, progress
        As for `fit`. A checkpoint also serves a search with other costs, limits or ranges.
    **options
        Those of `DesignProblem`, such as `cost`, `precision`, `spread`, `budget` and each choice's range. With
        ``precision={"diffusivity": 0.1}``, the first row is the cheapest assay that gives diffusivity to ±10%.

    Returns
    -------
    pandas.DataFrame
        The front, cheapest first: the fields of `AssayDesign`, the `cost`, the `gain` in nats, and each rate's
        `_precision`, which is half of its 90% interval as a share of its value.

    References
    ----------
    Deb, Pratap, Agarwal & Meyarivan (2002), IEEE Transactions on Evolutionary Computation 6, 182.

    Examples
    --------
    >>> truth = {"diffusivity": 500, "proliferation_rate": 0.06}
    >>> front = optimise_design(truth, precision={"diffusivity": 0.1}, seed=1)  # doctest: +SKIP
    >>> AssayDesign.from_row(front.iloc[0])  # doctest: +SKIP
    """
    population = whole_number(population, "population", least=8)
    generations = whole_number(generations, "generations")
    with Job(seed, workers, checkpoint) as job, progress_bar("Designs", show=progress, unit="wells") as bar:
        problem = DesignProblem(truth, seed=job.streams.seed, workers=job.threads, **options)
        job.identify("optimise_design", problem.describe)
        problem.job, problem.bar = job, bar
        seed = int(problem.streams.child("search").generator().integers(2**31))
        # Wide steps: the variables are few levels each, and pymoo's defaults would seldom leave a level.
        search = NSGA2(population, sampling=LHS(), crossover=UX(), mutation=PM(prob=1.0, eta=3))
        # A design that the search meets again is not simulated again, so this is the most that there can be.
        expect(bar, population * generations * (2 if options.get("precision") else 1) + _FINALISTS)
        minimize(problem, search, ("n_gen", generations), seed=seed)
        if options.get("precision"):
            # The cheapest design is the answer, and NSGA-II gives one end of its front little attention.
            cheaper = copy.copy(problem)
            cheaper.bar = bar
            cheaper.limits = problem.limits | {"cost": _tried(problem)["cost"].iloc[0]}
            minimize(cheaper, search, ("n_gen", generations), seed=seed + 1)
        finalists = _finalists(problem)
        bar.set_description_str("Scoring the best designs", refresh=False)
        expect(bar, len(finalists))
        table = problem.score(_replicated(problem, finalists), fresh=True)
    if not (met := problem.shortfall(table) == 0).any():
        best = table[list(problem.limits)].iloc[problem.shortfall(table).argmin()].round(4).to_dict()
        raise ValueError(f"No design was found within {problem.limits}; the nearest has {best}. Widen the ranges.")
    table = table[met].sort_values(["cost", "gain"], ascending=[True, False])
    front, reached = [], -np.inf
    for label, gain in table["gain"].items():
        if gain > reached + _WORTH_HAVING:
            front.append(label)
            reached = gain
    table = table.loc[front].reset_index(drop=True)
    settings = {**options, **problem.ranges, "truth": dict(truth), "population": population, "generations": generations}
    used = problem.describe()
    settings |= {"method": "optimise_design", "statistics": used["set of statistics"], "prior": used["prior"][0]}
    if problem.spread is not None:
        settings["spread"] = dict(zip(problem.card.reported, problem.spread.tolist(), strict=True))
    table.attrs = {**stamp("design_front"), **provenance(problem.card, problem.streams.seed, settings)}
    return table


def _replicated(problem: DesignProblem, wells: Iterable[AssayDesign]) -> list[AssayDesign]:
    least, most = problem.ranges["replicates"]
    return [well._replace(replicates=count) for well in sorted(wells) for count in range(least, most + 1)]


def _tried(problem: DesignProblem) -> pd.DataFrame:
    """Every well that was tried, at every number of replicates: those within the limits first, by cost."""
    designs = _replicated(problem, problem.tried)
    table = problem.score(designs).assign(well=[design._replace(replicates=1) for design in designs])
    return table.assign(miss=problem.shortfall(table)).sort_values(["miss", "cost"])


def _finalists(problem: DesignProblem) -> set[AssayDesign]:
    """The wells that come nearest to the front, and the cheapest that may prove to be within the limits."""
    table = _tried(problem)
    behind = table["gain"].cummax() - table["gain"] + 100 * table["miss"]
    nearest = table.loc[behind.sort_values(kind="stable").index, "well"].unique()[:_FINALISTS]
    cheapest = table[table["miss"] < _NEAR_MISS].sort_values("cost")["well"].unique()[: _FINALISTS // 3]
    return {*nearest, *cheapest}
