"""Batches of work on a Dask cluster. This is imported only when a `Client` is given."""

import contextlib
import io
import pickle
import pkgutil
import sys
import threading
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import cloudpickle
import distributed
import numpy as np

#: Long enough to hide the few milliseconds that the scheduler spends on each batch.
_BATCH_SECONDS = 0.5
_ROUND_TRIP_SECONDS = 0.02
_ONE_AT_A_TIME = threading.Lock()


class RemoteFunction:
    """A function of rows that is sent to the cluster once, and then called on batch after batch."""

    def __init__(
        self, client: distributed.Client, function: Callable[..., np.ndarray], *, largest: int, thread_safe: bool
    ) -> None:
        self.client, self.seconds_a_row, self.batch_size = client, np.inf, 1
        # Scattered data would die with the workers that hold them. The scheduler can make a task's result again.
        self.remote = client.submit(_PickledFunction, pickled(function), largest, thread_safe, pure=False)
        self.slots, self.slots_counted_at = 1, -np.inf

    def is_worth_sending(self, count: int) -> bool:
        """Whether `count` rows take longer to compute than to send. One step of a Markov chain often does not."""
        return count > 0 and count * self.seconds_a_row > _ROUND_TRIP_SECONDS

    def run(self, arguments: Sequence[np.ndarray], deliver: Callable[[slice, np.ndarray], None]) -> None:
        count, handed_out = len(arguments[0]), 0
        running: dict[distributed.Future, slice] = {}
        finished = distributed.as_completed(loop=self.client.loop)
        try:
            while running or handed_out < count:
                # Each thread has a batch waiting, so that it never waits for us.
                while handed_out < count and len(running) < 2 * self._count_slots():
                    share = max(
                        -((handed_out - count) // (2 * self.slots)), int(_ROUND_TRIP_SECONDS / self.seconds_a_row)
                    )
                    part = slice(handed_out, min(handed_out + min(self.batch_size, share), count))
                    future = self.client.submit(_simulate, self.remote, *(a[part] for a in arguments), pure=False)
                    running[future], handed_out = part, part.stop
                    finished.add(future)
                future = next(finished)
                rows, seconds = future.result()
                deliver(running.pop(future), rows)
                self.seconds_a_row = max(seconds, 1e-6) / len(rows)
                self.batch_size = max(
                    1, min(8 * max(len(rows), self.batch_size // 8), int(_BATCH_SECONDS / self.seconds_a_row))
                )
        finally:
            if running:
                self.client.cancel(list(running))

    def _count_slots(self) -> int:
        """The cluster's threads. They are counted again every second, since a queue may start workers at any time."""
        if time.monotonic() > self.slots_counted_at + 1:
            self.slots, self.slots_counted_at = max(sum(self.client.nthreads().values()), 1), time.monotonic()
        return self.slots


class _PickledFunction:
    """A pickled function, which each worker unpacks once."""

    def __init__(self, payload: bytes, largest: int, thread_safe: bool) -> None:
        self.payload, self.largest, self.thread_safe = payload, largest, thread_safe

    def __reduce__(self) -> tuple[Any, ...]:
        return _PickledFunction, (self.payload, self.largest, self.thread_safe)

    @cached_property
    def function(self) -> Callable[..., np.ndarray]:
        return pickle.loads(self.payload)


def _simulate(remote: _PickledFunction, *arguments: np.ndarray) -> tuple[np.ndarray, float]:
    """The rows, and the seconds that they took."""
    with contextlib.nullcontext() if remote.thread_safe else _ONE_AT_A_TIME:
        function, began, step = remote.function, time.perf_counter(), remote.largest
        rows = [function(*(a[start : start + step] for a in arguments)) for start in range(0, len(arguments[0]), step)]
        return np.vstack(rows), time.perf_counter() - began


def pickled(work: Any) -> bytes:
    """Pickle work, with our statistics and kernels by name. Sent whole, each worker would compile them again."""
    ours = {
        id(value): f"{module}:{name}"
        for module in list(sys.modules)
        if module.startswith("motilefit.")
        for name, value in vars(sys.modules[module]).items()
        if callable(value) and not isinstance(value, type) and type(value).__module__ != "builtins"
    }

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            return (pkgutil.resolve_name, (ours[id(value)],)) if id(value) in ours else super().reducer_override(value)

    try:
        Pickler(file := io.BytesIO()).dump(work)
    except (TypeError, pickle.PicklingError) as error:
        raise TypeError(
            f"The model and its statistics cannot be sent to the cluster: {error}. They must not hold or refer to "
            "an open file, a lock or the client. Remove it, or use threads."
        ) from error
    return file.getvalue()
