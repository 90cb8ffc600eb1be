"""The steps between the points of a movie."""

from typing import NamedTuple

import numpy as np

from ..movie import Movie


class Steps(NamedTuple):
    """For each step: the index of the point that it leaves, its µm along each axis, its frames and minutes."""

    point: np.ndarray
    vector: np.ndarray
    frames: np.ndarray
    minutes: np.ndarray

    @classmethod
    def of(cls, movie: Movie) -> "Steps":
        point = np.flatnonzero(movie.track[1:] == movie.track[:-1])
        return cls(point, *(np.diff(values, axis=0)[point] for values in (movie.position, movie.frame, movie.time)))

    @property
    def speed(self) -> np.ndarray:
        """In µm/min."""
        return np.linalg.norm(self.vector, axis=1) / self.minutes
