"""Models whose posteriors are known exactly."""

import numpy as np
import scipy.stats

import motilefit as mf

NOISE = 0.1


class Gaussian(mf.Model):
    """`location` is seen with normal noise, beside three numbers that mean nothing. `ignored` has no effect."""

    def __init__(self):
        self.bounds = {"location": (0.0, 4.0), "ignored": (-1.0, 1.0)}
        self.statistics = (reading, clutter)
        self.calls = 0

    def simulate(self, parameters, *, seed=None):
        self.calls += 1
        noise = np.random.default_rng(seed).normal(size=4)
        return np.array([parameters["location"] + NOISE * noise[0], *noise[1:]])


@mf.statistic
def reading(replicate):
    return replicate[0]


@mf.statistic
def clutter(replicate):
    return replicate[1:]


def seen(value):
    return np.array([value, 0.3, -0.5, 0.1])


def exact_posterior(value):
    return scipy.stats.truncnorm((0 - value) / NOISE, (4 - value) / NOISE, value, NOISE)


def assert_follows(draws, exact, effective):
    """The mean and the SD are within 4 standard errors, for this many effective draws."""
    draws = np.ravel(draws)
    assert abs(draws.mean() - exact.mean()) < 4 * exact.std() / np.sqrt(effective)
    assert abs(draws.std() / exact.std() - 1) < 4 / np.sqrt(2 * effective)
