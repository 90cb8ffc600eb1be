"""Add a walk of your own, and compare it with a built-in one.

It runs on tracks simulated from the new walk. For real ones, take `tracks` from `mf.read_tracks`.
"""

import numpy as np

import motilefit as mf


class StopAndGo(mf.Walk):
    """Cells run fairly straight at one speed, but pause in some steps and then face anywhere."""

    bounds = {"speed": (0, 20), "turn_sd": (0, 200), "pause_chance": (0, 0.8)}
    units = {"speed": "µm/min", "turn_sd": "°/min"}

    def steer(self, parameters, steps, generator):
        paused = generator.random(steps.shape) < parameters["pause_chance"]
        speed = parameters["speed"] * generator.uniform(0.7, 1.3, steps.shape)
        drifting = generator.normal(0, parameters["turn_sd"], steps.shape)
        tumbling = generator.uniform(0, 180 / steps.dt, steps.shape)
        return {"speed": np.where(paused, 0.05 * speed, speed), "turn": np.where(paused, tumbling, drifting)}


truth = {"speed": 10, "turn_sd": 50, "pause_chance": 0.3}
print("These tracks are simulated from StopAndGo.")
tracks = StopAndGo(replicates=2).simulate(truth, seed=1)

quick = {"runs": 1, "generations": 20, "replicates": 1, "seed": 1}
comparison = mf.compare_fronts([mf.calibrate(kind.like(tracks), tracks, **quick) for kind in (StopAndGo, mf.HomoCRW)])
print(comparison, comparison.fronts["StopAndGo"], f"The truth is {truth}.", sep="\n\n")
