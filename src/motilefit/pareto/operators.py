"""The evolutionary operators of Read et al. (2016). They draw only from the algorithm's own generator."""

from typing import Any

import numpy as np
from pymoo.core.crossover import Crossover
from pymoo.core.mutation import Mutation

from .._checks import number_from_zero, positive_number


class BlendCrossover(Crossover):
    """BLX-α (Eshelman & Schaffer 1993): each child is uniform over its parents' range, widened at both ends.

    Parameters
    ----------
    alpha : float
        The widening, as a share of that range.
    prob : float
        The chance that two parents are crossed and not just copied.

    Examples
    --------
    >>> from pymoo.algorithms.moo.nsga2 import NSGA2
    >>> search = NSGA2(pop_size=40, crossover=BlendCrossover(), mutation=GaussianMutation())
    """

    def __init__(self, *, alpha: float = 0.5, prob: float = 0.9) -> None:
        super().__init__(2, 2, prob=prob)
        self.alpha = number_from_zero(alpha, "alpha")

    def _do(self, problem: Any, X: np.ndarray, *args: Any, random_state: Any = None, **kwargs: Any) -> np.ndarray:
        shares = random_state.uniform(-self.alpha, 1 + self.alpha, X.shape)
        return _reflect(X[0] + shares * (X[1] - X[0]), problem)


class GaussianMutation(Mutation):
    """Add Gaussian noise to some of the variables.

    Parameters
    ----------
    sigma : float
        Its SD, as a share of each variable's range or, if not `relative`, in the variable's own units. The paper
        used 1 in those units.
    prob_var : float or array, optional
        The chance for each variable. By default 1 / their number, and at most 0.5. An array has an entry for each
        individual, as under pymoo's parameter control.

    See Also
    --------
    BlendCrossover : It has an example.
    """

    def __init__(
        self, *, sigma: float = 0.1, relative: bool = True, prob_var: float | np.ndarray | None = None
    ) -> None:
        super().__init__(prob_var=prob_var)
        self.sigma, self.relative = positive_number(sigma, "sigma"), relative

    def _do(self, problem: Any, X: np.ndarray, *args: Any, random_state: Any = None, **kwargs: Any) -> np.ndarray:
        chances = np.asarray(self.get_prob_var(problem, size=len(X)))
        chosen = random_state.random(X.shape) < (chances[:, None] if chances.shape == (len(X),) else chances)
        scale = self.sigma * (problem.xu - problem.xl if self.relative else 1)
        return _reflect(X + chosen * scale * random_state.standard_normal(X.shape), problem)


def _reflect(values: np.ndarray, problem: Any) -> np.ndarray:
    """Fold values back into the bounds. Clipping would pile them up there."""
    if not problem.has_bounds():
        return values
    low, high = problem.xl, problem.xu
    folded = high - abs((values - low) % np.maximum(2 * (high - low), 1e-300) - (high - low))
    return np.where((low <= values) & (values <= high), values, np.clip(folded, low, high))
