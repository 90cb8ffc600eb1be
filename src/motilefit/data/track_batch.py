"""Tracks as plain arrays: the form in which statistics see real and simulated movies alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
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
    track_points : (tracks + 1) int64
        Where each track starts among the points.
    movie_tracks : (draws × movies + 1) int64
        Where each movie starts among the tracks.
    intervals : (movies) float64
        Each movie's minutes between frames.
    memo : dict
        Intermediate results that statistics share.
    """

    position: np.ndarray
    frame: np.ndarray
    time: np.ndarray
    track_points: np.ndarray
    movie_tracks: np.ndarray
    intervals: np.ndarray
    dimensions: int
    memo: dict[Any, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, movies: Sequence[Movie]) -> "TrackBatch":
        """A batch of one draw."""
        lengths, dimensions = [np.bincount(movie.track) for movie in movies], movies[0].position.shape[1]
        position = np.zeros((3, sum(len(movie.track) for movie in movies)))
        position[:dimensions] = np.concatenate([movie.position for movie in movies]).T
        return cls(
            position,
            np.concatenate([movie.frame for movie in movies]).astype(np.int32),
            np.concatenate([movie.time for movie in movies]).astype(float),
            offsets(np.concatenate(lengths)),
            offsets([len(counts) for counts in lengths]),
            np.array([movie.frame_interval for movie in movies], float),
            dimensions,
        )

    def __len__(self) -> int:
        return (len(self.movie_tracks) - 1) // len(self.intervals)

    def replicates(self) -> Iterator[list[Movie]]:
        """For each draw, its movies."""
        movies = len(self.intervals)
        for draw in range(len(self)):
            yield [self._movie(index) for index in range(draw * movies, (draw + 1) * movies)]

    def _movie(self, index: int) -> Movie:
        starts = self.track_points[self.movie_tracks[index] : self.movie_tracks[index + 1] + 1]
        points = slice(starts[0], starts[-1])
        return Movie(
            np.repeat(np.arange(len(starts) - 1), np.diff(starts)),
            self.frame[points].astype(np.int64),
            self.time[points].astype(float),
            np.array(self.position[: self.dimensions, points].T, float, order="C"),
            float(self.intervals[index % len(self.intervals)]),
        )
