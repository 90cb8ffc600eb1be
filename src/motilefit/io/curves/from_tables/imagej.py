"""ImageJ's Results and Summary tables, in which Width is that of a bounding box and Count is that of particles."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from ...points import cells
from ...tables.table import Table
from ..readings import Import

#: Multi Measure puts the number or name of each region after the heading.
_HEADING = re.compile(r"(?i)(%\s?area|(?:total )?area|width|height)(\d*|\((?!.{1,6}[2²]\)|%\)).*\))")
_SIGNS = re.compile(r"(?i)(%area|b[xy]|height|perim\.|intden|average size|feret)(\d*|\(.*\))")
#: The name of a region that was found in a slice of a stack starts with the number of that slice.
_REGION = r":(\d{4})-\d{4}(?:-\d{4})?(?::.*)?$"


def is_imagej(headings: Sequence[str]) -> bool:
    """The wound tools that give their own headings, such as 'Area %', need no special care."""
    has_area = any((found := _HEADING.fullmatch(text)) and "area" in found[1].lower() for text in headings)
    keys = {heading.lower() for heading in headings}
    return has_area and (any(map(_SIGNS.fullmatch, headings)) or (bool(keys & {"label", "slice"}) and "area" in keys))


def imagej_table(table: Table, source: Import) -> Table:
    """The open area of each region, with the columns that say which image a row is of."""
    regions: dict[str, dict[str, int]] = {}
    for number, heading in enumerate(table.headings):
        if found := _HEADING.fullmatch(heading):
            regions.setdefault(found[2].strip("()"), {})[re.sub(r"total|\s", "", found[1].lower())] = number
    numbers = [number for region in regions.values() for number in region.values()]
    frame = table.load([], numbers).dropna(how="all", subset=numbers)
    wanted = r"(?i)|unnamed: 0|label|slice|frame|time.*|well|condition|treatment|replicate|dose.*"
    result = pd.DataFrame({text: frame[n] for n, text in enumerate(table.headings) if re.fullmatch(wanted, text)})
    result = _with_slices(result.reindex(frame.index))
    keys = [heading for heading in result if heading.strip() and not heading.startswith("Unnamed")]
    for name, region in regions.items():
        values = {what: cells.numbers(table, frame[number]) for what, number in region.items()}
        is_summary = "area" in region and table.headings[region["area"]].lower().startswith("total")
        measures = _measures(pd.DataFrame(values, index=frame.index), source, is_summary=is_summary)
        result = result.join(measures.add_suffix(f" {name}" if len(regions) > 1 else ""))
    if "slice" in map(str.lower, keys) and result.duplicated(keys).any():
        source.notes.append("the areas of the regions in one slice were added up")
        sums = result.groupby(keys, dropna=False, observed=True).transform("sum")
        result = result.assign(**sums.filter(like="wound")).drop_duplicates(keys)
    return replace(Table.of(result, table.name, table.row_word), decimal=table.decimal)


def _with_slices(names: pd.DataFrame) -> pd.DataFrame:
    """In a Summary, Slice holds the names of images. In Results, a Label may hold the number of the slice."""
    names = names.rename(columns=lambda heading: heading.title() if heading.lower() in ("slice", "label") else heading)
    if "Slice" in names and "Label" not in names and pd.to_numeric(names["Slice"], errors="coerce").isna().any():
        return names.rename(columns={"Slice": "Label"})
    if "Label" in names and "Slice" not in names:
        slices = names["Label"].astype(str).str.extract(_REGION)[0]
        names = names.assign(Slice=slices.astype(int)) if slices.notna().all() else names
    if "Label" in names and "Slice" in names and names["Slice"].nunique() > 1:
        return names.assign(image=names["Label"].astype(str).str.partition(":")[0]).drop(columns="Label")
    return names.drop(columns="Slice") if "Slice" in names and names["Slice"].nunique() == 1 else names


def _measures(values: pd.DataFrame, source: Import, *, is_summary: bool) -> pd.DataFrame:
    """A region that follows the wound has its area. One that stays as it is has the wound as a share of it."""
    follows = "area" in values and values["area"].nunique() > 1
    measures = pd.DataFrame(index=values.index)
    if "%area" in values and (is_summary or not follows):
        measures["wound area (%)"] = values["%area"]
    if "area" in values:
        share = 1 if follows or "%area" not in values else values["%area"] / 100
        measures["wound area"] = values["area"] * share
        if {"width", "height"} <= set(values) and source.scale.pixel_size:
            first = values.iloc[0]
            # A scratch spans its bounding box, which is long. A round wound has no width.
            if max(first["width"], first["height"]) > 1.5 * min(first["width"], first["height"]):
                measures["wound width"] = measures["wound area"] / max(first["width"], first["height"])
    return measures
