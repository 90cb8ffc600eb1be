"""Seeds, threads and progress bars: what every long job shares."""

import contextlib
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import joblib
import numpy as np
from numba.core import event
from tqdm.auto import tqdm

from ._checks import whole_number

# Long enough to hide Python's overhead, and short enough that Ctrl-C and the last batch do not keep anyone.
BATCH_SECONDS = 0.05


@dataclass(frozen=True)
class Streams:
    """A tree of independent random streams, grown from one seed."""

    seed: int
    path: tuple[int, ...] = ()

    @classmethod
    def from_seed(cls, seed: int | None) -> "Streams":
        """Start a tree. With no seed a fresh one is drawn, so that results can still record it."""
        if seed is None:
            return cls(int(np.random.default_rng().integers(2**63)))
        return cls(whole_number(seed, "seed", least=0, most=2**64 - 1))

    def child(self, *labels: int | str) -> "Streams":
        keys = (zlib.crc32(label.encode()) if isinstance(label, str) else label for label in labels)
        return Streams(self.seed, (*self.path, *keys))

    def generator(self) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=self.path))

    def seeds(self, count: int) -> np.ndarray:
        """One 64-bit seed for each simulation. The i-th depends on i, but not on `count`."""
        return self.child("simulations").generator().bit_generator.random_raw(count)


@contextlib.contextmanager
def borrowed_global_state(generator: np.random.Generator) -> Iterator[None]:
    """Seed NumPy's global generator, which is all that pyabc's own parts draw from, and then put it back."""
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(generator.integers(2**32, size=4))  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002


def count_workers(workers: int | None) -> int:
    """The number of threads to use: every available core, unless the user says otherwise."""
    return joblib.cpu_count() if workers is None else whole_number(workers, "workers")


def run_in_batches(
    job: Callable[[slice], None], count: int, *, workers: int, largest: int, bar: tqdm | None = None
) -> None:
    """Call `job` on slices that cover `range(count)`, on threads, sizing them by how long they take."""
    lock, stop, handed_out = threading.Lock(), threading.Event(), 0

    def work() -> None:
        nonlocal handed_out
        size = 1
        try:
            while not stop.is_set():
                with lock:
                    start = handed_out
                    size = min(size, largest, -((start - count) // workers))
                    handed_out += size
                if size == 0:
                    return
                began = time.perf_counter()
                job(slice(start, start + size))
                each = max(time.perf_counter() - began, 1e-6) / size
                if bar is not None:
                    with lock:
                        bar.update(size)
                size = max(1, min(8 * size, int(BATCH_SECONDS / each)))
        except BaseException:
            stop.set()
            raise

    helpers = min(workers, count) - 1
    with ThreadPoolExecutor(max(helpers, 1)) as pool:
        futures = [pool.submit(work) for _ in range(helpers)]
        work()
        for future in futures:
            future.result()


@contextlib.contextmanager
def progress_bar(
    description: str, total: int | None = None, *, show: bool, unit: str = "simulations"
) -> Iterator[tqdm]:
    """A count of simulations that appears only once the work has proved to be long."""
    with (
        compilation_bar(show=show),
        tqdm(desc=description, total=total, unit=f" {unit}", delay=1, disable=not show) as bar,
    ):
        yield bar


@contextlib.contextmanager
def compilation_bar(*, show: bool) -> Iterator[None]:
    """Explain the pause if numba starts to compile."""
    if not show:
        yield
        return
    listener = _CompilationBar()
    try:
        with event.install_listener("numba:compile", listener):
            yield
    finally:
        if listener.bar is not None:
            listener.bar.close()


class _CompilationBar(event.Listener):
    bar: tqdm | None = None

    def on_start(self, event: Any) -> None:
        if self.bar is None:
            self.bar = tqdm(desc="Compiling (first run only)", unit=" functions", leave=False, position=0)

    def on_end(self, event: Any) -> None:
        if self.bar is not None:
            self.bar.update()
