"""Decide what counts the frames, in tables that have several counters or a clock that stands still."""

import numpy as np
import pandas as pd

from ..columns import Column
from ..tables.numerals import is_missing, is_number
from . import cells
from .identities import movie_codes
from .roles import Roles


def choose_frames(roles: Roles, frame: pd.DataFrame, found: dict[str, Column], notes: list[str]) -> None:
    """Replace a column of `found` that never changes, as programs write when they know nothing of time."""
    table = roles.table

    def counts(column: Column) -> bool:
        if not all(is_number(cell) or is_missing(cell) for cell in table.head[column.number]):
            return False
        values = cells.numbers(table, frame[column.number])
        return bool(np.fmin.reduce(values) < np.fmax.reduce(values))

    if "frame" in found and roles.find("image"):
        candidates = roles.all("frame")
        found["frame"] = next(filter(counts, candidates), candidates[-1])
    counter = roles.find("counter")
    if counter and "frame" not in found and "time" in found and not found["time"].spelled and not counts(found["time"]):
        notes.append(
            f"{table.label(found.pop('time').number)} never changes, so {table.label(counter.number)} counts the "
            "frames: skipped frames and the time at which a track starts are unknown"
        )
        found["frame"] = counter


def frames_of_images(roles: Roles, frame: pd.DataFrame, rows: pd.DataFrame, counter: Column) -> pd.Series:
    """Each row's frame, allowing for image numbers that run through all the movies of a batch."""
    image, table = roles.find("image"), roles.table
    if image is None:
        return rows["frame"]
    movie = movie_codes(rows)
    if image.number != counter.number:
        numbers = pd.Series(cells.numbers(table, frame[image.number]), rows.index)
        if (shared := numbers > numbers.groupby([movie, rows["frame"]]).transform("min")).any():
            raise ValueError(
                f"{table.place(shared.idxmax())}: an earlier image of the same movie also has "
                f"{table.label(counter.number)} {rows['frame'][shared].iloc[0]:g}, so the table pools movies. Name "
                'the column that tells them apart with columns={"movie": ...}. If there is none and each movie '
                f'follows the last, give columns={{"frame": "{table.headings[image.number]}"}}.'
            )
        return rows["frame"]
    if "movie" not in rows:
        return rows["frame"]
    by_movie = rows["frame"].groupby(movie)
    spans = by_movie.agg(["min", "max"]).dropna().sort_values("min").to_numpy()
    if not (spans[:-1, 0] < spans[1:, 0]).all() or not (spans[1:, 0] < spans[:-1, 1]).any():
        return rows["frame"]
    # The microscope visited the sites in turn, so a movie's images are as many apart as there are sites.
    since_first = rows["frame"] - by_movie.transform("min")
    return since_first / np.gcd.reduce(since_first.dropna().to_numpy(np.int64))
