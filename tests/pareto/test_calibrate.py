import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting
from support.walks import HOMOGENEOUS, tracks_from

import motilefit as mf

QUICK = {"runs": 2, "generations": 12, "population": 24, "replicates": 1, "seed": 1, "progress": False}


@pytest.fixture(scope="module")
def tracks():
    return mf.HomoCRW(replicates=2).simulate(HOMOGENEOUS, seed=1, progress=False)


@pytest.fixture(scope="module")
def fronts(tracks):
    return [mf.calibrate(kind.like(tracks), tracks, workers=1, **QUICK) for kind in (mf.Brownian, mf.HomoCRW)]


def test_the_right_model_wins_and_recovers_its_parameters(fronts):
    comparison = mf.compare_fronts(fronts)
    assert comparison.ranking.index.tolist() == ["HomoCRW", "Brownian"]
    assert comparison.ranking["hypervolume"].is_monotonic_decreasing
    assert (
        comparison.non_dominated.loc["HomoCRW", "Brownian"] == 1 > comparison.non_dominated.loc["Brownian", "HomoCRW"]
    )
    assert comparison.score_tests.loc[("HomoCRW", "Brownian"), "lower"] == "HomoCRW"
    assert comparison.objective_tests.loc["turn_speed", "ks"].iloc[0] > 0.8
    assert comparison.ranking.loc["Brownian", "lambda"] > 5 * comparison.noise.loc["95%", "lambda"]
    assert (fronts[1].best["speed_mean"], fronts[1].best["turn_mean"]) == pytest.approx((7, 90), rel=0.2)
    assert len(NonDominatedSorting().do(fronts[1].objectives.to_numpy())) == 1


def test_workers_do_not_change_the_front(fronts, tracks):
    again = mf.calibrate(mf.HomoCRW.like(tracks), tracks, workers=2, **QUICK)
    assert again.to_tree().identical(fronts[1].to_tree())


def test_a_front_is_scored_on_fresh_simulations(fronts, tracks):
    problem = mf.pareto.CalibrationProblem(mf.HomoCRW.like(tracks), tracks, validation=0.3, replicates=1, seed=1)
    selected = problem.evaluate(fronts[1].parameters.to_numpy(), return_values_of=["validation"])
    assert (selected[:, 0] != fronts[1].objectives["speed"]).all()


def test_a_front_comes_back_whole_and_is_not_called_a_posterior(fronts, tmp_path):
    mf.save(fronts[1], tmp_path / "front.nc")
    loaded = mf.load(tmp_path / "front.nc")
    for part in ("parameters", "objectives", "noise", "runs"):
        pd.testing.assert_frame_equal(getattr(loaded, part), getattr(fronts[1], part))
    assert repr(mf.compare_fronts([fronts[0], loaded])) == repr(mf.compare_fronts(fronts))
    exported = loaded.to_inference_data()
    assert exported["pareto_front"]["speed_mean"].attrs["units"] == "µm/min"
    assert not hasattr(exported, "posterior")


def test_the_msd_variant_ranks_by_the_sum_and_cannot_be_mixed_with_others(fronts, tracks):
    objectives = ["speed", "turn_speed", "msd_slope"]
    front = mf.calibrate(mf.Brownian.like(tracks), tracks, objectives=objectives, **QUICK | {"generations": 2})
    np.testing.assert_allclose(front.score, front.objectives.sum(axis=1))
    with pytest.raises(ValueError, match="different objectives"):
        mf.compare_fronts([front, fronts[1]])


def test_slow_cells_in_2d_fit_as_well():
    truth = {"speed_mean": 0.5, "speed_sd": 0.2, "turn_mean": 4.5, "turn_sd": 2.5}
    tracks = mf.HomoCRW(volume=(900, 900), frame_interval="10 min", duration="10 h", replicates=2).simulate(
        truth, seed=1
    )
    best = mf.calibrate(mf.HomoCRW.like(tracks), tracks, **QUICK).best
    assert (best["speed_mean"], best["turn_mean"]) == pytest.approx((0.5, 4.5), rel=0.2)


def test_one_track_can_be_calibrated_without_validation():
    tracks = tracks_from(np.random.default_rng(1).normal(0, 3, (200, 2)).cumsum(axis=0))
    front = mf.calibrate(mf.Brownian.like(tracks), tracks, validation=0, **QUICK)
    assert front.parameters["speed_sd"][front.objectives["speed"].idxmin()] == pytest.approx(3 * 2**0.5, rel=0.35)


def test_the_lattice_model_can_be_calibrated(scratch, observed):
    front = mf.calibrate(scratch, observed, objectives=["cell_count", "displacement"], **QUICK)
    assert front.best == pytest.approx({"p_move": 0.25, "p_divide": 0.0025}, rel=0.3)


def test_the_figures_show_what_was_computed(fronts, tracks):
    comparison = mf.compare_fronts({r"$\bad{$": fronts[0], "crw": fronts[1]})
    figures = [plot(comparison) for plot in (mf.plots.best_scores, mf.plots.objectives, mf.plots.fronts)]
    figures += [mf.plots.best_solution(fronts[1], mf.HomoCRW.like(tracks), tracks), mf.plots.paths(tracks)]
    for figure in figures:
        figure.canvas.draw()
    assert figures[0].axes[0].lines[0].get_xdata()[0] == fronts[1].score.iloc[0]
    np.testing.assert_array_equal(figures[2].axes[0].lines[0].get_xdata(), fronts[1].objectives["speed"])
    np.testing.assert_allclose(figures[3].axes[5].lines[0].get_ydata(), mf.motility_profile(tracks).msd)
    assert len(figures[4].axes[0].collections[0].get_segments()) == tracks.movies[0].track.max() + 1
    plt.close("all")
