"""No unit is guessed, and none is applied twice."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import motilefit as mf

STEP = pd.DataFrame({"track": 1, "frame": [0, 1], "t_s": [0, 60], "x": [0, 3], "y": [0, 4]})
FIELD = {"field": (600, 800), "cell_diameter": 10}


def scattered(seed, cells=200):
    return pd.DataFrame(np.random.default_rng(seed).random((cells, 2)) * FIELD["field"], columns=["x", "y"])


@given(order=st.permutations(list(STEP)), track=st.sampled_from(["track", "TrackID", "id", "cell"]))
def test_positions_with_no_unit_are_refused_in_any_order_of_columns(order, track):
    with pytest.raises(ValueError, match="pixel_size="):
        mf.read_tracks(STEP[order].rename(columns={"track": track}))


@given(order=st.permutations(["track", "time_min", "x", "y", "z"]))
def test_our_own_layout_is_in_microns(order):
    table = STEP.assign(time_min=[0, 1], z=[0, 12])[order]
    assert mf.read_tracks(table).movies[0].position[1].tolist() == [3, 4, 12]
    assert mf.read_tracks(table, pixel_size=2).movies[0].position[1].tolist() == [6, 8, 24]


def test_pixel_size_scales_a_wells_tracks_in_our_layout_with_its_images():
    image, tracks = scattered(1) / 2, STEP[["track", "x", "y"]].assign(time_min=[0, 1])
    assay = mf.read_assay([{"0 h": image, "1 h": image}], tracks=[tracks], pixel_size=2, **FIELD)
    assert assay.wells[0].tracks.x.tolist() == [0, 6]


@given(seed=st.integers(0, 99), size=st.floats(1.3, 1000), scratch=st.booleans())
def test_wells_are_in_microns_only_if_they_reach_across_the_field(seed, size, scratch):
    """Cells that stop at the edge of a wound still reach across the field along it."""
    image = scattered(seed) * [1, 0.3 if scratch else 1]
    np.testing.assert_allclose(mf.read_assay([{"0 h": image, "1 h": image}], **FIELD).wells[0].final.x, sorted(image.x))
    with pytest.raises(ValueError, match="pixel_size="):
        mf.read_assay([{"0 h": image / size, "1 h": image / size}], **FIELD)


@pytest.mark.parametrize("time_unit", [None, "s", "h"])
@pytest.mark.parametrize(
    "times",
    [
        ["00:00:00", "00:00:24"],
        ["0 s", "24 s"],
        ["0", "0.4 min"],
        ["2024-03-01 10:00:00", "2024-03-01 10:00:24"],
        pd.to_timedelta([0, 24], "s"),
    ],
)
def test_a_time_that_carries_its_unit_is_never_scaled_again(times, time_unit):
    table = pd.DataFrame({"track": 1, "time": times, "x_um": [0, 3], "y_um": [0, 4]})
    assert mf.read_tracks(table, time_unit=time_unit).movies[0].time == pytest.approx([0, 0.4])
    assert mf.read_assay(table, time_unit=time_unit, **FIELD).wells[0].final.time == pytest.approx(24 / 3600)


def test_a_clock_of_two_parts_is_ambiguous(write):
    with pytest.raises(ValueError, match=r"line 2.*hours or minutes"):
        mf.read_tracks(write("track,time,x_um,y_um\n1,00:00,0,0\n1,00:24,3,4\n"), time_unit="s")


@pytest.mark.parametrize(("z", "dimensions"), [([7, 7.000001], 2), ([0, 1e-15], 2), ([6.999, 7.001], 2), ([7, 7.5], 3)])
def test_a_z_that_is_constant_to_rounding_is_flat(z, dimensions):
    assert mf.read_tracks(STEP.assign(z=z), pixel_size=1).dimensions == dimensions


def test_a_column_that_may_be_z_is_never_left_out_silently():
    table = STEP.rename(columns={"x": "u", "y": "v"}).assign(w=[0, 12])
    assert 'columns={"z": "w"}' in str(mf.read_tracks(table, columns={"x": "u", "y": "v"}, pixel_size=1))
    assert mf.read_tracks(STEP.assign(z_score=[1, 2]), pixel_size=1).notes == ()
