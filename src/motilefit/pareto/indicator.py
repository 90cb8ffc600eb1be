"""Λ (Read et al. 2016): low for a solution that is good, and equally good, on every objective."""

from typing import Any

import numpy as np
from pymoo.core.decision_making import DecisionMaking
from pymoo.core.indicator import Indicator


def lambda_values(objectives: Any, *, alpha: float = 1.0) -> np.ndarray:
    """α m² + Σ (objective − m)² for each row, where m is the row's mean.

    References
    ----------
    Read, Bailey, Timmis & Chtanova (2016), PLoS Computational Biology 12, e1005082.

    Examples
    --------
    >>> lambda_values([[0.2, 0.2], [0.1, 0.3]]).round(3)
    array([0.04, 0.06])
    """
    values = np.asarray(objectives, float)
    mean = values.mean(axis=-1, keepdims=True)
    return alpha * mean[..., 0] ** 2 + ((values - mean) ** 2).sum(axis=-1)


class Lambda(Indicator):
    """A front's lowest Λ, as a pymoo indicator. It is infinite for an empty front.

    Examples
    --------
    >>> round(Lambda()(np.array([[0.2, 0.2], [0.1, 0.3]])), 3)
    0.04
    """

    def __init__(self, *, alpha: float = 1.0) -> None:
        super().__init__()
        self.alpha, self.default_if_empty = alpha, np.inf

    def _do(self, F: np.ndarray, *args: Any, **kwargs: Any) -> float:
        return float(lambda_values(F, alpha=self.alpha).min())


class LowestLambda(DecisionMaking):
    """Pick one solution from a front: the index of its lowest Λ.

    Examples
    --------
    >>> LowestLambda().do(np.array([[0.1, 0.3], [0.2, 0.2]]))
    1
    """

    def __init__(self, *, alpha: float = 1.0) -> None:
        super().__init__()
        self.alpha = alpha

    def _do(self, F: np.ndarray, *args: Any, **kwargs: Any) -> int:
        return int(lambda_values(F, alpha=self.alpha).argmin())
