"""Bands, bars and curves that several figures draw, and the entries that explain them in a legend."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from .colours import DATA

BAND_ALPHA = 0.25
#: Stands in a legend for marks that come in several colours.
ANY_COLOUR = "0.35"
PREDICTED = (0.05, 0.5, 0.95)
#: A legend of more conditions than this would be larger than its figure.
MOST_SWATCHES = 40


def line(label: str, colour: Any, style: Any = "-", **options: Any) -> Line2D:
    return Line2D([], [], color=colour, linestyle=style, label=label, **options)


def dot(label: str, colour: Any, marker: str = "o", **options: Any) -> Line2D:
    return line(label, colour, "none", marker=marker, **options)


def shade(label: str, colour: Any, alpha: float = BAND_ALPHA) -> Patch:
    return Patch(facecolor=colour, alpha=alpha, linewidth=0, label=label)


def swatches(colours: dict[str, str]) -> list[Patch]:
    """An entry for each colour that has a name."""
    return [shade(name, colour, 1) for name, colour in colours.items() if name]


def band(axes: Axes, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: Any, alpha: float = BAND_ALPHA) -> None:
    axes.fill_between(x, low, high, color=colour, alpha=alpha, linewidth=0)


def prediction(
    axes: Axes, x: np.ndarray, predicted: np.ndarray, observed: np.ndarray, colour: str, alpha: float = BAND_ALPHA
) -> None:
    """The median and the middle 90% of predictions, which lie along the first axis, with the data as dots."""
    low, middle, high = np.nanquantile(predicted, PREDICTED, axis=0)
    band(axes, x, low, high, colour, alpha)
    axes.plot(x, middle, color=colour, linewidth=0.8)
    data_dots(axes, x, observed, colour)


def data_dots(axes: Axes, x: np.ndarray, observed: ArrayLike, colour: str) -> None:
    size, edge = (3, 0.4) if len(x) <= 24 else (1.8, 0)  # the edges of many dots would hide their colour
    axes.plot(x, observed, "o", color=colour, markersize=size, markeredgecolor=DATA, markeredgewidth=edge)


def interval_bars(axes: Axes, x: ArrayLike, ends: np.ndarray, colours: Any, width: float = 0.6) -> None:
    """Bars from the first row of `ends` to the last, with a line at the middle one."""
    low, middle, high = ends
    axes.use_sticky_edges = False
    axes.bar(x, high - low, width, bottom=low, color=colours, alpha=BAND_ALPHA, linewidth=0)
    axes.hlines(middle, np.subtract(x, width / 2), np.add(x, width / 2), colors=colours, linewidth=0.8)


def prediction_entries() -> list[Any]:
    return [
        dot("data", ANY_COLOUR, markeredgecolor=DATA),
        line("model's median", ANY_COLOUR),
        shade("90% of its predictions", ANY_COLOUR),
    ]


def cumulative(axes: Axes, values: ArrayLike, colour: str) -> None:
    """A distribution function, through at most 500 of its points."""
    ordered = np.sort(np.asarray(values, float))
    ordered = ordered[np.isfinite(ordered)]
    ranks = np.unique(np.linspace(0, len(ordered) - 1, min(len(ordered), 500)).astype(int))
    x, y = np.r_[ordered[:1], ordered[ranks]], np.r_[np.zeros(len(ordered[:1])), (ranks + 1) / max(len(ordered), 1)]
    axes.step(x, y, where="post", color=colour)


def histogram(axes: Axes, values: np.ndarray, *, log: bool = False, **options: Any) -> None:
    """The shape of a distribution, with bins that look equally wide and an area of 1 as it is drawn."""
    values = values[np.isfinite(values)]
    counts, edges = np.histogram(np.log(values) if log else values, 30)
    heights = counts / np.diff(edges) / max(len(values), 1)
    axes.stairs(heights, np.exp(edges) if log else edges, **options)
    axes.set(xscale="log" if log else "linear", yticks=[])


def side_by_side(number: int, count: int, width: float = 0.8) -> float:
    """How far one of several marks lies from their common place, when they share this width."""
    return width * ((number + 0.5) / count - 0.5)


def interval_lines(
    axes: Axes, low: ArrayLike, middle: ArrayLike, high: ArrayLike, colours: list[str], faces: Any = None
) -> None:
    """A dot and a line for each of the rows 0, 1 and so on. The dots are filled with `faces`, or with their colours."""
    rows = np.arange(len(colours))
    axes.hlines(rows, low, high, colors=colours)
    axes.scatter(middle, rows, 12, colours if faces is None else faces, edgecolors=colours, linewidths=0.8, zorder=3)
