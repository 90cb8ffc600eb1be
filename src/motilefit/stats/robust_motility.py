"""The statistics of tracks once they are cut at wrong links. These are the walks' defaults."""

import numpy as np

from ..data.assay_batch import offsets
from ..data.track_batch import TrackBatch
from . import motility
from .lags import slope_within_tracks
from .motility import MovieStatistic, each_draw, growth_of_msd, of_movies
from .wrong_links import cut_at_wrong_links


def _robust(plain: MovieStatistic) -> MovieStatistic:
    def measure(batch: TrackBatch) -> np.ndarray:
        return plain.measure(cut_at_wrong_links(batch))

    measure.__doc__ = f"`{plain.name}` of the tracks once they are cut at wrong links."
    return MovieStatistic(measure, f"robust_{plain.name}", plain.units, plain.labels)


robust_speed_quantiles = _robust(motility.speed_quantiles)
robust_turn_quantiles = _robust(motility.turn_quantiles)
robust_meandering_quantiles = _robust(motility.meandering_quantiles)
robust_track_speeds = _robust(motility.track_speeds)
robust_track_turns = _robust(motility.track_turns)
robust_turn_by_speed = _robust(motility.turn_by_speed)
robust_speed_turn_correlation = _robust(motility.speed_turn_correlation)
robust_displacement_autocorrelation = _robust(motility.displacement_autocorrelation)
robust_step_autocorrelation = _robust(motility.step_autocorrelation)


@of_movies("", **motility.msd_growth.labels)
def robust_msd_growth(batch: TrackBatch) -> np.ndarray:
    """`msd_growth` of the cut tracks. Each lag's MSD is taken relative to the steps of the tracks that reach it."""
    return growth_of_msd(cut_at_wrong_links(batch), relative=True)


@of_movies()
def robust_msd_slope(batch: TrackBatch) -> np.ndarray:
    """`msd_slope` of the cut tracks, relative as in `robust_msd_growth`: 2 for straight lines of any lengths."""
    return np.array([slope_within_tracks(draw) for draw in each_draw(cut_at_wrong_links(batch))])


@of_movies()
def jump_share(batch: TrackBatch) -> np.ndarray:
    """The share of all steps that are taken for wrong links."""
    steps = np.diff(offsets(batch.spans[:, 1] - batch.spans[:, 0] - 1)[batch.draw_tracks])
    return np.diff(cut_at_wrong_links(batch).draw_tracks - batch.draw_tracks) / np.where(steps > 0, steps, np.nan)
