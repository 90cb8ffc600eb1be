import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pyabc
import pytest
import scipy.special
import scipy.stats
from support import toys
from support.walks import EXAMPLES, HOMOGENEOUS

import motilefit as mf
from motilefit.inference.choosing import candidates
from motilefit.inference.choosing.classifier import Classifier
from motilefit.results.goodness import Goodness
from motilefit.running.seeds import Streams
from motilefit.stats.steps import steps_of
from motilefit.stats.wrong_links import cut_at_wrong_links

pytestmark = pytest.mark.filterwarnings("ignore::motilefit.FitWarning")


def toy_models():
    models = {"wide": toys.Gaussian(), "narrow": toys.Gaussian()}
    models["narrow"].bounds = models["narrow"].bounds | {"location": (0.0, 1.0)}
    return models


@pytest.fixture(scope="module")
def choice():
    return mf.choose_model(toy_models(), toys.seen(0.5), seed=1, progress=False)


def test_probabilities_are_the_exact_ones_and_charge_for_a_wide_prior(choice):
    assert choice.probabilities["narrow"] == pytest.approx(0.8, abs=0.07)
    assert choice.for_data(toys.seen(3)).probabilities["wide"] > 0.98
    assert choice.probabilities.sum() == pytest.approx(1)
    np.testing.assert_allclose(choice.confusion, [[0.73, 0.27], [0, 1]], atol=0.06)


def test_it_says_when_no_model_fits(choice):
    with pytest.warns(mf.FitWarning, match="Even the most probable model.*reading"):
        assert (choice.for_data(toys.seen(40)).goodness_of_fit["p_value"] < 0.01).all()


@pytest.mark.parametrize(("p_values", "withheld"), [((0.03, 0.02), True), ((0.03, 0.5), False), ((0.005, 0.5), True)])
def test_probabilities_are_withheld_if_the_favourite_clearly_fails_or_all_fail(choice, monkeypatch, p_values, withheld):
    wide_then_narrow = iter([0.5, 0.5, *p_values])  # in the screening, and then from the whole tables
    monkeypatch.setattr(candidates, "goodness", lambda *_: with_p_value(next(wide_then_narrow)))
    assert choice.for_data(toys.seen(3)).withheld == withheld


def with_p_value(p_value):
    return Goodness(["reading", "all together"], np.full(2, p_value), np.ones(2))


def test_a_doubtful_model_is_ruled_out_only_if_it_fails_the_predictive_check(choice, monkeypatch):
    monkeypatch.setattr(candidates, "_test_of_fit", lambda *_: with_p_value(0.08))
    p_values = choice.for_data(toys.seen(3)).goodness_of_fit["p_value"]
    assert p_values["narrow"] <= 0.01
    assert p_values["wide"] == 0.08


def test_a_model_that_is_ruled_out_is_simulated_no_further_until_it_is_needed():
    models, options = toy_models(), {"draws": 600, "seed": 1, "progress": False}
    choice = mf.choose_model(models, toys.seen(3), **options)
    assert 500 <= models["narrow"].calls < 600 < 1100 <= (calls := models["wide"].calls)
    other = choice.for_data(toys.seen(0.5))
    assert [len(table) for table in choice.tables.values()] == [600, 600]
    assert models["narrow"].calls == models["wide"].calls == calls
    assert other.to_tree().identical(mf.choose_model(models, toys.seen(0.5), **options).to_tree())
    assert choice.for_data(toys.seen(3)).to_tree().identical(choice.to_tree())


def test_probabilities_do_not_favour_the_model_with_more_simulations():
    """The second statistic is undefined in a third of one model's simulations, and the third in all."""
    generator = np.random.default_rng(1)
    thetas = [generator.normal(mean, 1, (count, 1)) for mean, count in ((-1, 4000), (1, 800))]
    rows = [np.column_stack([theta, np.ones(len(theta)), np.full(len(theta), np.inf)]) for theta in thetas]
    rows[0][::3, 1] = np.nan
    classifier = Classifier(thetas, rows, Streams(1))
    readings = np.array([-1, 0, 1])
    found = classifier(np.column_stack([readings, np.ones(3), np.full(3, np.inf)]))[:, 1]
    # Some 200 of the scarcer model's rows lie near 0, so the log odds have a standard error of 0.1 to 0.15.
    np.testing.assert_allclose(scipy.special.logit(found), 2 * readings + np.log(1.5), atol=0.6)
    assert classifier(np.array([[1, np.nan, np.inf]]))[0, 0] > 0.95


def test_when_nothing_fits_the_order_depends_on_neither_the_seed_nor_the_company(tmp_path):
    def ending_at(high):
        model = toys.Gaussian()
        model.bounds = model.bounds | {"location": (0.0, high)}
        return model

    models = {"far": ending_at(1), "near": ending_at(30), "between": ending_at(15)}
    first, second = (
        mf.choose_model({name: models[name] for name in names}, toys.seen(40), draws=500, seed=seed, progress=False)
        for seed, names in enumerate([list(models), ["between", "far"]])
    )
    assert first.probabilities.index.tolist() == ["near", "between", "far"]
    assert first.probabilities.isna().all()
    assert second.goodness_of_fit["misfit"].equals(first.goodness_of_fit["misfit"][1:])
    mf.save(first, tmp_path / "choice.nc")
    loaded = mf.load(tmp_path / "choice.nc")
    assert repr(loaded) == repr(first)
    assert "probability" not in repr(loaded)
    bars = mf.plots.model_choice(loaded).axes[0].patches
    assert [bar.get_width() for bar in bars] == first.goodness_of_fit["misfit"].to_list()
    plt.close("all")


def test_a_choice_repeats_from_its_seed_and_comes_back_from_a_file(choice, tmp_path):
    mf.save(mf.choose_model(toy_models(), toys.seen(0.5), seed=1, workers=2, progress=False), tmp_path / "choice.nc")
    loaded = mf.load(tmp_path / "choice.nc")
    pd.testing.assert_series_equal(loaded.probabilities, choice.probabilities)
    pd.testing.assert_frame_equal(loaded.confusion, choice.confusion)
    assert loaded.goodness_of_fit.to_dict() == choice.goodness_of_fit.to_dict()
    assert [bar.get_width() for bar in mf.plots.model_choice(loaded).axes[0].patches] == choice.probabilities.to_list()
    plt.close("all")


def test_models_that_share_only_uninformative_statistics_are_told_apart():
    def doubled_clutter(replicate):
        return 2 * replicate[1]

    models = toy_models()
    models["narrow"].statistics = (toys.clutter, doubled_clutter)
    choice = mf.choose_model(models, toys.seen(3), draws=500, seed=1, progress=False)
    assert choice.probabilities["wide"] > 0.95


def test_unusable_sets_of_models_are_refused():
    with pytest.raises(ValueError, match="different names"):
        mf.choose_model(list(toy_models().values()), toys.seen(1))
    with pytest.raises(TypeError, match="not their classes"):
        mf.choose_model([mf.Brownian, mf.HomoCRW], toys.seen(1))


SMALL = {"replicates": 1, "cells": 40, "duration": "15 min"}


def test_walks_work_in_pyabcs_own_model_selection():
    walks = [mf.Brownian(**SMALL), mf.HomoCRW(**SMALL)]
    adapters = [mf.abc.Model(walk, ["speed_quantiles", "displacement_autocorrelation"]) for walk in walks]
    sampler = mf.abc.BatchSampler(seed=1, progress=False)
    abc = pyabc.ABCSMC(adapters, [walk.prior for walk in walks], mf.abc.MADDistance(), 50, sampler=sampler)
    abc.new("sqlite://", adapters[0].summarise(walks[1].simulate(HOMOGENEOUS, seed=1)))
    history = abc.run(max_nr_populations=5)
    assert history.get_model_probabilities(history.max_t)["p"][1] > 0.95


def test_fit_finds_a_walks_parameters_from_mirrored_tracks():
    tracks = mf.HomoCRW(**SMALL).simulate(HOMOGENEOUS, seed=1)
    options = {"chains": 2, "particles": 150, "max_simulations": 20_000}
    result = mf.fit(mf.HomoCRW.like(tracks), tracks, seed=1, progress=False, **options).posterior
    for name, truth in HOMOGENEOUS.items():
        assert abs(result[name].mean() - truth) < 4 * result[name].std() < truth / 2


THIN = {"volume": (300, 300, 30), "cells": 40, "replicates": 1, "periodic": True}


@pytest.mark.parametrize(
    ("kind", "least", "most"), [(mf.InverseHomoCRW, 0, 4), (mf.LevyWalk, 0, 4), (mf.HeteroCRW, 19, 20)]
)
def test_only_cells_that_differ_are_called_heterogeneous(kind, least, most):
    data = (kind(**THIN).simulate(EXAMPLES[kind], seed=seed) for seed in range(20))
    results = [mf.heterogeneity(tracks, fits=0, simulations=39, seed=1, progress=False) for tracks in data]
    assert least <= sum(result.p_value <= 0.05 for result in results) <= most


def test_identical_cells_that_pause_and_drift_are_told_from_cells_that_differ_a_little():
    parts = mf.parts.Pauses(), mf.parts.Jitter(), mf.parts.Bias(direction=(1, 0)), mf.parts.CellDifferences()
    walk = mf.PersistentWalk(volume=(3000, 3000), cells=30, replicates=1, duration="50 min").adding(*parts)
    values = {"motility_coefficient": 30, "persistence_time": 1, "jitter": 0.2, "forward_speed": 2}
    values |= {"pause_time": 1.5, "speed_saturation": 0.05, "persistence_spread": 0, "speed_persistence_coupling": 0}

    def p_values(count, **more):
        data = (walk.simulate(values | more, seed=seed) for seed in range(count))
        return np.array([mf.heterogeneity(t, fits=0, simulations=39, seed=1, progress=False).p_value for t in data])

    for share in (0, 0.3):
        # Uniform p-values have the mean 0.5 and the SD 0.29.
        assert abs(p_values(16, pause_share=share, speed_spread=0).mean() - 0.5) < 3.5 * 0.29 / 4
    assert (p_values(5, pause_share=0.3, speed_spread=0.4) <= 0.05).sum() >= 4


def test_the_papers_comparison_favours_the_right_distribution(tmp_path):
    tracks = mf.HeteroCRW(replicates=1).simulate(EXAMPLES[mf.HeteroCRW], seed=1)
    one, two = (mf.heterogeneity(tracks, fits=3, datasets=10, seed=1, workers=n, progress=False) for n in (1, 2))
    assert one.data.identical(two.data)
    for measure in ("speed", "turn_speed"):
        assert one.distributions.loc[measure].index[0] == "heterogeneous Gaussian"
    steps = steps_of(cut_at_wrong_links(tracks.batch))
    groups = np.split(steps.speed, steps.speed_starts[1:-1])
    f = scipy.stats.f_oneway(*(groups := [group for group in groups if len(group)])).statistic
    assert one.tests.loc["speed", "share"] == pytest.approx((f - 1) / (f - 1 + len(steps.speed) / len(groups)))
    mf.save(one, tmp_path / "cells.nc")
    assert repr(loaded := mf.load(tmp_path / "cells.nc")) == repr(one)
    assert len(mf.plots.heterogeneity(loaded).axes) == 8
    plt.close("all")
    with pytest.raises(ValueError, match="needs at least 6 tracks"):
        mf.heterogeneity(mf.HomoCRW(replicates=1, cells=1).simulate(HOMOGENEOUS, seed=1))


def test_tracks_of_another_size_than_the_models_are_refused():
    few, many = (mf.HomoCRW(replicates=1, cells=cells).simulate(HOMOGENEOUS, seed=1) for cells in (20, 100))
    for walk in (mf.HomoCRW(replicates=1), mf.HomoCRW.like(many)):
        with pytest.raises(ValueError, match=r"differ in (cells at the start|tracks).*like\(observed\)"):
            mf.fit(walk, few)
