"""Find the tables of curves in a text. Each may have lines above it that say what it holds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from ...columns import Chosen, named
from ...tables.delimited import Line, fields_of, filled_lines, separator_of, table_under
from ...tables.delimited_body import COMMENT
from ...tables.numerals import is_number
from ...tables.table import HEAD_ROWS, Table
from ...tables.text import Text
from ..measure_names import measure_named, measure_within
from ..readings import NoCurves
from ..times import clock_columns, hours_within


class Block(NamedTuple):
    """A table, and the text of the lines above its header."""

    table: Table
    above: Sequence[str] = ()

    def stated(self, key: str) -> str:
        """What follows a key, as in the Incucyte's 'Metric: Wound Width (µm)'."""
        found = (re.fullmatch(rf"(?i)[#\s]*(?:{key})\s*:(.*)", line) for line in self.above)
        return next((match[1].strip() for match in found if match), "")


def blocks_in(text: Text, chosen: Chosen) -> Iterator[Block]:
    """A header that comes again starts another table, as when exports are pasted one under another."""
    lines = filled_lines(text)
    separator = separator_of([line for _, line in lines[:HEAD_ROWS]])
    head = [fields_of(line, separator) for _, line in lines[:HEAD_ROWS]]
    first = _header(head, chosen, text.name)
    start = separator.join(lines[first][1].split(separator)[:2]).rstrip()
    headers = [index for index in range(first, len(lines)) if lines[index][1].startswith(start)]
    headers = [index for index in headers if header_score(fields_of(lines[index][1], separator), chosen)]

    def cells(index: int) -> list[str]:
        return fields_of(lines[index][1], separator)

    top = 0
    for header, following in zip(headers, [*headers[1:], len(lines)], strict=True):
        rows = (index for index in range(header + 1, following) if _has_numbers(cells(index)))
        if (first_row := next(rows, None)) is None:
            raise ValueError(f"{text.name} is empty under its header in {text.row_word} {lines[header][0]}.")
        end = next(index for index in range(following, header, -1) if _has_numbers(cells(index - 1)))
        sample: list[Line] = [(lines[i][0], cells(i)) for i in islice(range(first_row, end), HEAD_ROWS)]
        own = text if end == len(lines) else _up_to(text, lines[end - 1][0])
        table = table_under(own, [cells(index) for index in range(header, first_row)], sample, separator)
        yield Block(table, [" ".join(filter(None, cells(index))) for index in range(top, header)])
        top = end


def header_score(cells: Sequence[str], chosen: Chosen) -> int:
    """How much a row looks like a header of curves: 2 if it has a time, 1 if it has only a measure, and else 0."""
    if len(cells) < 2 or re.match(r"[^:]*[a-z]:( |$)", cells[0]):
        return 0
    texts = [cell.lstrip("# ") for cell in cells]
    if clock_columns(texts) or any(isinstance(one, str) and named(texts, one) for one in chosen.values()):
        return 2
    # With a row for each well, the headings are times.
    numbers = [cell for cell in texts if is_number(cell)]
    timed = [cell for cell in texts if (found := hours_within(cell)) and not is_number(cell) and len(found[1]) < 30]
    bare = [cell for cell in texts if is_number(cell.lstrip("Tt"))]
    if len(timed) > 1 or (len(bare) > 1 and re.fullmatch("(?i)wells?|sample|condition|treatment|group", texts[0])):
        return 2
    has_measure = any(measure_named(cell.rstrip("0123456789")) or measure_within(cell) for cell in texts[:60])
    return int(has_measure and not numbers)


def _header(rows: list[list[str]], chosen: Chosen, name: str) -> int:
    """A title may use a heading's words, but seldom has as many cells as the data."""
    data = [index for index, cells in enumerate(rows) if _has_numbers(cells)]
    if not data:
        raise NoCurves(f"{name} is empty, or has no numbers. Expected a table with a row for each time.")
    filled = [max((place for place, cell in enumerate(cells) if cell), default=0) for cells in rows]
    width = sorted(filled[index] for index in data)[len(data) // 2]
    top = data[:5][-1]
    scores = {
        index: (filled[index] >= width - 1, index not in data, not re.match(COMMENT, cells[0]), score, len(set(cells)))
        for index, cells in enumerate(rows[: min(top + 1, data[-1])])
        if (score := header_score(cells, chosen))
    }
    if not scores:
        raise NoCurves(
            f"{name} holds no curves: no row names a time, such as 'time_h' or 'Elapsed', or a measure, such as "
            f"'Area'. It starts with {rows[max(data[0] - 1, 0)][:12]}. Add a header if it has none, or "
            "else name the time with "
            'columns={"time": ...}.'
        )
    return max(scores, key=scores.__getitem__)


def _has_numbers(cells: list[str]) -> bool:
    return not re.match(COMMENT, cells[0]) and not cells[0].endswith(":") and any(map(is_number, cells))


def _up_to(text: Text, last_line: int) -> Text:
    with text.open() as file:
        return replace(text, head="".join(islice(file, last_line)), ends_in_newline=True, path=None)
