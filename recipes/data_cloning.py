"""Find the maximum likelihood estimate by data cloning, and test whether the data identify each rate.

    python recipes/data_cloning.py --statistics cell_count

The wells are simulated. For your own, set `observed` with mf.read_assay, as in scratch_assay.py.
"""

import argparse
from pathlib import Path

import arviz as az

import motilefit as mf

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--statistics", nargs="+", help="names from mf.stats; by default, the model's own")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--output", type=Path, default=Path("data_cloning_results"), help="folder for the results")
options = parser.parse_args()
options.output.mkdir(parents=True, exist_ok=True)

truth = {"diffusivity": 500, "proliferation_rate": 0.06}
print(f"Four scratched wells are simulated with {truth}.")
observed = mf.ExclusionProcess(replicates=4).simulate(truth, seed=options.seed)

model = mf.ExclusionProcess.like(observed)
estimate = mf.data_cloning(model, observed, statistics=options.statistics, seed=options.seed)
print(mf.studies.summary_table(estimate).loc[list(truth)].assign(truth=truth).to_string())
print("The last stage's chains as they ran. Their spread is half of the uncertainty:")
print(az.summary(mf.studies.cloning_stage(estimate, "clones_4"), var_names=list(truth), round_to=4).to_string())

mf.save(estimate, options.output / "estimate.nc")
mf.plots.cloning(estimate).savefig(options.output / "cloning.png")
print(f"Diffusivity is in µm²/h and proliferation_rate in 1/h. The estimate and its figure are in {options.output}.")
