"""Drive pyabc yourself, with motilefit's model adapter, distance, sampler and regression adjustment.

It runs on simulated wells. For real ones, take `observed` from `mf.read_assay` and `model` from
`mf.ExclusionProcess.like(observed)`.
"""

import arviz as az
import numpy as np
import pyabc

import motilefit as mf

truth = {"p_move": 0.25, "p_divide": 0.0025}
print(f"These wells are simulated, with {truth}.")
model = mf.ExclusionProcess()
observed = model.simulate(truth, seed=1)
adapter = mf.abc.Model(model, [mf.stats.cell_count, mf.stats.displacement])

histories = []
for seed in (1, 2):  # independent runs, which become ArviZ's chains
    sampler = mf.abc.BatchSampler(seed=seed)
    abc = pyabc.ABCSMC(adapter, model.prior, mf.abc.MADDistance(), population_size=300, sampler=sampler)
    abc.new("sqlite://", adapter.summarise(observed))  # in memory; "sqlite:///run.db" keeps it
    histories.append(abc.run(max_nr_populations=5))

before, weights = histories[0].get_distribution()
after, _ = mf.abc.adjust(histories[0], model.prior)
for label, particles in (("before", before), ("after", after)):
    spread = np.sqrt(np.cov(particles["p_move"], aweights=weights))
    print(f"SD of p_move {label} adjustment: {spread:.4f}")

posterior = mf.abc.posterior(histories, adapter, seed=3)
print(az.summary(posterior, var_names=list(truth), round_to=5).assign(truth=truth).to_string())
