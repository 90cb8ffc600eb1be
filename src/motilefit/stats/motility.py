"""Statistics of tracks. Each pools all the movies of a data set."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ..data.track_batch import TrackBatch
from .base import Statistic, remembered
from .lags import autocorrelation_by_track, log_log_slope, msd_by_movie, msd_curve
from .moments import between_tracks, correlation, moments_by_bin, paired_sums
from .order import quantiles
from .steps import steps_of

Measure = Callable[[TrackBatch], np.ndarray]
_SHARES = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98])
_BETWEEN = ("mean of means", "SD of means", "skew of means", "mean of SDs", "SD of SDs", "skew of SDs", "correlation")
_LAGS = np.arange(1, 6)


class MovieStatistic(Statistic):
    def __init__(self, measure: Measure, name: str, units: str, labels: dict[str, Sequence[Any] | np.ndarray]) -> None:
        self.measure, self.name, self.units, self.labels = measure, name, units, labels
        self.__doc__ = measure.__doc__

    def evaluate(self, batch: Any) -> np.ndarray:
        if not isinstance(batch, TrackBatch):
            raise TypeError(f"The statistic {self.name} needs Tracks, from read_tracks or from a walk.")
        return self.measure(batch)

    def axes(self, batch: Any) -> dict[str, np.ndarray]:
        return {f"{self.name}_{axis}": np.asarray(labels) for axis, labels in self.labels.items()}


def of_movies(units: str = "", **axes: Sequence[Any] | np.ndarray) -> Callable[[Measure], MovieStatistic]:
    return lambda measure: MovieStatistic(measure, measure.__name__, units, axes)


@of_movies("µm/min", share=_SHARES)
def speed_quantiles(batch: TrackBatch) -> np.ndarray:
    """Quantiles of the speeds of all steps."""
    return _speed_quantiles(batch)


@of_movies("°/min", share=_SHARES)
def turn_quantiles(batch: TrackBatch) -> np.ndarray:
    """Quantiles of the speeds of all turns."""
    steps = steps_of(batch)
    return quantiles(steps.turn, steps.turn_starts[batch.draw_tracks], _SHARES)


@of_movies(share=_SHARES[1:5])
def meandering_quantiles(batch: TrackBatch) -> np.ndarray:
    """Quantiles of the tracks' net displacement over path length."""
    return quantiles(steps_of(batch).meandering, batch.draw_tracks, _SHARES[1:5])


@of_movies(moment=_BETWEEN)
def track_speeds(batch: TrackBatch) -> np.ndarray:
    """How tracks differ in the mean and the SD of their speeds. Each counts by its length, from 3 steps up."""
    steps = steps_of(batch)
    return between_tracks(paired_sums(steps.speed, steps.speed, steps.speed_starts, 0), batch.draw_tracks)


@of_movies(moment=_BETWEEN)
def track_turns(batch: TrackBatch) -> np.ndarray:
    """As `track_speeds`, for turn speeds."""
    steps = steps_of(batch)
    return between_tracks(paired_sums(steps.turn, steps.turn, steps.turn_starts, 0), batch.draw_tracks)


@of_movies("°/min", moment=("mean", "SD"), share=(0.25, 0.5, 0.75, 0.9, 1.0))
def turn_by_speed(batch: TrackBatch) -> np.ndarray:
    """The mean and SD of the turns into steps whose speeds lie between successive quantiles."""
    steps, edges = steps_of(batch), np.ascontiguousarray(_speed_quantiles(batch)[:, 2:6])
    return moments_by_bin(steps.turn, _speeds_beside(batch, 0), steps.turn_starts[batch.draw_tracks], edges)


@of_movies(of=("step after", "step after, within tracks", "step before", "step before, within tracks"))
def speed_turn_correlation(batch: TrackBatch) -> np.ndarray:
    """Pearson's r of each turn with the speeds on either side: over all turns, and about each track's means."""
    steps = steps_of(batch)
    sums = (paired_sums(steps.turn, _speeds_beside(batch, side), steps.turn_starts, 0) for side in (0, -1))
    return np.column_stack([correlation(s, batch.draw_tracks, within) for s in sums for within in (False, True)])


@of_movies(lag=_LAGS)
def displacement_autocorrelation(batch: TrackBatch) -> np.ndarray:
    """The median over tracks of mean(d(t) · d(t + k)) / mean(d(t) · d(t)), for steps d and lags k of 1 to 5."""
    by_track = autocorrelation_by_track(batch, len(_LAGS))
    return np.hstack([quantiles(values, batch.draw_tracks, np.array([0.5])) for values in by_track])


@of_movies(of=("speed", "turn"), lag=(1, 2, 4))
def step_autocorrelation(batch: TrackBatch) -> np.ndarray:
    """Pearson's r of each speed, and of each turn, with the one that comes some places later in its track."""
    steps, series = steps_of(batch), []
    for values, starts in ((steps.speed, steps.speed_starts), (steps.turn, steps.turn_starts)):
        series += [correlation(paired_sums(values, values, starts, k), batch.draw_tracks, False) for k in (1, 2, 4)]
    return np.column_stack(series).reshape(-1, 2, 3)


@of_movies(lag=(2, 4, 8))
def msd_growth(batch: TrackBatch) -> np.ndarray:
    """log₂ of the MSD at a lag, in frames, over that at half the lag: 1 for diffusion and 2 for straight lines."""
    return growth_of_msd(batch, relative=False)


@of_movies()
def msd_slope(batch: TrackBatch) -> np.ndarray:
    """The slope of log MSD against log lag time, up to a quarter of the longest track."""
    return np.array([log_log_slope(*msd_curve(draw)) for draw in each_draw(batch)])


def growth_of_msd(batch: TrackBatch, *, relative: bool) -> np.ndarray:
    sums = msd_by_movie(batch, np.array([1, 2, 4, 8]), relative=relative)
    totals, weights = (values.reshape(len(batch), -1, 4).sum(axis=1) for values in sums)
    return np.diff(np.log2(np.where((totals > 0) & (weights > 0), totals, np.nan) / weights))


def each_draw(batch: TrackBatch) -> Iterator[TrackBatch]:
    movies = len(batch.intervals)
    for draw, (first, stop) in enumerate(pairwise(batch.draw_tracks)):
        movie_tracks = batch.movie_tracks[draw * movies :][: movies + 1] - first
        yield replace(batch, spans=batch.spans[first:stop], movie_tracks=movie_tracks, memo={})


def _speed_quantiles(batch: TrackBatch) -> np.ndarray:
    steps = steps_of(batch)
    starts = steps.speed_starts[batch.draw_tracks]
    return remembered(batch, _speed_quantiles, lambda: quantiles(steps.speed, starts, _SHARES))


def _speeds_beside(batch: TrackBatch, side: int) -> np.ndarray:
    steps = steps_of(batch)
    return remembered(batch, (_speeds_beside, side), lambda: steps.speed.take(steps.turn_step + side))
