"""The one reader of tables: from any `Table` to the positions, times, tracks and movies in it."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...data.units import MICRONS_IN
from ..columns import AXES, PIXELS, Chosen, Column, unit_in
from ..formats import OWN_LAYOUT, PLAIN, TWO_COLUMNS, Format
from ..labels.from_columns import Record, label_columns, text_columns
from ..tables.table import Table, cell_text
from . import cells
from .depth import check_for_depth
from .frame_numbers import choose_frames, frames_of_images
from .identities import labels_of, movie_of, track_of
from .roles import Roles
from .unwanted import without_unwanted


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
    labels : dict
        Those of each movie, by its name in `movies`.
    """

    table: Table
    format: Format
    rows: pd.DataFrame
    columns: dict[str, Column]
    dropped: Counter[str]
    notes: list[str]
    labels: dict[str, Record]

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


def read_points(table: Table, chosen: Chosen, needs: tuple[str, ...], *, strict: bool = False) -> Points:
    """Rows that lack a value are dropped and counted, unless `strict` is set and no program is known to write them."""
    if table.head.empty:
        raise ValueError(f"{table.name} is empty. Expected a row for each cell.")
    roles = Roles.of(table, chosen)
    dropped, notes = Counter(table.dropped), list(table.notes)
    roles.require(needs)
    found = {role: column for role in (*AXES, "track") if (column := roles.find(role))} | roles.clock()
    if "time" in found and cells.spelled_out(table, found["time"].number):
        found["time"] = Column(found["time"].number, "min", spelled=True)
    if "track" in needs and "z" not in found and "z" not in chosen:
        notes += check_for_depth(roles, found)

    frame = _load(roles, found)
    _require_equal_copies(roles, frame, [role for role in found if role != "track" or role in needs])
    frame = without_unwanted(roles, frame, dropped)
    choose_frames(roles, frame, found, notes)
    rows = _values(table, frame, found)
    if unit_column := roles.find("unit"):
        unit = _one_unit(table, frame[unit_column.number])
        found |= {axis: found[axis]._replace(unit=found[axis].unit or unit) for axis in AXES if axis in found}
    if (movie := movie_of(roles, frame, rows)) is not None:
        rows["movie"] = movie
        found["movie"] = next(iter(roles.all("movie")), None) or Column(label_columns(table, chosen)[0], "")
    if "frame" in rows and "time" in needs:
        rows["frame"] = frames_of_images(roles, frame, rows, found["frame"])
    if "track" in needs:
        rows["track"] = track_of(roles, frame, rows, dropped, notes)
        found.setdefault("track", roles.find("track") or roles.links()["parent_object"])
    used = {column.number for role, column in found.items() if role != "movie"} | set(roles.best("unit"))
    names = [""] if movie is None else map(str, movie.categories)
    labels = dict(zip(names, labels_of(roles, frame, rows, used, notes), strict=False))
    points = Points(table, roles.format, rows, found, dropped, notes, labels)
    return _complete(points, frame, needs, strict and roles.format in (PLAIN, OWN_LAYOUT, TWO_COLUMNS))


def _load(roles: Roles, found: dict[str, Column]) -> pd.DataFrame:
    """Every row of the table, with the columns that hold labels kept as they were written."""
    worded = [role for role, column in found.items() if role == "track" or column.spelled]
    labels = [number for role in (*worded, "unit", "group") for number in roles.best(role)]
    labels += [column.number for column in roles.all("movie")]
    numbers = [column.number for role, column in found.items() if role not in worded]
    labels += [number for number in text_columns(roles.table, roles.chosen) if number not in numbers]
    return roles.table.load(labels, numbers)


def _require_equal_copies(roles: Roles, frame: pd.DataFrame, used: list[str]) -> None:
    """pandas writes a column twice if it is also the index. Any other two columns for one role are ambiguous."""

    def differ(first: int, other: int) -> bool:
        return not ((frame[first].astype(object) == frame[other].astype(object)) | frame[first].isna()).all()

    rivals = {role: numbers for role in used if len(numbers := roles.best(role)) > 1}
    if unclear := [role for role, (first, *others) in rivals.items() if any(differ(first, n) for n in others)]:
        raise roles.rivalry(unclear)


def _values(table: Table, frame: pd.DataFrame, found: dict[str, Column]) -> pd.DataFrame:
    """A column of numbers for each role, and of labels for the track."""
    values: dict[str, np.ndarray | pd.Categorical] = {}
    for role, column in found.items():
        written = frame[column.number]
        if role == "track":
            # A line of text under the table is no track, and must not turn the numbers of the others into names.
            ids = written if written.dtype.kind == "i" else written.mask(np.isnan(values["x"]))
            values[role] = cells.labels(table, ids, ids=True)
        else:
            values[role] = cells.minutes(table, written) if column.spelled else cells.numbers(table, written)
    return pd.DataFrame(values, index=frame.index, copy=False)


def _one_unit(table: Table, values: pd.Series) -> str:
    """The unit of length in a column called Unit. It may also mean something else, such as a ward or a rig."""
    units = {unit_in(text) or text for text in cells.labels(table, values, ids=False).categories.astype(str)}
    units &= {*MICRONS_IN, *PIXELS, "m", "inch", "unknown"}
    if len({MICRONS_IN.get(unit, unit) for unit in units}) > 1:
        raise ValueError(f"{table.name} has positions in {sorted(units)}. Give each unit a file of its own.")
    return min(units, default="")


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
        reason = "spots in no track" if role == "track" else f"rows with no {reasons.get(role, 'position')}"
        points = points.without(lacks, reason)
    if points.rows.empty:
        raise ValueError(f"{points.table.name} is empty. Expected a row for each cell.")
    return points
