"""Drive pymoo yourself, with motilefit's problem, operators, over-fitting stop and lambda indicator.

It runs on simulated tracks. For real ones, take `tracks` from `mf.read_tracks`.
"""

from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.optimize import minimize

import motilefit as mf

truth = {"speed_mean": 7, "speed_sd": 3, "turn_mean": 90, "turn_sd": 50}
print("These tracks are simulated.")
tracks = mf.HomoCRW(replicates=3).simulate(truth, seed=1)

walk = mf.HomoCRW.like(tracks)
problem = mf.pareto.CalibrationProblem(walk, tracks, min_displacement=27, validation=0.3, replicates=1, seed=1)
algorithm = SMSEMOA(pop_size=40, crossover=mf.pareto.BlendCrossover(), mutation=mf.pareto.GaussianMutation())
result = minimize(problem, algorithm, mf.pareto.OverfittingStop(generations=25), seed=1)

front = result.algorithm.termination.validation_front
scores = front.get("validation")
best = dict(zip(walk.parameters, front[mf.pareto.LowestLambda()(scores)].X.round(1).tolist(), strict=True))
print(f"{len(front)} solutions. The lowest lambda is {mf.pareto.Lambda()(scores):.4f}, at {best}.")
print(f"The truth is {truth}.")
print(f"KS distances that sampling noise alone would give:\n{problem.noise.round(3)}")
