"""A figure to look at before fitting: do the tracks show the cells, or the microscope and the tracker?"""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...data.motion.drift import drift_of
from ...data.motion.jumps import find_jumps
from ...data.motion.steps import Steps
from ...data.movie import Movie
from ...data.tracks import Tracks
from ..drawing.colours import ALERT, PALETTE
from ..drawing.marks import line, shade
from ..drawing.sheet import Sheet, open_sheet
from ..drawing.text import as_text
from ..drawing.ticks import whole_ticks

_MOST_NAMED, _USUAL = 6, "0.6"
_AXES = {"x": PALETTE[0], "y": PALETTE[3], "z": PALETTE[2]}


def quality(tracks: Tracks, *, ax: Any = None) -> Figure:
    """Drift, track lengths, step speeds, and the jumps that look like tracking errors.

    Drift is the running sum of the cells' mean step; `Tracks.remove_drift` subtracts it. A jump is a step far
    faster than is usual both in its movie and in its own track. The fastest are marked with their track's id.

    Parameters
    ----------
    ax : Axes, optional
        Four of them.

    Examples
    --------
    ::

        tracks = mf.read_tracks("spots.csv")
        mf.plots.quality(tracks).savefig("quality.pdf")
    """
    if not isinstance(tracks, Tracks):
        raise TypeError(f"quality draws Tracks from read_tracks, but was given a {type(tracks).__name__}.")
    shown = [(name, movie, numbering) for name, movie, numbering in tracks.numbered() if len(movie.track)]
    if not shown:
        raise ValueError("These movies have no tracks, so there is nothing to plot. Simulate more cells or more time.")
    tables = []
    for name, movie, numbering in shown:
        steps = Steps.of(movie)
        columns = {"speed": steps.speed, "time": movie.time[steps.point] + numbering.start, "jump": find_jumps(movie)}
        tables.append(pd.DataFrame(columns | {"track": numbering.ids[movie.track[steps.point]], "movie": name}))
    every = pd.concat(tables, ignore_index=True)
    with open_sheet(4, ax, size=(2.65, 2)) as sheet:
        drift, lengths, speeds, jumps = sheet.panels
        _drift(sheet, drift, [(movie, numbering.start) for _, movie, numbering in shown])
        _lengths(sheet, lengths, np.concatenate([np.bincount(movie.track) for _, movie, _ in shown]))
        _speeds(sheet, speeds, every)
        _jumps(sheet, jumps, every, name_movies=len(shown) > 1)
        sheet.explain(shade("usual steps", _USUAL, 1), shade("jumps", ALERT, 1))
    return sheet.figure


def _drift(sheet: Sheet, axes: Axes, movies: list[tuple[Movie, float]]) -> None:
    for movie, start in movies:
        drift = drift_of(movie)
        for (axis, colour), shift in zip(_AXES.items(), drift.shift.T, strict=False):
            axes.plot(start + drift.frame * movie.frame_interval, shift, color=colour)
            sheet.explain(line(f"drift along {axis}", colour))
    title = "Drift" if len(movies) == 1 else f"Drift in each of {len(movies)} movies"
    sheet.label(axes, "time (min)", "shared displacement (µm)", title)


def _lengths(sheet: Sheet, axes: Axes, lengths: np.ndarray) -> None:
    width = int(lengths.max()) // 40 + 1
    axes.hist(lengths, np.arange(0.5, lengths.max() + width, width).tolist(), color=_USUAL)
    whole_ticks(axes.xaxis)
    whole_ticks(axes.yaxis)
    sheet.label(axes, "points in a track", "tracks", f"Track lengths (median {np.median(lengths):g})")


def _speeds(sheet: Sheet, axes: Axes, steps: pd.DataFrame) -> None:
    if len(steps):
        kinds = [steps["speed"][steps["jump"] == jump] for jump in (False, True)]
        axes.hist(kinds, np.linspace(0, steps["speed"].max() or 1, 41).tolist(), stacked=True, color=[_USUAL, ALERT])
        axes.set_yscale("log")
        axes.set_ylim(bottom=0.6)
    sheet.label(axes, "speed (µm/min)", "steps", "Step speeds")


def _jumps(sheet: Sheet, axes: Axes, steps: pd.DataFrame, *, name_movies: bool) -> None:
    jumps = steps[steps["jump"]]
    usual = steps[~steps["jump"]].iloc[:: len(steps) // 20_000 + 1]
    axes.plot(usual["time"], usual["speed"], ".", color=_USUAL, markersize=1, rasterized=True)
    axes.plot(jumps["time"], jumps["speed"], "o", color=ALERT, markersize=2.5)
    named, middle = list[float](), np.mean(axes.get_xlim())
    gap = np.ptp(axes.get_ylim()) / sheet.room(axes)[1]  # a line of text, so that no name covers another
    for step in jumps.nlargest(_MOST_NAMED, "speed").itertuples():
        if not named or named[-1] - step.speed > gap:
            label = as_text(f"{step.movie}: {step.track}" if name_movies else str(step.track))
            shift, side = (3, "left") if step.time < middle else (-3, "right")
            options: dict[str, Any] = {"textcoords": "offset points", "ha": side, "va": "center", "size": "small"}
            axes.annotate(label, (step.time, step.speed), (shift, 0), in_layout=False, **options)
            named.append(step.speed)
    sheet.label(axes, "time (min)", "speed (µm/min)", f"Jumps: {len(jumps):,} of {len(steps):,} steps")
