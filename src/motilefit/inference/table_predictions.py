"""A table's posterior predictions, which need no further simulation."""

import numpy as np
from scipy.spatial import KDTree

_NEIGHBOURS = 30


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
