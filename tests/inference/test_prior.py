import json

import numpy as np
import pyabc
import pytest
import scipy.stats

import motilefit as mf
from motilefit.inference.prior import prior_of, read_prior
from motilefit.inference.prior_record import recorded_marginals


class Triangle(pyabc.DistributionBase):
    def rvs(self):
        low, high = np.sort(np.random.uniform(size=2))  # noqa: NPY002
        return pyabc.Parameter(p_move=low, p_divide=high - low)

    def pdf(self, x):
        return 2.0 * (x["p_move"] >= 0 and x["p_divide"] >= 0 and x["p_move"] + x["p_divide"] <= 1)


def drawn(model, prior):
    return mf.reference_table(model, ["cell_count"], prior=prior, draws=1000, seed=1, progress=False).parameters


def test_a_prior_in_physical_units_replaces_only_its_own_parameter(scratch):
    lognormal = scipy.stats.lognorm(0.5, scale=200)
    for prior in ({"diffusivity": lognormal}, {"diffusivity": pyabc.RV("lognorm", 0.5, scale=200)}):
        parameters = drawn(scratch, prior)
        assert scipy.stats.kstest(parameters["diffusivity"], lognormal.cdf).pvalue > 1e-4
        assert scipy.stats.kstest(parameters["p_divide"], scipy.stats.uniform(0, 0.01).cdf).pvalue > 1e-4


def test_the_models_pyabc_prior_is_the_default(scratch):
    assert drawn(scratch, scratch.prior).identical(drawn(scratch, None))


def test_a_joint_prior_is_sampled_whole_and_within_a_small_box(scratch):
    prior, generator = prior_of(scratch, Triangle()), np.random.default_rng(1)
    assert scipy.stats.kstest(prior.sample(1000, generator)[:, 0], scipy.stats.beta(1, 2).cdf).pvalue > 1e-4
    np.testing.assert_allclose(prior.bounds, [[0, 1], [0, 1]], atol=0.05)
    corner = prior.within(np.array([[0.49, 0.51], [0.49, 0.51]])).sample(1000, generator)
    assert scipy.stats.kstest(corner[:, 0], scipy.stats.beta(1, 2, 0.49, 0.02).cdf).pvalue > 1e-4


@pytest.mark.parametrize(
    ("prior", "message"),
    [
        ({"p_move": (0, 1.5)}, "are probabilities"),
        ({"p_divide": (-0.01, 0.01)}, "are probabilities"),
        ({"diffusivity": (0, 5000)}, "shorter step"),
        ({"diffusivity": (500, 100)}, "low < high"),
        ({"diffusivity": (0, 500), "p_move": (0, 1)}, "twice"),
        ({"speed": (0, 1)}, "no parameter 'speed'"),
        ({"p_divide": 0}, "narrow range"),
        ({"p_move": scipy.stats.randint(0, 2)}, "continuous"),
    ],
)
def test_bad_priors_are_refused(scratch, prior, message):
    with pytest.raises(ValueError, match=message):
        drawn(scratch, prior)


@pytest.mark.parametrize(
    "marginal",
    [(2, 5), scipy.stats.lognorm(0.7, scale=300), scipy.stats.truncnorm(-1, np.inf, 3), scipy.stats.beta(b=2, a=9)],
)
def test_a_prior_is_recorded_as_data_and_comes_back(marginal):
    prior = read_prior({"a": marginal}, ["a"], {})
    again = read_prior(recorded_marginals(json.loads(json.dumps(prior.description))), ["a"], {})
    assert again.description == prior.description
    np.testing.assert_allclose(*(each.sample(20, np.random.default_rng(1)) for each in (prior, again)))


def test_a_distribution_of_ones_own_is_not_taken_for_scipys_of_that_name():
    class Ramp(scipy.stats.rv_continuous):
        def _pdf(self, x):
            return 2 * x

    assert recorded_marginals(read_prior({"a": Ramp(a=0, b=1, name="uniform")()}, ["a"], {}).description) is None


@pytest.mark.parametrize("frozen", [scipy.stats.loguniform(5, 2e5), scipy.stats.uniform(-1, 3)])
def test_the_quick_forms_of_a_prior_agree_with_scipy(frozen):
    (quick,), shares = read_prior({"a": frozen}, ["a"], {}).source.marginals, np.linspace(0.001, 0.999, 11)
    values = np.r_[-2, frozen.ppf(shares), 3e5]
    assert type(quick) is not type(frozen)
    for method, points in (("ppf", shares), ("cdf", values), ("pdf", values)):
        np.testing.assert_allclose(getattr(quick, method)(points), getattr(frozen, method)(points))
