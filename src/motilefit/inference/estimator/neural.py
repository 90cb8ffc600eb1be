"""A neural estimate of the posterior, recalibrated on simulations that it was not trained on.

Networks learn each parameter's distribution given the statistics (Papamakarios & Murray 2016). A simulation near
the data is then moved from its quantile in its own posterior to the same quantile in the data's (Rodrigues et al.
2018). This keeps the dependence between parameters, and undoes any overconfidence of the networks in that region.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.special import expit, logit, ndtr

from ...running.progress import progress_bar
from ...running.seeds import Streams
from .interface import Draws, Simulations
from .learning import nearest, squared_lengths
from .mixture import Mixture, first_outputs
from .network import BATCH, Networks
from .rejection import Rejection

_FEWEST_PARAMETERS, _FEWEST_ROWS = 3, 4000
_HELD_OUT_A_DRAW = 4
_EPOCHS, _MOST_STEPS, _MOST_ROWS = 100, 14_000, 100_000
_KNOT_SCORES = np.linspace(-3, 3, 41)
#: Whitening stops at this variance, so that it does not blow up axes that hold nothing but noise.
_LEAST_VARIANCE = 0.3


def is_worth_training(simulations: Simulations) -> bool:
    """With fewer parameters or fewer simulations, a local regression does as well and needs no training."""
    return simulations.theta.shape[1] >= _FEWEST_PARAMETERS and len(simulations.rows) >= _FEWEST_ROWS


class NeuralPosterior:
    """An estimator for many parameters, among which no simulation lies close enough for a local regression.

    Each chain has a network and held-out simulations of its own. A network cannot be trusted on data unlike those
    that it was trained on, so data that the model cannot produce are left to `rejection`.
    """

    def __init__(self, rejection: Rejection, streams: Streams, *, progress: bool = False) -> None:
        self.rejection, self.streams, self.progress = rejection, streams, progress

    def draws(self, observed: np.ndarray) -> Draws:
        usual = self.rejection.draws(observed)
        draws = usual._replace(rows=usual.rows.copy())
        for index in np.flatnonzero(~draws.misfit):
            draws.theta[index], draws.rows[index], draws.distance[index] = self._trained.draws(observed[index])
        return draws

    @cached_property
    def _trained(self) -> "_Trained":
        return _Trained(self.rejection, self.streams.generator(), self.progress)


class _Trained:
    def __init__(self, rejection: Rejection, generator: np.random.Generator, progress: bool) -> None:
        self.simulations, self.count, self.chains = rejection.simulations, rejection.count, rejection.chains
        held_out, training = np.split(self.simulations.rows, [_HELD_OUT_A_DRAW * self.count * self.chains])
        theta, values = self.simulations.theta, self.simulations.statistics(training[:_MOST_ROWS])
        self.inputs, self.scale = normaliser(values), _LogisticScale(theta, self.simulations.support.bounds)

        self.networks = Networks(self.chains, values.shape[1], first_outputs(theta.shape[1]), generator)
        steps = min(_EPOCHS * len(values) // BATCH, _MOST_STEPS)
        targets = self.scale.forward(theta[training[:_MOST_ROWS]])
        with progress_bar("Training", steps, show=progress, unit="steps") as bar:
            self.networks.train(self.inputs(values), targets, _loss_gradient, steps, generator, bar)

        self.held_out = held_out.reshape(self.chains, -1)
        posteriors = self._posteriors(self.simulations.statistics(self.held_out))
        self.shares = posteriors.cdf(self.scale.forward(theta[self.held_out]))
        self.means = posteriors.mean()

    def draws(self, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The draws, their rows and their distances, by chain."""
        posterior = self._posteriors(np.tile(observed, (self.chains, 1, 1)))
        distances = np.sqrt(squared_lengths(self.means - posterior.mean()))
        near = nearest(distances, self.count)
        rows, shares = np.take_along_axis(self.held_out, near, 1), np.take_along_axis(self.shares, near[..., None], 1)
        theta = self.scale.back(posterior.quantiles(shares))
        theta = self.simulations.support.keep_allowed(theta, self.simulations.theta[rows])
        return theta, rows, np.take_along_axis(distances, near, 1)

    def _posteriors(self, values: np.ndarray) -> Mixture:
        """Each chain's posterior for each of its rows of statistics."""
        return Mixture(self.networks(self.inputs(values)))


def _loss_gradient(outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return Mixture(outputs).loss_gradient(targets)


def normaliser(values: np.ndarray, least_variance: float = _LEAST_VARIANCE) -> Callable[[np.ndarray], np.ndarray]:
    """A function that makes each statistic about normal over these rows, and then partly whitens them."""
    knots = np.quantile(values, ndtr(_KNOT_SCORES), axis=0).T
    # A count has ties, whose knots are merged.
    groups = [np.unique(column, return_inverse=True) for column in knots]
    curves = [(levels, np.bincount(group, _KNOT_SCORES) / np.bincount(group)) for levels, group in groups]

    def scores(rows: np.ndarray) -> np.ndarray:
        return np.stack([np.interp(rows[..., column], *curve) for column, curve in enumerate(curves)], axis=-1)

    training = scores(values)
    centre, (variances, axes) = training.mean(axis=0), np.linalg.eigh(np.atleast_2d(np.cov(training.T)))
    whitening = axes / np.sqrt(variances + least_variance)
    return lambda rows: ((scores(rows) - centre) @ whitening).astype(np.float32)


class _LogisticScale:
    """A scale on which each parameter's prior is about standard logistic, found from the prior's draws."""

    def __init__(self, theta: np.ndarray, bounds: np.ndarray) -> None:
        self.shares = np.r_[0, ndtr(_KNOT_SCORES), 1]
        self.knots = np.quantile(theta, self.shares, axis=0).T
        self.knots[:, [0, -1]] = np.where(np.isfinite(bounds), bounds, self.knots[:, [0, -1]])

    def forward(self, theta: np.ndarray) -> np.ndarray:
        shares = [np.interp(theta[..., column], knots, self.shares) for column, knots in enumerate(self.knots)]
        return logit(np.clip(np.stack(shares, axis=-1), 1e-6, 1 - 1e-6)).astype(np.float32)

    def back(self, values: np.ndarray) -> np.ndarray:
        shares = expit(values.astype(float))
        columns = [np.interp(shares[..., column], self.shares, knots) for column, knots in enumerate(self.knots)]
        return np.stack(columns, axis=-1)
