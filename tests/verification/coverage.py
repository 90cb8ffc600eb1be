"""How often the default 90% intervals hold the truth. Arguments choose parts: table, sharpness, fit."""

import json
import sys
import warnings

import numpy as np

import motilefit as mf

TRUTH = np.array([0.25, 0.0025])
DESIGNS = {
    f"{name}, {tracked} tracks": mf.ExclusionProcess(seeded_rows=rows, tracked_cells=tracked)
    for name, rows in (("scratch", 6), ("uniform", 24))
    for tracked in (5, 0)
}


def report(label, model, truths, infer):
    """`infer(data, index)` gives a posterior."""
    intervals, misfits = [], 0
    for index, truth in enumerate(truths):
        result = infer(model.simulate(dict(zip(model.parameters, truth, strict=True)), seed=index), index)
        intervals.append([np.quantile(result.posterior[name], [0.05, 0.95]) for name in model.parameters])
        misfits += any("cannot reproduce" in text for text in json.loads(result.attrs["cautions"]))
    low, high = np.moveaxis(intervals, -1, 0)
    covered, width = ((low <= truths) & (truths <= high)).mean(axis=0), (high - low).mean(axis=0)
    print(f"{label} ({len(truths)}): covered {covered.round(3)}, mean width {width.round(5)}, misfits {misfits}")


def from_prior(model, count, seed):
    return np.random.default_rng(seed).uniform(*np.transpose(list(model.bounds.values())), size=(count, 2))


def table():
    for seed, (label, model) in enumerate(DESIGNS.items()):
        made = mf.reference_table(model, seed=seed, progress=False)
        report(f"table, {label}", model, from_prior(model, 1000, seed), lambda data, _, t=made: t.posterior(data))


def sharpness():
    model, truths = DESIGNS["scratch, 0 tracks"], np.tile(TRUTH, (1000, 1))
    # One table's luck moves the mean width by about 0.005, so the data sets are shared among ten.
    made = [mf.reference_table(model, seed=seed, progress=False) for seed in range(10, 20)]
    report("default at the truth", model, truths, lambda data, index: made[index % 10].posterior(data))
    paper = {"learn": False, "adjustment": "plain", "accept": 0.01, "chains": 1}
    report(
        "the paper's pair_counts", model, truths, lambda data, i: made[i % 10].posterior(data, "pair_counts", **paper)
    )


def fit():
    """As for real wells: each data set is mirrored by `like`."""

    def infer(data, index):
        return mf.fit(mf.ExclusionProcess.like(data), data, seed=index, progress=False)

    model = DESIGNS["scratch, 0 tracks"]
    report("fit, scratch, 0 tracks", model, from_prior(model, 100, 20), infer)


if __name__ == "__main__":
    warnings.simplefilter("ignore", mf.FitWarning)
    for part in sys.argv[1:] or ["table", "sharpness", "fit"]:
        {"table": table, "sharpness": sharpness, "fit": fit}[part]()
