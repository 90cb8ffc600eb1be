"""The steps of each draw as one row of numbers, with NaN at gaps and between tracks, and means over such rows."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..._arrays import empty, zeros
from ..._jit import kernel, vectorised
from ...data.track_batch import TrackBatch
from ..base import remembered
from ..wrong_links import cut_at_wrong_links

F = np.float32
Word = np.uint64
LONGEST_LAG = 80
_SHORTEST = 0.04  # of the mean step


class Series:
    """Each array is by (draw, place). A mean covers a draw's own places, so it is the same in any batch.

    Attributes
    ----------
    velocity : array
        In µm/min, with a first axis for x, y and, in 3D, z.
    inward : array
        The velocity towards the mean x and y of the movie's points.
    track : array
        The number of each place's track within its draw.
    """

    def __init__(self, batch: TrackBatch) -> None:
        arrays = batch.position, batch.frame, batch.spans, batch.movie_tracks, batch.intervals
        self.lengths = _count_places(batch.frame, batch.spans, batch.draw_tracks)
        shape = len(batch), self.lengths.max(initial=0) + 8
        values, self.track = np.full((4, *shape), np.nan, F), np.full(shape, -1, np.int32)
        _lay_out(*arrays, values, self.track)
        self.velocity, self.inward = values[: batch.dimensions], values[3]

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Of each draw's values that are not NaN, as a column."""
        return _means(values, self.lengths)[:, None]

    def centred(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(values - self.mean(values))

    def shares_below(self, sizes: np.ndarray, limits: np.ndarray) -> np.ndarray:
        """For each limit, the mean of `softly_below`."""
        return _shares_below(sizes, limits.astype(F), self.lengths)

    def correlations(self, axes: Sequence[np.ndarray], lags: Sequence[Sequence[int]]) -> np.ndarray:
        """2 Σ a·b / Σ (a² + b²) for each group of lags, over the pairs within a track of vectors of one or two axes.

        Dividing by the pairs' own power (Burg 1975) keeps the ends of tracks from blurring correlations near 1.
        """
        flat, group = np.concatenate(lags), np.repeat(np.arange(len(lags)), [len(each) for each in lags])
        products, powers = _products_and_powers(axes[0], axes[-1], self.track, self.lengths, flat, group)
        return products / np.where(powers > 0, powers, np.nan)

    def by_track(self, values: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each draw, the count and the sum of each track's values."""
        return [_by_track(*row) for row in zip(values, self.track, self.lengths, strict=True)]

    @cached_property
    def about_drift(self) -> list[np.ndarray]:
        return [self.centred(along) for along in self.velocity]

    @cached_property
    def speed(self) -> np.ndarray:
        """In the plane of x and y."""
        return np.asarray(np.sqrt(self.velocity[0] ** 2 + self.velocity[1] ** 2))

    @cached_property
    def sizes(self) -> list[np.ndarray]:
        """The speed in the plane and, in 3D, that along z and that in space, each over its mean."""
        speeds = [self.speed]
        for depth in self.velocity[2:]:
            speeds += [abs(depth), np.sqrt(self.speed**2 + depth**2)]
        return [speed * (1 / self.mean(speed)) for speed in speeds]

    @cached_property
    def level(self) -> np.ndarray:
        """A speed in the plane on a scale from 0 to 1, about its mean, on which no step counts for much."""
        return self.centred(self.sizes[0] / (1 + self.sizes[0]))

    @cached_property
    def per_speed(self) -> np.ndarray:
        """1 over the speed, or NaN for a step too short to have a direction.

        A step of exactly 0 has none, and the faintest jitter must not give it one, or no fit could reach such data.
        """
        return np.asarray(1 / np.where(self.sizes[0] > _SHORTEST, self.speed, F(np.nan)))

    @cached_property
    def heading(self) -> np.ndarray:
        """In the plane."""
        return np.asarray(self.velocity[:2] * self.per_speed)

    @cached_property
    def cosine(self) -> np.ndarray:
        """Of the turn after each step."""
        x, y = self.heading
        return np.asarray(x[:, :-1] * x[:, 1:] + y[:, :-1] * y[:, 1:])


def series_of(batch: TrackBatch, *, cut: bool = True) -> Series:
    """By default the tracks are first cut at wrong links."""
    tracks = cut_at_wrong_links(batch) if cut else batch
    return remembered(tracks, Series, lambda: Series(tracks))


def softly_below(sizes: np.ndarray, limit: float) -> np.ndarray:
    """1 / (1 + (size / limit)⁶), which falls from 0.9 to 0.1 as the size doubles about the limit."""
    squares = np.square(sizes * F(1 / limit))
    return np.asarray(1 / (1 + squares * squares * squares))


@kernel
def _count_places(frame: np.ndarray, spans: np.ndarray, draw_tracks: np.ndarray) -> np.ndarray:
    """A track has a place for each frame that it spans, but a gap never needs more than the longest lag."""
    counts = zeros(len(draw_tracks) - 1, np.int64)
    for draw in range(len(counts)):
        for track in range(draw_tracks[draw], draw_tracks[draw + 1]):
            first, last = spans[track, 0], spans[track, 1] - 1
            counts[draw] += 1 + min(frame[last] - frame[first], (last - first) * (LONGEST_LAG + 1))
    return counts


@kernel
def _lay_out(
    position: np.ndarray,
    frame: np.ndarray,
    spans: np.ndarray,
    movie_tracks: np.ndarray,
    intervals: np.ndarray,
    values: np.ndarray,
    tracks: np.ndarray,
) -> None:
    place = first_track = 0
    for movie in range(len(movie_tracks) - 1):
        draw, per_minute = movie // len(intervals), F(1 / intervals[movie % len(intervals)])
        if movie % len(intervals) == 0:
            place, first_track = 0, movie_tracks[movie]
        own = spans[movie_tracks[movie] : movie_tracks[movie + 1]]
        centre = _centre(position[0], own), _centre(position[1], own)
        for track in range(len(own)):
            start, stop = own[track, 0], own[track, 1]
            while start < stop:
                end = stop if frame[stop - 1] - frame[start] == stop - 1 - start else start + 1
                while end < stop and frame[end] - frame[end - 1] == 1:
                    end += 1
                _fill_steps(position, start, end - start - 1, centre, per_minute, values, draw, place)
                tracks[draw, place : place + end - start - 1] = movie_tracks[movie] + track - first_track
                place += end - start - 1 + (min(frame[end] - frame[end - 1], LONGEST_LAG + 1) if end < stop else 1)
                start = end


@vectorised
def _centre(along: np.ndarray, spans: np.ndarray) -> float:
    total, count = 0.0, 0
    for track in range(len(spans)):
        own = along[spans[track, 0] : spans[track, 1]]
        for point in range(len(own)):
            total += own[point]
        count += len(own)
    return total / max(count, 1)


@vectorised
def _fill_steps(
    position: np.ndarray,
    start: int,
    count: int,
    centre: tuple[float, float],
    per_minute: F,
    values: np.ndarray,
    draw: int,
    place: int,
) -> None:
    for axis in range(3):
        along, velocity = position[axis, start:], values[axis, draw, place:]
        for step in range(count):
            velocity[step] = F(along[step + 1] - along[step]) * per_minute
    x, y, inward = position[0, start:], position[1, start:], values[3, draw, place:]
    for step in range(count):
        u, v = F(2 * centre[0] - x[step] - x[step + 1]), F(2 * centre[1] - y[step] - y[step + 1])
        towards = u * F(x[step + 1] - x[step]) + v * F(y[step + 1] - y[step])
        inward[step] = towards * per_minute / np.sqrt(u * u + v * v + F(1e-12))


@kernel
def _means(values: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    means = empty(len(values), F)
    for draw in range(len(values)):
        means[draw] = _mean(values[draw, : lengths[draw]])
    return means


@vectorised
def _mean(values: np.ndarray) -> F:
    total, count = F(0), np.int32(0)
    for place in range(len(values)):
        known = values[place] == values[place]
        total, count = total + (values[place] if known else F(0)), np.int32(count + known)
    return total / F(count)


@kernel
def _shares_below(sizes: np.ndarray, limits: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    shares, below = empty((len(sizes), len(limits)), np.float64), empty(sizes.shape[1], F)
    for draw in range(len(sizes)):
        for index in range(len(limits)):
            own, per_limit = sizes[draw], F(1) / limits[index]
            for place in range(lengths[draw]):
                square = (own[place] * per_limit) * (own[place] * per_limit)
                below[place] = F(1) / (F(1) + square * square * square)
            shares[draw, index] = _mean(below[: lengths[draw]])
    return shares


@kernel
def _products_and_powers(
    x: np.ndarray, y: np.ndarray, track: np.ndarray, lengths: np.ndarray, lags: np.ndarray, group: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    products, powers = zeros((len(x), group[-1] + 1), np.float64), zeros((len(x), group[-1] + 1), np.float64)
    rows = empty((4, x.shape[1]), F)
    for draw in range(len(x)):
        _without_nan(x[draw], y[draw], track[draw], rows)
        for index, lag in enumerate(lags):
            if lag < lengths[draw]:
                product, power = _paired(rows, Word(lengths[draw] - lag), Word(lag))
                products[draw, group[index]] += 2 * product
                powers[draw, group[index]] += power
    return products, powers


@vectorised
def _without_nan(x: np.ndarray, y: np.ndarray, track: np.ndarray, rows: np.ndarray) -> None:
    """Fill rows with x, y and their squared length, or else 0, and with the track, or else NaN."""
    for place in range(len(x)):
        a, b, number = x[place], y[place], F(track[place])
        known = a + b == a + b
        a, b = a if known else F(0), b if known else F(0)
        rows[0, place], rows[1, place], rows[2, place] = a, b, a * a + b * b
        rows[3, place] = number if known else F(np.nan)


@vectorised
def _paired(rows: np.ndarray, count: Word, lag: Word) -> tuple[F, F]:
    products = powers = F(0)
    for early in range(count):
        late = early + lag
        paired = F(rows[3, early] == rows[3, late])
        products += paired * (rows[0, early] * rows[0, late] + rows[1, early] * rows[1, late])
        powers += paired * (rows[2, early] + rows[2, late])
    return products, powers


@kernel
def _by_track(values: np.ndarray, track: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    tracks = 0
    for place in range(length):
        tracks = max(tracks, track[place] + 1)
    counts, totals = zeros(tracks, np.float64), zeros(tracks, np.float64)
    for place in range(length):
        if values[place] == values[place]:
            counts[track[place]] += 1
            totals[track[place]] += values[place]
    return counts, totals
