"""Tracks in the layouts that other programs take."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..labels.numbering import Numbering
from ..movie import Movie

Numbered = Sequence[tuple[str, Movie, Numbering]]


def long_table(movies: Numbered) -> pd.DataFrame:
    tables = [
        pd.DataFrame(
            {
                "movie": name,
                "track": numbering.ids[movie.track],
                "frame": numbering.first_frame + numbering.stride * movie.frame,
                "time_min": movie.time + numbering.start,
            }
            | _axes(movie)
        )
        for name, movie, numbering in movies
    ]
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)


def trackpy_table(movie: Movie, numbering: Numbering) -> pd.DataFrame:
    """Frames stay one interval apart, because trackpy takes any other spacing for gaps."""
    frame = numbering.first_frame // numbering.stride + movie.frame
    return pd.DataFrame({"particle": numbering.ids[movie.track], "frame": frame} | _axes(movie))


def napari_array(movie: Movie, numbering: Numbering) -> np.ndarray:
    """Ids must be whole numbers there, so tracks with names are numbered from 0."""
    ids = numbering.ids[movie.track] if numbering.ids.dtype.kind in "iu" else movie.track
    return np.column_stack([ids, numbering.first_frame + numbering.stride * movie.frame, movie.position[:, ::-1]])


def _axes(movie: Movie) -> dict[str, np.ndarray]:
    return dict(zip("xyz", movie.position.T, strict=False))
