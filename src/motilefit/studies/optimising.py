"""The cheapest scratch assay for each amount of information."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.operators.crossover.ux import UX
from pymoo.operators.mutation.pm import PM
from pymoo.operators.sampling.lhs import LHS
from pymoo.optimize import minimize

from .._checks import whole_number
from .._work import progress_bar
from ..results.labels import provenance
from ..results.storage import stamp
from .assay_design import AssayDesign
from .design_problem import DesignProblem

_FINALISTS = 40
_WORTH_HAVING = 0.05  # nats; about the noise of a fresh score


def optimise_design(
    truth: Mapping[str, float], *, population: int = 40, generations: int = 20, progress: bool = True, **options: Any
) -> pd.DataFrame:
    """Search scratch assays with NSGA-II for those that give the most information for their cost.

    A search favours designs whose noisy scores were lucky, so the best are scored again with fresh seeds,
    at every number of replicates, and the front is taken from those scores.

    Parameters
    ----------
    truth : dict
        The rates that you expect, such as ``{"diffusivity": 500, "proliferation_rate": 0.06}``.
    population, generations : int
        The size and length of the search.
    **options
        Those of `DesignProblem`: `cost`, `precision`, the range of each choice, `seed`, `workers` and more. With
        ``precision={"diffusivity": 0.1}``, the first row is the cheapest assay that gives diffusivity to ±10%.

    Returns
    -------
    pandas.DataFrame
        The front, cheapest first: the fields of `AssayDesign`, the `cost`, the `gain` in nats, and each rate's
        `_precision`, which is half of its 90% interval as a share of its value.
    """
    population, generations = whole_number(population, "population", least=8), whole_number(generations, "generations")
    with progress_bar("Designs", show=progress) as bar:
        problem = DesignProblem(truth, **options)
        problem.bar, seed = bar, int(problem.streams.child("search").generator().integers(2**31))
        # Wide steps: the variables are few levels each, and pymoo's defaults would seldom leave a level.
        search = NSGA2(population, sampling=LHS(), crossover=UX(), mutation=PM(prob=1.0, eta=3))
        minimize(problem, search, ("n_gen", generations), seed=seed)
        table = problem.score(_replicated(problem, _finalists(problem)), fresh=True)
    if not (met := (problem.shortfall(table) <= 0).all(axis=1)).any():
        best = {name: round(float(table[f"{name}_precision"].min()), 4) for name in problem.precision}
        raise ValueError(f"No design reaches precision={problem.precision}; the best gives {best}. Allow larger ones.")
    table = table[met].sort_values(["cost", "gain"], ascending=[True, False])
    front, reached = [], -np.inf
    for label, gain in table["gain"].items():
        if gain > reached + _WORTH_HAVING:
            front.append(label)
            reached = gain
    table = table.loc[front].reset_index(drop=True)
    settings = {**options, **problem.ranges, "truth": dict(truth), "population": population, "generations": generations}
    table.attrs = {**stamp("design_front"), **provenance(problem.card, problem.streams.seed, settings)}
    return table


def _replicated(problem: DesignProblem, wells: Iterable[AssayDesign]) -> list[AssayDesign]:
    least, most = problem.ranges["replicates"]
    return [well._replace(replicates=count) for well in sorted(wells) for count in range(least, most + 1)]


def _finalists(problem: DesignProblem) -> list[AssayDesign]:
    """Of all the wells that were tried, those that come nearest to the front at any number of replicates."""
    designs = _replicated(problem, problem.tried)
    table = problem.score(designs).assign(well=[design._replace(replicates=1) for design in designs])
    table["miss"] = problem.shortfall(table).max(axis=1, initial=0)
    table = table.sort_values(["miss", "cost"])
    table["behind"] = table["gain"].cummax() - table["gain"] + 100 * table["miss"]
    return list(dict.fromkeys(table.sort_values("behind", kind="stable")["well"]))[:_FINALISTS]
