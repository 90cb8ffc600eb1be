import json

import arviz as az
import numpy as np
import pytest
import scipy.stats
from support.varying_wells import RATES, varying_wells

import motilefit as mf

QUIET = {"seed": 1, "progress": False}
DRAWS = ("chain", "draw")
TRACKED = mf.ExclusionProcess(replicates=1, duration="6 h")
pytestmark = pytest.mark.filterwarnings("ignore::motilefit.FitWarning")


def fitted(observed, **options):
    return mf.fit(mf.ExclusionProcess.like(observed), observed, **QUIET | options)


def some_of(assay, numbers):
    return mf.Assay(tuple(assay.wells[n] for n in numbers), assay.lattice, tuple(f"new {n}" for n in numbers))


def assert_near_the_truth(own, truths):
    """In the log, where a well's posterior is nearly normal."""
    logs = np.log(own)
    assert (abs(logs.mean(DRAWS) - np.log(truths)) < 4.5 * logs.std(DRAWS)).all()


@pytest.fixture(scope="module")
def plate():
    observed, truths = varying_wells(6, (0.5, 0), 1, bench=TRACKED, even=True)
    return observed, truths, fitted(observed)


def test_a_real_effect_is_found_and_variation_between_wells_is_not_taken_for_one():
    # The wells lie at even quantiles, so that the ratios of these few are those of their populations.
    faster, options = RATES | {"diffusivity": 4 * RATES["diffusivity"]}, {"bench": TRACKED, "even": True}
    control, truths = varying_wells(4, 0.15, 1, **options)
    treated, _ = varying_wells(4, 0.15, 2, rates=faster, **options)
    mixed = mf.Assay(control.wells[:2] + treated.wells[:2], control.lattice, control.names)
    conditions, model = {"treated": treated, "c": control, "mixed": mixed}, mf.ExclusionProcess.like(control)
    result = mf.compare_conditions(conditions, control="c", model=model, **QUIET)
    found = result["comparison"].sel(rate="diffusivity")
    assert found["different"].values.tolist() == [True, False]
    assert result.posterior["diffusivity_ratio"].dims == (*DRAWS, "condition")
    assert_near_the_truth(result.posterior["diffusivity_ratio"].sel(condition="treated"), 4)
    assert_near_the_truth(result["wells"]["diffusivity"][..., 4:8], truths[:, 0])
    for plot in (mf.plots.well_estimates, mf.plots.conditions, mf.plots.effects):
        plot(result).canvas.draw()

    table = mf.summary(result).set_index(["condition", "quantity"])
    assert table.loc[("treated", "diffusivity"), ["estimate", "low"]].tolist() == pytest.approx(
        [found["ratio"].values[0], found["low_95"].values[0]]
    )
    assert table["different"].tolist() == result["comparison"]["different"].values.ravel().tolist()
    assert mf.checks.goodness_of_fit(result).index.unique("condition").tolist() == ["treated", "c", "mixed"]


@pytest.mark.arviz
def test_a_plates_rates_are_the_cell_lines(plate, tmp_path):
    _, truths, result = plate
    mf.save(result, tmp_path / "fit.nc")
    result = mf.load(tmp_path / "fit.nc")
    spreads = ["diffusivity_well_spread", "proliferation_rate_well_spread"]
    assert list(az.summary(result).index) == ["p_move", "p_divide", *RATES, *spreads]
    assert mf.summary(result)["quantity"].tolist() == [*RATES, *spreads]
    # Six wells give their median to no better than their SD over the root of six.
    assert np.log(result.posterior["diffusivity"]).std() > 0.8 * np.log(truths[:, 0]).std() / np.sqrt(6)
    assert_near_the_truth(result.posterior["diffusivity"], RATES["diffusivity"])
    assert_near_the_truth(result.posterior["diffusivity_well_spread"], 0.5)
    assert_near_the_truth(result["wells"]["diffusivity"], truths[:, 0])
    assert result["weighted_particles"]["weight"].sum("particle").values == pytest.approx(1)
    mf.plots.well_estimates(result).canvas.draw()


def test_a_fitted_plate_is_a_pilot_for_the_next_experiment(plate):
    _, _, result = plate
    own = np.log(result["wells"]["diffusivity"].median(DRAWS)).std(ddof=1)
    (advice,) = mf.studies.replicates_needed(result, ratio={"diffusivity": 0.5}).itertuples()
    assert advice.spread == pytest.approx(float(own), rel=0.25)
    spread = mf.studies.DesignProblem(RATES, spread=result).spread
    assert spread[0] == float(result.posterior["diffusivity_well_spread"].median())


def test_a_wells_own_estimate_is_the_same_alone_and_in_a_plate(plate):
    observed, _, result = plate
    alone = fitted(some_of(observed, [2])).posterior
    for name in RATES:
        own = result["wells"][name].isel(well=2)
        # The noise of the adjustment can double the error of the mean of a skewed posterior.
        error = float(alone[name].std()) * np.sqrt(4 / own.size + 4 / alone[name].size)
        assert float(own.mean()) == pytest.approx(float(alone[name].mean()), abs=4 * error)
        assert float(own.std()) == pytest.approx(float(alone[name].std()), abs=4 * error)


def test_a_fitted_well_keeps_its_rates_in_any_company_and_a_new_one_has_the_cell_lines(plate):
    observed, truths, result = plate

    def paths(assay):
        predicted = mf.studies.predict(result, assay, statistics=["displacement"], draws=400)
        return predicted["posterior_predictive"]["displacement"]

    same, others = paths(observed), varying_wells(2, 0, 2, bench=TRACKED)[0]
    assert np.corrcoef(same.mean(DRAWS), truths[:, 0])[0, 1] > 0.8
    mixed = mf.Assay((others.wells[0], observed.wells[5]), observed.lattice, observed.names[:2])
    new, renamed = paths(mixed).transpose("well", ...)
    assert abs(renamed.mean() - same[..., 5].mean()) < 4 * renamed.std() * np.sqrt(2 / 400)
    assert new.std() > 1.5 * same.std(DRAWS).mean()
    figure = mf.plots.profiles(result, mf.ExclusionProcess.like(mixed), mixed, draws=20)
    assert [axes.get_title().replace("\n", " ").split(", with ")[1] for axes in figure.axes] == [
        "the cell line's rates",
        "its own rates",
    ]


def test_a_fit_keeps_the_wells_labels_and_counts_replicates_and_not_wells(plate):
    observed, _, independent = plate
    days = ["Mon"] * 3 + ["Tue"] * 3  # the wells are in order of their diffusivity
    result = fitted(observed.with_labels(replicate=days), max_simulations=4000, chains=2)
    assert result["wells"]["replicate"].values.tolist() == days
    widths = [
        np.ptp(np.log(each.posterior["diffusivity"].quantile([0.05, 0.95]).values)) for each in (result, independent)
    ]
    assert widths[0] > 1.5 * widths[1]


def test_a_log_normal_prior_does_not_pull_wells_that_lie_evenly_about_it():
    observed, _ = varying_wells(3, (1.1, 0), 1, bench=TRACKED, even=True)
    result = fitted(observed, prior={"diffusivity": scipy.stats.lognorm(0.7, scale=RATES["diffusivity"])})
    error = np.log(result["wells"]["diffusivity"]).std(DRAWS).max() / np.sqrt(3)
    assert abs(np.log(result.posterior["diffusivity"].median() / RATES["diffusivity"])) < 4 * error
    assert json.loads(result.attrs["settings"])["replicate_scales"] == {"p_move": "log", "p_divide": "log"}


def test_wells_without_tracks_are_fitted_beside_wells_with_them():
    bench = mf.ExclusionProcess(replicates=2, duration="3 h").simulate(RATES, seed=1)
    untracked = bench.wells[1]._replace(tracks=bench.wells[1].tracks.none())
    observed = mf.Assay((bench.wells[0], untracked), bench.lattice, bench.names)
    result = mf.fit(mf.ExclusionProcess.like(observed), observed, max_simulations=4000, chains=2, **QUIET)
    with_tracks, without = result["wells"]["diffusivity"].std(("chain", "draw"))
    assert with_tracks < without / 2
    predicted = mf.studies.predict(result, observed, draws=20)["posterior_predictive"]["robust_displacement"]
    assert predicted.isnull().all(("chain", "draw")).values.tolist() == [False, True]
