"""Where progress is drawn: on a line of a terminal, in the output of a notebook's cell, or in a log."""

import html
import sys
from abc import ABC, abstractmethod
from typing import Any

from tqdm import tqdm

_COUNT = "{n:,}{unit} in {elapsed}"
_SHARE = "{n:,} of {total:,}{unit} in {elapsed}"
#: The time left is not estimated from less than this share of the work.
_LEAST_SHARE = 0.05


class Screen(ABC):
    """Each `state` holds the arguments of `tqdm.format_meter`."""

    def __init__(self) -> None:
        self._has_counted, self._message = False, ""

    @abstractmethod
    def _draw(self, text: str, state: dict[str, Any] | None) -> None:
        """Show a message or, with a `state`, a count."""

    def show(self, state: dict[str, Any]) -> None:
        self._has_counted, self._message = True, ""
        self._draw(_in_words(state), state)

    def finish(self, state: dict[str, Any]) -> None:
        """Show the final count, unless the work was too short for any to have been shown."""
        if self._has_counted:
            Screen.show(self, state)

    def say(self, message: str) -> None:
        """Show a message until the next count, or until the end."""
        if message != self._message:
            self._message = message
            self._draw(message, None)

    def close(self) -> None:
        if self._message:
            self._draw("", None)


def screen_in_use() -> Screen:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        return Notebook()
    return Terminal() if sys.stderr.isatty() else Log()


def _in_words(state: dict[str, Any], gauge: str = "") -> str:
    is_running = state["total"] and state["n"] < state["total"]
    words = "{percentage:.0f}%" + (gauge or ",") + " " + _SHARE if is_running else _COUNT
    if is_running and state["n"] >= _LEAST_SHARE * state["total"]:
        words += ", about {remaining} left"
    width = state["ncols"] if gauge else None
    return str(tqdm.format_meter(**state | {"bar_format": "{desc}: " + words, "ncols": width}))


class Terminal(Screen):
    def __init__(self) -> None:
        super().__init__()
        self._overwrite = tqdm.status_printer(sys.stderr)

    def _draw(self, text: str, state: dict[str, Any] | None) -> None:
        self._overwrite(text if state is None else _in_words(state, " |{bar}|"))

    def close(self) -> None:
        super().close()
        if self._message or self._has_counted:
            sys.stderr.write("\r" if self._message else "\n")


class Notebook(Screen):
    """The bar is the browser's own, so it needs no ipywidgets, and a saved notebook still shows it."""

    _handle: Any = None

    def _draw(self, text: str, state: dict[str, Any] | None) -> None:
        from IPython.display import display

        gauge = ""
        if state is not None and state["total"]:
            gauge = f'<progress value="{state["n"]}" max="{state["total"]}"></progress> '
        forms = {"text/plain": text, "text/html": gauge + html.escape(text)}
        if self._handle is None:
            self._handle = display(forms, raw=True, display_id=True)
        else:
            self._handle.update(forms, raw=True)


class Log(Screen):
    """Whole lines, at ever longer intervals, so that a job of a minute writes a few and one of an hour about ten."""

    _LEAST_GAP, _LONGEST_GAP = 10, 1800  # seconds

    def __init__(self) -> None:
        super().__init__()
        self._due, self._said = 0.0, {""}

    def show(self, state: dict[str, Any]) -> None:
        if (elapsed := state["elapsed"]) >= self._due:
            self._due = elapsed + min(max(2 * elapsed, self._LEAST_GAP), self._LONGEST_GAP)
            super().show(state)

    def _draw(self, text: str, state: dict[str, Any] | None) -> None:
        if text not in self._said:
            self._said.add(text)
            print(text, file=sys.stderr, flush=True)
