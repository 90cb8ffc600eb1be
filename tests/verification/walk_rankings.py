"""Pareto rankings of the six walks. Arguments choose parts: real, simulated, stopping."""

import sys
import time

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.termination import TerminateIfAll
from pymoo.optimize import minimize
from support.walks import EXAMPLES, WALKS, authors_tracks, real_tracks

import motilefit as mf


def rank(label, tracks, **options):
    began = time.process_time()
    fronts = [mf.calibrate(walk.like(tracks), tracks, seed=1, progress=False, **options) for walk in WALKS]
    comparison = mf.compare_fronts(fronts)
    print(f"\n## {label}: {time.process_time() - began:.0f} s of one core\n{comparison}")
    print("Runs that ended early:", sum((f.runs["generations"] < f.settings["generations"]).sum() for f in fronts))
    print(next(iter(comparison.fronts.values())))


def real():
    for name in ("lymph_node_t_cells", "ear_neutrophils"):
        tracks = real_tracks(name)
        rank(name, tracks)
        print(mf.motility_profile(tracks).correlations)
    rank("bt549_2d", real_tracks("bt549_2d"), runs=1, generations=25)


def simulated():
    rank("The authors' InverseHeteroCRW tracks", authors_tracks("inverse_hetero_crw"), runs=1, min_displacement=27)
    for walk, parameters in EXAMPLES.items():
        rank(walk.__name__, walk(replicates=5).simulate(parameters, seed=1, progress=False), runs=1)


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
    print(f"Of {len(worst)} runs, the paper's rule and ours would end {(np.array(worst) > 0.8).sum(axis=0)}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["real", "simulated", "stopping"]:
        {"real": real, "simulated": simulated, "stopping": stopping}[part]()
