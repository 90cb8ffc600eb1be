"""The main jobs on real data, each timed from the start of Python to its table.

    python -m benchmarks.answers                         # all of them
    python -m benchmarks.answers PC-3 --against OLD/src  # some of them, and the same with another checkout's source

A job that has to compile is run again. The jobs use only public calls, so that other versions can run them.
"""

import argparse
import io
import os
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
from support.shared import ABSENT, PC3_WELLS, ROOT, SHARED

from .timing import processor_seconds_of_children

DATA = (SHARED / "data").resolve()
_T_CELLS = f"tracks = mf.read_tracks('{DATA}/tracks/lymph_node_t_cells.csv')"
_QUIET = "seed=1, progress=False"
#: Each leaves a `table`. If that has the columns low and high, they are the ends of its intervals.
JOBS = {
    "`fit` of the six PC-3 wells": f"""
wells = {{
    well: {{f'{{hours}} h': f'{DATA}/assays/pc3/{{well}}_{{hours}}h.csv' for hours in (0, 18, 36)}}
    for well in {PC3_WELLS}
}}
assay = mf.read_assay(wells, field=(1440, 1900), cell_diameter=24)
draws = mf.fit(mf.ExclusionProcess.like(assay), assay, {_QUIET}).posterior
rows = []
for name in ('diffusivity', 'proliferation_rate'):  # of the cell line, which older versions call the population
    rows.append([name, *np.quantile(draws.get(f'{{name}}_population', draws[name]), [0.5, 0.025, 0.975])])
table = pd.DataFrame(rows, columns=['quantity', 'estimate', 'low', 'high'])
""",
    "`choose_model` among six walks, for the T cells": f"""
{_T_CELLS}
walks = mf.Brownian, mf.LevyWalk, mf.HomoCRW, mf.HeteroCRW, mf.InverseHomoCRW, mf.InverseHeteroCRW
choice = mf.choose_model([walk.like(tracks) for walk in walks], tracks, {_QUIET})
recognised = {{name: choice.confusion.loc[name, name] for name in choice.confusion}}
table = choice.goodness_of_fit.drop(columns='missed').assign(probability=choice.probabilities, recognised=recognised)
table = table.reset_index()
""",
    "`find_model` for the T cells": f"""
{_T_CELLS}
table = mf.summary(mf.find_model(tracks, {_QUIET}).posterior)
""",
    "`fit` of a plate of wound widths": f"""
plate = mf.read_curves('{DATA}/curves/axl/BR1_WW.csv')
table = mf.summary(mf.fit(mf.ExclusionProcess.like(plate), plate, {_QUIET}))
""",
    "`compare_conditions` of 16 movies of HL-60 cells": f"""
movies = mf.read_tracks('{DATA}/groups/hl60_electrotaxis_3d.csv')
table = mf.summary(mf.compare_conditions(movies, control='WT_0V', {_QUIET}))
""",
}
_PROGRAM = """
import sys
import numpy as np
import pandas as pd
from numba.core import event
import motilefit as mf
with event.install_recorder('numba:compile') as compiled:
    exec(sys.argv[1])
print(bool(compiled.buffer), table.to_csv(index=False), sep='\\n')
"""


def run(job, source):
    """The seconds that passed, the seconds of processor time, and the table."""
    command, environment = [sys.executable, "-W", "ignore", "-c", _PROGRAM, job], os.environ | {"PYTHONPATH": source}
    for _ in range(2):
        began, used = time.perf_counter(), processor_seconds_of_children()
        printed = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout
        taken, used = time.perf_counter() - began, processor_seconds_of_children() - used
        compiled, table = printed.split("\n", 1)
        if compiled == "False":
            break
    return taken, used, pd.read_csv(io.StringIO(table))


def widths(table):
    """Of the intervals, by quantity and any condition."""
    intervals = table.set_index([name for name in ("condition", "quantity") if name in table])
    return intervals["high"] - intervals["low"]


def report(name, other):
    seconds, used, table = run(JOBS[name], str(ROOT / "src"))
    print(f"\n{name}: {seconds:.1f} s, and {used:.1f} s of processor time", _shown(table), sep="\n", flush=True)
    if other is None:
        return
    try:
        other_seconds, other_used, other_table = run(JOBS[name], str(other.resolve()))
    except subprocess.CalledProcessError as error:
        return print(f"{other} cannot do this job: {error.stderr.strip().splitlines()[-1]}")
    print(f"With {other}: {other_seconds:.1f} s, and {other_used:.1f} s of processor time")
    print(_shown(other_table))
    print(f"This version takes {seconds / other_seconds:.2f} as long, and {used / other_used:.2f} of the processor.")
    if "low" in table:
        ratios = (widths(table) / widths(other_table)).dropna()
        print("Its intervals are this many times as wide:", ratios.round(2).to_string(), sep="\n", flush=True)


def _shown(table):
    return table.to_string(index=False, float_format="{:.3g}".format, max_rows=12)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", default=[""], help="keep the jobs whose names hold one of these")
    parser.add_argument("--against", type=Path, metavar="SRC", help="the folder that holds another motilefit package")
    options = parser.parse_args()
    if options.against and not (options.against / "motilefit").is_dir():
        parser.error(f"--against must hold a folder named motilefit, and {options.against} does not")
    if not SHARED.exists():
        parser.exit(message=f"Skipped the jobs on real data: each {ABSENT}.\n")
    for name in JOBS:
        if any(word in name for word in options.words):
            try:
                report(name, options.against)
            except subprocess.CalledProcessError as error:
                sys.exit(f"{name} failed:\n{error.stderr}")
