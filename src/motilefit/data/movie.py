"""One movie of tracks. It is a named tuple of arrays, so numba functions can take it too."""

from typing import NamedTuple

import numpy as np


class Movie(NamedTuple):
    """One replicate of `Tracks`: what a user's statistic receives.

    There is an entry for each point, sorted by track and then by frame. A missing frame is a gap.

    Attributes
    ----------
    track : int64 array
        0, 1, ... with none left out.
    frame : int64 array
        Counted from 0 at the movie's first point.
    time : float64 array
        Minutes since the movie's first point, on its own clock, which may jitter.
    position : (points, 2 or 3) float64 array
        x, y and z in µm.
    frame_interval : float
        The usual minutes between frames.
    """

    track: np.ndarray
    frame: np.ndarray
    time: np.ndarray
    position: np.ndarray
    frame_interval: float
