"""Posterior probabilities of models, from a classifier trained on their simulations (Pudlo et al. 2016).

The networks learn to estimate each model's parameters as well as to name the model. A simulation teaches far more
through its parameters than through its label alone, so about a quarter as many are needed.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from ...running.progress import progress_bar
from ...running.seeds import Streams
from ..estimator.network import Networks
from ..estimator.neural import normaliser

_FOLDS = 4
#: There are few simulations, so the networks are shallower than those of a posterior, their weights decay faster, and
#: their inputs are whitened less.
_DEPTH, _DECAY, _LEAST_VARIANCE = 3, 0.5, 2
#: The steps of training are this many times the square root of the number of simulations.
_STEPS = 6.5
_TEMPERATURES = (0.5, 100)


class Classifier:
    """Model m was simulated at `thetas[m]`, and gave the statistics `rows[m]`.

    The models are taken as equally likely, however many simulations each has. Each of several networks is trained
    without one fold of the simulations, and its answers for that fold calibrate the probabilities.

    Attributes
    ----------
    confusion : (models, models) array
        How often held-out simulations of each row's model are given to each column's.
    """

    def __init__(
        self, thetas: Sequence[np.ndarray], rows: Sequence[np.ndarray], streams: Streams, *, progress: bool = False
    ) -> None:
        self._counts = counts = np.array([len(own) for own in rows])
        self._inputs = _Inputs(values := np.vstack(rows))
        inputs, targets, labels = self._inputs(values), _targets(thetas), np.repeat(np.arange(len(counts)), counts)
        # Rows at the same place in two models' tables may share a seed, so they share a fold.
        folds = np.concatenate([np.arange(count) % _FOLDS for count in counts])
        steps, held_out = round(_STEPS * np.sqrt(len(inputs))), np.empty((len(inputs), len(counts)))
        self._networks = []
        with progress_bar("Training", _FOLDS * steps, show=progress, unit="steps") as bar:
            for fold in range(_FOLDS):
                generator, held = streams.child(fold).generator(), folds == fold
                network = Networks(1, inputs.shape[1], np.zeros(targets.shape[1]), generator, depth=_DEPTH)
                network.train(inputs[~held], targets[~held], self._loss_gradient, steps, generator, bar, decay=_DECAY)
                held_out[held] = self._scores(network, inputs[held])
                self._networks.append(network)
        self._temperature = _best_temperature(held_out, labels)
        # A temperature cannot change any choice, so the rows that it was fitted to still give an honest confusion.
        chosen = np.eye(len(counts))[held_out.argmax(axis=1)]
        self.confusion = np.array([chosen[labels == model].mean(axis=0) for model in range(len(counts))])

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """The held-out rows cannot vouch for a chance below about one in their number, so none is reported."""
        inputs, models = self._inputs(rows), len(self._counts)
        scores = np.mean([self._scores(network, inputs) for network in self._networks], axis=0)
        floor = 1 / (models * (self._counts.min() + 1))
        return floor + (1 - floor * models) * softmax(scores / self._temperature, axis=1)

    def _scores(self, network: Networks, inputs: np.ndarray) -> np.ndarray:
        """Each model's log likelihood, but for a constant in each row."""
        return network(inputs)[0, :, : len(self._counts)].astype(float)

    def _loss_gradient(self, outputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Of the cross-entropy of the models, plus the squared errors in the parameters of the row's own model."""
        models, gradient = len(self._counts), np.where(np.isnan(targets), 0, outputs - targets)
        # The numbers of simulations are put in here as prior odds, so that the networks do not learn them.
        chances = softmax(outputs[..., :models] + np.log(self._counts), axis=-1)
        gradient[..., :models] = chances - targets[..., :models]
        return gradient


class _Inputs:
    """Statistics made about normal. One that is undefined takes its median, and a further input says so."""

    def __init__(self, rows: np.ndarray) -> None:
        known = np.isfinite(rows)
        self._flagged = ~known.all(axis=0)
        self._medians = np.ma.filled(np.ma.median(np.ma.masked_invalid(rows), axis=0), 0)
        self._normalise = normaliser(self._filled(rows), _LEAST_VARIANCE)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return self._normalise(self._filled(rows))

    def _filled(self, rows: np.ndarray) -> np.ndarray:
        known = np.isfinite(rows)
        return np.hstack([np.where(known, rows, self._medians), known[:, self._flagged]])


def _targets(thetas: Sequence[np.ndarray]) -> np.ndarray:
    """A column for each model, 1 in its own rows, and then one for each parameter, NaN in other models' rows.

    A parameter is given by its rank, which suits any prior, and scaled to a mean of 0 and an SD of 1.
    """
    owners = np.repeat(np.arange(len(thetas)), [theta.shape[1] for theta in thetas])
    blocks = []
    for model, theta in enumerate(thetas):
        labels, scores = np.zeros((len(theta), len(thetas))), np.full((len(theta), len(owners)), np.nan)
        labels[:, model] = 1
        scores[:, owners == model] = np.sqrt(12) * (theta.argsort(axis=0).argsort(axis=0) / len(theta) - 0.5)
        blocks.append(np.hstack([labels, scores]))
    return np.vstack(blocks, dtype=np.float32)


def _best_temperature(scores: np.ndarray, labels: np.ndarray) -> float:
    """The divisor of the scores that makes the true models most probable, each model counting equally."""
    weights = 1 / np.bincount(labels)[labels]

    def loss(log_temperature: float) -> float:
        return -weights @ log_softmax(scores / np.exp(log_temperature), axis=1)[np.arange(len(labels)), labels]

    return float(np.exp(minimize_scalar(loss, bounds=np.log(_TEMPERATURES)).x))
