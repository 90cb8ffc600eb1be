"""A model keeps its cells and its prior in another experiment, when it widens, and when it is rebuilt from a result."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.walks import EXAMPLES, HOMOGENEOUS, WALKS

import motilefit as mf
from motilefit.models.defaults import default_model, recorded_model
from motilefit.results.labels import ModelCard
from motilefit.running.storage import read_tree

FASTER, MORE_FERTILE = ("p_move", "upper"), ("p_divide", "upper")


def wells(hours=(12,), diameter=20):
    cells = pd.DataFrame(np.random.default_rng(1).random((30, 2)) * 240, columns=["x", "y"])
    return mf.read_assay([{f"{time} h": cells for time in (0, *hours)}], field=(240, 240), cell_diameter=diameter)


def movies(**options):
    return mf.HomoCRW(**{"cells": 15, "duration": "5 min", "replicates": 1} | options).simulate(HOMOGENEOUS, seed=1)


def tops(model):
    return [model.bounds[rate.parameter][1] * rate.factor for rate in model.rates.values()]


def rebuilt(model, data):
    return recorded_model(model.model_name(), json.loads(json.dumps(model.settings())), data)


@given(st.floats(0.3, 100), st.floats(1.01, 3), st.sampled_from([6, 15, 20, 30]), st.sampled_from([None, "3 min"]))
def test_other_wells_keep_the_prior_in_physical_units(first, later, diameter, step):
    model, other = mf.ExclusionProcess.like(wells(), step=step), wells((first, first * later), diameter)
    for moved in (model.for_data(other), rebuilt(model, other)):
        assert tops(moved) == pytest.approx(tops(model))
        assert moved.design() == other.design()
        assert moved.assumptions() == model.assumptions()
        assert moved.possible(np.array([[high for _, high in moved.bounds.values()]]))


def test_the_step_stays_where_it_can_and_no_old_prior_is_left_behind():
    model = mf.ExclusionProcess.like(wells())
    assert model.prior["p_move"].pdf(0.5) > 0
    assert model.for_data(wells((24, 48))).bounds == model.bounds
    assert model.for_data(wells((0.1,))).prior["p_move"].pdf(0.5) == 0


def test_a_default_prior_widens_fourfold_until_its_limit_and_stays_wide():
    model = mf.ExclusionProcess.like(wells())
    wider = model.widened([FASTER])
    assert tops(wider) == pytest.approx(np.multiply(tops(model), (4, 1)))
    assert tops(wider.widened([("proliferation_rate", "upper")])) == pytest.approx(np.multiply(tops(model), 4))
    assert tops(wider.for_data(wells((5,)))) == pytest.approx(tops(wider))
    assert tops(rebuilt(wider, wells((5,)))) == pytest.approx(tops(wider))
    assert wider.simulate({"diffusivity": 7500, "proliferation_rate": 0.2}, seed=1).design() == model.design()
    for _ in range(3):
        model = model.widened([FASTER, MORE_FERTILE])
    assert model.widened([FASTER, MORE_FERTILE]) is None


def test_what_the_user_chose_never_widens():
    class Slow(mf.ExclusionProcess):
        bounds = {"p_move": (0, 0.2)}

    fixed = [mf.ExclusionProcess(), mf.ExclusionProcess.like(wells(), step="1 min"), Slow.like(wells())]
    for model in (*fixed, *(model.for_data(wells((6,))) for model in fixed)):
        assert model.widened([FASTER, ("p_divide", "lower")]) is None
    assert tops(fixed[2].widened([FASTER, MORE_FERTILE])) == pytest.approx(np.multiply(tops(fixed[2]), (1, 4)))
    assert mf.HomoCRW(bounds={"speed_sd": (0, 4)}).widened([("speed_sd", "upper")]) is None


def test_a_walk_widens_threefold_but_not_past_natural_limits():
    walk = mf.LevyWalk()
    wider = walk.widened([(name, side) for name in walk.parameters for side in ("lower", "upper")])
    assert wider.bounds["speed_scale"] == (0, 3 * walk.bounds["speed_scale"][1])
    assert wider.bounds["run_alpha"] == pytest.approx((0.5 / 3, 2))
    assert wider.for_data(movies()).bounds == rebuilt(wider, movies()).bounds == wider.bounds
    assert mf.HomoCRW().widened([("turn_mean", "upper"), ("speed_mean", "lower")]) is None


@pytest.mark.parametrize("kind", WALKS)
def test_other_movies_keep_the_walks_cells(kind):
    walk, other = kind.like(movies(), cell_diameter=4, top_speed=31), movies(replicates=2, cells=25)
    moved, again = walk.for_data(other), rebuilt(walk, other)
    assert (moved.bounds, moved.assumptions(), moved.top_speed) == (walk.bounds, walk.assumptions(), 31)
    assert moved.settings() == again.settings()
    assert moved.assumptions().items() <= moved.settings().items()
    ModelCard.of(moved).require_match(other)
    np.testing.assert_equal(*(model.simulate(EXAMPLES[kind], seed=1).movies for model in (moved, again)))


def test_top_speed_is_an_assumption_only_of_walks_that_read_it():
    differs = {kind: kind(top_speed=20).assumptions() != kind(top_speed=30).assumptions() for kind in WALKS}
    assert {kind for kind in WALKS if differs[kind]} == {mf.LevyWalk, mf.InverseHomoCRW, mf.InverseHeteroCRW}


def test_a_subclass_keeps_its_class_and_attributes_but_cannot_be_rebuilt():
    class Labelled(mf.ExclusionProcess):
        def __init__(self, label):
            super().__init__()
            self.label = label

    moved = Labelled("PC-3").for_data(wells())
    assert (type(moved), moved.label, moved.design()) == (Labelled, "PC-3", wells().design())
    namesake = type("HomoCRW", (mf.HomoCRW,), {})()
    for model, data in ((moved, wells()), (namesake, movies())):
        with pytest.raises(ValueError, match=r"your own .* model="):
            rebuilt(model, data)


@pytest.mark.parametrize("name", ["posterior", "comparison"])
def test_a_lattice_of_format_1_is_rebuilt(name):
    card = ModelCard.from_json(read_tree(Path(__file__).parents[1] / f"stored/format_1/{name}.nc").attrs["model"])
    model = recorded_model(card.name, card.settings, wells(diameter=240 / 12.8))
    assert model.step_hours <= card.settings["step (h)"]
    assert tops(model) == pytest.approx([2088.28125, 0.24])


def test_a_walk_of_format_1_is_rebuilt_only_if_its_diameter_can_be_told():
    def format_1(walk):
        return {name: walk.settings()[name] for name in ("top_speed", "bounds", "movies")}

    walk = mf.HomoCRW.like(movies())
    assert recorded_model("HomoCRW", format_1(walk), movies()).assumptions() == walk.assumptions()
    with pytest.raises(ValueError, match=r"cell_diameter .* model="):
        recorded_model("HomoCRW", format_1(mf.HomoCRW.like(movies(), cell_diameter=3)), movies())


def test_wells_and_tracks_have_a_default_model():
    assert default_model(wells()).settings() == mf.ExclusionProcess.like(wells()).settings()
    assert default_model(movies(), 5).settings() == mf.PersistentWalk.like(movies(), cell_diameter=5).settings()
    with pytest.raises(TypeError, match="Pass model="):
        default_model([1.0, 2.0])


@pytest.mark.parametrize("kind", [mf.ExclusionProcess, mf.HomoCRW])
def test_bounds_of_a_subclass_are_used_or_refused(kind):
    first = kind().parameters[0]
    assert type("Narrow", (kind,), {"bounds": {first: (0, 0.5)}})().bounds == kind().bounds | {first: (0, 0.5)}
    with pytest.raises(TypeError, match="bounds for extra, which nothing"):
        type("Idle", (kind,), {"bounds": {"extra": (0, 5)}})()

    class Reading(kind):
        bounds = {"extra": (0, 5)}

        def simulate(self, parameters, *, seed=None):
            return parameters["extra"], super().simulate(parameters, seed=seed)

    values = dict.fromkeys(kind().parameters, 0.001)
    extra, data = Reading(replicates=1).simulate(values | {"extra": 4}, seed=1)
    assert extra == 4
    pd.testing.assert_frame_equal(data.to_dataframe(), kind(replicates=1).simulate(values, seed=1).to_dataframe())


@pytest.mark.parametrize("kind", [mf.ExclusionProcess, mf.HomoCRW])
def test_bounds_cannot_be_changed_in_place(kind):
    model = pickle.loads(pickle.dumps(kind()))
    with pytest.raises(TypeError):
        model.bounds[model.parameters[0]] = (0, 0.5)
