"""One small movie, as each program would write it."""

import numpy as np
import pandas as pd
import pytest

from motilefit.io.track_reader import read_tracks

# Track, frame from 0, x and y in µm. Frames are 30 s apart, pixels are 0.5 µm, and the first track has a gap.
POINTS = [(1, 0, 10.5, 20.0), (1, 1, 13.5, 24.0), (1, 3, 19.5, 32.0), (2, 1, 50.0, 7.5), (2, 2, 50.0, 9.0)]
FRAMES, PIXELS = {"frame_interval": "30 s"}, {"pixel_size": 0.5}
BOTH, MICRONS = FRAMES | PIXELS, {"pixel_size": 1}
TRACKMATE_7 = (
    "LABEL,ID,TRACK_ID,QUALITY,POSITION_X,POSITION_Y,POSITION_Z,POSITION_T,FRAME\n"
    "Label,Spot ID,Track ID,Quality,X,Y,Z,T,Frame\n"
    "Label,Spot ID,Track ID,Quality,X,Y,Z,T,Frame\n"
    ",,,(quality),({0}),({0}),({0}),({1}),"
)
IMARIS = "Position X,Position Y,Position Z,Unit,Category,Collection,"
TABLES = {
    "Imaris": (
        f" \r\nPosition\r\n ==================== \r\n{IMARIS}Time,TrackID,ID,",
        "{x},{y},1.25,um,Spot,Position,{f1},300000000{id},{n},",
        FRAMES,
    ),
    "Imaris with Parent": (f"Position,,,\n{IMARIS}Time,Parent,ID", "{x},{y},2,µm,Spot,Position,{f1},{id},{n}", FRAMES),
    "Imaris in mm": (f"{IMARIS}Time [s],Time Index,TrackID", "{x}e-3,{y}e-3,0,mm,Spot,Position,{s},{f1},{id}", {}),
    "Imaris in a reference frame": (
        "Position X Reference Frame,Position Y Reference Frame,Position Z Reference Frame,Unit,Time,TrackID",
        "{x},{y},2,um,{f1},{id}",
        FRAMES,
    ),
    "Imaris batch": (f"{IMARIS}Birth [s],Death [s],TrackID,ID", "{x},{y},2,um,Spot,Position,{s},999,{id},{n}", {}),
    "Imaris batch in frames": (f"{IMARIS}Birth [s],TrackID,ID", "{x},{y},2,um,Spot,Position,{f},{id},{n}", FRAMES),
    "TrackMate 7": (TRACKMATE_7.format("micron", "sec"), "ID{n},{n},{id},9.5,{x},{y},0.0,{s},{f}", {}),
    "TrackMate 7, no units": (TRACKMATE_7.format(" ", "frame"), "ID{n},{n},{id},9.5,{px},{py},0.0,{f},{f}", BOTH),
    "TrackMate 7, default second": (TRACKMATE_7.format("µm", "sec"), "ID{n},{n},{id},9,{x},{y},0,{f},{f}", FRAMES),
    "TrackMate 6": (TRACKMATE_7.split("\n")[0], "ID{n},{n},{id},9.5,{px},{py},0,{f},{f}", BOTH),
    "Manual Tracking": ("Track n°,Slice n°,X,Y,Distance,Velocity", "{id},{f1},{px},{py},0.129,0.065\n", BOTH),
    "ibidi": (" \tTrack n\tSlice n\tX\tY\tDistance", "{n}\t{id}\t{f1}\t{px}\t{py}\t-1", BOTH),
    "ibidi with no first heading": ("Track\tSlice\tX\tY", "{n}\t{id}\t{f1}\t{px}\t{py}", BOTH),
    "MTrackJ points": (
        "Nr,TID,PID,x [micron] - start,x [micron],y [micron],t [sec],D2R [micron]",
        "{n},{id},{n},0,{x},{y},{s},NA",
        {},
    ),
    "MTrackJ points in pixels": ("Nr,TID,PID,x [pixel],y [pixel],t [sec]", "{n},{id},{n},{px},{py},{f}", BOTH),
    "trackpy": (",y,x,mass,frame,particle", "{n},{py},{px},80.5,{f},{id}", BOTH),
    "napari": ("ID,t,y,x", "{id}.0,{f}.0,{py},{px}", BOTH),
    "btrack": ("ID t x y z parent root state", "{id} {f} {px} {py} 0 {id} {id} 5", BOTH),
    "btrack with properties": ("ID t x y z root dummy", "{id} {f} {px} {py} 0 {id} 0 55.5 {n}", BOTH),
    "trackpy, with its index": ("frame,particle,y,x,frame,particle", "{f},{id},{py},{px},{f},{id}", BOTH),
    "regionprops": ("particle,frame,centroid-0,centroid-1", "{id},{f},{py},{px}", BOTH),
    "axes": ("frameID,CellID,x-axis,y-axis", "{f},{id},{px},{py}", BOTH),
    "celltrackR": ("", "{f1} {id} {s} {x} {y} -6416.8", MICRONS),
    "CellProfiler": (
        "ImageNumber,ObjectNumber,Location_Center_X,Location_Center_Y,TrackObjects_Label_50,TrackObjects_TrajectoryX_50",
        "{f1},1,{px},{py},{id},0.25",
        BOTH,
    ),
    "units in a row": ("cell,time,x,y\n,s,nm,nm", "{id},{s},{x}e3,{y}e3", {}),
    "units in a column": ("track,t_s,x,y,unit", "{id},{s},{x}e-3,{y}e-3,mm", {}),
    "a column called unit": ("track,t_s,x,y,unit", "{id},{s},{x},{y},rig {id}", MICRONS),
    "a depth called slice": ("track,t_s,x_um,y_um,slice", "{id},{s},{x},{y},7", {}),
    "a time with and without a unit": ("track,Time,Time (s),x_um,y_um", "{id},{f},{s},{x},{y}", {}),
    "units in words": ("Cell ID;Time in s;X / µm;Y / µm;x_min", "{id};{s};{x};{y};0", {}),
    "units in cells": ("track,time,x_um,y_um", "{id},{s} s,{x},{y}", {}),
    "a clock": ("track,time,x_um,y_um", "{id},10:{clock},{x},{y}", {}),
    "dates": ("track,time,x_um,y_um", "{id},2024-03-01 10:{clock},{x},{y}", {}),
    "a file for each frame": ("file,track,t (s),x_um,y_um", "f{f}.tif,{id},{s},{x},{y}", {}),
    "a time with no unit": ("track,time,x_um,y_um", "{id},{s},{x},{y}", {"time_unit": "s"}),
}


def table(header, row, end=""):
    rows = [
        row.format(
            n=n, id=id, f=f, f1=f + 1, s=30 * f, clock=f"{f // 2:02}:{f % 2 * 30:02}", x=x, y=y, px=2 * x, py=2 * y
        )
        for n, (id, f, x, y) in enumerate(POINTS, 1)
    ]
    return "\n".join([header, *rows[::-1], end])


def particles(opening, closing):
    tracks = [
        "".join(f'<detection t="{f}" x="{2 * x}" y="{2 * y}" z="0.0"/>' for id, f, x, y in POINTS if id == track)
        for track in (1, 2)
    ]
    return f'<?xml version="1.0"?>\n{opening}<particle>{"</particle><particle>".join(tracks)}</particle>{closing}'


def mdf():
    lines = ["MTrackJ 1.5.1 Data File", "Assembly 1"]
    for cluster in (1, 2):
        lines += [f"Cluster {cluster} FF0000", "Track 1 FF0000 true"]
        lines += [f"Point {f} {2 * x} {2 * y} 1.0 {f + 1}.0 1.0" for id, f, x, y in POINTS if id == cluster]
    return "\n".join([*lines, "End of MTrackJ Data File\n"])


FILES = {name: (table(header, row), options) for name, (header, row, options) in TABLES.items()} | {
    "simple XML": (particles('<Tracks spaceUnits="pixel" frameInterval="0.5" timeUnits="min">', "</Tracks>"), PIXELS),
    "simple XML, default second": (
        particles('<Tracks spaceUnits="pixels" frameInterval="1.0" timeUnits="sec">', "</Tracks>"),
        BOTH,
    ),
    "ISBI XML": (particles("<root><TrackContestISBI2012>", "</TrackContestISBI2012></root>"), BOTH),
    "mdf": (mdf(), BOTH),
}


def assert_is_the_movie(tracks):
    (movie,) = tracks.movies
    ids, frames, *axes = np.transpose(POINTS)
    np.testing.assert_array_equal([movie.track, movie.frame], [ids - 1, frames])
    np.testing.assert_allclose(movie.time, frames / 2, atol=1e-7)
    np.testing.assert_allclose(movie.position.T, axes)
    assert movie.frame_interval == pytest.approx(0.5)
    assert [array.dtype for array in movie[:4]] == [np.int64, np.int64, float, float]
    assert all(array.flags.c_contiguous for array in movie[:4])
    assert tracks.dropped == {}


@pytest.mark.parametrize("name", FILES)
def test_a_format_is_known_by_its_content(write, name):
    text, options = FILES[name]
    assert_is_the_movie(read_tracks(write(text, "in µm per sec.dat"), **options))


@pytest.mark.parametrize("name", [name for name in FILES if FILES[name][1]])
def test_no_unit_is_guessed_and_one_error_names_all_that_is_needed(write, name):
    text, options = FILES[name]
    with pytest.raises(ValueError, match=r"cells\.csv") as error:
        read_tracks(write(text))
    assert all(option in str(error.value) for option in options)
    for option in options:
        with pytest.raises(ValueError, match=option):
            read_tracks(write(text), **{key: value for key, value in options.items() if key != option})


@pytest.mark.parametrize("name", ["TrackMate 7", "trackpy", "napari", "MTrackJ points", "CellProfiler", "dates"])
def test_a_dataframe_reads_as_its_file_does(write, name):
    text, options = FILES[name]
    assert_is_the_movie(read_tracks(pd.read_csv(write(text)), **options))


def test_arrays_indexes_and_timedeltas():
    frame = pd.DataFrame(POINTS, columns=["track", "frame", "x_um", "y_um"])
    assert_is_the_movie(read_tracks(frame.set_index(["track", "frame"]), **FRAMES))
    assert_is_the_movie(read_tracks(frame.assign(time=pd.to_timedelta(30 * frame.pop("frame"), "s"))))
    assert_is_the_movie(read_tracks(np.array(POINTS)[:, [0, 1, 3, 2]] * [1, 1, 2, 2], **BOTH))


def test_columns_can_be_named_or_numbered(write):
    named = {"track": "Zelle", "frame": "bild", "x": "Ost", "y": "Nord"}
    assert_is_the_movie(
        read_tracks(write(table("Zelle,Bild,Ost,Nord,x", "{id},{f},{x},{y},0")), columns=named, **FRAMES, **MICRONS)
    )
    numbered = {"track": 3, "time": 2, "x": 1, "y": 0}
    assert_is_the_movie(read_tracks(write(table("", "{y},{x},{s},{id}")), columns=numbered, time_unit="s", **MICRONS))


def test_options_override_the_file(write):
    """Scaled data are often still labelled as pixels, and the other way round."""
    wrong = table(TRACKMATE_7.format("pixel", "min"), "ID{n},{n},{id},9.5,{x},{y},0.0,{s},{f}")
    assert_is_the_movie(read_tracks(write(wrong), pixel_size=1, time_unit="s"))
    tracks = read_tracks(write(table("track,t_h,x_um,y_um", "{id},{s},{px},{py}")), **BOTH)
    assert_is_the_movie(tracks)
    assert "replaced the file's 30 h" in str(tracks)
    assert "multiplied by pixel_size=0.5" in str(tracks)


def test_slices_have_a_spacing_of_their_own(write):
    path = write(table("particle,frame,x,y,z", "{id},{f},{px},{py},{f}"))
    assert read_tracks(path, z_step=3, **BOTH).movies[0].position[:, 2].tolist() == [0, 3, 9, 3, 6]
    assert "z_step" in str(read_tracks(path, **BOTH))


def test_the_one_sheet_with_positions_is_found_and_several_must_be_chosen_from(workbook):
    header = [*IMARIS.split(",")[:-1], "Time", "TrackID"]
    position = [["Position"], header, *([x, y, 1.25, "µm", "Spot", "Position", f + 1, id] for id, f, x, y in POINTS)]
    speed = [["Speed", "Unit", "Time", "TrackID"], [1.5, "µm/s", 1, 1]]
    assert_is_the_movie(read_tracks(workbook(Speed=speed, Empty=[], Position=position), **FRAMES))
    with pytest.raises(ValueError, match=r"book\.xlsx holds no positions"):
        read_tracks(workbook(Speed=speed, Empty=[]), **FRAMES)
    path = workbook(control=position, drug=position, faulty=[*position, ["?", 1, 1, "µm", "Spot", "Position", 9, 1]])
    with pytest.raises(ValueError, match=r"'control', 'drug'.*sheet="):
        read_tracks(path, **FRAMES)
    assert_is_the_movie(read_tracks(path, sheet="Drug", **FRAMES))
    assert read_tracks(path, sheet=["drug", "control"], **FRAMES).names == ("drug", "control")
    assert read_tracks({"treated": (path, "drug")}, **FRAMES).names == ("treated",)
    with pytest.raises(ValueError, match="sheet 'faulty', row 8: 'Position X' is"):
        read_tracks(path, sheet="faulty", **FRAMES)
    with pytest.raises(ValueError, match=r"no sheet 'other'.*control"):
        read_tracks(path, sheet="other", **FRAMES)


def test_images_and_objects_of_an_imaris_batch_stay_apart(write):
    header = f"{IMARIS}Time,TrackID,Original Component Name,Original Image Name"
    rows = [
        f"{x + shift},{y},{depth},um,Spot,Position,{f + 1},{id},{spots},{image}"
        for image, spots, depth, shift in [("a", "T", 1, 0), ("a", "B", 1, 100), ("b", "T", 2, 200)]
        for id, f, x, y in POINTS
    ]
    tracks = read_tracks(write("\n".join([header, *rows])), **FRAMES)
    assert (tracks.names, tracks.dimensions) == (("a", "b"), 2)
    assert [labels.ids.tolist() for labels in tracks.numbering] == [["B_1", "T_1", "B_2", "T_2"], ["T_1", "T_2"]]


def test_mtrackj_with_no_calibration_is_ordered_by_its_point_ids(write):
    rows = "".join(f"{n}\t7\t{point}\t{10 * point}\t5\t0.000\n" for n, point in enumerate([2, 1, 3], 1))
    tracks = read_tracks(write(f"Nr\tTID\tPID\tx [pixel]\ty [pixel]\tt [sec]\n{rows}"), **BOTH)
    assert (tracks.movies[0].time.tolist(), tracks.movies[0].position[:, 0].tolist()) == ([0, 0.5, 1], [5, 10, 15])
    assert "'PID' counts the frames" in str(tracks)


def test_a_label_that_cellprofiler_gives_out_again_is_another_cell(write):
    header = "ImageNumber,Location_Center_X,Location_Center_Y,TrackObjects_Label,TrackObjects_ParentImageNumber"
    tracks = read_tracks(write(f"{header}\n1,0,0,1,0\n2,2,0,1,1\n3,900,0,1,0\n4,902,0,1,3\n"), **BOTH)
    assert tracks.movies[0].track.tolist() == [0, 0, 1, 1]
