"""Pareto rankings of the six walks."""

import time

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.termination import TerminateIfAll
from pymoo.optimize import minimize
from support.walks import EXAMPLES, WALKS, authors_tracks, real_tracks

import motilefit as mf

from .verdict import holds, needs_reference_data, share, within


def rank(label, tracks, **options):
    began = time.process_time()
    fronts = [mf.calibrate(walk.like(tracks), tracks, seed=1, progress=False, **options) for walk in WALKS]
    comparison = mf.compare_fronts(fronts)
    print(f"\n## {label}: {time.process_time() - began:.0f} s of one core\n{comparison}")
    print("Runs that ended early:", sum((f.runs["generations"] < f.settings["generations"]).sum() for f in fronts))
    print(next(iter(comparison.fronts.values())))
    return comparison.ranking["lambda"], comparison.noise["lambda"]


def real(runs=3):
    """The findings of Read et al. (2016), on other cells than theirs."""
    needs_reference_data()
    for name in ("lymph_node_t_cells", "ear_neutrophils", "bt549_2d"):
        tracks, leukocytes = real_tracks(name), name != "bt549_2d"
        scores, _ = rank(name, tracks, **({"runs": runs} if leukocytes else {"runs": 1, "generations": 25}))
        holds("Brownian motion is last", scores.idxmax() == "Brownian")
        homogeneous = scores.filter(like="HomoCRW").min()
        within(
            "the heterogeneous walks' lambda, below the homogeneous",
            scores.filter(like="HeteroCRW").max(),
            high=homogeneous,
        )
        if leukocytes:
            within(
                "the rank correlation of speed and turn",
                mf.motility_profile(tracks).correlations["speed ~ turn_speed"],
                high=-0.05,
            )


def authors():
    needs_reference_data()
    tracks = authors_tracks("inverse_hetero_crw")
    scores, noise = rank("The authors' InverseHeteroCRW tracks", tracks, runs=1, min_displacement=27)
    holds("Brownian motion is last", scores.idxmax() == "Brownian")
    within("the true walk's lambda above the lowest", scores["InverseHeteroCRW"] - scores.min(), high=noise["median"])


def simulated():
    """The true walk is the best, to within what sampling noise alone gives."""
    for walk, parameters in EXAMPLES.items():
        scores, noise = rank(walk.__name__, walk(replicates=5).simulate(parameters, seed=1, progress=False), runs=1)
        within("the true walk's lambda above the lowest", scores[walk.__name__] - scores.min(), high=noise["median"])


def stopping():
    """With the right model and two movies, how many runs would each form of the over-fitting rule have ended?"""
    worst = []
    for walk, parameters in EXAMPLES.items():
        for seed in range(3):
            tracks = walk(replicates=2).simulate(parameters, seed=seed, progress=False)
            problem = mf.pareto.CalibrationProblem(walk.like(tracks), tracks, validation=0.3, seed=seed)
            operators = {"crossover": mf.pareto.BlendCrossover(), "mutation": mf.pareto.GaussianMutation()}
            rules = (mf.pareto.OverfittingStop(threshold=1, allow_for_noise=allow) for allow in (False, True))
            run = minimize(problem, NSGA2(10 * problem.n_var + 10, **operators), TerminateIfAll(*rules), seed=seed)
            worst.append([max(rule.history) for rule in run.algorithm.termination.criteria])
    papers, ours = (np.array(worst) > 0.8).T
    share("runs that the paper's rule would end", papers, low=0.75)
    share("runs that ours would end", ours, high=0.02)


PARTS = (real, authors, simulated, stopping)
