import numpy as np
import pytest
import xarray as xr
from support import toys
from support.walks import HOMOGENEOUS, PUBLISHED_LEVY

import motilefit as mf
from motilefit.checks.rehearsal import compare_draws
from motilefit.results.goodness import goodness
from motilefit.stats.selection import Layout, Slot

pytestmark = pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
CHECKS = [mf.checks.ranks, mf.checks.coverage, mf.checks.recovery]
FAULTS = [(0, 1, "ok"), (0.5, 1, "biased"), (-0.5, 1, "biased"), (0, 0.7, "too narrow"), (0, 1.5, "too wide")]


def exact_trials(seed, shift=0.0, scale=1.0):
    """A normal prior of SD 2 seen through unit noise, with the posterior then moved and stretched."""
    generator = np.random.default_rng(seed)
    truth = generator.normal(0, 2, (300, 1, 1))
    draws = 0.8 * (truth + generator.normal(size=truth.shape)) + 0.8**0.5 * generator.normal(
        shift, scale, (300, 400, 1)
    )
    variables = {"truth": (("trial", "parameter"), truth[:, 0]), "draws": (("trial", "draw", "parameter"), draws)}
    return xr.Dataset(variables | {"prior_sd": ("parameter", [2.0])}, {"parameter": ["a"]})


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize(("shift", "scale", "verdict"), FAULTS)
def test_each_check_names_each_fault(check, shift, scale, verdict):
    verdicts = [check(exact_trials(seed, shift, scale))["verdict"].item() for seed in range(20)]
    assert verdicts.count(verdict) >= 18


def test_contraction_is_the_share_of_the_priors_variance_that_is_removed():
    assert mf.checks.recovery(exact_trials(1))["contraction"].item() == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize(
    ("shift", "scale", "verdict"), [(0, 1, "ok"), (1, 1, "shifted"), (0, 2, "wider"), (0, 0.5, "narrower")]
)
def test_changes_with_the_tolerance_are_named(shift, scale, verdict):
    generator = np.random.default_rng(1)
    assert compare_draws(generator.normal(shift, scale, 500), generator.normal(size=200)) == verdict


def test_a_real_table_passes_by_default_and_fails_with_the_papers_recipe(table, observed, tmp_path):
    paper = {"learn": False, "adjustment": "plain", "accept": 0.01, "chains": 1}
    ours, theirs = (mf.checks.rehearse(table, trials=150, progress=False, **options) for options in ({}, paper))
    for check in CHECKS:
        assert (check(ours)["verdict"] == "ok").all()
        assert (check(theirs)["verdict"] == "too narrow").all()
    assert (mf.checks.tolerance(table, observed)["verdict"] == "ok").all()
    assert "wider" in mf.checks.tolerance(table, observed, adjustment=None)["verdict"].to_list()
    mf.save(ours, tmp_path / "trials.nc")
    assert mf.load(tmp_path / "trials.nc").identical(ours)


def test_rehearsal_simulates_nothing_leaves_the_truth_out_and_ignores_workers():
    model = toys.Gaussian()
    table = mf.reference_table(model, draws=1000, seed=1, progress=False)
    calls = model.calls
    one, two = (mf.checks.rehearse(table, trials=20, adjustment=None, workers=n, progress=False) for n in (1, 2))
    assert one.identical(two)
    assert not (one["draws"] == one["truth"]).any()
    assert model.calls == calls


LAYOUT = Layout((Slot("a", {}, ""), Slot("b", {}, ""), Slot("sparse", {"k": [0, 1, 2]}, "")))


def awkward_rows(generator, count):
    shared = generator.exponential(size=(count, 1))
    return np.hstack([shared, shared + 0.05 * generator.normal(size=(count, 1)), generator.poisson(0.05, (count, 3))])


def test_p_values_hold_their_level_on_skewed_and_sparse_statistics():
    generator = np.random.default_rng(1)
    p_values = np.array(
        [goodness(LAYOUT, awkward_rows(generator, 1)[0], awkward_rows(generator, 300)).p_value for _ in range(400)]
    )
    assert abs((p_values <= 0.05).mean() - 0.05) < 3 * np.sqrt(0.05 * 0.95 / 400)


@pytest.mark.parametrize(("observed", "missed"), [([1, 1, 9, 0, 0], [["sparse"]]), ([0.2, 3, 0, 0, 0], [["a"], ["b"]])])
def test_a_statistic_is_named_when_it_stands_out_alone_or_against_the_others(observed, missed):
    simulated = awkward_rows(np.random.default_rng(1), 500)
    assert goodness(LAYOUT, np.array(observed, float), simulated).missed(0.05) in missed


def test_levy_tracks_are_rejected_as_a_correlated_walk_and_its_own_are_not():
    walk = mf.HomoCRW(replicates=1)
    table = mf.reference_table(walk, draws=3000, seed=1, progress=False)
    own, levy = (
        [mf.checks.goodness_of_fit(table.posterior(w.simulate(p, seed=seed)))["missed"] for seed in range(10)]
        for w, p in ((walk, HOMOGENEOUS), (mf.LevyWalk(replicates=1), PUBLISHED_LEVY))
    )
    assert sum(missed.any() for missed in own) <= 2
    assert all(missed["robust_step_autocorrelation"] for missed in levy)


def test_data_beyond_all_simulations_are_not_extrapolated_to():
    table = mf.reference_table(toys.Gaussian(), draws=4000, seed=1, progress=False)
    with pytest.warns(mf.FitWarning, match="cannot reproduce"):
        result = table.posterior(toys.seen(40))
    particles = result["weighted_particles"]
    assert (particles["location"] == particles["unadjusted_location"]).all()
    assert result.posterior["location"].std() > toys.exact_posterior(4).std()
