"""What the model of real wells makes of their counts."""

import dataclasses
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.batches import errors_from, run

import motilefit as mf
from motilefit.data.lattice import Lattice
from motilefit.data.wells import Snapshot, TrackPoints, Well
from motilefit.models.defaults import recorded_model
from motilefit.models.lattice.inspection.counts import counting_error_of, counts_fall

LATTICE = Lattice(60, 60, 1200, 1200)


def counted(counts):
    """Wells with these numbers of cells, by (well, image), every 12 h."""
    x, y = LATTICE.centres(np.random.default_rng(0).permutation(np.argwhere(np.ones((60, 60)))))
    images = [tuple(Snapshot(12.0 * n, x[:count], y[:count]) for n, count in enumerate(own)) for own in counts]
    wells = tuple(Well.of(own, TrackPoints.none(), (1200, 1200)) for own in images)
    return mf.Assay(wells, LATTICE, tuple(f"well {n}" for n in range(len(wells))))


def grown(rates, error, images, seed=1):
    random, counts = np.random.default_rng(seed), [np.full(len(rates), 800)]
    for _ in range(images - 1):
        counts.append(counts[-1] + random.negative_binomial(counts[-1], np.exp(-12 * rates)))
    return counted((np.transpose(counts) * random.lognormal(0, error, (len(rates), images))).round().astype(int))


@pytest.mark.parametrize("images", [2, 3])
def test_the_counting_error_is_what_chance_births_leave_unexplained(images):
    # The estimate of a variance from 200 wells has a relative error of a tenth.
    assert counting_error_of(grown(np.full(200, 0.03), 0.03, images)) == pytest.approx(0.03, rel=0.25)
    assert counting_error_of(grown(np.full(200, 0.03), 0, images)) < 0.012


def test_a_real_well_with_no_replicate_is_allowed_miscounts_and_a_simulated_one_is_not():
    simulated = counted([(900, 1200)])
    off_the_lattice = dataclasses.replace(simulated, lattice=Lattice(70, 70, 1200, 1200))
    assert counting_error_of(simulated) == 0
    assert counting_error_of(off_the_lattice) == 0.05


def test_other_rates_and_other_conditions_are_not_miscounts():
    rates = np.tile([0.02, 0.04], 100)
    assert counting_error_of(grown(rates, 0, 3)) < 0.012
    assert counting_error_of(grown(rates, 0, 2).with_labels(condition=["a", "b"] * 100)) < 0.012


@pytest.mark.parametrize(
    ("counts", "fall"),
    [
        ([(300, 400), (310, 390)], False),
        ([(300, 285), (310, 320), (290, 280)], False),
        ([(300, 260), (310, 275), (290, 250)], True),
        ([(300, 400, 330), (310, 390, 335)], True),
        ([(300, 400), (310, 390), (300, 150)], True),
        ([(300, 0)], True),
    ],
)
def test_death_is_brought_in_by_a_fall_that_miscounts_do_not_explain(counts, fall):
    observed = counted(counts)
    assert counts_fall(observed) == fall == ("death_rate" in mf.ExclusionProcess.like(observed).parameters)


def test_death_may_be_added_again_and_is_rebuilt_with_its_range_and_the_counting_error():
    observed = counted([(300, 60), (310, 90)])
    model = mf.ExclusionProcess.like(observed, counting_error=0.03)
    assert model.bounds["death_rate"][1] > np.log(5) / 12
    assert model.adding(mf.parts.Death()).bounds == model.bounds
    rebuilt = recorded_model(model.model_name(), json.loads(json.dumps(model.settings())), observed)
    values = {"diffusivity": 100, "proliferation_rate": 0.02, "death_rate": 0.1}
    assert rebuilt.simulate(values, seed=1).to_dataframe().equals(model.simulate(values, seed=1).to_dataframe())


def test_simulated_counts_have_the_errors_of_two_images():
    batch = run(mf.ExclusionProcess.like(counted([(500, 500, 500)]), counting_error=0.05), (0, 0), 2000)
    first, second = np.log(mf.stats.cell_count.evaluate(batch) / 500).T
    assert errors_from(first, 0) < 4.5
    assert errors_from(first**2, 2 * 0.05**2) < 4.5
    assert errors_from(first * second, 0.05**2) < 4.5
    assert (mf.stats.cell_count.evaluate(batch.truth) == 500).all()


@given(st.integers(1, 3600), st.floats(0.01, 0.3), st.integers(0, 2**32))
def test_miscounted_cells_keep_to_sites_of_their_own(count, error, seed):
    observed = counted([(count, count)])
    batch = run(mf.ExclusionProcess.like(observed, counting_error=error), (0, 0), 2, seed)
    assert (np.diff(batch.starts)[::2] == count).all()
    assert ((batch.cells >= 0) & (batch.cells < 60)).all()
    assert all(len(np.unique(image @ [60, 1])) == len(image) for image in np.split(batch.cells, batch.starts[1:-1]))


@pytest.mark.parametrize("error", [-0.1, 5])
def test_a_counting_error_must_be_a_share(error):
    with pytest.raises(ValueError, match="counting_error"):
        mf.ExclusionProcess.like(counted([(5, 6)]), counting_error=error)
