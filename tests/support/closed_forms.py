"""Posteriors on the unit cube, each with its exact divergence from the uniform prior."""

import math

import numpy as np
import scipy.stats

import motilefit as mf

NORMAL = math.log(2 * math.pi * math.e) / 2  # the entropy of a standard normal


def tilted(random, size, count, correlation=0.9, sd=0.02):
    covariance = sd**2 * (correlation + (1 - correlation) * np.eye(size))
    exact = -scipy.stats.multivariate_normal(cov=covariance).entropy()
    return random.multivariate_normal(np.full(size, 0.5), covariance, count).T, exact


def banana(random, count):
    a = random.normal(0.5, 0.08, count)
    return [a, 0.2 + 4 * (a - 0.5) ** 2 + random.normal(0, 0.01, count)], -2 * NORMAL - math.log(0.08 * 0.01)


def two_peaks(random, count):
    centres = random.choice([0.25, 0.75], count)
    return random.normal(centres, 0.01, (2, count)), -2 * (NORMAL + math.log(0.01)) - math.log(2)


CLOSED_FORMS = {
    "the prior": lambda r, n: (r.random((2, n)), 0),
    "a hundredth as wide": lambda r, n: (r.uniform(0.3, 0.31, (2, n)), 2 * math.log(100)),
    "a millionth as wide": lambda r, n: (r.normal(0.3, 1e-6, (2, n)), -2 * (NORMAL + math.log(1e-6))),
    "against a bound": lambda r, n: (r.exponential(0.02, (2, n)), -2 * (1 + math.log(0.02))),
    "one idle": lambda r, n: ([r.normal(0.5, 0.01, n), r.random(n)], -NORMAL - math.log(0.01)),
    "tilted": lambda r, n: tilted(r, 2, n, 0.99),
    "six parameters": lambda r, n: tilted(r, 6, n),
    "banana": banana,
    "two peaks": two_peaks,
}


def joint(columns, **options):
    draws = {f"p{index}": values for index, values in enumerate(columns)}
    return mf.information_gain(draws, dict.fromkeys(draws, (0, 1)), **options).loc["joint"]
