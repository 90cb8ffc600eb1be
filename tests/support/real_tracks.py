"""The real sets of tracks by which walks are judged, each cut to at most 8,000 points by leaving out whole tracks."""

import numpy as np
import pandas as pd

import motilefit as mf

from .shared import SHARED

MOST_POINTS = 8000
FILES = {
    "t_cells": ("tracks/lymph_node_t_cells", None),
    "b_cells": ("tracks/lymph_node_b_cells", None),
    "ear": ("tracks/ear_neutrophils", None),
    "bt549": ("tracks/bt549_2d", None),
    "electrotaxis": ("groups/hl60_electrotaxis_3d", "WT_3V"),
    "knockdown": ("groups/hl60_knockdown_2d", "ctrl"),
    "zebrafish": ("groups/zebrafish_laser_wound_2d", None),
}
SIX = list(FILES)[:6]


def real_tracks(name):
    file, condition = FILES[name]
    table = pd.read_csv(SHARED / f"data/{file}.csv")
    if name == "bt549":  # which states no scale, and has frames of 10 or 15 minutes
        table = table.set_axis(["track", "x_um", "y_um", "time_min"], axis=1).eval("time_min = 10 * time_min")
    table = mf.read_tracks(table if condition is None else table[table["condition"] == condition]).to_dataframe()
    track = table.groupby(["movie", "track"], observed=True).ngroup().to_numpy()
    order = np.random.default_rng(0).permutation(track.max() + 1)
    return mf.read_tracks(table[np.isin(track, order[np.bincount(track)[order].cumsum() <= MOST_POINTS])])
