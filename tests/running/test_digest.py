"""Which edits to a user's script make it another model or statistic."""

import os
import subprocess
import sys
from types import ModuleType

import pytest
from hypothesis import given
from hypothesis import strategies as st

from motilefit.running.digest import digest

SCRIPT = """
import functools, threading
import numba, numpy as np, pandas as pd, scipy.stats
import motilefit as mf

LIMIT, WEIGHTS, TABLE = 300, np.array([1.0, 2.0]), pd.DataFrame({"a": [5.0], "b": ["text"]})
NOISE, LOCK = scipy.stats.norm(0, 7), threading.Lock()

@numba.njit
def clip(x):
    return min(x, LIMIT)

@functools.cache
def factorial(n):
    return n * factorial(n - 1) if n else 1

def make(power):
    @mf.statistic
    def front(replicate, offset=0.5):
        '''The front.'''
        with LOCK:
            values = [clip(y) ** power for y in replicate.final.y if str(y) not in {"nan", "inf", "-inf"}]
        return max(values) * WEIGHTS + offset + factorial(3) + TABLE.a[0] + NOISE.std()
    return front

class Drift(mf.Walk):
    bounds = {"speed": (0, 20)}

    @property
    def turn(self):
        return 40

    def steer(self, parameters, steps, generator):
        return {"speed": parameters["speed"], "turn": self.turn}

parts = [make(2), Drift(cells=10)]
"""


def parts_of(script):
    namespace = {"__name__": "__main__"}
    exec(script, namespace)
    return namespace["parts"]


@pytest.mark.parametrize(
    "edit",
    [
        *[("300", "301"), ("2.0]", "2.5]"), ("5.0", "6.0"), ("0, 7", "0, 8"), ("min(x", "max(x"), ("else 1", "else 2")],
        *[("make(2)", "make(3)"), ("0.5", "0.6"), ("final.y", "final.x"), ('"-inf"', '"0"'), ("40", "41")],
        *[("0, 20", "0, 21"), ('parameters["speed"]', '2 * parameters["speed"]'), ("cells=10", "cells=11")],
    ],
)
def test_an_edit_is_seen(edit):
    assert digest(parts_of(SCRIPT.replace(*edit))) != digest(parts_of(SCRIPT))


def test_comments_docstrings_and_use_change_nothing():
    used = parts_of("# A comment.\n\n" + SCRIPT.replace("The front.", "Another docstring."))
    used[1].prior.rvs()
    assert digest(used) == digest(parts_of(SCRIPT))


def test_another_process_agrees():
    code = f"{SCRIPT}\nfrom motilefit.running.digest import digest\nprint(digest(parts))"
    found = subprocess.check_output([sys.executable, "-c", code], text=True, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert found.strip() == digest(parts_of(SCRIPT))


def test_an_edit_in_the_users_own_module_is_seen():
    def digest_with(body):
        helpers = ModuleType("helpers")
        exec(f"def speed(x): return {body}", vars(helpers))
        return digest(eval("lambda x: helpers.speed(x)", {"helpers": helpers}))

    assert digest_with("x") == digest_with("x") != digest_with("2 * x")


VALUES = st.recursive(st.integers(0, 2) | st.text("1a", max_size=2) | st.none(), lambda v: st.lists(v, max_size=3))


@given(VALUES, VALUES)
def test_only_equal_values_have_equal_digests(first, second):
    assert (digest(first) == digest(second)) == (first == second)


def test_objects_that_all_refer_to_each_other_are_each_read_once():
    def network(size):
        nodes = [[] for _ in range(size)]
        for node in nodes:
            node += nodes
        return nodes

    assert digest(network(40)) == digest(network(40)) != digest(network(41))
