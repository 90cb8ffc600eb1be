"""Frames from times, on clocks that jitter and in tracks that have gaps."""

import numpy as np
import pandas as pd


def short_step(elapsed: np.ndarray) -> float:
    """The duration of a step that spans no gap, and is no freak of the clock."""
    return float(np.quantile(elapsed, 0.1, method="lower"))


def usual_interval(elapsed: np.ndarray) -> float:
    """The time between frames, from the durations of steps. Up to nine in ten of them may span a gap."""
    return float(np.median(elapsed[elapsed < 1.6 * short_step(elapsed)]))


def frames_from_times(time: np.ndarray, linked: np.ndarray, interval: float) -> np.ndarray:
    """Number the frames of points that are sorted by track and time. `linked` marks each step within a track."""
    exact = time / interval
    frame = np.rint(exact, out=np.empty(len(time), np.int64), casting="unsafe")
    exact -= frame
    if np.ptp(exact) < 0.25:  # a steady clock
        return frame
    advance = _frames_in(np.diff(time), interval)
    # Counting along the movie's own ticks keeps tracks in step, however far the clock wanders from its mean rate.
    tick, ticks = pd.factorize(time, sort=True, size_hint=1024)
    frame = np.r_[0, np.cumsum(_frames_in(np.diff(ticks), interval))][tick]
    if not (linked & (advance == 1) & (np.diff(frame) != 1)).any():
        return frame
    # There are no common ticks when each point has the time of its own slice of a stack.
    starts = np.flatnonzero(np.r_[True, ~linked])
    running = np.r_[0, np.cumsum(advance)]
    first = np.rint((time[starts] - ticks[0]) / interval).astype(np.int64)
    return running + np.repeat(first - running[starts], np.diff(starts, append=len(time)))


def some_steps(linked: np.ndarray) -> np.ndarray:
    """The first points of enough steps for a median: all, or in a large movie a spread of them."""
    stride = np.count_nonzero(linked) // 100_000 + 1
    spread = np.flatnonzero(linked[::stride]) * stride
    return spread if len(spread) > 1000 else np.flatnonzero(linked)


def _frames_in(elapsed: np.ndarray, interval: float) -> np.ndarray:
    return np.maximum(np.rint(elapsed / interval), 1).astype(np.int64)
