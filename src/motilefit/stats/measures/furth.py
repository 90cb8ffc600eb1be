"""Fürth's formula with jitter, fitted by maximum likelihood.

    MSD(t) = 2 d D (t − P (1 − exp(−t / P))) + 2 d σ²

Here d is the number of dimensions, D the motility coefficient, P the persistence time and σ the jitter. The points
of an MSD curve share their errors, so the formula is fitted to the steps and not to the curve. The fit holds for any
motion with this MSD, Gaussian or not, and its errors come from the jackknife.

Cells that pause, or that differ, forget their velocity on more than one time scale, and the formula then gives too
low a D. Where the tracks show signs of that, the MSD is taken as a sum of two such curves. D is then their sum, and
P is the area under the velocity's autocorrelation, as it is for one curve.

D is the slope that the MSD reaches at long lags. A few cells that run straight, or debris that floats by, can give the
second curve a memory as long as the tracks, and then nothing in them shows where that slope levels off. If less than
half of D has built up by the MSD's last lag, the tracks are too short to tell, and D and P are NaN.
"""

import numpy as np
from scipy.special import ndtri

from ...data.track_batch import TrackBatch
from ..lags import lag_times
from ..steps import STILL
from .jackknife import Estimate, half_width
from .likelihood import Fit, Likelihood

UNITS = {"motility_coefficient": "µm²/min", "persistence_time": "min", "jitter": "µm"}
_FEWEST_STEPS, _FEWEST_IN_A_TRACK = 10, 3
_BOUNDLESS = np.log(1000)  # an interval that reaches a thousandfold is given as 0 to infinity
_STANDARD_ERRORS = 3  # beyond which the tracks are taken to depart from the formula
_LEAST_SEEN = 0.5  # the share of D that must have built up by the last lag of the MSD


class FurthFit:
    """The fit to a batch's tracks. Its values are NaN if the tracks are too few, too short or too straight."""

    def __init__(self, batch: TrackBatch) -> None:
        self._fit = None
        steps = batch.spans[:, 1] - batch.spans[:, 0] - 1
        if steps.sum() >= _FEWEST_STEPS and steps.max() >= _FEWEST_IN_A_TRACK:
            self._likelihood = Likelihood(batch.take(np.flatnonzero(steps)))
            self._fit = _best_fit(self._likelihood)
        too_short = self._fit is not None and _share_seen(self._fit, batch) < _LEAST_SEEN
        self._withheld = np.array([too_short, too_short, False])

    @property
    def values(self) -> np.ndarray:
        """In the order of `UNITS`."""
        return np.full(len(UNITS), np.nan) if self._fit is None else self._in_units(self._fit.parameters)

    def _in_units(self, parameters: np.ndarray) -> np.ndarray:
        values = np.append(np.exp(parameters[:2]), np.sqrt(np.maximum(parameters[2], 0)))
        return np.where(self._withheld, np.nan, values)

    def estimate(self, level: float) -> Estimate:
        if (fit := self._fit) is None:
            return Estimate(self.values, self.values, self.values)
        sampling = np.fmax(*(half_width(values, level) for values in fit.left_out))
        best = fit.parameters[:3]
        reach = np.hypot(sampling, ndtri((1 + level) / 2) * fit.prior_error)[:3]
        reach[:2][reach[:2] > _BOUNDLESS] = np.inf
        low, high = _lower_ends(best, reach, self._likelihood.interval), best + reach
        high[2] = np.minimum(high[2], max(self._likelihood.step_variance, best[2]))  # jitter is no larger than a step
        return Estimate(*map(self._in_units, (best, low, high)))


def _lower_ends(best: np.ndarray, reach: np.ndarray, interval: float) -> np.ndarray:
    """A persistence time under a frame shows only in the correlation that outlasts one, exp(−interval / P).

    The error is then symmetric in that correlation, and not in log P. Jitter takes away from the covariance of
    successive steps what persistence adds to it, so a shorter P also allows less jitter.
    """
    low, motility, rate = best - reach, np.exp(best[0]), interval / np.exp(best[1])
    fastest = np.inf if rate * reach[1] >= 1 else rate - np.log1p(-rate * reach[1])
    added = motility * interval * np.expm1(-np.array([rate, fastest])) ** 2 / [rate, fastest]
    shortest = np.log(interval / fastest) if fastest != np.inf else -np.inf
    return np.minimum(low, [low[0], shortest, best[2] - added[0] + added[1]])


def _share_seen(fit: Fit, batch: TrackBatch) -> float:
    """The slope of a fit's MSD at its last lag, as a share of the final slope.

    One time scale counts as seen whole, since the formula then holds, and the interval allows for short tracks.
    """
    _, log_persistence, _, fast_share, log_faster = fit.parameters
    if not fast_share:
        return 1.0
    memories = np.array([1, np.exp(-log_faster)])  # of the slow velocity and the fast, in units of the first
    parts = np.array([1 - fast_share, fast_share]) * memories  # of D
    memories *= np.exp(log_persistence) / parts.sum()
    minutes, kept = lag_times(batch)
    return float(parts @ -np.expm1(-minutes[kept].max() / memories) / parts.sum())


def _best_fit(likelihood: Likelihood) -> Fit | None:
    if likelihood.step_variance < STILL**2:
        return None
    one = likelihood.fit_one_time_scale()
    if np.isclose(one.parameters[1], likelihood.high[1]):
        return None
    two = likelihood.fit_two_time_scales(one)
    # Pauses show in heavy tails long before they show in the likelihood. Jitter hides them in single steps.
    signs = [
        np.sqrt(2 * max(two.log_likelihood - one.log_likelihood, 0)),
        _heavy_tails(one.errors),
        _heavy_tails(_strides(likelihood.batch, np.exp(one.parameters[1]))),
    ]
    return two if max(signs) > _STANDARD_ERRORS else one


def _heavy_tails(values: np.ndarray) -> float:
    """By how many standard errors the kurtosis of values about 0 exceeds that of independent Gaussian ones."""
    squares = values**2
    return float((np.mean(squares**2) / np.mean(squares) ** 2 - 3) / np.sqrt(24 / squares.size)) if values.any() else 0


def _strides(batch: TrackBatch, minutes: float) -> np.ndarray:
    """Displacements over about so many minutes that do not overlap, in SDs from their movie's mean."""
    found = [np.empty(0)]
    for movie in next(batch.replicates()):
        frames = max(round(minutes / movie.frame_interval), 1)
        kept = movie.frame % frames == 0
        whole = (np.diff(movie.track[kept]) == 0) & (np.diff(movie.frame[kept]) == frames)
        strides = np.diff(movie.position[kept], axis=0)[whole]
        found += [(axis - axis.mean()) / axis.std() for axis in strides.T if len(axis) and axis.std() > STILL]
    return np.concatenate(found)
