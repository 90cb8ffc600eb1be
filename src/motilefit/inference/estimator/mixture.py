"""A mixture of logistic distributions for each parameter, as the outputs of a network describe it (Bishop 1994)."""

import numpy as np

from .network import sigmoid

_COMPONENTS = 6
_LOG_SCALES = (-7.0, 3.0)
_HALVINGS = 24
_REACH = 20.0  # beyond any logit of a table's draws


def first_outputs(parameters: int) -> np.ndarray:
    """Equal components that lie a little apart, and together are about the prior, which is standard logistic."""
    outputs = np.zeros((3, _COMPONENTS, parameters))
    outputs[1] = np.linspace(-1, 1, _COMPONENTS)[:, None]
    return outputs.ravel()


class Mixture:
    """Its arrays are by (component, ..., parameter), where the middle axes are those of the outputs."""

    def __init__(self, outputs: np.ndarray) -> None:
        parts = outputs.reshape(*outputs.shape[:-1], 3, _COMPONENTS, -1)
        logits, self.centre, log_scale = np.ascontiguousarray(np.moveaxis(parts, (-3, -2), (0, 1)))
        self.weight = np.exp(logits - logits.max(axis=0))
        self.weight /= self.weight.sum(axis=0)
        self.sharpness = np.exp(-np.clip(log_scale, *_LOG_SCALES))

    def cdf(self, values: np.ndarray) -> np.ndarray:
        return np.asarray((self.weight * sigmoid((values - self.centre) * self.sharpness)).sum(axis=0))

    def quantiles(self, shares: np.ndarray) -> np.ndarray:
        """Where `cdf` reaches each share, by bisection."""
        values, step = np.zeros_like(shares), _REACH / 2
        for _ in range(_HALVINGS):
            values += np.where(self.cdf(values) < shares, step, -step)
            step /= 2
        return values

    def mean(self) -> np.ndarray:
        return np.asarray((self.weight * self.centre).sum(axis=0))

    def loss_gradient(self, values: np.ndarray) -> np.ndarray:
        """The derivative of minus the log density at `values` by each output."""
        scores = (values - self.centre) * self.sharpness
        tail = np.exp(-np.minimum(abs(scores), 50))
        responsibility = self.weight * self.sharpness * tail / (1 + tail) ** 2
        responsibility /= responsibility.sum(axis=0) + 1e-35
        pull = responsibility * np.tanh(0.5 * scores)
        gradient = np.stack([self.weight - responsibility, -pull * self.sharpness, responsibility - pull * scores])
        return np.moveaxis(gradient, (0, 1), (-3, -2)).reshape(*values.shape[:-1], -1)
