"""The linear mixed model for one quantity, from each unit's estimate and its standard error.

    estimate = condition's mean + replicate's effect + sample's effect + unit's effect + error

The three effects are normal. A replicate's is shared by all of its conditions, and so it cancels when they are
compared. A sample's is what a replicate does to one condition alone. Their variances are integrated on a grid, and
given those, the means are normal.

Each variance enters by the factor by which it multiplies the variance that the levels below it already cause. A prior
that is flat in the log of that factor gives Student's intervals, paired or not (Box and Tiao 1973, chapter 5).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from .grouping import Grouping
from .interface import Populations

#: Errors are themselves estimates, so the scatter may be as little as this share of the variance that they imply.
_LEAST_FACTOR = 0.5
#: Much of a fit's error, such as its model's misfit, may be the same in every unit. That part cancels between
#: conditions, and so a comparison believes a scatter that is far smaller still.
_LEAST_FACTOR_TO_COMPARE = 0.1
_SILENT = 10  # a unit with this many times the typical variance says little, and its scatter does not show its error
#: That floor makes a test cautious where replicates hardly differ. This extra weight just above it, in units of the
#: log factor, gives back the power that was lost, and keeps the share of false calls at 5 to 6%.
_EXTRA_WEIGHT, _EXTRA_REACH = 1.4, 0.5
_LEAST_REPLICATE_FACTOR = 0.002
_LARGEST_SPREAD = 4  # in units of the spread that is implausible
_FACTORS, _REPLICATE_FACTORS, _UNIT_FACTORS = 56, 24, 8  # points of the grid


class _Samples(NamedTuple):
    """Each sample's mean and its variance, along the last axis, for each of some variances between units."""

    value: np.ndarray
    variance: np.ndarray
    unit_variance: np.ndarray

    def take(self, rows: np.ndarray) -> "_Samples":
        return _Samples(*(values[rows] for values in self))


class _FactorPrior(NamedTuple):
    least: float
    implausible: float

    def grid(self, typical: float, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Factors for a `typical` variance, and the log prior of each."""
        top = np.log1p((_LARGEST_SPREAD * self.implausible) ** 2 / typical)
        edges = np.linspace(np.log(self.least), top, count + 1)
        factor = np.exp((edges[1:] + edges[:-1]) / 2)
        return factor, np.log(edges[1] - edges[0]) - np.log1p(typical * np.maximum(factor - 1, 0) / self.implausible**2)


def draw_means(
    value: np.ndarray,
    error: np.ndarray,
    grouping: Grouping,
    implausible: float,
    count: int,
    generator: np.random.Generator,
) -> Populations:
    """Draws from the posterior, under a flat prior for each condition's mean. Every condition must have a unit.

    The prior of each SD falls away above `implausible`, which matters only if there are very few replicates.
    """
    variance = np.maximum(error, 1e-6 * implausible) ** 2
    offset = np.median(value)
    prior = _FactorPrior(_LEAST_FACTOR_TO_COMPARE if grouping.condition.any() else _LEAST_FACTOR, implausible)
    samples, model = _samples(value - offset, variance, grouping.sample, prior), _MixedModel(grouping)
    grids = [model.grid(samples.take(np.array([row])), prior) for row in range(len(samples.value))]
    factor, replicate_variance, log_posterior = np.concatenate(grids, axis=1)
    chosen = generator.choice(len(factor), count, p=softmax(log_posterior))

    samples, factor = samples.take(chosen * len(grids) // len(factor)), factor[chosen]
    variances = _inflated(samples.variance, factor)
    points, first, point = np.unique(chosen, return_index=True, return_inverse=True)
    centre, matched = model.draw(samples.value[first], variances[first], replicate_variance[points], point, generator)
    # What cancelled between the conditions is still an error of each.
    least = _LEAST_FACTOR / ((1 / variance) @ np.eye(centre.shape[1])[grouping.condition])
    missing = np.maximum(least - 1 / ((1 / variances) @ model.conditions), 0)
    centre += np.sqrt(missing) * generator.normal(size=(count, 1))
    between = samples.unit_variance + _excess(samples.variance, factor) + np.maximum(replicate_variance[chosen], 0)
    return Populations(centre + offset, matched + offset, np.sqrt(between), np.sqrt(_typical(variances)))


def _samples(value: np.ndarray, variance: np.ndarray, sample: np.ndarray, prior: _FactorPrior) -> _Samples:
    """At evenly spaced quantiles of the variance between units, as their scatter within samples gives it."""
    members = np.eye(sample.max() + 1)[sample]
    if members.shape[1] == len(value):
        return _Samples((value @ members)[None], (variance @ members)[None], np.zeros(1))
    factor, log_prior = prior.grid(float(_typical(variance)), 4 * _FACTORS)
    weight = 1 / _inflated(variance, factor)
    precision = weight @ members
    mean = (weight * value) @ members / precision
    misfit = (weight * (value - mean[:, sample]) ** 2 - np.log(weight)).sum(axis=1) + np.log(precision).sum(axis=1)
    shares = (np.arange(_UNIT_FACTORS) + 0.5) / _UNIT_FACTORS
    rows = np.searchsorted(softmax(log_prior - misfit / 2).cumsum(), shares)
    return _Samples(mean, 1 / precision, _excess(variance, factor)).take(rows)


class _MixedModel:
    """The samples' means, given their variances. Every array has a row for each point of the grid."""

    def __init__(self, grouping: Grouping) -> None:
        first = np.unique(grouping.sample, return_index=True)[1]
        self.condition = grouping.condition[first]
        self.conditions = np.eye(self.condition.max() + 1)[self.condition]
        # Without pairing, a replicate's effect cannot be told from its sample's, and needs no column.
        names, replicate = np.unique(grouping.replicate[first], return_inverse=True)
        self.replicates = np.eye(len(names), len(names) * grouping.paired)[replicate]
        self.both = np.einsum("sc,sr->scr", self.conditions, self.replicates)

    def grid(self, samples: _Samples, prior: _FactorPrior) -> np.ndarray:
        """Rows of the samples' factor, the variance between replicates, and the log posterior of the two."""
        count, conditions = self.conditions.shape
        if count == conditions:  # there is no scatter to learn from
            return np.array([[1.0], [0.0], [0.0]])
        factor, log_prior = prior.grid(float(_typical(samples.variance[0])), _FACTORS)
        log_prior += np.log1p(_EXTRA_WEIGHT / _EXTRA_REACH * (prior.least / factor) ** (1 / _EXTRA_REACH))
        replicate_variance = np.zeros_like(factor)
        if self.replicates.size:
            precisions = 1 / _inflated(samples.variance, factor) @ self.replicates
            replicate_variance, own_prior = _between_replicates(1 / precisions.max(axis=1), prior.implausible)
            log_prior = (log_prior[:, None] + own_prior).ravel()
            factor = factor.repeat(_REPLICATE_FACTORS)
            replicate_variance = replicate_variance.ravel()
        solved = self._solve(samples.value, _inflated(samples.variance, factor), replicate_variance)
        return np.array([factor, replicate_variance, log_prior + solved.log_likelihood])

    def draw(
        self,
        value: np.ndarray,
        variance: np.ndarray,
        replicate_variance: np.ndarray,
        point: np.ndarray,
        generator: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        """A draw at each `point`, which is a row of the other arrays. Many draws share one, and it is solved once."""
        # A covariance below 0 has no effects to draw. It leaves a paired difference as it is, and narrows the rest.
        unpaired = self.replicates @ self.replicates.sum(axis=0) == 1
        variance = variance + np.minimum(replicate_variance, 0)[:, None] * unpaired
        solved = self._solve(value, variance, np.maximum(replicate_variance, 0))
        spread = np.sqrt(np.maximum(replicate_variance, 0))[:, None]
        scores = (spread * solved.scores)[point] + generator.standard_normal((len(point), solved.scores.shape[1]))
        effects = np.linalg.inv(solved.root).mT[point] @ (spread[point] * scores)[..., None]
        centre = solved.mean[point] - (solved.shares[point] @ effects)[..., 0]
        centre += generator.standard_normal(centre.shape) / np.sqrt(solved.precision[point])
        return centre, centre + effects.sum(axis=1) / max(effects.shape[1], 1)

    def _solve(self, value: np.ndarray, variance: np.ndarray, replicate_variance: np.ndarray) -> "_Solution":
        """Integrate out the conditions' means, and then the replicates' effects, in units of their SD."""
        weight, unit = 1 / variance, np.eye(self.replicates.shape[1])
        precision, crossed = weight @ self.conditions, np.tensordot(weight, self.both, 1)
        mean, shares = (weight * value) @ self.conditions / precision, crossed / precision[..., None]
        residual = value - mean[:, self.condition]
        information = crossed.sum(axis=1)[:, None] * unit - crossed.mT @ shares
        root = np.linalg.cholesky(unit + replicate_variance[:, None, None] * information)
        scores = np.linalg.solve(root, ((weight * residual) @ self.replicates)[..., None])[..., 0]
        misfit = (weight * residual**2 + np.log(variance)).sum(axis=1) + np.log(precision).sum(axis=1)
        log_determinant = 2 * np.log(np.diagonal(root, axis1=1, axis2=2))
        misfit += (log_determinant - replicate_variance[:, None] * scores**2).sum(axis=1)
        return _Solution(mean, precision, shares, root, scores, -misfit / 2)


class _Solution(NamedTuple):
    mean: np.ndarray  # of each condition's samples
    precision: np.ndarray  # of that mean
    shares: np.ndarray  # of each replicate in that mean
    root: np.ndarray  # the Cholesky factor of the precision of the replicates' effects
    scores: np.ndarray  # how far each replicate pulls its effect from 0, divided by `root`
    log_likelihood: np.ndarray


def _between_replicates(of_a_mean: np.ndarray, implausible: float) -> tuple[np.ndarray, np.ndarray]:
    """For each variance that a replicate's mean has from its samples, a grid of further variances and their log prior.

    It reaches below 0, as a paired t-test does. Otherwise replicates that agreed by chance would vouch for their
    samples too, and with three of them 14% of calls would be false.
    """
    span = np.log1p((_LARGEST_SPREAD * implausible) ** 2 / of_a_mean[:, None]) - np.log(_LEAST_REPLICATE_FACTOR)
    step = span / _REPLICATE_FACTORS
    variance = of_a_mean[:, None] * (_LEAST_REPLICATE_FACTOR * np.exp(step * (np.arange(_REPLICATE_FACTORS) + 0.5)) - 1)
    return variance, np.log(step) - np.log1p(np.maximum(variance, 0) / implausible**2)


def _typical(variance: np.ndarray) -> np.ndarray:
    """The harmonic mean, which a unit that says nothing does not sway."""
    return np.asarray(1 / np.mean(1 / variance, axis=-1))


def _excess(variance: np.ndarray, factor: np.ndarray) -> np.ndarray:
    return np.asarray(_typical(variance) * np.maximum(factor - 1, 0))


def _inflated(variance: np.ndarray, factor: np.ndarray) -> np.ndarray:
    """A factor above 1 adds the same to every variance, and one below 1 scales them."""
    scaled = np.minimum(variance, _SILENT * _typical(variance)[..., None])
    return np.asarray(variance - scaled * np.maximum(1 - factor, 0)[:, None] + _excess(variance, factor)[:, None])
