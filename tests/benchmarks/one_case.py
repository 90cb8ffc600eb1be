"""Time one case in this fresh process, on each of the pickled inputs that are named, and write the figures down."""

import ctypes
import gc
import json
import pickle
import sys
import time
from pathlib import Path

from . import cases
from .timing import own_peak_megabytes, seconds

_BRIEF = 0.5  # seconds; a quicker call is repeated


def main(code, began, *inputs):
    figures = []
    for path in map(Path, inputs):
        names = vars(cases) | pickle.loads(path.read_bytes())
        gc.collect()
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")  # starts the peak again

        def call(names=names):
            eval(code, names)

        if not figures:
            call()
            figures.append(time.time() - float(began))
        taken = seconds(call, 1)
        figures.append((min(taken, seconds(call)) if taken < _BRIEF else taken, own_peak_megabytes()))
    Path("figures.json").write_text(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
