"""The `layout` option of the readers: open it, and give each well or movie its labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from ...data.labels.labelled import Labelled
from ...data.labels.places import well_within
from ...data.labels.values import as_text
from ..columns import LABELS, Chosen, named
from ..tables.sources import Source, texts_of
from .from_columns import Record, by_label
from .layout_tables import Entry, entries_in
from .plate_maps import plate_map_entries
from .well_names import loose

#: A table, a plate-shaped grid or a .PlateMap; a dict by name of conditions, or of dicts of labels; or a list of these.
Layout: TypeAlias = Source | Mapping[str, Any] | Sequence[Source | Mapping[str, Any]]
Data = TypeVar("Data", bound=Labelled)
_MOST_SHOWN = 8


def labelled(
    data: Data,
    records: Sequence[Record],
    layout: Layout | None,
    chosen: Chosen,
    aliases: Sequence[Sequence[str]] | None = None,
) -> Data:
    """The data with the labels of their own files, in `records`, and over those the labels of a layout.

    `aliases` are other names by which a layout may know each well, such as its name within its file.
    """
    notes: list[str] = []
    known_as = [(name, *others) for name, others in zip(data.names, aliases or [()] * len(records), strict=True)]
    for source in layout if isinstance(layout, list) else [layout]:
        if source is not None:
            title, entries = _opened(source, chosen, notes)
            records = _laid_out(title, entries, known_as, records, data.unit)
    data = data.with_labels(**by_label(records, data.own_columns))
    for label in ("condition", "replicate"):
        spellings: dict[str, str] = {}
        for value in filter(None, dict.fromkeys(data.label_values.get(label, ()))):
            if (first := spellings.setdefault("".join(value.lower().rstrip(".").split()), value)) != value:
                notes.append(f"{first!r} and {value!r} are two {label}s; if they are one, spell them alike")
    return replace(data, notes=tuple(dict.fromkeys([*data.notes, *notes])))


def for_data(chosen: Chosen, headings: Sequence[str], *, has_layout: bool) -> Chosen:
    """The `columns` option for a table of data, without the labels for which it names a column of the layout."""
    in_layout = [label for label in LABELS if chosen.get(label) is not None and not named(headings, chosen[label])]
    return {role: choice for role, choice in chosen.items() if not (has_layout and role in in_layout)}


def _opened(source: Any, chosen: Chosen, notes: list[str]) -> tuple[str, list[Entry]]:
    if isinstance(source, pd.Series):
        source = source.to_frame(source.name or "condition").rename_axis("well")
    if isinstance(source, Mapping):
        rows = {name: own if isinstance(own, Mapping) else {"condition": own} for name, own in source.items()}
        source = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="well"))
    texts = texts_of(source, "The layout")
    if texts[0].head.lstrip().startswith("<"):
        return texts[0].name, plate_map_entries(texts[0])
    if not (entries := [entry for text in texts for entry in entries_in(text, chosen, notes)]):
        raise ValueError(
            f"{texts[0].name} is no layout. Expected a table with a column called well or movie and a column for each "
            "label; a grid with 1, 2, 3... along its top and A, B, C... down its side; or a .PlateMap."
        )
    return texts[0].name, entries


def _laid_out(
    title: str, entries: list[Entry], known_as: Sequence[Sequence[str]], records: Sequence[Record], unit: str
) -> list[Record]:
    exactly: dict[str, list[Entry]] = {}
    loosely: dict[str, list[Entry]] = {}
    for entry in entries:
        exactly.setdefault(entry.name, []).append(entry)
        loosely.setdefault(loose(entry.name), []).append(entry)

    def entries_of(names: Sequence[str]) -> list[Entry]:
        keys = [*names, *(well for name in names if (well := well_within(name)))]
        return next((exactly.get(key) or loosely[loose(key)] for key in keys if loose(key) in loosely), [])

    found = list(map(entries_of, known_as))
    if not any(found):
        raise ValueError(
            f"{title} names {list(exactly)[:_MOST_SHOWN]}, but the {unit}s are called "
            f"{[names[0] for names in known_as[:_MOST_SHOWN]]}. Give the layout the names that the data have."
        )
    return [record | _agreed(own, record) for own, record in zip(found, records, strict=True)]


def _agreed(entries: list[Entry], record: Record) -> Record:
    """What a well's entries say together. In a layout of several plates, the well's own labels pick its entry."""
    if len(entries) > 1:
        shared = [label for label in record if all(label in entry.labels for entry in entries)]
        entries = [e for e in entries if all(e.labels[label] == as_text(record[label]) for label in shared)] or entries
    labels: Record = {}
    for entry in entries:
        if clash := [label for label, value in entry.labels.items() if labels.setdefault(label, value) != value]:
            raise ValueError(
                f"{entry.place}: the {clash[0]} of {entry.name} is {entry.labels[clash[0]]!r}, but the layout has "
                f"already given it as {labels[clash[0]]!r}. Give each well once. If the layout covers several plates, "
                "name the plate in a column called replicate or plate, both in it and in the data."
            )
    return labels
