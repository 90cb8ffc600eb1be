"""Tracks as plain arrays: the form in which statistics see real and simulated movies alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .assay_batch import offsets
from .movie import Movie


@dataclass(frozen=True, eq=False)
class TrackBatch:
    """Several runs (draws) of one set of movies.

    Attributes
    ----------
    position : (3, points) float32 or float64
        x, y and z, track after track, movie after movie and draw after draw. In 2D, z is 0.
    frame : (points) int32
    time : (points) float32 or float64
    spans : (tracks, 2) int64
        Where each track starts and stops among the points. Points outside all spans mean nothing.
    movie_tracks : (draws × movies + 1) int64
        Where each movie starts among the tracks.
    intervals : (movies) float64
        Each movie's minutes between frames.
    origins : (movies, 3) float64
        What to add to `position`, which is kept small so that float32 can hold it.
    memo : dict
        Intermediate results that statistics share.
    """

    position: np.ndarray
    frame: np.ndarray
    time: np.ndarray
    spans: np.ndarray
    movie_tracks: np.ndarray
    intervals: np.ndarray
    origins: np.ndarray
    dimensions: int
    memo: dict[Any, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, movies: Sequence[Movie]) -> "TrackBatch":
        """A batch of one draw."""
        lengths = [np.bincount(movie.track) for movie in movies]
        dimensions = movies[0].position.shape[1]
        position = np.zeros((3, sum(len(movie.track) for movie in movies)))
        np.concatenate([movie.position.T for movie in movies], axis=1, out=position[:dimensions])
        starts = offsets(np.concatenate(lengths))
        return cls(
            position,
            np.concatenate([movie.frame for movie in movies], dtype=np.int32),
            np.concatenate([movie.time for movie in movies], dtype=float),
            np.column_stack([starts[:-1], starts[1:]]),
            offsets([len(counts) for counts in lengths]),
            np.array([movie.frame_interval for movie in movies], float),
            np.zeros((len(movies), 3)),
            dimensions,
        )

    def __len__(self) -> int:
        return (len(self.movie_tracks) - 1) // len(self.intervals)

    def replicates(self) -> Iterator[list[Movie]]:
        """For each draw, its movies."""
        movies = len(self.intervals)
        for draw in range(len(self)):
            yield [self._movie(index) for index in range(draw * movies, (draw + 1) * movies)]

    @property
    def track_movie(self) -> np.ndarray:
        """Each track's movie, counted on through the draws."""
        return np.repeat(np.arange(len(self.movie_tracks) - 1), np.diff(self.movie_tracks))

    @property
    def track_interval(self) -> np.ndarray:
        return self.intervals[self.track_movie % len(self.intervals)]

    @property
    def draw_tracks(self) -> np.ndarray:
        """Where each draw starts among the tracks."""
        return np.ascontiguousarray(self.movie_tracks[:: len(self.intervals)])

    def net_displacement(self) -> np.ndarray:
        return np.linalg.norm(self.position[:, self.spans[:, 1] - 1] - self.position[:, self.spans[:, 0]], axis=0)

    def take(self, tracks: np.ndarray) -> "TrackBatch":
        """The tracks with these indices, which are in order and may repeat. No point is copied."""
        return replace(self, spans=self.spans[tracks], movie_tracks=tracks.searchsorted(self.movie_tracks), memo={})

    def displaced(self, least: float) -> "TrackBatch":
        """The tracks whose net displacement is at least this many µm."""
        return self.take(np.flatnonzero(self.net_displacement() >= least)) if least > 0 else self

    def _movie(self, index: int) -> Movie:
        starts, stops = self.spans[self.movie_tracks[index] : self.movie_tracks[index + 1]].T
        track, movie = np.repeat(np.arange(len(starts)), stops - starts), index % len(self.intervals)
        points = np.arange(len(track)) + (starts - offsets(stops - starts)[:-1])[track]
        position = self.position[: self.dimensions, points].T + self.origins[movie, : self.dimensions]
        frame, time = self.frame[points].astype(np.int64), self.time[points].astype(float)
        return Movie(track, frame, time, np.ascontiguousarray(position), float(self.intervals[movie]))
