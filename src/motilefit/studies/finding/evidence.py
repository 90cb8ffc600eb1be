"""The evidence for every subset of the parts, in closed form, from one linearisation."""

import itertools

import numpy as np
from scipy.special import softmax

from ...inference.synthetic.rounds import region_for
from ...inference.synthetic.scores import Normal

#: A part's probability before the data are seen. It is under ½, so a part of which they say nothing is left out.
PRIOR_PROBABILITY = 0.25
#: A subset is worth simulating if its best χ² is within this of the least.
_PLAUSIBLE = 40.0
_SUBSETS_AT_ONCE = 1024
_INFORMED, _NEARLY_FLAT = 10.0, 0.1  # precisions, where that of the prior is 1


class Evidence:
    """The marginal likelihood of each subset of the parts that includes all those that are `needed`.

    χ² is the squared length of ``residuals @ [1, *scores, *switches]``, in which a part that is off has scores of 0.
    """

    def __init__(self, residuals: np.ndarray, owners: np.ndarray, needed: np.ndarray, units: int) -> None:
        self.units, self.owners = units, owners
        self.residuals = np.asarray(np.linalg.qr(residuals, mode="r"))  # which gives the same χ² in fewer rows
        self.subsets = np.array(list(itertools.product(*([True] if sure else [False, True] for sure in needed))), bool)
        chunks = np.array_split(self.subsets, 1 + len(self.subsets) // _SUBSETS_AT_ONCE)
        self.best_fits, complexity = np.hstack([self._judged(chunk) for chunk in chunks])
        odds = np.log(PRIOR_PROBABILITY / (1 - PRIOR_PROBABILITY))
        self.probabilities = softmax(odds * self.subsets.sum(axis=1) - (self.best_fits + complexity) / 2)

    def _judged(self, subsets: np.ndarray) -> np.ndarray:
        """Each subset's least χ², with the prior's term, and its Occam factor on the same scale."""
        offsets, slopes, used = self._offsets(subsets), self._slopes, in_use(subsets, self.owners)
        precision = np.diag(self._prior_precision) + slopes.T @ slopes * used[:, None] * used[..., None]
        pull, root = offsets @ slopes * used, np.linalg.cholesky(precision)
        explained = (np.linalg.solve(root, pull[..., None]) ** 2).sum(axis=(1, 2))
        complexity = 2 * np.log(np.diagonal(root, axis1=1, axis2=2)).sum(axis=1)
        return np.array([(offsets**2).sum(axis=1) - explained, complexity])

    @property
    def _prior_precision(self) -> np.ndarray:
        """The prior of the base's parameters is nearly flat where the data inform them, if several wells have them.

        Most rates lie low in their range, and a part that slows cells moves them towards its middle. Counted once for
        every well, that gain alone would bring the part in.
        """
        informed = (self._slopes**2).sum(axis=0) > _INFORMED
        return np.where((self.owners < 0) & informed & (self.units > 1), _NEARLY_FLAT, 1.0)

    @property
    def _slopes(self) -> np.ndarray:
        return self.residuals[:, 1 : 1 + len(self.owners)]

    def _offsets(self, subsets: np.ndarray) -> np.ndarray:
        return self.residuals[:, 0] + subsets @ self.residuals[:, 1 + len(self.owners) :].T

    @property
    def of_parts(self) -> np.ndarray:
        return np.minimum(self.probabilities @ self.subsets, 1)

    @property
    def plausible(self) -> np.ndarray:
        """The subsets that can come about as close to the data as any, however many parameters they take."""
        return self.subsets[self.best_fits < self.best_fits.min() + _PLAUSIBLE]

    @property
    def chosen(self) -> np.ndarray:
        """The most probable subset that has every part that is more likely to be needed than not."""
        allowed = (self.subsets >= (self.of_parts > 0.5)).all(axis=1)
        return self.subsets[np.where(allowed, self.probabilities, -1).argmax()]

    def region(self, subset: np.ndarray) -> Normal:
        """Where to simulate a subset."""
        residuals = np.column_stack([self._offsets(subset), self._slopes * in_use(subset, self.owners)])
        return region_for(residuals)


def in_use(subsets: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Which parameters each subset has."""
    return np.concatenate([subsets, np.ones_like(subsets, shape=(*subsets.shape[:-1], 1))], axis=-1)[..., owners]
