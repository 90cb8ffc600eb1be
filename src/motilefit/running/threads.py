"""Batches of work on threads."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import joblib
from tqdm import tqdm

from .._checks import whole_number

# Long enough to hide Python's overhead, and short enough that Ctrl-C and the last batch do not keep anyone.
BATCH_SECONDS = 0.05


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
