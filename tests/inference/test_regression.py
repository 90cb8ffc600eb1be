import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from motilefit.inference.estimator.adjustment import adjust_rows
from motilefit.inference.estimator.ridge import ridge


def test_held_out_predictions_are_those_of_refitting():
    generator = np.random.default_rng(1)
    x, weights = generator.normal(size=(30, 3)), generator.uniform(0.5, 2, 30)
    y = x @ [[1.0], [2.0], [3.0]] + 1e-3 * generator.normal(size=(30, 1))
    refitted = [ridge(*(np.delete(a, i, axis=0) for a in (x, y, weights))).predict(x[i]) for i in range(30)]
    np.testing.assert_allclose(ridge(x, y, weights).held_out, refitted, atol=3e-4)


def test_many_useless_statistics_do_not_narrow_the_posterior():
    generator = np.random.default_rng(1)
    theta, offsets, bounds = generator.random((200, 1)), generator.normal(size=(200, 100)), np.array([[0, 1]])
    bounded, plain = (adjust_rows(theta, offsets, np.ones(200), bounds, method) for method in ("bounded", "plain"))
    assert bounded.std() > 0.9 * theta.std() > 1.1 * plain.std()


@given(
    st.integers(0, 2**32),
    st.sampled_from([(0, 1), (0, np.inf), (-np.inf, 1)]),
    st.floats(-1e6, 1e6),
    st.sampled_from([0, 1e-3, 1]),
    st.integers(0, 4),
)
def test_adjusted_draws_stay_finite_and_in_bounds(seed, bounds, observed, noise, statistics):
    generator = np.random.default_rng(seed)
    theta = generator.random((60, 2))
    offsets = (theta[:, :1] + noise * generator.normal(size=(60, statistics))).round(seed % 3) - observed
    adjusted = adjust_rows(theta, offsets, generator.exponential(size=60), np.array([bounds] * 2), "bounded")
    assert np.isfinite(adjusted).all()
    assert bounds[0] <= adjusted.min() <= adjusted.max() <= bounds[1]
