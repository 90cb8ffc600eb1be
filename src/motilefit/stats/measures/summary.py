"""A motility profile's measures with their intervals."""

import numpy as np

from . import curves, furth
from .jackknife import ratio, sum_by
from .profile import MotilityProfile


def summarise_profile(profile: MotilityProfile, level: float) -> list[tuple[str, float, float, float, str]]:
    """Each quantity's name, its estimate, the ends of its interval, and its units."""
    batch, rows = profile.batch, []
    for name, units, limits, sums in profile._means:
        estimate = ratio(sums, sum_by(sums, batch.track_movie, len(batch.intervals)), level)
        rows.append((name, np.clip(estimate, *limits), units))
    rows.append(("msd_slope", np.array(curves.msd_slope(batch, level)), "1"))
    rows += zip(furth.UNITS, np.transpose(profile._furth.estimate(level)), furth.UNITS.values(), strict=True)
    return [(name, float(value), float(low), float(high), units) for name, (value, low, high), units in rows]
