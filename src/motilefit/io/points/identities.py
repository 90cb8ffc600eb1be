"""Which movie and which track each row of a table belongs to."""

from collections import Counter

import numpy as np
import pandas as pd

from ..formats import PLAIN
from ..labels.from_columns import Record, label_columns, possible_label_columns, read_labels
from ..labels.headings import may_differ_by_cell
from ..tables.lineages import CUT_LINKS, unbranched
from . import cells
from .roles import Roles

_MOST_LABELS = 400


def movie_of(roles: Roles, frame: pd.DataFrame, rows: pd.DataFrame) -> pd.Categorical | None:
    """Each distinct combination of the columns is a movie. One that tells no more apart is left out of the names."""
    movie = None
    clock = next((rows[role] for role in ("frame", "time") if role in rows), None)
    naming = dict.fromkeys(column.number for column in roles.all("movie"))
    for number in naming:
        own = cells.labels(roles.table, frame[number], ids=False)
        if not len(own.categories) or ("movie" not in roles.chosen and clock is not None and _names_images(own, clock)):
            continue
        if movie is None:
            movie = own
        elif len((both := _paired(movie, own, "{0} {1}")).categories) > len(movie.categories):
            movie = both
    if "movie" not in roles.chosen and clock is not None:
        for number in label_columns(roles.table, roles.chosen):
            # A column with very many values is a measurement, such as the concentration at each point.
            if number in naming or frame[number].nunique() > _MOST_LABELS:
                continue
            own = cells.labels(roles.table, frame[number], ids=False)
            of_cells = movie is not None and may_differ_by_cell(roles.table.label(number))
            if _runs_side_by_side(own, movie, clock) and _parts_movies(own, movie, rows, clock, of_cells=of_cells):
                movie = own if movie is None else _paired(movie, own, "{0} {1}")
    return movie


def movie_codes(rows: pd.DataFrame) -> np.ndarray:
    """Each row's movie from 0, or -1 if it is missing. A table that names no movies is one."""
    return rows["movie"].array.codes if "movie" in rows else np.zeros(len(rows), np.int8)


def labels_of(roles: Roles, frame: pd.DataFrame, rows: pd.DataFrame, used: set[int], notes: list[str]) -> list[Record]:
    """The labels of each movie. In a table that no tracker wrote, any column that tells movies apart is one."""
    table, movie = roles.table, movie_codes(rows)
    columns = label_columns(table, roles.chosen)
    if (roles.format is PLAIN and movie.any()) or {"time_min", "time_h"} & set(table.headings):
        naming = roles.best("movie") if "movie" in roles.chosen else []
        columns += [number for number in possible_label_columns(table) if number not in naming]
    if not (columns := [number for number in dict.fromkeys(columns) if number not in used]):
        return []
    return read_labels(table, frame, np.where(rows["x"].isna(), -1, movie), roles.chosen, notes, columns=columns)


def track_of(
    roles: Roles, frame: pd.DataFrame, rows: pd.DataFrame, dropped: Counter[str], notes: list[str]
) -> pd.Categorical:
    """The ids in `rows`, told apart by whatever else the table says of groups and parents."""
    table = roles.table
    if links := roles.links():
        numbers = pd.DataFrame({role: cells.numbers(table, frame[column.number]) for role, column in links.items()})
        if (linked := _from_links(roles, rows, numbers, dropped, notes)) is not None:
            return linked
    if "track" not in rows:
        return pd.Categorical(np.arange(len(rows)))  # no row has a parent, so each is a track of its own
    if group := roles.find("group"):
        return _qualified(rows, cells.labels(table, frame[group.number], ids=True), "{1}_{0}")
    if (parent := roles.find("parent_image")) and (image := roles.find("image")):
        born = cells.numbers(table, frame[parent.number]) == 0
        return _qualified(rows, _lives(rows, born, cells.numbers(table, frame[image.number])), "{0}_{1}")
    return rows["track"].array


def _from_links(
    roles: Roles, rows: pd.DataFrame, numbers: pd.DataFrame, dropped: Counter[str], notes: list[str]
) -> pd.Categorical | None:
    """Unbranched tracks from each row's link to its parent, or None if the links lead nowhere.

    A row with no label among rows that have one is in a track that the program filtered out, so it gets no track.
    """
    movie = movie_codes(rows).astype(np.int64) + 1
    images = np.nan_to_num(numbers[["image", "parent_image"]].to_numpy()).astype(np.int64)
    objects = np.nan_to_num(numbers[["object", "parent_object"]].to_numpy()).astype(np.int64)
    own_key, parent_key = ((movie[:, None] * (images.max() + 1) + images) * (objects.max() + 1) + objects).T
    spot, keys = pd.factorize(own_key)
    row_of_spot = np.empty(len(keys), np.int64)
    row_of_spot[spot] = np.arange(len(spot))
    x = rows["x"].to_numpy()
    parent = np.where(images[:, 1] > 0, pd.Index(keys).get_indexer(parent_key), -1)[row_of_spot]
    if (parent < 0).all() or not np.array_equal(x, x[row_of_spot][spot], equal_nan=True):
        return None
    ends = np.column_stack([parent, np.arange(len(parent))])[parent >= 0]
    label = None
    if "track" in rows and rows["track"].notna().any():
        label = rows["track"].array[row_of_spot]
    elif "track" in rows:
        notes.append("the tracks' labels are all missing, so the tracks were made from the links to parents")
    track, cut = unbranched(images[row_of_spot, 0], keys, ends, label, movie[row_of_spot])
    dropped[CUT_LINKS] += cut
    return cells.labels(roles.table, pd.Series(track[spot]), ids=True)


def _runs_side_by_side(label: pd.Categorical, movie: pd.Categorical | None, clock: pd.Series) -> bool:
    """Whether a label has several values at once in some movie. A day or a dose may just change as time passes."""
    if len(label.categories) < 2 or (label.codes < 0).mean() > 0.5:
        return False
    movies = np.zeros(len(label), np.int8) if movie is None else movie.codes
    spans = clock.groupby([movies, label], observed=True).agg(["min", "max"]).sort_values(["min", "max"])
    return bool((spans["min"] < spans["max"].groupby(level=0).shift()).any())


def _parts_movies(
    label: pd.Categorical, movie: pd.Categorical | None, rows: pd.DataFrame, clock: pd.Series, *, of_cells: bool
) -> bool:
    """Whether a label tells movies apart.

    It does if a track would otherwise be in two places at once, or if it belongs neither to cells nor to points.
    """
    if "track" not in rows:
        return not of_cells
    keys = pd.DataFrame({"movie": 0 if movie is None else movie.codes, "track": rows["track"].array.codes})
    keys = keys.assign(clock=clock.to_numpy(), label=label.codes).query("track >= 0").drop_duplicates()
    if keys.duplicated(["movie", "track", "clock"]).any():
        return True
    return not of_cells and not keys.drop(columns="clock").drop_duplicates().duplicated(["movie", "track"]).any()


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


def _lives(rows: pd.DataFrame, born: np.ndarray, image: np.ndarray) -> pd.Categorical:
    """How often each row's id has been given out so far. CellProfiler starts again in each movie of a batch."""
    order = np.lexsort((~born, image))
    keys = [rows[role].array[order] for role in ("movie", "track") if role in rows]
    lives = np.empty(len(rows), np.int64)
    lives[order] = pd.Series(born[order]).groupby(keys, observed=True, dropna=False).cumsum()
    return pd.Categorical(lives)
