"""A text file of unknown encoding, and the limit on the size of files."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from bs4 import UnicodeDammit

MOST_BYTES = 4_000_000_000
_HEAD_BYTES = 2**20


def check_size(name: object, size: int, most: int = MOST_BYTES) -> None:
    if size > most:
        raise ValueError(
            f"{name} holds {size / 1e9:.1f} GB, but the limit is {most / 1e9:g} GB. Export fewer columns, or give "
            "each movie a file of its own."
        )


@dataclass(frozen=True)
class Text:
    """Text that can be read more than once. `head` is its first lines, each ended by a line feed alone."""

    name: str
    head: str
    ends_in_newline: bool = True
    path: Path | None = None  # None if `head` is all of it
    encoding: str = "utf-8"
    bare_returns: bool = False  # whether any line of the head ends in a carriage return alone

    @classmethod
    def of(cls, path: Path) -> "Text":
        with path.open("rb") as file:
            start = file.read(_HEAD_BYTES)
            size = file.seek(0, io.SEEK_END)
            file.seek(max(size - 4, 0))
            ended = file.read().rstrip(b"\0").endswith((b"\n", b"\r"))
        unicode, whole = json.detect_encoding(start), size == len(start)
        if not whole:  # end the sample on a whole line, and so on a whole character
            end = max(start.rfind(b"\n"), start.rfind(b"\r")) + 1
            start = start[: end if unicode.startswith("utf-8") else end // 4 * 4]
        # The first that fits is taken. Guessing from the statistics of letters garbles tables, which have few.
        decoded = UnicodeDammit(start, user_encodings=[unicode, "cp1252", "latin-1"])
        written = decoded.unicode_markup or ""
        if re.search("[\0-\x08]", written):
            raise ValueError(f"{path} is not a text file, a workbook or a GEFF store. Export the positions as CSV.")
        encoding = unicode if unicode != "utf-8" else decoded.original_encoding or unicode
        head, bare_returns = io.StringIO(written, newline=None).read(), bool(re.search("\r[^\n]", written))
        return cls(str(path), head, ended, None if whole else path, encoding, bare_returns)

    def open(self) -> TextIO:
        if self.path is None:
            return io.StringIO(self.head)
        return self.path.open(encoding=self.encoding, errors="backslashreplace")

    @contextmanager
    def from_line(self, first: int) -> Iterator[dict[str, Any]]:
        """The arguments with which `pandas.read_csv` starts at a line.

        Only a path is read on several cores, but pandas counts lines wrongly past an open quote or a bare return.
        """
        above = self.head.split("\n", first - 1)[:-1]
        if self.path is None or self.bare_returns or any(line.count('"') % 2 for line in above):
            with self.open() as file:
                for _ in above:
                    file.readline()
                yield {"filepath_or_buffer": file, "skiprows": 0}
        else:
            decoding = {"encoding": self.encoding, "encoding_errors": "backslashreplace", "compression": None}
            yield {"filepath_or_buffer": str(self.path), "skiprows": len(above), **decoding}
