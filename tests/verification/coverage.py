"""How often the default 90% intervals hold the truth, and how wide they are."""

import json
import time

import numpy as np

import motilefit as mf

from .verdict import share, within

TRUTH = np.array([0.25, 0.0025])
DESIGNS = {
    f"{name}, {tracked} tracks": mf.ExclusionProcess(seeded_rows=rows, tracked_cells=tracked)
    for name, rows in (("scratch", 6), ("uniform", 24))
    for tracked in (5, 0)
}


def rehearsed(made, statistics=None, trials=2000):
    """By parameter: whether each interval held the truth, and the geometric mean of their widths over the prior's."""
    found = mf.checks.rehearse(made, statistics, trials=trials, progress=False)
    (low, high), truths = np.quantile(found["draws"], [0.05, 0.95], axis=1), found["truth"].to_numpy()
    return ((low <= truths) & (truths <= high)).T, np.exp(np.log((high - low) / np.ptp(made.bounds, axis=1)).mean(0))


def intervals(model, truths, infer):
    """`infer(data, index)` gives a posterior. By parameter: the hits and the widths. And which fits were rejected."""
    ends, rejected = [], []
    for index, truth in enumerate(truths):
        result = infer(model.simulate(dict(zip(model.parameters, truth, strict=True)), seed=index), index)
        ends.append([np.quantile(result.posterior[name], [0.05, 0.95]) for name in model.parameters])
        rejected.append(any("cannot reproduce" in text for text in json.loads(result.attrs["cautions"])))
    low, high = np.moveaxis(ends, -1, 0)
    return ((low <= truths) & (truths <= high)).T, (high - low).T, rejected


def table():
    for seed, (label, model) in enumerate(DESIGNS.items()):
        covered, widths = rehearsed(mf.reference_table(model, seed=seed, progress=False))
        for name, hits, width in zip(model.parameters, covered, widths, strict=True):
            within(f"{label}: coverage of {name}, at a width of {width:.4f}", hits.mean(), 0.87, 0.93)


def single_statistics():
    model = mf.ExclusionProcess()
    names = [*model.statistics, "robust_invasion_depth", "robust_displacement"]
    made = mf.reference_table(model, names, seed=5, progress=False)
    for statistics in (*([name] for name in names), names):
        for name, hits in zip(model.parameters, rehearsed(made, statistics)[0], strict=True):
            within(f"{statistics[0] if len(statistics) == 1 else 'all'}: coverage of {name}", hits.mean(), 0.87, 0.93)


def nine_parameters():
    model = mf.InverseHeteroCRW(replicates=2)
    made = mf.reference_table(model, draws=21_000, seed=1, progress=False)  # 1,000 of them serve as data
    covered, widths = rehearsed(made, trials=1000)
    within("geometric mean width, as a share of the prior's", np.exp(np.log(widths).mean()), high=0.175)
    for name, hits in zip(model.parameters, covered, strict=True):
        within(f"coverage of {name}", hits.mean(), 0.87, 0.93)
    began = time.process_time()
    made.particles(made.layout, made.values[np.isfinite(made.values).all(axis=1).argmax()])
    within("processor seconds to train", time.process_time() - began, high=35)


def sharpness():
    model, truths = DESIGNS["scratch, 0 tracks"], np.tile(TRUTH, (400, 1))
    # The mean width varies by about 0.005 from table to table, so the data sets are shared among ten.
    made = [mf.reference_table(model, seed=seed, progress=False) for seed in range(10, 20)]
    paper = {"learn": False, "adjustment": "plain", "accept": 0.01, "chains": 1}
    covered, ours, rejected = intervals(model, truths, lambda data, i: made[i % 10].posterior(data))
    _, theirs, _ = intervals(model, truths, lambda data, i: made[i % 10].posterior(data, "pair_counts", **paper))
    ratio = ours[0].mean() / theirs[0].mean()
    within(f"width for p_move, {ours[0].mean():.3f}, over that from the paper's pair_counts", ratio, high=0.75)
    for name, hits in zip(model.parameters, covered, strict=True):
        share(f"coverage of {name} at the paper's truth", hits, low=0.87)
    share("fits rejected", rejected, high=0.01)


def fit():
    """As for a real well: each data set is mirrored by `like`."""

    def infer(data, index):
        return mf.fit(mf.ExclusionProcess.like(data), data, seed=index, particles=150, progress=False)

    model = mf.ExclusionProcess(replicates=1, cells=96, tracked_cells=0)
    truths = np.random.default_rng(20).uniform(0, [0.9, 0.009], size=(150, 2))
    covered, _, rejected = intervals(model, truths, lambda data, index: in_steps_of(model, infer(data, index)))
    for name, hits in zip(model.parameters, covered, strict=True):
        share(f"coverage of {name}", hits, 0.87, 0.93)
    share("fits rejected", rejected, high=0.01)


def in_steps_of(model, result):
    """A prior that widens shortens the step, and so changes what the probabilities mean."""
    for name, rate in model.rates.items():
        result.posterior[rate.parameter] = result.posterior[name] / rate.factor
    return result


PARTS = (table, single_statistics, nine_parameters, sharpness, fit)
