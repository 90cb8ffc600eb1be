"""Tracks in the layouts that other programs take."""

import os
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .movie import Movie
from .track_labels import Labels

Labelled = Sequence[tuple[str, Movie, Labels]]
#: How a cell that a spreadsheet would run as a formula starts. An apostrophe before it keeps it text.
FORMULA = r"'*[=+\-@\t\r]"


def long_table(movies: Labelled) -> pd.DataFrame:
    tables = [
        pd.DataFrame(
            {
                "movie": name,
                "track": labels.ids[movie.track],
                "frame": labels.first_frame + labels.stride * movie.frame,
                "time_min": movie.time + labels.start,
            }
            | _axes(movie)
        )
        for name, movie, labels in movies
    ]
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)


def write_csv(movies: Labelled, path: str | os.PathLike[str]) -> None:
    table = long_table(movies).rename(columns={axis: f"{axis}_um" for axis in "xyz"})
    for heading in ("movie", "track"):
        if not pd.api.types.is_numeric_dtype(table[heading]):
            codes, texts = pd.factorize(table[heading].astype(str))
            table[heading] = texts.str.replace(f"^(?={FORMULA})", "'", regex=True)[codes]
    table.to_csv(path, index=False, encoding="utf-8-sig")  # Excel needs the mark to show accents


def trackpy_table(movie: Movie, labels: Labels) -> pd.DataFrame:
    """Frames stay one interval apart, because trackpy takes any other spacing for gaps."""
    frame = labels.first_frame // labels.stride + movie.frame
    return pd.DataFrame({"particle": labels.ids[movie.track], "frame": frame} | _axes(movie))


def napari_array(movie: Movie, labels: Labels) -> np.ndarray:
    """Ids must be whole numbers there, so tracks with names are numbered from 0."""
    ids = labels.ids[movie.track] if labels.ids.dtype.kind in "iu" else movie.track
    return np.column_stack([ids, labels.first_frame + labels.stride * movie.frame, movie.position[:, ::-1]])


def _axes(movie: Movie) -> dict[str, np.ndarray]:
    return dict(zip("xyz", movie.position.T, strict=False))
