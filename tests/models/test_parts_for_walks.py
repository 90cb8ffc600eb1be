"""Each built-in part for walks against its closed form or a literal twin, and the choice of the parts to try."""

import numpy as np
import pytest
from support.batches import errors_from
from support.free_cells import free_walk, paths, steps
from support.walks import EXAMPLES, WALKS

import motilefit as mf
from motilefit import parts

STRAIGHT = {"speed_mean": 2, "speed_sd": 0, "turn_mean": 0, "turn_sd": 0}  # 1 µm a frame
STILL = {"motility_coefficient": 0, "persistence_time": 1, "jitter": 0}
MOVING = STILL | {"motility_coefficient": 30}


@pytest.fixture(scope="module")
def straight():
    return free_walk(mf.HomoCRW)


@pytest.fixture(scope="module")
def flat():
    return free_walk()


@pytest.fixture(scope="module")
def deep():
    return free_walk(dimensions=3)


def lengths(walk, values):
    return np.linalg.norm(steps(walk, values), axis=2)


def test_cells_keep_a_speed_of_their_own(straight):
    values = {"speed_spread": 2, "speed_saturation": 0.7, "persistence_spread": 0, "speed_persistence_coupling": 0}
    taken = lengths(straight.adding(parts.CellDifferences()), STRAIGHT | values)
    np.testing.assert_allclose(taken[:, -1], taken[:, 0], atol=2e-3)
    twin = 1 / (0.7 + 0.3 * np.exp(-2 * np.random.default_rng(1).normal(size=1_000_000)))
    for moment in (1, 2, 3):
        assert errors_from(taken[:, 0] ** moment, np.mean((twin / twin.mean()) ** moment)) < 4.5


def test_a_cells_persistence_follows_its_speed_and_a_draw_of_its_own(straight):
    walk, turning = straight.adding(parts.CellDifferences()), STRAIGHT | {"turn_mean": 40, "speed_saturation": 0.1}

    def log_persistence(**values):
        taken = steps(walk, turning | values) @ (1, 1j)
        return np.log(abs(taken[:, 0])), -2 * np.log(abs(np.angle(taken[:, 1] / taken[:, 0], deg=True)) / 20)

    speed, coupled = log_persistence(speed_spread=0.3, persistence_spread=0, speed_persistence_coupling=1.5)
    np.testing.assert_allclose(coupled, 1.5 * (speed - np.median(speed)), atol=0.06)
    _, own = log_persistence(speed_spread=0, persistence_spread=0.6, speed_persistence_coupling=0)
    assert errors_from(own, 0) < 4.5
    assert errors_from(own**2, 0.6**2) < 4.5


def test_activity_agrees_with_its_literal_twin(straight):
    values = {"activity_spread": 1.5, "activity_saturation": 0.3, "activity_time": 2}
    taken = lengths(straight.adding(parts.Activity()), STRAIGHT | values)
    first, fresh = np.random.default_rng(1).normal(size=(2, 1_000_000))
    twin = 1 / (0.3 + 0.7 * np.exp(-1.5 * np.array([first, np.exp(-1) * first + np.sqrt(1 - np.exp(-2)) * fresh])))
    twin /= twin.mean()
    assert errors_from(taken[:, 0], 1) < 4.5
    assert errors_from(taken[:, 9] ** 2, np.mean(twin**2)) < 4.5
    assert errors_from(taken[:, 2] * taken[:, 6], np.mean(twin[0] * twin[1])) < 4.5


def test_pauses_have_their_share_and_their_length(straight):
    running = 0.6 * lengths(straight.adding(parts.Pauses()), STRAIGHT | {"pause_share": 0.4, "pause_time": 1.5})
    for step in (0, 10):
        assert errors_from(running[:, step], 0.6) < 4.5
        assert errors_from(running[:, step] == 0, 0.4 * np.exp(-0.5 / 1.5)) < 4.5
    assert errors_from((running[:, :4] == 0).all(axis=1), 0.4 * np.exp(-2 / 1.5)) < 4.5


def test_a_steady_speed_is_a_power_of_the_planned_one(flat):
    values = MOVING | {"persistence_time": 3}
    planned = lengths(flat, values)
    steadied = lengths(flat.adding(parts.SteadySpeed()), values | {"steadiness": 0.75})
    ratios = (steadied / planned**0.25)[planned > 0.1]
    np.testing.assert_allclose(ratios, ratios.mean(), rtol=5e-3)


def test_bias_carries_cells_along_a_direction_or_towards_a_point(deep):
    unknown = steps(deep.adding(parts.Bias()), STILL | {"drift_x": 2, "drift_y": -4, "drift_z": 6})
    np.testing.assert_allclose(unknown - (1, -2, 3), 0, atol=2e-3)
    known = steps(deep.adding(parts.Bias(direction=(3, 4))), STILL | {"forward_speed": 10})
    np.testing.assert_allclose(known - (3, 4, 0), 0, atol=2e-3)
    for point in ((1000, 2000), (1000, 2000, 500)):
        places = paths(deep.adding(parts.Bias(towards=point)), STILL | {"approach_speed": 80})
        distances = np.linalg.norm(places[..., : len(point)] - point, axis=2)
        np.testing.assert_allclose(distances, np.maximum(distances[:, :1] - 40 * np.arange(12), 0), atol=0.02)


def test_an_active_drift_stops_with_the_cell_in_whichever_order_the_parts_are_added(straight):
    walk = straight.adding(parts.ActiveDrift(), parts.Bias(direction=(1, 0)), parts.Pauses())
    values = {"speed_mean": 0, "forward_speed": 2, "drift_coupling": 0.75, "pause_share": 0.5, "pause_time": 3}
    forward = steps(walk, STRAIGHT | values)[..., 0]
    assert (forward.min(), forward.max()) == pytest.approx((0.25, 1.75), abs=2e-3)
    assert errors_from(forward[:, 0], 1) < 4.5


def test_wobble_is_along_the_path_with_its_size_and_its_memory(straight):
    values = STRAIGHT | {"wobble": 0.8, "wobble_time": 1, "wobble_spread": 0.4}
    taken = steps(straight.adding(parts.Wobble()), values) @ (1, 1j)
    assert abs((taken[:, 1:] * taken[:, :1].conj()).imag).max() < 0.02
    for lag in (1, 3, 11):
        kept = np.exp(-lag / 2 - (0.6 * 0.4) ** 2)
        assert errors_from(abs(taken[:, :lag].sum(axis=1)) ** 2, lag**2 + 2 * 0.8**2 * (1 - kept)) < 4.5


def test_alignment_stretches_steps_along_its_line(flat):
    values, line = MOVING | {"persistence_time": 3}, np.exp(0.3j)
    stretch = {"alignment_x": 0.5 * np.cos(0.6), "alignment_diagonal": 0.5 * np.sin(0.6)}
    plain, aligned = (
        taken @ (1, 1j) / line
        for taken in (steps(flat, values), steps(flat.adding(parts.Alignment()), values | stretch))
    )
    np.testing.assert_allclose(aligned * np.sqrt(1.25), 1.5 * plain.real + 0.5j * plain.imag, atol=5e-3)


def test_z_can_be_flattened_blurred_and_pinned(deep):
    values = MOVING | {"persistence_time": 3}
    plain = paths(deep, values)
    flattened = steps(deep.adding(parts.FlatZ()), values | {"z_speed_ratio": 0.5})
    np.testing.assert_allclose(flattened, np.diff(plain, axis=1) * (1, 1, 0.5) / np.sqrt(2.25 / 3), atol=5e-3)
    errors = paths(deep.adding(parts.ZJitter()), values | {"z_jitter": 0.7}) - plain
    assert abs(errors[..., :2]).max() < 1e-3
    assert errors_from(errors[..., 2] ** 2, 0.7**2) < 4.5
    pinned = paths(deep.adding(parts.StackEnds()), values | {"pinned_share": 0.2})[..., 2]
    np.testing.assert_allclose(pinned, plain[..., 2].clip(pinned.min(), pinned.max()), atol=1e-3)
    assert errors_from(np.isin(pinned[:, 0], (pinned.min(), pinned.max())), 0.2) < 4.5


def test_wrong_links_have_their_rate_their_reach_their_returns_and_their_crowding(flat):
    values = {"wrong_link_rate": 0.1, "wrong_link_reach": 20, "wrong_link_return": 0.6, "wrong_link_crowding": 2}
    taken = steps(flat.adding(parts.WrongLinks()), STILL | values, seed=2)
    sizes = np.linalg.norm(taken, axis=2)
    jumped, again = sizes[:, 0] > 0, 0.1 * 3**2 / 5
    assert errors_from(jumped, 0.1) < 4.5
    assert errors_from(sizes[jumped, 0] ** 2, 20**2 / 2) < 4.5
    assert errors_from(abs(taken[jumped, :2].sum(axis=1)).max(axis=1) < 1e-2, 0.6 * (1 - again)) < 4.5
    never_back = lengths(flat.adding(parts.WrongLinks()), STILL | values | {"wrong_link_return": 0}) > 0
    assert errors_from(never_back[never_back[:, 0], 1:].mean(axis=1), again) < 4.5


def test_pixels_are_rounded_after_the_jitter_and_marks_move_when_their_cells_have(flat, straight):
    values = MOVING | {"jitter": 1}
    rounded = paths(flat.adding(parts.WholePixels(2)), values)
    np.testing.assert_allclose(rounded / 2, np.rint(rounded / 2), atol=1e-3)
    assert abs(rounded - paths(flat, values)).max() < 1.001
    moved = lengths(straight.adding(parts.StillMarks()), STRAIGHT | {"mark_distance": 2})
    assert errors_from(moved[:, 0] == 0, np.exp(-1 / 2)) < 4.5
    assert errors_from(abs(moved[:, 1] - 2) < 0.01, np.exp(-1 / 2) * (1 - np.exp(-1))) < 4.5


@pytest.mark.parametrize("kind", WALKS)
def test_every_part_works_on_the_six_walks(kind):
    walk = kind(replicates=1, cells=30, duration="5 min")
    walk = walk.adding(*walk.parts_to_try(walk.simulate(EXAMPLES[kind], seed=1)), parts.StackEnds(), parts.StillMarks())
    values = {name: np.mean(pair) for name, pair in walk.bounds.items()} | EXAMPLES[kind]
    assert 0.5 < mf.stats.speed_quantiles(walk.simulate(values, seed=1))[-2] < 200


def test_only_parts_that_the_positions_allow_are_tried():
    def tried(extra=(), volume=(300, 300), **values):
        walk = mf.PersistentWalk(volume=volume, replicates=1, cells=150).adding(parts.Jitter(), *extra)
        tracks = walk.simulate(MOVING | values, seed=1)
        return {repr(part).partition("(")[0]: part for part in mf.PersistentWalk.like(tracks).parts_to_try(tracks)}

    assert set(tried()).isdisjoint({"Jitter", "FlatZ", "ZJitter", "StackEnds", "StillMarks", "WholePixels"})
    assert {"FlatZ", "ZJitter", "StackEnds"} <= set(tried([parts.StackEnds()], (300, 300, 60), pinned_share=0.2))
    by_hand = tried([parts.WholePixels((1.3, 0.7)), parts.StillMarks()], mark_distance=3)
    assert by_hand["WholePixels"].size == pytest.approx([1.3, 0.7, 0], rel=1e-3)
    assert "StillMarks" in by_hand
    attracted = tried([parts.Bias(towards=(100, 200))], approach_speed=3)
    assert attracted["Bias"].towards == pytest.approx([100, 200, 0], abs=40)
    assert "ActiveDrift" in attracted


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: parts.Bias(direction=(0, 0)), "points nowhere"),
        (lambda: parts.Bias(direction=(1, 0), towards=(1, 1)), "both"),
        (lambda: parts.Bias(towards="wound"), "two or three finite numbers"),
        (lambda: parts.Bias(towards=(1, 2, 3)), "is in 2D"),
        (lambda: parts.FlatZ(), "is in 2D"),
        (lambda: parts.WholePixels(-1), "µm of a pixel"),
    ],
)
def test_a_part_that_makes_no_sense_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        mf.PersistentWalk(volume=(100, 100)).adding(make())
