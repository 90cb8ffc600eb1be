"""The MAD distance as a pyabc plug-in."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pyabc

from ..inference.estimator.mad import mad_distances, mad_scales


class MADDistance(pyabc.Distance):
    """d² = Σ over statistics of the mean over their elements of ((simulated − observed) / MAD)².

    The median absolute deviations come from pyabc's calibration sample, which is drawn from the prior. An
    element whose MAD is 0 is scaled by its mean absolute deviation. One that is NaN in the data is left out,
    and a simulation with NaN anywhere else is infinitely far away.

    Parameters
    ----------
    scales : dict, optional
        Each statistic's scales, if they are known. To resume a run with the distance unchanged, pass the
        `scales` attribute of its first part.
    """

    def __init__(self, scales: Mapping[str, Any] | None = None) -> None:
        self._given = scales is not None
        self.scales = {name: np.asarray(scale, float) for name, scale in (scales or {}).items()}
        if not all((scale > 0).all() for scale in self.scales.values()):
            raise ValueError(f"Every scale must be above 0, but they are {scales}.")

    def requires_calibration(self) -> bool:
        return not self._given

    def initialize(self, t: int, get_sample: Callable[[], Any], x_0: dict[str, Any], total_sims: int = 0) -> None:
        if not x_0 or not np.isfinite(as_rows([x_0], list(x_0))).any():
            raise ValueError(f"The observed statistics, {list(x_0)}, hold no number. Pass them to ABCSMC.new.")
        if self._given:
            return
        simulated = get_sample().all_sum_stats
        for name, observed in x_0.items():
            rows = as_rows(simulated, [name])
            if rows.shape[1] != np.size(observed):
                raise ValueError(f"{name} has {np.size(observed)} observed and {rows.shape[1]} simulated elements.")
            if np.isfinite(rows[:, np.isfinite(np.ravel(observed))]).all(axis=1).mean() <= 0.5:
                raise ValueError(f"The statistic {name} is NaN in most simulations. Leave it out, or narrow the prior.")
            self.scales[name] = mad_scales(rows).reshape(np.shape(observed))

    def __call__(self, x: dict[str, Any], x_0: dict[str, Any], t: int | None = None, par: Any = None) -> float:
        return float(self.of_rows(as_rows([x], list(x_0)), x_0)[0])

    def of_rows(self, rows: np.ndarray, x_0: Mapping[str, Any]) -> np.ndarray:
        """The distances of many simulations, whose statistics lie side by side in the order of `x_0`."""
        if unscaled := [name for name in x_0 if name not in self.scales]:
            raise ValueError(f"There are no scales for {unscaled}. Run the distance in an ABCSMC, or give scales.")
        scales = [np.broadcast_to(self.scales[name], np.shape(value)).ravel() for name, value in x_0.items()]
        return mad_distances(rows, as_rows([x_0], list(x_0))[0], np.concatenate(scales), list(map(len, scales)))


def as_rows(sum_stats: Sequence[Mapping[str, Any]], names: Sequence[str]) -> np.ndarray:
    """pyabc's dicts of statistics as a matrix."""
    if missing := [name for name in names if name not in sum_stats[0]]:
        raise ValueError(f"The data have the statistics {missing}, but the model gives {list(sum_stats[0])}.")
    return np.hstack([np.array([s[name] for s in sum_stats], float).reshape(len(sum_stats), -1) for name in names])
