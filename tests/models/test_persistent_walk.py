"""The persistent walk against its closed forms, and the steps and the filming of all walks."""

import functools

import numpy as np
import pytest
from support import smooth_cells
from support.batches import errors_from
from support.free_cells import free_walk, paths, steps
from support.walks import EXAMPLES, WALKS

import motilefit as mf
from motilefit import parts
from motilefit.models.defaults import recorded_model

PLAIN = {"motility_coefficient": 30, "persistence_time": 1, "jitter": 0}
VALUES = {
    parts.CellDifferences: {
        "speed_spread": 1,
        "speed_saturation": 0.4,
        "persistence_spread": 0.5,
        "speed_persistence_coupling": 0.6,
    },
    parts.Activity: {"activity_spread": 2, "activity_saturation": 0.4, "activity_time": 1.5},
    parts.Pauses: {"pause_share": 0.5, "pause_time": 0.8},
    parts.SteadySpeed: {"steadiness": 0.9},
    parts.Bias: {"drift_x": 6, "drift_y": -4, "drift_z": 2},
    parts.ActiveDrift: {"drift_coupling": 0.9},
    parts.Wobble: {"wobble": 3, "wobble_time": 0.5, "wobble_spread": 0.4},
    parts.Alignment: {"alignment_x": 0.4, "alignment_diagonal": -0.5},
    parts.FlatZ: {"z_speed_ratio": 0.3},
}


@pytest.mark.parametrize(("dimensions", "persistence"), [(2, 0.02), (3, 0.4), (2, 1.3), (3, 3), (2, 500)])
def test_steps_have_the_exact_covariance_whether_the_memory_is_short_or_long(dimensions, persistence):
    values = {"motility_coefficient": 30, "persistence_time": persistence, "jitter": 0.01}
    taken = steps(free_walk(dimensions=dimensions), values)
    root = np.linalg.cholesky(smooth_cells.step_covariance(11, 0.5, *values.values()))
    white = np.linalg.solve(root, taken)
    for one, other in ((0, 0), (0, 1), (1, 1), (1, 2), (10, 10), (3, 9)):
        assert errors_from(white[:, one] * white[:, other], one == other) < 4.5
    assert errors_from(white**2, 1) < 4.5
    assert errors_from(white**4, 3) < 4.5
    assert errors_from(white[..., 0] * white[..., 1], 0) < 4.5


@functools.cache
def long_movie(dimensions, interval):
    return free_walk(dimensions=dimensions, cells=1500, frames=int(60 / interval) + 1, interval=interval)


@pytest.mark.parametrize(
    ("dimensions", "interval", "kinds"),
    [
        *((3, 1, [kind]) for kind in VALUES if kind is not parts.ActiveDrift),
        (2, 1, [parts.SteadySpeed]),
        (2, 1, [parts.Activity, parts.Pauses, parts.Bias, parts.ActiveDrift]),
        *((3, interval, [kind for kind in VALUES if kind is not parts.ActiveDrift]) for interval in (0.5, 15)),
    ],
)
def test_the_motility_coefficient_is_the_slope_of_the_msd_about_the_drift_whatever_the_parts(
    dimensions, interval, kinds
):
    walk = long_movie(dimensions, interval).adding(*(kind() for kind in kinds))
    values = PLAIN | {name: value for kind in kinds for name, value in VALUES[kind].items() if name in walk.parameters}
    drift = np.array([values.get(f"drift_{axis}", 0) for axis in "xyz"[:dimensions]])
    places = np.concatenate([paths(walk, values, seed)[:, :: int(15 / interval)] for seed in range(8)])
    early, late = (((places[:, lag:] - places[:, :-lag] - 15 * lag * drift) ** 2).mean(axis=(1, 2)) for lag in (1, 2))
    slopes = (late - early) / (2 * 15)
    assert errors_from(slopes, 30) < 4.5
    assert errors_from(slopes, 30 * 1.15) > 4.5


def test_a_turn_that_a_part_makes_lasts():
    class QuarterTurn(parts.Part):
        def steer(self, cells):
            for cell in range(cells.count if cells.time == 1 else 0):
                cells.heading[0, cell], cells.heading[1, cell] = -cells.heading[1, cell], cells.heading[0, cell]

    values = {"motility_coefficient": 1e8, "persistence_time": 1e7, "jitter": 0}
    taken = steps(free_walk(cells=50).adding(QuarterTurn()), values)
    np.testing.assert_allclose(taken[:, -1], taken[:, 0, ::-1] * (-1, 1), atol=0.02)


@pytest.mark.parametrize("values", [PLAIN | {"drift_x": 200}, PLAIN | {"motility_coefficient": 5000, "drift_x": 0}])
def test_mirrored_tracks_keep_their_lengths_and_gaps_however_fast_the_cells_leave(values):
    table = mf.PersistentWalk(volume=(200, 200, 15), replicates=2, periodic=True).adding(parts.Jitter())
    table = table.simulate(PLAIN, seed=1).to_dataframe()
    tracks = mf.read_tracks(table.sample(frac=0.95, random_state=1))
    walk = mf.PersistentWalk.like(tracks).adding(parts.Bias()).fixing(drift_y=0, drift_z=0)
    assert not walk._whole._setup.stage.open_axes[2]
    simulated = walk.simulate(values, seed=2)
    for real, made in zip(tracks.movies, simulated.movies, strict=True):
        patterns = [
            sorted(
                tuple(frames - frames[0]) for frames in np.split(movie.frame, np.cumsum(np.bincount(movie.track))[:-1])
            )
            for movie in (real, made)
        ]
        assert patterns[0] == patterns[1]
    assert mf.stats.mean_velocity(simulated)[0] == pytest.approx(values["drift_x"], abs=20)


@pytest.mark.parametrize(("interval", "persistence"), [(1 / 6, 4), (0.5, 0.2), (15, 40)])
def test_the_default_ranges_hold_the_cells_well_inside(interval, persistence):
    truth = {"motility": 20, "persistence": persistence, "jitter": 0.3}
    tracks = smooth_cells.read(smooth_cells.movie(np.random.default_rng(1), interval=interval, drift=(1, 0), **truth))
    for (low, high), value in zip(mf.PersistentWalk.like(tracks).bounds.values(), truth.values(), strict=True):
        assert 2 * low < value < high / 1.3


def test_a_walk_with_every_part_is_rebuilt_from_its_settings():
    tracks = mf.Brownian(replicates=1, cells=20, duration="5 min").simulate({"speed_sd": 5}, seed=1)
    walk = mf.PersistentWalk.like(tracks, step="10 s", bounds={"jitter": (0.1, 0.2)})
    more = parts.WholePixels(0.5), parts.Bias(towards=(3, 4)), parts.StackEnds(), parts.StillMarks()
    walk = walk.adding(*more, *(kind() for kind in VALUES), parts.WrongLinks(), parts.ZJitter())
    rebuilt = recorded_model(walk.model_name(), walk.settings(), tracks)
    assert rebuilt.bounds == walk.bounds
    assert walk.bounds["jitter"] == (0.1, 0.2)
    middle = {name: sum(pair) / 2 for name, pair in walk.bounds.items()}
    assert rebuilt.simulate(middle, seed=1).to_dataframe().equals(walk.simulate(middle, seed=1).to_dataframe())


@pytest.mark.parametrize("kind", WALKS)
def test_with_a_step_of_its_own_a_walk_shows_the_same_cells_at_any_frame_interval(kind):
    def filmed(**options):
        walk = kind(volume=(9e4, 9e4), cells=40, margin=0, duration="6 min", replicates=1, **options)
        return paths(walk, EXAMPLES[kind])

    usual = filmed()
    np.testing.assert_array_equal(filmed(step="30 s", frame_interval="2 min"), usual[:, ::4])
    between = filmed(step="30 s", frame_interval="45 s")
    np.testing.assert_allclose(between[:, ::2], usual[:, ::3], atol=0.02)
    np.testing.assert_allclose(between[:, 1], usual[:, 1:3].mean(axis=1), atol=0.02)


def test_a_step_goes_with_the_walk_to_other_data_and_must_be_a_time():
    walk = mf.HomoCRW(step="10 s", replicates=1)
    other = mf.Brownian(frame_interval="1 min", replicates=1).simulate({"speed_sd": 5}, seed=1)
    assert walk.for_data(other).assumptions()["step"] == pytest.approx(1 / 6)
    assert walk.bounds == mf.HomoCRW(frame_interval="10 s").bounds
    with pytest.raises((TypeError, ValueError), match="step"):
        mf.HomoCRW(step=3)
    with pytest.raises(ValueError, match="longer step"):
        mf.HomoCRW(step="0.0001 s")


def test_cells_too_crowded_for_the_usual_diameter_get_a_smaller_one():
    tracks = mf.Brownian(volume=(60, 60), cell_diameter=0, replicates=1, periodic=True).simulate(
        {"speed_sd": 2}, seed=1
    )
    walk = mf.Brownian.like(tracks)
    assert 2 < walk.settings()["cell_diameter"] < 7
    assert len(walk.simulate({"speed_sd": 2}, seed=1).batch.spans) > 50
