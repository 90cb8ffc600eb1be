"""Find the separator, header and decimal mark of delimited text from its first lines."""

import csv
import io
import re
from itertools import islice

import pandas as pd

from ..columns import Chosen, count_roles
from ..formats import recognise
from .delimited_body import COMMENT, WHITESPACE, Body
from .numerals import is_ambiguous, is_missing, is_number, marks_shown
from .table import HEAD_ROWS, Table, is_wording, units_among
from .text import Text

_FIELDS_TO_SNIFF = 60
_FILLERS = ' \t\n,;|"\x1a'

Line = tuple[int, list[str]]


def delimited_table(text: Text, chosen: Chosen) -> Table:
    numbered = enumerate(io.StringIO(text.head[: 2**20]), 1)
    sample = list(islice(((n, line) for n, line in numbered if line.strip(_FILLERS)), HEAD_ROWS))
    written = [line for _, line in sample]
    uncommented = [line for line in written if not re.match(COMMENT, line.lstrip('"'))]
    # If little but a header is left, the rows themselves start with a #.
    separator = _separator(uncommented if len(uncommented) > 4 else [line.replace("#", "n") for line in written])
    lines = _keep_whole_rows([(number, fields_of(line, separator)) for number, line in sample], separator)
    if not any(_is_data(fields) for _, fields in lines):
        raise ValueError(
            f"{text.name} is empty, or has no rows of two or more numbers. Expected a table with a row for each cell."
        )
    above, first = _top(lines, chosen, separator)
    return table_under(text, above, lines[first:], separator)


def table_under(text: Text, above: list[list[str]], lines: list[Line], separator: str) -> Table:
    """The table whose header and rows of wording are `above`, and whose rows start with `lines`."""
    body = [fields for _, fields in lines if not re.match(COMMENT, fields[0])]
    widest = max(len(fields) for _, fields in lines)
    head = pd.DataFrame([fields + [""] * (widest - len(fields)) for fields in body], dtype=object)
    used = int((head != "").any().to_numpy().nonzero()[0].max(initial=0)) + 1
    headings = [heading.lstrip("# ") for heading in above[0]] if above else []
    units = units_among(above[1:])
    if separator == WHITESPACE and headings[:1] == [""]:
        headings = headings[1:]
    unnamed = 0 < len(headings) < used and recognise(headings).unnamed_columns
    one_heading_short = not unnamed and headings and len(headings) == used - 1
    if one_heading_short and head[0].is_unique and (head[used - 1] != "").mean() > 0.5:
        headings, units = ["", *headings], ["", *units]  # R leaves out the heading of its row names
    width = len(headings) or used
    head = head.reindex(columns=range(width), fill_value="")
    decimal = _decimal_mark(head, separator, text.name)
    reader = Body(
        text, head, separator, decimal or ".", lines[0][0], width, max(width, widest), bool(headings), unnamed
    )
    return Table(text.name, headings, units, head, reader.load, text.row_word, decimal=decimal)


def filled_lines(text: Text) -> list[tuple[int, str]]:
    """Every line that is not blank, with its number."""
    with text.open() as file:
        return [(number, line) for number, line in enumerate(file, 1) if line.strip(_FILLERS)]


def worded_lines(text: Text) -> list[Line]:
    """The cells of each line that is not blank, in a small table that may have no numbers."""
    lines = filled_lines(text)
    separator = _commonest_mark([line for _, line in lines])
    if separator == WHITESPACE:
        return [(number, fields_of(line, separator)) for number, line in lines]
    # A cell in quotation marks may run over several lines.
    rows = csv.reader((line for _, line in lines), delimiter=separator, skipinitialspace=True)
    return [(lines[rows.line_num - 1][0], [" ".join(field.split()) for field in fields]) for fields in rows]


def separator_of(lines: list[str]) -> str:
    """For a table whose rows may have only one number each, beside names and times such as '6 h'."""
    mark = _commonest_mark(lines)
    rows = [fields_of(line, WHITESPACE) for line in lines] if mark == "," else []
    return WHITESPACE if 2 * sum(all(map(is_number, row)) and len(row) > 1 for row in rows) > len(lines) else mark


def _commonest_mark(lines: list[str]) -> str:
    counts = {separator: sum(len(fields_of(line, separator)) > 1 for line in lines) for separator in "\t;|,"}
    return next((mark for mark, count in counts.items() if 2 * count > max(counts.values())), WHITESPACE)


def _separator(lines: list[str]) -> str:
    """A tab, semicolon or bar is never part of a number, so it wins if it gives data. A comma or a space may be."""
    shares = {
        separator: [
            sum(map(is_number, fields)) / len(fields)
            for line in lines
            if separator in line and _is_data(fields := fields_of(line, separator)[:_FIELDS_TO_SNIFF])
        ]
        for separator in ("\t", ";", "|", WHITESPACE, ",")
    }
    surest = max("\t;|", key=lambda separator: len(shares[separator]))
    if 2 * len(shares[surest]) > max(map(len, shares.values())):
        return surest
    return max((WHITESPACE, ","), key=lambda separator: sum(shares[separator]))


def fields_of(line: str, separator: str) -> list[str]:
    if separator == WHITESPACE:
        line = re.sub(r" (?=[(\[]\S*[)\]])(?<![)\]] )", "", " ".join(line.split()))  # "x (µm)" is one heading
    fields = next(csv.reader([line.rstrip("\n")[:100_000]], delimiter=separator, skipinitialspace=True))
    return [field.strip() for field in fields] or [""]


def _keep_whole_rows(lines: list[Line], separator: str) -> list[Line]:
    """A line such as '# 1,7,0,10.5,20.5' that is as long as the other rows is no comment, so its # is disguised."""
    hashed = [bool(re.match(COMMENT, fields[0])) for _, fields in lines]
    if separator == WHITESPACE or not any(hashed):
        return lines
    widths = {len(fields) for (_, fields), comment in zip(lines, hashed, strict=True) if not comment}
    return [
        (number, [f"'{fields[0]}", *fields[1:]])
        if comment and len(fields) in widths and _is_data(["", *fields[1:]])
        else (number, fields)
        for (number, fields), comment in zip(lines, hashed, strict=True)
    ]


def _is_data(fields: list[str]) -> bool:
    numbers = filter(is_number, fields)
    return not re.match(COMMENT, fields[0]) and len(list(islice(numbers, 2))) == 2


def _top(lines: list[Line], chosen: Chosen, separator: str) -> tuple[list[list[str]], int]:
    """The header and any rows of wording under it, and the index of the line where the data start."""
    rows = [fields for _, fields in lines]
    data = [index for index, fields in enumerate(rows) if _is_data(fields)]
    width = len(rows[data[-1]]) if len(data) < 3 else len(rows[data[-2]])
    # A title may use a heading's words, but seldom has as many cells as the data.
    scores = {
        index: (not re.match(COMMENT, fields[0]), abs(len(fields) - width) <= 1, roles)
        for index, fields in enumerate(rows[: data[-1]])
        if not _is_data(fields) and (roles := count_roles(fields, chosen)) >= 2
    }
    if scores:
        header = max(scores, key=scores.__getitem__)
        first = next(i for i in range(header + 1, len(rows)) if _is_row(rows[i]))
        return rows[header:first], first
    # Rows with missing values may come before the first whole one, and must not be taken for titles.
    first = data[0]
    while first > 0 and _is_row(rows[first - 1]) and (separator != WHITESPACE or _starts_a_row(rows[first - 1][0])):
        first -= 1
    named = first > 0 and sum(map(bool, rows[first - 1])) >= 2 and abs(len(rows[first - 1]) - width) <= 1
    return [rows[first - 1]] if named else [], first


def _is_row(fields: list[str]) -> bool:
    return not is_wording(fields) and not re.match(COMMENT, fields[0])


def _starts_a_row(field: str) -> bool:
    return is_number(field) or is_missing(field)


def _decimal_mark(head: pd.DataFrame, separator: str, name: str) -> str | None:
    """Any number that can be read in only one way settles how to read 1,234 or 1.234."""
    columns = [[cell for cell in head[column] if not is_missing(cell)] for column in head.columns[:_FIELDS_TO_SNIFF]]
    columns = [cells for cells in columns if cells and 2 * sum(map(is_number, cells)) > len(cells)]
    if shown := marks_shown(cell for cells in columns for cell in cells):
        return shown.pop() if len(shown) == 1 else None
    for mark in ",.":
        if any(all(mark in cell for cell in cells) for cells in columns):
            return mark  # a column with no value under 1,000 would be strange
    # Semicolons go with decimal commas, so there a point may well group thousands.
    if separator == ";" and (unclear := [cell for cells in columns for cell in cells if is_ambiguous(cell, ".")]):
        raise ValueError(
            f"{name} has '{unclear[0]}', and does not show whether a point marks decimals or thousands. Save it "
            "with commas between the columns and no thousands separators."
        )
    return None
