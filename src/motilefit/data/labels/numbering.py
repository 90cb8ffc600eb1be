"""What a file called a movie's tracks and frames, which a `Movie` itself numbers from 0."""

from typing import NamedTuple

import numpy as np

from ..movie import Movie


class Numbering(NamedTuple):
    """The way back from a movie to its file.

    Attributes
    ----------
    ids : array of int or str
        The file's id of each track.
    first_frame, stride : int
        The movie's frame `f` is the file's `first_frame + stride * f`.
    start : float
        The minutes from the first point that was read to the first that remains.
    """

    ids: np.ndarray
    first_frame: int = 0
    stride: int = 1
    start: float = 0.0

    def restrict(self, movie: Movie, mask: np.ndarray) -> tuple[Movie, "Numbering"]:
        """The masked points as a movie, numbered from 0 again, and its numbering."""
        present, track = renumber(movie.track[mask])
        frame, time = movie.frame[mask], movie.time[mask]
        first, start = (int(frame.min()), float(time.min())) if len(track) else (0, 0.0)
        return (
            Movie(track, frame - first, time - start, movie.position[mask], movie.frame_interval),
            Numbering(self.ids[present], self.first_frame + self.stride * first, self.stride, self.start + start),
        )


def renumber(track: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of a sorted array, and each entry's rank among them."""
    starts = np.flatnonzero(np.r_[len(track) > 0, track[1:] != track[:-1]])
    return track[starts], np.repeat(np.arange(len(starts)), np.diff(starts, append=len(track)))
