"""Tracks with an Ornstein-Uhlenbeck velocity, drawn straight from the covariance of their steps."""

import numpy as np
import pandas as pd
from scipy.linalg import toeplitz

import motilefit as mf


def step_covariance(steps, interval, motility, persistence, jitter):
    kept = np.exp(-interval / persistence)
    row = motility * persistence * (1 - kept) ** 2 * kept ** (np.arange(steps) - 1.0)
    row[0] = 2 * motility * (interval - persistence * (1 - kept)) + 2 * jitter**2
    row[1:2] -= jitter**2
    return toeplitz(row)


def movie(random, *, cells=60, frames=30, interval=0.5, motility=20, persistence=2, jitter=0.5, drift=(0, 0)):
    """A table of points, with as many axes as `drift` has. Cells start within a cube of 300 µm."""
    root = np.linalg.cholesky(step_covariance(frames - 1, interval, motility, persistence, jitter))
    steps = root @ random.normal(size=(cells, frames - 1, len(drift))) + interval * np.array(drift)
    places = np.cumsum(np.concatenate([random.uniform(0, 300, (cells, 1, len(drift))), steps], axis=1), axis=1)
    table = pd.DataFrame(places.reshape(-1, len(drift)), columns=["x_um", "y_um", "z_um"][: len(drift)])
    return table.assign(
        track=np.repeat(np.arange(cells), frames), time_min=np.tile(np.arange(frames), cells) * interval
    )


def read(*tables):
    return mf.read_tracks(pd.concat([table.assign(movie=f"m{index}") for index, table in enumerate(tables)]))
