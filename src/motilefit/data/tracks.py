"""Cell tracks in one or more movies, real or simulated."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from .movie import Movie
from .track_batch import TrackBatch


@dataclass(frozen=True, eq=False)
class Tracks:
    """Tracks from `read_tracks` or from a walk's `simulate`.

    Attributes
    ----------
    movies : tuple of Movie
        All in 2D or all in 3D. A simulated one may have no tracks.
    names : tuple of str
        One for each movie.
    min_displacement : float
        Tracks with a net displacement under this many µm have been removed. Models that mirror these tracks
        remove them too.
    """

    movies: tuple[Movie, ...]
    names: tuple[str, ...]
    min_displacement: float = 0.0

    @property
    def dimensions(self) -> int:
        return self.movies[0].position.shape[1]

    @cached_property
    def batch(self) -> TrackBatch:
        """The movies as a batch of one draw."""
        return TrackBatch.of(self.movies)

    def design(self) -> dict[str, Any]:
        """How the movies were made. A model that is fitted to them must agree on whatever it fixes."""
        return {
            "number of movies": len(self.movies),
            "dimensions": self.dimensions,
            "frame intervals (min)": [round(float(movie.frame_interval), 6) for movie in self.movies],
            "min_displacement": float(self.min_displacement),
        }

    def to_dataframe(self) -> pd.DataFrame:
        """One row for each point: `movie`, `track`, `time_min`, `x`, `y` and, in 3D, `z`."""
        tables = [
            pd.DataFrame(
                {"movie": name, "track": movie.track, "time_min": movie.time}
                | dict(zip("xyz", movie.position.T, strict=False))
            )
            for name, movie in zip(self.names, self.movies, strict=True)
        ]
        return pd.concat(tables, ignore_index=True)
