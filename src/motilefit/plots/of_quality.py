"""A figure to look at before fitting: do the tracks show the cells, or the microscope and the tracker?"""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..data.drift import drift_of
from ..data.jumps import find_jumps
from ..data.movie import Movie
from ..data.steps import Steps
from ..data.tracks import Tracks
from .layout import as_text, panels

_MOST_NAMED = 6


def quality(tracks: Tracks) -> Figure:
    """Drift, track lengths, step speeds, and the jumps that look like tracking errors.

    Drift is the running sum of the cells' mean step; `Tracks.remove_drift` subtracts it. A jump is a step far
    faster than is usual both in its movie and in its own track. The fastest are marked with their track's id.
    """
    shown = [(name, movie, numbering) for name, movie, numbering in tracks.numbered() if len(movie.track)]
    if not shown:
        raise ValueError("These movies have no tracks, so there is nothing to plot. Simulate more cells or more time.")
    figure, (drift, lengths, speeds, jumps) = panels(4, most_columns=2)
    figure.set_size_inches(8.5, 6.2)
    _drift(drift, [(name, movie, numbering.start) for name, movie, numbering in shown])
    _lengths(lengths, np.concatenate([np.bincount(movie.track) for _, movie, _ in shown]))

    tables = []
    for name, movie, numbering in shown:
        steps = Steps.of(movie)
        columns = {"speed": steps.speed, "time": movie.time[steps.point] + numbering.start, "jump": find_jumps(movie)}
        tables.append(pd.DataFrame(columns | {"track": numbering.ids[movie.track[steps.point]], "movie": name}))
    every = pd.concat(tables, ignore_index=True)
    _speeds(speeds, every)
    _jumps(jumps, every, name_movies=len(shown) > 1)
    return figure


def _drift(axes: Axes, movies: list[tuple[str, Movie, float]]) -> None:
    for index, (_, movie, start) in enumerate(movies):
        drift = drift_of(movie)
        for axis, shift, colour in zip("xyz", drift.shift.T, ("tab:blue", "tab:orange", "tab:green"), strict=False):
            axes.plot(start + drift.frame * movie.frame_interval, shift, color=colour, label="_" * index + axis)
    axes.axhline(0, color="0.7", linewidth=0.8, zorder=0)
    axes.legend(fontsize="small", frameon=False)
    title = "Drift" if len(movies) == 1 else f"Drift in each of {len(movies)} movies"
    axes.set(title=title, xlabel="time (min)", ylabel="shared displacement (µm)")


def _lengths(axes: Axes, lengths: np.ndarray) -> None:
    width = int(lengths.max()) // 40 + 1
    axes.hist(lengths, np.arange(0.5, lengths.max() + width, width).tolist(), color="0.5")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set(title=f"Track lengths (median {np.median(lengths):g})", xlabel="points", ylabel="tracks")


def _speeds(axes: Axes, steps: pd.DataFrame) -> None:
    if len(steps):
        kinds = [steps["speed"][steps["jump"] == jump] for jump in (False, True)]
        axes.hist(kinds, np.linspace(0, steps["speed"].max() or 1, 41).tolist(), stacked=True, color=["0.5", "tab:red"])
        axes.set_yscale("log")
        axes.set_ylim(bottom=0.5)
    axes.set(title="Step speeds", xlabel="speed (µm/min)", ylabel="steps")


def _jumps(axes: Axes, steps: pd.DataFrame, *, name_movies: bool) -> None:
    jumps = steps[steps["jump"]]
    usual = steps[~steps["jump"]].iloc[:: len(steps) // 20_000 + 1]
    axes.plot(usual["time"], usual["speed"], ".", color="0.7", markersize=2, rasterized=True)
    axes.plot(jumps["time"], jumps["speed"], "o", color="tab:red", markersize=3.5, label="jumps")
    for step in jumps.nlargest(_MOST_NAMED, "speed").itertuples():
        label = as_text(f"{step.movie}: {step.track}" if name_movies else str(step.track))
        note = axes.annotate(label, (step.time, step.speed), (3, 2), textcoords="offset points", fontsize="x-small")
        note.set_in_layout(False)
    axes.set(title=f"Jumps: {len(jumps):,} of {len(steps):,} steps", xlabel="time (min)", ylabel="speed (µm/min)")
