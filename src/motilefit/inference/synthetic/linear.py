"""The likelihood of the data, if the statistics are linear in some features of the parameters and have normal noise.

Whatever is not linear ends up in the noise. So a fit over a wide region is cautious, and it sharpens as the region
shrinks (García-Fernández et al. 2015).
"""

import numpy as np
from scipy.linalg import solve_triangular

from .discrepancy import discrepancy
from .scores import Normal

#: Statistics are left as they are within about this many SDs of the simulations' median, and compressed beyond.
_LINEAR_RANGE = 4.0
_MOST_UNDEFINED = 0.2
_RIDGE = 1e-3  # of each variance, which keeps near-duplicates among the statistics from dominating


class Linearisation:
    """A regression of simulated statistics on features, such as the parameters' normal scores.

    Attributes
    ----------
    residuals : array
        χ² is the squared length of ``residuals @ [1, *features]``. The `discrepancy` decides how the statistics are
        weighed against each other, but together they count as much as they would with no misfit. Otherwise a model
        that misses one thing would give up on all the others too.
    dilution : float
        The factor by which the misfit multiplies the noise's variance, on average. χ² over this gives intervals.
    """

    def __init__(self, features: np.ndarray, rows: np.ndarray, observed: np.ndarray) -> None:
        defined = np.isfinite(rows)
        simulated = defined.any(axis=1)
        self.columns = np.flatnonzero(np.isfinite(observed) & ((~defined[simulated]).mean(axis=0) < _MOST_UNDEFINED))
        kept = defined[:, self.columns].all(axis=1)
        if kept.sum() < 2 * (len(self.columns) + features.shape[1]) or not len(self.columns):
            raise ValueError(
                f"The statistics are defined in only {kept.sum():,} of {len(rows):,} simulations, which is too few. "
                "There may be too few cells or frames for this model."
            )
        self._set_scale(rows[kept])
        features, values = with_intercept(features[kept]), self.compressed(rows[kept])
        self.observed = self.compressed(observed)
        self.coefficients = np.linalg.lstsq(features, values)[0]
        self.noise = _covariance(values - features @ self.coefficients, features.shape[1])
        gap, slopes = self.observed - self.coefficients[0], self.coefficients[1:]
        self.discrepancy = discrepancy(gap, slopes, self.noise)
        total = self.discrepancy.added_to(self.noise)
        self.dilution = float(np.exp((np.linalg.slogdet(total)[1] - np.linalg.slogdet(self.noise)[1]) / len(gap)))
        self._root = np.linalg.cholesky(total / self.dilution)
        self._differences = np.vstack([-gap, slopes])
        self.residuals = self.whitened(self._differences)

    def _set_scale(self, rows: np.ndarray) -> None:
        """A statistic that never varies says nothing of the parameters, and is left out."""
        values = rows[:, self.columns]
        low, centre, high = np.quantile(values, [0.16, 0.5, 0.84], axis=0)
        spread = np.where(high > low, (high - low) / 2, values.std(axis=0))
        varies = spread > 1e-9 * abs(centre) + 1e-300
        self.columns = self.columns[varies]
        self._centre = centre[varies]
        self._unit = _LINEAR_RANGE * spread[varies]

    def compressed(self, rows: np.ndarray) -> np.ndarray:
        """The statistics in use, on a scale on which a few wild simulations cannot decide the regression."""
        return np.arcsinh((rows[..., self.columns] - self._centre) / self._unit)

    def whitened(self, differences: np.ndarray) -> np.ndarray:
        """Each row of compressed statistics as a column, in units in which the noise is standard normal."""
        return solve_triangular(self._root, differences.T, lower=True)

    def posterior(self, power: float = 1) -> Normal:
        """Of features that are normal scores, with the misfit allowed for and the likelihood raised to a power."""
        return Normal.given(self.residuals * np.sqrt(power / self.dilution))

    def trusting_posterior(self) -> Normal:
        """What `posterior` would be if the misfit were ignored."""
        return Normal.given(solve_triangular(np.linalg.cholesky(self.noise), self._differences.T, lower=True))

    def refitted(self, features: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The `residuals` of a regression on other simulations, measured against the same noise as these."""
        values = self.compressed(rows) - self.observed
        kept = np.isfinite(values).all(axis=1)
        return self.whitened(np.linalg.lstsq(with_intercept(features[kept]), values[kept])[0])

    @property
    def summaries(self) -> np.ndarray:
        """The combinations of the statistics, one for each feature, that hold all that they say of the features."""
        return solve_triangular(self._root.T, self.residuals[:, 1:])


def with_intercept(features: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(features)), features])


def _covariance(residuals: np.ndarray, terms: int) -> np.ndarray:
    """It is enlarged, since the inverse of an estimated covariance overstates the precision (Percival et al. 2014)."""
    freedom, size = len(residuals) - terms, residuals.shape[1]
    covariance = residuals.T @ residuals / freedom
    covariance += np.diag(_RIDGE * np.diag(covariance) + 1e-12)
    return covariance * (freedom / (freedom - size - 2)) ** 2
