"""Time every public call and recipe at two sizes, and say which of them grow too fast.

    python -m benchmarks.calls                  # all of them
    python -m benchmarks.calls curves plots.    # those whose heading or name holds one of these words
    python -m benchmarks.calls --resume         # those that are not on the page yet

Each row is written to docs/timings.md as soon as it is timed, and replaces the one that was there.
"""

import argparse
import contextlib
import io
import logging
import re
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import matplotlib
from numba.core import event
from support.shared import ROOT

from .cases import CASES
from .inputs import Inputs
from .timing import Cost, cost_of

PAGE = ROOT / "docs/timings.md"
MOST_GROWTH = 13
#: Memory below this many MB is too little to measure its growth by.
_LEAST_MEGABYTES = 10
#: A call is timed again, up to five times in all, until this many seconds have gone into it.
_ENOUGH = 0.3
#: A call that is quicker than this is timed at least twice, since the first may import modules and load compiled code.
_BRIEF = 2.5
_INTRODUCTION = f"""---
orphan: true
---

# The time of every call

`python -m benchmarks.calls` writes this page from the `tests` folder, on the machine of [Performance](performance.md).
`benchmarks/cases.py` has each call's code and options. Each heading says what grows, and gives its smaller size.

Times are in seconds, on two cores, with modules imported and code compiled. Growth is the processor time at ten times
the size over that at the smaller one, and should be at most {MOST_GROWTH}. It is well below 10 where fixed costs
dominate. Memory is the most that the call adds to the process, in MB, at each size.
"""
_HEAD = "| Call | Time | At 10 × | Growth | Memory | At 10 × |\n|---|--:|--:|--:|--:|--:|"


def cost(code, inputs):
    """The least of a few runs. Each has new copies of the inputs, on which no earlier run has left its work."""
    runs = []
    for attempt in range(5):
        with inputs.call(code) as call, event.install_recorder("numba:compile") as compiled:
            runs.append(cost_of(call))
        is_first_to_doubt = attempt == 0 and (compiled.buffer or runs[0].seconds < _BRIEF)
        if not is_first_to_doubt and sum(run.seconds for run in runs) > _ENOUGH:
            break
    return Cost(*map(min, zip(*runs, strict=True)))


def measure(code, small, large):
    """The cells of a case's row. The larger size goes first, so that no cost of a first call can flatter the growth."""
    if not small.named_in(code):
        only = cost(code, small)
        return [_seconds(only), "", "", f"{only.megabytes:.0f}", ""]
    high, low = cost(code, large), cost(code, small)
    growth = high.processor_seconds / low.processor_seconds
    return [_seconds(low), _seconds(high), f"{growth:.1f}", f"{low.megabytes:.0f}", f"{high.megabytes:.0f}"]


def _seconds(taken):
    return f"{taken.seconds:.2g}" if taken.seconds < 10 else f"{taken.seconds:.0f}"


def read_page(page):
    """The cells of each row, by heading and name."""
    rows, heading = {}, None
    for line in page.read_text("utf8").splitlines() if page.exists() else []:
        if line.startswith("## "):
            heading = line.removeprefix("## ")
        elif line.startswith("| "):
            label, *cells = map(str.strip, line.split("|")[1:-1])
            if label in CASES.get(heading, ()):
                rows[heading, label] = cells
    return rows


def write_page(page, rows):
    sections = [_INTRODUCTION, verdict(rows)[1] + "\n"]
    for heading, cases in CASES.items():
        if lines := [_line(label, rows[heading, label]) for label in cases if (heading, label) in rows]:
            sections.append("\n".join([f"## {heading}\n", _HEAD, *lines, ""]))
    page.write_text("\n".join(sections), "utf8")


def _line(label, cells):
    return re.sub(" +", " ", f"| {label} | {' | '.join(cells)} |")


def verdict(rows):
    """Whether no row grows too fast, and a few lines that say so or name those that do."""
    faults = []
    for (heading, label), (_, _, growth, low, high) in rows.items():
        if growth and float(growth) > MOST_GROWTH:
            faults.append(f"- {label} ({heading}) takes {growth} times as long.")
        if growth and float(high) > MOST_GROWTH * max(float(low), _LEAST_MEGABYTES):
            faults.append(f"- {label} ({heading}) goes from {low} to {high} MB.")
    timed = f"{len(rows)} of the {sum(map(len, CASES.values()))} cases have been timed."
    if faults:
        return False, "\n".join([f"{timed} These grow more than {MOST_GROWTH} times:\n", *faults])
    return True, f"{timed} None of those grows more than {MOST_GROWTH} times, in time or in memory."


def main(words, resume, scale, page):
    rows, failed = read_page(page), []
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        sizes = [Inputs(scale * factor, Path(folder)) for factor in (1, 10)]
        for heading, cases in CASES.items():
            for label, code in cases.items():
                if not any(word in f"{heading} {label}" for word in words) or (resume and (heading, label) in rows):
                    continue
                rows.pop((heading, label), None)
                try:
                    with contextlib.redirect_stdout(said := io.StringIO()), contextlib.redirect_stderr(said):
                        rows[heading, label] = measure(code, *sizes)
                    print(_line(f"{heading}: {label}", rows[heading, label]), flush=True)
                except (Exception, SystemExit):  # so that one fault does not cost the rest of a long run
                    failed.append(f"Failed: {label} ({heading})")
                    print(failed[-1], said.getvalue()[-1000:], traceback.format_exc(), sep="\n", flush=True)
                write_page(page, rows)
    passed, text = verdict(rows)
    print(text, *failed, sep="\n")
    return passed and not failed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--resume", action="store_true", help="keep the rows that are on the page")
    parser.add_argument("--scale", type=float, default=1, help="multiplies both sizes; larger ones show growth better")
    parser.add_argument("--page", type=Path, default=PAGE, help="another file for the table")
    options = parser.parse_args()
    if options.scale != 1 and options.page == PAGE:
        parser.error("--scale changes the sizes that the manual's page states, so give another --page")
    matplotlib.use("agg")
    warnings.simplefilter("ignore")
    logging.disable()
    sys.exit(not main(options.words, options.resume, options.scale, options.page.resolve()))
