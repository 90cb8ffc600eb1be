"""Where a generation's candidates come from, and what they weigh, for whole batches."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pyabc
from scipy.spatial.distance import cdist

from ..inference.prior import Prior

_PAIRS_AT_ONCE = 2_000_000


class PyabcPrior(pyabc.DistributionBase):
    """One of our priors, for pyabc. `BatchSampler` draws the first generation from `start`, if that is given."""

    def __init__(self, prior: Prior, parameters: Sequence[str], start: "Proposal | None" = None) -> None:
        self.prior, self.parameters, self.start = prior, parameters, start or FromPrior(prior)

    def rvs(self, *args: Any, **kwargs: Any) -> pyabc.Parameter:
        generator = np.random.default_rng(np.random.randint(2**32, size=4, dtype=np.uint32))  # noqa: NPY002
        return pyabc.Parameter(dict(zip(self.parameters, self.prior.sample(1, generator)[0], strict=True)))

    def pdf(self, x: Mapping[str, float]) -> float:
        return float(self.prior.density(np.array([[x[name] for name in self.parameters]]))[0])


class FromPrior:
    def __init__(self, prior: Prior) -> None:
        self.prior = prior

    def draw(self, count: int, generator: np.random.Generator) -> np.ndarray:
        return self.prior.sample(count, generator)

    def weights(self, theta: np.ndarray) -> np.ndarray:
        return np.ones(len(theta))


class FromPopulation:
    """A mixture of Gaussians with one covariance, cut to the prior. Raises `LinAlgError` if that is singular."""

    def __init__(self, prior: Prior, centres: np.ndarray, shares: np.ndarray, covariance: np.ndarray) -> None:
        self.prior, self.centres, self.shares, self.root = prior, centres, shares, np.linalg.cholesky(covariance)

    @classmethod
    def of_transition(cls, prior: Prior, transition: Any, names: Sequence[str]) -> Self:
        """The mixture that a fitted `pyabc.MultivariateNormalTransition` stands for."""
        order = [list(transition.X.columns).index(name) for name in names]  # pyabc's order is alphabetical
        return cls(prior, transition.X.to_numpy()[:, order], transition.w, transition.cov[np.ix_(order, order)])

    def draw(self, count: int, generator: np.random.Generator) -> np.ndarray:
        theta = np.empty((0, len(self.root)))
        while (needed := count - len(theta)) > 0:
            moved = self.centres[generator.choice(len(self.centres), needed, p=self.shares)]
            moved += generator.standard_normal(moved.shape) @ self.root.T
            theta = np.vstack([theta, moved[self.prior.density(moved) > 0]])
        return theta

    def weights(self, theta: np.ndarray) -> np.ndarray:
        """The prior's density over the mixture's, scaled to a mean of 1."""
        weights = self.prior.density(theta) / self.density(theta)
        return weights / weights.mean()

    def density(self, theta: np.ndarray) -> np.ndarray:
        """On a scale on which each Gaussian peaks at its share."""
        points, centres = (np.linalg.solve(self.root, x.T).T for x in (theta, self.centres))
        parts = np.array_split(points, 1 + len(points) * len(centres) // _PAIRS_AT_ONCE)
        return np.concatenate([np.exp(-cdist(part, centres, "sqeuclidean") / 2) @ self.shares for part in parts])


Proposal = FromPrior | FromPopulation
