"""Add statistics of your own, and see how much each narrows the posterior.

It runs on simulated wells. For real ones, take `observed` from `mf.read_assay` and `model` from
`mf.ExclusionProcess.like(observed)`.
"""

import numba
import numpy as np

import motilefit as mf


@mf.statistic(units="µm")
def front_position(replicate):
    """A number: how far the leading cell has got."""
    return replicate.final.y.max()


@mf.statistic(units="cells")
@numba.njit(nogil=True)  # optional; it pays for loops
def cells_by_band(replicate):
    """A vector: the cells in each of six bands across the image."""
    counts = np.zeros(6)
    for y in replicate.final.y:
        counts[int(6 * y / replicate.field[1])] += 1
    return counts


truth = {"diffusivity": 500, "proliferation_rate": 0.06}
print(f"These wells are simulated, with {truth}.")
model = mf.ExclusionProcess(tracked_cells=0)
observed = model.simulate(truth, seed=1)
print(f"front_position of the data: {front_position(observed):.0f} µm")

table = mf.reference_table(model, [mf.stats.cell_count, front_position, cells_by_band], draws=10_000, seed=2)
for added in (front_position, cells_by_band):
    posterior = table.posterior(observed, [mf.stats.cell_count, added])
    low, high = np.quantile(posterior.posterior["diffusivity"], [0.05, 0.95])
    print(f"cell_count and {added.name}: diffusivity is {low:.0f} to {high:.0f} µm²/h (90%)")
print(f"The true diffusivity is {truth['diffusivity']} µm²/h.")
