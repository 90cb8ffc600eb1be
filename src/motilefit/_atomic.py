"""Replace a file only once its successor is whole."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A path to write to in place of `path`, which it replaces if the block ends without an error.

    An earlier file keeps its permissions, and a symbolic link is followed.
    """
    given = Path(path).expanduser()
    if given.exists() and not given.is_file():  # a pipe or a terminal has no content to lose
        yield given
        return
    target = given.resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot save {path}: there is no folder {target.parent}.")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "The file is read-only. Save under another name", str(path))
    # In a folder of its own the new file can have its final name, from which writers infer the format.
    with tempfile.TemporaryDirectory(prefix=".", suffix=".partial", dir=target.parent) as folder:
        partial = Path(folder) / target.name
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
