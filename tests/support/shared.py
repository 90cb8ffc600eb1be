"""Public data and C yardsticks that may not be redistributed, and so are read from beside the checkout."""

import subprocess
import tempfile
from pathlib import Path

import pandas as pd

import motilefit as mf

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
ABSENT = "needs the reference data in ../shared, which is not distributed with motilefit"
PC3_WELLS = ["8000_E2", "8000_F2", "10000_A2", "10000_H1", "12000_D2", "12000_F3"]


def pc3(wells=PC3_WELLS, *, hours=(0, 18, 36), swapped=False, cell_diameter=24):
    def source(well, time):
        path = SHARED / f"data/assays/pc3/{well}_{time}h.csv"
        return pd.read_csv(path, names=["y", "x"]) if swapped else path

    images = {well: {f"{time} h": source(well, time) for time in hours} for well in wells}
    return mf.read_assay(images, field=(1900, 1440) if swapped else (1440, 1900), cell_diameter=cell_diameter)


def wm983c(*, tracks):
    folder = SHARED / "data/assays/wm983c"
    options = {"tracks": [folder / "tracks.csv"], "frame_interval": "0.4404 h"} if tracks else {}
    images = {"0 h": folder / "positions_0h.csv", "48 h": folder / "positions_48h.csv"}
    return mf.read_assay([images], field=(1309.09, 1745.35), cell_diameter=20, **options)


def parker_model(**options):
    """The paper's scratch, started from its first author's ten lattices."""
    sites = pd.read_csv(SHARED / "data/assays/parker2018/initial_sites.csv")
    initial = [group[["row", "column"]].to_numpy() for _, group in sites.groupby("replicate")]
    return mf.ExclusionProcess(initial_sites=initial, **options)


def parker_observed():
    """The author recorded 35 track increments where the paper describes 36."""
    table = pd.read_csv(SHARED / "data/assays/parker2018/observed_summaries.csv")
    values = {name: group["value"].to_numpy() for name, group in table.groupby("statistic")}
    return values | {"displacement": values["displacement"] * 36 / 35}


def yardstick(source, *arguments):
    """Build and run a yardstick, and return the milliseconds that it reports for one parameter set."""
    compiler = ["g++", "-std=c++17"] if source.endswith(".cpp") else ["gcc"]
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "yardstick"
        subprocess.run([*compiler, "-O3", "-march=native", "-o", program, SHARED / "yardsticks" / source], check=True)
        return float(subprocess.check_output([program, *map(str, arguments)], text=True).split()[1])
