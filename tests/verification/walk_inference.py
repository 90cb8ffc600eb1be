"""Posteriors, model choice and tests for the walks."""

import json
import time

import numpy as np
import pandas as pd
from support.walks import EXAMPLES, PUBLISHED_CRW, PUBLISHED_LEVY, WALKS, authors_tracks, real_tracks

import motilefit as mf

from .verdict import holds, near, needs_reference_data, share, within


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


def coverage(data_sets=500):
    for seed, kind in enumerate(WALKS):
        walk, hits, flags = kind(replicates=4), [], []
        table = mf.reference_table(walk, seed=seed, progress=False)
        for truth, tracks in from_prior(walk, data_sets, seed):
            result = table.posterior(tracks)
            hits.append(covers(result, truth))
            flags.append(rejected(result))
        for name, covered in pd.DataFrame(hits).items():
            share(f"{kind.__name__}: 90% intervals that hold {name}", covered, 0.87, 0.93)
        share(f"{kind.__name__}: its own data that the test of fit rejects at 5%", flags, high=0.05)
        if kind is mf.HomoCRW:
            wrong = [rejected(table.posterior(tracks)) for _, tracks in from_prior(mf.LevyWalk(replicates=4), 200, 9)]
            share("Lévy tracks that are rejected as HomoCRW", wrong, low=0.95)


def fit(data_sets=40):
    """Short movies, because each data set costs a whole fit."""
    for seed, kind in enumerate((mf.HomoCRW, mf.InverseHeteroCRW)):
        walk, hits, warned = kind(replicates=1, cells=40, duration="10 min"), [], 0
        for index, (truth, tracks) in enumerate(from_prior(walk, data_sets, seed)):
            result = mf.fit(walk, tracks, seed=index, progress=False)
            hits.append(covers(result, truth))
            warned += any("budget" in text for text in json.loads(result.attrs["cautions"]))
        print(f"{kind.__name__}: {np.mean(pd.DataFrame(hits)):.3f} covered in all; {warned} ran out of budget")
        for name, covered in pd.DataFrame(hits).items():
            share(f"90% intervals that hold {name}", covered, 0.87, 0.93)


def choice(data_sets=150):
    """A data set whose probabilities are withheld counts as a wrong choice."""
    walks = [kind(replicates=4) for kind in WALKS]
    first = mf.choose_model(walks, walks[0].simulate(EXAMPLES[mf.Brownian], seed=0), seed=1, progress=False)
    rows, withheld = [], []
    for seed, walk in enumerate(walks, 10):
        true, chosen = type(walk).__name__, []
        for index, (_, tracks) in enumerate(from_prior(walk, data_sets, seed)):
            found = first.for_data(tracks).probabilities
            withheld.append(found.isna().all())
            chosen.append(found.index[0] == true and not withheld[-1])
            rows += [(p, name == true) for name, p in found.dropna().items()]
            if index == 0 and "CRW" in true:
                quick = {"runs": 1, "replicates": 1, "seed": 1, "progress": False}
                ranking = mf.compare_fronts([mf.calibrate(other, tracks, **quick) for other in walks]).ranking
                print(true, found.head(2).round(3).to_dict(), ranking["lambda"].round(4).to_dict())
        share(f"data sets of {true} for which it is chosen", chosen, low=0.9)
    share("data sets whose probabilities are withheld", withheld, high=0.05)
    table = pd.DataFrame(rows, columns=["p", "right"])
    for edges, cases in table.groupby(pd.cut(table["p"], [0, 0.01, 0.1, 0.5, 0.9, 0.99, 1]), observed=True):
        mean = cases["p"].mean()
        limits = np.clip([mean - 0.02, mean + 0.02], 0, 1)
        share(f"true walks among those given {edges}, on average {mean:.3f}", cases["right"], *limits)


def require_published(result, published):
    """The intervals are of 99%, as there are up to nine. None can hold a value at its prior's edge, as 0 is."""
    for name, value in published.items():
        low, high = np.quantile(result.posterior[name], [0.005, 0.995])
        within(f"the published {name}", value, low if value else low - (high - low) / 10, high)


def authors():
    needs_reference_data()
    for name, kind in (("inverse_hetero_crw", mf.InverseHeteroCRW), ("levy", mf.LevyWalk)):
        tracks = authors_tracks(name)
        found = mf.choose_model([w.like(tracks, top_speed=25) for w in WALKS], tracks, seed=1, progress=False)
        print(found)
        holds(f"{kind.__name__} comes first", found.probabilities.index[0] == kind.__name__)
    tracks = authors_tracks("inverse_hetero_crw")
    require_published(
        mf.fit(mf.InverseHeteroCRW.like(tracks, top_speed=25), tracks, seed=1, progress=False), PUBLISHED_CRW
    )


def levy():
    """The authors' Lévy files have speeds far above 100 µm/min, and a first frame that lasts one 3 s step."""
    needs_reference_data()
    tracks = authors_tracks("levy").select(start="30 s")
    require_published(mf.fit(mf.LevyWalk.like(tracks, top_speed=1000), tracks, seed=1, progress=False), PUBLISHED_LEVY)


def cells():
    thin = {"volume": (412, 412, 30), "cells": 60, "replicates": 2, "periodic": True}
    for kind in (mf.HomoCRW, mf.InverseHomoCRW, mf.LevyWalk, mf.InverseHeteroCRW):
        data = (kind(**thin).simulate(EXAMPLES[kind], seed=seed, progress=False) for seed in range(100))
        p_values = [mf.heterogeneity(t, fits=0, seed=seed, progress=False).p_value for seed, t in enumerate(data)]
        limit = {"low": 0.95} if kind is mf.InverseHeteroCRW else {"high": 0.05}
        share(f"data sets of {kind.__name__} whose cells are found to differ", np.array(p_values) <= 0.05, **limit)
    parts = mf.parts.Pauses(), mf.parts.Jitter(), mf.parts.CellDifferences()
    walk = mf.PersistentWalk(volume=(3000, 3000), cells=40, replicates=1, duration="60 min").adding(*parts)
    alike = dict.fromkeys(walk.parameters, 0) | {"pause_time": 1.5, "speed_saturation": 0.05}
    smooth = alike | {"motility_coefficient": 40, "persistence_time": 2}
    for name, values, limits in (
        ("a smooth velocity", smooth, (0.02, 0.1)),
        ("pauses", smooth | {"persistence_time": 0.7, "pause_share": 0.27, "jitter": 0.2}, (0.02, 0.1)),
        ("speeds that differ by 20%", smooth | {"speed_spread": 0.2}, (0.95, 1)),
    ):
        data = (walk.simulate(values, seed=seed, progress=False) for seed in range(100))
        p_values = [mf.heterogeneity(t, fits=0, seed=seed, progress=False).p_value for seed, t in enumerate(data)]
        share(f"data sets with {name} whose cells are found to differ", np.array(p_values) <= 0.05, *limits)


def real():
    """The time is to be set beside that of `walk_rankings.real`."""
    needs_reference_data()
    for name in ("lymph_node_t_cells", "ear_neutrophils"):
        tracks, began = real_tracks(name), time.process_time()
        found = mf.choose_model([walk.like(tracks) for walk in WALKS], tracks, seed=1, progress=False)
        print(f"{name}: {time.process_time() - began:.0f} s of one core", found, sep="\n")
        print(found.goodness_of_fit.to_string())
        holds("no walk fits, and none is called probable", found.probabilities.isna().all())
        holds("Brownian motion fits worst", found.probabilities.index[-1] == "Brownian")
        fewer = mf.choose_model([walk.like(tracks) for walk in WALKS[:4]], tracks, seed=2, progress=False)
        for walk, misfit in fewer.goodness_of_fit["misfit"].items():
            near(
                f"the misfit of {walk} with another seed and company",
                misfit,
                found.goodness_of_fit.loc[walk, "misfit"],
                1e-9,
            )
        print(cells := mf.heterogeneity(tracks, fits=0, seed=1, progress=False))
        within("the p-value that the cells are identical", cells.p_value, high=0.05)


PARTS = (coverage, fit, choice, authors, levy, cells, real)
