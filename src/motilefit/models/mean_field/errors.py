"""How a measured curve departs from the model's, on the scales of `data.curves.scales`.

Each reading has `noise` of its own, and so has the first, from which the model starts. On top of that the curve strays
from the model's by the SD `misfit`, for as long as it takes to change appreciably. That is an Ornstein-Uhlenbeck
process on the curve's own clock, which runs with its change and only slowly with time. So a wound that closes in three
hours is treated like one that takes three days, and a long plateau does not outweigh the rise that led to it.

Kalman's filter gives the likelihood. Any reading may be a spike, and it moves the filter only as far as it is likely
not to be one (Bar-Shalom & Tse 1975). Spikes are not simulated.
"""

import math
from typing import NamedTuple

import numpy as np

from ..._jit import inlined, kernel
from ..parts.random_numbers import one_normal, random_beside

#: A misfit fades by a factor of e once the curve has changed by this much, or after so many hours.
_CHANGE, _HOURS = 0.3, 36.0
#: Spikes follow Cauchy's distribution, with this scale.
_SPIKE_SHARE, _SPIKE_SIZE = 0.03, 0.3
_LEAST_NOISE = 1e-4


class Errors(NamedTuple):
    """Each has a value for each draw."""

    noise: np.ndarray
    misfit: np.ndarray


def persistence(time: np.ndarray, curve: np.ndarray) -> np.ndarray:
    """The share of a misfit that outlasts each interval of a curve, which is by (time, series) and perhaps by draw."""
    change = np.maximum.accumulate(np.sqrt(((curve - curve[0]) ** 2).mean(axis=1)))
    return np.asarray(np.exp(-np.diff(change, axis=0).T / _CHANGE - np.diff(time) / _HOURS).T)


@kernel
def log_likelihood(
    residuals: np.ndarray, kept: np.ndarray, weights: np.ndarray, ends_closed: bool, errors: Errors
) -> np.ndarray:
    """For each draw of `residuals`, which are by (time, series, draw). `kept` is the data's `persistence`.

    `weights` scale each series' misfit. If the curve `ends_closed`, its last residual is known only to be at most the
    one that is given.
    """
    total = np.zeros(residuals.shape[2])
    for draw in range(len(total)):
        noise, product = max(errors.noise[draw], _LEAST_NOISE) ** 2, 1.0
        for series in range(len(weights)):
            lasting, level, variance = (errors.misfit[draw] * weights[series]) ** 2, 0.0, noise
            for index in range(len(kept)):
                level, variance = kept[index] * level, lasting + kept[index] ** 2 * (variance - lasting)
                surprise, precision = residuals[index + 1, series, draw] - level, 1 / (variance + noise)
                if ends_closed and index == len(kept) - 1:
                    product *= _chance_below(surprise, precision)
                    break
                density, trust = _density(surprise, precision)
                product, pull = product * density, surprise * precision
                level += trust * pull * variance
                variance -= trust * (precision - (1 - trust) * pull**2) * variance**2
                if not 1e-200 < product < 1e200:
                    total[draw], product = total[draw] + math.log(product), 1.0
        total[draw] += math.log(product)
    return total


@inlined
def _density(surprise: float, precision: float) -> tuple[float, float]:
    """The density of a reading, and the chance that it is no spike."""
    normal = math.sqrt(precision / (2 * math.pi)) * math.exp(-min(surprise**2 * precision, 400) / 2)
    density = (1 - _SPIKE_SHARE) * normal + _SPIKE_SHARE * _SPIKE_SIZE / math.pi / (_SPIKE_SIZE**2 + surprise**2)
    return density, (1 - _SPIKE_SHARE) * normal / density


@inlined
def _chance_below(surprise: float, precision: float) -> float:
    """A wound counts as closed only if it stays so, and that is no spike. A trace of doubt keeps the log finite."""
    doubt = 1e-6 * (0.5 + math.atan(surprise / _SPIKE_SIZE) / math.pi)
    return math.erfc(-surprise * math.sqrt(precision / 2)) / 2 + doubt


@kernel
def draw_errors(kept: np.ndarray, weights: np.ndarray, errors: Errors, seeds: np.ndarray, stream: int) -> np.ndarray:
    """By (time, series, draw), from each draw's own `persistence`. They are 0 at the first time."""
    drawn = np.zeros((len(kept) + 1, len(weights), len(seeds)))
    for draw in range(len(seeds)):
        random, noise = random_beside(seeds[draw], stream), errors.noise[draw]
        for series in range(len(weights)):
            level, size = noise * one_normal(random), errors.misfit[draw] * weights[series]
            for index in range(len(kept)):
                level = kept[index, draw] * level + size * math.sqrt(1 - kept[index, draw] ** 2) * one_normal(random)
                drawn[index + 1, series, draw] = level + noise * one_normal(random)
    return drawn


@kernel
def one_normal_each(seeds: np.ndarray, stream: int) -> np.ndarray:
    drawn = np.empty(len(seeds))
    for draw in range(len(seeds)):
        drawn[draw] = one_normal(random_beside(seeds[draw], stream))
    return drawn
