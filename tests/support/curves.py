"""Curves for models to mirror, and plates that were measured from a lattice."""

import numpy as np

import motilefit as mf
from motilefit.data.curves.curve import Curve

SPACING = 20
FIRST = {
    "wound_width_um": 320.0,
    "relative_wound_density": 0.0,
    "wound_confluence": 0.0,
    "confluence": 24.0,
    "cell_count": 288.0,
    "dead_count": 0.0,
}


def plate_of(wells, field=(800, 600), **labels):
    names = tuple(f"well {number}" for number in range(len(wells)))
    return mf.Curves(tuple(wells), names, SPACING, field).with_labels(**labels)


def blank(*measures, hours=range(0, 25, 2), **first):
    """A well whose measures stay at their first values."""
    time = np.array(hours, float)
    return Curve(time, {name: np.full(len(time), (FIRST | first)[name]) for name in measures})


def simulated(measures, count, seed, **truth):
    """Wells from the model of curves itself, with 2% of noise."""
    model = mf.ExclusionProcess.like(plate_of([blank(*measures)] * count))
    values = {name: 0.02 for name in model.parameters if name.endswith("_noise")} | truth
    known = {name: value for name, value in values.items() if name in model.parameters}
    return list(model.simulate(known, seed=seed, progress=False).wells)


def measured(hours, rows, measures, random, *, gap, level):
    """One well, from the share of sites filled by (time, row) of 30 columns. It has noise, and 2% of spikes.

    A row of the first wound or near it counts as open while its share is below `level`.
    """
    distance = abs(np.arange(rows.shape[1]) + 0.5 - rows.shape[1] / 2) * SPACING
    inside, outside = rows[:, distance < gap / 2].mean(axis=1), rows[:, distance > gap / 2].mean(axis=1)
    true = {
        "wound_width_um": SPACING * (rows[:, distance < 0.75 * gap] < level).sum(axis=1),
        "relative_wound_density": 100 * inside / outside,
        "confluence": 100 * rows.mean(axis=1),
        "cell_count": 30 * rows.sum(axis=1),
    }
    noise = {"wound_width_um": 10, "relative_wound_density": 1.5}
    seen = {}
    for name in measures:
        values = true[name] + noise.get(name, 0.02 * true[name]) * random.standard_normal(len(hours))
        spikes = (random.random(len(hours)) < 0.02) * random.choice([-1, 1], len(hours))
        seen[name] = np.maximum(values + spikes * random.uniform(0.3, 0.7, len(hours)) * true[name].max(), 0)
    return Curve(np.array(hours, float), seen)
