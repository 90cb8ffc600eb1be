"""The progress of long calls. However they are nested, they share one line of a terminal, a notebook or a log."""

import contextlib
import sys
import time
from collections.abc import Iterator
from typing import Any

from numba.core import event
from tqdm import tqdm

from .screens import Screen, screen_in_use

#: A count that has passed its estimate is taken to need this share more.
_OVERRUN = 0.1
#: The bars that are open, the outermost first. A process has one output, whichever of its threads is counting.
_open: list["_Bar"] = []


@contextlib.contextmanager
def progress_bar(
    description: str, total: int | None = None, *, show: bool, unit: str = "simulations"
) -> Iterator[tqdm]:
    """A count that appears only once the work has proved to be long. Its `total` may be an estimate, and be revised.

    Within another bar of the same unit, its count and its total are added to that one's. Within a bar of another
    unit, it takes that one's place while it lasts.
    """
    if not show:
        yield tqdm(total=total, disable=True)
        return
    with _shared_screen() as screen:
        bar = _Bar(screen, description, total, unit)
        _open.append(bar)
        try:
            yield bar
            bar.finish()
        finally:
            _open[:] = [other for other in _open if other is not bar]  # tqdm's == compares places on the screen
            bar.close()


@contextlib.contextmanager
def compilation_bar(*, show: bool) -> Iterator[None]:
    """Explain the pause if numba starts to compile."""
    with progress_bar("", show=show):
        yield


def expect(bar: tqdm, count: float) -> None:
    """Revise the total, now that about `count` more are known to be left."""
    bar.total = bar.n + round(count)


@contextlib.contextmanager
def _shared_screen() -> Iterator[Screen]:
    if outermost := _open[:1]:
        yield outermost[0].screen
        return
    with contextlib.closing(screen_in_use()) as screen, event.install_listener("numba:compile", _Compiling(screen)):
        yield screen


class _Bar(tqdm):
    """tqdm counts and keeps the time, and the screen draws."""

    desc: str
    seconds_compiling = 0.0
    monitor_interval = 0  # which would start a thread

    def __init__(self, screen: Screen, description: str, total: int | None, unit: str) -> None:
        self.screen, self._first_description = screen, description
        options = {"delay": 1, "miniters": 1, "mininterval": 0.2, "dynamic_ncols": True, "gui": True}
        super().__init__(desc=description, total=total, unit=f" {unit}", file=sys.stderr, **options)

    def display(self, *_: Any) -> None:
        self.screen.show(self._state())

    def finish(self) -> None:
        """The total is now known. Hand it on to the enclosing bar of the same unit, or else show it."""
        self.total, (*outer, _) = self.n, self._alike()
        if outer:
            outer[-1].n, outer[-1].total = outer[-1].n + self.n, (outer[-1].total or outer[-1].n) + self.n
        elif self.n:
            if self.desc != self._first_description:  # the count is of all the stages, and not of the last
                self.desc = "Finished"
            self.screen.finish(self._state())

    def _alike(self) -> list["_Bar"]:
        """The bars whose counts add to this one's, from the outermost to itself."""
        return [bar for bar in _open if bar is not self and bar.unit == self.unit and bar.desc] + [self]

    def _state(self) -> dict[str, Any]:
        """The arguments of `tqdm.format_meter`. The time left follows from the mean rate so far."""
        bars = self._alike()
        count, total = sum(bar.n for bar in bars), sum(bar.total or bar.n for bar in bars)
        if count > total:
            total = round(count * (1 + _OVERRUN))
        known = any(bar.total for bar in bars)
        state = bars[0].format_dict
        rate = count / max(state["elapsed"] - bars[0].seconds_compiling, 1e-3)
        return state | {"n": count, "total": total if known else None, "prefix": self.desc, "rate": rate}


class _Compiling(event.Listener):
    """Says that numba is compiling, and keeps that time out of the estimates of the time left."""

    def __init__(self, screen: Screen) -> None:
        self.screen, self._depth, self._began = screen, 0, 0.0

    def on_start(self, event: Any) -> None:
        self.screen.say("Compiling (first run only)")
        if not self._depth:  # a function's compilation holds those of the functions that it calls
            self._began = time.time()
        self._depth += 1

    def on_end(self, event: Any) -> None:
        self._depth -= 1
        if not self._depth:
            for bar in _open:
                bar.seconds_compiling += time.time() - self._began
