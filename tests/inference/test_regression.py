import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from motilefit.inference.estimator.adjustment import adjust
from motilefit.inference.estimator.ridge import Ridge
from motilefit.inference.estimator.support import Support


@given(st.integers(0, 2**32), st.integers(1, 5), st.floats(0.01, 10))
def test_a_ridge_fit_is_the_textbook_one_at_its_penalty(seed, size, noise):
    generator = np.random.default_rng(seed)
    x, weights = generator.normal(3, 2, size=(30, size)), generator.dirichlet(np.full(30, 5))
    y = x @ generator.normal(size=(size, 1)) + noise * generator.normal(size=(30, 1))
    ridge = Ridge(x, weights)
    fit = ridge.fit(y)
    design = np.column_stack([np.ones(30), x])
    penalty = fit.penalty * np.diag([0, *(weights @ (x - weights @ x) ** 2)])
    hat = design @ np.linalg.solve(design.T * weights @ design + penalty, design.T * weights)
    np.testing.assert_allclose(fit.predict(x), hat @ y, atol=1e-7)
    np.testing.assert_allclose(ridge.leverage(fit)[:, 0], hat.diagonal(), atol=1e-7)
    np.testing.assert_allclose(fit.residual_variance, weights @ (y - hat @ y) ** 2, atol=1e-7)


def test_many_useless_statistics_do_not_narrow_the_posterior():
    generator, support = np.random.default_rng(1), Support(np.array([[0, 1]]))
    theta, offsets = generator.random((20, 200, 1)), generator.normal(size=(20, 200, 100))
    bounded, plain = (adjust(theta, offsets, np.ones((20, 200)), support, method) for method in ("bounded", "plain"))
    assert bounded.std(axis=1).mean() > 0.97 * theta.std(axis=1).mean() > 1.2 * plain.std(axis=1).mean()


@given(
    st.integers(0, 2**32),
    st.sampled_from([(0, 1), (0, np.inf), (-np.inf, 1)]),
    st.floats(-1e6, 1e6),
    st.sampled_from([0, 1e-3, 1]),
    st.integers(0, 4),
)
def test_adjusted_draws_stay_finite_and_in_bounds_whatever_is_adjusted_with_them(seed, bounds, observed, noise, size):
    generator, support = np.random.default_rng(seed), Support(np.array([bounds] * 2))
    theta, weights = generator.random((2, 60, 2)), generator.exponential(size=(2, 60))
    offsets = (theta[..., :1] + noise * generator.normal(size=(2, 60, size))).round(seed % 3) - observed
    adjusted = adjust(theta, offsets, weights, support, "bounded")
    assert np.isfinite(adjusted).all()
    assert bounds[0] <= adjusted.min() <= adjusted.max() <= bounds[1]
    np.testing.assert_allclose(adjust(theta[1:], offsets[1:], weights[1:], support, "bounded"), adjusted[1:], atol=1e-6)
