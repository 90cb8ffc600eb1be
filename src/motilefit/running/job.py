"""One long job: its seed, where its work runs, and where finished work is kept.

A job is a function of its seed, and nearly all of its time goes into rows of numbers that can be computed apart.
So it is resumed by running it again from the start, with the rows that were finished read back from disk.
A few of those are first computed again, which shows whether a model, a statistic or anything they use has changed.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from numbers import Number
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias

import numpy as np
from tqdm import tqdm

from .._checks import whole_number
from .checkpoint import Checkpoint
from .digest import digest
from .seeds import Streams
from .spot_checks import agree
from .storage import PathLike
from .threads import run_in_batches

if TYPE_CHECKING:
    from distributed import Client

    from .cluster import RemoteFunction

Workers: TypeAlias = "int | Client | None"
_EDITED = "version of the model or its statistics, which gave other numbers for the same seeds"


class Task(NamedTuple):
    """A function from arrays with a row for each piece of work to `width` numbers for each."""

    function: Callable[..., np.ndarray]
    #: Plain data that tell this function from the job's others. With `Job.identify`, they must fix the results.
    label: Any
    width: int
    #: The most rows to give the function at once.
    largest: int = 1
    thread_safe: bool = True


class Job:
    """Runs tasks on threads or on a cluster, and keeps their results in a checkpoint if it has one.

    With a `checkpoint`, use it in a `with` block and call `identify` before any work.

    Attributes
    ----------
    threads : int or None
        The number that the user asked for, if any.
    """

    def __init__(self, seed: int | None = None, workers: Workers = None, checkpoint: PathLike | None = None) -> None:
        self.streams, self._client = Streams.from_seed(seed), _as_client(workers)
        self.threads = None if workers is None or self._client is not None else whole_number(workers, "workers")
        self._numbers = itertools.count()
        self._checked: set[str] = set()
        self._remote_functions: dict[str, RemoteFunction] = {}
        self._checkpoint = None if checkpoint is None else Checkpoint(checkpoint)
        if seed is None and self._checkpoint is not None and self._checkpoint.identity:
            self.streams = Streams(int(self._checkpoint.identity["seed"]))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        """Release the cluster and the checkpoint. Work that comes later runs on this computer, and is not kept."""
        checkpoint, self._checkpoint, self._client, self._remote_functions = self._checkpoint, None, None, {}
        if checkpoint is not None:
            checkpoint.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, as on a worker, has neither the cluster nor the folder."""
        return Job, (self.streams.seed, self.threads)

    def number(self) -> int:
        """A label for a task. A job makes its tasks in the same order every time."""
        return next(self._numbers)

    def identify(self, name: str, *parts: Callable[[], Mapping[str, Any]], data: Any = None) -> None:
        """Refuse progress that was made with anything else. `parts` are called only if there is a checkpoint."""
        if self._checkpoint is not None:
            found = [part() for part in parts]
            aspects = {**{key: [each[key] for each in found] for key in found[0]}, "data set": data}
            digests = {key: digest(value) for key, value in aspects.items()}
            self._checkpoint.claim({"job": name, "seed": str(self.streams.seed), **digests})

    def run(self, task: Task, *arguments: np.ndarray, threads: int, bar: tqdm | None = None) -> np.ndarray:
        """The task's result for each row of the arguments. Rows that the checkpoint holds are not computed again."""
        rows, checkpoint = np.empty((len(arguments[0]), task.width)), self._checkpoint
        if checkpoint is None:
            self._compute(task, arguments, rows.__setitem__, threads, bar)
        elif len(rows):
            name, keys = digest(task.label), np.hstack([_as_bytes(argument) for argument in arguments])
            if name not in self._checked:
                self._require_same_results(checkpoint, task, arguments, keys, threads)
            missing = checkpoint.recall(name, keys, rows)
            if bar is not None:
                bar.update(len(rows) - len(missing))

            def deliver(part: slice, values: np.ndarray) -> None:
                rows[missing[part]] = values
                checkpoint.keep(name, keys[missing[part]], values)

            self._compute(task, [argument[missing] for argument in arguments], deliver, threads, bar)
        return rows

    def _require_same_results(
        self, checkpoint: Checkpoint, task: Task, arguments: Sequence[np.ndarray], keys: np.ndarray, threads: int
    ) -> None:
        """Compute a few of the checkpoint's rows again, and refuse the checkpoint if they now differ."""
        if (sample := checkpoint.sample(name := digest(task.label))) is not None:
            if sample[0].shape[1] != keys.shape[1] or sample[1].shape[1] != task.width:
                checkpoint.refuse(_EDITED)
            if any(argument.dtype.hasobject for argument in arguments):  # which their keys cannot give back
                stored = np.empty((len(keys), task.width))
                known = np.setdiff1d(np.arange(len(keys)), checkpoint.recall(name, keys, stored))[: len(sample[0])]
                inputs, stored = [argument[known] for argument in arguments], stored[known]
            else:
                inputs, stored = _from_bytes(sample[0], arguments), sample[1]
            if not len(stored):
                return
            if not self._reproduces(task, inputs, stored, threads):
                checkpoint.refuse(_EDITED)
        self._checked.add(name)

    def _reproduces(self, task: Task, inputs: Sequence[np.ndarray], stored: np.ndarray, threads: int) -> bool:
        """Whether the task gives the stored rows, here or on the cluster. The two may round differently."""
        found = np.empty_like(stored)

        def here(part: slice) -> None:
            found[part] = task.function(*(argument[part] for argument in inputs))

        run_in_batches(here, len(found), workers=threads, largest=task.largest)
        same = agree(found, stored).all(axis=1)
        if self._client is not None and not same.all():
            self._on_cluster(task).run(inputs, found.__setitem__)
            same |= agree(found, stored).all(axis=1)
        return bool(same.all())

    def _compute(
        self,
        task: Task,
        arguments: Sequence[np.ndarray],
        deliver: Callable[[slice, np.ndarray], None],
        threads: int,
        bar: tqdm | None,
    ) -> None:
        def here(part: slice) -> None:
            deliver(part, task.function(*(argument[part] for argument in arguments)))

        def from_cluster(part: slice, values: np.ndarray) -> None:
            deliver(part, values)
            if bar is not None:
                bar.update(len(values))

        count = len(arguments[0])
        if self._client is None:
            run_in_batches(here, count, workers=threads, largest=task.largest, bar=bar)
        elif (remote := self._on_cluster(task)).is_worth_sending(count):
            remote.run(arguments, from_cluster)
        else:
            run_in_batches(here, count, workers=1, largest=task.largest, bar=bar)

    def _on_cluster(self, task: Task) -> "RemoteFunction":
        from .cluster import RemoteFunction

        if (name := digest(task.label)) not in self._remote_functions:
            # Tasks come one after another, so the cluster need hold only the latest.
            self._remote_functions = {
                name: RemoteFunction(self._client, task.function, largest=task.largest, thread_safe=task.thread_safe)
            }
        return self._remote_functions[name]


def _as_client(workers: Any) -> Any:
    if workers is None or isinstance(workers, Number):
        return None
    from distributed import Client

    if not isinstance(workers, Client):
        raise ValueError(
            f"workers must be a whole number of threads or a dask.distributed.Client, but it is {workers!r:.80}. "
            "For a cluster, give Client(cluster)."
        )
    if workers.status != "running":
        raise ValueError(f"workers is a Dask client that is {workers.status}. Give one that is running.")
    return workers


def _as_bytes(argument: np.ndarray) -> np.ndarray:
    if argument.dtype.hasobject:
        argument = np.array([digest(value) for value in argument], "S")
    return np.ascontiguousarray(argument).reshape(len(argument), -1).view(np.uint8)


def _from_bytes(keys: np.ndarray, like: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The arguments whose bytes lie side by side in `keys`."""
    parts = np.split(keys, np.cumsum([argument[:1].nbytes for argument in like])[:-1], axis=1)
    return [part.copy().view(a.dtype).reshape(-1, *a.shape[1:]) for part, a in zip(parts, like, strict=True)]
