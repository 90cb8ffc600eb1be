"""A batched model whose likelihood is normal, for methods that need many simulations."""

import numpy as np
from scipy.special import ndtri

import motilefit as mf

NOISE = 0.1


class Reading(mf.stats.Statistic):
    def __init__(self, name, columns):
        self.name, self.columns = name, columns

    def evaluate(self, batch):
        return np.atleast_2d(getattr(batch, "data", batch) if not isinstance(batch, np.ndarray) else batch)[
            :, self.columns
        ]


class Rounded(Reading):
    def evaluate(self, batch):
        return np.floor(super().evaluate(batch))


first, second, clutter = Reading("first", 0), Reading("second", 1), Reading("clutter", slice(2, None))


class SeenWithNoise(mf.Model):
    """`mixing` times (a, b) is seen with normal noise, beside 30 numbers that mean nothing."""

    def __init__(self, mixing=((1, 0), (0, 1)), noise=NOISE):
        self.bounds, self.statistics = {"a": (0.0, 4.0), "b": (0.0, 4.0)}, (first, second)
        self.mixing, self.noise = np.array(mixing), noise

    def simulate(self, parameters, *, seed=None):
        seeds = np.random.default_rng(seed).bit_generator.random_raw(1)
        return self.simulate_batch(np.array([[parameters["a"], parameters["b"]]]), seeds)[0]

    def simulate_batch(self, theta, seeds):
        words = seeds[:, None] + np.arange(32, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):  # SplitMix64
            words = (words ^ words >> np.uint64(shift)) * np.uint64(factor)
        rows = self.noise * ndtri(((words >> np.uint64(12)) + 0.5) / 2**52)
        rows[:, :2] += theta @ self.mixing.T
        return rows
