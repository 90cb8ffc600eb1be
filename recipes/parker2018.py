"""Redraw figures 2 to 5 and Table 2 of Parker, Simpson & Baker (2018), R. Soc. Open Sci. 5:180384.

    python recipes/parker2018.py --duration "24 h" --truth 0.5 0.005 --large-domain

All data are simulated, as in the paper. The options give the variants of its supplement.
"""

import argparse
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import motilefit as mf

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--duration", default="12 h")
parser.add_argument("--truth", nargs=2, type=float, default=(0.25, 0.0025), metavar=("P_MOVE", "P_DIVIDE"))
parser.add_argument("--large-domain", action="store_true", help="see a lattice of 48 × 64 through a window")
parser.add_argument("--adjustment", choices=["plain", "bounded"], default="plain", help="the paper's, or our default")
parser.add_argument("--quick", action="store_true", help="two replicates and small tables: rough figures in seconds")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--output", type=Path, default=Path("parker2018_results"), help="folder for the results")
options = parser.parse_args()
options.output.mkdir(parents=True, exist_ok=True)
truth = dict(zip(("p_move", "p_divide"), options.truth, strict=True))
draws, accept, data_sets, replicates = (2000, 0.1, 2, 2) if options.quick else (20_000, 0.01, 10, 10)
print(f"Assays of {options.duration} are simulated with {truth}.")
warnings.filterwarnings("ignore", category=mf.FitWarning)  # many panels show a parameter that is not informed


def design(rows, cells):
    layout = {"seeded_rows": rows, "cells": cells}
    if options.large_domain:  # the seeded band goes on past the window, at the same density
        band = 48 if rows == 24 else 12 + rows
        layout = {"seeded_rows": band, "cells": 2 * cells * band // rows, "window": ((12, 36), (16, 48))}
        layout |= {"rows": 48, "columns": 64}
    return mf.ExclusionProcess(duration=options.duration, replicates=replicates, **layout)


def keep(figure, name):
    figure.savefig(options.output / f"figure_{name}.png")
    plt.close(figure)


designs = {f"{rows} rows, {cells} cells": design(rows, cells) for rows in (24, 12, 6) for cells in (24, 48, 72)}
rejection = {"accept": accept, "adjustment": options.adjustment}
ranking = mf.compare_designs(designs, truth=truth, draws=draws, data_sets=data_sets, seed=options.seed, **rejection)
ranking.to_csv(options.output / "ranking.csv")
for name, part in (("2g", " 24 cells"), ("3c", "24 rows"), ("3f", "6 rows")):
    keep(mf.plots.gains(ranking.loc[[label for label in designs if part in label]]), name)
keep(mf.plots.best_sets(ranking), "4e")

uniform, scratch = "24 rows, 24 cells", "6 rows, 24 cells"
pairs = ranking[ranking["best"] & (ranking["size"] == 2)].reset_index().set_index(["design", "tracks"])["statistics"]
panels = {
    uniform: {"2a": "cell_count", "2b": "displacement", "2c_3a": "pair_counts", "2e": "binning_variance_8"}
    | {"4a": pairs[uniform, True], "4b": pairs[uniform, False]},
    "24 rows, 72 cells": {"3b": "pair_counts"},
    "6 rows, 72 cells": {"3e": "pair_counts"},
    scratch: {
        "2d_3d": "pair_counts",
        "2f": "binning_variance_8",
        "4c": pairs[scratch, True],
        "4d": pairs[scratch, False],
    },
}
rejection |= {"learn": options.adjustment == "bounded", "chains": 1}
for label, shown in panels.items():
    table = mf.reference_table(designs[label], mf.stats.PARKER_2018, draws=draws, seed=options.seed)
    observed = designs[label].simulate(truth, seed=options.seed)
    for name, statistics in shown.items():
        posterior = table.posterior(observed, statistics.split(" + "), **rejection)
        figure = mf.plots.joint(posterior, var_names=list(truth), truth=truth)
        figure.suptitle(f"{label}: {statistics}")
        keep(figure, name)

print("Table 2, for the scratch: estimate and 90% interval by rejection, and then by data cloning")
for statistic, names in (("displacement", ["p_move"]), ("cell_count", ["p_divide"]), ("pair_counts", list(truth))):
    posterior = table.posterior(observed, [statistic], **rejection)
    estimate = mf.data_cloning(designs[scratch], observed, statistics=[statistic], seed=options.seed)
    for name in names:
        cloned = mf.studies.summary_table(estimate).loc[name, ["mle", "low_90", "high_90"]]
        rejected = np.quantile(posterior.posterior[name], [0.5, 0.05, 0.95])
        print(
            f"{statistic}, {name}", *("{:.3g} ({:.3g} to {:.3g})".format(*row) for row in (rejected, cloned)), sep="\t"
        )
keep(mf.plots.cloning(estimate, rejection=posterior), "5")
print(f"The figures and the table of gains are in {options.output}.")
