"""TrackMate's model files and GEFF stores, whose links can split and merge."""

import sys
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motilefit.io.track_reader import read_tracks

# A spot's id gives its x. Spot 2 divides, and its daughters merge in 7. The last link is stored backwards.
FRAME = {1: 0, 2: 1, 3: 2, 4: 3, 5: 2, 6: 3, 7: 4, 8: 6, 20: 0, 21: 1, 30: 0}
LINKS = [(1, 2), (2, 3), (3, 4), (2, 5), (5, 6), (4, 7), (6, 7), (8, 7)]


def model(tracks, frames=FRAME, shown=(4,), width=0.25):
    spots = "".join(
        f'<Spot ID="{id}" FRAME="{f}" POSITION_T="{2 * f}" POSITION_X="{id}" POSITION_Y="1" POSITION_Z="0"/>\n'
        for id, f in frames.items()
    )
    edges = "".join(
        f'<Track TRACK_ID="{track}">'
        + "".join(f'<Edge SPOT_SOURCE_ID="{a}" SPOT_TARGET_ID="{b}"/>' for a, b in links)
        + "</Track>"
        for track, links in tracks.items()
    )
    passed = "".join(f'<TrackID TRACK_ID="{track}"/>' for track in shown)
    return (
        f'<TrackMate><Model spatialunits="µm" timeunits="min"><AllSpots>{spots}</AllSpots><AllTracks>{edges}'
        f'</AllTracks><FilteredTracks>{passed}</FilteredTracks></Model><ImageData pixelwidth="{width}"/></TrackMate>'
    )


def spots_of(tracks):
    return tracks.to_dataframe().groupby("track")["x"].agg(list).to_dict()


def test_a_lineage_is_cut_at_splits_and_merges_and_hidden_tracks_do_not_count(write):
    tracks = read_tracks(write(model({4: LINKS, 5: [(20, 21)]})))
    assert spots_of(tracks) == {"4_1": [1, 2], "4_2": [3, 4], "4_3": [5, 6], "4_4": [7, 8]}
    assert tracks.movies[0].time[-2:].tolist() == [8, 12]
    for loss in ("1 track that TrackMate's filters hid", "2 spots in those", "4 links at", "1 spot in no track"):
        assert loss in str(tracks)


@given(st.lists(st.integers(1, 3), min_size=1, max_size=15))
def test_the_steps_of_any_tree_are_its_links_that_are_no_division(write, back):
    parent = {1: 0} | {child: max(1, child - step) for child, step in enumerate(back, 2)}
    frames = {0: 0}
    for child, mother in parent.items():
        frames[child] = frames[mother] + 1
    links = [(mother, child) for child, mother in parent.items()]
    read = spots_of(read_tracks(write(model({4: links}, frames)))).values()
    steps = {step for spots in read for step in pairwise(spots)}
    assert steps == {(mother, child) for mother, child in links if list(parent.values()).count(mother) == 1}
    assert sorted(spot for spots in read for spot in spots) == sorted(frames)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (model({4: LINKS}, width=1), {}, "exactly 1 µm wide.*pixel_size"),
        (model({4: LINKS}), {"pixel_size": 0.25}, "already scaled"),
        (model({4: [(1, 99)]}), {}, "links to spots that it lacks"),
        (model({}), {}, "missing|no track"),
        (model({}, {}), {}, "no spots"),
        (model({4: LINKS}).replace('POSITION_X="3"', 'POSITION_X="three"'), {}, "line 3.*three"),
    ],
)
def test_a_doubtful_model_is_refused(write, text, options, message):
    with pytest.raises(ValueError, match=f"cells.csv.*({message})"):
        read_tracks(write(text), **options)


def test_advice_on_a_models_calibration(write):
    """A pixel of exactly 1 µm needs a scale, and any other has been applied already."""
    assert spots_of(read_tracks(write(model({4: LINKS}, width=1)), pixel_size=0.5))["4_1"] == [0.5, 1]
    assert spots_of(read_tracks(write(model({4: LINKS}))))["4_1"] == [1, 2]


def store(path, dummies=(), **axes):
    import geff
    import networkx

    graph = networkx.DiGraph(LINKS)
    for id in graph:
        graph.nodes[id].update(t=FRAME[id], row=3.0, column=2.0 * id, dummy=id in dummies)
    geff.write(graph, path, axis_names=["t", "row", "column"], axis_types=["time", "space", "space"], **axes)
    return path


def test_geff_is_scaled_by_its_axes(tmp_path):
    units = {"axis_units": ["frame", "pixel", "pixel"]}
    scales = {"axis_scales": [120, 0.5, 0.5], "scaled_units": ["second", "micrometer", "micrometer"]}
    scaled = read_tracks(store(tmp_path / "scaled.geff", **units, **scales))
    assert list(spots_of(scaled).values()) == [[1, 2], [3, 4], [5, 6], [7, 8]]
    assert scaled.movies[0].frame_interval == pytest.approx(2)
    for bare in (store(tmp_path / "pixels.geff", **units), store(tmp_path / "bare.geff")):
        with pytest.raises(ValueError, match=r"pixel_size.*frame_interval"):
            read_tracks(bare)
        assert spots_of(read_tracks(bare, pixel_size=0.5, frame_interval="2 min")) == spots_of(scaled)


@pytest.mark.parametrize(("unit", "microns"), [("nanometer", 1e-3), ("millimeter", 1e3), ("centimeter", 1e4)])
def test_geff_has_any_unit_of_length_and_may_mark_predictions(tmp_path, unit, microns):
    tracks = read_tracks(store(tmp_path / "a.geff", dummies=[8], axis_units=["minute", unit, unit]))
    assert tracks.movies[0].position[:, 0] == pytest.approx(2 * microns * np.arange(1, 8))
    assert "1 point that btrack predicted" in str(tracks)


@pytest.mark.parametrize(
    ("feature", "value", "above", "kept"),
    [
        ("NUMBER_SPOTS", 3, "true", [4]),
        ("NUMBER_SPOTS", 2, "false", [5]),
        ("NUMBER_SPLITS", 0.5, "false", [5]),
        ("TRACK_DURATION", 5, "true", [4]),
        ("TRACK_DISPLACEMENT", 1.5, "true", [4]),
        ("TRACK_X_LOCATION", 10, "true", [5]),
        ("A_FEATURE_OF_A_PLUGIN", 1, "true", [4, 5]),
    ],
)
def test_trackmates_filters_are_applied_to_a_store_made_from_its_file(tmp_path, feature, value, above, kept):
    import geff
    import networkx

    graph = networkx.DiGraph([*LINKS, (20, 21)])
    for id in graph:
        position = {"POSITION_X": float(id), "POSITION_Y": 1.0, "POSITION_T": 2.0 * FRAME[id]}
        graph.nodes[id].update(position, FRAME=FRAME[id], TRACK_ID=4 + (id >= 20))
    rule = f'<Filter feature="{feature}" value="{value}" isabove="{above}"/>'
    settings = f"<Settings><TrackFilterCollection>{rule}</TrackFilterCollection></Settings>"
    extra = {"other_trackmate_metadata": {"settings": settings}}
    geff.write(
        graph,
        tmp_path / "a.geff",
        geff.GeffMetadata(directed=True, node_props_metadata={}, edge_props_metadata={}, extra=extra),
        axis_names=["POSITION_T", "POSITION_X", "POSITION_Y"],
        axis_types=["time", "space", "space"],
        axis_units=["minute", "micrometer", "micrometer"],
    )
    tracks = read_tracks(tmp_path / "a.geff")
    assert sorted({int(str(id)[0]) for id in tracks.numbering[0].ids}) == kept
    assert ("cannot be applied" in str(tracks)) == (len(kept) == 2)


def test_a_folder_that_is_no_geff_and_a_missing_package_are_explained(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="no GEFF store"):
        read_tracks(tmp_path)
    (tmp_path / ".zattrs").write_text("{")
    with pytest.raises(ValueError, match="cannot be read as GEFF"):
        read_tracks(tmp_path)
    monkeypatch.setitem(sys.modules, "geff", None)
    with pytest.raises(ImportError, match=r"pip install geff"):
        read_tracks(tmp_path)


def test_utf_16_xml_reads_the_same(write):
    text = '<?xml version="1.0" encoding="UTF-8"?>\n' + model({4: LINKS})
    plain, wide = (read_tracks(write(text.encode(code))).movies[0].position for code in ("utf-8", "utf-16"))
    np.testing.assert_array_equal(plain, wide)
