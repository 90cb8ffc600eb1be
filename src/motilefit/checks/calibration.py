"""Do posteriors mean what they say? Three views of the trials from `rehearse`.

Each gives a row for each parameter, with a verdict: "biased", "too narrow", "too wide" or "ok". `level` is the
chance of any false alarm in one call.
"""

import numpy as np
import pandas as pd
import xarray as xr
from scipy import stats

from .._checks import positive_number
from ..results.frames import as_check

LEVELS = (0.5, 0.8, 0.9, 0.95)


def rank_shares(trials: xr.Dataset) -> np.ndarray:
    """Where the truth falls among each posterior's draws, from 0 to 1, by trial and parameter."""
    below, tied = (
        (test.sum("draw")) for test in (trials["draws"] < trials["truth"], trials["draws"] == trials["truth"])
    )
    return ((below + (tied + 1) / 2) / (trials.sizes["draw"] + 1)).transpose("trial", "parameter").to_numpy()


def ranks(trials: xr.Dataset, *, level: float = 0.01) -> pd.DataFrame:
    """Simulation-based calibration (Talts et al. 2018): the truth's rank among the draws should be uniform.

    The columns are the ranks' `mean` (0.5 if uniform) and their mean `distance` from 0.5 (0.25 if uniform).
    """
    shares, count = rank_shares(trials), trials.sizes["trial"]
    mean, distance = shares.mean(axis=0), abs(shares - 0.5).mean(axis=0)
    bias, narrowness = (mean - 0.5) * np.sqrt(12 * count), (distance - 0.25) * np.sqrt(48 * count)
    return _judged("ranks", trials, {"mean": mean, "distance": distance}, bias, narrowness, level)


def coverage(trials: xr.Dataset, *, level: float = 0.01) -> pd.DataFrame:
    """The share of central intervals that hold the truth, at 50, 80, 90 and 95%.

    The verdict is on the 80% intervals: whether they miss too often or too seldom, or more on one side.
    """
    offsets, count = rank_shares(trials) - 0.5, trials.sizes["trial"]
    columns = {f"{share:.0%}": (abs(offsets) <= share / 2).mean(axis=0) for share in LEVELS}
    above, below = (offsets > 0.4).sum(axis=0), (offsets < -0.4).sum(axis=0)
    bias = (above - below) / np.sqrt(np.maximum(above + below, 1))
    return _judged("coverage", trials, columns, bias, (0.8 - columns["80%"]) / np.sqrt(0.16 / count), level)


def recovery(trials: xr.Dataset, *, level: float = 0.01) -> pd.DataFrame:
    """How well the posterior means recover the truth, and how much the data teach.

    The columns are the `correlation` of the two, the `rmse`, the `contraction` (1 − posterior variance / prior
    variance, so 0 when nothing is learned), and the mean and root mean square of z = error / posterior SD.
    """
    mean, sd = trials["draws"].mean("draw"), trials["draws"].std("draw")
    z = ((mean - trials["truth"]) / sd.where(sd > 0, 1e-100)).transpose("trial", "parameter").to_numpy()
    columns = {
        "correlation": xr.corr(mean, trials["truth"], "trial").to_numpy(),
        "rmse": (((mean - trials["truth"]) ** 2).mean("trial") ** 0.5).to_numpy(),
        "contraction": (1 - (sd**2).mean("trial") / trials["prior_sd"] ** 2).to_numpy(),
        "z_mean": z.mean(axis=0),
        "z_rms": np.sqrt((z**2).mean(axis=0)),
    }
    # Whatever the posteriors' shapes, z has mean 0 and mean square 1 if they are right.
    bias, narrowness = (values.mean(axis=0) / stats.sem(values) for values in (z, z**2 - 1))
    return _judged("recovery", trials, columns, bias, narrowness, level)


def _judged(
    method: str,
    trials: xr.Dataset,
    columns: dict[str, np.ndarray],
    bias: np.ndarray,
    narrowness: np.ndarray,
    level: float,
) -> pd.DataFrame:
    """`bias` and `narrowness` are standard normal if all is well."""
    limit = stats.norm.isf(positive_number(level, "level") / (4 * len(bias)))
    faults = [abs(bias) > np.maximum(limit, abs(narrowness)), narrowness > limit, narrowness < -limit]
    verdict = np.select(faults, ["biased", "too narrow", "too wide"], "ok")
    table = pd.DataFrame(columns | {"verdict": verdict}, pd.Index(trials["parameter"].to_numpy(), name="parameter"))
    record = xr.DataTree(xr.Dataset(attrs=trials.attrs))
    return as_check(table, method, {"level": level, "trials": trials.sizes["trial"]}, record)
