import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import motilefit as mf

OPEN = np.array([40, 24, 8, 0])  # pixels, of 100
MASKS = np.array([np.tile(abs(np.arange(100) - 49.5) < width / 2, (60, 1)) for width in OPEN])


def saved(folder, names, masks=MASKS):
    folder.mkdir(exist_ok=True)
    for name, mask in zip(names, masks, strict=True):
        Image.fromarray(mask).save(folder / name)
    return folder


@pytest.mark.parametrize("kind", ["white", "black", "turned", "16 bits", "stack", "by time", "array", "named times"])
def test_masks_give_the_width_of_the_wound(tmp_path, kind):
    names, options = [f"img_{number}.png" for number in (8, 9, 10, 11)], {"frame_interval": "6 h"}
    masks = {"black": ~MASKS, "turned": MASKS.transpose(0, 2, 1), "16 bits": MASKS.astype(np.uint16)}.get(kind, MASKS)
    source = saved(tmp_path / "B2", names, masks)
    if kind == "stack":
        first, *later = (Image.fromarray(255 * mask.astype(np.uint8)) for mask in MASKS)
        first.save(source := tmp_path / "B2.tif", save_all=True, append_images=later)
    elif kind == "by time":
        source, options = {f"{6 * frame} h": source / name for frame, name in enumerate(names)}, {}
    elif kind == "named times":
        source, options = saved(tmp_path / "named", [f"B2_00d{hour:02}h00m.tif" for hour in (0, 6, 12, 18)]), {}
    curves = mf.read_curves(MASKS if kind == "array" else source, pixel_size=2, **options)
    assert_allclose(curves.wells[0].series("wound_width_um"), [[0, 6, 12, 18], 2 * OPEN], atol=1e-9)
    assert_allclose(curves.wells[0].measures["wound_area_percent"], OPEN, atol=1e-9)
    assert curves.field == (200, 120)


def test_wells_by_folder_or_by_name_keep_their_gaps(tmp_path):
    (tmp_path / "plate").mkdir()
    for well in ("A1", "A2"):
        saved(tmp_path / "plate" / well, ["t0.png", "t1.png", "t3.png", "t4.png"])
        saved(tmp_path / "flat", [f"{well}_t{frame}.png" for frame in (0, 1, 3, 4)])
    for source in (tmp_path / "plate", tmp_path / "flat", {well: tmp_path / "plate" / well for well in ("A1", "A2")}):
        curves = mf.read_curves(source, frame_interval="1 h")
        assert (curves.names, curves.measures) == (("A1", "A2"), ("wound_area_percent",))
        assert curves.wells[1].time.tolist() == [0, 1, 3, 4]


def test_a_round_wound_has_an_area_and_no_width():
    distance = np.hypot(*np.mgrid[-40:40, -50:50])
    curves = mf.read_curves([distance < 30, distance < 20], frame_interval="1 h", pixel_size=1)
    assert "wound_width_um" not in curves.measures
    assert_allclose(curves.wells[0].measures["wound_area_um2"], np.pi * np.array([900, 400]), rtol=0.02)


def test_masks_that_cannot_be_measured(tmp_path):
    hourly = {"frame_interval": "1 h"}
    with pytest.raises(ValueError, match="frame_interval"):
        mf.read_curves(MASKS)
    with pytest.raises(ValueError, match="no binary mask"):
        mf.read_curves(np.random.default_rng(1).integers(256, size=MASKS.shape), **hourly)
    with pytest.raises(ValueError, match="not of the same size"):
        mf.read_curves([MASKS[0], MASKS[1, :50]], **hourly)
    with pytest.raises(ValueError, match='wound="black"'):
        mf.read_curves(MASKS[..., 50:], **hourly)
    half = mf.read_curves(MASKS[..., 50:], wound="white", **hourly)
    assert_allclose(half.wells[0].measures["wound_area_percent"], OPEN)
    path = saved(tmp_path / "cut", ["0.png", "1.png"], MASKS[:2]) / "1.png"
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(ValueError, match=r"1\.png is cut short"):
        mf.read_curves(path.parent, **hourly)
