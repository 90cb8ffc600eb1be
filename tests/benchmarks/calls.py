"""Every public call and recipe at three sizes, as Markdown. Arguments keep only the cases that hold one of them."""

import json
import logging
import os
import re
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

from support.shared import ROOT

from motilefit.running.cluster import pickled

from .cases import CASES
from .inputs import Inputs


def measure(code, sizes, folder):
    """The seconds from starting Python to the end of a first call, and then (seconds, MB) for each size."""
    names = [name for name in re.findall(r"(?<![.'\w])\w+\b(?!=)", code) if hasattr(Inputs, name)]
    paths = []
    for inputs in sizes if names else sizes[:1]:
        paths.append(inputs.folder / "inputs.pickle")
        paths[-1].write_bytes(pickled({name: getattr(inputs, name) for name in names}))
    command = [sys.executable, "-W", "ignore", "-m", f"{__package__}.one_case", code, str(time.time()), *paths]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT / "tests"), *sys.path]), "MPLBACKEND": "agg"}
    compiled = set(ROOT.glob("src/**/*.nbc"))
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{code} failed:\n{done.stderr}")
    if compiled != set(ROOT.glob("src/**/*.nbc")):  # which happens once, and `start_up` times
        return measure(code, sizes, folder)
    return json.loads((folder / "figures.json").read_text())


def row(label, cold, *sizes):
    times = [f"{taken:.2g}" if taken < 10 else f"{taken:.0f}" for taken in (cold, *(taken for taken, _ in sizes))]
    if len(sizes) == 1:
        return f"| {label} | {times[0]} | | {times[1]} | | | {sizes[0][1]:.0f} |"
    (usual, memory), (large, large_memory) = sizes[1:]
    return f"| {label} | {' | '.join(times)} | {large / usual:.1f} | {memory:.0f}, {large_memory:.0f} |"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable()
    print("| Call | Cold | Small | Usual | 10 × | Ratio | Peak MB |\n|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        sizes = [Inputs(scale, Path(name)) for scale in (0.2, 1, 10)]
        for heading, cases in CASES.items():
            wanted = [label for label in cases if any(word in f"{heading} {label}" for word in sys.argv[1:] or [""])]
            if wanted:
                print(f"| **{heading}** | | | | | | |")
            for label in wanted:
                print(row(label, *measure(cases[label], sizes, Path(name))), flush=True)
