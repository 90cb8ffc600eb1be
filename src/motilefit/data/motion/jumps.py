"""Steps that look like a tracker's link to the wrong cell."""

import numpy as np
import pandas as pd

from ..movie import Movie
from .steps import Steps

_TIMES_THE_MOVIES_QUARTILE, _TIMES_THE_TRACKS_MEDIAN = 3, 3
_STEPS_FOR_A_MEDIAN = 4


def find_jumps(movie: Movie) -> np.ndarray:
    """For each of `Steps.of(movie)`, whether it is over 3 times the movie's upper quartile of speed.

    Cells that stand still do not count towards the quartile. A cell that is always fast makes no jumps: in a track
    of four steps or more, a jump is also over 3 times the track's median.
    """
    steps = Steps.of(movie)
    speed = steps.speed
    if not speed.any():
        return np.zeros(len(speed), bool)
    by_track = pd.Series(speed).groupby(movie.track[steps.point])
    own = by_track.transform("median").where(by_track.transform("size") >= _STEPS_FOR_A_MEDIAN, 0).to_numpy()
    usual = np.quantile(speed[speed > 0], 0.75, method="lower")
    return (speed > _TIMES_THE_MOVIES_QUARTILE * usual) & (speed > _TIMES_THE_TRACKS_MEDIAN * own)
