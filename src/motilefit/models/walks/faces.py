"""What real tracks show of the faces of the volume in which they were filmed."""

from collections.abc import Sequence

import numpy as np

from ...data.motion.steps import Steps
from ...data.movie import Movie

_LEAST_PINNED = 0.01


def pinned_share(movies: Sequence[Movie]) -> float:
    """The share of the points whose z is exactly their movie's highest or lowest, or 0 if that is next to none."""
    depths = [movie.position[:, 2] for movie in movies if movie.position.shape[1] == 3 and len(movie.track)]
    pinned = sum(((z == z.min()) | (z == z.max())).sum() - 2 for z in depths)
    share = pinned / max(sum(map(len, depths)), 1)
    return float(share) if share >= _LEAST_PINNED else 0.0


def open_axes(movies: Sequence[Movie]) -> np.ndarray:
    """For x, y and z, whether nothing shows that cells were lost at the volume's faces.

    Where they were, tracks that begin late or end early do so within two steps of a face more often than other points
    lie there. A simulation must lose its cells likewise, since those that stay are the slower ones. Where they were
    not, as when each cell was followed to the end, losing cells would make the simulated tracks too slow.
    """
    filled = [movie for movie in movies if len(Steps.of(movie).point)]
    found, expected = np.zeros((2, 3))
    for movie in filled:
        position, axes = movie.position, slice(movie.position.shape[1])
        reach = 2.5 * abs(Steps.of(movie).vector).mean(axis=0)  # twice the SD of Gaussian steps
        near = np.minimum(position - position.min(axis=0), position.max(axis=0) - position) < reach
        begins = (np.diff(movie.track, prepend=-1) > 0) & (movie.frame > movie.frame.min())
        ends = (np.diff(movie.track, append=-1) != 0) & (movie.frame < movie.frame.max())
        found[axes] += near[begins | ends].sum(axis=0)
        expected[axes] += near.mean(axis=0) * (begins | ends).sum()
    # A movie's two outermost points lie at its faces by definition, and they are often the ends of tracks.
    unseen = found <= expected + 3 * np.sqrt(expected) + 2 * len(filled)
    return np.asarray(unseen & [True, True, pinned_share(movies) == 0])
