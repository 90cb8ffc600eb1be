"""What `adding` and `fixing` make of a model, and what they refuse."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pyabc
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import jobs
from support.own_parts import Flow, Lag, first_growth
from support.walks import HOMOGENEOUS

import motilefit as mf
from motilefit.models.base import as_model
from motilefit.models.defaults import recorded_model
from motilefit.models.lattice.general.kernel import run_with_parts
from motilefit.parts import Death, Jitter, Parameter, Part

RATES = {"diffusivity": 300, "proliferation_rate": 0.04}
SCRATCH, WALK = mf.ExclusionProcess(replicates=1), mf.HomoCRW(replicates=1, cells=20, duration="5 min")


def wells(**options):
    return mf.ExclusionProcess(replicates=2, **options).simulate(RATES, seed=1)


def assert_same(one, other):
    pd.testing.assert_frame_equal(one.to_dataframe(), other.to_dataframe())


def test_a_part_brings_its_parameters_units_scales_and_statistics():
    model = SCRATCH.adding(Death(), Lag())
    assert model.parameters == ("p_move", "p_divide", "death_rate", "lag")
    assert set(model.prior) == set(model.parameters)
    assert (model.units, model.replicate_scales) == ({"death_rate": "1/h", "lag": "h"}, {"death_rate": "log"})
    assert model.statistics == (*SCRATCH.statistics, first_growth)
    assert model.for_data(wells()).statistics == (*SCRATCH.for_data(wells()).statistics, first_growth)
    assert model.model_name() == "ExclusionProcess + Death + Lag"
    assert [part["name"] for part in model.settings()["parts"]] == ["Death", "Lag"]
    assert SCRATCH.parameters == ("p_move", "p_divide")
    assert WALK.adding(Jitter(), Flow()).units == WALK.units | {"jitter": "µm", "flow": "µm/min"}


def test_our_ranges_widen_and_a_users_do_not():
    model = SCRATCH.adding(Death(), Lag()).widened([("death_rate", "upper"), ("lag", "upper")])
    assert (model.bounds["death_rate"], model.bounds["lag"]) == ((0, 0.4), (0, 6))


def test_options_are_recorded_and_later_changes_to_a_part_do_not_reach_the_model():
    part = Flow()
    part.towards = (1, 0.5)
    model = WALK.adding(part)
    part.towards = (0, 0)
    assert model.assumptions()["parts"] == [{"name": "Flow", "options": {"towards": [1, 0.5]}}]


@pytest.mark.parametrize(
    "model", [SCRATCH.adding(Death()).fixing(p_divide=0.001), WALK.adding(Jitter()).fixing(turn_sd=9)]
)
def test_built_in_parts_and_fixed_values_are_rebuilt_from_a_result(model):
    values = {name: high / 4 for name, (_, high) in model.bounds.items()}
    data = model.simulate(values, seed=1)
    again = recorded_model(model.model_name(), json.loads(json.dumps(model.settings())), data)
    moved = model.for_data(data)
    assert (again.model_name(), again.settings(), again.units) == (model.model_name(), moved.settings(), model.units)
    assert_same(again.simulate(values, seed=2), moved.simulate(values, seed=2))


def test_a_users_part_cannot_be_rebuilt():
    model = SCRATCH.adding(Death(), Lag())
    with pytest.raises(ValueError, match=r"your own Lag, .* model="):
        recorded_model(model.model_name(), model.settings(), wells())


def test_models_with_parts_pickle_and_a_draw_does_not_depend_on_its_batch():
    for model in (SCRATCH.adding(Death(), Lag()).fixing(lag=2), WALK.adding(Flow(), Jitter())):
        generator = np.random.default_rng(1)
        theta = generator.uniform(*np.transpose(list(model.bounds.values())), (4, len(model.parameters)))
        seeds = generator.bit_generator.random_raw(4)
        *_, together = model.simulate_batch(theta, seeds).replicates()
        (alone,) = pickle.loads(pickle.dumps(model)).simulate_batch(theta[3:], seeds[3:]).replicates()
        np.testing.assert_equal(together, alone)


def test_a_users_part_runs_on_a_cluster():
    class Slowing(Part):
        parameters = {"half_life": (1, 20)}

        def set_rates(self, cell):
            cell.diffusivity *= 0.5 ** (cell.time / self.half_life)

    model, options = (
        SCRATCH.adding(Slowing(), Death()).fixing(p_divide=0),
        {"draws": 2000, "seed": 1, "progress": False},
    )
    with jobs.local_cluster() as client:
        there = mf.reference_table(model, ["displacement"], workers=client, **options)
        assert any(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    np.testing.assert_array_equal(there.values, mf.reference_table(model, ["displacement"], **options).values)


def test_another_part_recompiles_no_kernel():
    for parts in ([Death()], [Lag(), Death()]):
        model = SCRATCH.adding(*parts)
        model.simulate(dict.fromkeys(model.parameters, 0.001), seed=1)
    assert len(run_with_parts.signatures) == 1


def test_built_in_parts_are_cached_on_disk():
    code = (
        "import motilefit as mf\n"
        "for model in mf.ExclusionProcess().adding(mf.parts.Death()), mf.Brownian().adding(mf.parts.Jitter()):\n"
        "    model.simulate(dict.fromkeys(model.parameters, 0.01))"
    )
    runs = [subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True) for _ in range(2)]
    assert "Compiling" not in runs[1].stderr


def part_with(**attributes):
    return type("Faulty", (Part,), attributes)()


def negative(self, cell):
    cell.death_rate = -1


def huge(self, cell):
    cell.diffusivity = 1e30


def outside(self, cells):
    cells.speed[cells.count] = 0


def not_a_number(self, points):
    points.position[0, 0] = np.nan


def unseeded(self, points):
    points.position[0] += np.random.random()  # noqa: NPY002


def teleport(self, cells):
    cells.position[0, 0] = 0


def infinite(self, cells):
    cells.drift[0, 0] = np.inf


@pytest.mark.parametrize(
    ("model", "part", "message"),
    [
        (WALK, Death(), "Death is a part for wells"),
        (SCRATCH, Jitter(), "Jitter is a part for walks"),
        (SCRATCH, Death, "with its brackets"),
        (SCRATCH.adding(Death()), Death(), "already has death_rate"),
        (SCRATCH, part_with(set_rate=negative), "does nothing. Give it one of the methods set_rates"),
        (SCRATCH, part_with(set_rates=negative, parameters={"a": (1, 0)}), "bounds of a"),
        (SCRATCH, part_with(set_rates=negative, parameters=["a"]), "must be a dict"),
        (SCRATCH, part_with(set_rates=negative, parameters={"a": Parameter(0, 1, "h", "Log")}), "scale of a"),
        (SCRATCH, part_with(move_chance=lambda self, cell: self.missing), "(?s)compile Faulty.move_chance.*missing"),
        (SCRATCH, part_with(move_chance=lambda self, cell: None), "return a number"),
        (SCRATCH, part_with(move_chance=lambda self, cell: 1.5), "Faulty raised .* between 0 and 1"),
        (SCRATCH, part_with(set_rates=negative), "Faulty raised .* below 0"),
        (SCRATCH, part_with(set_rates=huge), "Faulty raised .* 1,000 events"),
        (WALK, part_with(steer=outside), "Faulty raised IndexError"),
        (WALK, part_with(steer=teleport), "(?s)compile Faulty.steer.*readonly"),
        (WALK, part_with(steer=infinite), "Faulty raised .* far too large"),
        (WALK, part_with(record_points=not_a_number), "Faulty raised .* NaN"),
        (WALK, part_with(record_points=unseeded), "two results for one seed"),
    ],
)
def test_a_faulty_part_is_refused_when_it_is_added(model, part, message):
    with pytest.raises((TypeError, ValueError), match=message):
        model.adding(part)


def test_impossible_values_of_a_part_are_refused():
    with pytest.raises(ValueError, match="jitter must be from 0"):
        WALK.adding(Jitter()).simulate(HOMOGENEOUS | {"jitter": -1})


@given(st.sets(st.sampled_from([*RATES, "death_rate"]), min_size=1, max_size=2), st.integers(0, 2**63))
def test_fixing_a_value_is_the_same_as_giving_it(names, seed):
    whole, values = SCRATCH.adding(Death()), RATES | {"death_rate": 0.05}
    model = whole.fixing(**{name: values[name] for name in names})
    assert len(model.parameters) == len(model.bounds) == len(model.prior) == 3 - len(names)
    assert not names & {*model.rates, *model.units}
    free = {name: value for name, value in values.items() if name not in names}
    assert_same(model.simulate(free, seed=seed, progress=False), whole.simulate(values, seed=seed, progress=False))


def test_a_fixed_value_keeps_its_physical_meaning_when_the_step_changes():
    model = mf.ExclusionProcess.like(wells())
    rate = 0.002 * model.rates["proliferation_rate"].factor
    for moved in (
        model.fixing(p_divide=0.002).widened([("p_move", "upper")]),
        model.fixing(p_divide=0.002).adding(Death()).for_data(wells(duration="30 min", step="1 min")),
    ):
        assert moved.step_hours < model.step_hours
        assert moved.assumptions()["fixed"] == {"proliferation_rate": pytest.approx(rate)}
    assert model.fixing(diffusivity=20_000).possible(np.array([[0.0001]]))


class Pair(mf.Model):
    bounds = {"a": (0, 1), "b": (0, 2)}

    def simulate(self, parameters, *, seed=None):
        return [parameters["a"] + 10 * parameters["b"]]


class Plain:
    parameters, simulate = ("a", "b"), Pair.simulate
    prior = pyabc.Distribution(a=pyabc.RV("norm", 0, 1), b=pyabc.RV("norm", 0, 1))


@pytest.mark.parametrize("model", [Pair(), as_model(Plain())])
def test_a_users_model_can_be_fixed_but_takes_no_parts(model):
    table = mf.reference_table(model.fixing(b=2), [mf.statistic(float, name="total")], draws=50, seed=1, progress=False)
    np.testing.assert_allclose(table.values, table.theta + 20)
    assert (table.theta.min() < 0) == (not isinstance(model, Pair))
    with pytest.raises(TypeError, match="Parts can be added to ExclusionProcess and to walks"):
        model.adding(Death())


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"death_rate": 0}, "no parameter 'death_rate'"),
        ({"p_move": 0.1, "diffusivity": 3}, "given twice"),
        ({"p_move": "0.1"}, "finite number"),
        ({"p_move": -0.1}, "are probabilities"),
        (RATES, "nothing to fit"),
    ],
)
def test_impossible_fixed_values_are_refused(values, message):
    with pytest.raises(ValueError, match=message):
        SCRATCH.fixing(**values)


def test_a_fixed_value_cannot_be_given_again():
    with pytest.raises(ValueError, match="proliferation_rate is already fixed"):
        SCRATCH.fixing(p_divide=0).simulate(RATES)
