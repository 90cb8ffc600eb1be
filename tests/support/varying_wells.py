"""Wells whose rates vary about those of their population."""

import numpy as np
from scipy.special import ndtri

import motilefit as mf

RATES = {"diffusivity": 300, "proliferation_rate": 0.04}
BENCH = mf.studies.AssayDesign(scratch_rows=12, cells=60, replicates=1, tracked_cells=0).model()


def varying_wells(count, spread, seed, *, rates=RATES, bench=BENCH, even=False):
    """The assay, and each well's true rates. `spread` is the SD of their logs.

    A few random wells may happen to be alike. With `even`, they lie at evenly spaced quantiles of the population.
    """
    random = np.random.default_rng(seed)
    scores = ndtri((np.arange(count)[:, None] + [0.5, 0.5]) / count) if even else random.standard_normal((count, 2))
    truths = np.array(list(rates.values())) * np.exp(np.multiply(spread, scores))
    seeds = random.integers(2**62, size=count).tolist()
    wells = [
        bench.simulate(dict(zip(rates, row, strict=True)), seed=s).wells[0]
        for row, s in zip(truths, seeds, strict=True)
    ]
    return mf.Assay(tuple(wells), bench.lattice, tuple(f"well ${number}" for number in range(count))), truths
