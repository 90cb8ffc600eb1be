"""Estimate diffusivity and proliferation rate from cell positions in scratched wells.

    python recipes/scratch_assay.py --field 1440 1900 --cell-diameter 24 --times "0 h" "18 h" "36 h" \\
        --well a_0h.csv a_18h.csv a_36h.csv --well b_0h.csv b_18h.csv b_36h.csv

With no wells given, it fits wells that it simulates.
"""

import argparse
from pathlib import Path

import numpy as np

import motilefit as mf

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--well", nargs="+", action="append", metavar="FILE", help="one table for each time; repeatable")
parser.add_argument("--times", nargs="+", help='with units, such as "0 h" "18 h"')
parser.add_argument("--field", nargs=2, type=float, metavar=("WIDTH", "HEIGHT"), help="of an image, in µm")
parser.add_argument("--cell-diameter", type=float, help="in µm")
parser.add_argument("--pixel-size", type=float, help="in µm, if the tables are in pixels")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--output", type=Path, default=Path("scratch_assay_results"), help="folder for the results")
options = parser.parse_args()

truth = None
if options.well:
    if not (options.times and options.field and options.cell_diameter):
        parser.error("--well needs --times, --field and --cell-diameter")
    if any(len(files) != len(set(options.times)) for files in options.well):
        parser.error("each --well needs one file for each of --times, which must all differ")
    wells = [dict(zip(options.times, files, strict=True)) for files in options.well]
    try:
        observed = mf.read_assay(
            wells, field=options.field, cell_diameter=options.cell_diameter, pixel_size=options.pixel_size
        )
    except (OSError, ValueError) as error:
        parser.exit(1, f"{error}\n")
else:
    truth = {"diffusivity": 300, "proliferation_rate": 0.04}
    print(f"No wells were given, so three are simulated with {truth}.")
    monolayer = np.ones((50, 40), bool)
    monolayer[15:35] = False
    bench = mf.ExclusionProcess(
        rows=50, columns=40, seeding=monolayer, cells=300, replicates=3, times=["12 h", "24 h"], tracked_cells=0
    )
    observed = bench.simulate(truth, seed=options.seed)
print(observed)
options.output.mkdir(parents=True, exist_ok=True)

model = mf.ExclusionProcess.like(observed)
posterior = mf.fit(model, observed, seed=options.seed)
print(mf.summary(posterior).round(4).to_string(index=False))

mf.save(posterior, options.output / "posterior.nc")
mf.plots.wells(observed).savefig(options.output / "wells.png")
mf.plots.joint(posterior, truth=truth).savefig(options.output / "posterior.png")
mf.plots.predictions(posterior).savefig(options.output / "statistics.png")
mf.plots.profiles(posterior, model, observed).savefig(options.output / "profiles.png")
if len(observed.wells) > 1:
    mf.plots.well_estimates(posterior).savefig(options.output / "well_estimates.png")
    print("The rates are the cell line's, and each _well_spread is the SD of a rate's log between wells.")
print(f"The intervals are 95%. The posterior and figures are in {options.output}.")
