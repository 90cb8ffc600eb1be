"""The style of a journal's figure, and a Figure that keeps to it when it is saved."""

import functools
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
from matplotlib.figure import Figure

FONT_SIZE = 7
_STYLE = {
    "font.size": FONT_SIZE,
    "axes.titlesize": "medium",
    "axes.titlepad": 4,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1,
    "lines.markersize": 3.5,
    "lines.markeredgewidth": 0.6,
    "patch.linewidth": 0.6,
    "grid.linewidth": 0.4,
}
#: matplotlib's own defaults turn text into outlines or Type 3 fonts, which journals refuse.
_IN_FILES = {"savefig.dpi": 300, "pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "none"}


def _unless_set(settings: dict[Any, Any]) -> dict[Any, Any]:
    """Those of these rcParams that the user has left at matplotlib's defaults."""
    return {name: value for name, value in settings.items() if mpl.rcParams[name] == mpl.rcParamsDefault[name]}


def journal_style() -> Any:
    """The context in which to draw on a `new_figure`."""
    return mpl.rc_context(_unless_set(_STYLE))


class JournalFigure(Figure):
    """A Figure that is saved for print."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with mpl.rc_context(_unless_set(_IN_FILES)):
            super().savefig(*arguments, **options)


def new_figure() -> Figure:
    """Call this outside any context of rcParams, whose end would undo what a notebook's first figure sets up."""
    return plt.figure(dpi=_unless_set({"figure.dpi": 150}).get("figure.dpi"), FigureClass=JournalFigure)


def show_once(figure: Figure) -> None:
    """A notebook shows a cell's last value, and then every figure that pyplot holds. So the first releases it."""
    figure._repr_mimebundle_ = functools.partial(_release, figure)  # type: ignore[attr-defined]


def _release(figure: Figure, **_: Any) -> None:
    if "inline" in mpl.get_backend():
        plt.close(figure)
