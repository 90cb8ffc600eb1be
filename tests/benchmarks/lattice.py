"""The lattice model against plain C, and our sampler against pyabc's."""

import logging
import warnings

import pyabc
from support.shared import ABSENT, SHARED, yardstick

import motilefit as mf

from .cases import TRUTH, TWO
from .timing import seconds

MODEL = mf.ExclusionProcess()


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

    for size in ((200, 8), (1000, 12)):
        ours = seconds(lambda size=size: run(mf.abc.BatchSampler(seed=1, progress=False), *size), 1)
        theirs = seconds(lambda size=size: run(None, *size), 1)
        print(f"ABC-SMC, {size[0]} particles, {size[1]} generations: {ours:.1f} s, against {theirs:.1f} s with "
              f"pyabc's default sampler ({ours / theirs:.2f})")  # fmt: skip


if __name__ == "__main__":
    logging.getLogger("ABC").setLevel(logging.WARNING)
    warnings.simplefilter("ignore")
    against_c()
    against_pyabc()
