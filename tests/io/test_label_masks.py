import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import motilefit as mf

SIZE = {"field": (160, 120), "cell_diameter": 10}
#: The corners of square cells, 4 pixels of 2 µm wide. The first two touch.
CORNERS = np.array([(8, 10), (12, 10), (50, 40), (76, 2)])


def mask(labels, dtype):
    pixels = np.zeros((60, 80), dtype)
    for label, (x, y) in zip(labels, CORNERS, strict=True):
        pixels[y : y + 4, x : x + 4] = label
    return pixels


def positions(image):
    return np.column_stack([image.x, image.y])


@pytest.mark.parametrize(
    ("dtype", "largest", "name", "options"),
    [
        (np.uint8, 255, "a.png", {}),
        (np.uint16, 60_000, "a_cp_masks.png", {}),
        (np.uint16, 60_000, "a.tif", {"compression": "tiff_adobe_deflate"}),
        (">u2", 60_000, "a.tif", {}),
        (np.int32, 2_000_000_000, "a.tif", {"compression": "tiff_lzw"}),
        (np.uint8, 200, "a.tif", {"tiffinfo": {262: 0}}),
        (np.float32, 70_000, "a.tif", {}),
    ],
)
def test_cells_are_at_the_centroids_of_their_labels(tmp_path, dtype, largest, name, options):
    pixels = mask([largest, largest - 1, 7, 1], dtype)
    # Pillow inverts what it writes to a TIFF whose 0 is white.
    Image.fromarray(~pixels if "tiffinfo" in options else pixels).save(tmp_path / name, **options)
    for scale in ({}, {"pixel_size": 2}):
        (well,) = mf.read_assay({"0 h": tmp_path / name, "9 h": pixels.astype(np.int64)}, **SIZE, **scale).wells
        assert_allclose([positions(image) for image in well.snapshots], [2 * CORNERS + 4] * 2)


def test_a_stack_is_a_wells_images(tmp_path):
    first, second = (Image.fromarray(mask(labels, np.uint16)) for labels in ([1, 0, 0, 2], [1, 2, 3, 4]))
    first.save(tmp_path / "B2.tif", save_all=True, append_images=[second])
    assay = mf.read_assay(tmp_path / "B2.tif", frame_interval="12 h", **SIZE)
    assert "B2: 2 cells at 0 h, 4 cells at 12 h" in repr(assay)


def test_regions_that_share_a_label_are_separate_cells():
    assay = mf.read_assay({"0 h": mask([255, 0, 255, 255], np.uint8), "9 h": mask([1, 2, 1, 3], np.uint8)}, **SIZE)
    assert_allclose(positions(assay.wells[0].initial), 2 * CORNERS[[0, 2, 3]] + 4)
    assert_allclose(positions(assay.wells[0].final), 2 * CORNERS + 4)
    assert "share a label" in repr(assay)


@pytest.mark.parametrize(
    ("pixels", "options", "cause"),
    [
        (np.random.default_rng(1).integers(256, size=(60, 80), dtype=np.uint8), {}, "no label mask"),
        (np.dstack([mask([9, 0, 0, n], np.uint8) for n in (1, 2, 3)]), {}, "colour image"),
        (~mask([1, 2, 3, 4], np.uint8), {}, "the background must be 0"),
        (mask([0] * 4, np.uint8), {}, "no cells"),
        (mask([1, 2, 3, 4], np.uint8).T, {}, "60 pixels wide and 80 high, but field is 160 × 120"),
        (mask([1, 2, 3, 4], np.uint8), {"pixel_size": 1}, "80 × 60 µm at pixel_size=1"),
    ],
)
def test_other_images_are_refused(tmp_path, pixels, options, cause):
    Image.fromarray(pixels).save(path := tmp_path / "cells.png")
    with pytest.raises(ValueError, match=f"cells.png .*{cause}"):
        mf.read_assay({"0 h": path, "9 h": path}, **SIZE, **options)
