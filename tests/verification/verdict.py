"""Claims with stated tolerances, and the verdict on them.

A script lists its parts in `PARTS`. A part is a function with no arguments that measures something and makes claims
about it, with `within`, `near`, `share` or `holds`. It goes on after a false claim, so that one run shows them all.
"""

import math
import time
import traceback
import warnings

import numpy as np
from scipy.stats import binom, norm
from support.shared import ABSENT, SHARED

import motilefit as mf

#: A true claim about a share fails once in 740 runs on each side.
STANDARD_ERRORS = 3
_outcomes = []


class Skipped(Exception):
    """A part cannot be run here."""


def needs_reference_data():
    if not SHARED.exists():
        raise Skipped(ABSENT)


def holds(claim, truth):
    _outcomes.append(bool(truth))
    print(f"  {'ok    ' if truth else 'FAILED'} {claim}", flush=True)


def within(what, value, low=-math.inf, high=math.inf):
    """NaN lies within no range."""
    limits = [f"at {word} {limit:.4g}" for word, limit in (("least", low), ("most", high)) if math.isfinite(limit)]
    holds(f"{what}: {value:.4g} (must be {' and '.join(limits)})", low <= value <= high)


def near(what, value, expected, tolerance):
    holds(f"{what}: {value:.4g} (must be {expected:.4g} ± {tolerance:.2g})", abs(value - expected) <= tolerance)


def share(what, hits, low=0.0, high=1.0):
    """That independent trials, each a hit or not, have a chance from `low` to `high`, given their binomial scatter."""
    count, tail = len(hits), norm.sf(STANDARD_ERRORS)
    least, most = binom.ppf(tail, count, low) / count, binom.isf(tail, count, high) / count
    within(f"{what}, of {count:,}", np.mean(hits), least, most)


def run(parts):
    """Run parts, given by name, and return the exit status. One that raises, or that claims nothing, has failed."""
    verdicts = {name: _verdict_on(name, part) for name, part in parts.items()}
    print()
    for name, verdict in verdicts.items():
        print(f"{verdict:8}{name}")
    passed, failed, skipped = (list(verdicts.values()).count(word) for word in ("passed", "FAILED", "skipped"))
    print(f"Verdict: {'FAILED' if failed else 'passed'} ({passed} passed, {failed} failed, {skipped} skipped)")
    return int(failed > 0)


def _verdict_on(name, part):
    print(name, flush=True)
    _outcomes.clear()
    began = time.perf_counter()
    try:
        with warnings.catch_warnings(action="ignore", category=mf.FitWarning):
            part()
    except Skipped as reason:
        print(f"  It {reason}.")
        if all(_outcomes):
            return "skipped"
    except Exception:
        traceback.print_exc()
        return "FAILED"
    print(f"  {len(_outcomes)} claims in {time.perf_counter() - began:.0f} s")
    return "passed" if _outcomes and all(_outcomes) else "FAILED"
