"""From an export of wound or growth curves and its layout to a table of rates and its figures.

    python recipes/wound_curves.py width.txt confluence.txt --layout plate.PlateMap --cell-diameter 20
    python recipes/wound_curves.py density.txt --layout plate.csv --doubling-time 22 --control untreated

With no files, it fits a plate that it simulates.
"""

import argparse
import math
from pathlib import Path

import pandas as pd

import motilefit as mf

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("files", nargs="*", help="exports of one plate, such as one for each measure")
parser.add_argument("--layout", metavar="FILE", help="the wells' conditions, replicates and doses")
parser.add_argument("--cell-diameter", type=float, help="in µm")
parser.add_argument("--field", nargs=2, type=float, metavar=("ACROSS", "ALONG"), help="of an image, in µm")
parser.add_argument("--doubling-time", type=float, metavar="HOURS", help="in all wells; inf if division was blocked")
parser.add_argument("--control", help="compare the other conditions with this one")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--output", type=Path, default=Path("curves_results"), help="folder for the results")
options = parser.parse_args()
if options.doubling_time is not None and not options.doubling_time > 0:
    parser.error("--doubling-time must be above 0")

TRUTH = {
    "control": {"diffusivity": 800, "proliferation_rate": 0.04},
    "drug": {"diffusivity": 400, "proliferation_rate": 0.04},
}


def simulated_plate():
    print("No files were given, so a plate is simulated. The drug halves the diffusivity.")
    first = {"wound_width_um": 600, "relative_wound_density": 0, "confluence": 50}
    errors, tables = {"width_noise": 0.02, "relative_density_noise": 0.01, "confluence_noise": 0.01}, []
    for number, (condition, rates) in enumerate([*TRUTH.items()] * 3):
        plan = pd.DataFrame({"well": f"B{number + 2}", "condition": condition, "time_h": range(0, 49, 3), **first})
        model = mf.ExclusionProcess.like(mf.read_curves(plan, field=(1500, 1000)))
        tables.append(model.simulate(rates | errors, seed=options.seed + number).to_dataframe())
    return mf.read_curves(pd.concat(tables), field=(1500, 1000))


try:
    sizes = {"cell_diameter": options.cell_diameter} | ({"field": tuple(options.field)} if options.field else {})
    curves = mf.read_curves(options.files, layout=options.layout, **sizes) if options.files else simulated_plate()
    print(curves)
    model = mf.ExclusionProcess.like(curves)
    if options.doubling_time:
        model = model.fixing(proliferation_rate=math.log(2) / options.doubling_time)
    effects = None
    if options.control:
        effects = mf.compare_conditions(curves, control=options.control, model=model, seed=options.seed)
    posterior = mf.fit(model, curves, seed=options.seed)
except (OSError, ValueError) as error:
    parser.exit(1, f"{error}\n")

options.output.mkdir(parents=True, exist_ok=True)
for name, result in {"rates": posterior, "effects": effects}.items():
    if result is not None:
        table = mf.summary(result)
        if result is posterior and not options.files:
            table.insert(2, "truth", [TRUTH[row.condition].get(row.quantity) for row in table.itertuples()])
        print(table.to_string(index=False, float_format="{:.3g}".format, na_rep=""))
        mf.save(result, options.output / f"{name}.nc")
mf.plots.curves(posterior, curves).savefig(options.output / "curves.png")
mf.plots.well_estimates(posterior).savefig(options.output / "wells.png")
if effects is not None:
    mf.plots.effects(effects).savefig(options.output / "effects.png")
print(f"The results and their figures are in {options.output}.")
