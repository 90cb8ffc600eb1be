"""A few odd points must not decide a default statistic."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.walks import EXAMPLES, HOMOGENEOUS, tracks_from

import motilefit as mf
from motilefit.stats.wrong_links import cut_at_wrong_links


def literal_cut(paths):
    speeds = [np.linalg.norm(np.diff(path, axis=0), axis=1) for path in paths]
    moving = np.concatenate(speeds)[np.concatenate(speeds) > 0]
    limit, lengths = 3 * np.quantile(moving, 0.75, method="lower"), []
    for own in speeds:
        near = [own[max(step - 2, 0) : step + 3] for step in range(len(own))]
        links = [step + 1 for step, speed in enumerate(own) if speed > limit and (near[step] > speed / 3).sum() <= 2]
        lengths += np.diff([0, *links, len(own) + 1]).tolist()
    return lengths


@given(st.lists(st.integers(2, 30), min_size=1, max_size=8), st.integers(0, 2**32))
def test_tracks_are_cut_as_the_rule_says(lengths, seed):
    random = np.random.default_rng(seed)
    steps = [random.standard_t(1.5, (n, 2)) * (random.random((n, 1)) < 0.8) for n in [*lengths, 40]]
    paths = [own.cumsum(axis=0) for own in steps]
    assert np.diff(cut_at_wrong_links(tracks_from(*paths).batch).spans).ravel().tolist() == literal_cut(paths)


def test_a_fast_cell_and_a_fast_run_stay_whole():
    slow = [np.c_[np.arange(30), np.full(30, 9 * row)] for row in range(9)]
    fast, run = (np.c_[np.cumsum(speeds), np.full(9, -9)] for speeds in ([20] * 9, [1, 1, 1, 20, 20, 20, 1, 1, 1]))
    assert mf.stats.jump_share(tracks_from(*slow, fast, run)) == 0


@pytest.mark.parametrize("misplaced", [slice(10, None), slice(10, 11)], ids=["a wrong link", "a misplaced point"])
def test_one_tracking_error_moves_no_default_statistic_of_a_walk_by_its_standard_error(misplaced):
    walk = mf.HomoCRW(replicates=1, cells=40, duration="15 min")
    table = walk.simulate(HOMOGENEOUS, seed=1).to_dataframe()
    clean = mf.read_tracks(table)
    table.loc[table.index[table.track == table.track.mode()[0]][misplaced], "x"] += 100
    faulty = mf.read_tracks(table)
    repeats = walk.simulate_batch([list(HOMOGENEOUS.values())] * 100, np.arange(100, dtype=np.uint64))

    def shift(statistic):
        return np.max(abs(statistic(faulty) - statistic(clean)) / statistic.evaluate(repeats).std(axis=0))

    assert shift(mf.stats.track_speeds) > 10
    for name in (*walk.statistics, "robust_msd_slope"):
        assert shift(getattr(mf.stats, name)) < 1, name


def test_a_wrong_link_sets_neither_a_walks_scale_nor_the_share_of_variance_between_cells():
    table = (
        mf.HeteroCRW(replicates=1, cells=20, duration="15 min").simulate(EXAMPLES[mf.HeteroCRW], seed=1).to_dataframe()
    )
    clean = mf.read_tracks(table)
    table.loc[table.index[table.track == table.track.mode()[0]][10:], "x"] += 100
    faulty = mf.read_tracks(table)
    assert mf.InverseHomoCRW.like(faulty).top_speed == pytest.approx(mf.InverseHomoCRW.like(clean).top_speed, rel=0.1)
    before, after = (mf.heterogeneity(t, fits=0, simulations=39, seed=1).tests["share"] for t in (clean, faulty))
    np.testing.assert_allclose(after, before, atol=0.05)


@given(st.lists(st.tuples(st.floats(0.1, 30), st.integers(3, 70)), min_size=1, max_size=12))
def test_straight_lines_have_an_msd_slope_of_two_whatever_their_speeds_and_lengths(lines):
    paths = [np.c_[speed * np.arange(n), np.full(n, 50 * row)] for row, (speed, n) in enumerate([*lines, (1, 9)])]
    tracks = tracks_from(*paths)
    assert mf.motility_profile(tracks).msd_slope == pytest.approx(2)
    assert mf.stats.robust_msd_growth(tracks) == pytest.approx([2, 2, 2])


def test_straight_lines_in_movies_of_other_intervals_and_speeds_have_a_slope_of_two():
    lines = [(np.c_[np.arange(n), np.zeros(n)] * step, f"{dt} min") for n, step, dt in ((40, 1, 1), (9, 9, 1.5))]
    movies = tuple(tracks_from(path, interval=interval).movies[0] for path, interval in lines)
    assert mf.motility_profile(mf.Tracks(movies, ("a", "b"))).msd_slope == pytest.approx(2)


def test_diffusion_has_a_slope_of_one_when_fast_tracks_are_short():
    random = np.random.default_rng(1)
    paths = [random.normal(0, sd, (n, 2)).cumsum(axis=0) for sd, n in [(2, 10)] * 600 + [(1, 60)] * 300]
    assert mf.motility_profile(tracks_from(*paths)).msd_slope == pytest.approx(1, abs=0.06)  # 5 standard errors


def well_of(first, later, tracks=None):
    images = {"0 h": first, "1 h": later}
    images = {time: pd.DataFrame(10 * np.array(sites) + 5, columns=["x", "y"]) for time, sites in images.items()}
    return mf.read_assay(
        [images], field=(400, 400), cell_diameter=10, pixel_size=1, tracks=tracks and [pd.concat(tracks)]
    )


def test_specks_in_the_scratch_count_as_cells_at_the_front():
    first, front = [(x, y) for x in range(40) for y in range(3)], [(x, 4) for x in range(0, 40, 2)]
    specked = well_of(first, [*first, *front, (5, 35), (30, 25)])
    expected = mf.stats.invasion_depth(well_of(first, [*first, *front, (1, 4), (3, 4)]))
    assert mf.stats.invasion_depth(specked)[1] > 4 * expected[1]
    assert mf.stats.robust_invasion_depth(specked) == pytest.approx(expected)
    assert "invasion_depth" not in mf.ExclusionProcess.like(specked).statistics


def test_a_wrong_link_in_a_well_counts_as_a_long_step():
    def well(last):
        track = pd.DataFrame({"x": 10 * np.array([0, 1, 1, 3, 4, 5, last]) + 5, "y": 5, "track": 0})
        return well_of([(0, 0)], [(last, 0)], [track.assign(time_h=np.linspace(0, 1, 7))])

    assert mf.stats.robust_displacement(well(6)) == mf.stats.displacement(well(6)) == 6
    assert mf.stats.robust_displacement(well(39)) == 5 + 2.5 * 2
    assert "displacement" not in mf.ExclusionProcess.like(well(39)).statistics
