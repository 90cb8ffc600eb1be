"""Normal scores: the scale on which every parameter's prior is the standard normal distribution."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ..prior import Prior
from ..prior_forms import Independent

#: Beyond this score a parameter is as good as on its bound, and an unbounded one would soon be infinite.
FURTHEST = 5.0


def independent(prior: Prior) -> Independent:
    if not isinstance(prior.source, Independent):
        raise ValueError(
            "The model's prior is joint, but this method needs a range or a distribution for each parameter."
        )
    return prior.source


def parameters_at(scores: np.ndarray, prior: Prior) -> np.ndarray:
    source = independent(prior)
    shares = ndtr(np.clip(scores, -FURTHEST, FURTHEST)).T
    columns = [marginal.ppf(values) for marginal, values in zip(source.marginals, shares, strict=True)]
    return np.column_stack(columns) / source.factors


class Normal(NamedTuple):
    """A normal distribution of scores."""

    mean: np.ndarray
    covariance: np.ndarray

    @classmethod
    def standard(cls, size: int) -> "Normal":
        return cls(np.zeros(size), np.eye(size))

    @classmethod
    def given(cls, residuals: np.ndarray) -> "Normal":
        """The posterior if χ² is the squared length of ``residuals @ [1, *scores]``."""
        offset, slopes = residuals[:, 0], residuals[:, 1:]
        covariance = np.linalg.inv(np.eye(slopes.shape[1]) + slopes.T @ slopes)
        return cls(-covariance @ slopes.T @ offset, covariance)

    @property
    def spread(self) -> np.ndarray:
        return np.sqrt(np.diag(self.covariance))

    def of(self, columns: np.ndarray) -> "Normal":
        return Normal(self.mean[columns], self.covariance[np.ix_(columns, columns)])

    def sample(self, count: int, generator: np.random.Generator) -> np.ndarray:
        return generator.multivariate_normal(self.mean, self.covariance, count, method="cholesky")

    def distance(self, point: np.ndarray) -> float:
        """Mahalanobis's, from the mean."""
        return float(np.sqrt((point - self.mean) @ np.linalg.solve(self.covariance, point - self.mean)))
