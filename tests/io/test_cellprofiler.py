"""CellProfiler's tables, whose image numbers run through a whole batch and whose rows name their parents."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import motilefit as mf

SCALE = {"pixel_size": 1, "frame_interval": "1 min"}
LINKED = pd.DataFrame(
    # The cell divides after the second image, and its daughters change their object numbers.
    [(1, 1, 0, 0, 0), (2, 1, 1, 1, 1), (3, 1, 10, 2, 1), (3, 2, 20, 2, 1), (4, 1, 21, 3, 2), (4, 2, 11, 3, 1)],
    columns=[
        *("ImageNumber", "ObjectNumber", "Location_Center_X"),
        *("TrackObjects_ParentImageNumber_25", "TrackObjects_ParentObjectNumber_25"),
    ],
).assign(Location_Center_Y=0)


def paths(tracks):
    return sorted(tracks.to_dataframe().groupby(["movie", "track"])["x"].agg(list))


@pytest.mark.parametrize("labels", [{}, {"TrackObjects_Label_25": 1}, {"TrackObjects_Label_25": np.nan}])
@given(order=st.permutations(range(len(LINKED))))
def test_parents_tell_daughters_apart(write, labels, order):
    tracks = mf.read_tracks(write(LINKED.assign(**labels).iloc[order].to_csv(index=False, na_rep="nan")), **SCALE)
    assert paths(tracks) == [[0, 1], [10, 11], [20, 21]]
    assert "Dropped: 2 links at divisions" in str(tracks)


def test_a_track_that_lost_its_label_to_the_lifetime_filter_is_left_out():
    tracks = mf.read_tracks(LINKED.assign(TrackObjects_Label_25=[1, 1, 1, np.nan, np.nan, 1]), **SCALE)
    assert paths(tracks) == [[0, 1], [10, 11]]
    assert tracks.dropped["spots in no track"] == 2


@given(sites=st.integers(2, 4), interleaved=st.booleans(), has_t=st.booleans())
def test_frames_are_counted_within_each_site(sites, interleaved, has_t):
    site, frame = np.divmod(np.arange(4 * sites), 4)
    table = pd.DataFrame(
        {
            "ImageNumber": 1 + (frame * sites + site if interleaved else 4 * site + frame),
            "Metadata_Site": site,
            "Metadata_T": frame * has_t,
            "Location_Center_X": 5 * frame,
            "Location_Center_Y": 0,
            "TrackObjects_Label": 1,
        }
    )
    tracks = mf.read_tracks(table, **SCALE)
    assert [movie.time.tolist() for movie in tracks.movies] == [[0, 1, 2, 3]] * sites
