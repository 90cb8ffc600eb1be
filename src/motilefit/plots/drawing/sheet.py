"""The panels of one plot: a new figure of a journal's width, or the user's own axes. Sizes are in inches."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.layout_engine import TightLayoutEngine

from .figure import FONT_SIZE, journal_style, new_figure, show_once
from .text import LINE_HEIGHT, LONGEST_NAME, height_of, width_of, wrapped
from .ticks import name_ticks, number_ticks

#: One column, one and a half, and two.
WIDTHS = (3.5, 5.3, 7.2)
EM = FONT_SIZE / 72
#: What ticks and labels take from a panel's width or height.
_DECORATION = 0.45
#: The time that a constrained layout takes grows faster than its panels.
_MOST_CONSTRAINED = 24
_LEGEND: dict[str, Any] = {"handlelength": 1.6, "handletextpad": 0.5, "columnspacing": 1.4, "labelspacing": 0.3}

Place = tuple[int, int]


class Sheet:
    """A plot's `panels`, in reading order, and the ways to label and explain them. `open_sheet` makes one."""

    def __init__(self, panels: list[Axes], places: list[Place] | None, room: tuple[float, float] | None) -> None:
        self.panels, self._room = panels, room
        self.figure: Figure = panels[0].get_figure(root=True)  # type: ignore[assignment]
        self._places = dict(zip(panels, places or (), strict=False))
        self._taken = set(places or ())
        self._entries: dict[str, Artist] = {}
        self._slanted: dict[int, float] = {}  # the height of slanted names, in each row of panels

    def room(self, axes: Axes) -> tuple[float, float]:
        """About how wide and how high a panel will be, in ems."""
        em = axes.xaxis.label.get_fontproperties().get_size_in_points() / 72
        width, height = self._room or np.divide(axes.bbox.size, self.figure.dpi)
        return width / em, height / em

    def is_outer(self, axes: Axes, side: str) -> bool:
        """Whether no panel adjoins this one on the "left" or at the "bottom". The user's axes are all outer."""
        row, column = self._places.get(axes, (0, 0))
        return ((row, column - 1) if side == "left" else (row + 1, column)) not in self._taken

    def label(self, axes: Axes, x: str = "", y: str = "", title: str = "") -> None:
        width, height = self.room(axes)
        for setter, text, room in (
            (axes.set_xlabel, x, width),
            (axes.set_ylabel, y, height),
            (axes.set_title, title, width),
        ):
            if text:
                setter(wrapped(text, room))

    def label_alike(self, x: str, y: str, *, same: str = "") -> None:
        """Label the outer panels of a grid. The axes named in `same`, such as "xy", get the same limits in all."""
        for name in same:
            ends = np.array([getattr(axes, f"get_{name}lim")() for axes in self.panels])
            limits = (ends.min(), ends.max()) if ends[0, 0] < ends[0, 1] else (ends.max(), ends.min())
            for axes in self.panels:
                axes.set(**{f"{name}lim": limits})
        for axes in self.panels:
            bottom, left = self.is_outer(axes, "bottom"), self.is_outer(axes, "left")
            self.label(axes, x * bottom, y * left)
            axes.tick_params(labelbottom=bottom or "x" not in same, labelleft=left or "y" not in same)

    def name_rows(self, axes: Axes, names: Sequence[str]) -> None:
        """Name the heights 0, 1 and so on, from the top down."""
        name_ticks(axes.yaxis, _shortened(names))
        axes.set_ylim(len(names) - 0.4, -0.6)
        axes.tick_params(labelleft=self.is_outer(axes, "left"))

    def name_columns(self, axes: Axes, names: Sequence[str]) -> None:
        """Name the places 0, 1 and so on along x. The names are slanted or upright if they need to be."""
        room = self.room(axes)[0] / (len(names) + 0.2)
        flat = [wrapped(str(name), 0.95 * room - 1, whole_words=True) for name in names]
        is_flat = all(width_of(label) <= 0.95 * room - 1 and label.count("\n") < 3 for label in flat)
        name_ticks(axes.xaxis, labels := flat if is_flat else _shortened(names))
        axes.set_xlim(-0.6, len(names) - 0.4)
        if not is_flat:
            angle = 45 if room > 1.8 * max(map(height_of, labels)) else 90
            axes.tick_params("x", labelrotation=angle)
            for tick in axes.xaxis.majorTicks:
                tick.label1.set_horizontalalignment("right" if angle < 90 else "center")
            row, height = self._places.get(axes, (0, 0))[0], max(map(width_of, labels)) * math.sin(math.radians(angle))
            self._slanted[row] = max(self._slanted.get(row, 0), height - LINE_HEIGHT)

    def explain(self, *entries: Artist) -> None:
        """Add to the plot's one legend. An entry is made once, however often it is given."""
        for entry in entries:
            self._entries.setdefault(str(entry.get_label()), entry)

    def _finish(self) -> None:
        for axes in self.panels:
            number_ticks(axes)
        show_once(self.figure)

    def _add_legend_inside(self, *, beside: bool) -> None:
        where = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if beside else {}
        free = next((axes for axes in self.panels if not axes.get_legend()), self.panels[0])
        legend(free, list(self._entries.values()), fontsize="x-small", **where)

    def _add_legend_below(self) -> None:
        """The figure grows to hold the legend and any slanted names, so that its panels keep their size."""
        (width, height), em = self.figure.get_size_inches(), mpl.rcParams["font.size"] / 72
        labels, below = [wrapped(label, width / em - 5) for label in self._entries], 0.0
        if labels:
            for count in range(len(labels), 0, -1):
                columns = np.array_split(np.array(labels), count)
                if sum(max(map(width_of, column)) + 3.6 for column in columns) < 0.95 * width / em:
                    break
            options: dict[str, Any] = _LEGEND | {"loc": "outside lower center", "ncols": count, "frameon": False}
            self.figure.legend(list(self._entries.values()), labels, **options)
            below = em * (1 + max(sum(height_of(label) + 0.15 for label in column) for column in columns))
        height += below + em * sum(self._slanted.values())
        self.figure.set_size_inches(width, height)
        if len(self.panels) > _MOST_CONSTRAINED:
            self.figure.set_layout_engine(TightLayoutEngine(pad=0.6, rect=(0, below / height, 1, 1)))
        else:
            self.figure.set_layout_engine("compressed")


def legend(axes: Axes, entries: Sequence[Artist], **options: Any) -> None:
    """A legend in one panel. The labels are passed on, since matplotlib would skip one that starts with "_"."""
    if entries:
        labels = [wrapped(str(entry.get_label()), LONGEST_NAME) for entry in entries]
        options = {**_LEGEND, "fontsize": "small", "edgecolor": "none", "framealpha": 0.7, **options}
        # One that lies inside its panel needs no room, and a layout that tried to give it some would crush the panel.
        axes.legend(entries, labels, **options).set_in_layout("bbox_to_anchor" in options)


@contextlib.contextmanager
def open_sheet(
    panels: int | list[Place],
    ax: Any,
    *,
    size: tuple[float, float] = (2.4, 2.0),
    rows: Sequence[str] = (),
    polar: bool = False,
    legend_beside: bool = False,
    advice: str = "",
) -> Iterator[Sheet]:
    """The context in which a plot is drawn. When it ends, the plot gets its ticks and its legend.

    Parameters
    ----------
    panels
        How many there are, or the (row, column) of each.
    size
        The least width of a panel, and its height.
    rows
        The names for `Sheet.name_rows`. They set the height, and `size` gives the least height of each.
    legend_beside
        Whether the user's axes will be too full to hold the legend.
    advice
        How to get fewer panels, for a user who gave too few axes.
    """
    count = panels if isinstance(panels, int) else len(panels)
    if ax is not None:
        sheet = Sheet(_checked(ax, count, advice, polar=polar), None, None)
        yield sheet
        sheet._finish()
        sheet._add_legend_inside(beside=legend_beside)
        return
    figure = new_figure()
    with journal_style():
        try:
            sheet = _laid_out(figure, panels, size, _shortened(rows), polar=polar)
            yield sheet
            sheet._finish()
            sheet._add_legend_below()
        except BaseException:
            plt.close(figure)
            raise


def _laid_out(
    figure: Figure, panels: int | list[Place], size: tuple[float, float], rows: list[str], *, polar: bool
) -> Sheet:
    (least, height), names = size, EM * max(map(width_of, rows), default=0)
    if rows:
        height = (len(rows) + 0.2) * max(height, EM * (max(map(height_of, rows)) + 0.15)) + 1.6 * _DECORATION
    if isinstance(panels, int):
        tiers = math.ceil(panels / max(int((WIDTHS[-1] - names) / least + 1e-9), 1))
        panels = [divmod(number, math.ceil(panels / tiers)) for number in range(panels)]
    tiers, columns = np.max(panels, axis=0) + 1
    needed = names + columns * least
    width = next((usual for usual in WIDTHS if usual >= needed - 1e-9), needed)
    if width == WIDTHS[0] and len(panels) == 1 and not rows:
        height *= 1.2
    scale = mpl.rcParams["font.size"] / FONT_SIZE  # a user's larger font gets a larger figure
    figure.set_size_inches(scale * width, scale * tiers * height)
    grid = figure.add_gridspec(tiers, columns)
    made = [figure.add_subplot(grid[place], polar=polar) for place in panels]
    numbers = FontProperties(size=mpl.rcParams["xtick.labelsize"])
    for axes in made:  # ticks are made when the figure is drawn, by which time the style no longer holds
        axes.tick_params(labelsize=numbers.get_size_in_points(), width=0.6, length=2.5, pad=2)
        axes.tick_params(which="minor", width=0.4, length=1.5)
    room = (width - names) / columns - _DECORATION * (0.5 if rows or columns > 4 else 1.2), height - _DECORATION
    return Sheet(made, panels, (scale * room[0], scale * room[1]))


def _checked(ax: Any, count: int, advice: str, *, polar: bool) -> list[Axes]:
    given = np.ravel(list(ax.values()) if isinstance(ax, dict) else ax).tolist()
    if wrong := [type(axes).__name__ for axes in given if not isinstance(axes, Axes)]:
        raise TypeError(f"ax must be matplotlib Axes, such as those of plt.subplots, but it holds a {wrong[0]}.")
    if len(given) != count:
        raise ValueError(
            f"This plot has {count} panel{'s' * (count > 1)}, but ax has {len(given)} Axes. Give it {count}, as from "
            f"plt.subplots(1, {count}). {advice}".strip()
        )
    return [_polar_within(axes) if polar and axes.name != "polar" else axes for axes in given]


def _polar_within(axes: Axes) -> Axes:
    axes.set_axis_off()
    return axes.inset_axes((0, 0, 1, 1), polar=True)


def _shortened(names: Sequence[str]) -> list[str]:
    return [wrapped(str(name), LONGEST_NAME) for name in names]
