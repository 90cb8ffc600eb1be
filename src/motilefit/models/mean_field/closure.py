"""How fast a wound closes. It is read from the curve itself, so that it holds even where the model misfits."""

import numpy as np
from numpy.polynomial import Polynomial
from scipy.special import log_ndtr, ndtri_exp

from ...data.curves.scales import CLOSED, median_slope
from .views import Draws
from .well import WellModel, first_below

#: The speed is taken until this share of the first width is left. The last of a wound closes unlike the rest.
_LEFT_OPEN = 0.4
_MOST_READINGS, _MOST_CORRELATION = 200, 0.6
_FEWEST_FOR_SCATTER = 5
_SPIKE = 4.0  # SDs
#: The kinds of curve that show closure, best first, and the sign of their change as the wound closes.
SHOWN_BY = {"width": -1, "relative_density": 1, "wound_confluence": 1}


def closure_speeds(model: WellModel, draws: Draws, generator: np.random.Generator) -> np.ndarray:
    """Draws of the slope of the width, in µm/h. Its error comes from its scatter or, with few readings, the noise.

    It is NaN for a well with no wound.
    Without a width, the closed share of the wound is taken to be its relative density or its confluence.
    """
    if (kind := next((kind for kind in SHOWN_BY if kind in model.kinds), None)) is None:
        return np.full(len(draws["proliferation_rate"]), np.nan)
    measure = model.image.measures[kind]
    time, values = model.well.series(measure)
    closed = np.r_[0, SHOWN_BY[kind] * model.scales[measure].scaled(values[1:])]
    last = first_below(1 - closed, _LEFT_OPEN) or len(time) - 1
    if last > 1 and closed[last] > 1 - CLOSED:  # a closed wound may have been so for a while
        last -= 1
    kept = np.unique(np.linspace(0, last, _MOST_READINGS).round().astype(np.int64))
    time, closed = time[kept], closed[kept]

    # Least squares, once any spikes have been drawn in to a line that they do not move.
    line = median_slope(time, closed) * time
    residuals = closed - line - np.median(closed - line)
    limit = _SPIKE * np.quantile(abs(residuals), 0.68)
    closed = line + np.clip(residuals, -limit, limit)
    slope = Polynomial.fit(time, closed, 1).deriv()(0)
    variance = draws[f"{kind}_noise"] ** 2
    if len(time) >= _FEWEST_FOR_SCATTER:
        variance = np.full_like(variance, _scatter(time, closed))
    error = np.sqrt(variance / ((time - time.mean()) ** 2).sum() + 1e-12)
    # A normal distribution, cut at 0.
    speeds = slope - error * ndtri_exp(log_ndtr(slope / error) - generator.exponential(size=len(error)))
    return np.asarray(np.maximum(speeds, 1e-9) * model.image.starting_width(draws))


def _scatter(time: np.ndarray, closed: np.ndarray) -> float:
    """The variance of independent errors that would move a slope as far as a curve's do, which follow one another.

    A steady change of pace is no error, so a parabola is taken out.
    """
    residuals = closed - Polynomial.fit(time, closed, 2)(time)
    agreement = np.sign(residuals[1:] * residuals[:-1]).mean()
    correlation = np.clip(np.sin(np.pi / 2 * agreement), 0, _MOST_CORRELATION)
    variance = np.quantile(abs(residuals), 0.68) ** 2 * len(residuals) / (len(residuals) - 3)
    return float(variance * (1 + correlation) / (1 - correlation))
