"""Our plug-ins inside a stock ABCSMC, together and one at a time."""

import numpy as np
import pandas as pd
import pyabc
import pytest
from support import toys
from support.paragraphs import checked_paragraph

import motilefit as mf
from motilefit.abc.internals import start_in_memory
from motilefit.abc.proposals import FromPopulation
from motilefit.inference.prior import read_prior


def run(model, observed, sampler, generations=4, *, particles=200, prior=None, statistics=None, **parts):
    adapter = mf.abc.Model(model, statistics, progress=False)
    parts = {"distance_function": mf.abc.MADDistance()} | parts
    abc = pyabc.ABCSMC(adapter, prior or model.prior, population_size=particles, sampler=sampler, **parts)
    abc.new("sqlite://", adapter.summarise(observed))
    return abc.run(max_nr_populations=generations)


def batches(**options):
    return mf.abc.BatchSampler(**{"seed": 1, "progress": False} | options)


def assert_exact(history, prior, value):
    particles, weights = mf.abc.adjust(history, prior)
    draws = np.random.default_rng(1).choice(particles["location"], 20_000, p=weights)
    toys.assert_follows(draws, toys.exact_posterior(value), 1 / (weights**2).sum())


@pytest.mark.parametrize(
    "parts",
    [
        dict,
        lambda: {"distance_function": pyabc.AdaptivePNormDistance()},
        lambda: {"transitions": pyabc.LocalTransition()},
        lambda: {"acceptor": pyabc.UniformAcceptor(use_complete_history=True)},
    ],
    ids=["batched", "adaptive distance", "other transition", "other acceptor"],
)
def test_runs_find_the_exact_posterior_and_repeat_from_the_seed(parts):
    model, before = toys.Gaussian(), np.random.get_state()[1].copy()  # noqa: NPY002
    one, again = (run(model, toys.seen(2), batches(), 3, **parts()) for _ in range(2))
    assert_exact(one, model.prior, 2)
    pd.testing.assert_frame_equal(one.get_distribution()[0], again.get_distribution()[0])
    np.testing.assert_equal(np.random.get_state()[1], before)  # noqa: NPY002


@pytest.mark.parametrize("stop", [{"max_nr_populations": 3}, {"min_eps_diff": 0.2}, {"max_total_nr_simulations": 600}])
def test_a_run_in_memory_equals_one_in_pyabcs_database(scratch, observed, stop):
    adapter = mf.abc.Model(scratch, ["cell_count", "displacement"], progress=False)
    stored, in_memory = (
        pyabc.ABCSMC(adapter, scratch.prior, mf.abc.MADDistance(), 40, sampler=batches()) for _ in "ab"
    )
    stored.new("sqlite://", adapter.summarise(observed))
    start_in_memory(in_memory, adapter.summarise(observed))
    theirs, ours = stored.run(**stop), in_memory.run(**stop)
    assert (ours.max_t, ours.total_nr_simulations) == (theirs.max_t, theirs.total_nr_simulations)
    for found, expected in zip(ours.get_distribution(0, ours.max_t), theirs.get_distribution(), strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-9)


def test_batch_weights_equal_pyabcs():
    generator, names = np.random.default_rng(1), ["b", "a"]
    prior = pyabc.Distribution(a=pyabc.RV("norm", 0, 2), b=pyabc.RV("uniform", -9, 18))
    transition = pyabc.MultivariateNormalTransition()
    transition.fit(pd.DataFrame(generator.normal(size=(50, 2)) @ [[1, 1], [0, 0.3]], columns=["a", "b"]), np.r_[1:51.0])
    proposal = FromPopulation.of_transition(read_prior(prior, names, {}), transition, names)
    theta = proposal.draw(20, generator)
    points = [pyabc.Parameter(dict(zip(names, row, strict=True))) for row in theta]
    theirs = np.array([prior.pdf(point) / transition.pdf(point) for point in points])
    np.testing.assert_allclose(proposal.weights(theta), theirs / theirs.mean(), rtol=1e-10)


def test_workers_do_not_change_the_result(scratch, observed):
    one, two = (run(scratch, observed, batches(workers=n), 2, particles=50).get_distribution() for n in (1, 2))
    np.testing.assert_array_equal(one[0], two[0])
    np.testing.assert_array_equal(one[1], two[1])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_workers_simulate_independently(scratch, observed):
    same = pyabc.Distribution(p_move=pyabc.RV("uniform", 0.5, 1e-12), p_divide=pyabc.RV("uniform", 0.005, 1e-12))
    sampler = pyabc.MulticoreEvalParallelSampler(n_procs=2)
    history = run(scratch, observed, sampler, 1, particles=100, prior=same, statistics=["gyration"])
    assert len({values["gyration"] for values in history.get_weighted_sum_stats()[1]}) == 100


def test_the_budget_stops_a_generation_that_would_never_end():
    model, sampler = toys.Gaussian(), batches(max_simulations=3000)
    history = run(model, toys.seen(2), sampler, particles=50, eps=pyabc.ListEpsilon([5, 1e-9, 1e-9, 1e-9]))
    assert (history.max_t, sampler.simulations) == (0, 3000)


def test_the_sampler_the_distance_and_the_adjustment_work_with_a_plain_pyabc_model():
    def model(parameters):
        return {"y": parameters["location"] + toys.NOISE * np.random.normal()}  # noqa: NPY002

    prior = pyabc.Distribution(location=pyabc.RV("uniform", 0, 4))
    abc = pyabc.ABCSMC(model, prior, mf.abc.MADDistance(), population_size=300, sampler=batches())
    abc.new("sqlite://", {"y": 0.02})
    history = abc.run(max_nr_populations=4)
    assert_exact(history, prior, 0.02)
    assert mf.abc.adjust(history, prior)[0]["location"].min() >= 0
    theta, weights = history.get_distribution()
    offsets = np.array([values["y"] for values in history.get_weighted_sum_stats()[1]]) - 0.02
    slope = np.polyfit(offsets, theta["location"], 1, w=np.sqrt(weights))[0]
    plain, _ = mf.abc.adjust(history, method="plain")
    np.testing.assert_allclose(plain["location"], theta["location"] - slope * offsets, atol=1e-10)
    with pytest.raises(ValueError, match="does not store its prior"):
        mf.abc.adjust(history)


@pytest.mark.arviz
def test_runs_in_physical_units_become_chains(scratch, observed):
    prior = pyabc.Distribution(diffusivity=pyabc.RV("uniform", 0, 1500), p_divide=pyabc.RV("uniform", 0, 0.01))
    names = ["cell_count", "displacement"]
    runs = [run(scratch, observed, batches(seed=s), 3, particles=100, prior=prior, statistics=names) for s in (1, 2)]
    whole = mf.abc.posterior(runs, mf.abc.Model(scratch, names), prior=prior, seed=1)
    assert "in 2 runs of pyABC" in checked_paragraph(whole)
    result = whole.posterior
    assert result.sizes["chain"] == 2
    assert abs(result["p_move"].mean() - 0.25) < 4 * result["p_move"].std() < 0.06
