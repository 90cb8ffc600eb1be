"""A fit of wells whose cells do not lie on the lattice."""

import dataclasses

import numpy as np
import pytest

import motilefit as mf
from motilefit.data.lattice import Lattice
from motilefit.results.cautions import interval_of
from motilefit.studies.fitting.diameter import DOUBT, doubt_about_diameter

TRUTH = {"diffusivity": 100, "proliferation_rate": 0.04}
BENCH = mf.studies.AssayDesign(scratch_rows=8, cells=200, replicates=2, tracked_cells=0, times_h=(12, 24)).model()
QUICK = {
    "prior": {"diffusivity": (0, 500)},
    "progress": False,
    "seed": 1,
    "chains": 1,
    "particles": 200,
    "max_simulations": 4000,
}


@pytest.fixture(scope="module")
def too_fine():
    """The wells on a lattice whose spacing is 25% too small."""
    wells = BENCH.simulate(TRUTH, seed=1)
    return dataclasses.replace(wells, lattice=Lattice.over(wells.wells[0].field, 0.75 * 18.75))


@pytest.fixture(scope="module")
def early_fit(too_fine):
    early = dataclasses.replace(too_fine, wells=tuple(w.of(w.snapshots[:2], w.tracks, w.field) for w in too_fine.wells))
    with pytest.warns(mf.FitWarning):
        return mf.fit(mf.ExclusionProcess.like(early), early, **QUICK)


def test_only_cells_that_touch_at_the_diameter_confirm_it(too_fine):
    assert doubt_about_diameter(BENCH.simulate(TRUTH, seed=1)) < 1e-9
    assert doubt_about_diameter(too_fine) == DOUBT


def test_the_error_of_the_diameter_is_shared_by_the_wells(early_fit):
    factors = np.log(early_fit["wells"] / early_fit["wells_given_diameter"])["proliferation_rate"].to_numpy()[0]
    assert np.corrcoef(factors.T)[0, 1] > 0.9
    pooled = np.log(early_fit["posterior"] / early_fit["posterior_given_diameter"])["proliferation_rate"]
    assert 0.03 < pooled.std() == pytest.approx(factors.std(), rel=0.35)


def test_a_fitted_well_goes_on_from_its_last_fitted_image(early_fit, too_fine):
    def thinned(well):
        first, middle, last = well.snapshots
        return well._replace(snapshots=(first, middle._replace(x=middle.x[::4], y=middle.y[::4]), last))

    fewer = dataclasses.replace(too_fine, wells=tuple(map(thinned, too_fine.wells)))
    usual, other = (
        mf.studies.predict(early_fit, wells, statistics=["cell_count"], draws=40)["posterior_predictive"]["cell_count"]
        for wells in (too_fine, fewer)
    )
    assert usual.sel(time_h=12).equals(other.sel(time_h=12))
    assert other.sel(time_h=24).mean() < usual.sel(time_h=12).mean() < usual.sel(time_h=24).mean()


def test_an_interval_starts_at_zero_only_if_the_draws_crowd_there():
    scores = np.random.default_rng(1).standard_normal(20_000)
    assert interval_of(abs(scores), 0.9) == pytest.approx((0, 1.645), abs=0.05)
    assert interval_of(scores + 10, 0.9) == pytest.approx((8.355, 11.645), abs=0.07)
    assert interval_of(scores, 0.9) == pytest.approx((-1.645, 1.645), abs=0.07)
    assert interval_of(np.exp(2 * scores), 0.9, of_wells=np.reshape(scores + 10, (-1, 2)))[0] > 0


@pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
def test_conditions_share_the_error_of_the_diameter(too_fine, tmp_path):
    wells = too_fine.with_labels(condition=["b", "a"])
    mf.save(mf.fit(mf.ExclusionProcess.like(wells), wells, **QUICK), tmp_path / "fit.nc")
    result = mf.load(tmp_path / "fit.nc")
    own, given = (result[group]["proliferation_rate"] for group in ("posterior", "posterior_given_diameter"))
    # With one diameter in each draw, their shifts have one ratio for smaller cells and another for larger ones.
    shifts = np.log(own / given).to_numpy()[0]
    first, second = shifts[(abs(shifts) > 1e-6).all(axis=1)].T
    assert len(first) > 100
    assert len(np.unique((first / second).round(4))) == 2
    assert set(mf.summary(result)["condition"]) == {"a", "b"}
