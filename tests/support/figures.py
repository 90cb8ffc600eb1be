"""What a journal would send a figure back for."""

import itertools
import re

import numpy as np
from matplotlib.text import Text

#: An underscore, a class's name, a parameter's Greek letter spelt out, or the bare name of a statistic's axis.
CODE_NAME = re.compile(r"\w*_\w*|\b[A-Z]?[a-z]+[A-Z][A-Za-z]+|\b(?:beta|lambda|nan)\b|^(?:of|mode|power|moment|share)$")


def all_axes(figure):
    return [each for axes in figure.axes for each in (axes, *axes.child_axes) if each.axison]


def tick_labels(axis):
    """Those that are drawn, which leaves out the ticks beyond the ends of the axis."""
    low, high = sorted(axis.get_view_interval())
    margin = 1e-9 * (high - low)
    ticks = [
        tick
        for ticks, places in ((axis.majorTicks, axis.get_majorticklocs()), (axis.minorTicks, axis.get_minorticklocs()))
        for tick, place in zip(ticks, places, strict=False)
        if low - margin <= place <= high + margin
    ]
    return [label for tick in ticks for label in (tick.label1, tick.label2) if label.get_visible() and label.get_text()]


def overprint(one, other):
    """Slanted labels lie in parallel strips, which may be clear of each other though their boxes are not."""
    first, second = one.get_window_extent(), other.get_window_extent()
    if one.get_rotation() % 90 == 0 or one.get_rotation() != other.get_rotation():
        return first.padded(-0.5).overlaps(second.padded(-0.5))
    thickness = one.get_fontsize() * one.figure.dpi / 72 * (1 + one.get_text().count("\n"))
    return first.overlaps(second) and abs(first.x1 - second.x1) * np.sin(np.radians(one.get_rotation())) < thickness


def faults(figure, users_names=()):
    """Labels that overprint each other or leave the page, and code names other than the user's own."""
    figure.draw_without_rendering()
    labels = [text for legend in figure.legends for text in legend.get_texts()]
    for axes in all_axes(figure):
        labels += [*tick_labels(axes.xaxis), *tick_labels(axes.yaxis), axes.xaxis.label, axes.yaxis.label, axes.title]
    labels = [label for label in labels if label.get_text()]
    boxes = np.array([label.get_window_extent().extents for label in labels]).reshape(-1, 4)
    near = (boxes[:, None, :2] < boxes[None, :, 2:]).all(axis=2)
    pairs = ((labels[one], labels[other]) for one, other in np.argwhere(np.triu(near & near.T, 1)))
    found = [f"{one.get_text()!r} overprints {other.get_text()!r}" for one, other in pairs if overprint(one, other)]
    outside = ((boxes[:, :2] < -1) | (boxes[:, 2:] > figure.bbox.size + 1)).any(axis=1)
    found += [f"{label.get_text()!r} leaves the page" for label in itertools.compress(labels, outside)]
    for text in {text.get_text() for text in figure.findobj(Text)}:
        words = re.sub("|".join(map(re.escape, users_names)), "", text)
        found += [f"{name!r} is a code name" for name in CODE_NAME.findall(words)]
    return found
