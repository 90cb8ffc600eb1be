"""Stored simulations must not be used with code that would now give others. Edits that change nothing are free."""

import sys
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import jobs

import motilefit as mf
from motilefit.running.spot_checks import spanning_rows

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "ignore::motilefit.FitWarning")
QUIET = {"seed": 1, "progress": False}


class Counts(mf.Model):
    """`form` turns an array of counts into a replicate."""

    bounds = {"rate": (0, 100)}

    def __init__(self, form=np.asarray, cap=np.inf):
        self.form, self.cap = form, cap

    def simulate(self, parameters, *, seed=None):
        return [
            self.form(row) for row in np.random.default_rng(seed).poisson(min(parameters["rate"], self.cap), (2, 5))
        ]


class Record:
    def __init__(self, counts):
        self.counts = counts


def total(replicate):
    import lab_helpers

    return lab_helpers.total(replicate)


@pytest.fixture
def helpers(monkeypatch):
    monkeypatch.setitem(sys.modules, "lab_helpers", module := ModuleType("lab_helpers"))
    module.total = np.sum
    return module


@pytest.mark.parametrize(
    ("helper", "cap"),
    [
        pytest.param(lambda counts: min(counts.sum(), 480), np.inf, id="only the highest values"),
        pytest.param(lambda counts: max(counts.sum(), 10), np.inf, id="only the lowest values"),
        pytest.param(lambda counts: [counts.sum()] * 2, np.inf, id="another length"),
        pytest.param(np.sum, 90, id="only one end of the model"),
    ],
)
def test_a_checkpoint_is_refused_after_an_edit(tmp_path, helpers, helper, cap):
    mf.reference_table(Counts(), [total], draws=300, checkpoint=tmp_path, **QUIET)
    before, helpers.total = sorted(tmp_path.iterdir()), helper
    with pytest.raises(ValueError, match="other numbers for the same seeds"):
        mf.reference_table(Counts(cap=cap), [total], draws=600, checkpoint=tmp_path, **QUIET)
    assert sorted(tmp_path.iterdir()) == before


def test_a_checkpoint_survives_an_edit_that_changes_no_value(tmp_path, helpers):
    mf.reference_table(Counts(), [total], draws=300, checkpoint=tmp_path, **QUIET)
    helpers.total = lambda counts: 5 * counts.mean()
    with jobs.counting() as counts:
        mf.reference_table(Counts(cap=1000), [total], draws=310, checkpoint=tmp_path, **QUIET)
    assert counts == [10]


def test_a_checkpoint_is_refused_after_a_users_part_is_edited(tmp_path):
    def table(edited):
        def as_it_was(self, cell):
            cell.proliferation_rate *= self.boost

        def as_it_is(self, cell):
            cell.proliferation_rate *= min(self.boost, 2.5)

        members = {"parameters": {"boost": mf.parts.Parameter(0, 4)}, "set_rates": as_it_is if edited else as_it_was}
        model = jobs.lattice().adding(type("Boost", (mf.parts.Part,), members)())
        return mf.reference_table(model, ["cell_count"], draws=200, checkpoint=tmp_path, **QUIET)

    jobs.assert_same(table(edited=False), table(edited=False))
    with pytest.raises(ValueError, match="other numbers for the same seeds"):
        table(edited=True)


def test_a_calibration_is_refused_after_its_objective_is_edited(tmp_path):
    def calibrate(share):
        reach = mf.statistic(lambda movie: np.quantile(movie.position, share), name="reach")
        return jobs.run(jobs.calibrate, objectives=["speed", reach], checkpoint=tmp_path)

    calibrate(0.9)
    with pytest.raises(ValueError, match="was made with another"):
        calibrate(0.8)


@pytest.mark.parametrize(
    ("model", "values"),
    [
        (jobs.lattice(), lambda well: well.final.y + well.field[0] + well.tracks.x.sum()),
        (mf.Brownian(replicates=2, cells=12, duration="5 min"), lambda movie: movie.position / movie.frame_interval),
        (Counts(), lambda counts: counts),
        (Counts(lambda row: {"counts": (row.tolist(), row[0] > 3)}), lambda record: record["counts"][0]),
        (Counts(lambda row: pd.DataFrame({"counts": row})), lambda frame: frame.counts),
    ],
)
def test_a_saved_table_knows_its_statistic_by_its_values(tmp_path, model, values):
    def top(function):
        return [mf.statistic(lambda replicate: function(values(replicate)), name="top")]

    table = mf.reference_table(model, top(np.max), draws=200, **QUIET)
    mf.save(table, path := tmp_path / "table.nc")
    mf.save(mf.load(path), path)
    assert mf.load(path, statistics=top(lambda x: np.quantile(x, 1))).layout.names == ["top"]
    cap = np.quantile(table.values, 0.99)
    for edited in (np.mean, lambda x: min(np.max(x), cap)):
        with pytest.raises(ValueError, match="top does not give the values"):
            mf.load(path, statistics=top(edited))


def test_replicates_of_a_users_own_class_are_simulated_again(tmp_path, helpers):
    helpers.total = lambda record: record.counts.sum()
    mf.save(mf.reference_table(Counts(Record), [total], draws=200, **QUIET), path := tmp_path / "table.nc")
    mf.load(path, statistics=[total], model=Counts(Record))
    with pytest.warns(match="Give model="):
        mf.load(path, statistics=[total])
    helpers.total = lambda record: record.counts.max()
    with pytest.raises(ValueError, match="total does not give the values"):
        mf.load(path, statistics=[total], model=Counts(Record))


def test_a_table_in_memory_notices_an_edited_helper(helpers):
    table = mf.reference_table(Counts(), [total], draws=1000, **QUIET)
    helpers.total = np.max
    with pytest.raises(ValueError, match="total does not give the values"):
        table.posterior(Counts().simulate({"rate": 30}, seed=1))


@given(st.integers(1, 60), st.integers(1, 4), st.integers(0, 2**32))
def test_spanning_rows_hold_each_columns_extremes(rows, columns, seed):
    values = np.random.default_rng(seed).normal(size=(rows, columns))
    values[1::3] = np.nan
    chosen = values[spanning_rows(values, 16)]
    for extreme in (np.nanmin, np.nanmax):
        np.testing.assert_array_equal(extreme(chosen, axis=0), extreme(values, axis=0))
