"""Imports, the first compilation, and the memory of a large table."""

import os
import tempfile
from unittest import mock

from .timing import in_fresh_python, peak_megabytes, seconds

TABLE = "import motilefit as mf; mf.reference_table({}, draws={}, progress=False)"

if __name__ == "__main__":
    for module in ("motilefit", "pyabc"):
        print(f"import {module}: {seconds(lambda m=module: in_fresh_python(f'import {m}')):.2f} s")
    for model in ("mf.ExclusionProcess()", "mf.HomoCRW()"):
        with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
            first, second = (seconds(lambda m=model: in_fresh_python(TABLE.format(m, 1)), 1) for _ in range(2))
        print(f"One draw of {model}: {first:.1f} s with compilation, and then {second:.1f} s")
    for names, columns in (("['cell_count', 'displacement']", 2), ("mf.stats.PARKER_2018", 104)):
        arguments = f"mf.ExclusionProcess(), {names}"
        in_fresh_python(TABLE.format(arguments, 1))
        peak = peak_megabytes(TABLE.format(arguments, 1_000_000))
        print(f"1,000,000 draws: peak {peak:.0f} MB, of which {8 * columns} are the summaries")
