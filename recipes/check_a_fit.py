"""The checks that a referee will ask for, all from one table of simulations.

It runs on simulated wells. For real data, take `observed` from a reader and `model` from `.like(observed)`.
"""

from pathlib import Path

import motilefit as mf

truth = {"diffusivity": 500, "proliferation_rate": 0.06}
print(f"These wells are simulated, with {truth}.")
observed = mf.ExclusionProcess().simulate(truth, seed=1)
model = mf.ExclusionProcess.like(observed)

table = mf.reference_table(model, seed=2)
posterior = table.posterior(observed)
trials = mf.checks.rehearse(table)  # some of the table's own draws stand in for data whose truth is known
sensitivity = mf.checks.tolerance(table, observed)
estimates = mf.summary(posterior)
estimates.insert(1, "truth", estimates["quantity"].map(truth))

for question, answer in {
    "What are the rates?": estimates,
    "Can the model reproduce the data?": mf.checks.goodness_of_fit(posterior),
    "Does the truth rank uniformly among the draws?": mf.checks.ranks(trials),
    "Do intervals cover as often as they claim?": mf.checks.coverage(trials),
    "How much can such data teach?": mf.checks.recovery(trials),
    "Does the answer depend on the tolerance?": sensitivity,
}.items():
    print(f"\n{question}\n{answer.to_string()}")

output = Path("check_a_fit_results")
output.mkdir(exist_ok=True)
mf.plots.goodness_of_fit(posterior).savefig(output / "goodness_of_fit.png")
mf.plots.tolerance(sensitivity).savefig(output / "tolerance.png")
for plot in (mf.plots.ranks, mf.plots.coverage, mf.plots.recovery):
    plot(trials).savefig(output / f"{plot.__name__}.png")
print(f"\nThe figures are in {output}.")
