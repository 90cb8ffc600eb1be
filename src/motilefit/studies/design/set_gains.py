"""The information gain of many sets of statistics from one table, each by a rejection of its own.

This is `ReferenceTable.posterior` cut down to what a ranking needs, so that a set costs under a millisecond.
Matrices have a row for each variable, and parameters are on the `PriorScale`.
"""

import math
from collections.abc import Sequence

import numpy as np

from ..._jit import kernel
from ...inference.entropy import dot, entropy, entropy_if_independent, entropy_of_ranks, order_of, orthonormalise
from ...inference.estimator.mad import mad_scales
from ...inference.information import PriorScale

_PLAIN, _BOUNDED = 1, 2
_METHODS = {None: 0, "plain": _PLAIN, "bounded": _BOUNDED}
_POOL = 8  # times the draws that are kept
_PROBE = 200  # draws of the pool that set its radius
#: Leaving a draw out puts a faint copy of its parameters in its summaries. Where a count has many ties, nothing
#: else varies, so differences below this share of a summary's error must neither choose nor adjust draws.
_FAINT = 0.1


class SetGains:
    """A table, and simulated data sets whose posteriors are to be measured."""

    def __init__(
        self, scale: PriorScale, theta: np.ndarray, values: np.ndarray, data: np.ndarray, sizes: Sequence[int]
    ) -> None:
        self.shares, self.log_density = np.ascontiguousarray(scale.shares(theta).T), scale.log_density(theta)
        self.values, self.data, self.owner = values, data, np.repeat(np.arange(len(sizes)), sizes)
        # In these units the paper's distance is Euclidean.
        units, defined = mad_scales(values) * np.sqrt(np.repeat(sizes, sizes)), np.isfinite(values)
        mean = values.sum(axis=0, where=defined) / np.maximum(defined.sum(axis=0), 1)
        self.points, self.centres = np.ascontiguousarray(((values - mean) / units).T), (data - mean) / units
        filled, self.variance = np.where(defined.T, self.points, 0), self.shares.var(axis=1)
        self.gram = filled @ filled.T / len(theta)
        self.overlap = filled @ (self.shares.T - self.shares.mean(axis=1)) / len(theta)

    def __call__(self, members: np.ndarray, keep: int, adjustment: str | None) -> np.ndarray:
        """For each data set, the joint gain and then each parameter's. They are NaN if too few draws are defined."""
        columns = np.flatnonzero(members[self.owner] & np.isfinite(self.data).all(axis=0))
        if adjustment == "plain" and 2 * len(columns) > keep:  # least squares would fit the noise, and gain without end
            return np.full((len(self.data), 1 + len(self.shares)), np.nan)
        points, centres = self.points[columns], self.centres[:, columns]
        if adjustment == "bounded":
            # The paper's distance over a long statistic favours the parameters at which it is least noisy, and
            # that narrow but misplaced posterior would pass for information.
            slopes = self._learn(columns)
            points, centres = slopes.T @ points, centres @ slopes
        options = (keep, _METHODS[adjustment], entropy_if_independent(len(self.shares), keep))
        table = (self.shares, self.log_density, self.values, self.data, columns)
        return _gains(*table, points, np.ascontiguousarray(centres), *options)

    def _learn(self, columns: np.ndarray) -> np.ndarray:
        """The slopes of a linear summary for each parameter over the whole prior, in units of its error."""
        gram, overlap = self.gram[np.ix_(columns, columns)], self.overlap[columns]
        slopes = np.linalg.solve(gram + np.diag(1e-9 * gram.diagonal() + 1e-30), overlap)
        return slopes / np.sqrt(np.maximum(self.variance - (slopes * overlap).sum(axis=0), 1e-12))


@kernel
def _gains(
    shares: np.ndarray,
    log_density: np.ndarray,
    values: np.ndarray,
    data: np.ndarray,
    columns: np.ndarray,
    points: np.ndarray,
    centres: np.ndarray,
    keep: int,
    method: int,
    if_independent: float,
) -> np.ndarray:
    result, weights = np.full((len(data), 1 + len(shares)), np.nan), np.ones(keep)
    for number in range(len(data)):
        pool, distances = _pool(points, centres[number], _POOL * keep)
        if len(pool) < keep:
            continue
        if method == _BOUNDED:
            kept, draws = _learn_and_adjust(shares, pool, _offsets(values, pool, columns, data[number]), keep)
        else:
            kept = pool[order_of(distances)[:keep]]
            draws = _take(shares, kept)
            if method == _PLAIN:
                _adjust_plainly(draws, _offsets(values, kept, columns, data[number]))
        for parameter in range(len(draws)):
            result[number, 1 + parameter] = -entropy(draws[parameter], weights)
        dependence = if_independent - entropy_of_ranks(draws, weights) if len(draws) > 1 else 0.0
        result[number, 0] = result[number, 1:].sum() + dependence - log_density[kept].mean()
    return result


@kernel
def _pool(points: np.ndarray, centre: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """About `size` of the nearest draws. The table is in random order, so its first part tells how far they reach."""
    total = np.zeros(points.shape[1])
    for axis in range(len(points)):
        for draw in range(len(total)):
            total[draw] += (points[axis, draw] - centre[axis]) ** 2
    for draw in range(len(total)):
        total[draw] = total[draw] if total[draw] < np.inf else np.inf  # a draw with NaN cannot have made the data
    first = total[: len(total) * _PROBE // size]
    rank = len(first) * size // len(total)
    radius = np.partition(first, rank)[rank] if rank < len(first) else np.inf
    pool = np.flatnonzero(total <= min(radius, 1e300))[: 2 * size]  # ties could take in the whole table
    return pool, total[pool]


@kernel
def _take(rows: np.ndarray, index: np.ndarray) -> np.ndarray:
    result = np.empty((len(rows), len(index)))
    for row in range(len(rows)):
        for entry in range(len(index)):
            result[row, entry] = rows[row, index[entry]]
    return result


@kernel
def _offsets(values: np.ndarray, index: np.ndarray, columns: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """The draws' statistics less the data's, and a last entry of 0 for the data themselves."""
    result = np.zeros((len(columns), len(index) + 1))
    for entry in range(len(index)):
        for row in range(len(columns)):
            result[row, entry] = values[index[entry], columns[row]] - observed[columns[row]]
    return result


@kernel
def _regress(targets: np.ndarray, terms: np.ndarray, leave_out: bool, least: float) -> np.ndarray:
    """Least squares predictions for each draw and then for the data. As in `ridge`, the intercept keeps each draw."""
    count = targets.shape[1]
    orthonormalise(terms, count, least)
    predicted, leverage = np.empty((len(targets), count + 1)), np.zeros(count)
    for term in terms:
        for draw in range(count):
            leverage[draw] += term[draw] ** 2
    for row in range(len(targets)):
        target, own = targets[row], predicted[row]
        own[:] = target.mean()
        for term in terms:
            slope = dot(target, term, count)
            for draw in range(count + 1):
                own[draw] += slope * term[draw]
        for draw in range(count if leave_out else 0):
            own[draw] -= leverage[draw] * (target[draw] - own[draw]) / max(1 - 1 / count - leverage[draw], 0.05)
    return predicted


@kernel
def _adjust_plainly(draws: np.ndarray, offsets: np.ndarray) -> None:
    """The paper's least squares. A draw that leaves the prior is reflected back."""
    predicted = _regress(draws, offsets, False, 0.0)
    for row in range(len(draws)):
        for draw in range(draws.shape[1]):
            draws[row, draw] = 1 - abs(1 - (draws[row, draw] - predicted[row, draw] + predicted[row, -1]) % 2)


@kernel
def _learn_and_adjust(
    shares: np.ndarray, pool: np.ndarray, offsets: np.ndarray, keep: int
) -> tuple[np.ndarray, np.ndarray]:
    """Learn a summary for each parameter over the pool, keep the draws nearest in those, and adjust them."""
    targets, distances = _take(shares, pool), np.zeros(len(pool))
    learned = _regress(targets, offsets, True, 0.0)
    for row in range(len(targets)):
        errors = targets[row] - learned[row, :-1]
        spread, at_data = math.sqrt(dot(errors, errors, len(pool)) / len(pool)) + 1e-12, learned[row, -1]
        for draw in range(len(pool)):
            learned[row, draw] = (learned[row, draw] - at_data) / spread
            distances[draw] += learned[row, draw] ** 2
    distances = np.sqrt(distances) + _FAINT * np.arange(len(pool)) / len(pool)
    near = np.flatnonzero(distances <= np.partition(distances, keep - 1)[keep - 1])[:keep]
    draws = np.arcsin(np.sqrt(_take(targets, near)))
    predicted = _regress(draws, _terms(_take(learned, near)), True, _FAINT)
    for row in range(len(draws)):
        for draw in range(keep):
            draws[row, draw] = math.sin(draws[row, draw] - predicted[row, draw] + predicted[row, -1]) ** 2
    return pool[near], draws


@kernel
def _terms(linear: np.ndarray) -> np.ndarray:
    """Linear terms, their products if there are draws enough, and a last entry of 0 for the data."""
    size, count = linear.shape
    products = size * (size + 1) // 2
    terms, row = np.zeros((size + (products if 10 * products <= count else 0), count + 1)), size
    for first in range(size):
        # Nothing is known beyond the simulations, so data out there are treated as lying at their edge.
        edge = min(max(0.0, linear[first].min()), linear[first].max())
        for draw in range(count):
            terms[first, draw] = linear[first, draw] - edge
        for second in range(first + 1 if len(terms) > size else 0):
            for draw in range(count):
                terms[row, draw] = terms[first, draw] * terms[second, draw]
            row += 1
    return terms
