import numpy as np
import pandas as pd
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from support.walks import PUBLISHED_CRW, tracks_from

import motilefit as mf
from motilefit.stats.ks import ks_distance, ks_distance_of_unsorted
from motilefit.stats.order import medians, quantiles


@given(st.lists(st.sampled_from([0, 1, np.nan]) | st.floats(-1e6, 1e6, width=32), max_size=200), st.integers(0, 200))
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_quantiles_equal_numpys(values, cut):
    values, shares = np.array([np.nan, *values, np.nan]), np.array([0, 0.02, 0.5, 0.9, 1])
    cut = min(cut + 1, len(values) - 1)
    expected = [np.nanquantile(run, shares) for run in np.split(values, [cut])]
    np.testing.assert_allclose(quantiles(values, np.array([0, cut, len(values)]), shares), expected, atol=1e-9)
    known = values[~np.isnan(values)]
    cut = min(cut, len(known))
    expected = [np.median(run) for run in np.split(known, [cut])]
    np.testing.assert_allclose(medians(known, np.array([0, cut, len(known)])), expected)


@given(st.lists(st.integers(0, 30), min_size=1, max_size=80), st.lists(st.integers(0, 30), min_size=1, max_size=20))
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_ks_equals_scipys_even_with_ties(many, few):
    found = ks_distance(np.sort(many).astype("f4"), np.sort(few).astype(float))
    assert found == pytest.approx(scipy.stats.ks_2samp(many, few, method="asymp").statistic, abs=1e-12)


@given(
    sizes=st.tuples(st.integers(0, 3000), st.integers(0, 3000)),
    shift=st.sampled_from([0, 0.1, 50]),
    decimals=st.sampled_from([0, 1, 6]),
    odd=st.sampled_from([0, np.inf, -np.inf]),
    seed=st.integers(0, 2**32),
)
def test_ks_needs_no_sort_despite_ties_tails_and_nan(sizes, shift, decimals, odd, seed):
    generator = np.random.default_rng(seed)
    sample, other = (generator.standard_cauchy(size).round(decimals).astype("f4") for size in sizes)
    sample += shift
    sample[::7], sample[::50], other[::40] = np.nan, odd, odd
    other = np.sort(other).astype(float)
    expected = ks_distance(np.sort(sample[~np.isnan(sample)]), other)
    np.testing.assert_allclose(ks_distance_of_unsorted(sample, other), expected, atol=1e-12)


def test_a_known_track_with_a_pause_and_a_gap():
    path = [(0, 0), (3, 0), (3, 4), (3, 4), (6, 4), (6, 10), (6, 12), (8, 14)]
    profile = mf.motility_profile(tracks_from(path, frames=[[0, 1, 2, 3, 4, 6, 7, 8]], interval="30 s"))
    np.testing.assert_allclose(profile.speed, [6, 8, 0, 6, 4, 2 * 8**0.5])
    np.testing.assert_allclose(profile.turn_speed, [180, 90])
    np.testing.assert_allclose(profile.meandering, [np.hypot(8, 14) / (18 + 8**0.5)])
    np.testing.assert_allclose(profile.turns["speed"], [7, 2 + 8**0.5])
    np.testing.assert_allclose(profile.by_track.iloc[0, :3], [4, 3 + 8**0.5, 135])


def random_paths(lengths, dimensions=3, seed=1):
    generator = np.random.default_rng(seed)
    return [generator.normal(0.3, 1, (length, dimensions)).cumsum(axis=0) for length in lengths]


@pytest.mark.parametrize("lengths", [[40, 31, 12, 7, 3], [1500, 900, 50]])
def test_msd_equals_trackpys_without_gaps(lengths):
    trackpy = pytest.importorskip("trackpy")
    tracks = tracks_from(*random_paths(lengths))
    expected = trackpy.emsd(tracks.to_trackpy(), 1, 1, lengths[0] // 4, pos_columns=list("xyz"))
    np.testing.assert_allclose(mf.motility_profile(tracks).msd, expected, rtol=1e-9)


@given(st.sampled_from([12, 60, 1400]), st.sampled_from([2, 3]), st.integers(0, 2**32))
def test_lagged_measures_of_a_track_with_gaps_follow_their_definitions(length, dimensions, seed):
    (path,) = random_paths([length], dimensions, seed)
    path[2:-1][np.random.default_rng(seed).random(length - 3) < 0.2] = np.nan
    frames = np.flatnonzero(np.isfinite(path[:, 0]))
    profile, steps = mf.motility_profile(tracks_from(path[frames], frames=[frames])), np.diff(path, axis=0)
    for lag in (1, 2, 3):
        assert profile.msd[lag] == pytest.approx(pd.Series(((path[lag:] - path[:-lag]) ** 2).sum(axis=1)).mean())
        expected = pd.Series((steps[lag:] * steps[:-lag]).sum(axis=1)).mean() / np.nanmean((steps**2).sum(axis=1))
        assert profile.autocorrelation["median"][lag] == pytest.approx(expected, nan_ok=True)


def test_a_lag_with_no_data_is_missing_and_the_slope_uses_lag_times():
    frames = np.r_[0, 1, 4:41:4]
    profile = mf.motility_profile(tracks_from(np.c_[frames, frames], frames=[frames]))
    assert profile.msd.dropna().index.tolist() == [1, 3, 4, 7, 8]
    assert profile.msd_slope == pytest.approx(2)


def test_movies_with_different_intervals_are_pooled_by_time():
    movies = [
        tracks_from(np.c_[np.arange(n), np.zeros(n)] * 3 * dt, interval=f"{dt} min").movies[0]
        for n, dt in ((24, 1), (8, 1.5))
    ]
    profile = mf.motility_profile(mf.Tracks(tuple(movies), ("a", "b")))
    assert profile.msd.index.tolist() == [1, 1.5, 2, 3, 4, 4.5, 5, 6]
    np.testing.assert_allclose(profile.msd, (3 * profile.msd.index) ** 2)


def test_steps_of_rounding_size_give_no_turns():
    jitter = 100 + np.random.default_rng(1).integers(-1, 2, (20, 2)) * 1e-13
    profile = mf.motility_profile(tracks_from(jitter))
    assert (len(profile.speed), len(profile.turn_speed), len(profile.meandering)) == (19, 0, 0)


@pytest.mark.parametrize("paths", [[[(0, 0), (1, 1)]], [[(0, 0)], [(5, 5), (6, 5)]], [[(1, 1)] * 9, [(9, 9)] * 9]])
def test_tiny_or_still_tracks_give_empty_or_missing_measures(paths):
    profile = mf.motility_profile(tracks_from(*paths))
    assert len(profile.turn_speed) == 0
    assert np.isnan([profile.msd_slope, *profile.autocorrelation["median"], *profile.correlations]).all()
    assert "turn_speed 0 -" in " ".join(repr(profile).split())


def test_the_filter_reports_what_it_removes():
    tracks = tracks_from([(0, 0), (30, 0)], [(0, 0), (40, 0), (5, 0)])
    assert "1 track, after min_displacement removed 1" in repr(mf.motility_profile(tracks, min_displacement=27))
    with pytest.raises(ValueError, match="removes all 2 tracks"):
        mf.motility_profile(tracks, min_displacement=50)


def test_summaries_follow_their_definitions():
    paths = random_paths([30, 22, 15, 9, 40])
    tracks = tracks_from(*paths)
    profile, steps = mf.motility_profile(tracks), [np.linalg.norm(np.diff(p, axis=0), axis=1) for p in paths]
    shares, after = [0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98], np.concatenate([speeds[1:] for speeds in steps])
    np.testing.assert_allclose(mf.stats.speed_quantiles(tracks), np.quantile(profile.speed, shares))
    np.testing.assert_allclose(mf.stats.turn_quantiles(tracks), np.quantile(profile.turn_speed, shares))
    np.testing.assert_allclose(mf.stats.meandering_quantiles(tracks), np.quantile(profile.meandering, shares[1:5]))
    own = np.concatenate([[(s.mean(), s.std(ddof=1))] * len(s) for s in steps]).T
    moments = [f(values) for values in own for f in (np.mean, np.std, scipy.stats.skew)]
    np.testing.assert_allclose(mf.stats.track_speeds(tracks), [*moments, np.corrcoef(own)[0, 1]])
    turns = pd.DataFrame({"turn": profile.turn_speed, "after": after})
    centred = turns - turns.groupby(np.repeat(range(5), [len(s) - 1 for s in steps])).transform("mean")
    np.testing.assert_allclose(
        mf.stats.speed_turn_correlation(tracks)[:2], [t.corr().iloc[0, 1] for t in (turns, centred)]
    )
    bins = turns["turn"].groupby(np.quantile(profile.speed, shares[2:6]).searchsorted(after))
    np.testing.assert_allclose(mf.stats.turn_by_speed(tracks), [bins.mean(), bins.std(ddof=0)])
    pairs = np.hstack([[s[:-2], s[2:]] for s in steps])
    assert mf.stats.step_autocorrelation(tracks)[0, 1] == pytest.approx(np.corrcoef(pairs)[0, 1])
    np.testing.assert_allclose(
        mf.stats.displacement_autocorrelation(tracks), profile.autocorrelation["median"].iloc[:5]
    )
    np.testing.assert_allclose(mf.stats.msd_growth(tracks), np.diff(np.log2(profile.msd[[1, 2, 4, 8]])))
    assert mf.stats.msd_slope(tracks) == pytest.approx(np.polyfit(np.log(profile.msd.index), np.log(profile.msd), 1)[0])
    assert mf.stats.robust_msd_slope(tracks) == profile.msd_slope
    assert profile.correlations.iloc[-1] == pytest.approx(scipy.stats.spearmanr(profile.turns).statistic)


def test_a_batch_of_simulations_and_single_data_sets_give_the_same_statistics():
    walk, seeds = mf.InverseHeteroCRW(replicates=2), np.random.default_rng(1).bit_generator.random_raw(3)
    batch = walk.simulate_batch([list(PUBLISHED_CRW.values())] * 3, seeds)
    single = [mf.Tracks(tuple(movies), ("a", "b")) for movies in batch.replicates()]
    depth = mf.statistic(lambda movie: movie.position[:, 2].max(), name="depth")
    for statistic in (
        *(getattr(mf.stats, name) for name in walk.statistics),
        mf.stats.msd_slope,
        mf.stats.robust_msd_slope,
        mf.stats.jump_share,
        depth,
    ):
        np.testing.assert_allclose(statistic.evaluate(batch), [statistic(one) for one in single], rtol=1e-3, atol=1e-4)


def test_tracks_too_short_to_turn_have_no_correlation_of_turns():
    assert np.isnan(mf.motility_profile(tracks_from(np.eye(2), 2 * np.eye(2))).correlations["speed ~ turn_speed"])
