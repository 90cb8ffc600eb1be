"""Progress on a terminal and in a log. The clock is a stand-in, so nothing here waits."""

import io
import re
import sys
from types import SimpleNamespace

import pytest
import tqdm.std
from hypothesis import given
from hypothesis import strategies as st
from numba.core import event

from motilefit.running import progress
from motilefit.running.progress import compilation_bar, expect, progress_bar


class Output(io.StringIO):
    """Standard error, with a clock that moves only as work is counted."""

    def __init__(self, monkeypatch, *, terminal):
        super().__init__()
        self.now, self.isatty = 0.0, lambda: terminal
        monkeypatch.setattr(sys, "stderr", self)
        monkeypatch.setattr(tqdm.std, "time", lambda: self.now)

    def work(self, bar, count, seconds):
        for _ in range(count):
            self.now += seconds / count
            bar.update()

    def counts(self):
        return [tuple(map(int, pair)) for pair in re.findall(r"(\d+) of (\d+)", self.getvalue())]


@pytest.mark.parametrize(("seconds", "most"), [(0.5, 0), (60, 4), (3600, 9)])
def test_a_log_gets_a_few_whole_lines(monkeypatch, seconds, most):
    output = Output(monkeypatch, terminal=False)
    with progress_bar("Fitting", 900, show=True) as bar:
        output.work(bar, 900, seconds)
    *running, last = lines = output.getvalue().splitlines() or [""]
    assert "\r" not in output.getvalue()
    assert most / 2 <= len(lines) - (not last) <= most
    assert all(
        re.fullmatch(r"Fitting: \d+%, \d+ of 900 simulations in [\d:]+(, about [\d:]+ left)?", line) for line in running
    )
    assert ["left" in line for line in running] == [count >= 0.05 * total for count, total in output.counts()]
    assert last.startswith("Fitting: 900 simulations in ") == bool(most)


def test_nested_calls_share_one_line_of_a_terminal(monkeypatch):
    output = Output(monkeypatch, terminal=True)
    with progress_bar("Outer", 10, show=True) as outer:
        output.work(outer, 5, 10)
        with compilation_bar(show=True), progress_bar("Inner", 20, show=True) as inner:
            output.work(inner, 20, 40)
        with progress_bar("Training", 7, show=True, unit="steps") as other:
            output.work(other, 7, 14)
        output.work(outer, 5, 10)
    assert output.getvalue().count("\n") == 1
    in_turn = [(range(1, 6), 10), (range(6, 26), 30), (range(1, 7), 7), (range(26, 30), 30)]
    assert output.counts() == [(count, total) for counts, total in in_turn for count in counts]
    assert output.getvalue().split("\r")[-1].startswith("Outer: 30 simulations in 01:14")


@given(estimate=st.integers(1, 50), count=st.integers(10, 50))
def test_a_wrong_estimate_is_never_shown_below_the_count(estimate, count):
    with pytest.MonkeyPatch.context() as monkeypatch:
        output = Output(monkeypatch, terminal=True)
        with progress_bar("Fitting", show=True) as bar:
            expect(bar, estimate)
            output.work(bar, count, 2 * count)
    assert output.counts()
    assert all(done < total for done, total in output.counts())
    assert output.getvalue().split("\r")[-1].startswith(f"Fitting: {count} simulations in ")


def test_work_that_was_interrupted_is_not_shown_as_finished_and_frees_the_line(monkeypatch):
    output = Output(monkeypatch, terminal=True)

    def stopped():
        with progress_bar("First", 10, show=True) as bar:
            output.work(bar, 3, 6)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        stopped()
    with progress_bar("Second", 4, show=True) as bar:
        output.work(bar, 2, 4)
    first, second, _ = output.getvalue().split("\n")
    assert "3 of 10" in first.split("\r")[-1]
    assert "2 of 4" in second


def test_compiling_is_explained_once_and_does_not_count_towards_the_time_left(monkeypatch):
    output = Output(monkeypatch, terminal=False)
    monkeypatch.setattr(progress, "time", SimpleNamespace(time=lambda: output.now))
    with progress_bar("Fitting", 11, show=True) as bar:
        with event.trigger_event("numba:compile"), event.trigger_event("numba:compile"):
            output.now += 30
        output.work(bar, 1, 2)
        assert output.getvalue().splitlines() == [
            "Compiling (first run only)",
            "Fitting: 9%, 1 of 11 simulations in 00:32, about 00:20 left",
        ]


def test_a_hidden_bar_writes_nothing(monkeypatch):
    output = Output(monkeypatch, terminal=False)
    with progress_bar("Fitting", show=False) as bar:
        expect(bar, 5)
        bar.set_description_str("Chains")
        output.work(bar, 5, 100)
    assert not output.getvalue()
