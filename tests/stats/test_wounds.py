"""The statistics that are blind to a slipped stage, and the spreading of tracks."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.batches import errors_from, run

import motilefit as mf
from motilefit.stats.of_assays.alignment import aligned_images

Y, X = np.indices((70, 70)) - 34.5
WOUNDS = {"straight": abs(Y) < 8, "slanted": abs(X + Y) < 10, "round": np.hypot(X, Y) < 12}
ALIGNED = (mf.stats.aligned_invasion_depth, mf.stats.wound_filling, mf.stats.log_sheet_density)


def slipped(shape, slip, *, wells=1, diffusivity=40, seed=1):
    """The middle 40 × 40 sites of wells whose last images are moved by (x, y) µm."""
    sizes = {"rows": 70, "columns": 70, "cell_diameter": 20, "cells": 1500, "tracked_cells": 0}
    model = mf.ExclusionProcess(seeding=~WOUNDS[shape], replicates=wells, duration="24 h", **sizes)

    def in_view(image):
        table = pd.DataFrame({"x_um": image.x, "y_um": image.y}) - 300 + np.multiply(slip, image.time > 0)
        return table[((table > 0) & (table < 800)).all(axis=1)]

    simulated = model.simulate({"diffusivity": diffusivity, "proliferation_rate": 0.02}, seed=seed).wells
    images = [{f"{image.time} h": in_view(image) for image in well.snapshots} for well in simulated]
    return mf.read_assay(images, field=(800, 800), cell_diameter=20)


@given(st.integers(-9, 9), st.integers(-9, 9), st.integers(0, 99))
def test_the_slip_of_a_round_wound_is_found(across, down, seed):
    ((first, _, (corner,)),) = aligned_images(slipped("round", (20 * across, 20 * down), seed=seed).batch)
    assert abs(first.margin - corner - (down, across)).max() <= 2


@pytest.mark.parametrize(("shape", "slip"), [("straight", (0, 67)), ("slanted", (-85, 0)), ("round", (48, -73))])
def test_a_slip_moves_the_aligned_statistics_far_less_than_twice_the_diffusivity_does(shape, slip):
    steady, moved = (slipped(shape, own, wells=12) for own in ((0, 0), slip))
    faster = slipped(shape, (0, 0), wells=12, diffusivity=80)

    def effect(statistic):
        return np.max(abs((statistic(moved) - statistic(steady)) / (statistic(faster) - statistic(steady))))

    assert effect(mf.stats.aligned_invasion_depth) < 0.4 < 1 < effect(mf.stats.robust_invasion_depth)
    assert effect(mf.stats.wound_filling) < 0.4


def test_without_a_slip_the_depth_is_the_robust_one_and_the_wound_starts_empty():
    still = slipped("straight", (0, 0), wells=3, diffusivity=0)
    np.testing.assert_allclose(mf.stats.aligned_invasion_depth(still), mf.stats.robust_invasion_depth(still))
    assert mf.stats.wound_filling(still) < 0.2
    assert mf.stats.wound_filling(slipped("straight", (0, 0), wells=3, diffusivity=2000)) > 0.7


def test_the_order_of_the_cells_has_no_effect():
    batch = slipped("round", (40, 60)).batch
    cells = np.vstack([image[::-1] for image in np.split(batch.cells, batch.starts[1:-1])])
    other = type(batch)(batch.lattice, batch.schedule, cells, batch.starts, batch.points)
    for statistic in ALIGNED:
        np.testing.assert_array_equal(statistic.evaluate(batch), statistic.evaluate(other))


def test_a_lone_cell_spreads_at_its_diffusivity():
    model = mf.ExclusionProcess(rows=61, columns=61, initial_sites=[[(30, 30)]], tracked_cells=1)
    assert errors_from(mf.stats.track_spreading.evaluate(run(model, (0.05, 0), 4000)), 0.05 * 24 / 4) < 4.5


def test_persistent_tracks_are_measured_by_their_spreading():
    model = mf.ExclusionProcess(replicates=1, cells=60, tracked_cells=20)
    wandering = model.simulate({"p_move": 0.2, "p_divide": 0}, seed=1)
    (well,) = wandering.wells
    marching = well._replace(tracks=well.tracks._replace(x=0 * well.tracks.x + 100, y=20 + 30 * well.tracks.time))
    assert mf.ExclusionProcess.like(wandering).statistics[-1] == "robust_displacement"
    assert (
        mf.ExclusionProcess.like(mf.Assay((marching,), wandering.lattice, ("a",))).statistics[-1] == "track_spreading"
    )
