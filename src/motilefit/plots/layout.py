"""What our figures share."""

import math
import re
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

DATA, MODEL = "black", "tab:blue"


def panels(count: int, *, most_columns: int = 4, polar: bool = False) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / most_columns)
    columns = math.ceil(count / rows)
    size = (max(3.3 * columns, 5), 2.7 * rows + 0.5)
    figure, axes = plt.subplots(
        rows, columns, figsize=size, squeeze=False, layout="constrained", subplot_kw={"polar": polar}
    )
    for spare in axes.flat[count:]:
        spare.remove()
    return figure, list(axes.flat[:count])


def as_text(label: str) -> str:
    """A user's name for something, which matplotlib must not read as mathematics."""
    return label.replace("$", r"\$")


def with_units(name: str, units: str) -> str:
    return as_text(name if units in ("", "1") else f"{name} ({units})")


def legend(axes: Axes, **options: Any) -> None:
    """Of every line that was given a label. matplotlib alone would skip a user's name that starts with "_"."""
    lines = [line for line in axes.lines if not re.fullmatch(r"(_child\d+)?", str(line.get_label()))]
    axes.legend(lines, [str(line.get_label()) for line in lines], fontsize="small", **options)


def band(axes: Axes, x: np.ndarray, predicted: np.ndarray, observed: np.ndarray, colour: str, label: str) -> None:
    """The middle 90% of predictions, which lie along the first axis, with the data as dots."""
    low, middle, high = np.nanquantile(predicted, [0.05, 0.5, 0.95], axis=0)
    axes.fill_between(x, low, high, color=colour, alpha=0.3, linewidth=0)
    axes.plot(x, middle, color=colour, linewidth=1, label=label)
    axes.plot(x, observed, "o", color=colour, markersize=3.5, markeredgecolor=DATA, markeredgewidth=0.5)


def cumulative(axes: Axes, values: ArrayLike, colour: str, label: str) -> None:
    """A distribution function, through at most 500 of its points."""
    ordered = np.sort(np.asarray(values, float))
    ordered = ordered[np.isfinite(ordered)]
    ranks = np.unique(np.linspace(0, len(ordered) - 1, min(len(ordered), 500)).astype(int))
    x, y = np.r_[ordered[:1], ordered[ranks]], np.r_[np.zeros(len(ordered[:1])), (ranks + 1) / max(len(ordered), 1)]
    axes.step(x, y, where="post", color=colour, label=label)
    axes.set_ylabel("cumulative share")
