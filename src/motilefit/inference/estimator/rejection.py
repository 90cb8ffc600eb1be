"""Rejection ABC on plain arrays: select the simulations that lie nearest to the data, and then adjust them."""

import itertools
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...running.seeds import Streams
from .adjustment import adjust
from .interface import Draws, Simulations
from .learning import LearnedSummaries, SummaryLearner, nearest, offsets_of, squared_lengths

_CHUNK = 20_000  # rows handled at once, and the most that summaries are learned from
_VALUES_AT_ONCE = 1_000_000  # over all the data sets that are handled together
_NARROWING = 8
#: The last pool, from which the draws are kept, has at least this many rows.
_POOL_A_DRAW, _POOL_A_STATISTIC, _SMALLEST_POOL = 1.5, 8, 800


class Rejection:
    """An estimator that keeps `count` simulations for each chain, from a share of the table that is the chain's own.

    They are ranked by learned summaries or, if the statistics' `units` are given, by the paper's distance.
    """

    def __init__(
        self,
        simulations: Simulations,
        count: int,
        chains: int = 1,
        *,
        adjustment: str | None = "bounded",
        units: np.ndarray | None = None,
    ) -> None:
        self.simulations, self.count, self.chains = simulations, count, chains
        self.adjustment, self.units = adjustment, units

    def draws(self, observed: np.ndarray) -> Draws:
        width = max(len(self.simulations.columns) / _NARROWING, self.simulations.theta.shape[1])
        together = max(int(_VALUES_AT_ONCE / (len(self.simulations.rows) * width)), 1)
        groups = np.array_split(observed, -(-len(observed) // together))
        selections = zip(*(self._select(group) for group in groups), strict=True)
        rows, distance, offsets, *fields = (np.concatenate(parts) for parts in selections)
        learned = LearnedSummaries(*fields) if fields else None

        theta = self.simulations.theta[rows]
        adjusted = adjust(theta, offsets, np.ones(rows.shape), self.simulations.support, self.adjustment, learned)
        misfit = np.zeros(len(observed), bool) if learned is None else learned.model_error[:: self.chains].any(axis=1)
        shape = (len(observed), self.chains, self.count)
        rows = rows.reshape(shape)
        return Draws(adjusted.reshape(*shape, -1), rows, distance.reshape(shape), rows, np.asarray(misfit))

    def _select(self, observed: np.ndarray) -> tuple[np.ndarray, ...]:
        """For each chain of each data set: the rows, their distances, their offsets and any learned summaries."""
        if self.units is not None:
            distances = self._by_distance(observed, self.units)
            kept = nearest_by_chain(distances, self.count, self.chains)
            rows = self.simulations.rows[kept]
            offsets, fields = self.simulations.statistics(rows) - observed[:, None], []
            distances = np.sqrt(squared_lengths(offsets / self.units))
        else:
            pool, offsets, learned = self._by_learning(observed)
            kept = nearest_by_chain(squared_lengths(offsets), self.count, self.chains)
            rows, offsets = np.take_along_axis(pool, kept, axis=1), np.take_along_axis(offsets, kept[..., None], axis=1)
            distances = np.sqrt(squared_lengths(offsets))
            fields = [np.repeat(field, self.chains, axis=0) for field in learned]
        return *(array.reshape(-1, self.count, *array.shape[2:]) for array in (rows, distances, offsets)), *fields

    def _by_distance(self, observed: np.ndarray, units: np.ndarray) -> np.ndarray:
        centre = self.simulations.statistics(self.simulations.rows[:1])  # so that rounding errors stay small
        points = ((values - centre) / units for values in self._chunks(self.simulations.rows))
        return np.hstack([_distances(part, (observed - centre) / units) for part in points])

    def _by_learning(self, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray, LearnedSummaries]:
        """A pool of rows around each data set, and their learned summaries less those of the data.

        A linear fit is crude over the whole prior and good over a small part, so the summaries are learned
        again each time that the rows are narrowed. Rows are chosen by their statistics and never by their
        parameters, which leaves the distribution of the parameters given the statistics as it was.
        """
        pool = np.broadcast_to(self.simulations.rows, (len(observed), len(self.simulations.rows)))
        distances = self._distances_over_the_prior(observed)
        for size in self._pool_sizes():
            pool = np.take_along_axis(pool, nearest(distances, size), axis=1)
            parts, streams = self._chunks(pool), Streams(0).child(size)
            first = next(parts)
            learned = SummaryLearner(self._folded[pool[:, :_CHUNK]], first).for_data(observed)
            each = (offsets_of(learned, rows, observed, streams) for rows in itertools.chain([first], parts))
            offsets = np.concatenate(list(each), axis=1)
            distances = squared_lengths(offsets)
        return pool, offsets, learned

    def _pool_sizes(self) -> list[int]:
        """Each pool is shaped by the errors of the last one's summaries, so the final step is a small one."""
        rows, kept = len(self.simulations.rows), self.count * self.chains
        last = max(int(_POOL_A_DRAW * kept), _POOL_A_STATISTIC * len(self.simulations.columns), _SMALLEST_POOL)
        sizes = [min(last, rows)]
        if rows > 2 * last:
            sizes.append(2 * last)
        while rows > 2 * _NARROWING * sizes[-1]:
            sizes.append(_NARROWING * sizes[-1])
        return sizes[::-1]

    def _distances_over_the_prior(self, observed: np.ndarray) -> np.ndarray:
        learner, summaries = self._over_the_prior
        learned = learner.for_data(observed)
        distances = _distances(summaries, (observed - learner.ridge.centre[0]) @ learner.without_misfit.slopes[0])
        for index in np.flatnonzero(learned.model_error.any(axis=1)).tolist():
            own, generator, parts = learned.of(index), Streams(0).generator(), self._chunks(self.simulations.rows)
            distances[index] = np.hstack([squared_lengths(own.offsets(x, observed[index], generator)) for x in parts])
        return distances

    @cached_property
    def _folded(self) -> np.ndarray:
        """Statistics tend to be more nearly linear in these than in the parameters themselves."""
        return self.simulations.support.fold(self.simulations.theta)

    @cached_property
    def _over_the_prior(self) -> tuple[SummaryLearner, np.ndarray]:
        """What does not depend on the data is computed once."""
        rows = self.simulations.rows[None, :_CHUNK]
        learner = SummaryLearner(self._folded[rows], self.simulations.statistics(rows))
        slopes = learner.without_misfit.slopes[0]
        rest = self._chunks(self.simulations.rows[_CHUNK:])
        return learner, np.vstack(
            [(x - learner.ridge.centre[0]) @ slopes for x in itertools.chain([learner.rows[0]], rest)]
        )

    def _chunks(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        starts = range(0, rows.shape[-1], _CHUNK)
        return (self.simulations.statistics(rows[..., start : start + _CHUNK]) for start in starts)


def _distances(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each point's squared distance from each centre, less a constant for each centre."""
    distances = (-2 * centres) @ points.T
    distances += squared_lengths(points)
    return distances


def nearest_by_chain(distances: np.ndarray, count: int, chains: int) -> np.ndarray:
    """Deal the columns among the chains, and give each row the `count` nearest of each chain in turn."""
    return np.hstack([nearest(distances[:, chain::chains], count) * chains + chain for chain in range(chains)])
