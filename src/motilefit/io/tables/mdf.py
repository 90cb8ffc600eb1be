"""MTrackJ's own data file."""

from collections import Counter
from dataclasses import replace

import pandas as pd

from ..formats import MTRACKJ
from .table import Table
from .text import Text


def mdf_table(text: Text) -> Table:
    """Positions are in pixels and slices, and track ids start again in each cluster.

    A track whose line ends in "false" is hidden, and MTrackJ leaves it out of its own measurements.
    """
    current: dict[str, str | None] = {"cluster": "1", "track": None}
    rows, ended, hidden = {}, False, False
    dropped = Counter[str]()
    with text.open() as file:
        for number, line in enumerate(file, 1):
            kind, *values = line.lower().split() or [""]
            if kind in current and values:
                current[kind] = values[0]
                hidden = kind == "track" and values[-1] == "false"
                dropped["tracks hidden in MTrackJ"] += hidden
            elif kind == "point" and hidden:
                dropped["points in those tracks"] += 1
            elif kind == "point":
                rows[number] = [*current.values(), *values[1:5]]
            ended = ended or kind == "end"
    if not ended:
        raise ValueError(
            f"{text.name} is cut short: its last line should be 'End of MTrackJ Data File'. Save it again."
        )
    if not rows and dropped.total():
        raise ValueError(f"{text.name} has only hidden tracks. Show those that you want in MTrackJ, and save it again.")
    frame = pd.DataFrame.from_dict(rows, orient="index").reindex(columns=range(6))
    frame.columns = ["CID", "TID", "x (pixels)", "y (pixels)", "z (pixels)", "frame"]
    return replace(Table.of(frame, text.name, "line"), format=MTRACKJ, dropped=dropped)
