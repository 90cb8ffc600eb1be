"""Estimate diffusivity and proliferation rate from cell positions in scratched wells.

    python recipes/scratch_assay.py --field 1440 1900 --cell-diameter 24 --times "0 h" "18 h" "36 h" \\
        --well a_0h.csv a_18h.csv a_36h.csv --well b_0h.csv b_18h.csv b_36h.csv

With no wells given, it fits wells that it simulates, and prints their true rates beside the estimates.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.stats import zscore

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


def typical_plate(truth):
    """Of 25 simulated plates, the middle one by how far its growth and invasion lie from the mean of all 25."""
    bench = mf.studies.AssayDesign(scratch_rows=14, cells=220, times_h=(12, 24), replicates=6, tracked_cells=0)
    plates = [bench.model(rows=36).simulate(truth, seed=25 * options.seed + number) for number in range(25)]
    measured = [np.append(mf.stats.cell_count(plate), mf.stats.invasion_depth(plate)) for plate in plates]
    distances = np.linalg.norm(zscore(measured), axis=1)
    return plates[np.argsort(distances)[12]]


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
    print(f"No wells were given, so a typical plate is simulated with {truth}.")
    observed = typical_plate(truth)
print(observed)
options.output.mkdir(parents=True, exist_ok=True)

model = mf.ExclusionProcess.like(observed)
posterior = mf.fit(model, observed, seed=options.seed)
table = mf.summary(posterior)
if truth:  # the simulated wells all have the same rates, so their true spread is 0
    table.insert(1, "truth", table["quantity"].map(truth).fillna(0))
print(table.to_string(index=False, float_format="{:.3g}".format))

mf.save(posterior, options.output / "posterior.nc")
mf.plots.wells(observed).savefig(options.output / "wells.png")
mf.plots.joint(posterior, truth=truth).savefig(options.output / "posterior.png")
mf.plots.predictions(posterior).savefig(options.output / "statistics.png")
mf.plots.profiles(posterior, model, observed).savefig(options.output / "profiles.png")
if len(observed.wells) > 1:
    mf.plots.well_estimates(posterior).savefig(options.output / "well_estimates.png")
    print("The rates are the cell line's, and each _well_spread is the SD of a rate's log between wells.")
print(f"The intervals are 95%. The posterior and figures are in {options.output}.")
