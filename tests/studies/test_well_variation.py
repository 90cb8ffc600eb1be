import arviz as az
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.varying_wells import RATES, varying_wells

import motilefit as mf
from motilefit.inference.population import population_draws

QUIET = {"seed": 1, "progress": False}


def population(centres, error, random, bounds=(0, 1e6)):
    """From wells with log-normal likelihoods, under a uniform prior."""
    wells = np.exp(np.asarray(centres)[:, None] + error**2 + error * random.standard_normal((len(centres), 200)))
    return population_draws(wells, np.ones_like, np.array(bounds), 2000, random)


@pytest.mark.parametrize(("wells", "spread", "most"), [(3, 0.5, 0.99), (8, 0.5, 0.97), (8, 0, 1)])
def test_population_intervals_cover(wells, spread, most):
    random, covered = np.random.default_rng(1), []
    for _ in range(150):
        centre, _ = population(random.normal(0, np.hypot(spread, 0.1), wells), 0.1, random)
        covered.append(np.quantile(centre, 0.05) < 1 < np.quantile(centre, 0.95))
    assert 0.9 - 3 * np.sqrt(0.9 * 0.1 / 150) < np.mean(covered) <= most


def test_many_wells_give_the_normal_theory_answer():
    random = np.random.default_rng(1)
    centres = random.normal(2, 0.5, 100)
    centre, spread = population(centres, 0.3, random)
    assert np.log(centre).mean() == pytest.approx(centres.mean(), abs=0.015)
    assert np.log(centre).std() == pytest.approx(centres.std() / 10, rel=0.1)
    assert spread.mean() == pytest.approx(np.sqrt(centres.var() - 0.3**2), rel=0.1)


def test_wells_that_say_nothing_leave_the_prior_as_it_was():
    random = np.random.default_rng(1)
    centre, _ = population_draws(random.random((6, 400)), np.ones_like, np.array([0, 1]), 4000, random)
    np.testing.assert_allclose(np.quantile(centre, [0.05, 0.5, 0.95]), [0.05, 0.5, 0.95], atol=0.1)


@given(st.lists(st.floats(-4, 4), min_size=2, max_size=6), st.floats(1e-4, 0.2))
def test_the_population_stays_within_the_prior_and_among_its_wells(centres, error):
    centre, spread = population(centres, error, np.random.default_rng(1), bounds=np.exp([-6, 6]))
    assert abs(np.log(centre)).max() <= 6
    assert min(centres) - error - 0.05 < np.median(np.log(centre)) < max(centres) + error + 0.05
    assert (spread >= 0).all()


@pytest.mark.arviz
def test_a_real_effect_is_found_and_variation_between_wells_is_not_taken_for_one():
    faster = RATES | {"diffusivity": 4 * RATES["diffusivity"]}
    (control, truths), (treated, _) = varying_wells(4, 0.15, 1), varying_wells(4, 0.15, 2, rates=faster)
    mixed = mf.Assay(control.wells[:2] + treated.wells[:2], control.lattice, control.names)
    result = mf.compare_conditions({"treated": treated, "c": control, "mixed": mixed}, control="c", **QUIET)
    found = result["comparison"].sel(rate="diffusivity")
    assert found["different"].values.tolist() == [True, False]
    assert found["low_95"][0] < 4 < found["high_95"][0]
    assert result.posterior["diffusivity_ratio"].dims == ("chain", "draw", "condition")
    own = result["wells"]["diffusivity"][..., 4:8]
    assert (abs(own.mean(("chain", "draw")) - truths[:, 0]) < 4 * own.std(("chain", "draw"))).all()
    mf.plots.well_estimates(result).canvas.draw()


@pytest.mark.arviz
def test_a_fits_default_summary_shows_the_population_and_predictions_use_it(tmp_path):
    tracked = mf.ExclusionProcess(replicates=1, duration="6 h")
    observed, truths = varying_wells(6, (0.5, 0), 1, bench=tracked, even=True)
    with pytest.warns(mf.FitWarning, match="wells differ in diffusivity"):
        fitted = mf.fit(mf.ExclusionProcess.like(observed), observed, **QUIET)
    mf.save(fitted, tmp_path / "fit.nc")
    result = mf.load(tmp_path / "fit.nc")
    assert "differ in diffusivity" in result.attrs["cautions"]
    assert "differ in proliferation_rate" not in result.attrs["cautions"]
    summary = az.summary(result, round_to=5).astype(float)
    assert summary.loc["diffusivity_population", "sd"] > 3 * summary.loc["diffusivity", "sd"]
    low, high = np.quantile(result.posterior["diffusivity_population"], [0.01, 0.99])
    assert low < RATES["diffusivity"] < high
    own = result["wells"]["diffusivity"]
    assert (abs(own.mean(("chain", "draw")) - truths[:, 0]) < 4 * own.std(("chain", "draw"))).all()
    mf.plots.well_estimates(result).canvas.draw()

    def paths(assay):
        return mf.studies.predict(result, assay, statistics=["displacement"])["posterior_predictive"]["displacement"]

    same, new = paths(observed), paths(varying_wells(2, 0, 2, bench=tracked)[0])
    assert np.corrcoef(same.mean(("chain", "draw")), truths[:, 0])[0, 1] > 0.8
    assert new.std() > 1.5 * same.std(("chain", "draw")).mean()


@pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
def test_wells_without_tracks_are_fitted_beside_wells_with_them():
    bench = mf.ExclusionProcess(replicates=2, duration="3 h").simulate(RATES, seed=1)
    untracked = bench.wells[1]._replace(tracks=bench.wells[1].tracks.none())
    observed = mf.Assay((bench.wells[0], untracked), bench.lattice, bench.names)
    result = mf.fit(mf.ExclusionProcess.like(observed), observed, max_simulations=4000, chains=2, **QUIET)
    with_tracks, without = result["wells"]["diffusivity"].std(("chain", "draw"))
    assert with_tracks < without / 2
    predicted = mf.studies.predict(result, observed, draws=20)["posterior_predictive"]["robust_displacement"]
    assert predicted.isnull().all(("chain", "draw")).values.tolist() == [False, True]


@pytest.mark.parametrize(
    ("wells", "options", "message"),
    [([2], {}, "two or more assays"), ([2, 1], {}, "has one well"), ([2, 2], {"control": "x"}, "must be one of")],
)
def test_bad_input(wells, options, message):
    with pytest.raises(ValueError, match=message):
        mf.compare_conditions({str(n): varying_wells(count, 0, n)[0] for n, count in enumerate(wells)}, **options)
