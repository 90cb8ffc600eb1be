"""Each error that advises an option, and the right answer that following it gives."""

import re

import numpy as np
import pandas as pd
import pytest

import motilefit as mf

# The right answer is always two cells that take steps of (3, 4) µm, or (3, 4, 12) µm in 3D, every 2 min.
STEP = np.tile(np.arange(6), 2)
IDS, X, Y, Z = np.repeat([1, 2], 6), 3.0 * STEP, 4.0 * STEP, 12.0 * STEP
FLAT = {"track": IDS, "x_um": X, "y_um": Y}
BARE = {"track": IDS, "t_min": 2 * STEP}
TIMED = FLAT | BARE
FRAMES = {"frame_interval": "2 min"}
IMARIS = {"Position X": X, "Position Y": Y, "Unit": "um", "TrackID": IDS}
CELLPROFILER = {"ImageNumber": range(1, 13), "Metadata_T": STEP, "Location_Center_X": X, "Location_Center_Y": Y}
LATE = np.where(STEP > 3, STEP + 5, STEP)


def named(**columns):
    return {"columns": columns}


#: The table, the options of the call that fails, what its error says, and the options that follow the advice.
FLAT_CASES = {
    "no unit of length": (BARE | {"x": 2 * X, "y": 2 * Y}, {}, "pixel_size=", {"pixel_size": 0.5}),
    "µm after all": (BARE | {"y": Y, "x": X}, {}, "1 if the positions are in µm", {"pixel_size": 1}),
    "pixels": (BARE | {"x_px": 2 * X, "y_px": 2 * Y}, {}, "pixel_size=", {"pixel_size": 0.5}),
    "inches": (BARE | {"x (in)": X / 25400, "y (in)": Y / 25400}, {}, "µm in one of those", {"pixel_size": 25400}),
    "frames": (FLAT | {"frame": STEP}, {}, "frame_interval=", FRAMES),
    "no unit of time": (FLAT | {"time": 120 * STEP}, {}, "time_unit=", {"time_unit": "s"}),
    "a time that counts frames": (FLAT | {"time": STEP}, {}, "or frame_interval", FRAMES),
    "a default second": (IMARIS | {"Time [s]": STEP}, {}, "frame_interval=", FRAMES),
    "a time, not frames": (FLAT | {"t": 2 * STEP}, FRAMES, "Give time_unit", FRAMES | {"time_unit": "min"}),
    "every other frame": (
        FLAT | {"t": 2 * STEP},
        {"frame_interval": "1 min"},
        'columns={"frame": ...}',
        {"frame_interval": "1 min"} | named(frame="t"),
    ),
    "a frame that is a time": (
        FLAT | {"frame": STEP / 30},
        FRAMES,
        'columns={"time": ...} and give time_unit',
        FRAMES | named(time="frame") | {"time_unit": "h"},
    ),
    "wrong times": (FLAT | {"frame": STEP, "t_min": 2 * LATE}, {}, "frame_interval to go by the frames", FRAMES),
    "wrong frames": (TIMED | {"frame": LATE}, {}, 'columns={"frame": None}', named(frame=None)),
    "a clock that stops": (FLAT | {"frame": STEP, "t_min": STEP // 2}, {}, "frame_interval to go by", FRAMES),
    "rival columns": (TIMED | {"X_UM": -7 * X}, {}, 'columns={"x": 1 or 4}', named(x=1)),
    "a wrong track": (TIMED | {"track": range(12), "who": IDS}, {}, 'columns={"track": ...}', named(track="who")),
    "pooled movies": (
        TIMED | {"track": 1, "x_um": X + IDS, "batch": IDS},
        {},
        'columns={"movie": ...}',
        named(movie="batch"),
    ),
    "an unnamed time in pixels": (
        {"track": IDS, "when": 2 * STEP, "x": 2 * X, "y": 2 * Y},
        {},
        r'columns={"time": ...}.*time_unit=.*pixel_size=',
        named(time="when") | {"time_unit": "min", "pixel_size": 0.5},
    ),
    "a depth that is none": (TIMED | {"Depth": Z}, {}, 'columns={"z": None}', named(z=None)),
    "sites in a column of the user's": (
        CELLPROFILER | {"TrackObjects_Label": 1, "dish": IDS},
        FRAMES | {"pixel_size": 1},
        'columns={"movie": ...}',
        FRAMES | {"pixel_size": 1} | named(movie="dish"),
    ),
    "movies that follow each other": (
        CELLPROFILER | {"TrackObjects_Label": IDS},
        FRAMES | {"pixel_size": 1},
        'columns={"frame": "ImageNumber"}',
        FRAMES | {"pixel_size": 1} | named(frame="ImageNumber"),
    ),
}
DEEP_CASES = {
    "foreign headings": (
        {"Zelle": IDS, "Bild": STEP, "Ost": X, "Nord": Y, "Hoch": Z},
        {},
        r'"x": ..., "y": ..., "track": ..., "time": ...}.*"z".*"frame".*frame_interval=.*pixel_size=',
        named(track="Zelle", frame="Bild", x="Ost", y="Nord", z="Hoch") | FRAMES | {"pixel_size": 1},
    ),
    "x and y named, but not z": (
        BARE | {"Spot X (µm)": X, "Spot Y (µm)": Y, "Spot Z (µm)": Z},
        {},
        'columns={"x": ..., "y": ...}',
        named(x="Spot X (µm)", y="Spot Y (µm)"),
    ),
    "a depth": (TIMED | {"Depth": Z}, {}, 'columns={"z": "Depth"}', named(z="Depth")),
    "a depth in planes": (
        TIMED | {"Z plane": STEP},
        {},
        '"Z plane"}, and z_step=',
        named(z="Z plane") | {"z_step": 12},
    ),
    "slices": (TIMED | {"z_slice": STEP}, {}, "z_step=", {"z_step": 12}),
    "z alone in pixels": (TIMED | {"z_px": STEP}, {}, "z_step=", {"z_step": 12}),
    "Manual Tracking": (
        {"Track n°": IDS, "Timepoint (min)": 2 * STEP, "X": 2 * X, "Y": 2 * Y, "Z": STEP, "Distance": -1},
        {},
        "pixel_size=.*z_step=",
        {"pixel_size": 0.5, "z_step": 12},
    ),
}


def assert_steps_are(tracks, step, minutes=2):
    steps = tracks.to_dataframe().groupby(["movie", "track"]).diff().dropna()
    np.testing.assert_allclose(steps, [[minutes, *step]] * 10)


@pytest.mark.parametrize("name", FLAT_CASES | DEEP_CASES)
def test_advice_on_tracks(write, name):
    table, first, advice, followed = (FLAT_CASES | DEEP_CASES)[name]
    path = write(pd.DataFrame(table).to_csv(index=False))
    with pytest.raises(ValueError, match=advice):
        mf.read_tracks(path, **first)
    assert_steps_are(mf.read_tracks(path, **followed), (3, 4, 12) if name in DEEP_CASES else (3, 4))


def test_advice_on_movies_with_different_intervals():
    table = pd.DataFrame(FLAT | {"t_s": STEP * np.repeat([20, 30], 6), "batch": IDS})
    with pytest.raises(ValueError, match=re.escape('columns={"movie": ...}')):
        mf.read_tracks(table)
    assert [60 * movie.frame_interval for movie in mf.read_tracks(table, **named(movie="batch")).movies] == [20, 30]


def test_advice_on_several_sources_leaves_the_others_as_they_are():
    table = pd.DataFrame(TIMED)
    sources = {"a": table[:6], "b": table[6:].drop(columns=["x_um", "y_um"]).assign(x=2 * X[6:], y=2 * Y[6:])}
    with pytest.raises(ValueError, match=r'pixel_size=.*\{"b": \.\.\.\}'):
        mf.read_tracks(sources)
    assert_steps_are(mf.read_tracks(sources, pixel_size={"b": 0.5}), (3, 4))
    sources["b"] = table[6:].assign(z_um=Z[6:])
    with pytest.raises(ValueError, match=re.escape('columns={"z": None}')):
        mf.read_tracks(sources)
    assert_steps_are(mf.read_tracks(sources, **named(z=None)), (3, 4))


# For wells, the right answer is always these cells at 0 and 2 h.
CELLS = np.array([[10.0, 20.0], [30.0, 70.0], [50.0, 40.0], [70.0, 10.0], [90.0, 95.0]])
IMAGE = pd.DataFrame(CELLS, columns=["x_um", "y_um"])
UNITLESS = IMAGE.set_axis(["x", "y"], axis=1)
FIELD = {"field": (100, 100), "cell_diameter": 10}


def twice(image):
    return [{"0 h": image, "2 h": image}]


def series(**columns):
    return pd.concat([IMAGE.assign(**{key: values[n] for key, values in columns.items()}) for n in (0, 1)])


WELL_CASES = {
    "large pixels": (twice(UNITLESS / 4), {}, "pixel_size=.*reach only", {"pixel_size": 4}),
    "small pixels": (twice(UNITLESS * 4), {}, "give pixel_size", {"pixel_size": 0.25}),
    "mm": (twice(UNITLESS / 1000), {}, "pixel_size=1000", {"pixel_size": 1000}),
    "part of a field": (twice(UNITLESS), {"field": (900, 900)}, "1 if", {"field": (900, 900), "pixel_size": 1}),
    "one image in pixels": ([{"0 h": IMAGE, "2 h": UNITLESS / 4}], {}, "pixel_size=", {"pixel_size": 4}),
    "a long table in pixels": (
        series(time_h=[0, 2]).assign(x=lambda rows: rows.pop("x_um") / 4, y=lambda rows: rows.pop("y_um") / 4),
        {},
        "pixel_size=",
        {"pixel_size": 4},
    ),
    "a crowd": (twice(IMAGE), {"cell_diameter": 50}, "smaller cell_diameter", {}),
    "slices": (twice(IMAGE.assign(slice=range(5))), {}, 'columns={"frame": None}', named(frame=None)),
    "tiles": (twice(IMAGE.assign(site=range(5))), {}, 'columns={"well": None}', named(well=None)),
    "foreign headings": (twice(IMAGE.set_axis(["u", "v"], axis=1)), {}, '"x": ..., "y": ...', named(x="u", y="v")),
    "frames": (series(frame=[1, 2]), {}, "frame_interval=", {"frame_interval": "2 h"}),
    "no unit of time": (series(time=[0, 120]), {}, "time_unit=", {"time_unit": "min"}),
    "a time, not frames": (
        series(time=[0, 1 / 12]),
        {"frame_interval": "2 h"},
        "Leave out frame_interval, and give time_unit",
        {"time_unit": "d"},
    ),
    "wrong frames": (series(time_h=[0, 2], frame=[2, 1]), {}, 'columns={"frame": None}', named(frame=None)),
    "a time with no image": (series(time_h=[0, 2]), {"times": ["0 h", "9 h"]}, "0 to 2 h", {"times": ["0 h", "2 h"]}),
}


@pytest.mark.parametrize("name", WELL_CASES)
def test_advice_on_wells(name):
    wells, first, advice, followed = WELL_CASES[name]
    with pytest.raises(ValueError, match=advice):
        mf.read_assay(wells, **FIELD | first)
    (well,) = mf.read_assay(wells, **FIELD | followed).wells
    assert [image.time for image in well.snapshots] == pytest.approx([0, 2])
    np.testing.assert_allclose([image[1:] for image in well.snapshots], [CELLS.T] * 2)


def test_advice_on_pooled_wells():
    table = pd.concat([series(time_h=[0, end], frame=[0, 1]).assign(dish=end) for end in (2, 3)])
    with pytest.raises(ValueError, match=re.escape('columns={"well": ...}')):
        mf.read_assay(table, **FIELD)
    wells = mf.read_assay(table, **FIELD, **named(well="dish")).wells
    assert [(well.final.time, len(well.final.x)) for well in wells] == [(2, 5), (3, 5)]


@pytest.mark.parametrize(
    ("table", "first", "advice", "followed"),
    [
        (FLAT | {"frame": STEP + 7}, FRAMES, "first_frame=", FRAMES | {"first_frame": 7}),
        (FLAT | {"time": 2 * STEP}, {"time_unit": "h"}, "Check .*time_unit", {"time_unit": "min"}),
        (TIMED | {"file": IDS}, {}, 'columns={"well": None}', named(well=None)),
        (TIMED | {"frame": LATE}, {}, 'columns={"frame": None}', named(frame=None)),
        (BARE | {"x": X / 4, "y": Y / 4}, {}, "pixel_size=", {"pixel_size": 4}),
    ],
)
def test_advice_on_the_tracks_of_a_well(table, first, advice, followed):
    options = FIELD | {"tracks": [pd.DataFrame(table)]}
    with pytest.raises(ValueError, match=advice):
        mf.read_assay(twice(IMAGE), **options, **first)
    (well,) = mf.read_assay(twice(IMAGE), **options, **followed).wells
    np.testing.assert_allclose(well.tracks, [IDS - 1, STEP / 30, X, Y])
    np.testing.assert_allclose(well.final[1:], CELLS.T)
