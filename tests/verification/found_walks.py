"""Is `find_model` right about tracks: on an independent simulator's, on simulations with one part, and on real ones?"""

import itertools

import numpy as np
import pandas as pd
from support.real_tracks import SIX, real_tracks
from tqdm import tqdm

import motilefit as mf
from motilefit.inference.simulator import Simulator
from motilefit.inference.synthetic.posterior import SyntheticEstimator
from motilefit.inference.widening import Problem
from motilefit.running.job import Job
from motilefit.running.seeds import Streams
from motilefit.studies.finding.needs import find_parts

from .measures import FITTED, LEVEL, PAUSES, exact_widths, simulator, true_values
from .verdict import holds, needs_reference_data, share, within

QUIET = {"progress": False, "workers": 1}
SETS = 150
SETTINGS = list(itertools.product((0.5, 2), ((0, 0), (0.5, 1)), (None, PAUSES)))
ENDS = [(1 - LEVEL) / 2, (1 + LEVEL) / 2]


def truth_of(jitter, drift, pauses):
    """Pauses slow the spread of cells, and leave the memory of their direction as it was."""
    truth = true_values(20, 2, jitter, drift, pauses)
    truth["persistence_time"] = 2
    return truth if jitter else truth.drop("jitter")  # no interval between quantiles can hold the edge of the prior


def coverage():
    """The model is found once for each setting, and the simulations near that set then serve the others too."""
    simulate, seeds = simulator(), itertools.count()
    for interval, (jitter, drift), pauses in SETTINGS:
        label = f"every {interval} min, jitter {jitter}, drift {drift}, pauses {pauses}"
        options = {"jitter": jitter, "drift": drift, "pauses": pauses, "interval": interval}
        first, *others = (mf.read_tracks(simulate(20, 2, **options, seed=next(seeds))) for _ in range(1 + SETS))
        model, base = mf.find_model(first, seed=1, **QUIET).model, mf.PersistentWalk.like(first)
        print(f"  {label}: {model.model_name()}")
        run = Simulator(model, base.adding(*base.parts_to_try(first)).statistics)
        estimator = SyntheticEstimator(Problem(run, run.observe(first), Streams(1)), 2, tqdm(disable=True))
        ends = np.array([np.quantile(estimator.fit(run.observe(each), 200).theta, ENDS, (0, 1)) for each in others])
        ends = dict(zip(model.parameters, ends.T, strict=True))
        for name, value in truth_of(jitter, drift, pauses).items():
            if name in ends or value:
                share(f"{label}: {name} is covered", (ends[name][0] <= value) & (value <= ends[name][1]), 0.85, 0.95)
        if jitter and not pauses:
            for name, exact in zip(FITTED, exact_widths(interval, jitter), strict=True):
                ratio = np.median(ends[name][1] - ends[name][0]) / exact
                within(f"{label}: the width for {name}, over the exact likelihood's", ratio, high=1.25)


def whole_calls():
    """As `coverage`, but every set has a call of its own. It also counts the parts that are found."""
    simulate, hits, absent, present = simulator(), [], [], []
    for seed, (interval, (jitter, drift), pauses) in enumerate(SETTINGS * 3, 10_000):
        table = simulate(20, 2, jitter=jitter, drift=drift, pauses=pauses, interval=interval, seed=seed)
        found = mf.find_model(mf.read_tracks(table), seed=seed, **QUIET)
        print(f"  every {interval} min, drift {drift}, pauses {pauses}: {found.model.model_name()}", flush=True)
        ends = mf.summary(found.posterior, level=LEVEL).set_index("quantity")
        truth = truth_of(jitter, drift, pauses).reindex(ends.index).dropna()
        hits.append(truth.between(ends["low"][truth.index], ends["high"][truth.index]))
        there = found.parts.index.isin(["Bias"] * bool(drift) + ["Pauses"] * bool(pauses))
        present += list(found.parts[there] > 0.5)
        absent += list(found.parts[~there] > 0.5)
    for name, own in pd.concat(hits).groupby(level=0):
        share(f"{name} is covered", own.to_numpy(), 0.85, 0.95)
    share("absent parts that are found", absent, high=0.1)
    share("parts that are there and are found", present, low=0.9)


#: Each part at an ordinary size, for cells that move about 2.5 µm a frame.
ORDINARY = {
    "CellDifferences": {
        "speed_spread": 0.6,
        "speed_saturation": 0.3,
        "persistence_spread": 0.4,
        "speed_persistence_coupling": 0.5,
    },
    "Activity": {"activity_spread": 1, "activity_saturation": 0.3, "activity_time": 3},
    "Pauses": {"pause_share": 0.25, "pause_time": 2},
    "SteadySpeed": {"steadiness": 0.6},
    "Bias": {"drift_x": 0.8, "drift_y": -0.6},
    "WrongLinks": {"wrong_link_rate": 0.02, "wrong_link_reach": 15, "wrong_link_return": 0.4, "wrong_link_crowding": 2},
    "Wobble": {"wobble": 1.5, "wobble_time": 0.5, "wobble_spread": 0.4},
}


def single_parts():
    """Tracks from our own walk with one part, of 80 cells and 60 frames."""
    walk = mf.PersistentWalk(volume=(3000, 3000), cells=80, replicates=1).adding(mf.parts.Jitter())
    present, absent = [], []
    for seed, (name, values) in enumerate([*ORDINARY.items()] * 3):
        model = walk.adding(getattr(mf.parts, name)())
        tracks = model.simulate({"motility_coefficient": 20, "persistence_time": 2, "jitter": 0.3, **values}, seed=seed)
        base = mf.PersistentWalk.like(tracks)
        parts = find_parts(tracks, base, base.parts_to_try(tracks), Job(seed, 1), tqdm(disable=True)).probabilities
        print(f"  {name}: {parts[parts > 0.2].round(2).to_dict()}", flush=True)
        present.append(parts[name] > 0.5)
        absent += list(parts.drop(name) > 0.5)
    share("absent parts that are found", absent, high=0.1)
    share("parts that are there and are found", present, low=0.9)


def bias_in_real_tracks():
    needs_reference_data()
    for name, biased in (("ear", True), ("electrotaxis", True), ("zebrafish", True), ("t_cells", False)):
        probability = mf.find_model(real_tracks(name), seed=1, **QUIET).parts["Bias"]
        holds(f"{name}: Bias has {probability:.2f}", (probability > 0.5) == biased)


def _log_motility(table, seed):
    """Its mean and SD."""
    draws = np.log(mf.find_model(mf.read_tracks(table), seed=seed, **QUIET).posterior.posterior["motility_coefficient"])
    return float(draws.mean()), float(draws.std())


def real_tracks_agree():
    """Two random halves of a set, and all frames against every second one. Gaps are in SDs of the difference."""
    needs_reference_data()
    gaps = {"halves": [], "frames": []}
    for name in SIX:
        table = (whole := real_tracks(name)).to_dataframe()
        tracks = table.groupby(["movie", "track"], observed=True)
        first = np.random.default_rng(0).permutation(tracks.ngroups)[tracks.ngroup()] % 2 == 0
        even = np.concatenate([movie.frame for movie in whole.movies]) % 2 == 0
        pairs = {"halves": (table[first], table[~first]), "frames": (table, table[even])}
        for kind, pair in pairs.items():
            (a, a_sd), (b, b_sd) = (_log_motility(own, n) for n, own in enumerate(pair))
            gaps[kind].append((a - b) / np.hypot(a_sd, b_sd))
            values = f"{np.exp(a):.3g} (±{a_sd:.0%}) and {np.exp(b):.3g} (±{b_sd:.0%})"
            print(f"  {name}, {kind}: {values}, {gaps[kind][-1]:.1f} SDs apart", flush=True)
    for kind, own in gaps.items():
        share(f"{kind} that agree at the 90% level", np.abs(own) < 1.645, low=0.9)


PARTS = (coverage, whole_calls, single_parts, bias_in_real_tracks, real_tracks_agree)
