import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support.smooth_cells import movie, read

import motilefit as mf
from motilefit.data.motion.drift import hotelling_test
from motilefit.stats.measures.direction import rayleigh_test


@given(st.integers(0, 1000), st.integers(4, 30), st.integers(1, 3))
def test_hotellings_test_equals_its_definition_and_ignores_a_flat_axis(seed, count, axes):
    vectors = np.random.default_rng(seed).normal(0.3, 2, (count, axes))
    mean = vectors.mean(axis=0)
    square = count * mean @ np.linalg.solve(np.atleast_2d(np.cov(vectors.T)), mean)
    expected = square, stats.f.sf(square * (count - axes) / axes / (count - 1), axes, count - axes)
    assert hotelling_test(np.column_stack([vectors, np.zeros(count)])) == pytest.approx(expected, rel=1e-5)
    assert np.isnan(hotelling_test(vectors[:axes])).all()


@pytest.mark.parametrize("count", [5, 40])
def test_rayleighs_p_values_are_uniform_without_a_bias(count):
    p = np.array([rayleigh_test(each)[1] for each in np.random.default_rng(1).normal(size=(4000, count, 2))])
    assert abs(np.mean(p < 0.05) - 0.05) < 3.5 * np.sqrt(0.05 * 0.95 / 4000)


@pytest.mark.parametrize(("movies", "unit"), [(1, "tracks"), (5, "movies")])
def test_persistence_and_movies_that_drift_their_own_ways_are_no_bias(movies, unit):
    random, found, trials = np.random.default_rng(1), [], 60
    for _ in range(trials):
        tables = [
            movie(random, cells=15, frames=12, drift=random.normal(0, 3 * (movies > 1), 2)) for _ in range(movies)
        ]
        tests = mf.motility_profile(read(*tables), direction=(1, 0)).direction_tests
        found.append(tests["p_value"] < 0.1)
    assert set(tests["unit"]) == {unit}
    assert np.mean(found, axis=0).max() < 0.1 + 3.5 * np.sqrt(0.1 * 0.9 / trials)


def test_a_bias_is_found_and_printed_despite_a_wrong_link():
    table = movie(np.random.default_rng(1), drift=(0, -3, 0))
    assert "drift at" in repr(read(table))
    assert "drift" not in repr(read(table.assign(y_um=table["y_um"] + 3 * table["time_min"])))
    table.loc[10:29, "y_um"] += 5000
    tests = mf.motility_profile(read(table), direction=(0, -1)).direction_tests
    assert tests["p_value"].max() < 1e-6
    assert tests.loc["forward", "statistic"] > 0


def test_cells_that_enter_from_the_edge_are_not_attracted_to_the_middle():
    table = movie(np.random.default_rng(1), cells=2000, frames=20)
    inside = np.hypot(table["x_um"] - 150, table["y_um"] - 150) < 50
    tracks = read(table.assign(track=table["track"] * 100_000 + (~inside).cumsum())[inside])
    assert abs(mf.motility_profile(tracks, towards=(150, 150)).direction_tests.loc["forward", "statistic"]) < 3.5


def test_attraction_to_a_point_is_measured_at_each_distance():
    table = movie(np.random.default_rng(1), cells=200, motility=2)
    angle = table["track"].to_numpy()
    distance = 5000 + 20 * angle - 3 * table["time_min"]
    table = table.assign(x_um=table["x_um"] + distance * np.cos(angle), y_um=table["y_um"] + distance * np.sin(angle))
    profile = mf.motility_profile(read(table), towards=(150, 150))
    rings = profile.approach(level=0.9999)
    assert len(rings) == 10
    assert rings.eval("2 < low < 3 < high < 4").all()
    assert profile.direction_tests["p_value"]["forward"] < 1e-20 < profile.direction_tests["p_value"]["hotelling"]
    with pytest.raises(ValueError, match="no point to approach"):
        mf.motility_profile(read(table)).approach()
