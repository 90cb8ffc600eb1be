"""What a tracker marks as rejected, hidden, predicted or not a cell is left out and counted."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import motilefit as mf

SCALE = {"pixel_size": 1, "frame_interval": "1 min"}
FIELD = {"field": (100, 100), "cell_diameter": 10, "pixel_size": 1}
TRACKMATE = "TRACK_ID,FRAME,POSITION_X,POSITION_Y,QUALITY,"
#: The header, the last cell of a good row and of a marked one, and a word of the reason that is given.
MARKS = [
    (f"{TRACKMATE}VISIBILITY", "9,1", "9,0", "rejected"),
    (f"{TRACKMATE}TRACK_VISIBLE", "9,1.0", "9,0.0", "hid"),
    ("ID,t,x,y,dummy", "0.0", "1.0", "predicted"),
    ("track_id,t,x,y,dummy", "False", "True", "predicted"),
    ("ID,t,x,y,root,state", "1,5", "1,99", "predicted"),
    ("ID,t,x,y,root,fate", "1,Fates.TERMINATE", "1,Fates.FALSE_POSITIVE", "false"),
    ("track,frame,x,y,virtual", "0", "1", "interpolated"),
    ("particle,frame,x,y,is_interpolated", "false", "true", "interpolated"),
]


def flagged(header, good, bad, marked):
    rows = [f"1,{frame},{10 * frame},5,{bad if frame in marked else good}" for frame in range(8)]
    return "\n".join([header, *rows, ""])


@pytest.mark.parametrize(("header", "good", "bad", "word"), MARKS)
@given(marked=st.sets(st.integers(2, 4), min_size=1), as_dataframe=st.booleans())
def test_marked_points_become_gaps(write, header, good, bad, word, marked, as_dataframe):
    path = write(flagged(header, good, bad, marked))
    tracks = mf.read_tracks(pd.read_csv(path) if as_dataframe else path, **SCALE)
    kept = [frame for frame in range(8) if frame not in marked]
    assert tracks.movies[0].frame.tolist() == kept
    assert tracks.movies[0].position[:, 0].tolist() == [10 * frame for frame in kept]
    assert [(word in reason, count) for reason, count in tracks.dropped.items()] == [(True, len(marked))]


@pytest.mark.parametrize(("header", "good", "bad", "word"), MARKS)
def test_a_table_of_marked_points_alone_is_refused(write, header, good, bad, word):
    with pytest.raises(ValueError, match=f"has only .*{word}"):
        mf.read_tracks(write(flagged(header, good, bad, range(8))), **SCALE)


def test_a_dummy_variable_in_a_plain_table_is_no_flag(write):
    assert mf.read_tracks(write(flagged("track,frame,x,y,dummy", "0", "1", {3})), **SCALE).dropped == {}


def test_a_prediction_does_not_make_a_flat_movie_3d(write):
    text = "ID t x y z root dummy\n4 0 0 0 0 4 0\n4 1 1 0 0 4 0\n4 2 2 0 30 4 1\n4 3 3 0 0 4 0\n"
    assert mf.read_tracks(write(text), **SCALE).dimensions == 2


def test_a_spot_in_no_track_is_still_a_cell_of_a_well(write):
    rows = [
        f"{id},{frame},{x},5,9,{shown}" for frame in (0, 1) for id, x, shown in [(1, 10, 1), (2, 30, 0), ("ø", 50, 0)]
    ]
    path = write("\n".join([f"{TRACKMATE}TRACK_VISIBLE", *rows, ""]))
    assert mf.read_assay(path, frame_interval="1 h", **FIELD).wells[0].final.x.tolist() == [10, 50]
    assert mf.read_tracks(path, **SCALE).numbering[0].ids.tolist() == [1]


def test_spots_that_trackmate_rejected_are_not_cells(write):
    spots = "".join(
        f'<Spot ID="{3 * frame + n}" FRAME="{frame}" POSITION_T="{frame}" POSITION_X="{20 * n}" POSITION_Y="5" '
        f'VISIBILITY="{int(n != 1)}"/>'
        for frame in (0, 1)
        for n in range(3)
    )
    path = write(f'<TrackMate><Model spatialunits="µm" timeunits="h"><AllSpots>{spots}</AllSpots></Model></TrackMate>')
    assay = mf.read_assay(path, **FIELD)
    assert [image.x.tolist() for image in assay.wells[0].snapshots] == [[0, 40]] * 2
    assert assay.dropped == {"spots that TrackMate's filters rejected": 2}


def test_tracks_hidden_in_mtrackj_are_left_out(write):
    def mdf(*shown):
        tracks = [f"Track {n} 00FF00 {own}\nPoint 1 {n} 0 1 1 1\nPoint 2 {n} 7 1 2 1\n" for n, own in enumerate(shown)]
        return write(f"MTrackJ 1.5.1 Data File\nCluster 1 00FF00\n{''.join(tracks)}End of MTrackJ Data File\n")

    tracks = mf.read_tracks(mdf("true", "false", "true"), **SCALE)
    assert tracks.numbering[0].ids.tolist() == [0, 2]
    assert tracks.dropped == {"tracks hidden in MTrackJ": 1, "points in those tracks": 2}
    with pytest.raises(ValueError, match="only hidden tracks"):
        mf.read_tracks(mdf("false"), **SCALE)


@pytest.mark.parametrize(
    ("headings", "cell", "other"),
    [
        ("Object type\tClassification", "Cell\tTumor", "Annotation\t"),
        ("Object type\tClassification", "Detection\t", "TMA core\t"),
        ("Object type\tClassification", "Cell\tTumor", "Cell\tIgnore*"),
        ("Name\tROI", "PathCellObject\tPolygon", "PathAnnotationObject\tRectangle"),
    ],
)
def test_only_cells_of_qupath_count(write, headings, cell, other):
    path = write(f"{headings}\tCentroid X µm\tCentroid Y µm\n{other}\t50\t50\n{cell}\t10\t20\n{cell}\t30\t40\n")
    assay = mf.read_assay([{"0 h": path, "1 h": path}], **FIELD)
    np.testing.assert_array_equal(assay.wells[0].final[1:], [[10, 30], [20, 40]])
    assert list(assay.dropped.values()) == [2]
