"""Data that do not belong to a model, odd points in the data that it mirrors, and set-ups that could hang."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.batches import run
from support.walks import HOMOGENEOUS

import motilefit as mf
from motilefit.results.labels import ModelCard

RATES = {"diffusivity": 500, "proliferation_rate": 0.06}
WINDOW, ROWS, COLUMNS = {"window": ((0, 12), (0, 16)), "tracked_cells": 0}, *np.indices((24, 32))


def require_match(model, data):
    ModelCard.from_json(ModelCard.of(model).to_json()).require_match(data)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {"seeded_rows": 12}),
        ({}, {"seeded_rows": 7}),
        ({}, {"seeded_rows": 5}),
        ({}, {"cells": 25}),
        ({"seeded_rows": 24}, {"seeding": COLUMNS % 2 == 0}),
        ({"seeded_rows": 24}, {"seeding": abs(ROWS - 11.5) > 3}),
        (WINDOW, WINDOW | {"cells": 48}),
        (WINDOW | {"initial_sites": [[(0, 0), (20, 20)]]}, WINDOW | {"initial_sites": [[(0, 1), (20, 20)]]}),
    ],
)
def test_wells_of_another_seeding_or_cell_number_are_refused(ours, theirs):
    with pytest.raises(ValueError, match=r"differ in (seeding|initial cell counts|first images)"):
        require_match(mf.ExclusionProcess(**ours), mf.ExclusionProcess(**theirs).simulate(RATES, seed=1))


@given(st.floats(0.05, 1), st.floats(0, 1), st.integers(1, 12), st.booleans(), st.integers(0, 2**63))
def test_a_models_own_wells_are_accepted(seeded, filled, replicates, windowed, seed):
    seeding = np.random.default_rng(seed).random((24, 32)) < seeded
    options = {"seeding": seeding, "cells": max(1, int(filled * seeding.sum())), "replicates": replicates}
    model = mf.ExclusionProcess(duration="5 min", **options, **(WINDOW if windowed else {"tracked_cells": 0}))
    require_match(model, model.simulate(RATES, seed=seed, progress=False))


@pytest.mark.parametrize(
    "other", [{"cells": 50}, {"cells": 170}, {"volume": (200, 200, 100)}, {"volume": (412, 412, 200)}]
)
def test_movies_of_another_density_are_refused(other):
    with pytest.raises(ValueError, match=r"differ in (cells|extent)"):
        require_match(mf.HomoCRW(replicates=3), mf.HomoCRW(replicates=3, **other).simulate(HOMOGENEOUS, seed=1))


@given(st.integers(1, 80), st.sampled_from([(300, 200), (200, 200, 10)]), st.floats(0, 1), st.integers(0, 2**63))
def test_a_walks_own_movies_are_accepted(cells, volume, share, seed):
    walk = mf.Brownian(cells=cells, volume=volume, replicates=2, duration="2 min").adding(mf.parts.Jitter())
    tracks = walk.simulate({name: share * high for name, (_, high) in walk.bounds.items()}, seed=seed, progress=False)
    if tracks.sizes()["frames"] > 1:  # a lone cell may never be in view
        require_match(walk, tracks)


def small_table():
    return mf.HomoCRW(replicates=1, cells=20, duration="15 min").simulate(HOMOGENEOUS, seed=1).to_dataframe()


@pytest.mark.parametrize(("jump", "links"), [(100, 1), (5000, 1), (60, 8)])
def test_wrong_links_hardly_change_the_mirror(jump, links):
    table = small_table()
    clean = mf.HomoCRW.like(mf.read_tracks(table))
    for track in table.track.value_counts().index[:links]:
        table.loc[table.index[table.track == track][-5:], "x"] += jump
    walk = mf.HomoCRW.like(mf.read_tracks(table))
    assert walk.typical_speed == pytest.approx(clean.typical_speed, rel=0.02)
    assert walk.top_speed == pytest.approx(clean.top_speed, rel=0.1)
    spans = [np.ptp(each.simulate(HOMOGENEOUS, seed=1).movies[0].position[:, 0]) for each in (clean, walk)]
    assert spans[1] < 1.5 * spans[0]


def test_a_stray_time_is_refused_before_memory_is_asked_for():
    tracks = mf.read_tracks(small_table())
    (movie,) = tracks.movies
    frame = np.append(movie.frame[:-1], 900_000_000)
    stray = mf.Tracks((movie._replace(frame=frame, time=frame * movie.frame_interval),), tracks.names)
    cells = pd.DataFrame({"x": [5.0, 90], "y": [5.0, 90]})
    wells = mf.read_assay([dict.fromkeys(["0 h", "12 h", "1e9 h"], cells)], field=(100, 100), cell_diameter=20)
    tracemalloc.start()
    try:
        for kind, data in ((mf.HomoCRW, stray), (mf.ExclusionProcess, wells)):
            with pytest.raises(ValueError, match="stray"):
                kind.like(data)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "options", [{"volume": (40, 40), "cells": 20}, {"volume": (28, 28, 28), "cells": 40, "margin": 0}]
)
def test_cells_that_jam_are_placed_afresh(options):
    walk = mf.Brownian(periodic=True, replicates=1, duration="30 s", **options)
    assert len(run(walk, [1], 200)) == 200


def test_the_fastest_possible_cells_finish_their_step():
    walk = mf.Brownian(
        volume=(30, 30), cells=1, frame_interval="1000 h", duration="2000 h", periodic=True, replicates=1
    )
    assert len(run(walk, [1e6], 20)) == 20
