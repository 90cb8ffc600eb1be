"""The style of a journal's figure, and a Figure that keeps to it when it is saved."""

from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
from matplotlib.figure import Figure

FONT_SIZE = 7
ON_SCREEN = {"figure.dpi": 150}
STYLE = {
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


def styled(settings: dict[Any, Any]) -> Any:
    """A context with those of these rcParams that the user has left at matplotlib's defaults."""
    return mpl.rc_context({k: value for k, value in settings.items() if mpl.rcParams[k] == mpl.rcParamsDefault[k]})


class JournalFigure(Figure):
    """A Figure that is saved for print, and that a notebook shows only once."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with styled(_IN_FILES):
            super().savefig(*arguments, **options)

    def _repr_mimebundle_(self, **_: Any) -> None:
        """A notebook is showing this figure. It would do so again when the cell ends, if pyplot still held it."""
        if "inline" in mpl.get_backend():
            plt.close(self)
