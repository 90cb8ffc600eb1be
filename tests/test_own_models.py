"""Every public method and plot works on a user's part and on a user's whole model."""

import numpy as np
import pyabc
import pytest
from support.own_models import Drifting, MirroredDrifting
from support.own_parts import Flow, Lag

import motilefit as mf

pytestmark = pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
QUIET = {"seed": 1, "progress": False}
QUICK = {"chains": 2, "particles": 100, "max_simulations": 2000, **QUIET}
BAND = np.repeat(np.isin(np.arange(16), range(5, 11))[:, None], 10, axis=1)
BENCH = mf.ExclusionProcess(
    rows=16, columns=10, seeding=BAND, cells=25, replicates=2, times=["4 h", "10 h"], tracked_cells=0
)
FIRST_IMAGES = BENCH.simulate({"p_move": 0, "p_divide": 0}, seed=1)
MOVIES = {"cell_diameter": 0, "replicates": 1, "cells": 15, "duration": "8 min"}
#: Each model, its true parameters, and one of the user's own that the data inform.
CASES = {
    "part for wells": lambda: (
        mf.ExclusionProcess.like(FIRST_IMAGES).adding(Lag()),
        {"diffusivity": 300, "proliferation_rate": 0.15, "lag": 3},
        "lag",
    ),
    "model of wells": lambda: (MirroredDrifting.like(FIRST_IMAGES), {"growth": 0.04, "drift": -2}, "drift"),
    "part for walks": lambda: (
        (walk := mf.Brownian(**MOVIES).adding(Flow())),
        {**dict.fromkeys(walk.parameters, 4), "flow": -2},
        "flow",
    ),
}
OF_WELLS = pytest.mark.parametrize("case", ["part for wells", "model of wells"], indirect=True)


class Case:
    def __init__(self, model, truth, own):
        self.model, self.truth, self.own = model, truth, own
        self.observed = model.simulate(truth, seed=2)
        self.table = mf.reference_table(model, draws=1000, **QUIET)
        self.posterior = mf.fit(model, self.observed, **QUICK)

    def assert_found(self, result):
        draws = result["posterior"][self.own]
        assert abs(draws.mean() - self.truth[self.own]) < 4 * draws.std()


@pytest.fixture(scope="module")
def made():
    return {}


@pytest.fixture(params=CASES)
def case(request, made):
    if request.param not in made:
        made[request.param] = Case(*CASES[request.param]())
    return made[request.param]


def draw(*figures):
    for figure in figures:
        figure.canvas.draw()
        assert any(axes.has_data() for axes in figure.axes)


def test_fits_tables_and_their_checks(case, tmp_path):
    mf.save(case.posterior, tmp_path / "fit.nc")
    mf.save(case.table, tmp_path / "table.nc")
    own_statistics = [entry for entry in case.model.statistics if not isinstance(entry, str)]
    table = mf.load(tmp_path / "table.nc", statistics=own_statistics, model=case.model)
    for result in (mf.load(tmp_path / "fit.nc"), table.posterior(case.observed)):
        case.assert_found(result)
        assert mf.summary(result).set_index("quantity").loc[case.own, "units"] == case.model.units[case.own]
        assert mf.information_gain(result).loc["joint", "gain"] > 0.5
        assert np.isfinite(mf.checks.goodness_of_fit(result)["p_value"]).all()
    draw(mf.plots.joint(result, truth=case.truth), mf.plots.predictions(result), mf.plots.goodness_of_fit(result))
    trials = mf.checks.rehearse(table, trials=100, progress=False)
    assert abs(mf.checks.coverage(trials).loc[case.own, "80%"] - 0.8) < 4 * np.sqrt(0.16 / 100)
    assert case.own in mf.checks.ranks(trials).index.intersection(mf.checks.recovery(trials).index)
    tolerances = mf.checks.tolerance(table, case.observed, accept=(0.05, 0.1))
    draw(mf.plots.ranks(trials), mf.plots.coverage(trials), mf.plots.recovery(trials), mf.plots.tolerance(tolerances))
    predicted = mf.studies.predict(case.posterior, case.observed, model=case.model, draws=20, **QUIET)
    assert set(predicted["posterior_predictive"]) == set(table.layout.names)
    with pytest.raises(ValueError, match="model="):
        mf.studies.predict(case.posterior, case.observed)


def test_choice_design_and_cloning(case):
    models = {"free": case.model, "without": case.model.fixing(**{case.own: 0})}
    choice = mf.choose_model(models, case.observed, draws=600, **QUIET)
    assert choice.probabilities.index[0] == "free"
    ranking = mf.compare_designs({"own": case.model}, draws=1000, data_sets=2, largest_set=1, **QUIET)
    assert ranking[f"gain_{case.own}"].max() > 0.2
    others = {name: value for name, value in case.truth.items() if name != case.own}
    estimate = mf.data_cloning(case.model.fixing(**others), case.observed, clones=(1, 2), iterations=200, **QUIET)
    case.assert_found(estimate)
    draw(
        mf.plots.model_choice(choice), mf.plots.gains(ranking), mf.plots.best_sets(ranking), mf.plots.cloning(estimate)
    )


def test_inside_pyabc(case):
    adapter = mf.abc.Model(case.model, progress=False)
    sampler = mf.abc.BatchSampler(**QUIET)
    abc = pyabc.ABCSMC(adapter, case.model.prior, mf.abc.MADDistance(), population_size=60, sampler=sampler)
    abc.new("sqlite://", adapter.summarise(case.observed))
    case.assert_found(mf.abc.posterior(abc.run(max_nr_populations=2), adapter, **QUIET))


@pytest.mark.parametrize("case", ["part for walks"], indirect=True)
def test_pareto_calibration(case):
    front = mf.calibrate(case.model, case.observed, runs=1, generations=3, population=12, **QUIET)
    comparison = mf.compare_fronts({"one": front, "other": front})
    draw(mf.plots.fronts(front), mf.plots.best_scores(comparison), mf.plots.objectives(comparison))
    draw(mf.plots.best_solution(front, case.model, case.observed), mf.plots.paths(case.observed))


@OF_WELLS
def test_wells_differ_and_are_predicted_and_forecast(case):
    assert f"{case.own}_well_spread" in case.posterior["posterior"]
    options = {"model": case.model, "draws": 20, **QUIET}
    later = mf.studies.predict(case.posterior, case.observed, times=["10 h", "20 h"], **options)
    before, after = later["posterior_predictive"]["cell_count"].mean(("chain", "draw", "well"))
    assert before < after
    forecast = mf.studies.forecast(case.posterior, case.observed, confluence=0.17, horizon="3 d", **options)
    assert 0 < forecast.xs("confluence", level="event")["low_90_h"].min() < 10  # 28 cells, from 25
    profiles = mf.plots.profiles(case.posterior, case.model, case.observed, draws=20, **QUIET)
    draw(profiles, mf.plots.replicates(later), mf.plots.well_estimates(case.posterior), mf.plots.wells(case.observed))


@OF_WELLS
def test_conditions_are_compared_by_ratios_or_if_signed_by_differences(case):
    treated = case.model.simulate(case.truth | {case.own: 2}, seed=3)
    conditions = {"control": case.observed, "treated": treated}
    result = mf.compare_conditions(conditions, model=case.model, max_simulations=2000, **QUIET)
    found = mf.summary(result, level=0.999).set_index("quantity").loc[case.own]
    units, effect = {"lag": ("ratio", 2 / 3), "drift": ("µm/h", 4)}[case.own]
    assert found["units"] == units
    assert found["low"] < effect < found["high"]
    draw(mf.plots.well_estimates(result))


@pytest.mark.parametrize("kind", [Drifting, MirroredDrifting])
def test_a_model_that_cannot_mirror_wells_or_would_forget_an_option_is_fitted_as_it_is(kind):
    model = kind(FIRST_IMAGES, scatter=40)
    observed = model.simulate({"growth": 0.04, "drift": -2}, seed=2)
    result = mf.fit(model, observed, **QUICK)
    # The mean of 37 cells has an error of 1.2 µm/h after two moves of 40 µm, and a third of that after two of 10 µm.
    assert (result["wells"]["drift"].std(("chain", "draw")) > 0.7).all()
    draw(mf.plots.profiles(result, model, observed, draws=20, **QUIET))
    with pytest.raises(ValueError, match=r"needs a method like\(observed\)"):
        mf.studies.forecast(result, observed, model=model, **QUIET)
