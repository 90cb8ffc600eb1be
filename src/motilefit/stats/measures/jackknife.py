"""Intervals that respect tracks and movies, by leaving out one at a time.

The steps of a track are alike, and so may be the tracks of a movie. So the jackknife leaves out whole tracks and, if
there are several movies, whole movies too. Each gives a Student's t interval, and the wider is used, because a few
movies may agree by chance more closely than their tracks allow.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit


class Estimate(NamedTuple):
    """Values and the ends of their intervals, which are NaN if there is only one track."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


def half_width(left_out: np.ndarray, level: float) -> np.ndarray:
    """Of the interval, from the estimates without each unit, along the first axis. A NaN is a unit with no data."""
    count = np.isfinite(left_out).sum(axis=0)
    mean = divide(np.nansum(left_out, axis=0), count)
    variance = divide(count - 1, count) * np.nansum((left_out - mean) ** 2, axis=0)
    return np.asarray(stdtrit(count - 1, (1 + level) / 2) * np.sqrt(variance))


def ratio(by_track: np.ndarray, by_movie: np.ndarray, level: float) -> Estimate:
    """A ratio of two sums, such as a mean over all steps. The arrays are (unit, numerator and denominator, ...)."""
    totals, reaches = by_movie.sum(axis=0), []
    for units in (by_track, by_movie):
        left_out = divide(totals[0] - units[:, 0], totals[1] - units[:, 1])
        reaches.append(half_width(np.where(units[:, 1] > 0, left_out, np.nan), level))
    value, reach = divide(totals[0], totals[1]), np.fmax(*reaches)
    return Estimate(value, value - reach, value + reach)


def on_log_scale(estimate: Estimate) -> Estimate:
    """The same relative error for a positive quantity, whose interval then reaches further up than down."""
    factor = np.exp(divide(estimate.high - estimate.value, estimate.value))
    return Estimate(estimate.value, estimate.value / factor, estimate.value * factor)


def sum_by(values: np.ndarray, group: np.ndarray, groups: int) -> np.ndarray:
    """The sums of the values, which lie along the first axis, in each group."""
    sums = np.zeros((groups, *values.shape[1:]))
    np.add.at(sums, group, values)
    return sums


def divide(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to divide by."""
    return np.asarray(top / np.where(bottom > 0, bottom, np.nan))
