"""Entropy from draws, split into that of each parameter and that of their dependence.

The split leaves no bias at a prior's bounds and none from a posterior's width or tilt: one dimension has
hardly any boundary, and the dependence is measured on ranks, which are spread out and whitened first.
"""

import functools
import math

import numpy as np

from .._jit import kernel, vectorised
from ..running.seeds import Streams

_NEIGHBOURS = 5
_REFERENCE_DRAWS = 20_000


@vectorised
def dot(first: np.ndarray, second: np.ndarray, count: int) -> float:
    total = 0.0
    for index in range(count):
        total += first[index] * second[index]
    return total


@kernel
def orthonormalise(rows: np.ndarray, count: int, least: float) -> np.ndarray:
    """Centre the rows and apply Gram-Schmidt, in place, and return the lengths that they were divided by.

    Only the first `count` entries of a row are measured, and any others are carried along. A row that adds
    an SD of less than `least` to those before it becomes 0.
    """
    lengths = np.zeros(len(rows))
    for index in range(len(rows)):
        row = rows[index]
        before, mean = dot(row, row, count), row[:count].mean()
        for entry in range(len(row)):
            row[entry] -= mean
        for earlier in range(index):
            other = rows[earlier]
            overlap = dot(row, other, count)
            for entry in range(len(row)):
                row[entry] -= overlap * other[entry]
        after = dot(row, row, count)
        lengths[index] = math.sqrt(after) if after > 1e-16 * before + count * least**2 else 0.0
        scale = 1 / lengths[index] if lengths[index] else 0.0
        for entry in range(len(row)):
            row[entry] *= scale
    return lengths


@kernel
def order_of(values: np.ndarray) -> np.ndarray:
    return np.argsort(values)


@kernel
def _log_room(points: np.ndarray, weights: np.ndarray) -> float:
    """The mean log of the volume that holds a point's neighbours, over their weight (Kozachenko & Leonenko).

    `points` has a row for each dimension. They are searched outwards in the order of the first.
    """
    dimensions, count = points.shape
    order = order_of(points[0])
    lined_up, weight = np.empty((count, dimensions)), np.empty(count)
    for point in range(count):
        weight[point] = weights[order[point]]
        for axis in range(dimensions):
            lined_up[point, axis] = points[axis, order[point]]
    squares, masses, total = np.empty(_NEIGHBOURS), np.empty(_NEIGHBOURS), 0.0
    for point in range(count):
        squares[:] = np.inf
        reach, searching = 0, True
        while searching:
            reach, searching = reach + 1, False
            for other in (point - reach, point + reach):
                if other < 0 or other >= count or (lined_up[other, 0] - lined_up[point, 0]) ** 2 >= squares[-1]:
                    continue
                searching, square, place = True, 0.0, _NEIGHBOURS - 1
                for axis in range(dimensions):
                    square += (lined_up[other, axis] - lined_up[point, axis]) ** 2
                if square < squares[place]:
                    while place > 0 and squares[place - 1] > square:
                        squares[place], masses[place], place = squares[place - 1], masses[place - 1], place - 1
                    squares[place], masses[place] = square, weight[other]
        mass = masses.mean()
        # The log of a noisy mean is too low by half its relative variance.
        noise = (dot(masses, masses, _NEIGHBOURS) / (_NEIGHBOURS * mass**2) - 1) / (2 * (_NEIGHBOURS - 1))
        total += weight[point] * (dimensions / 2 * math.log(max(squares[-1], 1e-60)) - math.log(mass) - noise)
    return total / weight.sum() + math.log(weight.mean())


@kernel
def entropy(values: np.ndarray, weights: np.ndarray) -> float:
    """Of one variable, from distinct values."""
    digammas = 0.0
    for index in range(_NEIGHBOURS, len(values)):
        digammas += 1 / index
    return _log_room(values.reshape(1, -1), weights) + math.log(2) + digammas


@kernel
def entropy_of_ranks(points: np.ndarray, weights: np.ndarray) -> float:
    """Up to a constant: it falls short of `entropy_if_independent` by the variables' mutual information."""
    dimensions, count = points.shape
    scores, whole = np.empty((dimensions, count)), weights.sum()
    for axis in range(dimensions):
        below = 0.0
        for point in order_of(points[axis]):
            share = (below + weights[point] / 2) / whole
            scores[axis, point] = share**0.14 - (1 - share) ** 0.14  # Tukey's near-normal shape
            below += weights[point]
    stretch = 0.0
    for length in orthonormalise(scores, count, 0.0):
        stretch += math.log(max(length, 1e-8))
    return _log_room(scores, weights) + stretch


@functools.cache
def entropy_if_independent(dimensions: int, count: int) -> float:
    """Measured as `entropy_of_ranks` is, so that the estimator's bias at this size cancels."""
    draws = Streams(0).generator().random((-(-_REFERENCE_DRAWS // count), dimensions, count))
    return float(np.mean([entropy_of_ranks(points, np.ones(count)) for points in draws]))
