"""How far a model falls short of the data, on a scale on which wrong models can be compared."""

import numpy as np

from ...running.seeds import Streams

_BEST_SHARE = 0.02
_LEAST_ERROR = 0.01  # so that one statistic which is matched exactly cannot outweigh the rest
_RESAMPLES = 100


def misfit(simulated: np.ndarray, observed: np.ndarray) -> tuple[float, float]:
    """The typical relative error of the statistics, in the 2% of a model's simulations that are most like the data.

    It is a geometric mean, so the ratio of two models' misfits does not depend on how any statistic is scaled, and a
    few that are missed by far do not decide it.

    Returns
    -------
    The misfit, which is infinite if the statistics are hardly ever defined, and its Monte Carlo error.
    """
    known = np.isfinite(observed)
    errors = (simulated[:, known] - observed[known]) / np.where(observed[known] == 0, 1, observed[known])
    scores = np.log(np.hypot(errors, _LEAST_ERROR)).mean(axis=1)
    scores[np.isnan(scores)] = np.inf
    samples = np.vstack([scores, Streams(0).generator().choice(scores, (_RESAMPLES, len(scores)))])
    found, *resampled = np.exp(np.sort(samples)[:, : round(_BEST_SHARE * len(scores))].mean(axis=1))
    return float(found), float(np.std(resampled)) if np.isfinite(resampled).all() else np.nan
