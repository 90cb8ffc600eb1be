"""The part of the units' errors that does not average out, because it comes from something that none of them knows."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr, ndtri

from .grouping import Grouping


class Unknowns:
    """Each unknown is a standard normal score, which stands for the same quantile of every unit's own posterior.

    No unit is taken to confirm what another says of an unknown, which errs towards wide intervals. `unknown` tells,
    by (unit, column), which they are. A `shared` column has one score, and any other has one for each condition.
    """

    def __init__(
        self,
        units: Sequence[np.ndarray],
        unknown: np.ndarray,
        shared: Sequence[int],
        grouping: Grouping,
        count: int,
        generator: np.random.Generator,
    ) -> None:
        conditions, columns = grouping.condition.max() + 1, unknown.shape[1]
        self._score = np.arange(conditions * columns).reshape(conditions, columns)
        self._score[:, shared] = self._score[0, shared]
        self._all = generator.standard_normal((count, self._score.size))
        own = [self._score[condition, flags] for condition, flags in zip(grouping.condition, unknown, strict=True)]
        used = np.unique(np.concatenate(own))
        #: By (draw, unknown).
        self.drawn = self._all[:, used]
        self._places = [np.searchsorted(used, scores) for scores in own]
        self._in_units = [_white_scores(draws[:, flags]) for draws, flags in zip(units, unknown, strict=True)]

    def taken_from(self, members: np.ndarray, draws: Sequence[np.ndarray]) -> tuple[list[np.ndarray], np.ndarray]:
        """Some units' draws of a quantity as they would be with every score at 0, and its slopes against the scores."""
        slopes, rest = np.zeros((len(members), self.drawn.shape[1])), []
        for row, unit, values in zip(slopes, members, draws, strict=True):
            scores = self._in_units[unit]
            row[self._places[unit]] = slope = values @ scores / len(values)
            rest.append(values - scores @ slope)
        return rest, slopes

    def values(self, condition: int, column: int, draws: np.ndarray) -> np.ndarray:
        """The quantiles of these draws at which a condition's scores lie."""
        return np.asarray(np.quantile(draws, ndtr(self._all[:, self._score[condition, column]])))


def _white_scores(draws: np.ndarray) -> np.ndarray:
    """Normal scores of the columns, made uncorrelated with the least change to each."""
    scores = ndtri((draws.argsort(axis=0).argsort(axis=0) + 0.5) / len(draws))
    variances, axes = np.linalg.eigh(scores.T @ scores / len(scores))
    return np.asarray(scores @ (axes / np.sqrt(np.maximum(variances, 1e-9))) @ axes.T)
