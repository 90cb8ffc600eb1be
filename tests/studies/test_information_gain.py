import math

import numpy as np
import pyabc
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from support.closed_forms import CLOSED_FORMS, joint, tilted
from support.shared import parker_observed

import motilefit as mf

UNIT = {"a": (0, 1), "b": (0, 1)}


@pytest.mark.parametrize("name", CLOSED_FORMS)
def test_closed_forms(name):
    columns, exact = CLOSED_FORMS[name](np.random.default_rng(1), 8000)
    assert joint(columns)["gain"] == pytest.approx(exact, abs=0.1)


def test_each_parameter_has_its_own_gain_under_an_unbounded_prior():
    random = np.random.default_rng(1)
    draws = {"a": random.normal(1, 0.1, 4000), "b": random.lognormal(0, 1, 4000)}
    found = mf.information_gain(draws, {"a": scipy.stats.norm(), "b": scipy.stats.lognorm(1)})["gain"]
    exact = math.log(10) + (0.1**2 + 1) / 2 - 0.5
    np.testing.assert_allclose(found[["joint", "a", "b"]], [exact, exact, 0], atol=0.1)


def test_a_joint_prior_that_is_not_normalised():
    class Triangle(pyabc.DistributionBase):
        def rvs(self):
            a, b = sorted(np.random.random(2))  # noqa: NPY002
            return pyabc.Parameter(a=a, b=b)

        def pdf(self, x):
            return 7.0 * (0 <= x["a"] <= x["b"] <= 1)

    a, b = np.random.default_rng(1).uniform([0.2, 0.6], [0.3, 0.8], (4000, 2)).T
    found = mf.information_gain({"a": a, "b": b}, Triangle())["gain"]
    np.testing.assert_allclose(found, np.log([0.5 / 0.02, 10 / 1.5, 5 / 1.4]), atol=0.1)


def test_repeated_draws_are_not_taken_for_spikes():
    random = np.random.default_rng(1)
    columns, exact = tilted(random, 2, 4000)
    assert joint(columns.repeat(random.geometric(0.2, 4000), axis=1))["gain"] == pytest.approx(exact, abs=0.1)


def test_the_standard_error_is_the_scatter_between_samples():
    random = np.random.default_rng(1)
    gains, errors = np.array([joint(tilted(random, 2, 1000)[0]) for _ in range(50)]).T
    assert errors.mean() == pytest.approx(gains.std(), rel=4 / math.sqrt(2 * 50))


def test_the_grid_is_right_for_a_broad_posterior_and_low_for_a_thin_one():
    random = np.random.default_rng(1)
    columns, exact = tilted(random, 2, 8000, correlation=0, sd=0.08)
    assert joint(columns, method="grid")["gain"] == pytest.approx(exact, abs=0.1)
    columns, exact = tilted(random, 2, 8000, correlation=0.99)
    assert joint(columns, method="grid")["gain"] < exact - 0.5


@given(st.floats(-1e3, 1e3), st.floats(1e-3, 1e6), st.integers(0, 99))
def test_units_do_not_matter(shift, scale, seed):
    (a, b), _ = tilted(np.random.default_rng(seed), 2, 200)
    moved = mf.information_gain({"a": shift + scale * a, "b": b}, UNIT | {"a": (shift, shift + scale)})
    np.testing.assert_allclose(moved, mf.information_gain({"a": a, "b": b}, UNIT), atol=1e-3)


@pytest.mark.arviz
def test_a_result_remembers_its_prior(scratch, observed):
    prior = {"diffusivity": scipy.stats.lognorm(0.4, scale=500)}
    table = mf.reference_table(scratch, ["cell_count", "displacement"], draws=4000, prior=prior, seed=1)
    posterior = table.posterior(observed)
    stated = mf.information_gain(posterior, prior | {"p_divide": (0, 0.01)})
    assert mf.information_gain(posterior).equals(stated)
    assert mf.information_gain(posterior, scratch).loc["p_move", "gain"] > stated.loc["p_move", "gain"] + 0.3


@pytest.mark.parametrize(
    ("draws", "options", "message"),
    [
        ({"a": np.linspace(0, 2, 99)}, {"prior": {"a": (0, 1)}}, "outside the prior"),
        ({"a": np.tile([0.1, 0.2], 99)}, {"prior": {"a": (0, 1)}}, "2 distinct draws"),
        ({"a": np.linspace(0, 1, 99)}, {"prior": UNIT}, "no draws of b"),
        ({"a": np.linspace(0, 1, 99)}, {}, "what their prior was"),
        (dict.fromkeys("abc", 0), {"prior": UNIT | {"c": (0, 1)}, "method": "grid"}, "one or two parameters"),
    ],
)
def test_bad_input(draws, options, message):
    with pytest.raises(ValueError, match=message):
        mf.information_gain(draws, **options)


@pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
@pytest.mark.parametrize("method", ["neighbours", "grid"])
def test_the_gains_recomputed_from_the_papers_tables(shared, table, method):
    for name, low, high in (("cell_count", 2.5, 2.6), ("displacement", 2.8, 3.1), ("pair_counts", 3.4, 3.7)):
        posterior = table.posterior(parker_observed(), [name], learn=False, adjustment=None, accept=0.01, chains=1)
        assert low - 0.3 < mf.information_gain(posterior, method=method).loc["joint", "gain"] < high + 0.3
