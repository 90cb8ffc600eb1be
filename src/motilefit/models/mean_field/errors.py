"""How a measured curve departs from the model's, on the scales of `data.curves.scales`.

A reading has `noise` of its own, and so has the first, from which the model starts. On top of that the curve drifts
away from the model's, because it runs faster or slower: over 24 hours, by the share `drift` of the model's change. It
keeps its error of pace for about `memory` hours, as an Ornstein-Uhlenbeck process does. A short memory gives the random
walk of a small population, and a long one the smooth misfit of cells that do something which the model lacks. All
curves end alike, in a closed wound and a confluent layer, so the drift shows as far as the model's has room left.

Kalman's filter gives the likelihood. Any reading may be a spike, and it moves the filter only as far as it is likely
not to be one (Bar-Shalom & Tse 1975). Spikes are not simulated.
"""

import math
from typing import NamedTuple

import numpy as np

from ..._jit import inlined, kernel
from ..parts.random_numbers import one_normal, random_beside

DRIFT_HOURS = 24.0
#: Spikes follow Cauchy's distribution, with this scale.
_SPIKE_SHARE, _SPIKE_SIZE = 0.03, 0.3
_LEAST_NOISE = 1e-4
_RESTLESS = 0.2  # a curve that stands still drifts like one that changes by this much in 24 hours
_LASTING = 0.15  # the share of the drift that still shows when no room is left


class Errors(NamedTuple):
    """Each has a value for each draw."""

    noise: np.ndarray
    drift: np.ndarray
    memory: np.ndarray


class Exposure(NamedTuple):
    """How the drift acts on one curve, by (time, draw)."""

    #: The curve's change in 24 hours, at the pace that led up to each time.
    change: np.ndarray
    #: The share of the drift that shows.
    shown: np.ndarray

    @classmethod
    def of(cls, time: np.ndarray, curve: np.ndarray, room: np.ndarray) -> "Exposure":
        """`curve` is by (time, series, draw). The series of a profile count together."""
        steps, change = np.diff(curve, axis=0), np.zeros(room.shape)
        change[1:] = np.sqrt((steps**2).mean(axis=1)) * (DRIFT_HOURS / np.diff(time))[:, None]
        return cls(change + _RESTLESS, _LASTING + (1 - _LASTING) * room)


@inlined
def _pace_variance(drift: float, memory: float) -> float:
    """The variance of the drift's speed."""
    return drift**2 / (2 * memory * (DRIFT_HOURS + memory * math.expm1(-DRIFT_HOURS / memory)))


@inlined
def _transition(hours: float, memory: float) -> tuple[float, float, float, float, float]:
    """The share of its speed that the drift keeps, and how far a unit of speed carries it.

    Then come the variance that it gains, its covariance with the speed and the speed's, for a speed of variance 1.
    """
    lost = -math.expm1(-hours / memory)
    gained = memory**2 * max(2 * (hours / memory - lost) - lost**2, 0.0)
    return 1 - lost, memory * lost, gained, memory * lost**2, lost * (2 - lost)


@kernel
def log_likelihood(
    time: np.ndarray, residuals: np.ndarray, exposure: Exposure, weights: np.ndarray, ends_closed: bool, errors: Errors
) -> np.ndarray:
    """For each draw of `residuals`, which are by (time, series, draw).

    `weights` scale each series' drift.
    If the curve `ends_closed`, its last residual is known only to be at most the one that is given.
    """
    total = np.zeros(residuals.shape[2])
    for draw in range(len(total)):
        noise, memory, product = max(errors.noise[draw], _LEAST_NOISE) ** 2, errors.memory[draw], 1.0
        unweighted, hours = _pace_variance(errors.drift[draw], memory), 1.0
        kept, carried, gained, crossed, renewed = _transition(hours, memory)
        for series in range(len(weights)):
            variance = unweighted * weights[series] ** 2
            level, pace, of_level, of_both, of_pace = 0.0, 0.0, noise, 0.0, variance
            for index in range(1, len(time)):
                if abs(time[index] - time[index - 1] - hours) > 1e-9:
                    hours = time[index] - time[index - 1]
                    kept, carried, gained, crossed, renewed = _transition(hours, memory)
                change, shown = exposure.change[index, draw], exposure.shown[index, draw]
                reach = change * carried
                level, pace = level + reach * pace, kept * pace
                of_level += reach * (2 * of_both + reach * of_pace) + variance * change**2 * gained
                of_both = kept * (of_both + reach * of_pace) + variance * change * crossed
                of_pace = kept**2 * of_pace + variance * renewed

                surprise, precision = residuals[index, series, draw] - shown * level, 1 / (shown**2 * of_level + noise)
                if ends_closed and index == len(time) - 1:
                    product *= _chance_below(surprise, precision)
                    break
                density, trust = _density(surprise, precision)
                product *= density
                pull = shown * surprise * precision
                level, pace = level + trust * pull * of_level, pace + trust * pull * of_both
                learned = trust * (shown**2 * precision - (1 - trust) * pull**2)
                of_pace -= learned * of_both**2
                of_both -= learned * of_both * of_level
                of_level -= learned * of_level**2
                if not 1e-200 < product < 1e200:
                    total[draw], product = total[draw] + math.log(product), 1.0
        total[draw] += math.log(product)
    return total


@inlined
def _density(surprise: float, precision: float) -> tuple[float, float]:
    """The density of a reading, and the chance that it is no spike."""
    ordinary = (
        (1 - _SPIKE_SHARE) * math.sqrt(precision / (2 * math.pi)) * math.exp(-min(surprise**2 * precision, 400) / 2)
    )
    density = ordinary + _SPIKE_SHARE * _SPIKE_SIZE / math.pi / (_SPIKE_SIZE**2 + surprise**2)
    return density, ordinary / density


@inlined
def _chance_below(surprise: float, precision: float) -> float:
    """A wound counts as closed only if it stays so, and that is no spike. A trace of doubt keeps the log finite."""
    doubt = 1e-6 * (0.5 + math.atan(surprise / _SPIKE_SIZE) / math.pi)
    return math.erfc(-surprise * math.sqrt(precision / 2)) / 2 + doubt


@kernel
def draw_errors(
    time: np.ndarray, exposure: Exposure, weights: np.ndarray, errors: Errors, seeds: np.ndarray, stream: int
) -> np.ndarray:
    """By (time, series, draw). They are 0 at the first time."""
    drawn = np.zeros((len(time), len(weights), len(seeds)))
    for draw in range(len(seeds)):
        random, noise, memory = random_beside(seeds[draw], stream), errors.noise[draw], errors.memory[draw]
        for series in range(len(weights)):
            size = math.sqrt(_pace_variance(errors.drift[draw], memory)) * weights[series]
            level, pace = noise * one_normal(random), size * one_normal(random)
            for index in range(1, len(time)):
                kept, carried, gained, crossed, renewed = _transition(time[index] - time[index - 1], memory)
                kick, apart = one_normal(random), math.sqrt(max(gained - crossed**2 / renewed, 0.0))
                step = carried * pace + size * (crossed / math.sqrt(renewed) * kick + apart * one_normal(random))
                level += exposure.change[index, draw] * step
                pace = kept * pace + size * math.sqrt(renewed) * kick
                drawn[index, series, draw] = exposure.shown[index, draw] * level + noise * one_normal(random)
    return drawn
