import numpy as np
import scipy.stats

from motilefit.inference.tempering import temper


def test_a_narrow_normal_posterior_is_found():
    precision = np.array([[400.0, 380, 0], [380, 400, 0], [0, 0, 0]])
    peak, covariance = np.array([2.0, -1, 0]), np.linalg.inv(precision + np.eye(3))

    def log_likelihood(scores):
        return -(((scores - peak) @ precision) * (scores - peak)).sum(axis=1) / 2

    scores, _ = temper(log_likelihood, 3, 4, 250, 100_000, np.random.default_rng(1))
    white = np.linalg.solve(np.linalg.cholesky(covariance), (scores.reshape(-1, 3) - covariance @ precision @ peak).T)
    # The 1,000 draws are worth at least 500.
    assert abs(white.mean(axis=1)).max() < 4 / np.sqrt(500)
    assert abs(white.std(axis=1) - 1).max() < 4 / np.sqrt(2 * 500)


def test_a_curved_ridge_is_followed_from_end_to_end():
    def log_likelihood(scores):
        return -(((scores[:, 1] - scores[:, 0] ** 2 / 2 + 0.5) / 0.1) ** 2) / 2

    grid = np.linspace(-5, 5, 2001)
    density = scipy.stats.norm.pdf(grid) * scipy.stats.norm.pdf(grid**2 / 2 - 0.5, scale=np.hypot(1, 0.1))
    scores, _ = temper(log_likelihood, 2, 4, 250, 100_000, np.random.default_rng(1))
    shares = np.interp(scores[..., 0].ravel(), grid, density.cumsum() / density.sum())
    assert scipy.stats.kstest(shares, "uniform").statistic < 2 / np.sqrt(300)
