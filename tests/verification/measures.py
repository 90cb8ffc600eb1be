"""Do the intervals and tests of a motility profile hold, on an independent simulator's tracks and on real ones?"""

import itertools
import runpy

import numpy as np
import pandas as pd
from scipy.stats import norm
from support.shared import SHARED
from support.smooth_cells import read, step_covariance

import motilefit as mf

from .verdict import holds, needs_reference_data, share, within

FITTED = ["motility_coefficient", "persistence_time", "jitter"]
PAUSES = (4, 2)  # the mean minutes of a run and of a pause
LEVEL, TRIALS = 0.9, 100


def summary(tracks):
    profile = mf.motility_profile(tracks)
    band = profile.msd_band(level=LEVEL).iloc[[0, 9]].rename(columns={"msd": "estimate"})
    table = mf.summary(profile, level=LEVEL).set_index("quantity")
    return pd.concat([table, band.set_axis(["msd at 1 frame", "msd at 10 frames"])])


def true_values(motility, persistence, jitter, drift, pauses):
    """Of all the movies together, given each one's settings.

    Pauses multiply the velocity's autocorrelation by that of a switch, which gives it a second time scale.
    """
    running, switching = (pauses[0] / sum(pauses), 1 / pauses[0] + 1 / pauses[1]) if pauses else (1, 0)
    power = running * motility / persistence
    spread = np.mean(power * (running * persistence + (1 - running) / (1 / persistence + switching)))
    values = [spread, spread / np.mean(power), np.sqrt(np.mean(np.square(jitter))), np.mean(drift), 0]
    return pd.Series(values, [*FITTED, "drift_x", "drift_y"])


def check_coverage(label, tables, known, blurred):
    """A measure with no closed form is held against its mean over all the trials.

    Pauses are `blurred` if frames are as long as the persistence time. The tracks then cannot tell jitter from the
    faster time scale, so the intervals of jitter and persistence time allow for both, and may cover more than 95%.
    """
    truth = known.combine_first(pd.concat([table["estimate"] for table in tables], axis=1).mean(axis=1))
    for name, value in truth.items():
        hits = [table.loc[name, "low"] <= value <= table.loc[name, "high"] for table in tables]
        share(f"{label}: {name} is covered", hits, 0.85, 1 if blurred and name in FITTED[1:] else 0.95)


def exact_widths(interval, jitter, cells=80, frames=60):
    """Of the intervals that the Fisher information of the exact likelihood gives."""
    truth = np.array([20, 2, jitter])
    here = step_covariance(frames - 1, interval, *truth)
    nudged = [step_covariance(frames - 1, interval, *(truth + nudge)) for nudge in 1e-6 * np.eye(3)]
    slopes = [np.linalg.solve(here, there - here) / 1e-6 for there in nudged]
    information = cells * np.einsum("aij,bji->ab", slopes, slopes)  # two axes, each with half the trace
    return 2 * norm.ppf((1 + LEVEL) / 2) * np.sqrt(np.diag(np.linalg.inv(information)))


def simulator():
    needs_reference_data()
    return runpy.run_path(str(SHARED / "yardsticks/plain_cells.py"))["tracks"]


def one_movie():
    simulate, seeds = simulator(), itertools.count()
    for interval, (jitter, drift), pauses in itertools.product((0.5, 2), ((0, 0), (0.5, 1)), (None, PAUSES)):
        label = f"every {interval} min, jitter {jitter}, drift {drift}, pauses {pauses}"
        options = {"jitter": jitter, "drift": drift, "pauses": pauses, "interval": interval}
        tables = [summary(read(simulate(20, 2, **options, seed=next(seeds)))) for _ in range(TRIALS)]
        check_coverage(label, tables, true_values(20, 2, jitter, drift, pauses), pauses and interval == 2)
        if jitter and not pauses:
            widths = np.median([(table["high"] - table["low"])[FITTED] for table in tables], axis=0)
            for name, ratio in zip(FITTED, widths / exact_widths(interval, jitter), strict=True):
                within(f"{label}: the width for {name}, over the exact likelihood's", ratio, high=1.25)


def movies_that_differ():
    simulate, random = simulator(), np.random.default_rng(1)

    def settings(movies):
        factors = random.lognormal(0, 0.25, (3, movies))
        return *(factors * [[20], [2], [0.5]]), random.normal(1, 0.5, movies)

    for movies, interval, pauses in [(3, 0.5, None), (6, 0.5, PAUSES), (6, 2, None), (3, 2, PAUSES)]:
        options, tables = {"pauses": pauses, "interval": interval, "cells": 40, "frames": 40}, []
        for _ in range(TRIALS):
            made = [
                simulate(motility, persistence, jitter=jitter, drift=drift, **options, seed=random.integers(2**31))
                for motility, persistence, jitter, drift in zip(*settings(movies), strict=True)
            ]
            tables.append(summary(read(*made)))
        label = f"{movies} movies, every {interval} min, pauses {pauses}"
        check_coverage(label, tables, true_values(*settings(100_000), pauses), pauses and interval == 2)


def real_points(name, condition=None):
    needs_reference_data()
    if condition is None:
        return pd.read_csv(SHARED / f"data/tracks/{name}.csv").rename(columns={"t_s": "time_s"}).assign(movie=name)
    points = pd.read_csv(SHARED / f"data/groups/{name}.csv").query("condition == @condition")
    movie = points["replicate"].astype(str) + "/" + points["movie"].astype(str)
    return points.assign(movie=movie).drop(columns=["condition", "replicate"])


def real_sets():
    for name in ("lymph_node_t_cells", "lymph_node_b_cells", "ear_neutrophils"):
        yield name, real_points(name)
    points = pd.read_csv(SHARED / "data/tracks/bt549_2d.csv").set_axis(["track", "x_um", "y_um", "time_s"], axis=1)
    yield "bt549_2d", points.assign(time_s=600 * points["time_s"], movie="bt549")
    for name, condition in (("hl60_electrotaxis_3d", "WT_3V"), ("hl60_knockdown_2d", "ctrl")):
        yield name, real_points(name, condition)


def agreement(parts, names):
    """Whether two estimates differ by no more than the facing halves of their intervals, added in quadrature."""
    one, other = (mf.summary(mf.motility_profile(mf.read_tracks(part)), level=LEVEL) for part in parts)
    for name in names:
        rows = [table.set_index("quantity").loc[name] for table in (one, other)]
        lower, upper = sorted(rows, key=lambda row: row["estimate"])
        room = np.hypot(lower["high"] - lower["estimate"], upper["estimate"] - upper["low"])
        yield upper["estimate"] - lower["estimate"] <= room


def real_halves():
    """Each half has half of the movies or, if there is one movie, half of its tracks."""
    random, names = np.random.default_rng(1), ["speed", "drift_x", *FITTED]
    for label, points in real_sets():
        unit = points["movie" if points["movie"].nunique() > 1 else "track"]
        if unit.nunique() < 10:  # too few ways to halve the movies, so the largest one's tracks are halved
            points = points[unit == unit.mode()[0]]
            unit = points["track"]
        halves = (unit.isin(random.permutation(unit.unique())[::2]) for _ in range(100))
        agreed = [list(agreement([points[half], points[~half]], names)) for half in halves]
        for name, hits in zip(names, np.transpose(agreed), strict=True):
            share(f"{label}: halves agree on {name}", hits, 0.85, 0.97)


def every_second_frame():
    for label, points in real_sets():
        frame = points.groupby("movie")["time_s"].rank(method="dense")
        (agreed,) = agreement([points, points[frame % 2 == 1]], ["motility_coefficient"])
        holds(f"{label}: every second frame gives the same motility coefficient", agreed)


def real_bias():
    def p_values(*source, **options):
        return mf.motility_profile(mf.read_tracks(real_points(*source)), **options).direction_tests["p_value"]

    within("ear neutrophils, the larger p", p_values("ear_neutrophils").max(), high=0.001)
    field = p_values("hl60_electrotaxis_3d", "WT_3V", direction=(1, 0))
    within("electrotaxis, Rayleigh's p over four movies", field["rayleigh"], high=0.05)
    within("electrotaxis, p along the field", field["forward"], high=0.05)
    wound = p_values("zebrafish_laser_wound_2d", "wound", towards=(82.7, 84.1))
    within("zebrafish, p towards the wound", wound["forward"], high=0.001)
    # Rayleigh's p is 0.02 here. B cells filmed in the same volume drift alike in y and z, so the tissue may have moved.
    within("lymph node T cells, Hotelling's p", p_values("lymph_node_t_cells")["hotelling"], low=0.05)
    for name, drifts in (("ear_neutrophils", True), ("lymph_node_t_cells", False)):
        printed = repr(mf.read_tracks(real_points(name)))
        holds(f"{name}: a drift is {'' if drifts else 'not '}printed", ("drift" in printed) == drifts)


PARTS = [one_movie, movies_that_differ, real_halves, every_second_frame, real_bias]
