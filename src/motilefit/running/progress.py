"""Progress bars."""

import contextlib
from collections.abc import Iterator
from typing import Any

from numba.core import event
from tqdm.auto import tqdm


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
