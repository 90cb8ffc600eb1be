"""Walks with parts, against the tuned kernel and closed forms."""

import numpy as np
import pytest
from numba.core import event
from scipy.spatial import KDTree
from support.batches import errors_from, largest_gap, run, summaries
from support.own_parts import Flow
from support.walks import EXAMPLES, HOMOGENEOUS, WALKS

import motilefit as mf
from motilefit._jit import is_ours
from motilefit.models.walks import contacts, imaging, kernel, steering, with_parts
from motilefit.parts import Jitter, Part
from motilefit.stats.selection import select

STRAIGHT = {"speed_mean": 4, "speed_sd": 0, "turn_mean": 0, "turn_sd": 0}


def free(kind, dimensions):
    """Cells that meet neither each other nor an edge."""
    return kind(volume=(5000,) * dimensions, cells=3000, cell_diameter=0, duration="3 min", replicates=1)


def paths(walk, values):
    movie = walk.simulate(values, seed=1, progress=False).movies[0]
    return movie.position[np.bincount(movie.track)[movie.track] == 7].reshape(-1, 7, movie.position.shape[1])


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("kind", WALKS)
def test_jitter_adds_independent_errors_to_the_same_true_paths(kind, dimensions):
    walk = free(kind, dimensions)
    errors = paths(walk.adding(Jitter()), EXAMPLES[kind] | {"jitter": 0.7}) - paths(walk, EXAMPLES[kind])
    for axis in range(dimensions):
        assert errors_from(errors[..., axis], 0) < 4.5
        assert errors_from(errors[..., axis] ** 2, 0.7**2) < 4.5
    assert errors_from(errors**4, 3 * 0.7**4) < 4.5
    for one, other in ((errors[:, 1:], errors[:, :-1]), (errors[1:], errors[:-1]), (errors[..., 0], errors[..., 1])):
        assert errors_from(one * other, 0) < 4.5


def test_the_filter_on_displacement_sees_the_jitter_as_it_does_in_real_tracks():
    tracks = mf.HomoCRW(replicates=1).simulate(HOMOGENEOUS, seed=1).filter(min_displacement=27)
    simulated = mf.HomoCRW.like(tracks).adding(Jitter()).simulate(HOMOGENEOUS | {"jitter": 5}, seed=2)
    assert simulated.batch.net_displacement().min() >= 27 - 1e-3


@pytest.mark.parametrize("volume", [(110, 110), (60, 60, 30)])
@pytest.mark.parametrize("kind", [mf.Brownian, mf.LevyWalk, mf.InverseHeteroCRW])
def test_with_its_parts_switched_off_the_general_kernel_agrees_with_the_tuned_one(kind, volume):
    walk = kind(volume=volume, cells=60, duration="6 min", replicates=1, periodic=True)
    tuned = run(walk, EXAMPLES[kind], 400)
    general = run(walk.adding(Flow(), Jitter()), EXAMPLES[kind] | {"flow": 0, "jitter": 0}, 400, seed=2)
    assert largest_gap(*(summaries(batch, select(walk.statistics)) for batch in (tuned, general))) < 4.8


@pytest.mark.parametrize("kind", [mf.HomoCRW, mf.LevyWalk])
def test_drift_carries_cells_without_turning_them(kind):
    def first_paths(walk, values):
        movie = walk.simulate(values, seed=1).movies[0]
        whole = movie.position[np.bincount(movie.track)[movie.track] == 7].reshape(-1, 7, 3)
        return {tuple(path[0]): path for path in whole}

    walk = free(kind, 3)
    own, carried = first_paths(walk, EXAMPLES[kind]), first_paths(walk.adding(Flow()), EXAMPLES[kind] | {"flow": -3})
    shifts = np.array([carried[start] - own[start] for start in own.keys() & carried.keys()])
    assert len(shifts) > 2500
    np.testing.assert_allclose(shifts - np.outer(np.arange(7) * 0.5, (-3, 0, 0)), 0, atol=0.05)


def test_steered_cells_never_overlap():
    walk = mf.HomoCRW(volume=(80, 80), cells=55, periodic=True, margin=0, replicates=1).adding(Flow())
    (movie,) = walk.simulate(HOMOGENEOUS | {"flow": 4}, seed=1).movies
    frames = (movie.position[movie.frame == frame] for frame in range(61))
    assert 7 <= min(KDTree(points).query(points, 2)[0][:, 1].min() for points in frames) < 7.01


def test_a_part_sees_time_and_the_positions_of_the_tracks_and_keeps_memory_and_headings():
    class Homing(Part):
        """At 1 min each cell turns to the target, once, and from then on has a speed of its own."""

        memory = 1

        def __init__(self, target):
            self.target = target

        def steer(self, cells):
            for cell in range(cells.count):
                if cells.time == 1:
                    cells.memory[0, cell] = cells.random.uniform()
                    for axis in range(cells.dimensions):
                        cells.heading[axis, cell] = self.target[axis] - cells.position[axis, cell]
                cells.speed[cell] *= 1 + cells.memory[0, cell]

    table = free(mf.HomoCRW, 2).simulate(STRAIGHT, seed=1).to_dataframe()
    tracks = mf.read_tracks(table.assign(x=table.x + 9000))
    walk = mf.HomoCRW.like(tracks, cell_diameter=0).adding(Homing((11_000, 2000.0)))
    movie = walk.simulate(STRAIGHT, seed=1).movies[0]
    whole = movie.position[np.bincount(movie.track)[movie.track] == 7].reshape(-1, 7, 2)
    steps, aim = np.diff(whole, axis=1), (11_000, 2000) - whole[:, 2]
    lengths = np.linalg.norm(steps, axis=2)
    np.testing.assert_allclose(steps[:, 5] / lengths[:, 5:], aim / np.linalg.norm(aim, axis=1)[:, None], atol=2e-3)
    np.testing.assert_allclose(lengths[:, :2], 2, atol=2e-3)
    np.testing.assert_allclose(lengths[:, 2], lengths[:, 5], atol=2e-3)
    assert errors_from(lengths[:, 3], 3) < 4.5
    assert errors_from((lengths[:, 3] - 3) ** 2, 1 / 3) < 4.5


@pytest.mark.parametrize("volume", [(200, 150), (200, 45, 60)])
def test_neighbours_are_those_within_reach_also_across_a_periodic_edge(volume):
    class Flocking(Part):
        reach = 20

        def steer(self, cells):
            cells.drift[:] = 0.001 * cells.neighbours * cells.towards

    options = {"cells": 150, "cell_diameter": 0, "margin": 0, "periodic": True, "duration": "30 s", "replicates": 1}
    (movie,) = mf.Brownian(volume=volume, **options).adding(Flocking()).simulate({"speed_sd": 0}, seed=1).movies
    start, whole = movie.position[movie.frame == 0], np.bincount(movie.track)[movie.track] == 2
    before, after = movie.position[whole].reshape(-1, 2, len(volume)).transpose(1, 0, 2)
    gaps = (start - before[:, None] + np.divide(volume, 2)) % volume - np.divide(volume, 2)
    expected = (gaps * (np.linalg.norm(gaps, axis=2, keepdims=True) <= 20)).sum(axis=1)
    np.testing.assert_allclose((after - before) / 0.0005, expected, atol=0.1)


def test_the_microscope_can_show_cells_beyond_the_stack_and_hide_others():
    class Pinned(Part):
        def record_points(self, points):
            for cell in range(points.count):
                above = points.position[2, cell] > points.high[2]
                points.position[2, cell] = min(points.position[2, cell], points.high[2])
                points.seen[cell] = above and points.time < 1

    (movie,) = mf.Brownian(replicates=1).adding(Pinned()).simulate({"speed_sd": 1}, seed=1).movies
    assert set(movie.frame) == {0, 1}
    np.testing.assert_allclose(movie.position[:, 2], 100, rtol=1e-6)


def test_parts_work_on_a_users_walk():
    class Still(mf.Walk):
        bounds = {"unused": (0, 1)}

        def steer(self, parameters, steps, generator):
            return {"speed": 0, "turn": 0}

    steps = np.diff(paths(free(Still, 2).adding(Flow(), Jitter()), {"unused": 0, "flow": 2, "jitter": 0.5}), axis=1)
    assert errors_from(steps[:, 0, 0], 1) < 4.5
    assert errors_from(steps[:, 0, 1] * steps[:, 1, 1], -(0.5**2)) < 4.5


def test_a_part_compiles_nothing_again_and_a_users_part_compiles_only_itself():
    class Sinking(Part):
        def steer(self, cells):
            cells.drift[2, 0] -= 1

    plain = [kernel.run_walk, steering.steer_brownian, contacts.move_crowded_cells, imaging.write_whole]
    walk, versions = mf.Brownian(replicates=1), []
    for parts in ([], [Jitter()], [mf.parts.Bias()], [mf.parts.FlatZ(), mf.parts.ZJitter()]):
        walk = walk.adding(*parts)
        walk.simulate(dict.fromkeys(walk.parameters, 0.5), seed=1, progress=False)
        versions.append([len(function.signatures) for function in plain])
    assert versions == [versions[0]] * 4
    assert len(with_parts.walk_with_parts.signatures) == len(imaging.show_parts.signatures) == 1
    with event.install_recorder("numba:compile") as recorder:
        walk.adding(Sinking()).simulate(dict.fromkeys(walk.parameters, 0.5), seed=1, progress=False)
    compiled = {record.data["dispatcher"].py_func for _, record in recorder.buffer}
    assert Sinking.steer in compiled
    assert not any(map(is_ours, compiled))
