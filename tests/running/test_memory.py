from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from support.jobs import assay, lattice, tracks
from support.walks import tracks_from

import motilefit as mf

ESTIMATE = r"would need about [\d,.]+ GB of memory, and [\d,.]+ GB is available"
MANY = 10**13


@pytest.mark.parametrize(
    "call",
    [
        lambda: mf.reference_table(lattice(), draws=MANY),
        lambda: mf.choose_model({"one": lattice(), "two": lattice(seeded_rows=10)}, assay(), draws=MANY),
        lambda: mf.compare_designs({"one": lattice()}, statistics="cell_count", draws=MANY),
        lambda: mf.data_cloning(lattice(), assay(), iterations=MANY),
        lambda: mf.ExclusionProcess(rows=4000, columns=4000, replicates=10**7),
    ],
)
def test_what_cannot_fit_is_refused_with_the_estimate(call):
    with pytest.raises(MemoryError, match=ESTIMATE):
        call()


def test_the_limit_is_the_memory_that_is_available(monkeypatch):
    observed = assay()
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=100_000))
    assert len(mf.reference_table(lattice(), "cell_count", draws=1000)) == 1000
    with pytest.raises(MemoryError, match="10,000 simulations of ExclusionProcess"):
        mf.reference_table(lattice(), "cell_count", draws=10_000)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    with pytest.raises(MemoryError, match="10 × 10 sites, in 2 wells"):
        mf.ExclusionProcess.like(observed)


def test_tracks_that_cannot_fit_are_refused(monkeypatch, tmp_path):
    small, mistyped = tracks(), tracks_from(np.eye(3), frames=[[0, 1, 10**9]])
    small.to_csv(tmp_path / "cells.csv")
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    for call in (
        lambda: mf.read_tracks(tmp_path / "cells.csv"),
        lambda: mf.Brownian.like(small),
        lambda: mf.motility_profile(mistyped).msd,
    ):
        with pytest.raises(MemoryError, match=ESTIMATE):
            call()
