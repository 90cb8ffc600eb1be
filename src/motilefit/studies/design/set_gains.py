"""The information gain of many sets of statistics from one table. Parameters are on the `PriorScale`."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..._jit import kernel
from ...inference.entropy import entropy, entropy_if_independent, entropy_of_ranks
from ...inference.estimator.interface import Simulations
from ...inference.estimator.mad import mad_units
from ...inference.estimator.rejection import Rejection
from ...inference.estimator.support import Support
from ...inference.information import PriorScale


class SetGains:
    """A table, and simulated data sets whose posteriors are to be measured."""

    def __init__(
        self, scale: PriorScale, theta: np.ndarray, values: np.ndarray, data: np.ndarray, sizes: Sequence[int]
    ) -> None:
        self.shares, self.log_density = scale.shares(theta), scale.log_density(theta)
        self.values, self.data, self.sizes = values, data, sizes
        self.undefined = np.ascontiguousarray(~np.isfinite(values).T)
        self.support = Support(np.tile([0.0, 1.0], (theta.shape[1], 1)))

    def __call__(self, members: np.ndarray, keep: int, adjustment: str | None) -> np.ndarray:
        """For each data set, the joint gain and then each parameter's. They are NaN if too few draws are defined."""
        columns = np.flatnonzero(np.repeat(members, self.sizes) & np.isfinite(self.data).all(axis=0))
        rows, parameters = np.flatnonzero(~self.undefined[columns].any(axis=0)), self.shares.shape[1]
        # Least squares on so many values would fit the noise, and gain without end.
        if not len(columns) or len(rows) < keep or (adjustment == "plain" and 2 * len(columns) > keep):
            return np.full((len(self.data), 1 + parameters), np.nan)
        # The paper's distance over a long statistic favours the parameters at which it is least noisy, and that
        # narrow but misplaced posterior would pass for information. So it is used only with the paper's adjustments.
        units = None if adjustment == "bounded" else self._mad_units[columns]
        simulations = Simulations(self.shares, self.values, rows, columns, self.support)
        found = Rejection(simulations, keep, adjustment=adjustment, units=units).draws(self.data[:, columns])
        shares = 1 - abs(1 - found.theta[:, 0] % 2)  # a draw that least squares took out of the prior is reflected
        gains = _gains(np.ascontiguousarray(shares.mT), entropy_if_independent(parameters, keep))
        gains[:, 0] -= self.log_density[found.rows[:, 0]].mean(axis=1)
        return gains

    @cached_property
    def _mad_units(self) -> np.ndarray:
        return mad_units(self.values, np.arange(self.values.shape[1]), self.sizes)


@kernel
def _gains(draws: np.ndarray, if_independent: float) -> np.ndarray:
    """From distinct draws by (data set, parameter, draw), as `inference.information.gains` does from any."""
    data_sets, parameters, count = draws.shape
    result, weights = np.zeros((data_sets, 1 + parameters)), np.ones(count)
    for number in range(data_sets):
        for parameter in range(parameters):
            result[number, 1 + parameter] = -entropy(draws[number, parameter], weights)
            result[number, 0] += result[number, 1 + parameter]
        if parameters > 1:
            result[number, 0] += if_independent - entropy_of_ranks(draws[number], weights)
    return result
