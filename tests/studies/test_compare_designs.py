import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.seen_with_noise import NOISE, Reading, Rounded, SeenWithNoise, clutter, first, second

import motilefit as mf
from motilefit.studies.design.gains import _box

TRUTH = {"p_move": 0.25, "p_divide": 0.0025}
QUIET = {"seed": 1, "progress": False}
ONE_READING = math.log(4 / (NOISE * math.sqrt(2 * math.pi * math.e)))


def toy(statistics, **options):
    options = {"truth": {"a": 1.5, "b": 2.5}, "statistics": statistics, **QUIET, **options}
    return mf.compare_designs({"toy": SeenWithNoise()}, **options).loc["toy"]


@pytest.fixture(scope="module")
def ranking():
    designs = {"scratch": mf.ExclusionProcess(), "uniform $": mf.ExclusionProcess(seeded_rows=24)}
    return mf.compare_designs(designs, truth=TRUTH, draws=6000, data_sets=6, **QUIET)


def test_gains_match_closed_forms_and_clutter_adds_nothing():
    table = toy([first, second, clutter])
    for name, row in table.iterrows():
        exact = ONE_READING * np.array(["first" in name, "second" in name])
        np.testing.assert_allclose(row[["gain", "gain_a", "gain_b"]].astype(float), [sum(exact), *exact], atol=0.13)


def test_the_papers_adjustment_finds_information_in_clutter_and_no_adjustment_loses_it():
    assert toy([clutter], adjustment="plain", accept=0.004)["gain"].item() > toy([clutter], accept=0.004)["gain"].item()
    fine = {"designs": {"toy": SeenWithNoise(noise=NOISE / 10)}, "truth": {"a": 2, "b": 2}, **QUIET}
    assert 4 < mf.compare_designs(**fine, adjustment=None)["gain"].max() < math.log(100)  # the share that is kept
    assert mf.compare_designs(**fine)["gain"].max() == pytest.approx(2 * (ONE_READING + math.log(10)), abs=0.13)


def test_a_count_with_many_ties_gains_no_more_than_it_holds():
    gain = toy([Rounded("whole", 0)])["gain"].item()
    assert gain == pytest.approx(math.log(4) - 0.18, abs=0.1)  # a unit box, blurred at both edges by the noise


def test_the_average_over_the_prior_includes_what_the_bounds_add():
    found = toy([first], truth=None, data_sets=100).iloc[0]
    assert found["gain"] == pytest.approx(ONE_READING + 1.81 * NOISE / 4, abs=0.06)
    assert 0 < found["standard_error"] < 0.03


def test_the_winner_among_equals_is_not_flattered():
    useless, options = [Reading(f"noise_{n}", n) for n in range(2, 16)], {"data_sets": 2, "largest_set": 2}
    tops = [toy(useless, draws=4000, seed=seed, **options)["gain"][:15].mean() for seed in range(8)]
    # Each has an SD of 0.034. The true gain is 0, and on the data that chose them it would be about 0.08.
    assert abs(np.mean(tops)) < 4 * 0.034 / np.sqrt(8)


def test_all_377_sets_are_ranked_and_the_papers_findings_hold(ranking):
    assert ranking.groupby("design").size().tolist() == [377, 377]
    assert ranking.groupby(["design", "size", "tracks"])["best"].sum().tolist() == [1] * 12
    both = ranking[["gain_p_move", "gain_p_divide"]].min(axis=1)
    assert both["scratch", "row_pair_counts"] > 1.5
    surely = both - 2 * ranking["standard_error"]
    assert surely[(ranking["size"] == 1) | ~ranking["tracks"]]["uniform $"].max() < 0.5
    best = ranking[ranking["best"] & ranking["tracks"]].loc["uniform $"].set_index("size")["gain"]
    assert best[2] - best[1] > 2 > 0.3 > best[3] - best[2]


def test_plots(ranking):
    for figure, bars in ((mf.plots.gains(ranking), 26), (mf.plots.best_sets(ranking), 12)):
        figure.canvas.draw()
        assert sum(len(axes.patches) for axes in figure.axes) == bars
    heights = [bar.get_width() for bar in mf.plots.gains(ranking, parameter="diffusivity").axes[0].patches]
    assert heights[0] == ranking.loc[("scratch", "cell_count"), "gain_p_move"]


def test_users_statistics_take_part_where_they_can_on_any_number_of_workers():
    def front(well):
        return well.final.y.max()

    def wandering(well):
        return abs(np.diff(well.tracks.x)).mean()

    designs = {"on": mf.ExclusionProcess(replicates=2), "off": mf.ExclusionProcess(replicates=2, tracked_cells=0)}
    options = {"statistics": [front, wandering, "displacement"], "draws": 1000, "data_sets": 2, **QUIET}
    one, two = (mf.compare_designs(designs, workers=workers, **options) for workers in (1, 2))
    assert one.equals(two)
    assert one.loc["off"].index.tolist() == ["front"]
    assert one.loc["on", "tracks"][["front", "wandering", "displacement"]].tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"designs": {"a": mf.ExclusionProcess(), "b": mf.ExclusionProcess(step="5 min")}}, "under one prior"),
        ({"designs": {"a": mf.ExclusionProcess}}, "Expected a model"),
        ({"designs": [mf.ExclusionProcess()]}, "must be a dict"),
        ({"designs": {"a": mf.ExclusionProcess(tracked_cells=0)}, "statistics": ["displacement"]}, "need tracks"),
        ({"truth": {"p_move": 0.2, "p_divide": 0.5}}, "outside the prior"),
        ({"accept": 0.0001}, "keeps 2 draws"),
    ],
)
def test_bad_input(scratch, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mf.compare_designs(**{"designs": {"a": scratch}} | options)


def test_least_squares_on_too_few_draws_gives_no_gain_and_does_not_win():
    options = {"statistics": ["pair_counts", "row_pair_counts"], "draws": 1000, "data_sets": 2, "adjustment": "plain"}
    ranking = mf.compare_designs({"one": mf.ExclusionProcess(replicates=1)}, seed=1, progress=False, **options)
    assert ranking["gain"].isna().tolist() == [False, False, True]
    assert not ranking["best"].iloc[-1]


class Rippled(mf.Model):
    """Each parameter is seen almost exactly, through a rising curve that bends at a small scale."""

    bounds = {"a": (0.0, 1.0), "b": (0.0, 1.0)}
    noise = 1e-4

    def simulate(self, parameters, *, seed=None):
        theta = np.array([parameters["a"], parameters["b"]])
        return theta + np.sin(40 * theta) / 60 + self.noise * np.random.default_rng(seed).normal(size=2)


def test_a_posterior_too_narrow_for_the_table_over_the_prior_still_gains_its_closed_form():
    truth, seen = np.array([0.3, 0.6]), mf.statistic(lambda replicate: replicate, name="seen")
    spread = Rippled.noise / (1 + np.cos(40 * truth) * 40 / 60)
    options = {"statistics": [seen], "draws": 4000, "seed": 1, "progress": False}
    ranking = mf.compare_designs({"one": Rippled()}, truth=dict(zip("ab", truth, strict=True)), **options)
    assert ranking["gain"].item() == pytest.approx(-np.log(spread * np.sqrt(2 * np.pi * np.e)).sum(), abs=0.3)


@given(st.floats(0.05, 0.95), st.integers(0, 2**32))
def test_a_box_narrower_than_the_noise_of_its_draws_still_holds_the_truth(truth, seed):
    ((low, high),) = _box(np.random.default_rng(seed).random((20_000, 1)), np.array([truth]), 0.001)
    assert low < truth < high


def test_a_gain_never_falls_when_a_statistic_is_added(ranking):
    for (design, names), row in ranking.iterrows():
        for fewer in itertools.combinations(names.split(" + "), row["size"] - 1):
            if fewer:
                assert row["gain"] >= ranking.loc[(design, " + ".join(fewer)), "gain"] - 2 * row["standard_error"]
