"""Tracks in the layouts that other programs take."""

import csv
import os
from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._atomic import replacing
from .movie import Movie
from .names import escaped
from .track_labels import Labels

Labelled = Sequence[tuple[str, Movie, Labels]]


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
    has_separators = False
    for heading in ("movie", "track"):
        if not pd.api.types.is_numeric_dtype(table[heading]):
            codes, names = pd.factorize(table[heading].astype(str))
            table[heading] = names.map(escaped)[codes]
            has_separators |= any(mark in name for name in names for mark in ";|\t")
    # A spreadsheet may take these for separators, and would then split a name that has no quotation marks.
    quoting = csv.QUOTE_NONNUMERIC if has_separators else csv.QUOTE_MINIMAL
    with replacing(path) as partial:
        # Excel needs the byte-order mark to show accents.
        table.to_csv(partial, index=False, encoding="utf-8-sig", quoting=quoting)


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
