"""How much noise must be added to the simulations' own, for the data to be ordinary among them.

Real data never come from the model. Their misfit is treated as noise that the model lacks (Kennedy & O'Hagan 2001),
and its size is estimated from the misfit that no parameter can remove. It has two parts: the simulations' own noise
made larger, and an error in each statistic alone. The latter has heavy tails, so that a few statistics that are
missed by far lose their weight and the others keep theirs (compare Frazier & Drovandi 2021).
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve
from scipy.optimize import minimize
from scipy.special import chdtri

_LEVEL = 0.01  # data that pass a χ² test at this level get no more noise
_TAILS = 3.0  # the degrees of freedom of Student's t
_ITERATIONS = 60
_LARGEST_LOG = 12.0


class Discrepancy(NamedTuple):
    #: The factor by which the covariance of the simulations' noise grows.
    inflation: float
    #: The variance of each statistic's own error.
    variances: np.ndarray

    def added_to(self, noise: np.ndarray) -> np.ndarray:
        return self.inflation * noise + np.diag(self.variances)


def discrepancy(gap: np.ndarray, slopes: np.ndarray, noise: np.ndarray) -> Discrepancy:
    """The most probable one, if `gap` is standard normal scores @ `slopes` plus noise."""
    explained, unit = slopes.T @ slopes, np.diag(noise)
    if gap @ np.linalg.solve(explained + noise, gap) < chdtri(len(gap), _LEVEL):
        return Discrepancy(1.0, np.zeros(len(gap)))

    def unpacked(logs: np.ndarray) -> Discrepancy:
        """`logs` has the inflation, the usual size of the statistics' own errors, and each one's multiple of that."""
        return Discrepancy(float(np.exp(logs[0])), np.exp(logs[1] + logs[2:]) * unit)

    def cost(logs: np.ndarray) -> tuple[float, np.ndarray]:
        """Twice the negative log posterior, and its gradient. The multiples have an inverse gamma prior."""
        added, multiples = unpacked(logs), logs[2:]
        root = np.linalg.cholesky(explained + added.added_to(noise))
        precision = cho_solve((root, True), np.eye(len(gap)), check_finite=False)
        pull = precision @ gap
        value = gap @ pull + 2 * np.log(np.diag(root)).sum() + _TAILS * (multiples + np.exp(-multiples)).sum()
        by_inflation = added.inflation * ((precision * noise).sum() - pull @ noise @ pull)
        by_error = added.variances * (np.diag(precision) - pull**2)
        return value, np.r_[by_inflation, by_error.sum(), by_error + _TAILS * (1 - np.exp(-multiples))]

    bounds = [(0, _LARGEST_LOG), *[(-_LARGEST_LOG, _LARGEST_LOG)] * (1 + len(gap))]
    options = {"maxiter": _ITERATIONS, "ftol": 1e-5}
    return unpacked(minimize(cost, np.zeros(2 + len(gap)), jac=True, bounds=bounds, options=options).x)
