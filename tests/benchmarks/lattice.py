"""The lattice model against plain C, our sampler against pyabc's, and start-up time and memory."""

import logging
import warnings

import pyabc
from support.shared import ABSENT, SHARED, yardstick

import motilefit as mf

from .timing import in_fresh_python, peak_megabytes, seconds

MODEL = mf.ExclusionProcess()
TWO = [mf.stats.cell_count, mf.stats.displacement]
TRUTH = {"p_move": 0.25, "p_divide": 0.0025}


def table_milliseconds(model, statistics, workers, draws):
    options = {"seed": 1, "workers": workers, "progress": False}
    return seconds(lambda: mf.reference_table(model, statistics, draws=draws, **options)) / draws * 1000


def against_c():
    if not SHARED.exists():
        return print(f"Skipped the comparison with C: it {ABSENT}.")
    plain = min(yardstick("lattice.c", 4000, 1) for _ in range(3))
    print(f"lattice.c: {plain:.3f} ms a draw")
    for label, statistics in (("cell_count and displacement", TWO), ("all 13", mf.stats.PARKER_2018)):
        one, two = (table_milliseconds(MODEL, statistics, workers, 20_000) for workers in (1, 2))
        print(f"{label}: {one:.3f} ms, {plain / one:.1f} times C; two workers {one / two:.2f} times one")


def against_pyabc():
    adapter = mf.abc.Model(MODEL, TWO, progress=False)
    observed = adapter.summarise(MODEL.simulate(TRUTH, seed=1))

    def run(sampler, particles, generations):
        abc = pyabc.ABCSMC(adapter, MODEL.prior, mf.abc.MADDistance(), population_size=particles, sampler=sampler)
        abc.new("sqlite://", observed)
        abc.run(max_nr_populations=generations)

    for size in ((200, 8), (1000, 6), (1000, 12)):
        ours = seconds(lambda size=size: run(mf.abc.BatchSampler(seed=1, progress=False), *size), 1)
        theirs = seconds(lambda size=size: run(None, *size), 1)
        print(f"ABC-SMC, {size[0]} particles, {size[1]} generations: {ours:.1f} s, against {theirs:.1f} s with "
              f"pyabc's default sampler ({ours / theirs:.2f})")  # fmt: skip


def other_shapes():
    @mf.statistic
    def front(replicate):
        return replicate.final.y.max()

    large = {"seeded_rows": 19, "rows": 76, "columns": 101, "cells": 240}
    for label, model, statistics, draws in (
        ("usual, default statistics", MODEL, None, 4000),
        ("10 times the sites and cells", mf.ExclusionProcess(**large), None, 400),
        ("10 times the replicates", mf.ExclusionProcess(replicates=100), None, 400),
        ("300 × 300, 20,000 cells", mf.ExclusionProcess(rows=300, columns=300, seeded_rows=150, cells=20_000), None, 8),
        ("nearly full", mf.ExclusionProcess(seeded_rows=24, cells=700), None, 400),
        ("a plain Python statistic", MODEL, [front], 4000),
    ):
        print(f"{label}: {table_milliseconds(model, statistics, 1, draws):.3f} ms a draw")


def start_up_and_memory():
    for module in ("motilefit", "pyabc"):
        print(f"python -c 'import {module}': {seconds(lambda m=module: in_fresh_python(f'import {m}')):.2f} s")
    code = "import motilefit as mf; mf.reference_table(mf.ExclusionProcess(), {}, draws=1_000_000, progress=False)"
    for names, columns in (("['cell_count', 'displacement']", 2), ("mf.stats.PARKER_2018", 104)):
        print(f"1,000,000 draws: peak {peak_megabytes(code.format(names)):.0f} MB, of which summaries {8 * columns}")


if __name__ == "__main__":
    logging.getLogger("ABC").setLevel(logging.WARNING)
    warnings.simplefilter("ignore")
    against_c()
    against_pyabc()
    other_shapes()
    start_up_and_memory()
