"""Small plates of curves with known values, and the text of the files that programs write for them."""

import numpy as np
import pandas as pd

HOURS = np.array([0.0, 2, 4, 6, 8, 10])
WELLS = ["A1", "A2", "B1", "B10"]
#: A row for each time and a column for each well.
WIDTHS = (700 + 11.25 * np.arange(4) - np.outer(HOURS, [30.5, 28.25, 12.125, 14.75])).round(3)


def long_table(measure="wound_width_um", values=WIDTHS):
    return pd.DataFrame({"well": np.repeat(WELLS, len(HOURS)), "time_h": np.tile(HOURS, 4), measure: values.T.ravel()})


def wide_table(time="time_h", values=WIDTHS, wells=WELLS):
    return pd.DataFrame(np.column_stack([HOURS, values]), columns=[time, *wells])


def incucyte(metric="Wound Width (µm)", values=WIDTHS, wells=WELLS, vessel="scratch"):
    table = wide_table("Elapsed", values, wells)
    table.insert(0, "Date Time", [f"1/2/2024 {int(hour) + 1}:00:00 AM" for hour in HOURS])
    top = f"Vessel Name: {vessel}\nMetric: {metric}\nCell Type: HT1080\nPassage: 4\nNotes: \nAnalysis: first try\n\n"
    return top + table.to_csv(sep="\t", index=False)


def values_of(curves, measure="wound_width_um"):
    """In the layout of `WIDTHS`."""
    return np.column_stack([well.measures[measure] for well in curves.wells])
