"""Real exports against the answers that come with them."""

import re

import numpy as np
import pandas as pd
import pytest

import motilefit as mf
from motilefit.data.steps import Steps
from motilefit.io.track_reader import read_tracks

#: The seconds between frames of the files that give no interval but whose answer is in real time.
SECONDS = {"behav3d": 120.3, "biro": 20, "listeria": 0.1, "faketracks_v8": 1, "wm983c/tracks": 48 * 3600 / 109}
MINUTES_IN = {"frame": 1, "min": 1, "s": 1 / 60, "second": 1 / 60, "h": 60}


@pytest.fixture
def answers(shared):
    return pd.read_csv(shared / "data/files.tsv", sep="\t")


def read(shared, answer):
    length, time = answer.speed_unit.split("/")
    seconds = next((value for name, value in SECONDS.items() if name in answer.file), 60 * (time == "frame"))
    options = {"frame_interval": f"{seconds} s"} if seconds else {}
    options |= {"pixel_size": 1} if length == "px" or "faketracks" in answer.file else {}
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
        ids = [{str(id).split("_")[0] if cut else id for id in labels.ids} for labels in tracks.labels]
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


def test_every_file_of_positions(shared):
    folder, options = shared / "data/exports/positions", {"field": (9000, 9000), "cell_diameter": 20, "pixel_size": 1}
    counts = {"cellcounter_one_type.xml": 65, "cellcounter_two_types.xml": 827, "imagej_results_semicolon.csv": 388}
    for name, count in counts.items():
        assay = mf.read_assay([dict.fromkeys(["0 h", "1 h"], folder / name)], **options)
        assert len(assay.wells[0].final.x) == count
    assert assay.dropped == {"rows with no position": 2 * 3}
    assay = mf.read_assay(folder / "cellprofiler_nuclei.tsv", time_unit="h", **options)
    assert [(image.time, len(image.x)) for image in assay.wells[0].snapshots] == [(1, 7), (70, 5)]


def test_simulator_output(shared):
    paths = sorted((shared / "data/tracks/read2016_simulated").glob("*.csv"))
    tracks = read_tracks(paths, frame_interval="30 s")
    assert [len(movie.track) for movie in tracks.movies] == [len(pd.read_csv(path)) for path in paths]
