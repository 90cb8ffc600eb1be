"""A motility profile's measures with their intervals, by the delete-a-group jackknife (Kott 2001)."""

import numpy as np
from scipy.special import stdtrit

from .profile import MotilityProfile

_UNITS = {"speed": "µm/min", "turn_speed": "°/min", "meandering": "1", "msd_slope": "1"}
_GROUPS = 20


def summarise_profile(profile: MotilityProfile, level: float) -> list[tuple[str, float, float, float, str]]:
    """The mean of each measure, the ends of its interval, and its units.

    The steps of a track are alike, and so may be the tracks of a movie. Whole tracks are therefore left out in
    turn and, if there are several movies, whole movies too. The wider of the two intervals is given.
    """
    estimate, tracks = _measures(profile), np.arange(len(profile.batch.spans))
    movies = np.unique(profile.batch.track_movie, return_inverse=True)[1]
    reach = np.fmax(*(_half_width(profile, units % _GROUPS, level) for units in (tracks, movies)))
    ends = np.maximum(estimate - reach, 0), estimate + reach
    return list(zip(_UNITS, estimate, *ends, _UNITS.values(), strict=True))


def _half_width(profile: MotilityProfile, group: np.ndarray, level: float) -> np.ndarray:
    if (count := int(group.max(initial=0)) + 1) < 2:
        return np.full(len(_UNITS), np.nan)
    rests = (MotilityProfile(profile.batch.take(np.flatnonzero(group != left_out))) for left_out in range(count))
    error = np.sqrt((count - 1) * np.var([_measures(rest) for rest in rests], axis=0))
    return np.asarray(stdtrit(count - 1, (1 + level) / 2) * error)


def _measures(profile: MotilityProfile) -> np.ndarray:
    values = (np.atleast_1d(getattr(profile, name)) for name in _UNITS)
    return np.array([each.mean(dtype=float) if len(each) else np.nan for each in values])
