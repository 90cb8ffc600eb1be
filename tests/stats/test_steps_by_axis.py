"""The statistics that see direction and each axis, against literal twins, and what they must not depend on."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import smooth_cells
from support.batches import run, summaries

import motilefit as mf
from motilefit import stats
from motilefit.stats.selection import Layout, built_in
from motilefit.stats.steps_by_axis.statistic import AxisStatistic

EVERY = [entry for entry in built_in().values() if isinstance(entry, AxisStatistic)]
AXES = ["x_um", "y_um", "z_um"]


def movie(seed=1, **options):
    return smooth_cells.movie(np.random.default_rng(seed), **({"cells": 20, "drift": (2, -1, 0.5)} | options))


def row(table):
    return summaries(mf.read_tracks(table).batch, EVERY)[0]


def test_they_agree_with_literal_twins_on_tracks_with_gaps():
    table = movie().sample(frac=0.9, random_state=1)
    tracks, places = mf.read_tracks(table), table.pivot(index="track", columns="time_min")
    position = np.array([places[axis].to_numpy() for axis in AXES])
    velocity = np.diff(position) / 0.5
    drift, speed = np.nanmean(velocity, axis=(1, 2)), np.hypot(*velocity[:2])
    own, size, angle = velocity - drift[:, None, None], speed / np.nanmean(speed), np.arctan2(velocity[1], velocity[0])
    x, y, z = np.nanmean(own**2, axis=(1, 2))

    def correlation(values, *lags):
        pairs = [(values[..., lag:], values[..., :-lag]) for lag in lags]
        return sum(2 * np.nansum(a * b) for a, b in pairs) / sum(np.nansum(a * a + b * b) for a, b in pairs)

    inward = np.nanmean(position[:2], axis=(1, 2), keepdims=True) - (position[:2, :, 1:] + position[:2, :, :-1]) / 2
    level, below = size / (1 + size), np.nanmean(1 / (1 + (size / 0.5) ** 6))
    turn, small = np.diff(angle), 1 / (1 + (size[:, 1:] * size[:, :-1] / 0.35**2) ** 3)
    pairs = [
        (stats.mean_velocity(tracks), drift),
        (stats.step_power(tracks), np.log(x + y + z)),
        (stats.axis_balance(tracks)[::2], [(x - y) / (x + y), (2 * z - x - y) / (2 * z + x + y)]),
        (stats.convergence(tracks), np.nanmean((inward * velocity[:2]).sum(axis=0) / np.hypot(*inward))),
        (np.tanh(stats.step_memory(tracks)[:, 0]), [correlation(own[:2], 1), correlation(own[2], 1)]),
        (np.tanh(stats.step_memory(tracks)[0, 5]), correlation(own[:2], 7, 8, 9)),
        (stats.direction_memory(tracks)[0, 0], np.nanmean(np.cos(turn))),
        (stats.axis_memory(tracks)[0], np.nanmean(np.cos(2 * (angle[:, 2:] - angle[:, :-2])))),
        (stats.speed_memory(tracks)[0, 3], correlation(level - np.nanmean(level), 4, 6)),
        (stats.step_scale(tracks), 2 * np.log(np.nanmean(np.sqrt(speed)))),
        (
            stats.speed_changes(tracks)[0, 2],
            np.nanmean(abs(size[:, 5:] - size[:, :-5]) / (size[:, 5:] + size[:, :-5] + 0.1)),
        ),
        (stats.step_sizes(tracks)[0, 3], np.log((below + 0.002) / (1.002 - below))),
        (stats.turning_by_size(tracks)[2, 0], np.nanmean(small * np.cos(3 * turn)) / (np.nanmean(small) + 0.002)),
        (stats.mean_direction(tracks)[0, :2], [np.nanmean(np.cos(angle)), np.nanmean(np.sin(angle))]),
    ]
    for ours, twin in pairs:
        np.testing.assert_allclose(ours, twin, atol=1e-4)


def test_one_wrong_link_moves_nothing_but_the_statistic_of_jumps():
    table = movie()
    faulty = table.assign(x_um=table.x_um + 100 * ((table.track == 3) & (table.time_min > 7)))
    scatter = np.std([row(movie(seed)) for seed in range(12)], axis=0)
    shifts = Layout.tried_on(EVERY, mf.read_tracks(table).batch).split(abs(row(faulty) - row(table)) / (scatter + 1e-9))
    assert shifts.pop("jumps").max() > 5
    assert max(np.nanmax(values) for values in shifts.values()) < 1


def test_steps_of_zero_are_counted():
    table = pd.DataFrame({"x_um": [0, 0, 0, 1, 2, 3], "y_um": [0, 0, 0, 1, 1, 2], "time_min": range(6), "track": 1})
    for statistic, shares in ((stats.still_steps, [2 / 5, 1 / 4]), (stats.level_steps, [3 / 5, 1 / 4])):
        odds = (np.array(shares) + 0.01) / (1.01 - np.array(shares))
        np.testing.assert_allclose(statistic(mf.read_tracks(table)), np.log(odds), atol=1e-6)


@pytest.mark.parametrize("volume", [(150, 150), (150, 150, 40)])
def test_a_draw_has_the_same_values_in_any_batch_and_they_fit_their_labels(volume):
    walk = mf.LevyWalk(volume=volume, cells=15, replicates=2, duration="20 min")
    values = {"speed_alpha": 1, "speed_scale": 4, "run_alpha": 1, "run_scale": 1}
    alone, batch = run(walk, values, 1), run(walk, values, 6)
    np.testing.assert_array_equal(Layout.tried_on(EVERY, alone).evaluate(EVERY, batch)[:1], summaries(alone, EVERY))


@settings(max_examples=25)
@given(st.lists(st.sets(st.integers(0, 400), min_size=1, max_size=8), min_size=1, max_size=4), st.integers(0, 1))
def test_scraps_of_tracks_give_numbers_or_nan(frames, speed):
    rows = [(track, frame, speed * frame, track) for track, own in enumerate([{0, 1}, *frames]) for frame in own]
    table = pd.DataFrame(rows, columns=["track", "frame", "x_um", "y_um"])
    tracks = mf.read_tracks(table, frame_interval="1 min")
    assert not np.isinf(summaries(tracks.batch, EVERY)).any()
    np.testing.assert_allclose(stats.mean_velocity(tracks), (speed, 0))
