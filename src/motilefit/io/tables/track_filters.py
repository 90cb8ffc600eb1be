"""TrackMate's track filters, applied again to a graph that has kept the filters but not their verdicts."""

from xml.etree.ElementTree import Element

import numpy as np
import pandas as pd

_POSITION = ["POSITION_X", "POSITION_Y", "POSITION_Z"]
#: The features of spots from which those of tracks are computed.
SPOT_FEATURES = ["TRACK_ID", "FRAME", "POSITION_T", *_POSITION, "QUALITY"]


def count_hidden(tracks: int, spots: int) -> dict[str, int]:
    return {"tracks that TrackMate's filters hid": int(tracks), "spots in those tracks": int(spots)}


def hidden_tracks(settings: Element, spots: pd.DataFrame, links: np.ndarray) -> tuple[pd.Index, list[str]]:
    """The ids of the tracks that fail a filter, and the features of any filters that cannot be applied."""
    filters = settings.findall("TrackFilterCollection/Filter")
    if not filters or not len(links):
        return pd.Index([]), []
    features = track_features(spots, links)
    failed, unknown = np.zeros(len(features), bool), []
    for rule in filters:
        name, threshold = rule.attrib["feature"], float(rule.attrib["value"])
        if name not in features:
            unknown.append(name)
        else:
            # As in TrackMate, a track exactly at the threshold passes.
            values = features[name].to_numpy(float)
            beyond = values < threshold if rule.attrib["isabove"] == "true" else values > threshold
            failed |= beyond & ~np.isclose(values, threshold, rtol=1e-9, atol=0)
    return features.index[failed], unknown


def track_features(spots: pd.DataFrame, links: np.ndarray) -> pd.DataFrame:
    """A row for each track, under TrackMate's names. `spots` is indexed by the ids that `links` pairs.

    Where several daughters end a track, TrackMate takes its displacement to any one of them, so ours may differ.
    """
    spots = spots.reindex(columns=SPOT_FEATURES).fillna({"POSITION_Z": 0})
    one, other = spots.loc[links[:, 0]], spots.loc[links[:, 1]]
    step = pd.DataFrame(abs(other.to_numpy() - one.to_numpy()), one["TRACK_ID"].to_numpy(), SPOT_FEATURES)
    length = (step[_POSITION] ** 2).sum(axis=1) ** 0.5
    speeds, skipped = (length / step["POSITION_T"]).groupby(level=0), step["FRAME"] - 1

    tracked = spots.dropna(subset="TRACK_ID").sort_values("POSITION_T", kind="stable")
    by_track = tracked.groupby("TRACK_ID")
    from_start = ((tracked[_POSITION] - by_track[_POSITION].transform("first")) ** 2).sum(axis=1) ** 0.5
    distances = from_start.groupby(tracked["TRACK_ID"])
    start, stop = by_track["POSITION_T"].min(), by_track["POSITION_T"].max()
    displacement, path = distances.last(), length.groupby(level=0).sum()

    forward = one["POSITION_T"].to_numpy() <= other["POSITION_T"].to_numpy()
    earlier, later = np.where(forward, links.T, links.T[::-1])
    splits, merges = (pd.Series(end).value_counts().reindex(tracked.index) > 1 for end in (earlier, later))
    features = {
        "TRACK_ID": by_track["TRACK_ID"].first(),
        "NUMBER_SPOTS": by_track.size(),
        "NUMBER_GAPS": (skipped > 0).groupby(level=0).sum(),
        "LONGEST_GAP": skipped.groupby(level=0).max(),
        "NUMBER_SPLITS": (splits & ~merges).groupby(tracked["TRACK_ID"]).sum(),
        "NUMBER_MERGES": (merges & ~splits).groupby(tracked["TRACK_ID"]).sum(),
        "NUMBER_COMPLEX": (merges & splits).groupby(tracked["TRACK_ID"]).sum(),
        "TRACK_START": start,
        "TRACK_STOP": stop,
        "TRACK_DURATION": stop - start,
        "TRACK_DISPLACEMENT": displacement,
        "TOTAL_DISTANCE_TRAVELED": path,
        "MAX_DISTANCE_TRAVELED": distances.max(),
        "CONFINEMENT_RATIO": displacement / path,
        "MEAN_STRAIGHT_LINE_SPEED": displacement / (stop - start),
        "LINEARITY_OF_FORWARD_PROGRESSION": displacement / (stop - start) / speeds.mean(),
        "TRACK_MEAN_QUALITY": by_track["QUALITY"].mean(),
        "TRACK_MEAN_SPEED": speeds.mean(),
        "TRACK_MIN_SPEED": speeds.min(),
        "TRACK_MAX_SPEED": speeds.max(),
        "TRACK_MEDIAN_SPEED": speeds.quantile(0.5, interpolation="higher"),
        "TRACK_STD_SPEED": speeds.std(),
        **{f"TRACK_{axis}_LOCATION": by_track[f"POSITION_{axis}"].mean() for axis in "XYZ"},
    }
    return pd.DataFrame(features).dropna(axis=1, how="all")
