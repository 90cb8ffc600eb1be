"""Find out, before going to the bench, which assay will give the rates that you need.

    python recipes/design_an_assay.py --diffusivity 300 --proliferation-rate 0.04 --precision 0.1

All data are simulated, at the rates that you expect. Edit the designs and the costs to suit your lab.
"""

import argparse
from pathlib import Path

import motilefit as mf

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--diffusivity", type=float, default=500, help="that you expect, in µm²/h")
parser.add_argument("--proliferation-rate", type=float, default=0.06, help="that you expect, in 1/h")
parser.add_argument("--precision", type=float, default=0.1, help="needed for the diffusivity; 0.1 is ±10%%")
parser.add_argument("--quick", action="store_true", help="a rough answer in a few seconds")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--output", type=Path, default=Path("design_results"), help="folder for the results")
options = parser.parse_args()
options.output.mkdir(parents=True, exist_ok=True)
truth = {"diffusivity": options.diffusivity, "proliferation_rate": options.proliferation_rate}
print(f"Assays are simulated with {truth}.")

# Which geometry, and which statistics? Is tracking needed?
designs = {"scratch": mf.ExclusionProcess(seeded_rows=6), "uniform": mf.ExclusionProcess(seeded_rows=24)}
effort = {"draws": 2000, "data_sets": 2} if options.quick else {}
ranking = mf.compare_designs(designs, truth=truth, seed=options.seed, **effort)
print(ranking[ranking["best"]].drop(columns="best").round(2).to_string())
ranking.to_csv(options.output / "ranking.csv")
mf.plots.gains(ranking).savefig(options.output / "statistics.png")
mf.plots.best_sets(ranking).savefig(options.output / "best_sets.png")

# What is the cheapest assay that is precise enough? Costs are in minutes of work.
cost = mf.studies.LabCost(hour=2, well=10, scratch=3, image=2, cell=0.02, tracked_hour=0.15)
effort = {"population": 8, "generations": 2, "simulations": 400} if options.quick else {}
precision = {"diffusivity": options.precision}
front = mf.studies.optimise_design(truth, cost=cost, precision=precision, seed=options.seed, **effort)
print(f"The cheapest assay that gives the diffusivity to ±{options.precision:.0%}:\n{front.iloc[0].to_string()}")
front.to_csv(options.output / "front.csv", index=False)
mf.plots.design_front(front).savefig(options.output / "front.png")
print(f"Gains are in nats. The tables and figures are in {options.output}.")
