"""Goodness of fit: do the data stand out from simulations that are as like them as the model can make?"""

from typing import NamedTuple

import numpy as np
import xarray as xr

from ..stats.selection import Layout

TOGETHER = "all together"
_FOLDS = 5
_FEWEST = 20
_RIDGE = 0.01  # of each variance, which keeps near-duplicates among the statistics from dominating


class Goodness(NamedTuple):
    """The test of fit, for each statistic and then for all together.

    The `p_values` allow for the number of tests, so the least of them is the test of the model as a whole.
    """

    names: list[str]
    p_values: np.ndarray
    #: How far each statistic lies from what the others imply, where 1 is the simulations' 95th percentile.
    conflicts: np.ndarray

    @property
    def p_value(self) -> float:
        return float(np.fmin.reduce(self.p_values))

    def missed(self, level: float) -> list[str]:
        """The statistics that stand out alone or, failing that, the one that is most at odds with the others."""
        alone = [name for name, p in zip(self.names[:-1], self.p_values, strict=False) if p <= level]
        return alone or ([self.names[int(np.nanargmax(self.conflicts))]] if self.p_value <= level else [])

    def to_dataset(self) -> xr.Dataset:
        values = {"p_value": ("statistic", self.p_values), "conflict": ("statistic", self.conflicts)}
        return xr.Dataset(values, {"statistic": self.names})

    @classmethod
    def from_dataset(cls, data: xr.Dataset) -> "Goodness":
        return cls(data["statistic"].to_numpy().tolist(), data["p_value"].to_numpy(), data["conflict"].to_numpy())


def goodness(layout: Layout, observed: np.ndarray, simulated: np.ndarray) -> Goodness:
    """Rank the data's Mahalanobis distance among the simulations', for each statistic and for all together.

    Each simulation is measured against a mean and covariance that leave it out, as the data are. The ranks then
    hold however far from normal the statistics are. The tests are joined by their maximum (Westfall & Young 1993).
    """
    names, known = [*layout.names, TOGETHER], np.isfinite(observed)
    rows = simulated[:, known]
    rows, owner = rows[np.isfinite(rows).all(axis=1)], np.repeat(np.arange(len(layout.names)), layout.sizes)[known]
    if len(rows) < _FEWEST:
        return Goodness(names, *np.full((2, len(names)), np.nan))
    blocks = [np.flatnonzero(owner == index) for index in range(len(layout.names))]
    null, ours = np.empty((len(rows), 2, len(names))), np.empty((len(rows), 2, len(names)))
    # Folds are runs of rows, because copies of a resampled particle lie next to each other.
    for fold in np.array_split(np.arange(len(rows)), _FOLDS):
        scores = _scores(np.delete(rows, fold, axis=0), np.vstack([observed[known], rows[fold]]), blocks)
        ours[fold], null[fold] = scores[0], scores[1:]
    middle, high = np.quantile(null, [0.5, 0.95], axis=0)
    null, ours = ((scores - middle) / np.maximum(high - middle, 0.1) for scores in (null, ours))
    beaten = (null[:, 0].max(axis=1, keepdims=True) >= ours[:, 0]).sum(axis=0)
    tested = np.array([*(len(block) > 0 for block in blocks), True])
    conflicts = np.append(np.median(ours[:, 1, :-1], axis=0), np.nan)
    return Goodness(
        names, np.where(tested, (1 + beaten) / (1 + len(rows)), np.nan), np.where(tested, conflicts, np.nan)
    )


def _scores(training: np.ndarray, rows: np.ndarray, blocks: list[np.ndarray]) -> np.ndarray:
    """Log distances by (row, alone or given the others, block). The last block is the whole row."""
    centre = training.mean(axis=0)
    scale = np.maximum(training.std(axis=0), 1e-6 * abs(centre) + 1e-12)
    training, rows = (training - centre) / scale, (rows - centre) / scale
    covariance = training.T @ training / len(training) + _RIDGE * np.eye(len(centre))
    precision = np.linalg.inv(covariance)
    pulls, squares = rows @ precision, np.zeros((len(rows), 2, len(blocks) + 1))
    for index, block in enumerate(blocks):
        for kind, (values, matrix) in enumerate(((rows, covariance), (pulls, precision))):
            own = values[:, block]
            squares[:, kind, index] = (own @ np.linalg.inv(matrix[np.ix_(block, block)]) * own).sum(axis=1)
    squares[:, 0, -1] = (pulls * rows).sum(axis=1)
    return np.log(np.maximum(squares, 0) + np.array([*map(len, blocks), len(centre)]) + 1)
