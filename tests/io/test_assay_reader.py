import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import motilefit as mf

CELLS = pd.DataFrame({"x": [10.5, 250.25, 1200.75], "y": [20.0, 1030.5, 7.125]})
TRACKS = pd.DataFrame({"track": [1, 1, 1, 2, 2], "frame": [1, 2, 4, 2, 3], "x": [11, 40, 70, 250, 255], "y": 20.0})


def read(later, first=CELLS, **options):
    options = {"field": (1440, 1900), "cell_diameter": 24} | options
    return mf.read_assay([{"0 h": first, "18 h": later}], **options)


def cells_of(assay):
    return np.column_stack(assay.wells[0].final[1:])


@given(
    form=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " .", " ,", "|."]),
    header=st.sampled_from([None, ("x", "y"), ("X", "Y"), ("X_µm", "Y_µm"), ("Position.X", "Position.Y")]),
    title=st.sampled_from(["", "Scratch", "Plate 3 of 4, well A2"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    trailing=st.booleans(),
    order=st.permutations(range(3)),
)
def test_however_a_table_is_saved_it_reads_the_same(write, form, header, title, encoding, end, trailing, order):
    separator, decimal = form
    rows = [[str(value).replace(".", decimal) for value in CELLS.iloc[index]] for index in order]
    lines = [separator.join(row) + separator * trailing for row in ([header] if header else []) + rows]
    text = end.join([title] * bool(title) + lines) + end
    np.testing.assert_array_equal(cells_of(read(write(text.encode(encoding)))), CELLS)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("id,Y,area,X\n1,20,5,10.5\n2,1030.5,5,250.25\n3,7.125,5,1200.75", {}),
        ("x (mm),y (mm)\n0.0105,0.02\n0.25025,1.0305\n1.20075,0.007125", {}),
        ("x [px],y [px]\n21,40\n500.5,2061\n2401.5,14.25", {"pixel_size": 0.5}),
        ('x,y\n10.5,20\n250.25,"1,030.5"\n"1,200.75",7.125', {}),
        ("x;y\n10,5;20\n250,25;1.030,5\n1.200,75;7,125", {}),
        ("10.5, 20\n250.25, 1030.5\n1200.75, 7.125", {}),
        ("u,v\n10.5,20\n250.25,1030.5\n1200.75,7.125", {"columns": {"x": "u", "y": "V"}}),
    ],
)
def test_columns_and_units_are_taken_from_the_headings(write, text, options):
    np.testing.assert_allclose(cells_of(read(write(text), write(text), **options)), CELLS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("x,y\n", "empty"),
        (b"PK\x03\x04\x00\x00\x81\x8d" * 9, "not a text file"),
        ("x,y\n1,2\n3,\n", "line 3.*'y' is missing"),
        ("x,y\nNA,2\n3,4\n", "line 2.*'x' is missing"),
        ("x,y\n#DIV/0!,2\n3,4\n", "line 2.*DIV"),
        ("x,y\n1,2\nNA,NA\n", "line 3.*'x' is missing"),
        ("5,\n3,4\n", "line 1.*missing"),
        ("x,y\n1,2\n3,oops\n", "line 3.*'oops'"),
        ("x,y\n1,2\n1445,4\n", "line 3.*outside the field"),
        ("x,y\n1,-30\n", "outside the field"),
        ("x (pixels),y (pixels)\n1,2\n", "pixel_size"),
        ("a,b\n1,2\n", "no column for x"),
        ("1,2,3\n4,5,6\n", "3 unnamed columns"),
        ("x,X,y\n1,2,3\n", "more than one column"),
        ("x;y\n1,200;20\n30;40\n", "decimals or thousands"),
        ("x,y,frame\n1,2,1\n3,4,2\n", "more than one frame"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(write, content, message):
    with pytest.raises(ValueError, match=f"cells.csv.*{message}"):
        read(write(content))


def test_bad_wells_are_refused():
    with pytest.raises(ValueError, match="well 1 at 18 h is empty"):
        read(CELLS.iloc[:0])
    with pytest.raises(ValueError, match="missing"):
        read(CELLS.assign(y=[1, np.nan, 2]))
    with pytest.raises(ValueError, match="cell_diameter=700"):
        read(pd.concat([CELLS] * 3), cell_diameter=700)
    for times in ([0, 18], ["0 h", "18"]):
        with pytest.raises(ValueError, match="with a unit"):
            mf.read_assay([dict.fromkeys(times, CELLS)], field=(1440, 1900), cell_diameter=24)
    for times in (["0 h"], ["0 h", "1 h", "60 min"]):
        with pytest.raises(ValueError, match="two or more times"):
            mf.read_assay([dict.fromkeys(times, CELLS)], field=(1440, 1900), cell_diameter=24)


def test_rounding_past_the_edge_is_kept():
    assay = read(pd.DataFrame({"x": [1440.3], "y": [-0.2]}))
    assert assay.batch.cells[-1].tolist() == [0, 59]


def test_tracks_by_frame_or_by_time_agree():
    by_frame = read(CELLS, tracks=[TRACKS], frame_interval="30 min").wells[0].tracks
    timed = TRACKS.drop(columns="frame").assign(**{"Time (min)": (TRACKS["frame"] - 1) * 30})
    by_time = read(CELLS, tracks=[pd.concat([timed[::-1], timed[:1]])]).wells[0].tracks
    assert by_frame.time.tolist() == [0, 0.5, 1.5, 0.5, 1]
    np.testing.assert_allclose(by_frame, by_time)


@pytest.mark.parametrize(
    ("tracks", "options", "message"),
    [
        (TRACKS, {}, "frame_interval"),
        (TRACKS.rename(columns={"frame": "time"}), {}, "no unit"),
        (TRACKS.assign(frame=TRACKS["frame"] + 5), {"frame_interval": "1 h"}, "first_frame"),
        (TRACKS.assign(track=1), {"frame_interval": "1 h"}, "two places"),
        (TRACKS.assign(track=range(5)), {"frame_interval": "1 h"}, "no track has two points"),
        (TRACKS, {"frame_interval": "30 h"}, "images run from"),
    ],
)
def test_unclear_tracks_are_refused(tracks, options, message):
    with pytest.raises(ValueError, match=message):
        read(CELLS, tracks=[tracks], **options)
