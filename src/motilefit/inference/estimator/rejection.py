"""Rejection ABC on plain arrays: which rows of a table are near the data, and what they predict."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from .learning import LearnedSummaries, learn_summaries, nearest
from .mad import mad_distances, mad_scales

_CHUNK = 20_000  # rows handled at once, and the most that summaries are learned from
_NEIGHBOURS = 30


class Rejection:
    """Some columns of a table, and its rows that are defined in all of them.

    What does not depend on the data is computed once, and the table is never copied whole.
    """

    def __init__(self, theta: np.ndarray, values: np.ndarray, columns: np.ndarray) -> None:
        self.theta, self.values, self.columns = theta, values, columns
        every = np.arange(len(theta))
        self.defined = every[np.concatenate([np.isfinite(rows).all(axis=1) for rows in self._chunks(every)])]

    def take(self, index: np.ndarray) -> np.ndarray:
        return self.values[np.ix_(index, self.columns)]

    def by_mad(self, observed: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
        """The paper's distance of each defined row."""
        return np.concatenate(
            [mad_distances(rows, observed, self._scales, sizes) for rows in self._chunks(self.defined)]
        )

    def by_learning(self, observed: np.ndarray, pool: int, own_row: int = -1) -> tuple[np.ndarray, np.ndarray]:
        """About `pool` rows around the data, and their learned summaries less those of the data.

        A linear fit is crude over the whole prior and good over a small part, so the summaries are learned
        again each time that the rows are narrowed. Rows are chosen by their statistics and never by their
        parameters, which leaves the distribution of the parameters given the statistics as it was.

        If the data are the table's `own_row`, their summaries are those that were learned without it.
        """
        index, (summaries, learned) = self.defined, self._over_the_prior
        while True:
            own = learned[index == own_row]
            offsets = learned - (own if len(own) else summaries(observed))
            if len(index) <= pool:
                return index, offsets
            index = index[nearest(offsets, max(pool, len(index) // 8))]
            summaries, learned = self._learn(index)

    @cached_property
    def _scales(self) -> np.ndarray:
        return np.concatenate([mad_scales(self.values[:, [column]]) for column in self.columns])

    @cached_property
    def _over_the_prior(self) -> tuple[LearnedSummaries, np.ndarray]:
        return self._learn(self.defined)

    def _learn(self, index: np.ndarray) -> tuple[LearnedSummaries, np.ndarray]:
        summaries = learn_summaries(self.theta[index[:_CHUNK]], self.take(index[:_CHUNK]))
        return summaries, np.vstack([summaries.held_out, *(summaries(rows) for rows in self._chunks(index[_CHUNK:]))])

    def _chunks(self, index: np.ndarray) -> Iterator[np.ndarray]:
        return (self.take(index[start : start + _CHUNK]) for start in range(0, len(index), _CHUNK))


class Predictor:
    """Statistics at any parameters without simulating: a nearby row's, moved along the local trend."""

    def __init__(self, theta: np.ndarray, values: np.ndarray) -> None:
        self.theta, self.values, self.scale = theta, values, theta.std(axis=0)
        self.tree = KDTree(theta / self.scale)
        self.lowest, self.highest = np.fmin.reduce(values), np.fmax.reduce(values)

    def __call__(self, theta: np.ndarray, columns: np.ndarray, generator: np.random.Generator) -> np.ndarray:
        _, around = self.tree.query(theta / self.scale, k=min(_NEIGHBOURS, len(self.theta)))
        chosen = around[np.arange(len(theta)), generator.integers(around.shape[1], size=len(theta))]
        local = np.unique(around)
        rows = self.values[np.ix_(local, columns)]
        complete = np.isfinite(rows).all(axis=0)
        design = np.column_stack([np.ones(len(local)), (self.theta[local] - theta.mean(axis=0)) / self.scale])
        slopes = np.linalg.lstsq(design, np.where(complete, rows, 0))[0][1:]
        moved = self.values[np.ix_(chosen, columns)] + (theta - self.theta[chosen]) / self.scale @ slopes
        # The trend must not carry a count below 0, or any statistic past what the model was seen to do.
        return np.clip(moved, self.lowest[columns], self.highest[columns])
