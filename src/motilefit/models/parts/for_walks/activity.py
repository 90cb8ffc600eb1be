"""Cells that speed up, slow down and stop. Both parts keep the mean speed as it was."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...ranges import Parameter
from ...vector_math import F, log
from .base import WalkPart, duration
from .motion import Covariance, Motion, Values
from .saturating import SATURATION, SCORES, SPREAD, WEIGHTS, level, levels, mean_level

_ORDERS = np.arange(1, 5)
#: Weights that give a function's coefficients on the orthonormal Hermite polynomials.
_HERMITE = np.polynomial.hermite_e.hermevander(SCORES, 4)[:, 1:].T * WEIGHTS / np.sqrt(_ORDERS.cumprod())[:, None]


class Activity(WalkPart):
    """Each cell's speed wanders in time, under a soft ceiling.

    It is in proportion to 1 / (c + (1 − c) exp(−s z)), where s is `activity_spread`, c is `activity_saturation`, and z
    is an Ornstein-Uhlenbeck process of unit variance that forgets itself in `activity_time` (min). With c near 0 the
    speed is lognormal. With c near 1 it is mostly at the ceiling, with dips.
    """

    statistics = ("step_scale", "step_sizes", "speed_memory", "speed_changes")
    memory = 2
    _times = ("activity_time",)

    def parameters_for(self, model: Any) -> Mapping[str, Parameter]:
        return {
            "activity_spread": SPREAD,
            "activity_saturation": SATURATION,
            "activity_time": duration(model, 1, 20),
        }

    def steer(self: Any, cells: Any) -> None:
        scores, spread, saturation = cells.memory[0], F(self.activity_spread), F(self.activity_saturation)
        if cells.time == 0:
            cells.memory[1] = mean_level(spread, saturation)
        kept = F(math.exp(-cells.dt / self.activity_time) if cells.time > 0 else 0)
        kick, per_mean, noise = np.sqrt(F(1) - kept * kept), F(1 / cells.memory[1, 0]), cells.random.normal(cells.count)
        for cell in range(cells.count):
            scores[cell] = score = kept * F(scores[cell]) + kick * noise[cell]
            cells.activity[cell] *= per_mean * level(score, spread, saturation)

    def moving(self, motion: Motion, values: Values) -> Motion:
        """Mehler's formula: the term of order n in Hermite's polynomials forgets itself n times as fast as z."""
        factors = np.divide(*levels(values["activity_spread"], values["activity_saturation"]))
        variance = (factors**2 * WEIGHTS).sum(axis=-1) - 1
        squares = (factors[..., None, :] * _HERMITE).sum(axis=-1) ** 2
        squares[..., -1] += variance - squares.sum(axis=-1)  # the last stands for all the rest
        decays = np.exp(-(motion.step / values["activity_time"])[..., None] * _ORDERS)
        own = Covariance(variance, squares * decays, decays).about_one(np.ones_like(variance))
        return motion._replace(activity=motion.activity.times(own))


class Pauses(WalkPart):
    """Each cell stops for `pause_time` (min) on average, and is stopped for the share `pause_share` of its time.

    Runs and pauses have exponential durations. The walk goes on turning during a pause, and any drift goes on too.
    """

    statistics = ("step_scale", "step_sizes", "speed_memory", "speed_changes")
    memory = 2

    def parameters_for(self, model: Any) -> Mapping[str, Parameter]:
        share = Parameter(0, 0.7, possible=(0, 0.99), widest=(0, 0.95))
        return {
            "pause_share": share,
            "pause_time": duration(model, 0.5, 15)._replace(possible=(model.frame_interval / 1000, 1e9)),
        }

    def steer(self: Any, cells: Any) -> None:
        running, until, dt = cells.memory[0], cells.memory[1], cells.dt
        run_time = self.pause_time * (1 - self.pause_share) / max(self.pause_share, 1e-30)
        end, per_mean = cells.time + dt, 1 / (dt * (1 - self.pause_share))
        for cell in range(cells.count if cells.time == 0 else 0):
            running[cell] = cells.random.uniform() >= self.pause_share
            until[cell] = -log(F(1 - cells.random.uniform())) * (run_time if running[cell] else self.pause_time)
        # The few cells that switch are listed first, without a branch that the processor would often guess wrong.
        minutes_run, switching, count = np.empty(cells.count), np.empty(cells.count, np.uint32), 0
        for cell in range(cells.count):
            minutes_run[cell], switching[count] = running[cell] * dt, cell
            count += until[cell] < end
        for cell in switching[:count]:
            while until[cell] < end:
                running[cell] = 1 - running[cell]
                minutes_run[cell] += (2 * running[cell] - 1) * (end - until[cell])
                mean_time = running[cell] * run_time + (1 - running[cell]) * self.pause_time
                until[cell] -= log(F(1 - cells.random.uniform())) * mean_time
        for cell in range(cells.count):
            cells.activity[cell] *= F(minutes_run[cell] * per_mean)

    def moving(self, motion: Motion, values: Values) -> Motion:
        share = values["pause_share"]
        switching = Covariance.of_step_means(motion.step / (values["pause_time"] * (1 - share)))
        return motion._replace(activity=motion.activity.times(switching.about_one(share / (1 - share))))
