"""Assays from other programs' tables, from one long table, and from tracks."""

import numpy as np
import pandas as pd
import pytest

import motilefit as mf
from motilefit.io.track_reader import read_tracks

FIELD = {"field": (100, 100), "cell_diameter": 10}
MARKERS = "".join(
    f"<Marker_Type><Type>{kind}</Type><Marker><MarkerX>{x}</MarkerX><MarkerY>{y}</MarkerY><MarkerZ>1</MarkerZ>"
    "</Marker></Marker_Type>"
    for kind, x, y in [(1, 20, 40), (2, 60, 80)]
)
IN_PIXELS = {
    "ImageJ": " ,Area,X,Y,XM,YM\n1,9,20,40,21,41\n2,9,60,80,61,81\n",
    "ImageJ, centroids alone": " ,X,Y\n1,20,40\n2,60,80\n",
    "ImageJ, centres of mass": " \tXM\tYM\n1\t20\t40\n2\t60\t80\n",
    "ImageJ, no row numbers": "area,mean,x,y\n9,9,20,40\n9,9,60,80\n",
    "ImageJ, summarised": " ,Label,Area,X,Y\n1,,9,20,40\n2,,9,60,80\n3,Mean,9,40,60\n4,SD,0,28,28\n5,Min,9,20,40\n",
    "ImageJ, a row unmeasured": " ;Area;X;Y\n1;9;20;40\n2;;NaN;NaN\n3;9;60;80\n",
    "Cell Counter": f"<CellCounter_Marker_File><Marker_Data>{MARKERS}</Marker_Data></CellCounter_Marker_File>",
    "Cell Counter's table": "Type,Slice,X,Y,Value\n1,1,20,40,9\n1,1,60,80,9\n",
    "CellProfiler": "ImageNumber,AreaShape_Center_X,Location_Center_X,Location_Center_Y\n1,0,20,40\n1,0,60,80\n",
    "regionprops": "label,centroid-0,centroid-1\n1,40,20\n2,80,60\n",
    "regionprops in 3D": "label,centroid-0,centroid-1,centroid-2\n1,3,40,20\n2,3,80,60\n",
    "QuPath": "Image\tParent\tCentroid X px\tCentroid Y px\na.tif\tRoot\t20\t40\na.tif\tRoot\t60\t80\n",
}
LONG = pd.DataFrame(
    {"Well": ["A10"] * 3 + ["A2"] * 3, "Time (h)": [0, 18, 18, 0, 0, 12], "x": [1, 2, 3, 4, 5, 6], "y": 99}
)
MOVIE = pd.DataFrame([(id, frame, 20 * id, frame) for id in (1, 2, 3) for frame in range(10 * (id == 3), 21)])
MOVIE.columns = ["track", "frame", "x_um", "y_um"]


def images(assay):
    return {
        name: {round(image.time, 9): image.x.tolist() for image in well.snapshots}
        for name, well in zip(assay.names, assay.wells, strict=True)
    }


def read(source, **options):
    return mf.read_assay([{"0 h": source, "1 h": source}], **FIELD, **options)


@pytest.mark.parametrize("name", IN_PIXELS)
def test_pixels_need_their_size(write, name):
    path = write(IN_PIXELS[name])
    with pytest.raises(ValueError, match=r"cells\.csv.*pixel_size"):
        read(path)
    np.testing.assert_array_equal(read(path, pixel_size=0.5).wells[0].final[1:], [[10, 30], [20, 40]])


@pytest.mark.parametrize(
    "text", ["Centroid X µm\tCentroid Y µm\n10\t20\n", ",x_um,y_um\n0,10,20\n", "x,y\nmm,mm\n.01,.02\n"]
)
def test_microns_need_nothing(write, text):
    np.testing.assert_array_equal(read(write(text)).wells[0].final[1:], [[10], [20]])


def test_the_account_says_what_was_dropped_or_pooled(write):
    assert "Dropped: 2 rows with no position" in str(read(write(IN_PIXELS["ImageJ, a row unmeasured"]), pixel_size=1))
    assert "1 of type 1, 1 of type 2" in str(read(write(IN_PIXELS["Cell Counter"]), pixel_size=1))
    assert "'z' varies" in str(read(LONG[["x", "y"]].assign(z=range(6))))


def test_a_table_of_several_images_is_not_taken_for_one():
    with pytest.raises(ValueError, match="more than one well or image"):
        read(LONG.drop(columns="Time (h)"))


def test_one_long_table(write, workbook):
    expected = {"A2": {0: [4, 5], 12: [6]}, "A10": {0: [1], 18: [2, 3]}}
    assay = mf.read_assay(write(LONG.to_csv(index=False)), **FIELD)
    assert images(assay) == expected
    assert images(mf.read_assay(assay.to_dataframe(), **FIELD)) == expected
    bare = LONG.rename(columns={"Time (h)": "time"})
    assert images(mf.read_assay(bare, time_unit="h", frame_interval="5 min", **FIELD)) == expected
    spelled = LONG.assign(when=LONG["Time (h)"].astype(str) + "h").drop(columns="Time (h)")
    assert (
        images(mf.read_assay(spelled.rename(columns={"Well": "w"}), columns={"time": "when", "well": "w"}, **FIELD))
        == expected
    )
    book = workbook(other=[["x", "y", "t_h"], [1, 99, 1]], cells=[list(LONG), *LONG.to_numpy().tolist()])
    assert images(mf.read_assay(book, sheet="cells", **FIELD)) == expected
    assert images(read((book, "other"))) == {"well 1": {0: [1], 1: [1]}}


def test_images_are_taken_from_tracks():
    tracks = read_tracks(MOVIE.drop(index=5), frame_interval="30 min").filter(min_points=2)
    assay = mf.read_assay(tracks, **FIELD)
    assert images(assay) == {"movie 1": {0: [20, 40], 10: [20, 40, 60]}}
    assert "first and last" in str(assay)
    assay = mf.read_assay(tracks, times=["6.1 h", "150 min"], **FIELD)
    assert images(assay) == {"movie 1": {2.5: [40], 6: [20, 40, 60]}}
    assert "Dropped: 1 cell missing from an image" in str(assay)
    followed = mf.read_assay(tracks, tracks=tracks.select(tracks=2), **FIELD).wells[0].tracks
    np.testing.assert_allclose(followed.time, np.arange(21) / 2)


def test_a_trackers_file_gives_every_cell_even_after_a_division(write):
    text = "TRACK_ID,POSITION_X,POSITION_Y,POSITION_T,FRAME\n1,2,2,0,0\n1,4,2,1,1\n1,6,2,1,1\n1,6,2,1,1\nNone,8,2,1,1\n"
    assay = mf.read_assay([write(text, "a.csv"), write(text, "b.csv")], frame_interval="9 h", pixel_size=0.5, **FIELD)
    assert images(assay) == {name: {0: [1], 9: [2, 3, 4]} for name in "ab"}


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (LONG, {"times": ["0 h", "18 h"]}, "A2 has no image near 18 h"),
        (LONG.iloc[1:], {}, "A10 needs images at two or more times"),
        (LONG.rename(columns={"Time (h)": "time"}), {}, "no unit"),
        (LONG.drop(columns="Time (h)"), {}, "no column for time"),
        (LONG.assign(Well=["A", None] * 3), {}, "row 1.*'Well' is missing"),
        (MOVIE, {}, "frame_interval"),
    ],
)
def test_an_unclear_long_table_is_refused(table, options, message):
    with pytest.raises(ValueError, match=message):
        mf.read_assay(table, **FIELD, **options)
