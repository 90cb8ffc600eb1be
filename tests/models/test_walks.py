import pickle

import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree
from support import literal_walk
from support.walks import EXAMPLES, HOMOGENEOUS, PUBLISHED_CRW, WALKS, authors_tracks, tracks_from

import motilefit as mf

DT = 0.5


def free_paths(kind, parameters, dimensions, cells=4000, **options):
    """(cells, frames, dimensions) for cells that meet neither each other nor an edge."""
    walk = kind(volume=(20_000,) * dimensions, cells=cells, cell_diameter=0, duration="5 min", replicates=1, **options)
    movie = walk.simulate(parameters, seed=1, progress=False).movies[0]
    return movie.position[np.bincount(movie.track)[movie.track] == 11].reshape(-1, 11, dimensions)


def assert_mean(values, expected):
    values = values[~np.isnan(values)]  # a step that rounds to nothing has no direction
    assert abs(values.mean() - expected) < 4.5 * values.std() / np.sqrt(len(values)) + 1e-3 * abs(expected)


def folded(mean, sd):
    return scipy.stats.foldnorm(mean / sd, scale=sd)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_brownian_msd_and_direction_correlation(dimensions):
    paths = free_paths(mf.Brownian, {"speed_sd": 8}, dimensions)
    steps = np.diff(paths, axis=1)
    for lag in (1, 10):
        assert_mean(((paths[:, lag] - paths[:, 0]) ** 2).sum(axis=1), lag * (8 * DT) ** 2)
    assert_mean((steps[:, 0] * steps[:, 1]).sum(axis=1), 0)
    for axis in range(dimensions):
        assert_mean(steps[:, 3, axis] ** 2, (8 * DT) ** 2 / dimensions)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_homogeneous_msd_and_direction_correlation(dimensions):
    paths = free_paths(mf.HomoCRW, HOMOGENEOUS, dimensions)
    steps, length = np.diff(paths, axis=1), folded(7 * DT, 3 * DT)
    directions = steps / np.where(steps.any(axis=2), np.linalg.norm(steps, axis=2), np.nan)[..., None]
    persistence = np.cos(np.radians(90 * DT)) * np.exp(-(np.radians(50 * DT) ** 2) / 2)
    for lag in (1, 2, 5):
        assert_mean((directions[:, 2] * directions[:, 2 + lag]).sum(axis=1), persistence**lag)
    cross = 2 * length.mean() ** 2 * sum((10 - lag) * persistence**lag for lag in range(1, 10))
    assert_mean(((paths[:, 10] - paths[:, 0]) ** 2).sum(axis=1), 10 * length.moment(2) + cross)
    assert_mean(directions[:, 4, 0] * directions[:, 5, 1] - directions[:, 4, 1] * directions[:, 5, 0], 0)


def test_each_heterogeneous_cell_keeps_its_own_speed_and_turns_less_when_fast():
    parameters = dict.fromkeys(PUBLISHED_CRW, 0) | {
        "speed_mean": 12,
        "speed_mean_spread": 8,
        "turn_mean": 200,
        "beta": 0.6,
    }
    steps = np.diff(free_paths(mf.InverseHeteroCRW, parameters, 3), axis=1)
    speed = np.linalg.norm(steps, axis=2) / DT
    assert np.ptp(speed, axis=1).max() < 0.02
    assert scipy.stats.kstest(speed[:, 0], folded(12, 8).cdf).pvalue > 1e-4
    steps, speed = steps[speed[:, 0] > 4], speed[speed[:, 0] > 4, 0]
    cosine = (steps[:, 0] * steps[:, 1]).sum(axis=1) / (speed * DT) ** 2
    np.testing.assert_allclose(cosine, np.cos(np.radians(200 * DT) * np.maximum(0, 1 - (speed / 25) ** 0.6)), atol=5e-3)


def test_levy_runs_have_their_stated_speeds_and_durations():
    parameters = {"speed_alpha": 1, "speed_scale": 20, "run_alpha": 1, "run_scale": 2}
    paths = free_paths(mf.LevyWalk, parameters, 3)
    for frames in (2, 6):
        straight = np.linalg.norm(np.diff(paths[:, : frames + 1], 2, axis=1), axis=2).max(axis=1) < 0.03
        assert_mean(straight, scipy.stats.halfcauchy(scale=2).sf((frames - 0.1) * DT))
    speed = np.linalg.norm(paths[straight, 1] - paths[straight, 0], axis=1) / DT
    assert speed.max() == pytest.approx(100, abs=0.05)
    assert_mean(speed < 20, 0.5)


def closest_approach(tracks):
    nearest = [np.inf]
    for movie in tracks.movies:
        for frame in np.unique(movie.frame):
            points = movie.position[movie.frame == frame]
            nearest.append(KDTree(points).query(points, 2)[0][:, 1].min())
    return min(nearest)


@given(
    kind=st.sampled_from(WALKS),
    volume=st.sampled_from([(60, 45), (200, 15), (40, 40, 10), (50, 45, 40)]),
    filled=st.sampled_from([0.02, 0.1, 0.3]),
    periodic=st.booleans(),
    seed=st.integers(0, 2**32),
)
def test_no_two_spheres_overlap_even_in_a_crowd(kind, volume, filled, periodic, seed):
    cells = max(2, int(filled * np.prod(volume) / (38.5 if len(volume) == 2 else 180)))
    walk = kind(volume=volume, cells=cells, periodic=periodic, margin=0, replicates=2, duration="10 min")
    values = np.random.default_rng(seed).uniform(*np.transpose(list(walk.bounds.values())))
    tracks = walk.simulate(dict(zip(walk.parameters, values, strict=True)), seed=seed, progress=False)
    assert closest_approach(tracks) >= 7
    for movie in tracks.movies:
        assert ((movie.position >= 0) & (movie.position <= np.add(volume, 1e-4))).all()
        assert (np.diff(movie.frame)[np.diff(movie.track) == 0] == 1).all()


def test_no_overlap_in_a_crowd_with_many_contacts_in_every_frame():
    walk = mf.LevyWalk(volume=(150, 150), cells=260, periodic=True, replicates=1, duration="10 min")
    assert 7 <= closest_approach(walk.simulate(EXAMPLES[mf.LevyWalk], seed=1)) < 7.01


@pytest.mark.parametrize("steps_a_frame", [1, 4])
@pytest.mark.parametrize("volume", [(70, 70), (32, 32, 32)])
def test_contacts_agree_with_the_literal_twin(volume, steps_a_frame):
    """Cells head inward, so all stay in view. The order of moves is free, so the comparison is of means."""
    cells, movies, asked = 30, 150, []

    class Scripted(mf.Walk):
        bounds = {"speed": (0, 20)}

        def steer(self, parameters, steps, generator):
            heading = np.zeros((*steps.shape, steps.dimensions))
            heading[0] = generator.normal(size=heading.shape[1:])
            asked.append(heading)
            return {"speed": parameters["speed"], "heading": heading}

    Scripted.steps_a_frame = steps_a_frame
    walk = Scripted(volume=volume, cells=cells, margin=0, replicates=movies, duration="1 min")
    ours, theirs = [], []
    for movie, headings in zip(walk.simulate({"speed": 8}, seed=1).movies, asked, strict=True):
        start = movie.position[movie.frame == 0]
        twin = literal_walk.walk(start, np.full(headings.shape[:2], 4 / steps_a_frame), headings, 7)
        inner = ((start > 8) & (start < volume[0] - 8)).all(axis=1)
        ends = np.flatnonzero(np.diff(movie.track, append=-1))[movie.track[movie.frame == 0]]
        ours += list(np.linalg.norm(movie.position[ends] - start, axis=1)[inner])
        theirs += list(np.linalg.norm(twin[-1] - start, axis=1)[inner])
    assert np.mean(theirs) < 7.3, "contacts must matter here"
    assert_mean(np.subtract(ours, theirs), 0)


def test_the_papers_setup_starts_with_100_cells_in_view_and_only_a_periodic_one_keeps_them():
    for periodic, steady in ((False, False), (True, True)):
        movies = mf.LevyWalk(periodic=periodic, replicates=30).simulate(EXAMPLES[mf.LevyWalk], seed=1).movies
        first, last = np.transpose([[(movie.frame == frame).sum() for frame in (0, 60)] for movie in movies])
        assert_mean(first, 100)
        assert (abs(last.mean() - 100) < 5) == steady


def test_a_cell_that_comes_round_starts_a_new_track():
    walk = mf.HomoCRW(volume=(60, 60), cells=5, cell_diameter=0, margin=0, periodic=True)
    assert mf.motility_profile(walk.simulate(HOMOGENEOUS | {"speed_sd": 0}, seed=1)).speed.max() < 7.01


def test_like_mirrors_volume_interval_lengths_and_gaps_and_scales_the_bounds():
    generator, movies = np.random.default_rng(1), []
    for interval in (10, 15):
        frames = [np.delete(np.arange(n) + 30 - n, [2]) for n in generator.integers(7, 31, 80)]
        paths = [generator.uniform(5000, 5900, 2) + generator.normal(0, 4, (len(f), 2)).cumsum(axis=0) for f in frames]
        movies += tracks_from(*paths, frames=frames, interval=f"{interval} min").movies
    tracks = mf.Tracks(tuple(movies), ("a", "b"))
    walk = mf.HomoCRW.like(tracks)
    assert 0.5 < walk.bounds["speed_mean"][1] < 1.5
    assert walk.bounds["turn_mean"] == (0, 18)
    simulated = walk.simulate({"speed_mean": 0.4, "speed_sd": 0.2, "turn_mean": 9, "turn_sd": 4}, seed=1)
    assert simulated.design() == tracks.design()
    for ours, real in zip(simulated.movies, tracks.movies, strict=True):
        assert sorted(np.bincount(ours.track)) == sorted(np.bincount(real.track))
        assert ((np.diff(ours.frame) == 2) & (np.diff(ours.track) == 0)).sum() == 80
        assert real.position.min() - 1 < ours.position.min() < ours.position.max() < real.position.max() + 1


def test_like_of_filtered_tracks_filters_alike():
    tracks = mf.HomoCRW(replicates=2).simulate(HOMOGENEOUS, seed=1).filter(min_displacement=27)
    simulated = mf.HomoCRW.like(tracks).simulate(HOMOGENEOUS, seed=2)
    assert simulated.batch.net_displacement().min() >= 27 - 1e-3
    assert len(simulated.batch.spans) == len(tracks.batch.spans)


def test_a_draw_does_not_depend_on_its_batch_and_a_walk_can_be_pickled():
    walk = mf.LevyWalk(volume=(60, 60), cells=25, replicates=2)
    theta, seeds = [list(EXAMPLES[mf.LevyWalk].values())] * 3, np.random.default_rng(1).bit_generator.random_raw(3)
    *_, together = walk.simulate_batch(theta, seeds).replicates()
    (alone,) = pickle.loads(pickle.dumps(walk)).simulate_batch(theta[2:], seeds[2:]).replicates()
    np.testing.assert_equal(together, alone)


def test_a_users_walk_with_turns_matches_the_built_in_one():
    class Copy(mf.Walk):
        bounds = dict.fromkeys(HOMOGENEOUS, (0, 100))

        def steer(self, p, steps, generator):
            speed = abs(generator.normal(p["speed_mean"], p["speed_sd"], steps.shape))
            return {"speed": speed, "turn": generator.normal(p["turn_mean"], p["turn_sd"], steps.shape)}

    one, other = (mf.motility_profile(kind().simulate(HOMOGENEOUS, seed=1)) for kind in (Copy, mf.HomoCRW))
    for measure in ("speed", "turn_speed", "meandering"):
        assert scipy.stats.ks_2samp(getattr(one, measure), getattr(other, measure)).pvalue > 1e-4


@pytest.mark.parametrize(
    ("result", "message"),
    [({"speed": 1}, "either"), ({"speed": -1, "turn": 0}, "speeds from 0"), ({"speed": [1, 2], "turn": 0}, "shapes")],
)
def test_a_faulty_steer_is_named(result, message):
    faulty = type("Faulty", (mf.Walk,), {"bounds": {"a": (0, 1)}, "steer": lambda *_: result})
    with pytest.raises(ValueError, match=f"Faulty.steer.*{message}"):
        faulty().simulate({"a": 0.5})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frame_interval": 30}, "with a unit"),
        ({"duration": "10 s"}, "shorter than"),
        ({"volume": (50, 50), "cells": 100}, "cell_diameter=7"),
        ({"cells": 10**7, "cell_diameter": 0}, "limit is"),
        ({"bounds": {"speed_alpha": (1, 3)}}, "alpha from 0.1 to 2"),
        ({"bounds": {"beta": (1, 3)}}, "the parameters are"),
    ],
)
def test_impossible_setups_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        mf.LevyWalk(**options)


@pytest.mark.parametrize(("name", "kind"), [("inverse_hetero_crw", mf.InverseHeteroCRW), ("levy", mf.LevyWalk)])
def test_the_authors_simulator_is_matched(shared, name, kind):
    simulated = kind(replicates=40).simulate(EXAMPLES[kind], seed=1)
    theirs, ours = (mf.motility_profile(tracks, min_displacement=27) for tracks in (authors_tracks(name), simulated))
    for measure, limit in (("speed", 0.06), ("turn_speed", 0.06), ("meandering", 0.15)):
        assert scipy.stats.ks_2samp(getattr(theirs, measure), getattr(ours, measure)).statistic < limit
