"""Tell what kind of thing a source of curves is, and read it."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...data.labels.names import natural_order
from ..images import is_image
from ..tables.sources import texts_of, titles
from ..tables.table import Table
from ..tables.text import Text
from .from_tables.blocks import Block, blocks_in, header_score
from .from_tables.curve_tables import read_table
from .from_tables.plate_grids import has_plate_grids, plate_grids
from .readings import Import, NoCurves
from .wound_masks import read_masks

_TABLES = (".csv", ".tsv", ".txt", ".xls", ".xlsx", ".ods")


def are_masks(source: Any) -> bool:
    """Whether a source is images: a file, a 3D array, or a list or a dict by time of files or 2D arrays."""
    if isinstance(source, Mapping):
        timed = all(not isinstance(key, str) or key[:1].isdecimal() for key in source)
        return timed and are_masks(list(source.values()))
    if isinstance(source, list | tuple):
        return bool(source) and all(is_image(one) or (isinstance(one, np.ndarray) and one.ndim == 2) for one in source)
    return is_image(source) or (isinstance(source, np.ndarray) and source.ndim == 3)


def read_source(source: Any, empty: Import, wound: str | None) -> list[Import]:
    """One for the source, or one for each file of a folder or sheet of a workbook. `empty` has the options."""
    if are_masks(source):
        read_masks([source] if is_image(source) else source, empty, wound)
        return [empty]
    if isinstance(source, str | os.PathLike) and Path(source).expanduser().is_dir():
        return _read_folder(Path(source).expanduser(), empty, wound)
    if isinstance(source, pd.DataFrame):
        table = Table.of(source, empty.title)
        if header_score(table.headings, empty.chosen):
            read_table(Block(table), empty)
            return [empty]
    texts = texts_of(source, empty.title)
    if len(texts) == 1:
        return _read_text(texts[0], empty)
    sheets = [(text, replace(deepcopy(empty), title=f"{empty.title}/{text.sheet}")) for text in texts]
    return _read_those_with_curves(sheets, wound, "sheets")


def _read_text(text: Text, empty: Import) -> list[Import]:
    if text.head.lstrip().startswith("<"):
        raise NoCurves(f"{text.name} is XML, and holds no curves. If it is a .PlateMap, give it as layout=.")
    blocks = [plate_grids(text)] if has_plate_grids(text) else list(blocks_in(text, empty.chosen))
    parts = []
    for block in blocks:
        # A table that says nothing of itself is another of the kind above it.
        block = block if block.above else block._replace(above=blocks[0].above)
        parts.append(deepcopy(empty))
        read_table(block, parts[-1])
    return [_stacked(parts)]


def _stacked(parts: list[Import]) -> Import:
    """The tables of one file. One that gives a well's measure again for the same times is a repeat."""
    whole = parts[0]
    if len(parts) == 1:
        return whole
    times: dict[tuple[str, ...], float] = {}
    repeats = Counter[tuple[str, ...]]()
    readings = []
    for reading in (reading for part in parts for reading in part.readings):
        key = (reading.well, reading.measure, reading.image)
        if key not in times or reading.time.min() <= times[key]:
            repeats[key] += 1
        times[key] = reading.time.max()
        readings.append(reading._replace(repeat=repeats[key]))
    whole.readings = readings if max(repeats.values()) > 1 else [one._replace(repeat=0) for one in readings]
    whole.dropped = sum((part.dropped for part in parts), Counter[str]())
    whole.notes = [note for part in parts for note in part.notes]
    return whole


def _read_folder(folder: Path, empty: Import, wound: str | None) -> list[Import]:
    """Its images, or else its tables, or else the folders in it."""
    paths = sorted((path for path in folder.iterdir() if path.name[0] not in ".~"), key=lambda p: natural_order(p.name))
    if images := list(filter(is_image, paths)):
        return read_source(images, empty, wound)
    files = [path for path in paths if path.suffix.lower() in _TABLES] or list(filter(Path.is_dir, paths))
    if not files:
        raise NoCurves(f"{folder} holds no images, and no files that end in one of {list(_TABLES)}.")
    imports = (replace(deepcopy(empty), title=title) for title in titles(files, "well"))
    read = _read_those_with_curves(zip(files, imports, strict=True), wound, "files")
    return [replace(one, key=f"{empty.key}/{one.title}") if empty.key and _is_one_well(one) else one for one in read]


def _is_one_well(source: Import) -> bool:
    return not any(reading.well for reading in source.readings)


def _read_those_with_curves(parts: Iterable[tuple[Any, Import]], wound: str | None, word: str) -> list[Import]:
    """A layout or a summary may lie among them."""
    read, skipped = [], {}
    for part, empty in parts:
        try:
            read += _read_text(part, empty) if isinstance(part, Text) else read_source(part, empty, wound)
        except NoCurves as error:
            skipped[empty.title] = error
    if not read:
        raise NoCurves(f"None of the {word} {list(skipped)[:12]} holds curves. {next(iter(skipped.values()))}")
    if skipped:
        read[0].dropped[f"{word} with no curves, or no known measure: {', '.join(skipped)}"] += len(skipped)
    return read
