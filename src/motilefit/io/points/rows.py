"""The one reader of tables: from any `Table` to the positions, times, tracks and movies in it."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...data.units import MICRONS_IN
from ..columns import AXES, PIXELS, Chosen, Column, unit_in
from ..formats import PLAIN, TWO_COLUMNS, Format
from ..tables.table import Table, cell_text
from . import cells
from .roles import Roles

_SUMMARIES = {"total", "totals", "sum", "mean", "average", "median", "sd", "min", "max"}


@dataclass(frozen=True)
class Points:
    """A row for each point, still in the source's units.

    Attributes
    ----------
    rows : DataFrame
        x and y, and those of z, time, frame, track and movie that the source has. The last two are categorical.
        The index is the table's.
    columns : dict
        Where each came from, with its unit.
    dropped, notes
        Whatever works on the points adds to these.
    """

    table: Table
    format: Format
    rows: pd.DataFrame
    columns: dict[str, Column]
    dropped: Counter[str]
    notes: list[str]

    def place(self, position: int) -> str:
        return self.table.place(self.rows.index[position])

    def label(self, role: str) -> str:
        return self.table.label(self.columns[role].number)

    def without(self, unwanted: np.ndarray, reason: str) -> "Points":
        self.dropped[reason] += int(unwanted.sum())
        return replace(self, rows=self.rows[~unwanted]) if unwanted.any() else self

    def movies(self) -> Iterator[tuple[str, "Points"]]:
        """Each movie and its name, which is empty if the source gives none."""
        if "movie" not in self.rows:
            yield "", self
        elif len(names := self.rows["movie"].cat.categories) == 1:
            yield str(names[0]), self
        else:
            for name, rows in self.rows.groupby("movie", observed=True):
                yield str(name), replace(self, rows=rows)


def tally(read: Collection[Points]) -> tuple[dict[str, int], tuple[str, ...]]:
    """All that was dropped from several sources, and their distinct notes."""
    dropped = sum((points.dropped for points in read), Counter[str]())
    notes = dict.fromkeys(note for points in read for note in points.notes)
    return {reason: int(count) for reason, count in dropped.items()}, tuple(notes)


def missing_role(table: Table, chosen: Chosen, needs: tuple[str, ...]) -> ValueError | None:
    """The error for the first of x, y and `needs` that has no column. A frame will do for "time"."""
    roles = Roles.of(table, chosen)
    lacks = (role for role in ("x", "y", *needs) if not (roles.clock() if role == "time" else roles.all(role)))
    return next(map(roles.lacking, lacks), None)


def read_points(table: Table, chosen: Chosen, needs: tuple[str, ...], *, strict: bool = False) -> Points:
    """Rows that lack a value are dropped and counted, unless `strict` is set and no program is known to write them."""
    if table.head.empty:
        raise ValueError(f"{table.name} is empty. Expected a row for each cell.")
    if (error := missing_role(table, chosen, needs)) is not None:
        raise error
    roles = Roles.of(table, chosen)
    found = {role: column for role in AXES if (column := roles.find(role))} | roles.clock()
    others = {role: columns[0] for role in ("unit", "group", "parent") if (columns := roles.all(role))}
    # An image needs no ids, so two columns that could hold them are no fault there.
    if track := roles.find("track") if "track" in needs else next(iter(roles.all("track")), None):
        found["track"] = track
    movies = list(dict.fromkeys(column.number for column in roles.all("movie")))
    spelled = "time" in found and cells.spelled_out(table, found["time"].number)
    worded = {"track", "unit", "group", *["time"] * spelled}
    every = found | others
    frame = table.load(
        [column.number for role, column in every.items() if role in worded] + movies,
        [column.number for role, column in every.items() if role not in worded],
    )
    dropped = Counter(table.dropped)
    frame = _without_summaries(frame, dropped)

    values: dict[str, np.ndarray | pd.Categorical] = {}
    for role, column in found.items():
        if role == "track":
            ids = frame[column.number]
            # A line of text under the table is no track, and must not turn the numbers of the others into names.
            values[role] = cells.labels(
                table, ids if ids.dtype.kind == "i" else ids.mask(np.isnan(values["x"])), ids=True
            )
        elif role == "time" and spelled:
            values[role], found[role] = cells.minutes(table, frame[column.number]), column._replace(unit="min")
        else:
            values[role] = cells.numbers(table, frame[column.number])
    rows = pd.DataFrame(values, index=frame.index, copy=False)
    if "unit" in others:
        unit = _one_unit(table, frame[others["unit"].number])
        found |= {axis: found[axis]._replace(unit=found[axis].unit or unit) for axis in AXES if axis in found}
    if movies and (movie := _movies(table, [frame[number] for number in movies], rows, "movie" in chosen)) is not None:
        rows["movie"], found["movie"] = movie, Column(movies[0], "")
    if "track" in rows and "group" in others:
        rows["track"] = _qualified(rows, cells.labels(table, frame[others["group"].number], ids=True), "{1}_{0}")
    if "track" in rows and "parent" in others and "frame" in rows:
        born = pd.Series(cells.numbers(table, frame[others["parent"].number]) == 0, frame.index)
        rows["track"] = _qualified(rows, _lives(rows, born), "{0}_{1}")
    points = Points(table, roles.format, rows, found, dropped, list(table.notes))
    return _complete(points, frame, needs, strict and roles.format in (PLAIN, TWO_COLUMNS))


def _without_summaries(frame: pd.DataFrame, dropped: Counter[str]) -> pd.DataFrame:
    """Spreadsheets put totals under a table, and ImageJ's Summarize adds Mean, SD, Min and Max."""
    tail = frame.iloc[-8:, :2].astype(object).map(lambda cell: str(cell).strip(" :").lower() in _SUMMARIES)
    marked = tail.any(axis=1).to_numpy()
    if not marked.any() or frame.iloc[:-8, :2].isin(frame.iloc[-8:, :2].to_numpy()[tail.to_numpy()]).any(axis=None):
        return frame
    if frame.iloc[-8:, :2].where(tail).stack().dropna().duplicated().any():  # a track or well of that name
        return frame
    dropped["rows of totals or means"] += int(marked.sum())
    return frame[np.r_[np.ones(len(frame) - len(marked), bool), ~marked]]


def _one_unit(table: Table, values: pd.Series) -> str:
    """The unit of length in a column called Unit. It may also mean something else, such as a ward or a rig."""
    units = {unit_in(text) or text for text in cells.labels(table, values, ids=False).categories.astype(str)}
    units &= {*MICRONS_IN, *PIXELS, "m", "inch", "unknown"}
    if len({MICRONS_IN.get(unit, unit) for unit in units}) > 1:
        raise ValueError(f"{table.name} has positions in {sorted(units)}. Give each unit a file of its own.")
    return min(units, default="")


def _movies(table: Table, columns: list[pd.Series], rows: pd.DataFrame, chosen: bool) -> pd.Categorical | None:
    """Each distinct combination of the columns is a movie. One that tells no more apart is left out of the names."""
    movie, clock = None, next((rows[role] for role in ("frame", "time") if role in rows), None)
    for values in columns:
        own = cells.labels(table, values, ids=False)
        if not len(own.categories) or (not chosen and clock is not None and _names_images(own, clock)):
            continue
        if movie is None:
            movie = own
        elif len((both := _paired(movie, own, "{0} {1}")).categories) > len(movie.categories):
            movie = both
    return movie


def _names_images(names: pd.Categorical, clock: pd.Series) -> bool:
    """Whether a column such as 'file' changes with every frame, and so does not name a movie."""
    if len(names.categories) < 2:
        return False
    spans = clock.groupby(names, observed=True).agg(["min", "max"]).dropna()
    return bool((spans["min"] == spans["max"]).all() and spans["min"].nunique() > 1)


def _paired(first: pd.Categorical, second: pd.Categorical, template: str) -> pd.Categorical:
    size = len(second.categories) + 1
    key = np.where(first.codes < 0, np.nan, first.codes.astype(np.int64) * size + second.codes + 1)
    codes, pairs = pd.factorize(key, sort=True)
    outer, inner = np.divmod(pairs.astype(np.int64), size)
    names = pd.Series(list(map(template.format, first.categories[outer], np.r_[[""], second.categories][inner])))
    repeat = names.groupby(names).cumcount()
    return pd.Categorical.from_codes(codes, names.where(repeat == 0, names + " #" + (repeat + 1).astype(str)))


def _qualified(rows: pd.DataFrame, group: pd.Categorical, template: str) -> pd.Categorical:
    """The track ids, joined to their groups if any id is used by two groups of one movie."""
    keys = [rows[role].array for role in ("movie", "track") if role in rows]
    shared = (pd.Series(group.codes).groupby(keys, observed=True).nunique() > 1).any()
    return _paired(rows["track"].array, group, template) if shared else rows["track"].array


def _lives(rows: pd.DataFrame, born: pd.Series) -> pd.Categorical:
    """How often each row's id has been given out so far. CellProfiler starts again in each movie of a batch."""
    order = np.lexsort((~born.to_numpy(), rows["frame"]))
    keys = [rows[role].array[order] for role in ("movie", "track") if role in rows]
    lives = np.empty(len(rows), np.int64)
    lives[order] = born.iloc[order].groupby(keys, observed=True, dropna=False).cumsum()
    return pd.Categorical(lives)


def _complete(points: Points, frame: pd.DataFrame, needs: tuple[str, ...], strict: bool) -> Points:
    """The rows that have every value that is needed. Blank rows are no loss, and a column of blanks is no column."""
    if not any(points.rows[role].hasnans for role in points.rows):
        return points
    absent = points.rows.isna()
    empty = [role for role in ("z", "time", "frame") if role in absent and absent[role].all()]
    if "time" in needs and not {"time", "frame"} & set(absent) - set(empty):
        raise ValueError(f"{points.table.name}: {points.label(empty[-1])} is empty. Every point needs a time.")
    points.notes.extend(f"{points.label(role)} is empty, and was ignored" for role in empty)
    filled = ~absent.all(axis=1).to_numpy()
    unused = frame[~filled].astype(object).map(cell_text)
    filled[~filled] = unused.map(lambda cell: bool(cell.strip(" \t\x1a"))).to_numpy(bool).any(axis=1)
    points = replace(points, rows=points.rows.drop(columns=empty)[filled])
    reasons = {"x": "position", "y": "position", "time": "time", "frame": "time", "movie": "movie"}
    for role in (*AXES, "time", "frame", "track", "movie"):
        wanted = role in ("x", "y") or role in needs or ("time" in needs and role in reasons)
        if role not in points.rows or not (wanted or (role == "z" and "track" in needs and not strict)):
            continue
        lacks = points.rows[role].isna().to_numpy()
        if lacks.any() and (strict or role == "movie" or lacks.all()):
            raise ValueError(
                f"{points.place(int(lacks.argmax()))}: the value of {points.label(role)} is missing "
                f"({lacks.sum():,} in all). Fill it in, or delete the row."
            )
        points = points.without(
            lacks, "spots in no track" if role == "track" else f"rows with no {reasons.get(role, 'position')}"
        )
    if points.rows.empty:
        raise ValueError(f"{points.table.name} is empty. Expected a row for each cell.")
    return points
