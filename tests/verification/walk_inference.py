"""Posteriors, model choice and tests for the walks. Name parts of `PARTS` to run only those."""

import json
import sys
import time
import warnings

import numpy as np
import pandas as pd
from support.walks import EXAMPLES, PUBLISHED_CRW, PUBLISHED_LEVY, WALKS, authors_tracks, real_tracks

import motilefit as mf


def from_prior(walk, count, seed):
    """Parameters, and the data that they give."""
    generator = np.random.default_rng(seed)
    for _ in range(count):
        truth = {name: generator.uniform(*bounds) for name, bounds in walk.bounds.items()}
        yield truth, walk.simulate(truth, seed=int(generator.integers(2**62)), progress=False)


def rejected(posterior):
    return mf.checks.goodness_of_fit(posterior)["missed"].any()


def covers(result, truth):
    intervals = {name: np.quantile(result.posterior[name], [0.05, 0.95]) for name in truth}
    return {name: low <= truth[name] <= high for name, (low, high) in intervals.items()}


def coverage():
    for seed, kind in enumerate(WALKS):
        walk, hits, flags = kind(replicates=4), [], []
        table = mf.reference_table(walk, seed=seed, progress=False)
        for truth, tracks in from_prior(walk, 500, seed):
            result = table.posterior(tracks)
            hits.append(covers(result, truth))
            flags.append(rejected(result))
        print(kind.__name__, pd.DataFrame(hits).mean().to_dict(), f"rejected {np.mean(flags):.3f}")
        if kind is mf.HomoCRW:
            wrong = [rejected(table.posterior(tracks)) for _, tracks in from_prior(mf.LevyWalk(replicates=4), 200, 9)]
            print(f"  Lévy tracks fitted as HomoCRW: rejected {np.mean(wrong):.3f}")


def fit():
    """Short movies, because each data set costs a whole fit."""
    for seed, kind in enumerate((mf.HomoCRW, mf.InverseHeteroCRW)):
        walk, hits, warned = kind(replicates=1, cells=40, duration="10 min"), [], 0
        for index, (truth, tracks) in enumerate(from_prior(walk, 40, seed)):
            result = mf.fit(walk, tracks, seed=index, progress=False)
            hits.append(covers(result, truth))
            warned += any("budget" in text for text in json.loads(result.attrs["cautions"]))
        shares = pd.DataFrame(hits).mean()
        print(kind.__name__, shares.to_dict(), f"in all {shares.mean():.3f}; {warned} ran out of budget")


def choice():
    walks = [kind(replicates=4) for kind in WALKS]
    first = mf.choose_model(walks, walks[0].simulate(EXAMPLES[mf.Brownian], seed=0), seed=1, progress=False)
    rows = []
    for seed, walk in enumerate(walks, 10):
        for index, (_, tracks) in enumerate(from_prior(walk, 150, seed)):
            found, true = first.for_data(tracks).probabilities, type(walk).__name__
            rows += [(true, name, p, name == true, name == found.index[0]) for name, p in found.items()]
            if index == 0 and "CRW" in true:
                quick = {"runs": 1, "replicates": 1, "seed": 1, "progress": False}
                ranking = mf.compare_fronts([mf.calibrate(other, tracks, **quick) for other in walks]).ranking
                print(true, found.head(2).round(3).to_dict(), ranking["lambda"].round(4).to_dict())
    table = pd.DataFrame(rows, columns=["true", "model", "p", "right", "chosen"])
    print(table[table["chosen"]].groupby("true")["right"].mean(), table[table["chosen"]][["p", "right"]].mean())
    print(table.groupby(pd.cut(table["p"], [0, 0.01, 0.1, 0.5, 0.9, 0.99, 1]))[["p", "right"]].agg(["mean", "size"]))


def authors():
    for name, kind, published in (
        ("inverse_hetero_crw", mf.InverseHeteroCRW, PUBLISHED_CRW),
        ("levy", mf.LevyWalk, PUBLISHED_LEVY),
    ):
        tracks, began = authors_tracks(name), time.process_time()
        print(mf.choose_model([w.like(tracks, top_speed=25) for w in WALKS], tracks, seed=1, progress=False))
        chosen = time.process_time()
        result = mf.fit(kind.like(tracks, top_speed=25), tracks, seed=1, progress=False)
        print(f"choose_model {chosen - began:.0f} s and fit {time.process_time() - chosen:.0f} s of one core")
        intervals = result.posterior.quantile([0.025, 0.5, 0.975], ("chain", "draw"))
        print(pd.DataFrame({key: [*intervals[key].to_numpy(), value] for key, value in published.items()}).T.round(2))
        print(result.attrs["cautions"], result.attrs["settings"], mf.checks.goodness_of_fit(result), sep="\n")


def levy():
    """The authors' Lévy files have speeds far above 100 µm/min, and a first frame that lasts one 3 s step."""
    tracks = authors_tracks("levy").select(start="30 s")
    result = mf.fit(mf.LevyWalk.like(tracks, top_speed=1000), tracks, seed=1, progress=False)
    print(result.posterior.quantile([0.025, 0.975], ("chain", "draw")).to_pandas().T, result.attrs["cautions"])


def cells():
    thin = {"volume": (412, 412, 30), "cells": 60, "replicates": 2, "periodic": True}
    for kind in (mf.HomoCRW, mf.InverseHomoCRW, mf.LevyWalk, mf.InverseHeteroCRW):
        data = (kind(**thin).simulate(EXAMPLES[kind], seed=seed, progress=False) for seed in range(100))
        p_values = [mf.heterogeneity(t, fits=0, seed=seed, progress=False).p_value for seed, t in enumerate(data)]
        print(f"{kind.__name__}: flagged {np.mean(np.array(p_values) <= 0.05):.2f}")
    for name in ("lymph_node_t_cells", "ear_neutrophils"):
        print(name, mf.heterogeneity(real_tracks(name), seed=1, progress=False))


def real():
    """The time is to be set beside that of `verification.walk_rankings real`."""
    for name in ("lymph_node_t_cells", "ear_neutrophils"):
        tracks, began = real_tracks(name), time.process_time()
        found = mf.choose_model([walk.like(tracks) for walk in WALKS], tracks, seed=1, progress=False)
        print(f"{name}: {time.process_time() - began:.0f} s of one core", found, sep="\n")
        print(found.goodness_of_fit.to_string())
        table = found.tables[found.probabilities.index[0]]
        trials = mf.checks.rehearse(table, progress=False)
        for check in (mf.checks.ranks, mf.checks.coverage, mf.checks.recovery):
            print(check(trials).round(2).to_string())
        print(mf.checks.tolerance(table, tracks, accept=(0.025, 0.05, 0.1))["verdict"].value_counts().to_dict())


PARTS = {part.__name__: part for part in (coverage, fit, choice, authors, levy, cells, real)}

if __name__ == "__main__":
    warnings.simplefilter("ignore", mf.FitWarning)
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
