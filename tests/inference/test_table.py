import numpy as np
import pytest
from support import toys

import motilefit as mf

pytestmark = pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
PAPER = {"learn": False, "adjustment": "plain", "accept": 0.01, "chains": 1}


@pytest.fixture(scope="module")
def toy():
    model = toys.Gaussian()
    return model, mf.reference_table(model, draws=10_000, seed=1, progress=False)


@pytest.mark.parametrize("value", [2, 0.05, 4.1])
def test_the_posterior_is_the_exact_one_and_needs_no_more_simulations(toy, value):
    model, table = toy
    calls = model.calls
    result = table.posterior(toys.seen(value))
    toys.assert_follows(result.posterior["location"], toys.exact_posterior(value), 250)
    assert abs(result.posterior["ignored"].std() / np.sqrt(1 / 3) - 1) < 0.15
    assert model.calls == calls


def test_predictions_carry_both_the_posteriors_spread_and_the_noise(toy):
    predicted = toy[1].posterior(toys.seen(2)).posterior_predictive["reading"]
    toys.assert_follows(predicted, toys.scipy.stats.norm(2, toys.NOISE * np.sqrt(2)), 150)


def test_a_draw_depends_on_the_seed_and_its_index_alone(scratch):
    one, two, other = (
        mf.reference_table(scratch, draws=draws, seed=seed, workers=workers, progress=False)
        for draws, seed, workers in ((300, 1, 1), (700, 1, 2), (300, 2, 1))
    )
    np.testing.assert_array_equal(one.theta, two.theta[:300])
    np.testing.assert_array_equal(one.values, two.values[:300])
    assert not np.isin(one.theta, other.theta).any()


def coverage(table, model, count, **options):
    truths = np.random.default_rng(1).random((count, 2)) * (0.99, 0.01)
    hits = []
    for seed, truth in enumerate(truths):
        data = model.simulate(dict(zip(model.parameters, truth, strict=True)), seed=seed)
        result = table.posterior(data, **options).posterior
        low, high = np.quantile([result[name].to_numpy().ravel() for name in model.parameters], [0.05, 0.95], axis=1)
        hits.append((low <= truth) & (truth <= high))
    return np.mean(hits, axis=0)


def test_default_intervals_cover_where_the_papers_do_not(table, scratch):
    allowed = 3 * np.sqrt(0.9 * 0.1 / 200)
    assert (abs(coverage(table, scratch, 200) - 0.9) < allowed).all()
    assert (coverage(table, scratch, 200, **PAPER) < 0.9 - allowed).all()


def test_the_papers_form_is_the_nearest_hundredth_by_mad(table, observed):
    names = ["cell_count", "pair_counts"]
    squares = 0
    for name in names:
        values = table.summaries[name].to_numpy().reshape(len(table), -1)
        mad = np.median(abs(values - np.median(values, axis=0)), axis=0)
        squares += (((values - getattr(mf.stats, name)(observed)) / mad) ** 2).mean(axis=1)
    result = table.posterior(observed, names, **PAPER | {"adjustment": None})
    assert set(result.posterior["p_move"].to_numpy().ravel()) == set(table.theta[np.argsort(squares)[:200], 0])


def test_cells_that_never_move_or_divide_give_rates_near_zero(table, scratch):
    result = table.posterior(scratch.simulate({"p_move": 0, "p_divide": 0}, seed=1)).posterior
    assert 0 <= result["p_move"].min() <= result["p_move"].median() < 0.02
    assert 0 <= result["p_divide"].min() <= result["p_divide"].median() < 0.0002


@pytest.mark.parametrize(
    ("design", "aspect"),
    [({"replicates": 3}, "number of wells"), ({"cells": 48}, "initial cell counts"), ({"duration": "6 h"}, "times")],
)
def test_data_of_another_design_are_refused(table, design, aspect):
    with pytest.raises(ValueError, match=aspect):
        table.posterior(mf.ExclusionProcess(**design).simulate({"p_move": 0.2, "p_divide": 0}, seed=1))


def test_unknown_statistics_and_tiny_tables_are_refused(table, scratch, observed):
    with pytest.raises(ValueError, match="some of the table's"):
        table.posterior(observed, [toys.reading])
    with pytest.raises(ValueError, match="more draws"):
        mf.reference_table(scratch, draws=20, progress=False).posterior(observed)


def test_a_subclass_that_changes_simulate_is_not_bypassed():
    class Sterile(mf.ExclusionProcess):
        def simulate(self, parameters, *, seed=None):
            return super().simulate({**parameters, "p_divide": 0}, seed=seed)

    assert (mf.reference_table(Sterile(), ["cell_count"], draws=20, progress=False).values == 24).all()
