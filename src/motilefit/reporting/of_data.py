"""The sentence about the data."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..data.account import counted, duration
from ..words import joined
from .phrases import amount, named, some, span
from .record import Record

Extent = Mapping[str, Any]


def the_data(record: Record, design: Extent | None = None) -> Iterator[str]:
    """A result that recorded nothing of its data is described by the `design` that they had to share with its model."""
    extents = [extent for extent in record.settings.get("observed", []) if extent] or [design or {}]
    if words := experiment(extents):
        yield f"The data were {words}."


def experiment(extents: Sequence[Extent]) -> str:
    """Data sets of one kind, taken together. Those of a kind that is not built in have no words."""
    kinds = {
        _positions: {"number of wells", "image times (h)"},
        _curves: {"number of wells", "measures"},
        _tracks: {"dimensions", "min_displacement"},
    }
    for describe, aspects in kinds.items():
        if all(aspects <= extent.keys() for extent in extents):
            return describe(extents)
    return ""


def _positions(extents: Sequence[Extent]) -> str:
    times, cells = _gathered(extents, "image times (h)"), _gathered(extents, "initial cell counts")
    if len(times[0]) <= 6 and all(own == times[0] for own in times):
        images = f"imaged at {joined([amount(time, '') for time in times[0]])} h"
    else:
        hours = [time for own in times for time in own]
        images = f"imaged {some([len(own) for own in times], 'times')} from {span(hours, 'h')}"
    # A model that seeds cells beyond its window does not fix how many are in it.
    counts = [f"{some(cells, 'cells')} in {'each' if len(times) > 1 else 'the'} first image"] if cells else []
    if tracked := sum(_gathered(extents, "tracked cells")):
        counts.append(f"{counted(tracked, 'tracks')} in all")
    words = f"the positions of cells in {counted(len(times), 'wells')}, {images}"
    return f"{words}, with {joined(counts)}" if counts else words


def _curves(extents: Sequence[Extent]) -> str:
    wells = counted(sum(extent["number of wells"] for extent in extents), "wells")
    words = f"time courses of {named(dict.fromkeys(_gathered(extents, 'measures')))} in {wells}"
    if readings := _gathered(extents, "readings"):
        words += f", measured {some(readings, 'times')} from {span(_gathered(extents, 'hours'), 'h')}"
    return words


def _tracks(extents: Sequence[Extent]) -> str:
    """A model records only a range for the number of tracks, and the data record the number."""
    axes = joined(sorted({f"{extent['dimensions']}D" for extent in extents}))
    words = f"cell tracks in {axes}"
    if all(isinstance(extent.get("tracks"), int) for extent in extents):
        tracks, points = (sum(extent[name] for extent in extents) for name in ("tracks", "points"))
        words = f"{counted(tracks, 'tracks')} of cells in {axes} ({counted(points, 'positions')})"
    if intervals := _gathered(extents, "frame intervals (min)"):
        apart = " to ".join(dict.fromkeys(map(duration, (min(intervals), max(intervals)))))
        words += f" from {counted(len(intervals), 'movies')} with frames {apart} apart"
    if any(least := [extent.get("min_displacement", 0) for extent in extents]):
        words += f", after tracks with a net displacement under {span(least, 'µm')} had been removed"
    return words


def _gathered(extents: Sequence[Extent], aspect: str) -> list[Any]:
    return [value for extent in extents for value in extent.get(aspect, [])]
