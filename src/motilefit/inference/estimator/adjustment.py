"""Regression adjustment: move each accepted draw to where it would be, had it matched the data exactly."""

import numpy as np

from .learning import learn_summaries
from .ridge import Ridge, ridge

METHODS = ("bounded", "plain", None)
_ROWS_A_TERM = 4
_MOST_RESCALING = 3.0  # in log variance, each round


def require_method(method: str | None) -> None:
    if method not in METHODS:
        raise ValueError(f"The adjustment is {method!r}, but it must be one of {METHODS}.")


def adjust_rows(
    theta: np.ndarray, offsets: np.ndarray, weights: np.ndarray, bounds: np.ndarray, method: str | None
) -> np.ndarray:
    """`offsets` holds each draw's statistics less the observed ones."""
    if method is None or offsets.shape[1] == 0:
        return theta
    if method == "plain":
        return _plain(theta, offsets, weights)
    if offsets.shape[1] > theta.shape[1]:
        summaries = learn_summaries(theta, offsets, weights)
        offsets = summaries.held_out - summaries(np.zeros(offsets.shape[1]))
    if _far_outside(offsets):
        return theta
    terms = _terms(offsets, weights)
    columns = zip(theta.T, bounds, strict=True)
    return np.column_stack([_unfold(_shift(_fold(x, *b), *terms, weights), *b) for x, b in columns])


def keep_possible(adjusted: np.ndarray, theta: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Undo the adjustment of draws that it carried across a constraint other than the bounds."""
    return np.where(allowed[:, None], adjusted, theta)


def _plain(theta: np.ndarray, offsets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """θ − βᵀ(s − observed) by least squares, as in Beaumont et al. (2002). It may leave the prior."""
    root = np.sqrt(weights / weights.sum())[:, None]
    varying = offsets[:, np.ptp(offsets, axis=0) > 0]
    scaled = varying / varying.std(axis=0)
    centred = scaled - np.average(scaled, axis=0, weights=weights)
    return theta - scaled @ np.linalg.lstsq(centred * root, theta * root, rcond=1e-10)[0]


def _far_outside(offsets: np.ndarray) -> bool:
    """Whether the data lie so far beyond the draws that a regression could only feign precision."""
    gap, extent = abs(np.clip(0, offsets.min(axis=0), offsets.max(axis=0))), np.ptp(offsets, axis=0)
    return bool(((gap > extent / 2) & (extent > 0)).any())


def _terms(offsets: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The terms for the variance and for the mean, which are all 0 at the data."""
    # Nothing is known beyond the simulations, so data just outside are treated as lying at their edge.
    offsets = offsets - np.clip(0, offsets.min(axis=0), offsets.max(axis=0))
    centre = np.average(offsets, axis=0, weights=weights)
    spreads, axes = np.linalg.eigh(np.atleast_2d(np.cov(offsets.T, aweights=weights, bias=True)))
    varies = spreads > 1e-10 * spreads.max() + 1e-24 * (centre @ centre)
    linear = offsets @ axes[:, varies] / np.sqrt(spreads[varies])
    linear -= np.clip(0, linear.min(axis=0), linear.max(axis=0))
    # Where the regression is imperfect it is worst far from the data, and that must not widen the posterior.
    spread = np.column_stack([linear, (linear**2).sum(axis=1)])
    first, second = np.triu_indices(linear.shape[1])
    if len(first) * _ROWS_A_TERM > len(linear):
        return spread, linear
    return spread, np.hstack([linear, linear[:, first] * linear[:, second]])


def _shift(values: np.ndarray, spread_terms: np.ndarray, terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Fit the mean and the log variance in turn, then carry each residual to the data (Blum & François 2010).

    The residuals are studentised, so that fitting more terms cannot make the posterior look narrower.
    """
    target = values[:, None]
    mean = ridge(terms, target, weights)
    residuals = _studentised(mean, terms, target)
    if (variance := np.average(residuals[:, 0] ** 2, weights=weights)) <= 1e-24 * values.var():
        return np.full(len(values), mean.predict(np.zeros(terms.shape[1]))[0])
    log_variance = np.full(target.shape, np.log(variance))
    for round_ in range(4):  # Fisher scoring
        spread = ridge(spread_terms, log_variance + residuals**2 / np.exp(log_variance) - 1, weights)
        log_variance = np.clip(
            spread.predict(spread_terms), log_variance - _MOST_RESCALING, log_variance + _MOST_RESCALING
        )
        if round_ in (1, 2):
            mean = ridge(terms, target, weights * np.exp(log_variance.min() - log_variance[:, 0]))
            residuals = _studentised(mean, terms, target)
    at_data = np.clip(spread.predict(np.zeros(spread_terms.shape[1])), log_variance.min(), log_variance.max())
    return (mean.predict(np.zeros(terms.shape[1])) + residuals * np.exp((at_data - log_variance) / 2))[:, 0]


def _studentised(mean: Ridge, terms: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Fitted residuals are too small by the factor by which held-out ones are too large."""
    fitted, held_out = target - mean.predict(terms), target - mean.held_out
    return np.copysign(np.sqrt(abs(fitted * held_out)), fitted)


def _fold(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Map to a scale from which `_unfold` cannot leave the bounds.

    Roots rather than logarithms: a rate near 0 is known about as well as a Poisson count, whose root has a
    steady variance, and draws close to a bound do not become outliers.
    """
    if np.isfinite(low) and np.isfinite(high):
        return np.arcsin(np.sqrt(np.clip((values - low) / (high - low), 0, 1)))
    if np.isfinite(low) or np.isfinite(high):
        return np.sqrt(abs(values - (low if np.isfinite(low) else high)))
    return values


def _unfold(values: np.ndarray, low: float, high: float) -> np.ndarray:
    if np.isfinite(low) and np.isfinite(high):
        return np.minimum(low + (high - low) * np.sin(values) ** 2, high)
    if np.isfinite(low) or np.isfinite(high):
        return low + values**2 if np.isfinite(low) else high - values**2
    return values
