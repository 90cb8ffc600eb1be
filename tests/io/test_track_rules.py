"""Movies, ids, clocks, gaps and repeated rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motilefit.io.track_reader import read_tracks

MINUTE = {"frame_interval": "1 min"}
TRACKMATE = "TRACK_ID,POSITION_X,POSITION_Y,POSITION_T,FRAME\n,(µm),(µm),(min),\n"


def rows(**columns):
    return pd.DataFrame({"track": 1} | columns).assign(x_um=lambda table: np.arange(len(table)), y_um=0.0)


def test_equal_ids_in_two_files_are_different_cells_and_each_has_its_interval(write):
    paths = [write("track,frame,x_um,y_um\n1,0,0,0\n1,1,3,4\n", "Position.csv") for _ in range(2)]
    tracks = read_tracks(paths, frame_interval=["30 s", "2 min"])
    assert [movie.time.tolist() for movie in tracks.movies] == [[0, 0.5], [0, 2]]
    assert tracks.names == tuple(f"{path.parent.name}/Position" for path in paths)
    assert len(set(read_tracks(paths[:1] * 2, **MINUTE).names)) == 2
    with pytest.raises(ValueError, match="3 values, but there are 2"):
        read_tracks(paths, frame_interval=["1 s"] * 3)
    with pytest.raises(ValueError, match="source is empty"):
        read_tracks(paths[0].parent.glob("*.xml"))


def test_columns_name_movies_and_options_go_by_those_names():
    table = rows(condition=list("aaaabbbb"), replicate=[10, 10, 9, 9] * 2, frame=[0, 1] * 4)
    intervals = {"a 9": "1 min", "a 10": "2 min", "b 9": "3 min", "b 10": "4 min"}
    tracks = read_tracks(table, frame_interval=intervals)
    assert tracks.names == tuple(intervals)
    assert tracks.design()["frame intervals (min)"] == pytest.approx([1, 2, 3, 4])
    with pytest.raises(ValueError, match=r"names \['c'\]"):
        read_tracks(table, frame_interval={"c": "1 s"})


@pytest.mark.parametrize("heading", ["mouse", "Animal ID", "donor", "Patient"])
def test_each_animal_or_donor_is_a_movie(heading):
    table = rows(track=[1, 1, 2, 2], frame=[0, 1, 0, 1], **{heading: list("aabb")})
    assert read_tracks(table, **MINUTE).names == ("a", "b")


def test_a_hash_starts_a_name_or_a_comment(write):
    text = "movie,track,time_min,x,y\n# 1,1,0,0,0\n# checked twice\n# 1,1,1,3,4\nb,1,0,0,0\nb,1,1,3,4\n"
    assert read_tracks(write(text)).to_dataframe()["movie"].tolist() == ["# 1", "# 1", "b", "b"]
    tracks = read_tracks(write("track,time_min,x,y\n1,0,0,0\n1,1,3,4\n# 1,2,900,900\n1,3,9,12\n"))
    assert (tracks.movies[0].frame.tolist(), tracks.dropped) == ([0, 1, 3], {"rows commented out with #": 1})


def test_copies_of_a_column_must_agree_to_the_last_row():
    table = rows(frame=np.arange(500))
    with pytest.raises(ValueError, match="more than one column that could be x"):
        read_tracks(table.assign(X_UM=np.r_[:499, 0]), **MINUTE)


def test_2d_and_3d_do_not_mix_unless_z_is_left_out():
    both = [rows(frame=[0, 1], z=[1, 2]), rows(frame=[0, 1])]
    with pytest.raises(ValueError, match="movie 1 is in 3D, but movie 2 is in 2D"):
        read_tracks(both, **MINUTE)
    assert read_tracks(both, columns={"z": None}, **MINUTE).dimensions == 2


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["2.0", "10.0"], [2, 10]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["007", "7"], ["007", "7"]),
        (["cell 2", "cell 10"], ["cell 2", "cell 10"]),
        (["#1", "#2"], ["#1", "#2"]),
        (["9007199254740992", "9007199254740993"], [2**53, 2**53 + 1]),
    ],
)
def test_ids_survive(write, written, read):
    text = "track,frame,x_um,y_um\n" + "".join(f"{id},{frame},{frame},1\n" for id in written[::-1] for frame in (0, 1))
    assert read_tracks(write(text), **MINUTE).to_dataframe()["track"].unique().tolist() == read


def test_a_footer_leaves_ids_as_numbers(write):
    tracks = read_tracks(write("track,frame,x_um,y_um\n7,0,1,1\n7,1,2,2\nChecked by eye\n"), **MINUTE)
    assert (tracks.numbering[0].ids.tolist(), tracks.dropped) == ([7], {"rows with no position": 1})


def test_ids_that_stop_being_whole_numbers_far_down_stay_apart(write):
    ids = [*range(1, 200), "1.1", "1.10"]
    text = "track,frame,x_um,y_um\n" + "".join(f"{id},{frame},{frame},1\n" for id in ids for frame in (0, 1))
    assert len(read_tracks(write(text), **MINUTE).numbering[0].ids) == len(ids)


@given(
    seen=st.lists(st.sets(st.integers(0, 40), min_size=1, max_size=6), max_size=3),
    jitter=st.floats(0, 0.1),
    own_times=st.booleans(),
    seed=st.integers(0, 99),
)
def test_gaps_stay_gaps_and_jitter_is_none(seen, jitter, own_times, seed):
    """`own_times` is for a microscope that records when it imaged each cell's slice."""
    rng, frames = np.random.default_rng(seed), [range(41), *map(sorted, seen)]
    frame, track = np.concatenate(frames), np.repeat(range(len(frames)), list(map(len, frames)))
    noise = rng.uniform(-jitter, jitter, len(frame))
    time = 28 * (frame + (noise if own_times else noise[frame]))
    (movie,) = read_tracks(rows(track=track, t_s=time).sample(frac=1, random_state=seed)).movies
    np.testing.assert_array_equal(movie.frame, frame)
    np.testing.assert_allclose(movie.time, (time - time.min()) / 60)
    assert movie.frame_interval == pytest.approx(28 / 60, rel=0.1)


def test_a_clock_that_wanders_keeps_tracks_in_step():
    clock = np.cumsum(np.r_[np.full(60, 27.0), np.full(40, 31.0)])
    (movie,) = read_tracks(rows(track=[1] * 100 + [2] * 5, t_s=np.r_[clock, clock[-5:]])).movies
    assert movie.frame.tolist() == [*range(100), *range(95, 100)]


def test_frames_that_start_again_with_each_track_give_way_to_times():
    (movie,) = read_tracks(rows(track=[1, 1, 2, 2], frame=[0, 1, 0, 1], t_min=[0, 2, 10, 12])).movies
    assert movie.frame.tolist() == [0, 1, 5, 6]


def test_tracking_every_fifth_frame_leaves_no_gaps():
    tracks = read_tracks(rows(frame=[1, 6, 11, 21]), **MINUTE)
    assert (tracks.movies[0].frame.tolist(), tracks.movies[0].frame_interval) == ([0, 1, 2, 4], pytest.approx(5))
    assert tracks.to_napari()[:, 1].tolist() == [1, 6, 11, 21]


def test_every_dropped_row_is_counted(write):
    body = "1,0,0,0,0\n1,1,0,1,1\n1,1,0,1,1\n1,,0,2,2\n1,3,0,3,3\nNone,5,5,0,0\n,6,6,0,0\n-1,7,7,0,0\n"
    tracks = read_tracks(write(TRACKMATE + body + "Total,22,18,8,8\n"))
    assert tracks.movies[0].frame.tolist() == [0, 1, 3]
    lost = ["1 row of totals or means", "1 row with no position", "3 spots in no track", "1 row repeated exactly"]
    assert str(tracks).splitlines()[2:] == [f"  Dropped: {line}" for line in lost]


@pytest.mark.parametrize("header", [TRACKMATE, "track,x_um,y_um,t_min,frame\n"])
def test_daughters_with_one_id_are_left_out_and_not_joined_up(write, header):
    body = "1,0,0,0,0\n1,1,0,1,1\n1,2,9,2,2\n1,2,-9,2,2\n1,3,9,3,3\n1,3,-9,3,3\n1,4,9,4,4\n"
    tracks = read_tracks(write(header + body))
    assert tracks.movies[0].position.tolist() == [[0, 0], [1, 0]]
    assert "Dropped: 5 points after a division" in str(tracks)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (rows(frame=[0, 1, 1, 2]), MINUTE, "row 1: track 1 is in two places at frame 1, which is repeated in row 2"),
        (rows(frame=[0, 0, 1, 1]), MINUTE, "two places.*pools movies"),
        (rows(track=np.repeat([1, 2, 3], 5), frame=[0, 1, 2, 1, 2] * 3), MINUTE, "two places"),
        (rows(frame=[0, 1]).drop(columns="track"), MINUTE, "holds no tracks"),
        (rows(track=[1, 2, 3], frame=[0, 1, 2]), MINUTE, "no track has two points"),
        (rows(cell="T", id=1, frame=[0, 1]).drop(columns="track"), MINUTE, "more than one column that could be track"),
        (rows(frame=[0, 1], z_slice=[3, 4]), MINUTE, "z_step"),
        (rows(frame=[0]), MINUTE, "no track has two points"),
        (rows(area=[1, 2]), MINUTE, "no column for time"),
        (rows(frame=[0, 0.5]), MINUTE, "row 1.*does not count frames"),
        (rows(frame=[0, 1, 3e9]), MINUTE, "row 2 is 3,000,000,000 frames after"),
        (rows(time=[0, 24, 48]), {"frame_interval": "24 s"}, "rises by 24.*time_unit"),
        (rows(time=[0, 1, 2]), {}, "ambiguous"),
        (rows(frame=[0, 1, 2], t_h=[0, 0, 0.1]), {}, "'frame' advances, but 't_h' does not"),
        (rows(track=[1] * 6 + [2] * 6, t_s=np.outer([20, 30], range(6)).ravel()), {}, "30 s apart, but others are 20"),
        (rows(frame=[0, 1]), {"frame_interval": 24}, "with a unit"),
        (rows(frame=[0, 1]), {"columns": {"speed": "v"}}, "keys must be among"),
        (rows(frame=[0, 1]), {"columns": {"x": "u"}}, "no column 'u'"),
        (rows(frame=[0, 1]), {"sheet": "a"}, "only a workbook"),
    ],
)
def test_what_is_unclear_is_refused(table, options, message):
    with pytest.raises(ValueError, match=message):
        read_tracks(table, **options)


def test_very_short_tracks_and_cells_that_never_move_are_read_exactly():
    """A step of 1e-16, left by rounding, would have a direction."""
    table = pd.DataFrame({"track": [1, 1, 2], "frame": [0, 1, 0], "x": [0.1, 0.1, 5], "y": 0.7})
    tracks = read_tracks(table, pixel_size=0.3, **MINUTE)
    assert "2 tracks, 3 points" in str(tracks)
    assert "median speed 0 µm/min" in str(tracks)
