"""Did the treatment work? Compare conditions of tracks, of wound curves, or of cell positions in wells.

    python recipes/compare_conditions.py --tracks movies.csv --control-name untreated
    python recipes/compare_conditions.py --curves plate.txt --layout plate.csv --cell-diameter 20
    python recipes/compare_conditions.py --field 1440 1900 --cell-diameter 24 --times "0 h" "18 h" \\
        --control a_0h.csv a_18h.csv --control b_0h.csv b_18h.csv \\
        --treated c_0h.csv c_18h.csv --treated d_0h.csv d_18h.csv

The tracks' columns, or the layout, give the condition, the replicate and any dose. With no files, it compares wells
that it simulates.
"""

import argparse
from pathlib import Path

import motilefit as mf

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--tracks", nargs="+", metavar="FILE")
parser.add_argument("--curves", metavar="FILE")
parser.add_argument("--layout", metavar="FILE", help="the labels of the movies or curves")
parser.add_argument("--control-name", help="the condition to compare the others with")
for name in ("--control", "--treated"):
    parser.add_argument(name, nargs="+", action="append", default=[], metavar="FILE", help="one well; repeatable")
parser.add_argument("--times", nargs="+", default=[], help='of each well\'s files, such as "0 h" "18 h"')
parser.add_argument("--field", nargs=2, type=float, metavar=("WIDTH", "HEIGHT"), help="of an image, in µm")
parser.add_argument("--cell-diameter", type=float, help="in µm")
parser.add_argument("--pixel-size", type=float, help="in µm, if the tables are in pixels")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--output", type=Path, default=Path("conditions_results"), help="folder for the results")
options = parser.parse_args()


def wells_from_files():
    if min(len(options.control), len(options.treated)) < 2 or not (options.field and options.cell_diameter):
        parser.error("give two or more wells each of --control and --treated, with --field and --cell-diameter")
    if {len(files) for files in options.control + options.treated} != {len(set(options.times))}:
        parser.error("each well needs one file for each of --times, which must all differ")
    wells = [dict(zip(options.times, files, strict=True)) for files in options.control + options.treated]
    assay = mf.read_assay(wells, field=options.field, **sizes)
    return assay.with_labels(condition=["control"] * len(options.control) + ["treated"] * len(options.treated))


true_ratios = None
sizes = {"cell_diameter": options.cell_diameter, "pixel_size": options.pixel_size}
try:
    if options.tracks:
        data = mf.read_tracks(options.tracks, layout=options.layout, pixel_size=options.pixel_size)
    elif options.curves:
        data = mf.read_curves(options.curves, layout=options.layout, **sizes)
    elif options.control or options.treated:
        data = wells_from_files()
    else:
        print("No files were given, so wells are simulated. The treatment halves the diffusivity and nothing else.")
        bench = mf.ExclusionProcess(cells=72, replicates=4)
        control = bench.simulate({"diffusivity": 500, "proliferation_rate": 0.05}, seed=options.seed)
        treated = bench.simulate({"diffusivity": 250, "proliferation_rate": 0.05}, seed=options.seed + 1)
        data = {"control": control, "treated": treated}
        true_ratios = {"diffusivity": 0.5, "proliferation_rate": 1}
    result = mf.compare_conditions(data, control=options.control_name, seed=options.seed)
except (OSError, ValueError) as error:
    parser.exit(1, f"{error}\n")

table = mf.summary(result)
if true_ratios:
    table.insert(2, "truth", table["quantity"].map(true_ratios))
print(table.to_string(index=False, float_format="{:.3g}".format))
options.output.mkdir(parents=True, exist_ok=True)
mf.save(result, options.output / "comparison.nc")
mf.plots.conditions(result).savefig(options.output / "conditions.png")
mf.plots.effects(result).savefig(options.output / "effects.png")
print(f"Ratios are to the control. The comparison and its figures are in {options.output}.")
