"""A prior must not decide the answer: a default one widens, and under a user's the answer is withheld."""

import json

import numpy as np
import pytest
from support import toys

import motilefit as mf

pytestmark = pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
QUIET = {"seed": 1, "progress": False}
BENCH = mf.ExclusionProcess(replicates=3, step="15 s", duration="1 h", track_interval="5 min", cells=40)


def wells(diffusivity, seed, proliferation_rate=0.1, bench=BENCH):
    return bench.simulate({"diffusivity": diffusivity, "proliferation_rate": proliferation_rate}, seed=seed)


def assert_holds(draws, truth):
    assert abs(np.log(draws).mean() - np.log(truth)) < 4.5 * np.log(draws).std() < 1.5


def test_a_ratio_beyond_the_default_prior_is_found():
    conditions = {"control": wells(2500, 1), "treated": wells(7500, 2)}
    result = mf.compare_conditions(conditions, model=mf.ExclusionProcess.like(conditions["control"]), **QUIET)
    assert_holds(result.posterior["diffusivity_ratio"], 3)
    assert_holds(result["populations"]["diffusivity"].sel(condition="treated"), 7500)


@pytest.mark.parametrize("call", [mf.fit, mf.data_cloning])
def test_one_wells_default_prior_widens_while_the_users_part_of_it_stays(call):
    observed = wells(7500, 1, bench=mf.ExclusionProcess(replicates=1, step="15 s", duration="1 h", cells=40))
    options = {"iterations": 200, "clones": (1, 2)} if call is mf.data_cloning else {}
    result = call(
        mf.ExclusionProcess.like(observed), observed, prior={"proliferation_rate": (0, 0.2)}, **options, **QUIET
    )
    assert result["prior"]["diffusivity"].max() > 7500
    assert result["prior"]["proliferation_rate"].max() == pytest.approx(0.2, rel=0.02)
    assert "upper edge" not in result.attrs["cautions"]


def test_a_walks_default_prior_widens():
    bench = mf.Brownian(cell_diameter=0, replicates=1, cells=20, duration="5 min")
    ((name, (_, top)),) = bench.bounds.items()
    tracks = bench.simulate({name: 1.5 * top}, seed=1)
    result = mf.fit(bench, tracks, chains=2, particles=100, **QUIET)
    assert_holds(result.posterior[name], 1.5 * top)


@pytest.mark.arviz
def test_under_the_users_own_prior_a_rate_at_its_edge_or_not_informed_is_not_compared():
    conditions = {"control": wells(300, 1), "treated": wells(2500, 2)}
    with pytest.warns(mf.FitWarning, match="diffusivity is not compared"):
        result = mf.compare_conditions(conditions, prior={"diffusivity": (0, 1000)}, statistics="displacement", **QUIET)
    for table in (mf.summary(result), mf.studies.summary_table(result)):
        assert table["different"].isna().all()
        assert table.select_dtypes(float).isna().all(axis=None)
    assert result.posterior["diffusivity_ratio"].isnull().all()
    cautions = " ".join(json.loads(result.attrs["cautions"]))
    assert "In 'treated': p_move (diffusivity) lies against the upper edge" in cautions
    assert "In 'control': p_divide (proliferation_rate) is not informed" in cautions


def test_a_drug_that_stops_division_is_compared():
    bench = mf.ExclusionProcess(replicates=4, cells=72)
    conditions = {"control": wells(300, 1, 0.06, bench), "mitomycin": wells(300, 2, 0, bench)}
    model = mf.ExclusionProcess.like(conditions["control"])
    found = (
        mf.summary(mf.compare_conditions(conditions, model=model, **QUIET))
        .set_index("quantity")
        .loc["proliferation_rate"]
    )
    assert found["different"]
    assert found["estimate"] < 0.1


@pytest.mark.parametrize("method", ["fit", "table", "cloning"])
def test_every_call_that_fits_makes_the_same_checks(method):
    model, observed = toys.Gaussian(), np.array([4.1, 3, 3, 3])
    result = {
        "fit": lambda: mf.fit(model, observed, chains=2, particles=100, **QUIET),
        "table": lambda: mf.reference_table(model, draws=5000, **QUIET).posterior(observed),
        "cloning": lambda: mf.data_cloning(model, observed, clones=(1, 2), **QUIET),
    }[method]()
    for caution in ("cannot reproduce", "location lies against the upper edge", "ignored is not informed"):
        assert caution in result.attrs["cautions"]
    assert mf.checks.goodness_of_fit(result).loc["clutter", "missed"]
