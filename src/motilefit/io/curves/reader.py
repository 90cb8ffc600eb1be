"""Read wound curves, growth curves and profiles."""

import numpy as np
import pandas as pd

from ...data.curves.curve import Curve
from ...data.curves.curves import Curves
from ...data.curves.measures import MEASURES
from ..labels.from_columns import label_columns, read_labels
from ..labels.layouts import Layout, labelled
from ..points import cells
from ..tables.sources import Source, open_table


def read_curves(
    source: Source,
    *,
    layout: Layout | None = None,
    cell_diameter: float | None = None,
    field: tuple[float | None, float | None] = (None, None),
) -> Curves:
    """Read a long table with the columns `well`, `time_h` and any of the measures that `Curves` lists."""
    table = open_table(source, "The table", {}, ())
    column = {heading: number for number, heading in enumerate(table.headings)}
    measures, labels = [name for name in MEASURES if name in column], label_columns(table, {})
    if not (measures and {"well", "time_h"} <= set(column)):
        raise ValueError(f"{table.name} needs the columns well, time_h and one of {list(MEASURES)}.")
    numeric = [name for name in ("time_h", "position_um", *measures) if name in column]
    frame = table.load([column["well"], *labels], [column[name] for name in numeric])
    rows = pd.DataFrame({name: cells.numbers(table, frame[column[name]]) for name in numeric})
    names, wells = cells.labels(table, frame[column["well"]], ids=False), []
    for _, own in rows.groupby(names.codes):
        if "position_um" in own:
            grid = own.pivot(index="time_h", columns="position_um")
            profiles = {name: grid[name].to_numpy() for name in measures}
            wells.append(Curve(grid.index.to_numpy(), {}, np.unique(own["position_um"]), profiles))
        else:
            own = own.sort_values("time_h").dropna(axis=1, how="all")
            wells.append(Curve(own["time_h"].to_numpy(), {name: own[name].to_numpy() for name in own.columns[1:]}))
    records = read_labels(table, frame, names.codes, {}, [], columns=labels)
    return labelled(Curves(tuple(wells), tuple(map(str, names.categories)), cell_diameter, field), records, layout, {})
