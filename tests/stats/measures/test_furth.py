import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal
from support.smooth_cells import movie, read, step_covariance

import motilefit as mf
from motilefit.stats.measures.furth import FurthFit
from motilefit.stats.measures.kalman import innovations

TRUTH = pd.Series({"motility_coefficient": 20, "persistence_time": 2, "jitter": 0.5})


def summary(tracks, level=0.95):
    return mf.summary(mf.motility_profile(tracks), level=level).set_index("quantity")


def holds(table, truth):
    return (table["low"][truth.index] <= truth) & (truth <= table["high"][truth.index])


@given(
    st.floats(0.1, 30), st.floats(0, 2), st.floats(0, 0.9), st.floats(1.5, 10), st.sets(st.integers(2, 8), max_size=3)
)
def test_the_filter_gives_the_likelihood_of_the_steps(persistence, jitter, share, faster, gaps):
    table = movie(np.random.default_rng(1), cells=1, frames=12).drop(index=list(gaps))
    batch, slow = read(table).batch, persistence / (1 - share + share / faster)
    parameters = np.array([np.log(20), np.log(persistence), jitter**2, share, np.log(faster)])
    errors, variances = innovations(batch.position, batch.time, batch.spans, 2, parameters)
    covariance = step_covariance(11, 0.5, 20 / persistence * (1 - share) * slow, slow, jitter)
    covariance += step_covariance(11, 0.5, 20 / persistence * share * slow / faster, slow / faster, 0)
    joined = np.diff(np.tri(12, 11, -1)[table.index], axis=0)  # a step over a gap is the sum of those within it
    expected = multivariate_normal(cov=joined @ covariance @ joined.T).logpdf(np.diff(table["x_um"]))
    assert -np.sum(errors[0] ** 2 + np.log(2 * np.pi * variances)) / 2 == pytest.approx(expected)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_gaps_short_tracks_wrong_links_and_unlike_movies_leave_the_fit_right(dimensions):
    random, tables = np.random.default_rng(dimensions), []
    for interval, drift, frames in [(0.5, 3, 40), (1.5, -2, 20), (0.25, 0, 6)] * 3:
        table = movie(random, cells=150, frames=frames, interval=interval, drift=(drift, 0, 0)[:dimensions])
        table.loc[(table["track"] < 2) & (table["time_min"] > 2 * interval), "y_um"] += 400
        tables.append(table[random.random(len(table)) > 0.1])
    table = summary(read(*tables), level=0.999)
    assert holds(table, pd.concat([TRUTH, pd.Series({"drift_y": 0})])).all()
    assert (table["high"] / table["low"])[TRUTH.index].max() < 1.5


def test_two_kinds_of_cell_give_their_mean_motility():
    random = np.random.default_rng(1)
    steady, erratic = movie(random, cells=600, persistence=4), movie(random, cells=600, motility=6, persistence=0.5)
    table = summary(read(pd.concat([steady, erratic.assign(track=erratic["track"] + 600)])), level=0.999)
    assert holds(table, pd.Series({"motility_coefficient": 13, "persistence_time": 26 / 17, "jitter": 0.5})).all()
    assert table.loc["motility_coefficient", "low"] > 10


def test_intervals_and_bands_cover_as_they_claim():
    random, held, trials = np.random.default_rng(1), [], 100
    lags = np.array([0.5, 2])
    msd = pd.Series(80 * (lags + 2 * np.expm1(-lags / 2)) + 4 * 0.5**2 + lags**2, lags)
    for _ in range(trials):
        profile = mf.motility_profile(read(movie(random, cells=40, drift=(1, 0))))
        table = pd.concat([mf.summary(profile, level=0.8).set_index("quantity"), profile.msd_band(level=0.8)])
        held.append(holds(table, pd.concat([TRUTH, pd.Series({"drift_x": 1}), msd])))
    assert abs(np.mean(held, axis=0) - 0.8).max() < 3.5 * np.sqrt(0.8 * 0.2 / trials)


@pytest.mark.parametrize("interval", [0.05, 20])
def test_frames_far_faster_or_slower_than_the_turns_still_cover(interval):
    random, trials = np.random.default_rng(1), 80
    fits = (FurthFit(read(movie(random, cells=30, frames=60, interval=interval)).batch) for _ in range(trials))
    held = [(low <= TRUTH) & (high >= TRUTH) for _, low, high in (fit.estimate(0.9) for fit in fits)]
    assert np.mean(held, axis=0).min() > 0.9 - 3.5 * np.sqrt(0.9 * 0.1 / trials)


def test_the_band_follows_the_msd_but_not_a_wrong_link():
    random = np.random.default_rng(1)
    tables = [movie(random), movie(random, interval=0.75)]
    clean = mf.motility_profile(read(*tables))
    np.testing.assert_allclose(clean.msd_band()["msd"], clean.msd)
    assert mf.summary(clean).set_index("quantity")["estimate"]["msd_slope"] == pytest.approx(clean.msd_slope)
    tables[0].loc[10:29, "x_um"] += 500
    spoilt = mf.motility_profile(read(*tables))
    assert (spoilt.wrong_links, "leave out 1 jump," in repr(spoilt)) == (1, True)
    np.testing.assert_allclose(spoilt.msd_band()["msd"], clean.msd, rtol=0.03)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("kind", ["still", "straight", "in step", "two points", "few"])
def test_tracks_that_cannot_be_fitted_give_nan(kind):
    table = movie(np.random.default_rng(1), cells=1 if kind == "few" else 20, frames={"two points": 2}.get(kind, 6))
    time, track = table["time_min"], table["track"]
    paths = {"still": (0, 0), "straight": (time * np.cos(track), time * np.sin(track)), "in step": (time, 0)}
    if kind in paths:
        table = table.assign(x_um=track + paths[kind][0], y_um=track + paths[kind][1])
    profile = mf.motility_profile(read(table), towards=(0, 0))
    for result in (mf.summary(profile).set_index("quantity")["estimate"], profile.by_movie.iloc[0]):
        assert result[TRUTH.index].isna().all()
        assert result["speed"] == pytest.approx(profile.speed.mean())


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_one_track_has_estimates_but_no_intervals_and_an_empty_movie_has_neither():
    table = movie(np.random.default_rng(1), cells=1, frames=300)
    profile = mf.motility_profile(read(table, table[:5] * [0.001, 0.001, 1, 1]), min_displacement=1)
    result = mf.summary(profile)
    assert result["estimate"].notna().all()
    assert result[["low", "high"]].isna().all(axis=None)
    assert profile.by_movie.loc["m1"].dropna().to_dict() == {"tracks": 0, "wrong_links": 0}


def with_debris(random):
    """Cells, among which a few particles float by on straight lines."""
    cells, debris = movie(random, cells=60), movie(random, cells=6, motility=1e-3)
    heading = random.uniform(0, 2 * np.pi, 6)[debris["track"]]
    debris[["x_um", "y_um"]] += 10 * debris[["time_min"]].to_numpy() * np.c_[np.cos(heading), np.sin(heading)]
    return pd.concat([cells, debris.assign(track=debris["track"] + 60)])


def test_a_memory_that_outlasts_the_tracks_gives_no_motility_and_no_comparison():
    random = np.random.default_rng(1)
    spoilt = read(with_debris(random), movie(random, cells=60))
    table = summary(spoilt.take([0]))
    assert table.loc[["motility_coefficient", "persistence_time"], ["estimate", "low", "high"]].isna().all(axis=None)
    assert table.loc["jitter", "estimate"] == pytest.approx(0.5, abs=0.15)
    clean = read(movie(random, cells=60), movie(random, cells=60))
    with pytest.warns(mf.FitWarning) as caught:
        effects = mf.summary(mf.compare_conditions({"control": clean, "spoilt": spoilt}, seed=1)).set_index("quantity")
    assert any("['spoilt: m0'] are too few, too short" in str(warning.message) for warning in caught)
    assert effects["estimate"][["motility_coefficient", "speed"]].isna().tolist() == [True, False]
