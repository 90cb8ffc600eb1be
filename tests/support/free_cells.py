"""Whole paths of cells that meet neither each other nor an edge."""

import numpy as np
import pandas as pd

import motilefit as mf


def free_walk(kind=mf.PersistentWalk, *, dimensions=2, cells=4000, frames=12, interval=0.5, **options):
    """`PersistentWalk` follows its cells however far they go, since every one of these tracks lasts to the end."""
    track, frame = np.divmod(np.arange(cells * frames), frames)
    starts = np.random.default_rng(0).uniform(0, 3000, (cells, dimensions))
    table = pd.DataFrame(starts[track] + frame[:, None], columns=["x_um", "y_um", "z_um"][:dimensions])
    return kind.like(mf.read_tracks(table.assign(track=track, time_min=frame * interval)), cell_diameter=0, **options)


def paths(walk, values, seed=1):
    """By (cell, frame, axis), for the tracks that last longest."""
    (movie,) = walk.simulate(values, seed=seed, progress=False).movies
    lengths = np.bincount(movie.track)
    return movie.position[lengths[movie.track] == lengths.max()].reshape(-1, lengths.max(), movie.position.shape[1])


def steps(walk, values, seed=1):
    return np.diff(paths(walk, values, seed), axis=1)
