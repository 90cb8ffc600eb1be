"""A small case of each long job, and ways to stop one."""

import contextlib
import multiprocessing
import warnings
from unittest import mock

import pandas as pd
import xarray as xr
from distributed import Client

import motilefit as mf
from motilefit.inference.table import ReferenceTable
from motilefit.inference.table_file import table_to_tree
from motilefit.results.posterior import to_tree
from motilefit.running import checkpoint
from motilefit.running.job import Job

SMALL = {"rows": 10, "columns": 10, "cells": 12, "duration": "2 h", "replicates": 2, "tracked_cells": 2}
TRUTH = {"p_move": 0.25, "p_divide": 0.005}
STATISTICS = ["cell_count", "displacement"]


def lattice(**changes):
    return mf.ExclusionProcess(**SMALL | changes)


def assay(seed=1):
    return lattice().simulate(TRUTH, seed=seed, progress=False)


def tracks(seed=1):
    walk = mf.Brownian(replicates=1, cells=12, duration="5 min")
    return walk.simulate({"speed_sd": 9.0}, seed=seed, progress=False)


def reference_table(**options):
    return mf.reference_table(lattice(), draws=4000, **options)


def calibrate(**options):
    return mf.calibrate(mf.Brownian.like(tracks()), tracks(), runs=2, generations=4, replicates=1, **options)


def choose_model(**options):
    walks = [walk.like(tracks()) for walk in (mf.Brownian, mf.HomoCRW)]
    return mf.choose_model(walks, tracks(), statistics=["speed_quantiles"], draws=500, **options)


def fit(**options):
    """Of real wells, so that each is also fitted alone."""
    model = mf.ExclusionProcess.like(assay())
    return mf.fit(model, assay(), statistics=STATISTICS, chains=2, particles=30, max_simulations=3000, **options)


def data_cloning(**options):
    return mf.data_cloning(lattice(), assay(), statistics=STATISTICS, clones=(1, 2), iterations=50, chains=2, **options)


def compare_conditions(**options):
    return mf.compare_conditions({"control": assay(), "treated": assay(seed=2)}, statistics=STATISTICS, **options)


def compare_designs(**options):
    designs = {"scratch": lattice(), "uniform": lattice(seeded_rows=10)}
    return mf.compare_designs(designs, statistics=STATISTICS, draws=1000, data_sets=2, **options)


def optimise_design(**options):
    ranges = {"microscope": {"rows": 8, "columns": 8}, "duration": ("1 h", "2 h"), "tracked_cells": (0, 2)}
    return mf.studies.optimise_design(TRUTH, population=8, generations=2, simulations=400, **ranges, **options)


JOBS = [
    reference_table,
    fit,
    data_cloning,
    calibrate,
    choose_model,
    compare_conditions,
    compare_designs,
    optimise_design,
]


def run(job, **options):
    with warnings.catch_warnings(action="ignore", category=mf.FitWarning):
        return job(**{"seed": 1, "progress": False} | options)


def assert_same(found, expected):
    """To the last bit, with the attributes."""
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(found, expected, check_exact=True)
        assert found.attrs == expected.attrs
    else:
        xr.testing.assert_identical(_tree(found), _tree(expected))


def _tree(result):
    if isinstance(result, ReferenceTable):
        return table_to_tree(result)
    return result.to_tree() if hasattr(type(result), "to_tree") else to_tree(result)


@contextlib.contextmanager
def counting():
    """Collect the number of rows in each piece of work that a job with a checkpoint computes."""
    counts, compute = [], Job._compute

    def counted(job, task, arguments, *others):
        if job._checkpoint is not None:
            counts.append(len(arguments[0]))
        compute(job, task, arguments, *others)

    with mock.patch.object(Job, "_compute", counted):
        yield counts


def forked(function, save_seconds=0.005):
    """Start a process that need import nothing, and by default saves its progress all the time."""

    def target():
        checkpoint.SAVE_SECONDS = (save_seconds, save_seconds)
        function()

    process = multiprocessing.get_context("fork").Process(target=target)
    process.start()
    return process


def local_cluster():
    """Two processes. Even with no dashboard the scheduler serves HTTP, by default on every address."""
    private = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    return Client(n_workers=2, threads_per_worker=1, **private)
