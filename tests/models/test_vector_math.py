import numba
import numpy as np
import pytest
import scipy.stats

from motilefit.models import vector_math
from motilefit.models.walks.steering import stable

WORDS = np.random.default_rng(1).bit_generator.random_raw(200_000)


def each(function, values):
    return numba.njit(lambda values: [function(value) for value in values])(values)


@numba.njit
def stable_sizes(alpha, words):
    return np.array([stable(np.float32(alpha), word) for word in words])


def test_the_polynomials_match_numpy():
    x = np.linspace(-3, 3, 5001, dtype=np.float32)
    angle, positive = 2 * np.pi * x.astype(float), np.exp(20 * x)
    np.testing.assert_allclose(each(vector_math.sin_cos, x), np.c_[np.sin(angle), np.cos(angle)], atol=2e-6)
    np.testing.assert_allclose(each(vector_math.log, positive), np.log(positive.astype(float)), rtol=3e-7, atol=1e-7)
    np.testing.assert_allclose(each(vector_math.exp, x), np.exp(x.astype(float)), rtol=5e-7)


def test_normal_pairs_are_normal_and_uncorrelated():
    pairs = np.array(each(vector_math.normals, WORDS))
    assert scipy.stats.kstest(pairs.ravel(), "norm").pvalue > 1e-4
    assert abs(np.corrcoef(pairs.T**2)[0, 1]) < 4 / np.sqrt(len(pairs))


@pytest.mark.parametrize("alpha", [0.5, 1.0, 1.26, 1.98, 2.0])
def test_levy_draws_follow_scipys_stable_law(alpha):
    shares = np.array([0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99])
    found = 2 * scipy.stats.levy_stable.cdf(np.quantile(stable_sizes(alpha, WORDS), shares), alpha, 0) - 1
    assert (abs(found - shares) < 4 * np.sqrt(shares * (1 - shares) / len(WORDS))).all()
