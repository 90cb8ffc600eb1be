"""Regression adjustment: move each accepted draw to where it would be, had it matched the data exactly.

Arrays are by (sample, draw, ...), so that several chains or data sets are adjusted together.
"""

import numpy as np

from .learning import LearnedSummaries, learn_offsets
from .ridge import Ridge
from .support import Support

METHODS = ("bounded", "plain", None)
_ROWS_A_TERM = 4
_MOST_RESCALING = 3.0  # in log variance, each round
#: Summaries that vary by less than this share of their error would move no draw by much, and are left out.
_FAINT = 0.1


def require_method(method: str | None) -> None:
    if method not in METHODS:
        raise ValueError(f"The adjustment is {method!r}, but it must be one of {METHODS}.")


def adjust(
    theta: np.ndarray,
    offsets: np.ndarray,
    weights: np.ndarray,
    support: Support,
    method: str | None,
    learned: LearnedSummaries | None = None,
) -> np.ndarray:
    """`offsets` holds each draw's statistics less the observed ones, or its summaries if they were `learned`."""
    if method is None or offsets.shape[-1] == 0:
        return theta
    if method == "plain":
        return _plain(theta, offsets, weights)
    folded = support.fold(theta)
    if learned is None:
        learned, offsets = learn_offsets(folded, offsets, np.zeros_like(offsets[:, 0]), weights)
    centre, residuals = _carry_to_data(folded.mT, *_terms(offsets, weights), weights)
    adjusted = support.unfold((centre + residuals * learned.optimism[..., None]).mT)
    # In these cases a regression could only feign precision.
    extrapolates = _far_outside(offsets) | learned.guessed
    return np.where(extrapolates[:, None, None], theta, support.keep_allowed(adjusted, theta))


def _plain(theta: np.ndarray, offsets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """θ − βᵀ(s − observed) by least squares, as in Beaumont et al. (2002). It may leave the prior."""
    ridge = Ridge(offsets, weights)
    return theta - offsets @ ridge.least_squares(theta)


def _far_outside(offsets: np.ndarray) -> np.ndarray:
    """Whether the data lie beyond the draws by over half of the draws' own extent."""
    lowest, highest = offsets.min(axis=1), offsets.max(axis=1)
    gap, extent = abs(np.clip(0, lowest, highest)), highest - lowest
    return np.asarray(((gap > extent / 2) & (extent > _FAINT)).any(axis=1))


def _terms(offsets: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The terms for the variance and for the mean, which are all 0 at the data."""
    offsets = _from_the_edge(offsets)
    shares = weights[:, None] / weights.sum(axis=1)[:, None, None]
    centred = offsets - shares @ offsets
    variances, axes = np.linalg.eigh((centred.mT * shares) @ centred)
    linear = _from_the_edge(offsets @ axes / np.sqrt(np.where(variances > _FAINT**2, variances, np.inf))[:, None])
    # Where the regression is imperfect it is worst far from the data, and that must not widen the posterior.
    spread = np.concatenate([linear, (linear**2).sum(axis=2, keepdims=True)], axis=2)
    first, second = np.triu_indices(linear.shape[2])
    if len(first) * _ROWS_A_TERM > linear.shape[1]:
        return spread, linear
    return spread, np.concatenate([linear, linear[..., first] * linear[..., second]], axis=2)


def _from_the_edge(offsets: np.ndarray) -> np.ndarray:
    """Nothing is known beyond the simulations, so data just outside are treated as lying at their edge."""
    return offsets - np.clip(0, offsets.min(axis=1, keepdims=True), offsets.max(axis=1, keepdims=True))


def _carry_to_data(
    values: np.ndarray, spread_terms: np.ndarray, terms: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean at the data, and each draw's residual scaled to the spread there (Blum & François 2010).

    `values` are by (sample, parameter, draw). Their mean and their log variance are fitted in turn.
    """
    values, terms, spread_terms, weights = values[..., None], terms[:, None], spread_terms[:, None], weights[:, None]
    centre, residuals = _fit_mean(values, terms, weights)
    of_spread = Ridge(spread_terms, weights)
    variance = of_spread.weights[..., None, :] @ residuals**2
    log_variance = np.broadcast_to(np.log(variance + 1e-200), values.shape)
    for round_ in range(4):  # Fisher scoring
        spread = of_spread.fit(log_variance + residuals**2 / np.exp(log_variance) - 1)
        log_variance = log_variance + np.clip(
            spread.predict(spread_terms) - log_variance, -_MOST_RESCALING, _MOST_RESCALING
        )
        if round_ == 1:
            precision = np.exp(log_variance.min(axis=2, keepdims=True) - log_variance)[..., 0]
            centre, residuals = _fit_mean(values, terms, weights * precision)
    lowest, highest = log_variance.min(axis=2, keepdims=True), log_variance.max(axis=2, keepdims=True)
    rescaling = np.exp((np.clip(spread.intercept, lowest, highest) - log_variance) / 2)
    return centre[..., 0], (residuals * rescaling)[..., 0]


def _fit_mean(values: np.ndarray, terms: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The residuals are studentised, so that fitting more terms cannot make the posterior look narrower."""
    ridge = Ridge(terms, weights)
    fit = ridge.fit(values)
    return fit.intercept, (values - fit.predict(terms)) / np.sqrt(np.maximum(1 - ridge.leverage(fit), 1e-3))
