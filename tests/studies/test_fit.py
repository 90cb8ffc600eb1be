import json
import re

import numpy as np
import pytest
import scipy.stats
from support import toys
from support.shared import wm983c

import motilefit as mf

QUICK = {"seed": 1, "progress": False, "chains": 2, "particles": 200, "max_simulations": 15_000}


def cautions(result):
    return " ".join(json.loads(result.attrs["cautions"]))


def fit_toy(value, **options):
    model = toys.Gaussian()
    with pytest.warns(mf.FitWarning, match="."):
        return mf.fit(model, toys.seen(value), **QUICK | options), model


def test_the_exact_posterior_is_found_and_an_idle_parameter_is_reported():
    result, _ = fit_toy(2)
    toys.assert_follows(result.posterior["location"], toys.exact_posterior(2), 250)
    toys.assert_follows(result.posterior["ignored"], scipy.stats.uniform(-1, 2), 250)
    assert cautions(result).startswith("ignored is not informed")
    assert "location" not in cautions(result)


def test_a_posterior_against_a_bound_is_exact_and_reported():
    result, _ = fit_toy(-0.03)
    toys.assert_follows(result.posterior["location"], toys.exact_posterior(-0.03), 200)
    assert "location lies against the lower edge" in cautions(result)


def test_an_unbounded_prior_pulls_as_it_should():
    result, _ = fit_toy(2, prior={"location": scipy.stats.norm(1.8, toys.NOISE)})
    toys.assert_follows(result.posterior["location"], scipy.stats.norm(1.9, toys.NOISE / np.sqrt(2)), 250)


def test_impossible_data_end_within_the_budget_and_say_so():
    result, model = fit_toy(40, max_simulations=6000)
    assert model.calls <= 6000
    assert re.search("cannot reproduce these data .*: they differ from its simulations in reading", cautions(result))
    assert "budget of 6,000 simulations ran out" in cautions(result)
    assert result.posterior["location"].max() <= 4


@pytest.mark.arviz
def test_mirrored_wells_give_the_truth_on_any_number_of_workers(observed, capsys):
    model = mf.ExclusionProcess.like(observed)
    one, two = (mf.fit(model, observed, workers=workers, **QUICK) for workers in (1, 2))
    for group in ("posterior", "posterior_predictive", "weighted_particles", "prior"):
        assert one[group].equals(two[group])
    for name, truth, widest in (("p_move", 0.25, 0.016), ("p_divide", 0.0025, 0.0004)):
        assert abs(one.posterior[name].mean() - truth) < 4 * one.posterior[name].std() < 4 * widest
    assert cautions(one) == ""
    assert capsys.readouterr() == ("", "")


def test_a_result_records_what_is_needed_to_repeat_it():
    result, _ = fit_toy(2, seed=None, max_simulations=3000)
    settings = json.loads(result.attrs["settings"])
    options = {name: settings[name] for name in ("chains", "particles", "max_simulations")}
    again, _ = fit_toy(2, seed=int(result.attrs["seed"]), **options)
    assert again.posterior.equals(result.posterior)
    assert "numba" in json.loads(result.attrs["versions"])


def test_the_wrong_model_for_the_data_is_refused(observed):
    with pytest.raises(ValueError, match=r"ExclusionProcess.like\(observed\)"):
        mf.fit(mf.ExclusionProcess(rows=30), observed)
    with pytest.raises(TypeError, match="Expected a model"):
        mf.fit(mf.ExclusionProcess, observed)


def test_real_melanoma_cells_divide_about_as_published(shared):
    observed = wm983c(tracks=True)
    result = mf.fit(mf.ExclusionProcess.like(observed), observed, **QUICK | {"max_simulations": 30_000})
    assert result["goodness_of_fit"]["p_value"].sel(statistic="track_spreading") > 0.01
    assert result.posterior["proliferation_rate"].mean() == pytest.approx(1 / 35, rel=0.2)
