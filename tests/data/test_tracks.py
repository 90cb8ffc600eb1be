"""Selecting, filtering, steadying, printing and exporting tracks."""

import csv
import errno

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from motilefit.data.labels.numbering import Numbering
from motilefit.data.movie import Movie
from motilefit.data.tracks import Tracks
from motilefit.io.track_reader import read_tracks

TABLE = pd.DataFrame(
    {
        "movie": list("aaaaaabb"),
        "track": [5, 5, 8, 8, 8, 9, 5, 5],
        "frame": [1, 2, 3, 4, 6, 1, 1, 2],
        "x": [0, 3, 10, 20, 40, 7, 1, 1],
        "y": [0, 4, 0, 0, 0, 7, 1, 1],
    }
)
NO_TRACKS = Movie(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0), np.empty((0, 2)), 0.5)


@pytest.fixture
def tracks():
    return read_tracks(TABLE, frame_interval="2 min", pixel_size=1)


def walks(seed, cells=8, frames=12, drift=(0, 0, 0)):
    rng = np.random.default_rng(seed)
    track, frame = np.divmod(np.arange(cells * frames), frames)
    position = rng.normal(size=(cells, frames, 3)).cumsum(axis=1).reshape(-1, 3) + np.outer(frame**2, drift)
    return Tracks((Movie(track, frame, frame / 2, position, 0.5),), ("simulated",))


def test_the_account(tracks):
    assert str(tracks.filter(min_points=2)).splitlines() == [
        "Tracks in 2D: 2 movies, 3 tracks, 7 points",
        "  a: 2 tracks, 5 points in 40 × 4 µm; 6 frames 2 min apart; median speed 5 µm/min; 1 gap",
        "  b: 1 track, 2 points in 0 × 0 µm; 2 frames 2 min apart; median speed 0 µm/min; 0 gaps",
        "  Dropped: 1 track with fewer than 2 points",
    ]


def test_a_filter_records_its_threshold_and_leaves_ids_and_times_as_they_were(tracks):
    far = tracks.filter(min_displacement=6)
    assert (far.min_displacement, far.dropped) == (6, {"tracks with a net displacement under 6 µm": 3})
    assert far.filter(min_displacement=1).min_displacement == 6
    assert [values.tolist() for values in far.movies[0][:3]] == [[0, 0, 0], [0, 1, 3], [0, 2, 6]]
    assert far.to_dataframe()[["track", "time_min"]].to_numpy().tolist() == [[8, 4], [8, 6], [8, 10]]
    assert "b: no tracks" in str(far)
    assert len(tracks.filter(min_displacement=5).numbering[0].ids) == 2


def test_selection(tracks):
    assert tracks.select(movies=[1, "a"]).names == ("b", "a")
    assert tracks.select(tracks=5).to_dataframe()["movie"].tolist() == list("aabb")
    window = tracks.select(movies="a", start="2 min", end="6 min")
    assert window.to_dataframe()["x"].tolist() == [3, 10, 20]
    assert window.dropped == {"movies not selected": 1, "points outside 2 to 6 min": 3}
    assert tracks.filter(min_displacement=5).select(start="2 min").numbering[0].ids.tolist() == [8]


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("filter", {"min_displacement": 31}, "removes all 4 tracks: the most that any has is 30"),
        ("filter", {"min_points": 4}, "min_points=4 removes all"),
        ("filter", {"min_displacement": -1}, "at least 0"),
        ("select", {"movies": "c"}, "no movie 'c'"),
        ("select", {"movies": []}, "empty"),
        ("select", {"tracks": [5, 6]}, r"no track \['6'\]"),
        ("select", {"start": "1 h"}, "within 0 to 10 min"),
        ("remove_drift", {}, "min_cells=5"),
        ("to_napari", {}, "movie="),
    ],
)
def test_a_choice_that_leaves_nothing_is_an_error(tracks, method, options, message):
    with pytest.raises(ValueError, match=message):
        getattr(tracks, method)(**options)


@given(seed=st.integers(0, 99), drift=st.tuples(*[st.floats(-3, 3)] * 3))
def test_any_shared_motion_is_removed(seed, drift):
    still, moved = (walks(seed, drift=own).remove_drift().movies[0].position for own in ((0, 0, 0), drift))
    np.testing.assert_allclose(moved, still, atol=1e-9)


@pytest.mark.filterwarnings("ignore:::trackpy")
def test_drift_is_trackpys():
    import trackpy

    table = walks(1, drift=(1, 2, 0)).to_trackpy().drop(index=[5, 30])
    drift = trackpy.compute_drift(table, pos_columns=list("xyz")).reindex(table["frame"], fill_value=0)
    steadied = read_tracks(table, frame_interval="1 s", pixel_size=1).remove_drift()
    np.testing.assert_allclose(steadied.movies[0].position, table[list("xyz")].to_numpy() - drift.to_numpy(), atol=1e-9)


def test_a_cell_that_is_alone_keeps_its_own_motion():
    crowd = pd.DataFrame({"track": np.repeat(range(5), 2), "frame": [0, 1] * 5, "x": [0, 2] * 5, "y": 0})
    alone = pd.DataFrame({"track": 9, "frame": [1, 2, 3], "x": [0, 7, 4], "y": 0})
    steadied = read_tracks(pd.concat([crowd, alone]), frame_interval="1 s", pixel_size=1).remove_drift()
    assert np.diff(steadied.movies[0].position[-3:, 0]) == pytest.approx([5, -5])


def test_simulated_movies_with_no_tracks_print_and_export(tmp_path):
    empty = Tracks((NO_TRACKS,), ("a",))
    assert "0 tracks" in str(empty)
    assert (empty.to_dataframe().shape, empty.to_trackpy().shape, empty.to_napari().shape) == ((0, 5), (0, 4), (0, 4))
    empty.to_csv(tmp_path / "empty.csv")
    assert (tmp_path / "empty.csv").read_text("utf-8-sig").split() == ["movie,track,frame,time_min,x_um,y_um"]


def test_layouts_keep_each_points_values_together(tracks):
    shuffled = read_tracks(TABLE.sample(frac=1, random_state=1), frame_interval="2 min", pixel_size=1)
    rows = TABLE[TABLE["movie"] == "a"]
    np.testing.assert_array_equal(shuffled.to_napari("a"), rows[["track", "frame", "y", "x"]])
    np.testing.assert_array_equal(shuffled.to_trackpy(0)[["particle", "frame", "x", "y"]], rows.iloc[:, 1:])
    np.testing.assert_array_equal(walks(1).to_napari()[:, 2:], walks(1).movies[0].position[:, ::-1])


@given(seed=st.integers(0, 99))
def test_csv_and_dataframe_read_back(tmp_path_factory, seed):
    path, simulated = tmp_path_factory.mktemp("files") / "cells.csv", walks(seed)
    simulated.to_csv(path)
    for source in (path, simulated.to_dataframe()):
        pd.testing.assert_frame_equal(read_tracks(source).to_dataframe(), simulated.to_dataframe(), rtol=1e-12)


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-A1", "@SUM(A1)", "'=1+1"])
def test_a_name_that_looks_like_a_formula_stays_text(tracks, tmp_path, name):
    named = Tracks(tracks.movies[1:], (name,), numbering=(tracks.numbering[1]._replace(ids=np.array([name])),))
    named.to_csv(tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert {tuple(row[:2]) for row in list(csv.reader(file))[1:]} == {(f"'{name}",) * 2}
    assert read_tracks(tmp_path / "out.csv").to_dataframe().iloc[0, :2].tolist() == [name, name]


NAMES = st.text("ab1 0.,;|#'\"=-+@\t\r\né", min_size=1, max_size=5) | st.sampled_from(
    ["NA", "None", "nan", "Total", "x"]
)


@settings(max_examples=50)
@given(names=st.lists(NAMES, min_size=1, max_size=3, unique=True))
def test_any_names_of_movies_read_back_and_none_is_a_formula(tmp_path_factory, names):
    path, movie = tmp_path_factory.mktemp("files") / "out.csv", walks(1, cells=2, frames=3).movies[0]
    Tracks((movie,) * len(names), tuple(names)).to_csv(path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert not any(row[0].lstrip().startswith(tuple("=+-@")) for row in csv.reader(file))
    read = read_tracks(path)
    assert sorted(read.names) == sorted(names)
    assert [len(own.track) for own in read.movies] == [6] * len(names)


def test_a_full_disk_leaves_the_earlier_export(tracks, tmp_path, monkeypatch):
    def fill_the_disk(table, path, **options):
        path.write_text("movie,tr")
        raise OSError(errno.ENOSPC, "No space left on device")

    tracks.to_csv(path := tmp_path / "out.csv")
    earlier = path.read_bytes()
    monkeypatch.setattr(pd.DataFrame, "to_csv", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        tracks.to_csv(path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (earlier, [path])


def test_where_movies_are_named_by_numbers_a_number_is_a_name():
    numbered = Tracks(walks(1).movies * 3, ("1", "2", "03"))
    assert numbered.select(movies=[1, 2]).names == ("1", "2")
    assert numbered.select(movies=np.array([3])).names == ("03",)
    with pytest.raises(ValueError, match="no movie 0"):
        numbered.select(movies=0)


@settings(max_examples=50)
@given(ids=st.lists(NAMES, min_size=2, max_size=2, unique=True))
def test_any_names_of_tracks_read_back(tmp_path_factory, ids):
    path, movies = tmp_path_factory.mktemp("files") / "out.csv", walks(1, cells=2, frames=3).movies
    Tracks(movies, ("a",), numbering=(Numbering(np.array(ids, object)),)).to_csv(path)
    assert sorted(map(str, read_tracks(path).numbering[0].ids)) == sorted(ids)
