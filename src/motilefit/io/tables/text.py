"""A text file of unknown encoding, and the limit on the size of files."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import chardet

from ...running.memory import require_memory

MOST_BYTES = 4_000_000_000
_MEMORY_A_BYTE = 5  # at the peak of reading a shuffled table
_HEAD = 2**20
#: Control characters that no text has.
_BINARY = "".join(map(chr, range(9)))
#: Tables have too few letters to tell one code page from another, so only the commonest is allowed.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def check_size(name: object, size: int, most: int = MOST_BYTES) -> None:
    if size > most:
        raise ValueError(
            f"{name} holds {size / 1e9:.1f} GB, but the limit is {most / 1e9:g} GB. Export fewer columns, or give "
            "each movie a file of its own."
        )
    require_memory(_MEMORY_A_BYTE * size, f"Reading {name}", "Export fewer columns, or read one movie at a time.")


@dataclass(frozen=True)
class Text:
    """Text that can be read more than once. `head` is its first lines, each ended by a line feed alone."""

    name: str
    head: str
    ends_in_newline: bool = True
    path: Path | None = None  # None if `head` is all of it
    encoding: str = "utf-8"
    bare_returns: bool = False  # whether any line of the head ends in a carriage return alone
    sheet: str = ""  # if the text was written out from a workbook
    row_word: str = "line"

    @classmethod
    def of(cls, path: Path) -> "Text":
        with path.open("rb") as raw:
            start = raw.read(_HEAD).rstrip(b"\x1a")  # DOS ends a file with that byte
            size = raw.seek(0, io.SEEK_END)
            raw.seek(max(size - 4, 0))
            ended = raw.read().rstrip(b"\0").endswith((b"\n", b"\r"))
        encoding = chardet.detect(start, include_encodings=_ENCODINGS, max_bytes=_HEAD)["encoding"]
        with path.open(encoding=encoding, errors="backslashreplace", newline="") as file:
            written = file.read(_HEAD) + file.readline(_HEAD)
            whole = not file.read(1)
        if encoding is None or any(code in written for code in _BINARY):
            raise ValueError(f"{path} is not a text file, a workbook or a GEFF store. Export the table as CSV.")
        head = io.StringIO(written, newline=None).read()
        bare_returns = bool(re.search("\r[^\n]", written))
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
