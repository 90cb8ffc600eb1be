"""Ticks that never overprint. They are chosen whenever the figure is drawn, so they suit axes of any size."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from numpy.typing import ArrayLike

from .text import height_of, width_of

_MOST_NUMBERS = 7
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def plainly(value: float, _: Any = None, *, digits: int = 6) -> str:
    """A number with no exponent, unless it would be very long.

    Examples
    --------
    >>> plainly(0.002), plainly(-12345.6, digits=3), plainly(1e-7), plainly(2e9)
    ('0.002', '−12,300', '10⁻⁷', '2×10⁹')
    """
    if not math.isfinite(value):
        return str(value)
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if -6 < int(exponent) < 6:
        return f"{float(f'{mantissa}e{exponent}'):,.10g}".replace("-", "−")
    power = f"{float(mantissa):g}×10{str(int(exponent)).translate(_SUPERSCRIPTS)}"
    return power.removeprefix("1×").replace("-", "−")


class _Uncrowded(ticker.Locator):
    """Takes the first of its `choices` of ticks whose labels have room."""

    axis: Any
    gap = 0.8  # between labels that lie one above the other, in ems
    _case: tuple[float, ...] = ()

    def choices(self, low: float, high: float) -> Iterator[np.ndarray]:
        raise NotImplementedError

    def __call__(self) -> Any:
        axis, font = self.axis, self.axis.majorTicks[0].label1
        length = axis.axes.bbox.size[0 if axis.axis_name == "x" else 1] * 72 / axis.figure.dpi / font.get_fontsize()
        # matplotlib asks many times in one drawing, and mostly the same.
        if (case := (*sorted(axis.get_view_interval()), length, font.get_rotation())) != self._case:
            self._case, self._ticks = case, self._chosen(*case)
        return self._ticks

    def _chosen(self, low: float, high: float, length: float, rotation: float) -> np.ndarray:
        """For an axis of this length in ems."""
        last = np.empty(0)
        for choice in self.choices(low, high):
            ticks = choice[((choice >= low) | np.isclose(choice, low, 1e-9, 0)) & (choice <= high + 1e-9 * abs(high))]
            if len(ticks) > 1 and self._have_room(ticks, length, rotation):
                return ticks
            last = ticks if len(ticks) else last
        return last[:1]

    def _have_room(self, ticks: np.ndarray, length: float, rotation: float) -> bool:
        axis, is_x = self.axis, self.axis.axis_name == "x"
        labels = axis.get_major_formatter().format_ticks(ticks)
        places, ends = (axis.get_transform().transform(values) for values in (ticks, axis.get_view_interval()))
        if is_x and not rotation:
            sizes = np.array([width_of(label) + 0.8 for label in labels])
        else:
            slant = abs(math.sin(math.radians(rotation))) if is_x else 1
            sizes = np.array([height_of(label) + self.gap for label in labels]) / slant
        return bool((np.diff(places) * length >= np.ptp(ends) * (sizes[1:] + sizes[:-1]) / 2).all())


def _round_numbers(low: float, high: float, *, whole: bool = False) -> Iterator[np.ndarray]:
    for bins in (_MOST_NUMBERS - 1, 4, 3, 2, 1):
        yield np.asarray(ticker.MaxNLocator(bins, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high))


class _Linear(_Uncrowded, ticker.AutoLocator):
    def __init__(self, *, whole: bool) -> None:
        super().__init__()
        self.whole = whole

    def choices(self, low: float, high: float) -> Iterator[np.ndarray]:
        return _round_numbers(low, high, whole=self.whole)


class _Logarithmic(_Uncrowded, ticker.LogLocator):
    def choices(self, low: float, high: float) -> Iterator[np.ndarray]:
        decades = np.arange(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        if high < 4 * low:
            yield from _round_numbers(low, high)
        dense = [np.outer(10.0**decades, steps).ravel() for steps in ((1, 2, 3, 5), (1, 2, 5), (1, 3))]
        sparse = [10.0 ** decades[decades % stride == 0] for stride in (1, 2, 3, 5, 10, 20, 50, 100)]
        for choice in (dense if high < 12 * low else dense[1:]) + sparse:
            if ((low <= choice) & (choice <= high)).sum() <= _MOST_NUMBERS:
                yield choice


class _Given(_Uncrowded):
    """All of these places or, on axes that are too small for their labels, every second, third and so on."""

    gap = 0

    def __init__(self, places: np.ndarray) -> None:
        self.places = places

    def choices(self, low: float, high: float) -> Iterator[np.ndarray]:
        return (self.places[::stride] for stride in range(1, len(self.places) + 1))


class _Names(ticker.Formatter):
    def __init__(self, names: dict[float, str]) -> None:
        self.names = names

    def __call__(self, place: float, _: Any = None) -> str:
        return self.names.get(place, "")


def name_ticks(axis: Axis, names: Sequence[str], places: ArrayLike | None = None) -> None:
    """Ticks with these labels, by default at 0, 1 and so on."""
    places = np.arange(len(names)) if places is None else np.asarray(places)
    axis.set_major_locator(_Given(places))
    axis.set_major_formatter(_Names(dict(zip(places.tolist(), names, strict=True))))


def whole_ticks(axis: Axis) -> None:
    axis.set_major_locator(_Linear(whole=True))


def number_ticks(axes: Axes) -> None:
    """Plain numbers, on each axis that has been given no ticks of another kind."""
    for axis in (axes.xaxis, axes.yaxis):
        if axis.isDefault_majloc and axis.get_scale() == "log":
            axis.set_major_locator(_Logarithmic())
            axis.set_major_formatter(plainly)
            axis.set_minor_formatter(ticker.NullFormatter())
        elif axis.isDefault_majloc:
            axis.set_major_locator(_Linear(whole=False))
            axis.set_major_formatter(ticker.ScalarFormatter(useOffset=False, useMathText=False))
