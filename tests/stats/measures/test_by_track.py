import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.smooth_cells import movie, read

import motilefit as mf

#: Our columns, celltrackR's functions, and the factors from our units to its own.
CELLTRACKR = {
    "path_length": ("trackLength", 1),
    "duration": ("duration", 60),
    "speed": ("speed", 1 / 60),
    "displacement": ("displacement", 1),
    "max_displacement": ("maxDisplacement", 1),
    "displacement_ratio": ("displacementRatio", 1),
    "outreach_ratio": ("outreachRatio", 1),
    "meandering": ("straightness", 1),
    "asphericity": ("asphericity", 1),
}


def hook():
    """3 µm along x, a pause, 4 µm along y and 3 µm back along x, a minute apart."""
    points = {"time_min": range(5), "x_um": [0, 3, 3, 3, 0], "y_um": [0, 0, 0, 4, 4]}
    return mf.read_tracks(pd.DataFrame(points).assign(track="a7", movie="day 1"))


def test_a_track_worked_out_by_hand():
    row = mf.motility_profile(hook(), direction=(0, 2)).by_track.loc["day 1", "a7"]
    expected = {"points": 5, "speed": 2.5, "arrest_coefficient": 0.25, "turn_angle": 90, "path_length": 10}
    expected |= {"displacement": 4, "max_displacement": 5, "displacement_ratio": 0.8, "outreach_ratio": 0.5}
    expected |= {"displacement_x": 0, "displacement_y": 4, "forward_migration_index": 0.4}
    assert row[list(expected)].to_dict() == pytest.approx(expected)
    other = mf.motility_profile(hook(), direction=(1, 0), arrest_speed=3.5).by_track.iloc[0]
    assert other[["sideways_migration_index", "arrest_coefficient"]].tolist() == pytest.approx([0.4, 0.75])
    towards = mf.motility_profile(hook(), towards={"day 1": (3, 4)}).by_track
    assert towards["forward_migration_index"].tolist() == pytest.approx([(5 - 3) / 10])


@given(st.integers(0, 1000), st.sampled_from([2, 3]))
def test_shapes_and_cosines_equal_their_definitions_despite_gaps(seed, dimensions):
    random = np.random.default_rng(seed)
    table = movie(random, cells=3, frames=20, drift=(0,) * dimensions).drop(index=[4, 25, 26])
    profile, cosines, asphericities = mf.motility_profile(read(table)), {}, []
    for _, track in table.groupby("track"):
        places = track.set_index((2 * track["time_min"]).astype(int)).filter(like="_um")
        spreads = np.linalg.eigvalsh(places.cov())
        asphericities.append(np.var(spreads, ddof=1) / dimensions / spreads.mean() ** 2)
        steps = places.reindex(range(20)).diff().to_numpy()
        headings = steps / np.linalg.norm(steps, axis=1, keepdims=True)
        for lag in range(1, 6):
            cosines.setdefault(lag / 2, []).extend((headings[lag:] * headings[:-lag]).sum(axis=1))
    np.testing.assert_allclose(profile.by_track["asphericity"], asphericities)
    assert profile.direction_autocorrelation.to_dict() == pytest.approx({k: np.nanmean(v) for k, v in cosines.items()})


@pytest.mark.parametrize("data", ["TCellsRaw_3D", "TCellsRaw_3D_gapless"])
def test_the_measures_equal_celltrackrs(shared, data):
    theirs = pd.read_csv(shared / "data/groups/celltrackr_values.tsv", sep="\t").query("data == @data")
    theirs = theirs.set_index(["measure", "at"])["value"].to_dict()
    points = pd.read_csv(shared / "data/tracks/lymph_node_t_cells.csv")
    if gapless := data.endswith("gapless"):
        points = points.groupby("track").filter(lambda track: track["t_s"].diff().max() == 24)
    profile = mf.motility_profile(mf.read_tracks(points))
    by_track = profile.by_track.droplevel("movie")
    for column, (name, factor) in (
        CELLTRACKR | ({"turn_angle": ("meanTurningAngle", np.pi / 180)} if gapless else {})
    ).items():
        ours = factor * by_track[column]
        expected = [theirs[name, at] for at in ("mean over tracks", "median over tracks", "track 1")]
        assert [ours.mean(), ours.median(), ours.loc[1]] == pytest.approx(expected, rel=1e-6), name
    if gapless:  # celltrackR counts lags in rows
        cosines = [theirs["overallNormDot", f"i={lag + 1}"] for lag in range(1, 11)]
        np.testing.assert_allclose(profile.direction_autocorrelation, cosines, rtol=1e-6)
        assert profile.by_movie["speed"].item() / 60 == pytest.approx(theirs["step speed", "mean over steps"])


@pytest.mark.parametrize("ids", [lambda track: 5 * track + 3, lambda track: "=é" + track.astype(str)])
@pytest.mark.parametrize("cue", [{}, {"towards": {"m0": (1, 2), "m1": (3, 4)}}, {"direction": (1, 1)}])
def test_ids_and_options_survive_the_filter_and_a_file(tmp_path, ids, cue):
    tables = [movie(np.random.default_rng(seed), cells=12, frames=10) for seed in (1, 2)]
    tracks = read(*(table.assign(track=ids(table["track"])) for table in tables))
    profile = mf.motility_profile(tracks, min_displacement=12, arrest_speed=4, **cue)
    ends = tracks.to_dataframe().groupby(["movie", "track"], observed=True)[["x", "y"]]
    net = np.hypot(*(ends.last() - ends.first()).T.to_numpy())
    assert 0 < profile.dropped < 20
    expected = {key: value for key, value in zip(ends.first().index, net, strict=True) if value >= 12}
    assert profile.by_track["displacement"].to_dict() == pytest.approx(expected)
    mf.save(profile, tmp_path / "profile.nc")
    loaded = mf.load(tmp_path / "profile.nc")
    for table in (lambda one: one.by_track, lambda one: one.by_movie, mf.summary):
        pd.testing.assert_frame_equal(table(loaded), table(profile))


def test_a_movies_row_is_what_it_gives_alone():
    random = np.random.default_rng(1)
    tracks = read(movie(random), movie(random, interval=1, motility=5, drift=(2, 0)))
    row = mf.motility_profile(tracks, direction=(1, 0)).by_movie.loc["m1"]
    alone = mf.motility_profile(tracks.select(movies="m1"), direction=(1, 0))
    estimates = mf.summary(alone).set_index("quantity")["estimate"].drop("msd_slope")
    assert row[estimates.index].tolist() == pytest.approx(estimates.tolist())
    assert row[["rayleigh_p", "hotelling_p", "forward_p"]].tolist() == alone.direction_tests["p_value"].tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"direction": (0, 0)}, "no length"),
        ({"direction": "x"}, "finite numbers"),
        ({"direction": 90}, "finite numbers"),
        ({"towards": (1, 2, 3)}, r"\(x, y\), or a dict"),
        ({"towards": (1, np.nan)}, "finite numbers"),
        ({"towards": {"day 2": (1, 2)}}, "no entry for the movies"),
        ({"towards": (1, 2), "direction": (1, 0)}, "Both"),
        ({"arrest_speed": -1}, "above 0"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        mf.motility_profile(hook(), **options)
