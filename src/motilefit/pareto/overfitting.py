"""Keep a front for the training and for the validation tracks, and stop when the two part company."""

from typing import Any

import numpy as np
from pymoo.core.population import Population
from pymoo.core.termination import Termination

from .._checks import number_from_zero, whole_number


def dominated(points: np.ndarray, rivals: np.ndarray, margin: Any = 0.0) -> np.ndarray:
    """Which points some rival still dominates after `margin` is added to all of its objectives."""
    lead = points[:, None] - (rivals + margin)
    return np.asarray(((lead >= 0).all(axis=2) & (lead > 0).any(axis=2)).any(axis=1))


def _front(population: Population, key: str) -> Population:
    scores = population.get(key)
    return population[~dominated(scores, scores)] if len(population) else population


class OverfittingStop(Termination):
    """Stop after `generations`, or once too much of the training front is beaten on the validation tracks.

    It needs a `CalibrationProblem` with ``validation=0.3``. pymoo runs a copy of it, which is
    ``result.algorithm.termination`` afterwards.

    Parameters
    ----------
    threshold : float
        The share of the training front that may be over-fitted.
    allow_for_noise : bool
        Whether a solution counts as over-fitted only if another beats it on every validation objective by more
        than `CalibrationProblem.noise`'s median. The paper counts any solution that is off the validation front,
        and on a few hundred tracks that ends many runs by chance.

    Attributes
    ----------
    training_front, validation_front : pymoo Population
        The best of all the candidates so far, by "F" and by "validation".
    history : list of float
        The over-fitted share after each generation.

    References
    ----------
    Read, Bailey, Timmis & Chtanova (2016), PLoS Computational Biology 12, e1005082.

    Examples
    --------
    >>> problem = CalibrationProblem(walk, tracks, validation=0.3, seed=1)  # doctest: +SKIP
    >>> result = minimize(problem, NSGA2(pop_size=40), OverfittingStop(generations=20), seed=1)  # doctest: +SKIP
    >>> result.algorithm.termination.history  # doctest: +SKIP
    """

    def __init__(self, generations: int = 40, *, threshold: float = 0.8, allow_for_noise: bool = True) -> None:
        super().__init__()
        self.generations = whole_number(generations, "generations")
        self.threshold, self.allow_for_noise = number_from_zero(threshold, "threshold"), allow_for_noise
        self.training_front, self.validation_front = Population.empty(), Population.empty()
        self.history: list[float] = []

    def _update(self, algorithm: Any) -> float:
        # Some algorithms, such as MOEA/D, hand over one individual at a time. The population then has the rest.
        parts = [algorithm.pop, *([] if algorithm.off is None else [Population.create(*np.ravel(algorithm.off))])]
        seen = [one for part in parts for one in part if one.F is not None and len(one.F) and one.feas]
        if seen and seen[0].get("validation") is None:
            raise ValueError(
                'OverfittingStop needs a problem that also gives "validation", as CalibrationProblem does.'
            )
        self.training_front = _front(_distinct([*self.training_front, *seen]), "F")
        self.validation_front = _front(_distinct([*self.validation_front, *seen]), "validation")
        self.history.append(self._overfitted(algorithm.problem) if len(self.training_front) else 0.0)
        return 1.0 if self.history[-1] > self.threshold else len(self.history) / self.generations

    def _overfitted(self, problem: Any) -> float:
        noise = getattr(problem, "noise", None) if self.allow_for_noise else None
        margin = 0.0 if noise is None else noise["median"].fillna(0).to_numpy()
        return float(
            dominated(self.training_front.get("validation"), self.validation_front.get("validation"), margin).mean()
        )


def _distinct(individuals: list[Any]) -> Population:
    return Population(list({one.X.tobytes(): one for one in individuals}.values()))
