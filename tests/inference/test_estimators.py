"""An estimator must never be surer than the statistics allow."""

import numpy as np
import pytest
import scipy.stats
from hypothesis import example, given, settings
from hypothesis import strategies as st

import motilefit as mf
from motilefit.inference.estimator.mixture import Mixture, first_outputs
from motilefit.inference.estimator.network import Networks

pytestmark = pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
QUIET = {"seed": 1, "progress": False}
SHARES = np.linspace(0.1, 0.9, 9)


@mf.statistic
def values(replicate):
    return replicate


class Plain(mf.Model):
    """A user's model, from a function of a generator and the parameters."""

    statistics = (values,)

    def __init__(self, function, **bounds):
        self.function, self.bounds = function, bounds

    def simulate(self, parameters, *, seed=None):
        return [np.atleast_1d(self.function(np.random.default_rng(seed), **parameters))]


def assert_keeps_its_prior(draws, truths):
    """`draws` are by (trial, draw), of a parameter that is uniform from 0 to 1."""
    low, high = np.quantile(draws, [0.05, 0.95], axis=1)
    # The SD of one width is 0.3 over the root of its draws. Trials share their table, so they are not independent.
    assert np.mean(high - low) > 0.9 - 4 * 0.3 / np.sqrt(draws.shape[1])
    assert abs(np.mean((low <= truths) & (truths <= high)) - 0.9) < 4 * np.sqrt(
        0.09 / len(draws) + 0.09 / draws.shape[1]
    )


@settings(max_examples=12)
@given(
    st.integers(0, 2**32),
    st.sampled_from([1000, 2000, 5000, 20_000]),
    st.sampled_from([1, 2, 10, 60]),
    st.sampled_from(["counts", "normal", "heavy tails", "no noise"]),
)
@example(1, 3000, 1, "counts")
@example(1, 1000, 60, "heavy tails")
def test_a_parameter_that_the_statistics_ignore_keeps_its_prior(seed, draws, size, kind):
    def simulate(random, seen, ignored):
        return {
            "counts": lambda: random.poisson(20 * seen, size),
            "normal": lambda: random.normal(seen, 0.2, size),
            "heavy tails": lambda: seen + 0.1 * random.standard_t(2, size),
            "no noise": lambda: seen ** np.linspace(1, 3, size),
        }[kind]()

    table = mf.reference_table(Plain(simulate, seen=(0, 1), ignored=(0, 1)), draws=draws, seed=seed, progress=False)
    trials = mf.checks.rehearse(table, trials=100, progress=False).sel(parameter="ignored")
    assert_keeps_its_prior(trials["draws"].to_numpy(), trials["truth"].to_numpy())


def test_counts_alone_leave_the_diffusivity_uninformed():
    model = mf.ExclusionProcess(replicates=3)
    table = mf.reference_table(model, ["cell_count"], draws=3000, **QUIET)
    with pytest.warns(mf.FitWarning, match=r"\(diffusivity\) is not informed"):
        table.posterior(model.simulate({"diffusivity": 500, "proliferation_rate": 0.06}, seed=2))


@pytest.fixture(scope="module")
def noise_free():
    deciles = scipy.stats.norm.ppf(SHARES)
    return Plain(lambda _, centre, width: centre + width * deciles, centre=(0, 10), width=(0.1, 6))


def test_data_that_a_noise_free_model_cannot_produce_get_no_false_precision(noise_free):
    table, skewed = mf.reference_table(noise_free, draws=4000, **QUIET), scipy.stats.gamma.ppf(SHARES, 3, scale=1.5)
    adjusted, raw = (table.posterior([skewed], adjustment=kind).posterior["centre"] for kind in ("bounded", None))
    assert adjusted.std() > 0.8 * raw.std()
    # These data do not say whether the centre is their mean or their median.
    low, high = (
        mf.fit(noise_free, [skewed], chains=2, particles=100, **QUIET).posterior["centre"].quantile([0.01, 0.99])
    )
    assert low < np.median(skewed) < skewed.mean() < high


def test_data_that_a_noise_free_model_can_produce_give_the_exact_answer(noise_free):
    observed = noise_free.simulate({"centre": 4, "width": 2})
    found = mf.reference_table(noise_free, draws=4000, **QUIET).posterior(observed).posterior
    assert abs(found["centre"] - 4).max() < 0.02


def test_one_wild_statistic_is_set_aside_and_the_others_still_inform():
    model = Plain(lambda random, location: random.normal(location, 0.1, 10), location=(0, 4))
    table, observed = mf.reference_table(model, draws=10_000, **QUIET), np.r_[np.full(9, 2.0), 30]
    found = table.posterior([observed]).posterior["location"]
    assert abs(found.mean() - 2) < 2 * found.std() < 3 * 0.1 / np.sqrt(9)


@pytest.fixture(scope="module")
def curved():
    """Each statistic mixes the parameters in a way that no straight line follows."""
    mixing = np.random.default_rng(0).normal(size=(4, 20))

    def simulate(random, ignored, **seen):
        return np.sin(2 * np.array([*seen.values()]) @ mixing) + 0.03 * random.normal(size=20)

    return mf.reference_table(Plain(simulate, **dict.fromkeys([*"abcd", "ignored"], (0, 1))), draws=6000, **QUIET)


def test_networks_are_sharper_than_a_local_regression_and_still_cover(curved):
    neural, local = (mf.checks.rehearse(curved, trials=400, progress=False, accept=accept) for accept in (None, 0.035))
    spreads = [trials["draws"].std("draw").mean("trial")[:4] for trials in (neural, local)]
    assert np.exp(np.log(spreads[0] / spreads[1]).mean()) < 0.8
    assert (abs(mf.checks.coverage(neural)["90%"] - 0.9) < 4 * np.sqrt(0.09 / 400 + 0.09 / 800)).all()
    assert_keeps_its_prior(*(neural[name].sel(parameter="ignored").to_numpy() for name in ("draws", "truth")))


def test_networks_are_not_asked_about_data_unlike_their_simulations(curved):
    odd = [np.random.default_rng(1).uniform(-1, 1, 20)]
    usual, local = (curved.posterior(odd, accept=accept).posterior for accept in (None, 200 / 6000))
    assert usual.equals(local)
    assert "lay beyond the simulations" in mf.methods(curved.posterior(odd))


def test_the_networks_gradient_is_that_of_the_mixtures_log_density():
    generator = np.random.default_rng(1)
    networks = Networks(1, 3, first_outputs(2), generator)
    networks.values = generator.normal(networks.values, 0.05)  # in double precision, and with a last layer
    networks.layers = networks._as_layers(networks.values)
    inputs, targets, slope = generator.normal(size=(1, 5, 3)), generator.normal(size=(1, 5, 2)), networks.values * 0
    networks._backward(inputs, targets, lambda out, y: Mixture(out).loss_gradient(y), networks._as_layers(slope))

    def loss_after(step):
        networks.values += step
        mixture = Mixture(networks(inputs))
        networks.values -= step
        densities = scipy.stats.logistic.pdf(targets, mixture.centre, 1 / mixture.sharpness)
        return -np.log((mixture.weight * densities).sum(axis=0)).sum()

    for step in generator.normal(0, 1e-6, (5, len(slope))):
        assert (loss_after(step) - loss_after(-step)) / 2 == pytest.approx(slope @ step, rel=1e-4)
