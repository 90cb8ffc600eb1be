"""Public files of curves and of tracks in groups read as their authors describe them."""

import numpy as np
import pandas as pd
import pytest
from support.shared import ABSENT, SHARED

import motilefit as mf

CURVES = SHARED / "data/curves"
pytestmark = pytest.mark.skipif(not CURVES.exists(), reason=ABSENT)


def test_incucyte_exports_and_both_their_layouts():
    folder = CURVES / "incucyte"
    mapped, tabled = (
        mf.read_curves(folder / "doses.txt", layout=folder / n) for n in ("doses.PlateMap", "doses_layout.txt")
    )
    pd.testing.assert_frame_equal(mapped.labels, tabled.labels[mapped.labels.columns], atol=1e-4)
    assert mapped.labels.loc["C3"].tolist() == ["PDD00017273", 30, "µM", "8 x 10e4/mL"]
    assert mapped.wells[0].measures["confluence"][:2].tolist() == [15.75452, 16.65099]
    images = pd.read_csv(folder / "decimal_commas.txt", sep="\t", skiprows=7, decimal=",").filter(like="B2, Image")
    assert mf.read_curves(folder / "decimal_commas.txt").wells[0].measures["confluence"] == pytest.approx(
        images.mean(axis=1)
    )
    assert len(mf.read_curves(folder / "wound_density.txt").faults.spikes) == 0
    faults = mf.read_curves(folder / "wound_density_with_failures.txt").faults
    assert faults.dead == ("D10", "E11")
    assert faults.spikes.query("well == 'D5'")["time_h"].tolist() == [2, 6, 12, 16]


def test_axl_has_two_repeats_of_scratched_and_unscratched_wells():
    curves = mf.read_curves(CURVES / "axl")
    assert curves.labels["replicate"].value_counts().to_dict() == {"BR1": 70, "BR2": 70}
    (well,) = curves.select(condition="PC9 UT", replicate="BR1").wells
    assert list(well.measures) == ["wound_width_um", "relative_wound_density", "wound_confluence"]
    assert well.measures["wound_width_um"][0] == 511.95735


def test_bae_has_doses_in_three_repeats():
    files = {"confluence": "phase", "dead_confluence": "green", "dead_confluence_2": "red"}
    curves = mf.read_curves({key: CURVES / f"bae2020/101117_H1299_confluence_{n}.csv" for key, n in files.items()})
    assert curves.select(condition="DOX", replicate=3).labels["dose"].tolist() == [6.25, 12.5, 25, 50, 100, 200, 400]
    assert (len(curves.names), curves.measures) == (48, tuple(files))


def test_jin_has_three_profiles_at_each_seeding():
    curves = mf.read_curves(CURVES / "jin2016", time_unit="h", pixel_size=1)
    assert (len(curves.wells), curves.field) == (18, (1900, 1430))
    assert curves.wells[1].profiles["cell_count"][0, :3].tolist() == [17, 19, 19]


def test_pyscratch_has_a_copied_well():
    folder, size = CURVES / "pyscratch", 1.611928
    curves = mf.read_curves(folder, layout=folder / "layout_20210423.csv", pixel_size=size, field=(None, 904 * size))
    assert (len(curves.names), curves.faults.copies) == (14, {"A5": "A4"})
    (control,) = curves.without_faults().select(cell="PC3", condition="Control").wells
    assert control.measures["wound_width_um"][0] == pytest.approx(138538.5 / 904 * size)


def test_imagej_and_masks_give_the_open_share():
    fast = mf.read_curves(CURVES / "imagej/C4ROI1_Fast.csv", frame_interval="1 h").wells[0]
    masks = mf.read_curves(CURVES / "masks", frame_interval="1 h").wells[0]
    ends = [well.measures["wound_area_percent"][[0, -1]] for well in (fast, masks)]
    assert np.ravel(ends) == pytest.approx([92.494, 0.649, 28.9, 8.1], abs=0.05)


def test_tracks_in_groups_have_their_labels():
    tracks = mf.read_tracks(SHARED / "data/groups/hl60_knockdown_2d.csv")
    assert tracks.labels.loc["6"].to_dict() == {"condition": "ITGB2", "replicate": "0208"}
    assert {name: len(own.movies) for name, own in tracks.split("condition").items()} == {
        "ctrl": 10,
        "ITGB2": 16,
        "LAMTOR1": 14,
    }
