"""Tracks in conditions and replicates, from a simulator that shares no code with motilefit."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import motilefit as mf


def movie(random, speed=1.0, drift=0.0, cells=20, frames=20):
    """An Ornstein-Uhlenbeck velocity, stepped 10 times a minute. `speed` is a factor, and `drift` is along x."""
    velocity = lfilter([np.sqrt(1 - 0.95**2)], [1, -0.95], random.normal(0, 4, (2, cells, 10 * (frames + 6))))
    steps = speed * velocity.reshape(2, cells, -1, 10).mean(axis=3)[..., 6:]
    x, y = (steps + np.array([drift, 0])[:, None, None]).cumsum(axis=2) + random.uniform(0, 5000, (2, cells, 1))
    track, minute = np.indices(x.shape)
    return pd.DataFrame({"track": track.ravel(), "time_min": minute.ravel(), "x_um": x.ravel(), "y_um": y.ravel()})


def labelled_tracks(rows, seed=1, **options):
    """A movie for each dict of labels, which may also hold its `speed` and `drift`."""
    random, tables = np.random.default_rng(seed), []
    for number, row in enumerate(rows):
        own = {name: row[name] for name in ("speed", "drift") if name in row}
        tables.append(movie(random, **own, **options).assign(movie=f"m{number}"))
    labels = pd.DataFrame(rows, [f"m{number}" for number in range(len(rows))])
    return mf.read_tracks(pd.concat(tables)).with_labels(labels.drop(columns=["speed", "drift"], errors="ignore"))
