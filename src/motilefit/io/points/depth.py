"""Tell tracks in 3D from tracks in 2D, without losing a depth or inventing one."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...data.units import MICRONS_IN
from ..columns import Column, for_axis, split
from ..tables.numerals import to_numbers
from .roles import Roles

#: In µm, or in the file's unit if it states none. No microscope places a cell's centre more finely than this.
_ROUNDING = 0.01


def has_depth(rows: pd.DataFrame, columns: Mapping[str, Column]) -> bool:
    """Whether z varies by more than rounding. Trackers give a movie in 2D a constant z."""
    if "z" not in rows:
        return False
    low, high = rows["z"].min(), rows["z"].max()
    if not high - low > 1e-6 * max(abs(low), abs(high)):  # the precision of a 32-bit float
        return False
    if (high - low) * MICRONS_IN.get(columns["z"].unit or columns["x"].unit, 1) > _ROUNDING:
        return True
    # With no stated unit, everything may be small because it is in mm or metres.
    return bool(high - low > 1e-3 * max(np.ptp(rows[axis].to_numpy()) for axis in "xy"))


def check_for_depth(roles: Roles, found: Mapping[str, Column]) -> list[str]:
    """For a table with no recognised z: refuse it if a column probably is one, and give a note if one might be."""
    table, notes = roles.table, []
    used = {column.number for column in found.values()} | {column.number for column in roles.all("movie")}
    follows_y = found["y"].number + 1 if "y" in roles.chosen else None
    for number in table.head.columns.difference(list(used)):
        heading = table.headings[number] if table.headings else ""
        probable = _names_a_depth(heading, roles, found["x"])
        possible = number == follows_y or re.fullmatch(r"slice\w{0,6}|plane", split(heading)[0])
        if not (probable or possible) or pd.Series(to_numbers(table.head[number], table.decimal)).nunique() < 2:
            continue
        naming = f'columns={{"z": "{heading}"}}' if heading else f'columns={{"z": {number}}}'
        if probable:
            raise ValueError(
                f"{table.name}: {table.label(number)} may be the cells' depth. If it is, give {naming}, and z_step= "
                'unless it is in the unit of x. To read the tracks in 2D, give columns={"z": None}.'
            )
        notes.append(f"{table.label(number)} was not used; if it is the cells' depth, give {naming}")
    return notes


def _names_a_depth(heading: str, roles: Roles, x: Column) -> bool:
    """'Depth' and 'Z plane' do. 'z score' does not, nor does 'Velocity Z' beside a 'Velocity X'."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", heading)]
    if split(heading, "z")[0] in ("depth", "zplane", "zslice", "zstack", "zindex"):
        return True
    if "z" not in words or {"score", "scored"} & set(words):
        return False
    other_headings = {text.lower() for number, text in enumerate(roles.table.headings) if number != x.number}
    return not for_axis(heading, "z", "x") & other_headings
