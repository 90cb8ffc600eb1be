"""A folder of finished work, as rows of results filed under the inputs that gave them.

Each save adds a file and changes none, and each file says which job made it. So whenever a job dies, the folder
holds only whole files, and any of them may be deleted at no cost but the time to repeat it.
"""

import functools
import json
import os
import shutil
import threading
import time
import uuid
import warnings
from collections import defaultdict, deque
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, NoReturn

import locket
import numpy as np
import xarray as xr

from .spot_checks import spanning_rows
from .storage import PathLike, read_tree, stamp, write_tree

KIND = "progress"
#: The least and most seconds between saves. Within them, a kill loses `_SHARE_AT_RISK` of the time spent so far.
SAVE_SECONDS = (2.0, 60.0)
_SHARE_AT_RISK = 0.02
#: A resumed job computes some finished rows again: at most this share of them, but for a few.
_SHARE_CHECKED, _FEWEST_CHECKED = 0.1, 16
#: The rest of an identity of format 1 was a digest of the job's code.
_KNOWN_IN_FORMAT_1 = ("job", "seed", "data set")


class _Index(NamedTuple):
    """Where one task's rows are, in the order of their keys."""

    keys: np.ndarray
    file: np.ndarray
    row: np.ndarray


class Checkpoint:
    """A job's folder of finished work. It is locked against other processes until `close`.

    Attributes
    ----------
    identity : dict
        What the folder's progress was made with. It is empty if there is none.
    """

    def __init__(self, folder: PathLike) -> None:
        if not isinstance(folder, str | os.PathLike) or folder == "":
            raise TypeError(f'checkpoint must be the path of a folder, such as "progress", but it is {folder!r}.')
        self.folder = Path(folder).expanduser().resolve()
        if self.folder.is_file():
            raise ValueError(f"checkpoint must be a folder, but {folder} is a file. Give another path.")
        self.folder.mkdir(parents=True, exist_ok=True)
        self._lock = locket.lock_file(self.folder / ".lock", timeout=0)
        try:
            self._lock.acquire()
        except locket.LockError:
            raise RuntimeError(
                f"The checkpoint {self.folder} is in use by a job that is still running. Wait for it, stop it, or "
                "give another folder."
            ) from None
        try:
            self._read_index()
        except BaseException:
            self._lock.release()
            raise
        self._may_be_of_another_job = False
        self._results = functools.lru_cache(2)(lambda number: _read(self._files[number])["results"].to_numpy())
        self._unsaved: deque[tuple[str, np.ndarray, np.ndarray]] = deque()
        # Saves have a thread of their own, where they hold up no work and Ctrl-C cannot cut them short.
        self._closing, pool = threading.Event(), ThreadPoolExecutor(1)
        self._saver = pool.submit(self._save_until_closed)
        pool.shutdown(wait=False)

    def _read_index(self) -> None:
        for abandoned in self.folder.glob(f".*.partial/{KIND}-*.nc"):
            shutil.rmtree(abandoned.parent)
        self._files, tasks, samples = sorted(self.folder.glob(f"{KIND}-*.nc")), defaultdict(list), defaultdict(list)
        identities: list[tuple[dict[str, str], Path]] = []
        for number, path in enumerate(self._files):
            tree = _read(path)
            identity, task = json.loads(tree.attrs["identity"]), tree.attrs["task"]
            if tree.attrs["motilefit_format"] == 1:
                identity = {key: identity[key] for key in _KNOWN_IN_FORMAT_1}
            identities.append((identity, path))
            keys, rows = tree["keys"].to_numpy(), tree["results"].to_numpy()
            tasks[task].append((_as_scalars(keys), np.full(len(keys), number), np.arange(len(keys))))
            chosen = spanning_rows(rows, len(rows) + _FEWEST_CHECKED)
            samples[task].append((keys[chosen], rows[chosen]))
        self.identity, first = max(identities, key=lambda pair: len(pair[0]), default=({}, self.folder))
        for identity, path in identities:
            if not identity.items() <= self.identity.items():
                raise ValueError(f"{path} and {first.name} are from different jobs. Give each its own folder.")
        self._index, self._samples = {}, dict(samples)
        for task, parts in tasks.items():
            keys, file, row = map(np.concatenate, zip(*parts, strict=True))
            order = keys.argsort()
            self._index[task] = _Index(keys[order], file[order], row[order])

    def claim(self, identity: dict[str, str]) -> None:
        """Say what this job is made with, and refuse progress that was made with anything else."""
        if changed := [key for key in self.identity if identity.get(key) != self.identity[key]]:
            key = changed[0]
            self.refuse(f"{key} ({self.identity[key]}, and now {identity[key]})" if key in ("job", "seed") else key)
        self._may_be_of_another_job = bool(self.identity) and len(self.identity) < len(identity)
        self.identity = identity

    def refuse(self, aspect: str) -> NoReturn:
        raise ValueError(
            f"The progress in {self.folder} was made with another {aspect}, so it cannot be used. Run the job as it "
            "was, give another checkpoint, or delete that folder to start again."
        )

    def sample(self, task: str) -> tuple[np.ndarray, np.ndarray] | None:
        """The keys and the results of a few finished rows that span a task's results, if it has any."""
        if task not in self._samples:
            return None
        keys, rows = map(np.vstack, zip(*self._samples[task], strict=True))
        chosen = spanning_rows(rows, max(_FEWEST_CHECKED, int(_SHARE_CHECKED * len(self._index[task].keys))))
        return keys[chosen], rows[chosen]

    def recall(self, task: str, keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Fill in the `rows` that were finished earlier, and return the positions of the others.

        `keys` has a row of bytes for each.
        """
        file = np.full(len(keys), -1)
        if (index := self._index.get(task)) is not None:
            wanted = _as_scalars(keys)
            place = np.minimum(index.keys.searchsorted(wanted), len(index.keys) - 1)
            file = np.where(index.keys[place] == wanted, index.file[place], -1)
        # Progress of format 1 is known to be this job's only if it holds some of the first rows that the job needs.
        if self._may_be_of_another_job and (file < 0).all():
            self.refuse("model, prior, set of statistics or version of motilefit")
        self._may_be_of_another_job = False
        for number in np.unique(file[file >= 0]).tolist():
            here = np.flatnonzero(file == number)
            rows[here] = self._results(number)[self._index[task].row[place[here]]]
        return np.flatnonzero(file < 0)

    def keep(self, task: str, keys: np.ndarray, rows: np.ndarray) -> None:
        """Add finished rows to the next save. If a save has failed, stop the job."""
        if self._saver.done():
            self._saver.result()
        self._unsaved.append((task, keys, rows))

    def close(self) -> None:
        self._closing.set()
        try:
            self._saver.result()
        except OSError as error:  # which must not cost the user a finished result
            warnings.warn(str(error), stacklevel=4)
        finally:
            self._lock.release()

    def _save_until_closed(self) -> None:
        began, closed = time.monotonic(), False
        while not closed:
            closed = self._closing.wait(float(np.clip(_SHARE_AT_RISK * (time.monotonic() - began), *SAVE_SECONDS)))
            tasks = defaultdict(list)
            for task, keys, rows in [self._unsaved.popleft() for _ in range(len(self._unsaved))]:
                tasks[task].append((keys, rows))
            for task, parts in tasks.items():
                self._save(task, *map(np.vstack, zip(*parts, strict=True)))

    def _save(self, task: str, keys: np.ndarray, rows: np.ndarray) -> None:
        data = xr.Dataset(
            {"keys": (("row", "byte"), keys), "results": (("row", "column"), rows)},
            attrs={**stamp(KIND), "identity": json.dumps(self.identity), "task": task},
        )
        try:
            write_tree(xr.DataTree(data), self.folder / f"{KIND}-{uuid.uuid4().hex}.nc")
        except OSError as error:
            raise OSError(
                f"The latest progress could not be saved in {self.folder}: {error}. What was saved before is whole. "
                "Make room there, and run the job again to go on from it."
            ) from error


def _read(path: Path) -> xr.DataTree:
    try:
        return read_tree(path)
    except ValueError as error:
        raise ValueError(f"{error} If you delete this file, only its part of the work is done again.") from error


def _as_scalars(keys: np.ndarray) -> np.ndarray:
    """Each row of bytes as one value, which NumPy can sort and search."""
    return np.ascontiguousarray(keys).view(f"V{keys.shape[1]}")[:, 0]
