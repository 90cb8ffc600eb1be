"""The cells of an assay's wells."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ...data.assay import Assay
from ..drawing.colours import ALERT, MODEL
from ..drawing.marks import dot, line
from ..drawing.sheet import WIDTHS, open_sheet
from ..drawing.text import NO_BREAK

_MOST_COLUMNS = 8


def wells(assay: Assay, *, ax: Any = None) -> Figure:
    """Every image's cells, with a column for each well and a row for each time, and the tracks so far.

    More than eight wells go on in further rows. The images of a single well lie side by side.

    Parameters
    ----------
    ax : Axes, optional
        One for each image, in the order of that grid's rows, as from ``plt.subplots(times, wells)``.

    Examples
    --------
    ::

        observed = mf.read_assay([{"0 h": "start.csv", "18 h": "end.csv"}], field=(1440, 1900), cell_diameter=24)
        mf.plots.wells(observed).savefig("wells.pdf")
    """
    if not isinstance(assay, Assay):
        raise TypeError(f"wells draws an Assay from read_assay, but was given a {type(assay).__name__}.")
    lattice, times = assay.lattice, max(len(well.snapshots) for well in assay.wells)
    columns = math.ceil(len(assay.wells) / math.ceil(len(assay.wells) / _MOST_COLUMNS))
    images = {
        (number // columns * times + row, number % columns): (name, well, image)
        for number, (name, well) in enumerate(zip(assay.names, assay.wells, strict=True))
        for row, image in enumerate(well.snapshots)
    }
    if len(assay.wells) == 1:
        columns = min(times, _MOST_COLUMNS)
        images = {divmod(row, columns): entry for (row, _), entry in images.items()}
    places, width = sorted(images), min(WIDTHS[-1] / columns, 1.75)
    height = float(np.clip((width - 0.2) * lattice.height / lattice.width, 0.5, 3)) + 0.35
    with open_sheet(places, ax, size=(width, height)) as sheet:
        for axes, (name, well, image) in zip(sheet.panels, map(images.__getitem__, places), strict=True):
            size = np.clip(60 * width / lattice.columns, 0.8, 4)
            axes.plot(image.x, image.y, "o", color=MODEL, markersize=0.8 * size, markeredgewidth=0)
            shown = well.tracks.time <= image.time + 1e-9
            if shown.any():
                breaks = np.flatnonzero(np.diff(well.tracks.track[shown])) + 1
                paths = (np.insert(values[shown], breaks, np.nan) for values in (well.tracks.x, well.tracks.y))
                axes.plot(*paths, color=ALERT, linewidth=0.7)
                sheet.explain(dot("cell", MODEL), line("track so far", ALERT))
            axes.set(xlim=(0, lattice.width), ylim=(lattice.height, 0), aspect="equal")
            axes.spines[:].set_visible(True)
            sheet.label(axes, title=f"{name}, {image.time:g}{NO_BREAK}h")
        sheet.label_alike("x (µm)", "y (µm)", same="xy")
    return sheet.figure
