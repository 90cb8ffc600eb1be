"""Rough values of the motility coefficient and the persistence time, from which their default ranges are set."""

import numpy as np

from ....data.motion.steps import Steps
from ....data.tracks import Tracks

_LAGS = (1, 2, 4, 8, 16, 32, 64)
_FEWEST_PAIRS = 0.2  # at a lag, as a share of the steps


def rough_scales(tracks: Tracks, top_speed: float) -> tuple[float, float]:
    """The motility coefficient and the persistence time, to within a factor of about three.

    The first is the greatest MSD over 2d t, about the mean drift. The second is that over the variance of the velocity,
    for which the covariance of nearby steps stands in, since jitter adds nothing to it.
    """
    each = [Steps.of(movie) for movie in tracks.movies]
    vector, minutes = np.vstack([steps.vector for steps in each]), np.concatenate([steps.minutes for steps in each])
    track = np.concatenate([movie.track[steps.point] for movie, steps in zip(tracks.movies, each, strict=True)])
    vector *= np.minimum(1, top_speed * minutes / np.maximum(np.linalg.norm(vector, axis=1), 1e-300))[:, None]
    whole = np.mean(vector**2 / minutes[:, None]) / 2
    vector -= np.outer(minutes, vector.sum(axis=0) / minutes.sum())
    path, clock = np.cumsum(np.vstack([0 * vector[0], vector]), axis=0), np.cumsum([0, *minutes])
    run = np.cumsum(np.diff(track, prepend=-1) != 0)
    motility, variance = 1e-3 * whole, 0.0
    for lag in _LAGS:
        within = run[lag - 1 :] == run[: max(len(run) - lag + 1, 0)]
        if within.sum() < _FEWEST_PAIRS * len(run):
            break
        squares, times = ((path[lag:] - path[:-lag]) ** 2).mean(axis=1), clock[lag:] - clock[:-lag]
        motility = max(motility, squares[within].sum() / (2 * times[within].sum()))
    velocity = vector / minutes[:, None]
    for lag in (1, 2):
        if (within := run[lag:] == run[:-lag]).any():
            variance = max(variance, (velocity[lag:] * velocity[:-lag])[within].mean())
    longest = np.bincount(run, minutes).max()  # no track can show a longer memory
    return float(motility), float(motility / max(variance, 0.1 * np.mean(velocity**2), motility / longest))
