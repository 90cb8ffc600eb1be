"""The verification suite is too slow to run here, but its harness must be able to fail."""

import numpy as np
import pytest
from verification import verdict
from verification.__main__ import every_part, main


def skipped():
    raise verdict.Skipped("needs data")


@pytest.mark.parametrize(
    ("part", "status"),
    [
        (lambda: verdict.within("x", 1, 0, 2), 0),
        (lambda: verdict.within("x", 3, 0, 2), 1),
        (lambda: verdict.within("x", np.nan, high=2), 1),
        (lambda: verdict.near("x", 1.1, 1, 0.2), 0),
        (lambda: verdict.near("x", 0.7, 1, 0.2), 1),
        (lambda: verdict.share("x", np.arange(1000) < 880, 0.9, 0.9), 0),
        (lambda: verdict.share("x", np.arange(1000) < 860, 0.9, 0.9), 1),
        (lambda: verdict.share("x", np.arange(1000) < 940, 0.9, 0.9), 1),
        (lambda: (verdict.holds("x", False), verdict.holds("y", True)), 1),
        (lambda: (verdict.holds("x", False), skipped()), 1),
        (lambda: 1 / 0, 1),
        (lambda: None, 1),
        (skipped, 0),
    ],
)
def test_the_verdict(part, status, capsys):
    assert verdict.run({"a part": part, "a true one": lambda: verdict.holds("x", True)}) == status
    assert ("Verdict: FAILED" in capsys.readouterr().out) == bool(status)


def test_parts_are_found_by_name(capsys):
    assert "cloning.table_2" in every_part()
    with pytest.raises(SystemExit, match="2"):
        main(["clonning"])
    assert "cloning.table_2" in capsys.readouterr().err
