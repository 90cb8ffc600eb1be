"""Compare treated wells with control wells: by what factor do their cells move and divide faster?

    python recipes/compare_conditions.py --field 1440 1900 --cell-diameter 24 --times "0 h" "18 h" \\
        --control a_0h.csv a_18h.csv --control b_0h.csv b_18h.csv \\
        --treated c_0h.csv c_18h.csv --treated d_0h.csv d_18h.csv

With no wells given, it compares wells that it simulates.
"""

import argparse
from pathlib import Path

import motilefit as mf

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
for name in ("--control", "--treated"):
    parser.add_argument(name, nargs="+", action="append", default=[], metavar="FILE", help="one well; repeatable")
parser.add_argument("--times", nargs="+", default=[], help='of each well\'s files, such as "0 h" "18 h"')
parser.add_argument("--field", nargs=2, type=float, metavar=("WIDTH", "HEIGHT"), help="of an image, in µm")
parser.add_argument("--cell-diameter", type=float, help="in µm")
parser.add_argument("--pixel-size", type=float, help="in µm, if the tables are in pixels")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--output", type=Path, default=Path("conditions_results"), help="folder for the results")
options = parser.parse_args()

if given := options.control + options.treated:
    if min(len(options.control), len(options.treated)) < 2 or not (options.field and options.cell_diameter):
        parser.error("give two or more wells each of --control and --treated, with --field and --cell-diameter")
    if {len(files) for files in given} != {len(set(options.times))}:
        parser.error("each well needs one file for each of --times, which must all differ")
    images = {"field": options.field, "cell_diameter": options.cell_diameter, "pixel_size": options.pixel_size}
    try:
        control, treated = (
            mf.read_assay([dict(zip(options.times, files, strict=True)) for files in wells], **images)
            for wells in (options.control, options.treated)
        )
    except (OSError, ValueError) as error:
        parser.exit(1, f"{error}\n")
else:
    print("No wells were given, so they are simulated. The treatment halves the diffusivity and nothing else.")
    bench = mf.ExclusionProcess(cells=72, replicates=4)
    control = bench.simulate({"diffusivity": 500, "proliferation_rate": 0.05}, seed=options.seed)
    treated = bench.simulate({"diffusivity": 250, "proliferation_rate": 0.05}, seed=options.seed + 1)
options.output.mkdir(parents=True, exist_ok=True)

result = mf.compare_conditions({"control": control, "treated": treated}, seed=options.seed)
print(mf.summary(result).round(3).to_string(index=False))

mf.save(result, options.output / "comparison.nc")
mf.plots.well_estimates(result).savefig(options.output / "wells.png")
print(f"Ratios are treated over control. Their posterior and a figure of each well are in {options.output}.")
