"""Real exports against the answers that come with them."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import motilefit as mf
from motilefit.data.motion.steps import Steps
from motilefit.io.tables.track_filters import track_features
from motilefit.io.track_reader import read_tracks

#: The seconds between frames of the files that give no interval but whose answer is in real time.
SECONDS = {"behav3d": 120.3, "biro": 20, "listeria": 0.1, "faketracks_v8": 1, "wm983c/tracks": 48 * 3600 / 109}
#: The files that are in µm but do not say so, or that claim pixels of exactly 1 µm.
NO_SCALE = "wm983c/tracks|celltrackr|faketracks"
ENDS = ["SPOT_SOURCE_ID", "SPOT_TARGET_ID"]
MINUTES_IN = {"frame": 1, "min": 1, "s": 1 / 60, "second": 1 / 60, "h": 60}


@pytest.fixture
def answers(shared):
    return pd.read_csv(shared / "data/files.tsv", sep="\t")


def read(shared, answer):
    length, time = answer.speed_unit.split("/")
    seconds = next((value for name, value in SECONDS.items() if name in answer.file), 60 * (time == "frame"))
    options = {"frame_interval": f"{seconds} s"} if seconds else {}
    options |= {"pixel_size": 1} if length == "px" or re.search(NO_SCALE, answer.file) else {}
    options |= {"sheet": answer.format.split()[-1]} if ", sheet " in answer.format else {}
    return read_tracks(shared / "data" / answer.file, **options)


def test_every_file_of_tracks(shared, answers):
    for answer in answers[answers["n_tracks"].notna()].itertuples():
        if re.search("Speed.csv|embryos", answer.file):
            with pytest.raises(ValueError, match="holds no positions"):
                read_tracks(shared / "data" / answer.file)
            continue
        tracks = read(shared, answer)
        steps = [Steps.of(movie) for movie in tracks.movies]
        speed = np.concatenate([own.speed for own in steps]) * MINUTES_IN[answer.speed_unit.split("/")[1]]
        lost = {
            word: sum(n for why, n in tracks.dropped.items() if why.startswith(word))
            for word in ("links", "points", "tracks that have")
        }
        cut = lost["links"] or lost["points"]
        ids = [{str(id).split("_")[0] if cut else id for id in labels.ids} for labels in tracks.numbering]
        assert tracks.dimensions == answer.dims, answer.file
        assert sum(map(len, ids)) + lost["tracks that have"] == answer.n_tracks, answer.file
        assert len(tracks.to_dataframe()) + lost["points"] == answer.n_spots, answer.file
        assert sum((own.frames > 1).sum() for own in steps) == answer.gap_steps, answer.file
        if not lost["points"]:
            assert len(speed) + lost["links"] == answer.n_steps, answer.file
        if not cut:
            assert speed.mean() == pytest.approx(answer.mean_step_speed, rel=2e-5), answer.file
            assert (speed == 0).sum() == answer.zero_steps, answer.file


def test_speeds_in_lineages_are_trackmates_own(shared):
    """TrackMate stores the speed of every link, which is an answer that owes nothing to our reader."""
    import geff

    path = shared / "data/exports/trackmate_xml/model_celegans_3d.xml"
    edges = pd.read_xml(path, xpath=".//Edge", parser="etree")
    ours = Steps.of(read_tracks(path).movies[0]).speed
    np.testing.assert_allclose(np.sort(ours), np.sort(edges.drop_duplicates("SPOT_SOURCE_ID", keep=False)["SPEED"]))
    path = shared / "data/exports/geff/ecoli.geff"
    graph, _ = geff.read(path, node_props=[], edge_props=["SPEED"], backend="networkx")
    theirs = [speed for mother, _, speed in graph.edges(data="SPEED") if graph.out_degree(mother) == 1]
    np.testing.assert_allclose(np.sort(Steps.of(read_tracks(path).movies[0]).speed), np.sort(theirs))


@pytest.mark.filterwarnings("ignore")  # the converter's, about the file's units
def test_a_store_made_from_trackmates_file_gives_the_same_tracks(shared, tmp_path):
    from geff.convert import from_trackmate_xml_to_geff

    paths = shared / "data/exports/trackmate_xml/model_faketracks_v8.xml", tmp_path / "converted.geff"
    from_trackmate_xml_to_geff(*paths)
    original, converted = (read_tracks({"a": path}, pixel_size=1, frame_interval="1 s") for path in paths)
    pd.testing.assert_frame_equal(converted.to_dataframe(), original.to_dataframe())
    assert converted.dropped == original.dropped


@pytest.mark.parametrize("name", ["model_faketracks_v8", "model_celegans_3d"])
def test_the_features_that_filters_use_are_trackmates_own(shared, name):
    path = shared / f"data/exports/trackmate_xml/{name}.xml"
    spots, edges, theirs = (pd.read_xml(path, xpath=f".//{tag}", parser="etree") for tag in ("Spot", "Edge", "Track"))
    track_of = {
        int(edge.get(end)): int(track.get("TRACK_ID"))
        for track in ElementTree.parse(path).iter("Track")
        for edge in track
        for end in ENDS
    }
    ours = track_features(spots.assign(TRACK_ID=spots["ID"].map(track_of)).set_index("ID"), edges[ENDS].to_numpy())
    theirs = theirs.set_index("TRACK_ID", drop=False).loc[ours.index, ours.columns]
    same = pd.DataFrame(np.isclose(ours, theirs, rtol=1e-6, equal_nan=True), ours.index, ours.columns)
    # After a split, TrackMate takes any one of the daughters as the track's end.
    assert same[theirs["NUMBER_SPLITS"] == 0].all(axis=None)
    assert same.drop(columns=same.filter(regex="DISPLACEMENT|CONFINEMENT|LINE")).all(axis=None)


def test_every_file_of_positions(shared):
    folder, options = shared / "data/exports/positions", {"field": (9000, 9000), "cell_diameter": 20, "pixel_size": 1}
    counts = {"cellcounter_one_type.xml": 65, "cellcounter_two_types.xml": 827, "imagej_results_semicolon.csv": 388}
    for name, count in counts.items():
        assay = mf.read_assay([dict.fromkeys(["0 h", "1 h"], folder / name)], **options)
        assert len(assay.wells[0].final.x) == count
    assert assay.dropped == {"rows with no position": 2 * 3}
    assay = mf.read_assay(folder / "cellprofiler_nuclei.tsv", time_unit="h", **options)
    assert [(image.time, len(image.x)) for image in assay.wells[0].snapshots] == [(1, 7), (70, 5)]


def test_every_image_of_a_well_is_in_microns(shared, answers):
    for answer in answers[answers["file"].str.contains(r"assays/.*_\d+h\.csv")].itertuples():
        field = tuple(map(float, re.findall(r"\d{4}\.?\d*", answer.units)))
        images = dict.fromkeys(["0 h", "1 h"], shared / "data" / answer.file)
        assert len(mf.read_assay([images], field=field, cell_diameter=20).wells[0].final.x) == answer.n_spots


def test_simulator_output(shared):
    paths = sorted((shared / "data/tracks/read2016_simulated").glob("*.csv"))
    tracks = read_tracks(paths, frame_interval="30 s")
    assert [len(movie.track) for movie in tracks.movies] == [len(pd.read_csv(path)) for path in paths]
