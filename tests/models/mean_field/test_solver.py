import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import erf
from support.curves import blank, plate_of
from support.own_parts import Lag

import motilefit as mf
from motilefit.data.curves.curve import Curve


def course(well, parts=(), **values):
    model = mf.ExclusionProcess.like(plate_of([well])).adding(*parts)
    return model.simulate(values, seed=1, progress=False).wells[0]


@pytest.mark.parametrize("diffusivity", [100, 3000, 40_000, 200_000])
def test_cells_that_only_move_fill_a_wound_as_the_heat_equation_says(diffusivity):
    well = course(
        blank("wound_confluence", "confluence", "wound_width_um"), diffusivity=diffusivity, proliferation_rate=0
    )
    z = 320 / np.sqrt(4 * diffusivity * well.time[1:])
    exact = 40 * (1 - erf(z) + (1 - np.exp(-(z**2))) / (z * np.sqrt(np.pi)))
    np.testing.assert_allclose(well.measures["wound_confluence"][1:], exact, atol=0.35)


def test_an_unscratched_well_grows_logistically_and_its_dead_add_up():
    well = course(blank("cell_count", "dead_count"), proliferation_rate=0.1, death_rate=0.02)
    net, growth = 0.08, np.exp(0.08 * well.time)
    denominator = 1 + 0.24 * 0.1 / net * (growth - 1)
    np.testing.assert_allclose(well.measures["cell_count"], 288 * growth / denominator, rtol=2e-3)
    np.testing.assert_allclose(well.measures["dead_count"], 1200 * 0.02 / 0.1 * np.log(denominator), rtol=2e-3)


@pytest.mark.parametrize(
    ("parts", "values"),
    [
        ((), {}),
        ((mf.parts.Pushing(),), {"pushing": 1}),
        ((mf.parts.Adhesion(),), {"adhesion": 0.15}),
        ((mf.parts.ContactInhibition(), mf.parts.Death()), {"contact_inhibition": 0, "death_rate": 0.03}),
        ((Lag(),), {"lag": 5}),
    ],
)
def test_the_profile_is_the_lattices_mean(parts, values):
    """The limit leaves out correlations between neighbours, for which 0.015 is allowed besides 4 standard errors."""
    rates, wells, seeding = {"diffusivity": 700, "proliferation_rate": 0.04}, 60, np.ones((48, 40), bool)
    seeding[16:32] = False
    options = {"cell_diameter": 20, "cells": 640, "replicates": wells, "tracked_cells": 0, "step": "1 min"}
    lattice = mf.ExclusionProcess(rows=48, columns=40, seeding=seeding, **options).adding(*parts)
    assay = lattice.simulate(rates | values, seed=1, progress=False)
    shares = np.array([np.histogram(well.final.y, np.arange(0, 961, 20))[0] / 40 for well in assay.wells])

    first = np.tile(50.0 * seeding[:, 0], (2, 1))
    well = Curve(np.array([0, 12.0]), {}, np.arange(48) * 20 + 10.0, {"confluence": first})
    limit = course(well, parts, **rates, **values).profiles["confluence"][-1] / 100
    bands, limit = shares.reshape(wells, 12, 4).mean(axis=2), limit.reshape(12, 4).mean(axis=1)
    allowed = 0.015 + 4 * bands.std(axis=0) / np.sqrt(wells)
    assert (abs(bands.mean(axis=0) - limit) < allowed).all()
    if parts:  # the test can tell the part from none
        plain = course(well, **rates).profiles["confluence"][-1].reshape(12, 4).mean(axis=1) / 100
        assert (abs(bands.mean(axis=0) - plain) > allowed).any()


@settings(max_examples=25)
@given(st.floats(0, 1e6), st.floats(0, 0.5), st.lists(st.floats(0.01, 100), min_size=1, max_size=6))
def test_a_wound_only_closes_and_cover_stays_a_share(diffusivity, rate, intervals):
    well = blank("wound_width_um", "confluence", hours=np.r_[0, np.cumsum(intervals)])
    measures = course(well, diffusivity=diffusivity, proliferation_rate=rate).measures
    assert (np.diff(measures["wound_width_um"]) < 1e-6).all()
    assert 24 - 1e-3 < measures["confluence"].min() <= measures["confluence"].max() < 100 + 1e-6
