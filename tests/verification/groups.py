"""Comparisons of conditions: false calls, power, the real sets, and the advice on replicates and movies.

Thousands of whole comparisons of wells would take days. So a pool of wells, curves or movies is simulated with true
values that cover a range, and each is fitted or measured once. A trial draws the true values of its units from its
design, takes an unused member of the pool that lies near each, and passes those to the hierarchy.
"""

import copy
import functools
import sys
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.stats
from support.shared import SHARED
from tqdm import tqdm

import motilefit as mf
from motilefit.inference.hierarchy.estimates import pool_measured
from motilefit.inference.hierarchy.grouping import Grouping
from motilefit.inference.simulator import Simulator
from motilefit.running.job import Job
from motilefit.stats.measures.summary import summarise_profile
from motilefit.studies.comparing import of_tracks
from motilefit.studies.fitting import pooling
from motilefit.studies.fitting.chains import Effort
from motilefit.studies.fitting.plates import fit_plates

from .verdict import holds, near, needs_reference_data, share, within

QUIET = {"progress": False}
TRIALS, DRAWS = 200, 1500
DIFFUSIVITY = 200  # in the middle of a pool of wells
REACH = 1.3  # of a pool's true values, in the log
#: The SDs of the log between replicates, and of what a replicate does to one condition alone.
BETWEEN, WITHIN = 0.3, 0.1


class Pool(NamedTuple):
    truths: np.ndarray  # logs, about 0
    estimates: np.ndarray  # logs
    matched: object  # a function from members, their grouping and a generator to draws by condition


def plain_cells():
    needs_reference_data()
    sys.path.append(str(SHARED / "yardsticks"))
    return __import__("plain_cells")


def true_values(random, replicates, paired, effect, between=BETWEEN):
    """By (condition, replicate)."""
    shared = random.normal(0, between, (1 if paired else 2, replicates))
    return shared + random.normal(0, WITHIN, (2, replicates)) + np.array([[-effect / 2], [effect / 2]])


def trials(pool, replicates, paired, effect, count=TRIALS, between=BETWEEN):
    """In each trial, whether the hierarchy and a t-test on the replicates' own estimates call a difference."""
    random, calls = np.random.default_rng([replicates, paired, bool(effect)]), []
    condition, replicate = np.indices((2, replicates)).reshape(2, -1)
    grouping = Grouping.of(condition, replicate if paired else None)
    for _ in range(count):
        wanted, members = true_values(random, replicates, paired, effect, between).ravel(), np.full(2 * replicates, -1)
        for unit in random.permutation(len(wanted)):
            nearest = np.argsort(abs(pool.truths - wanted[unit]))
            members[unit] = random.choice(nearest[~np.isin(nearest, members)][:3])
        low, high = np.quantile(np.diff(pool.matched(members, grouping, random)), [0.025, 0.975])
        test = (scipy.stats.ttest_rel if paired else scipy.stats.ttest_ind)(*pool.estimates[members].reshape(2, -1))
        calls.append((low * high > 0, test.pvalue < 0.05))
    return np.transpose(calls)


def false_calls_and_power(pool):
    gained, lost = 0, 0
    for replicates, paired in [(3, True), (3, False), (6, True), (6, False)]:
        design = f"{replicates} replicates, {'paired' if paired else 'unpaired'}"
        false, by_students = trials(pool, replicates, paired, 0)
        share(f"{design}: false calls ({by_students.mean():.1%} by the t-test)", false, high=0.06)
        ours, students = trials(pool, replicates, paired, -np.log(2 if replicates == 3 else 1.5))
        print(f"         power {ours.mean():.1%}, and {students.mean():.1%} by the t-test")
        gained, lost = gained + (ours > students).sum(), lost + (ours < students).sum()
    within("effects that only the hierarchy found, less those that only the t-test did", gained - lost, low=0)


def tracks_with(log_speed, seed):
    table = plain_cells().tracks(20 * np.exp(2 * log_speed), 1.5, jitter=0.3, cells=25, frames=30, seed=seed)
    return table.assign(movie=f"movie {seed}")


@functools.cache
def pool_of_movies():
    truths = np.linspace(-REACH, REACH, 300)
    profiles = [mf.motility_profile(mf.read_tracks(tracks_with(truth, seed))) for seed, truth in enumerate(truths)]
    speeds = [summarise_profile(profile, of_tracks._LEVEL)[0][1:4] for profile in profiles]
    rows = pd.DataFrame(speeds, columns=["estimate", "low", "high"])
    measured = of_tracks._measured(rows, "log", np.full(len(rows), 25), has_scatter=True)

    def matched(members, grouping, random):
        own = measured._make(values[members] for values in measured)
        return pool_measured(own, "log", 1, grouping, DRAWS, random).matched

    return Pool(truths, np.log(measured.value), matched)


def tracks():
    false_calls_and_power(pool_of_movies())


def whole_comparisons_of_tracks(count=100):
    """With no pool: every quantity of three paired replicates, none of which differs."""
    random, tables = np.random.default_rng(1), []
    for trial in range(count):
        movies = [
            tracks_with(truth, 6 * trial + 3 * condition + day).assign(condition=condition, replicate=day)
            for (condition, day), truth in np.ndenumerate(true_values(random, 3, True, 0))
        ]
        tables.append(mf.summary(mf.compare_conditions(mf.read_tracks(pd.concat(movies)), seed=trial, **QUIET)))
    calls = pd.concat(tables).dropna(subset="low").groupby("quantity", sort=False)["different"]
    for quantity, different in calls:
        share(f"false calls of {quantity}", different.to_numpy(bool), high=0.06)


def advised_replicates():
    pool = pool_of_movies()
    error = np.std(pool.estimates - np.polyval(np.polyfit(pool.truths, pool.estimates, 2), pool.truths))
    for ratio, paired in [(0.6, True), (0.8, True), (0.5, False), (0.65, False)]:
        spread = np.linalg.norm([error, WITHIN, 0 if paired else BETWEEN])
        (advice,) = mf.studies.replicates_needed(spread=spread, ratio=ratio, paired=paired).itertuples()
        power = trials(pool, advice.replicates, paired, np.log(ratio))[0].mean()
        near(f"power for {ratio} with {advice.replicates} replicates, paired={paired}", power, advice.power, 0.1)


def advice_from_pilots(count=40):
    """Each pilot of four paired replicates gives its own advice, and ten experiments follow that."""
    random, stated, found = np.random.default_rng(2), [], []
    for trial in range(count):
        movies = [
            tracks_with(truth, 8 * trial + 4 * condition + day).assign(condition=condition, replicate=day)
            for (condition, day), truth in np.ndenumerate(true_values(random, 4, True, 0))
        ]
        pilot = mf.compare_conditions(mf.read_tracks(pd.concat(movies)), seed=trial, **QUIET)
        (advice,) = mf.studies.replicates_needed(pilot, ratio={"speed": 0.8}).itertuples()
        stated.append(advice)
    table = pd.DataFrame(stated)
    for replicates, rows in table.groupby("replicates"):
        found.extend(trials(pool_of_movies(), replicates, True, np.log(0.8), 10 * len(rows))[0])
    print("         replicates advised:", table["replicates"].quantile([0.1, 0.5, 0.9]).tolist())
    near("power with the replicates that pilots advise", np.mean(found), table["power"].mean(), 0.1)


def advised_movies(count=100):
    truth = {"motility_coefficient": 40, "persistence_time": 2, "jitter": 1}
    (design,) = mf.studies.design_movies(truth, precision=0.2, frame_intervals="1 min", durations="30 min").itertuples()
    options = {"jitter": 1, "cells": design.cells, "frames": 31, "interval": 1}
    movies = (mf.read_tracks(plain_cells().tracks(40, 2, **options, seed=seed)) for seed in range(count))
    found = pd.concat(mf.motility_profile(movie).by_movie for movie in movies)
    for name in ("motility_coefficient", "persistence_time"):
        promised = getattr(design, f"{name}_precision")
        near(f"precision of {name}", 1.645 * np.log(found[name]).std(), promised, 3 * promised / np.sqrt(2 * count))


@functools.cache
def fitted_pool(kind, count):
    """The true log diffusivities of `count` wells or curves, and the wells as `compare_conditions` pools them."""
    truths = np.linspace(-REACH, REACH, count)
    data = kind(DIFFUSIVITY * np.exp(truths))
    with Job(1) as job:
        simulator = Simulator(mf.ExclusionProcess.like(data), None, None, data, job=job)
        plates = fit_plates(simulator, {"": data}, None, Effort.checked(), tqdm(disable=True))
    return truths, pooling.Pool(list(plates.values()))


def pool_of(kind, count, quantity):
    truths, wells = fitted_pool(kind, count)
    card, hierarchy = wells.plates[0].simulator.card, copy.copy(wells.hierarchy)
    column = [*card.reported, *card.derived].index(quantity)
    hierarchy.nuisance = [other for other in range(len(hierarchy.scales)) if other != column]  # only to save time
    units = [draws.reshape(-1, draws.shape[-1]) for draws in wells.units]

    def matched(members, grouping, random):
        roles = wells.roles._make(flags[members] for flags in wells.roles)
        found = hierarchy.populations([units[member] for member in members], grouping, DRAWS, random, roles)
        return np.log(found.matched[..., column])

    return Pool(truths, np.log([np.median(draws[:, column]) for draws in units]), matched)


def scratches(diffusivities):
    cells = plain_cells()
    wells = [cells.well(value, 0.03, fill=0.3, times=(0, 12), seed=seed) for seed, value in enumerate(diffusivities)]
    return mf.read_assay(wells, field=cells.FIELD, cell_diameter=cells.SPACING)


def wound_curves(diffusivities):
    """The width of the rows that are less than a third as full as the sheet, and the count, with noise."""
    random, tables, hours = np.random.default_rng(1), [], np.arange(0, 25, 2)
    for seed, value in enumerate(diffusivities):
        images = plain_cells().well(value, 0.03, times=tuple(hours), seed=seed).values()
        rows = np.array([np.histogram(image["y_um"], np.arange(0, 801, 20))[0] for image in images])
        width = 20 * (rows[:, 8:32] < 4).sum(axis=1) + random.normal(0, 10, len(hours))
        count = rows.sum(axis=1) * random.normal(1, 0.02, len(hours))
        measures = {"wound_width_um": np.maximum(width, 0), "cell_count": count}
        tables.append(pd.DataFrame({"well": f"well {seed}", "time_h": hours, **measures}))
    return mf.read_curves(pd.concat(tables), cell_diameter=20, field=(800, 600))


def wells():
    false_calls_and_power(pool_of(scratches, 72, "diffusivity"))


def curves():
    false_calls_and_power(pool_of(wound_curves, 96, "diffusivity"))


def closure_of_curves():
    false_calls_and_power(pool_of(wound_curves, 96, "closure_speed"))


def effects_in(data, control, **options):
    table = mf.summary(mf.compare_conditions(data, control=control, seed=1, **QUIET, **options))
    return table.set_index(["condition", "quantity"])


def shown(row):
    return f"{row['estimate']:.3g} ({row['low']:.3g} to {row['high']:.3g})"


def real_tracks():
    needs_reference_data()
    sets = {path.stem: mf.read_tracks(path) for path in (SHARED / "data/groups").glob("*.csv")}
    names = sets["hl60_electrotaxis_3d"].labels["condition"]
    field = effects_in(sets["hl60_electrotaxis_3d"].with_labels(genotype=names.str[:2], field=names.str[3:]), "WT_0V")
    biased, lessened = field.loc[("WT_3V", "drift_x")], field.loc[("KO × 3V", "drift_x")]
    holds(f"the field biases wild-type HL-60: {shown(biased)}", biased["low"] > 0)
    holds(f"the knock-out lessens that: {shown(lessened)}", lessened["high"] < 0)
    faster = effects_in(sets["human_neutrophils_2d"], "pbs").loc[("fmlp", "speed")]
    holds(f"fMLP speeds up neutrophils: {shown(faster)}", faster["low"] > 1)
    slower = effects_in(sets["hl60_knockdown_2d"], "ctrl").loc[("ITGB2", "speed")]
    holds(f"ITGB2 slows HL-60, to the authors' 0.60: {shown(slower)}", slower["low"] < 0.6 < slower["high"] < 1)
    alike = effects_in(sets["msc_lpa_2d"], "ctrl").loc[("LPA", "speed")]
    holds(f"LPA is not said to change speed: {shown(alike)}", not alike["different"])


def real_curves():
    needs_reference_data()
    widths = mf.read_curves(SHARED / "data/curves/axl").select(measures="wound_width_um")
    line, drug = widths.labels["condition"].str.split(expand=True).to_numpy().T
    plate = widths.with_labels(condition=drug, replicate=line).select(condition=["UT", "E"])
    slower = effects_in(plate, "UT").loc[("E", "closure_speed")]
    holds(f"erlotinib slows closure, over ten lines: {shown(slower)}", slower["high"] < 1)

    growth = mf.read_curves({"confluence": SHARED / "data/curves/bae2020/101117_H1299_confluence_phase.csv"})
    effects = mf.compare_conditions(growth.select(condition=["Control", "DOX"]), control="Control", seed=1, **QUIET)
    curve = mf.studies.dose_response(effects).set_index("quantity").loc["proliferation_rate"]
    print(curve.to_string())
    holds("doxorubicin has a half-maximal dose", curve["reached"])
    within("its greatest effect on division", curve["greatest_effect_high"], high=0.5)
    mf.plots.doses(effects, var_names="proliferation_rate").savefig("doses.png")


def halving_over_three_days(count=6):
    """Whole comparisons, with one well of each condition on each of three days that differ fourfold."""
    cells, days, calls = plain_cells(), np.repeat([150, 300, 600], 2), []
    for trial in range(count):
        wells = [cells.well(value, 0.04, seed=6 * trial + n) for n, value in enumerate(days * np.tile([1, 0.5], 3))]
        plate = mf.read_assay(wells, field=cells.FIELD, cell_diameter=cells.SPACING)
        effects = mf.compare_conditions(plate.with_labels(condition=["a", "b"] * 3, replicate=days), seed=1, **QUIET)
        found = mf.summary(effects).set_index("quantity").loc["diffusivity"]
        students = scipy.stats.ttest_rel(*np.log(effects["replicates"]["diffusivity"].to_numpy()).reshape(2, 3))
        print(f"         {shown(found)}, and p = {students.pvalue:.2g} by the t-test")
        calls.append((found["high"] < 1, students.pvalue < 0.05))
    ours, by_students = np.sum(calls, axis=0)
    within(f"halvings found, of {count}", ours, low=max(by_students, count / 2))


PARTS = (
    *(wells, curves, closure_of_curves, tracks, whole_comparisons_of_tracks, halving_over_three_days),
    *(advised_replicates, advice_from_pilots, advised_movies, real_tracks, real_curves),
)
