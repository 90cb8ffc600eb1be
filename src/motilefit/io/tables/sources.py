"""Tell what kind of thing a source is from its content, and open it as a table."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..columns import Chosen
from ..formats import NAPARI_ARRAYS
from .delimited import delimited_table
from .geff_stores import geff_table
from .mdf import mdf_table
from .table import Table
from .text import Text, check_size
from .workbooks import SIGNATURES, workbook_table
from .xml_files import xml_table

File: TypeAlias = str | os.PathLike[str]
#: A pair is a workbook and one of its sheets.
Source: TypeAlias = File | tuple[File, str | int] | pd.DataFrame | np.ndarray


def open_table(source: Any, name: str, chosen: Chosen, needs: tuple[str, ...]) -> Table:
    """`name` stands for a source in errors, unless it is a file. `needs` are the roles that a sheet must have."""
    if isinstance(source, pd.DataFrame):
        return Table.of(source, name)
    if isinstance(source, np.ndarray) and source.ndim <= 2:
        table = Table.of(pd.DataFrame(source), name)
        napari = "track" in needs and not table.headings and not chosen
        return replace(table, format=NAPARI_ARRAYS.get(table.head.shape[1])) if napari else table
    file, sheet = source if isinstance(source, tuple) and len(source) == 2 else (source, None)
    if not isinstance(file, str | os.PathLike):
        raise TypeError(f"{name} must be a file's path or a DataFrame, but it is a {type(file).__name__}.")
    path = Path(file).expanduser()
    check_size(path, path.stat().st_size)
    if path.is_file():
        with path.open("rb") as opened:
            if opened.read(4) in SIGNATURES:
                return workbook_table(path, sheet, chosen, needs)
    if sheet is not None:
        raise ValueError(f"{path} is no workbook, so it has no sheet {sheet!r}. Leave the sheet out.")
    if path.is_dir():
        return geff_table(path)
    text = Text.of(path)
    start = text.head.lstrip()[:100].lower()
    if start.startswith("<"):
        return xml_table(text)
    if start.startswith("mtrackj") and "data file" in start:
        return mdf_table(text)
    return delimited_table(text, chosen)


def titles(sources: list[Any], word: str) -> list[str]:
    """A different name for each source: its sheet's or its file's, with as many folders as that takes."""
    paths = []
    for number, source in enumerate(sources, 1):
        file, sheet = source if isinstance(source, tuple) and len(source) == 2 else (source, None)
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
