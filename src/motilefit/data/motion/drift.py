"""The motion that all the cells of a movie share."""

from typing import NamedTuple

import numpy as np

from ..movie import Movie
from .steps import Steps


class Drift(NamedTuple):
    """For each frame that has a point: its number, the shift in µm so far, and the steps that arrive in it."""

    frame: np.ndarray
    shift: np.ndarray
    cells: np.ndarray


def drift_of(movie: Movie, min_cells: int = 1) -> Drift:
    """The running sum of each frame's mean step. A frame with under `min_cells` steps takes the movie's mean."""
    steps, frames = Steps.of(movie), np.unique(movie.frame)
    single = steps.frames == 1
    arrival = np.searchsorted(frames, movie.frame[steps.point[single] + 1])
    cells = np.bincount(arrival, minlength=len(frames))
    sums = np.column_stack([np.bincount(arrival, axis, len(frames)) for axis in steps.vector[single].T])
    steady = np.diff(frames, prepend=0)[:, None] * sums.sum(axis=0) / max(cells.sum(), 1)
    moves = np.where(cells[:, None] >= min_cells, sums / np.maximum(cells, 1)[:, None], steady)
    return Drift(frames, np.cumsum(moves, axis=0), cells)


def hotelling_test(vectors: np.ndarray) -> tuple[float, float]:
    """Hotelling's T² and its p-value, for a mean of 0 among independent rows. Both are NaN if the rows are too few.

    An axis along which nothing moves, such as z in a flat movie, is not counted.
    """
    from scipy.special import fdtrc

    count = len(vectors)
    # The share of a column of ones that the vectors explain gives T² without inverting their covariance.
    weights, _, axes, _ = np.linalg.lstsq(vectors, np.ones(count), rcond=1e-9)
    if not 0 < axes < count:
        return np.nan, np.nan
    explained = max(float(np.mean(vectors @ weights)), 0.0)
    odds = explained / (1 - explained) if explained < 1 else np.inf
    return (count - 1) * odds, float(fdtrc(axes, count - axes, (count - axes) / axes * odds))
