"""Tell what kind of thing a source is from its content, and open it as a table."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from ..columns import Chosen
from ..formats import NAPARI_ARRAYS
from .delimited import delimited_table
from .geff_stores import geff_table
from .mdf import mdf_table
from .table import Table
from .text import Text, check_size
from .workbooks import is_workbook, sheet_texts, workbook_table
from .xml_files import xml_table

File: TypeAlias = str | os.PathLike[str]
#: A pair is a workbook and one of its sheets.
Source: TypeAlias = File | tuple[File, str | int] | pd.DataFrame | np.ndarray
T = TypeVar("T")
#: One value for all movies, a list with one for each source, or a dict by the name of the movie or source.
Each: TypeAlias = T | Sequence[T | None] | Mapping[str, T] | None


def open_table(source: Any, name: str, chosen: Chosen, needs: tuple[str, ...]) -> Table:
    """`name` stands for a source in errors, unless it is a file. `needs` are the roles that a sheet must have."""
    if isinstance(source, pd.DataFrame):
        return Table.of(source, name)
    if isinstance(source, np.ndarray) and source.ndim <= 2:
        table = Table.of(pd.DataFrame(source), name)
        napari = "track" in needs and not table.headings and not chosen
        return replace(table, format=NAPARI_ARRAYS.get(table.head.shape[1])) if napari else table
    path, sheet = path_and_sheet(source, name)
    if is_workbook(path):
        return workbook_table(path, sheet, chosen, needs)
    if path.is_dir():
        return geff_table(path)
    text = Text.of(path)
    start = text.head.lstrip()[:100].lower()
    if start.startswith("<"):
        return xml_table(text)
    if start.startswith("mtrackj") and "data file" in start:
        return mdf_table(text)
    return delimited_table(text, chosen)


def texts_of(source: Any, name: str) -> list[Text]:
    """A text file, each sheet of a workbook, or a DataFrame written out."""
    if isinstance(source, pd.DataFrame):
        has_index = any(source.index.names) or source.index.dtype.kind not in "iu"
        has_header = list(source.columns) != list(range(source.shape[1]))
        return [Text(name, source.to_csv(sep="\t", index=has_index, header=has_header, lineterminator="\n"))]
    path, sheet = path_and_sheet(source, name)
    return sheet_texts(path, sheet) if is_workbook(path) else [Text.of(path)]


def path_and_sheet(source: Any, name: str) -> tuple[Path, str | int | None]:
    """Of a source that is a file, which must be there and not too large."""
    file, sheet = _file_and_sheet(source)
    if not isinstance(file, str | os.PathLike):
        raise TypeError(f"{name} must be a file's path or a DataFrame, but it is a {type(file).__name__}.")
    path = Path(file).expanduser()
    check_size(path, path.stat().st_size)
    if sheet is not None and not is_workbook(path):
        raise ValueError(f"{path} is no workbook, so it has no sheet {sheet!r}. Leave the sheet out.")
    return path, sheet


def _file_and_sheet(source: Any) -> tuple[Any, Any]:
    return source if isinstance(source, tuple) and len(source) == 2 else (source, None)


def titled(source: Any, sheet: Any, word: str) -> dict[str, Any]:
    """A reader's sources, one or a list or dict of them, by their titles. `word` is for those that have no name."""
    if isinstance(source, Mapping):
        listed = list(source.values())
    else:
        listed = list(source) if isinstance(source, Iterator | list | tuple) else [source]
    if not listed:
        raise ValueError("source is empty, but it must hold a file or a DataFrame. If it came from a glob, check that.")
    sheets = [] if sheet is None else list(sheet) if isinstance(sheet, list | tuple) else [sheet]
    if len(sheets) > 1 and isinstance(source, Mapping):
        raise ValueError("With a dict of sources, give each sheet a key of its own, as the pair (path, sheet).")
    if sheets and not all(isinstance(one, str | os.PathLike) for one in listed):
        raise ValueError(f"sheet is {sheet!r}, but only a workbook's path can have sheets. Leave it out.")
    listed = [(one, name) for one in listed for name in sheets] or listed
    names = list(map(str, source)) if isinstance(source, Mapping) else titles(listed, word)
    return dict(zip(names, listed, strict=True))


def by_name(value: Any, option: str, sources: list[str], movies: list[str]) -> dict[str, Any]:
    """An option's value for each source or movie that it names."""
    if isinstance(value, Mapping):
        if unknown := set(map(str, value)) - {*sources, *movies}:
            raise ValueError(f"{option} names {sorted(unknown)}, but the choices are {movies or sources}.")
        return {str(name): own for name, own in value.items()}
    if not isinstance(value, list | tuple):
        return dict.fromkeys(sources, value)
    if len(value) != len(sources):
        raise ValueError(
            f"{option} has {len(value)} values, but there are {len(sources)} sources. Give one value, one for each "
            f"source, or a dict by name: {movies or sources}."
        )
    return dict(zip(sources, value, strict=True))


def titles(sources: list[Any], word: str) -> list[str]:
    """A different name for each source: its sheet's or its file's, with as many folders as that takes."""
    paths = []
    for number, source in enumerate(sources, 1):
        file, sheet = _file_and_sheet(source)
        parts = Path(file).with_suffix("").parts if isinstance(file, str | os.PathLike) and Path(file).name else ()
        paths.append((*parts, *([] if sheet is None else [str(sheet)])) or (f"{word} {number}",))
    for depth in range(1, max(map(len, paths)) + 1):
        if len(set(names := ["/".join(parts[-depth:]) for parts in paths])) == len(paths):
            return names
    return [f"{parts[-1]} ({number})" for number, parts in enumerate(paths, 1)]


def movie_names(titled: list[tuple[str, str]]) -> list[str]:
    """From each movie's source title and its name there, if it has one. Equal names in two sources stay apart."""
    names = [own or title for title, own in titled]
    return names if len(set(names)) == len(names) else [f"{title}/{own}" if own else title for title, own in titled]
