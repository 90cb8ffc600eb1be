"""Imports, the first compilation, and the memory of a large table."""

import itertools
import os
import tempfile
from unittest import mock

from .timing import in_fresh_python, peak_megabytes, seconds

TABLE = "import motilefit as mf; mf.reference_table({}, draws={}, progress=False)"
SIMULATION = (
    "import motilefit as mf; model = {}\n"
    "model.simulate({{name: sum(ends) / 2 for name, ends in model.bounds.items()}}, progress=False)"
)
#: Each series starts with nothing compiled, and each of its models adds a part to the one before.
SERIES = (
    ("mf.ExclusionProcess()", ".adding(mf.parts.Death())", ".adding(mf.parts.Lag())"),
    ("mf.HomoCRW()",),
    ("mf.PersistentWalk()", ".adding(mf.parts.Jitter())", ".adding(mf.parts.Bias())", ".adding(mf.parts.Pauses())"),
)


def first_runs(series):
    """Each time is that of a whole process, from the start of Python."""
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        for model in itertools.accumulate(series):
            for job, code in (("A simulation", SIMULATION.format(model)), ("A table's row", TABLE.format(model, 1))):
                first, second = (seconds(lambda c=code: in_fresh_python(c), 1) for _ in range(2))
                print(f"{job} of {model}: {first:.1f} s with compilation, and then {second:.1f} s")


if __name__ == "__main__":
    for module in ("motilefit", "pyabc"):
        print(f"import {module}: {seconds(lambda m=module: in_fresh_python(f'import {m}')):.2f} s")
    for models in SERIES:
        first_runs(models)
    for names, columns in (("['cell_count', 'displacement']", 2), ("mf.stats.PARKER_2018", 104)):
        arguments = f"mf.ExclusionProcess(), {names}"
        in_fresh_python(TABLE.format(arguments, 1))
        peak = peak_megabytes(TABLE.format(arguments, 1_000_000))
        print(f"1,000,000 draws: peak {peak:.0f} MB, of which {8 * columns} are the summaries")
