"""Calibrate a model by multi-objective optimisation (Read et al. 2016)."""

from typing import Any

import numpy as np
import pandas as pd
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize

from .._checks import whole_number
from ..data.assay import fingerprint
from ..data.tracks import Tracks
from ..models.interface import ModelInterface
from ..pareto.front import Front
from ..pareto.indicator import lambda_values
from ..pareto.operators import BlendCrossover, GaussianMutation
from ..pareto.overfitting import OverfittingStop, dominated
from ..pareto.problem import CalibrationProblem
from ..results.labels import provenance
from ..results.origin import extent_of
from ..running.job import Job, Workers
from ..running.progress import expect, progress_bar
from ..running.storage import PathLike

_VALIDATION = 0.3


def calibrate(
    model: ModelInterface,
    observed: Any,
    *,
    objectives: Any = None,
    min_displacement: float = 0,
    validation: float | None = None,
    runs: int = 3,
    generations: int = 40,
    population: int | None = None,
    replicates: int | None = None,
    seed: int | None = None,
    workers: Workers = None,
    checkpoint: PathLike | None = None,
    progress: bool = True,
) -> Front:
    """Find a model's best trade-offs between several objectives, with NSGA-II.

    The runs' validation fronts are pooled and then scored again with fresh simulations, because selection favours
    solutions whose Monte Carlo error happened to lower their scores.

    Parameters
    ----------
    model, observed, objectives, min_displacement, replicates
        See `motilefit.pareto.CalibrationProblem`. The paper's variant is
        ``objectives=["speed", "turn_speed", "msd_slope"]``.
    validation : float, optional
        The share of the tracks that selection does not see, and that the front is scored on. By default 0.3 for
        tracks; other data are not split.
    runs, generations : int
        A run ends early if it over-fits: see `motilefit.pareto.OverfittingStop`.
    population : int, optional
        By default 10 × (parameters + 1).
    seed, workers, checkpoint, progress
        As for `fit`.

    Returns
    -------
    Front
        The solutions that no other beats on every objective, the best first. `compare_fronts` ranks several models'.

    Examples
    --------
    >>> import motilefit as mf
    >>> tracks = mf.Brownian(replicates=1, cells=20, duration="5 min").simulate({"speed_sd": 9}, seed=1, progress=False)
    >>> front = calibrate(mf.Brownian.like(tracks), tracks, runs=1, generations=3, replicates=1, seed=1, progress=False)
    >>> list(front.objectives)
    ['speed', 'turn_speed', 'meandering']

    References
    ----------
    Read, Bailey, Timmis & Chtanova (2016), PLoS Computational Biology 12, e1005082.
    Deb, Pratap, Agarwal & Meyarivan (2002), IEEE Transactions on Evolutionary Computation 6, 182.
    """
    runs, stop = whole_number(runs, "runs"), OverfittingStop(generations)
    share = _VALIDATION * isinstance(observed, Tracks) if validation is None else validation
    options = {"objectives": objectives, "min_displacement": min_displacement, "replicates": replicates}
    with Job(seed, workers, checkpoint) as job:
        streams = job.streams
        problem = CalibrationProblem(
            model, observed, validation=share, seed=streams.seed, workers=job.threads, progress=progress, **options
        )
        size = 10 * (problem.n_var + 1) if population is None else whole_number(population, "population", least=4)
        algorithm = NSGA2(pop_size=size, crossover=BlendCrossover(), mutation=GaussianMutation())
        card, problem.job = problem.runner.card, job
        job.identify("calibrate", problem.describe)
        with progress_bar(card.name, show=progress, unit="candidates") as problem.bar:
            ended: list[Any] = []
            for own_seed in streams.child("runs").seeds(runs).tolist():
                expect(problem.bar, (runs - len(ended)) * generations * size)  # a run may have ended early
                ended.append(minimize(problem, algorithm, stop, seed=own_seed).algorithm)
            found = [one for run in ended for one in run.termination.validation_front]
            theta = np.array([one.X for one in found]).reshape(-1, problem.n_var)
            expect(problem.bar, len(theta))
            scores = problem.score(theta, streams.child("fresh"), problem.bar)[:, 1]
    measured = np.isfinite(scores).all(axis=1)
    if not measured.any():
        raise ValueError(
            f"No candidate of {card.name} left anything to measure. Lower min_displacement, or widen its bounds."
        )
    theta, scores = theta[measured], scores[measured]
    merit = lambda_values(scores) if problem.all_ks else scores.sum(axis=1)
    order = np.argsort(merit, kind="stable")
    order = order[~dominated(scores, scores)[order]]
    settings = {
        **{"method": "calibrate", "objectives": problem.names, "min_displacement": problem.min_displacement},
        **{"validation": share, "runs": runs, "generations": generations, "population": size},
        **{"replicates": problem.replicates, "data": fingerprint(problem.validation.measured)},
        "observed": [extent_of(observed)],
    }
    log = [(len(run.termination.history), run.evaluator.n_eval, run.termination.history[-1]) for run in ended]
    return Front(
        pd.DataFrame(theta[order], columns=list(card.parameters)),
        pd.DataFrame(scores[order], columns=problem.names),
        pd.Series(merit[order], name="lambda" if problem.all_ks else "sum"),
        problem.noise,
        pd.DataFrame(log, columns=["generations", "evaluations", "overfitted"]),
        provenance(card, streams.seed, settings),
    )
