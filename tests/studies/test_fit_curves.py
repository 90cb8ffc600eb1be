import json

import numpy as np
import pytest
from support.curves import blank, plate_of, simulated
from support.paragraphs import checked_paragraph

import motilefit as mf
from motilefit.data.curves.curve import Curve

pytestmark = pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
QUIET = {"seed": 1, "progress": False}
QUICK = QUIET | {"chains": 2, "particles": 200}
RATES = {"diffusivity": 500, "proliferation_rate": 0.04}
UNRESOLVED = "A wound alone cannot tell motility from division"


def fitted(curves, model=None, **options):
    return mf.fit(model or mf.ExclusionProcess.like(curves), curves, **QUICK | options)


def cautions(result):
    return " ".join(json.loads(result.attrs["cautions"]))


def assert_near(draws, truth, widest):
    logs = np.log(draws)
    assert abs(logs.mean() - np.log(truth)) < 4 * logs.std() < 4 * widest


@pytest.fixture(scope="module")
def plate():
    measures = ["wound_width_um", "relative_wound_density", "cell_count"]
    wells = simulated(measures, 3, 1, **RATES) + simulated(measures, 3, 2, **RATES | {"proliferation_rate": 0.02})
    curves = plate_of([*wells, wells[0]], condition=["control"] * 3 + ["drug"] * 3 + ["control"])
    return curves, fitted(curves)


@pytest.mark.arviz
def test_each_condition_has_rates_of_its_own_and_a_copied_well_counts_once(plate, tmp_path):
    mf.save(plate[1], tmp_path / "fit.nc")
    result = mf.load(tmp_path / "fit.nc")
    for condition, rate in (("control", 0.04), ("drug", 0.02)):
        assert_near(result.posterior["proliferation_rate"].sel(condition=condition), rate, 0.25)
        assert_near(result.posterior["diffusivity"].sel(condition=condition), 500, 0.25)
    table = mf.summary(result)
    assert table["quantity"][:3].tolist() == [*RATES, "closure_speed"]
    assert table["condition"].unique().tolist() == ["control", "drug"]
    assert "well 6 was left out, because it is a copy of well 0" in cautions(result)
    assert result["wells"].sizes["well"] == 6
    assert "Each of 6 wells was fitted by sampling its likelihood" in checked_paragraph(result)


def test_a_stored_fit_predicts_later_times_and_forecasts(plate):
    curves, result = plate
    truth = mf.ExclusionProcess.like(
        plate_of([blank("relative_wound_density", "wound_width_um", "cell_count", hours=range(97))])
    )
    density = truth.simulate(RATES, progress=False).wells[0].measures["relative_wound_density"]
    prediction = mf.studies.predict(result, curves.take([1]), times=["23 h", "36 h"], draws=200, progress=False)
    seen, later = (prediction["posterior_predictive"]["relative_wound_density"].sel(time_h=t) for t in (23, 36))
    assert_near(seen, density[23], 0.15)
    assert_near(later, density[36], 0.3)
    assert later.std() > seen.std()
    forecast = mf.studies.forecast(result, curves.take([1]), draws=100, progress=False)
    assert forecast.index.unique("event").tolist() == ["confluence", "closure"]
    assert forecast["median_h"].iloc[1] == pytest.approx((density >= 80).argmax(), rel=0.25)


def test_the_figures(plate):
    curves, result = plate
    figure = mf.plots.curves(result, curves, "cell_count", draws=20, progress=False)
    assert [axes.get_title() for axes in figure.axes] == ["control", "drug"]
    assert len(mf.plots.well_estimates(result).axes) == 3
    assert len(mf.plots.joint(result, condition="drug").axes) == 6
    with pytest.raises(ValueError, match="Pass condition="):
        mf.plots.predictions(result)


def test_width_alone_gives_a_sharp_speed_and_more_wells_do_not_feign_a_diffusivity():
    time, random = np.arange(0, 25, 2.0), np.random.default_rng(1)
    widths = [start - 15 * time + random.normal(0, 5, len(time)) for start in np.linspace(500, 800, 6)]
    widths[0][4] = 1000
    result = fitted(plate_of([Curve(time, {"wound_width_um": each}) for each in widths]))
    assert_near(result.posterior["closure_speed"], 15, 0.03)
    assert UNRESOLVED in cautions(result)
    assert mf.summary(result)["low"][0] > 0
    of_a_well = np.log(result["wells"]["diffusivity"]).std(("chain", "draw")).median()
    assert np.log(result.posterior["diffusivity"]).std() > 0.6 * of_a_well


def test_unscratched_wells_a_prior_or_a_fixed_rate_resolve_a_wound():
    truth = {"diffusivity": 200, "proliferation_rate": 0.08, "monolayer_density": 0.4, "starting_width": 320}
    scratched = simulated(["relative_wound_density"], 2, 1, **truth)
    alone, both = plate_of(scratched), plate_of(scratched + simulated(["confluence"], 2, 2, **truth))

    def model(curves):
        return mf.ExclusionProcess.like(curves).fixing(monolayer_density=0.4, starting_width=320)

    lent = fitted(both, model(both))
    known = fitted(alone, model(alone), prior={"proliferation_rate": (0.07, 0.09)})
    fixed = fitted(alone, model(alone).fixing(proliferation_rate=0.08))
    for result in (lent, known, fixed):
        assert UNRESOLVED not in cautions(result)
        assert_near(result["wells"]["diffusivity"][..., 0], 200, 0.3)
    assert_near(lent["wells"]["proliferation_rate"][..., 0], 0.08, 0.15)
    assert ["took a gamma prior" in checked_paragraph(result) for result in (lent, known)] == [True, False]


def test_a_comparison_of_widths_withholds_the_rates_and_gives_the_speed():
    wells = [
        well
        for seed in (1, 2)
        for well in simulated(["wound_width_um"], 2, seed, diffusivity=150 * seed**3, proliferation_rate=0.04)
    ]
    result = mf.compare_conditions(
        plate_of(wells, condition=["slow", "slow", "fast", "fast"]), max_simulations=8000, **QUIET
    )
    table = mf.summary(result).set_index("quantity")
    assert table["estimate"].isna().to_dict() == {**dict.fromkeys(RATES, True), "closure_speed": False}
    assert table.loc["closure_speed", "low"] > 1


def test_the_result_is_the_same_on_any_workers_and_from_a_checkpoint(tmp_path):
    curves = plate_of(simulated(["confluence"], 2, 1, **RATES))
    one, two, again = (fitted(curves, **own) for own in ({"workers": 1}, *[{"workers": 2, "checkpoint": tmp_path}] * 2))
    assert one.posterior.equals(two.posterior)
    assert one.posterior.equals(again.posterior)


def test_a_statistic_of_ones_own_is_fitted_by_abc():
    def last_confluence(well):
        return well.measures["confluence"][-1]

    curves = plate_of(simulated(["confluence"], 1, 1, **RATES))
    result = fitted(curves, statistics=[last_confluence], max_simulations=4000)
    assert_near(result.posterior["proliferation_rate"], 0.04, 0.5)
    assert list(result["observed_data"]) == ["last_confluence"]


def test_find_model_finds_a_lag():
    blanks = plate_of([blank("relative_wound_density", "confluence", "wound_width_um")] * 2)
    model = mf.ExclusionProcess.like(blanks).adding(mf.parts.Lag())
    noise = {name: 0.01 for name in model.parameters if name.endswith("_noise")}
    found = mf.find_model(model.simulate(RATES | noise | {"lag": 8}, **QUIET), parts=[mf.parts.Lag()], **QUIET)
    assert found.parts["Lag"] > 0.9
    assert_near(found.posterior["wells"]["lag"], 8, 0.2)


def test_curves_that_fall_get_death_and_its_ridge_with_division_is_not_blamed_on_the_prior():
    whole = mf.ExclusionProcess.like(plate_of([blank("cell_count", cell_count=40)] * 2)).adding(mf.parts.Death())
    rates = {"proliferation_rate": 0.09, "count_noise": 0.02}
    control, drug = (whole.simulate(rates | {"death_rate": death}, seed=1, progress=False) for death in (0, 0.12))
    assert ["death_rate" in mf.ExclusionProcess.like(own).parameters for own in (control, drug)] == [False, True]
    one_dried_out = plate_of([*control.wells, drug.wells[0]])
    assert "death_rate" not in mf.ExclusionProcess.like(one_dried_out).parameters
    conditions, model = {"control": control, "drug": drug}, mf.ExclusionProcess.like(drug)
    with pytest.warns(mf.FitWarning) as caught:
        effects = mf.compare_conditions(conditions, model=model, **QUIET)
    cautions = " ".join(str(warning.message) for warning in caught)
    assert "cannot tell proliferation_rate from death_rate" in cautions
    assert "upper edge" not in cautions
    growth = mf.summary(effects, level=0.999).set_index("quantity").loc["daily_growth"]
    assert growth["low"] < np.exp(-24 * 0.12) < growth["high"] < 0.5
