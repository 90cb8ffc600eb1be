"""The walks, the fits of Read et al. (2016), and tracks to compare them with."""

import numpy as np
import pandas as pd

import motilefit as mf

from .shared import SHARED

PUBLISHED_CRW = {
    **{"speed_mean": 2.35, "speed_mean_spread": 4.45, "speed_sd": 1.2, "speed_sd_spread": 3.1},
    **{"turn_mean": 149.0, "turn_mean_spread": 51.6, "turn_sd": 88.8, "turn_sd_spread": 0.0, "beta": 0.6},
}
PUBLISHED_LEVY = {"speed_alpha": 1.26, "speed_scale": 5.52, "run_alpha": 1.98, "run_scale": 0.41}
HOMOGENEOUS = {"speed_mean": 7.0, "speed_sd": 3.0, "turn_mean": 90.0, "turn_sd": 50.0}
#: A plausible set of parameters for each walk.
EXAMPLES = {
    mf.Brownian: {"speed_sd": 9.0},
    mf.LevyWalk: PUBLISHED_LEVY,
    mf.HomoCRW: HOMOGENEOUS,
    mf.InverseHomoCRW: HOMOGENEOUS | {"turn_mean": 170.0, "beta": 0.7},
    mf.HeteroCRW: {name: value for name, value in PUBLISHED_CRW.items() if name != "beta"} | {"turn_mean": 90.0},
    mf.InverseHeteroCRW: PUBLISHED_CRW,
}
WALKS = list(EXAMPLES)


def authors_tracks(model):
    """Three movies from the simulator of Read et al.: "inverse_hetero_crw" or "levy"."""
    return mf.read_tracks(sorted(SHARED.glob(f"data/tracks/read2016_simulated/{model}_*.csv")), frame_interval="30 s")


def real_tracks(name):
    # The BT549 file states no scale, so its pixels are taken as µm.
    options = {"frame_interval": "10 min", "pixel_size": 1} if name == "bt549_2d" else {}
    return mf.read_tracks(SHARED / f"data/tracks/{name}.csv", **options)


def tracks_from(*paths, frames=None, interval="1 min"):
    """One movie, from an array of positions for each track."""
    tables = [
        pd.DataFrame(dict(zip("xyz", np.transpose(path).astype(float), strict=False))).assign(
            track=index, frame=np.arange(len(path)) if frames is None else frames[index]
        )
        for index, path in enumerate(paths)
    ]
    return mf.read_tracks(pd.concat(tables), frame_interval=interval, pixel_size=1)
