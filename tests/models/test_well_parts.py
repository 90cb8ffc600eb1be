"""The lattice with parts, against the tuned kernel, a literal twin and closed forms."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import literal_lattice
from support.batches import errors_from, largest_gap, run, summaries

import motilefit as mf
from motilefit.data.assay_batch import UNSEEN
from motilefit.parts import Adhesion, ContactInhibition, Death, Lag, Part, Pushing
from motilefit.stats.of_assays.kinds import ImageStatistic, TrackStatistic
from motilefit.stats.selection import built_in, select

SHAPE, START, STEPS = (4, 5), [(0, 0), (0, 1), (1, 0), (1, 1), (2, 3)], 6
HOURLY = {"step": "1 h", "times": ["3 h", f"{STEPS} h"], "track_interval": "2 h"}
SMALL = mf.ExclusionProcess(rows=4, columns=5, cell_diameter=10, initial_sites=[START], tracked_cells=1, **HOURLY)


class Crowding(Part):
    def set_rates(self, cell):
        cell.diffusivity *= 0.4**cell.neighbours
        cell.proliferation_rate *= 1 + cell.neighbours / 4
        cell.death_rate += 0.04 * cell.neighbours


class Uphill(Part):
    def move_chance(self, cell):
        return 0.2 if cell.to_x < cell.x or cell.to_y > cell.y else 1.0

    def division_chance(self, cell):
        return cell.time / 6 * (cell.occupied[cell.row, 0] == 0)

    def death_chance(self, cell):
        return (cell.y < 10 and cell.x < 20) or cell.neighbours == 1


def crowding(step, site, target, neighbours):
    return 0.5 * 0.4**neighbours, 0.1 * (1 + neighbours / 4), 0.04 * neighbours


def outcome(middle, final, tracked):
    """Who is where, how many there are, and whether and where one cell lives."""
    grid = np.zeros(SHAPE)
    for site in final:
        grid[tuple(site)] = 1
    return [*grid.ravel(), len(middle), len(final), len(final) ** 2, tracked[0] == UNSEEN, *tracked]


def gap_from_twin(model, values, chances, count=6000, **options):
    batch = run(model, values, count)
    images = np.split(batch.cells, batch.starts[1:-1])
    ours = [outcome(*images[3 * draw + 1 : 3 * draw + 3], batch.points[draw, -1]) for draw in range(count)]
    theirs = []
    for seed in range(count):
        history = literal_lattice.simulate_with_chances(SHAPE, START, chances, STEPS, seed, **options)
        middle, final = ([site for site in history[step] if site] for step in (3, STEPS))
        theirs.append(outcome(middle, final, history[-1][seed % len(START)] or (UNSEEN, UNSEEN)))
    return largest_gap(np.array(ours), np.array(theirs))


@pytest.mark.parametrize(
    ("parts", "values", "chances", "picks"),
    [
        ([Death()], (0.3, 0.2, 0.15), lambda *_: (0.3, 0.2, 0.15), 1),
        ([Death()], (0.0, 0.0, 0.4), lambda *_: (0.0, 0.0, 0.4), 1),
        ([Death()], (0.6, 0.4, 0.3), lambda *_: (0.6, 0.4, 0.3), 2),
        ([Death(), Lag()], (0.5, 0.3, 0.1, 2), lambda step, *_: (0.5 * (step >= 2), 0.3 * (step >= 2), 0.1), 1),
        ([Crowding()], (0.5, 0.1), crowding, 1),
        ([Pushing()], (0.15, 0.1, 1.5), lambda step, site, target, n: (0.15 * (1 + 1.5 * n), 0.1, 0), 1),
        ([Adhesion()], (0.8, 0.1, 0.6), lambda step, site, target, n: (0.8 * 0.4**n, 0.1, 0), 1),
        ([ContactInhibition()], (0.1, 0.2, 0), lambda step, site, target, n: (0.1, 0.8 / max(4 - n, 1), 0), 1),
    ],
)
def test_rates_agree_with_the_literal_twin(parts, values, chances, picks):
    assert gap_from_twin(SMALL.adding(*parts), values, chances, picks_a_cell=picks) < 4.5


def test_that_comparison_sees_a_death_rate_that_is_a_fifth_too_high():
    assert gap_from_twin(SMALL.adding(Death()), (0.3, 0.2, 0.18), lambda *_: (0.3, 0.2, 0.15)) > 4.5


def test_the_parts_to_try_leave_out_those_present_and_a_lag_that_cannot_show():
    once = mf.ExclusionProcess(replicates=1, tracked_cells=0)
    for model, expected in ((once, []), (SMALL, [Lag])):
        observed = model.simulate({"p_move": 0.2, "p_divide": 0.01}, seed=1)
        parts = model.adding(Death(), Pushing()).parts_to_try(observed)
        assert [type(part) for part in parts] == [*expected, Adhesion, ContactInhibition]


def test_chances_see_place_time_and_neighbours():
    def chances(step, site, target, neighbours):
        move = 0.5 * (0.2 if target[1] < site[1] or target[0] > site[0] else 1)
        return move, 0.0, 0.3 * ((site[0] == 0 and site[1] < 2) or neighbours == 1)

    model = SMALL.adding(Death(), Uphill())
    assert gap_from_twin(model, (0.5, 0, 0.3), chances) < 4.5
    # Only the cell in row 2 has no cell in its row's first column. In the first step it has four free sites.
    first_step = mf.ExclusionProcess(
        rows=4, columns=5, initial_sites=[START], tracked_cells=0, step="1 h", times=["1 h"]
    )
    counts = mf.stats.cell_count.evaluate(run(first_step.adding(Uphill()), (0, 0.1), 40_000))
    assert errors_from(counts - len(START), 0.1 * 0.5 / 6) < 4.5


def test_rates_that_change_smoothly_give_the_integral_of_the_diffusivity():
    class Waking(Part):
        def set_rates(self, cell):
            cell.diffusivity *= (cell.time / 12) ** 2

    model = mf.ExclusionProcess(rows=101, columns=101, initial_sites=[[(50, 50)]], tracked_cells=1).adding(Waking())
    squares = ((run(model, (0.6, 0), 8000).points[:, -1] - 50.0) ** 2).sum(axis=1)
    assert errors_from(squares, 0.6 * 288 / 3) < 4.5


@pytest.mark.parametrize("options", [{}, {"window": ((2, 14), (4, 20)), "times": ["2 h", "8 h"]}])
def test_with_its_parts_switched_off_the_general_kernel_agrees_with_the_tuned_one(options):
    plain = mf.ExclusionProcess(replicates=1, cells=60, **options)
    tuned, general = run(plain, (0.3, 0.004), 1500), run(plain.adding(Death(), Lag()), (0.3, 0.004, 0, 0), 1500, seed=2)
    assert largest_gap(*(summaries(batch, select(plain.statistics)) for batch in (tuned, general))) < 4.8


def test_cells_and_their_tracks_survive_exponentially():
    model = mf.ExclusionProcess(replicates=1, cells=100, tracked_cells=20).adding(Death())
    batch = run(model, (0.5, 0, 0.08), 2000)
    assert errors_from(mf.stats.cell_count.evaluate(batch), 100 * np.exp(-0.08 * 12)) < 4.5
    assert errors_from(batch.points.reshape(2000, 20, -1, 2)[:, :, 18, 0] != UNSEEN, np.exp(-0.08 * 6)) < 4.5


def test_tracks_that_mirror_real_ones_last_as_long_and_spare_no_extra_cells():
    observed = mf.ExclusionProcess(replicates=1, cells=150).simulate({"p_move": 0.2, "p_divide": 0}, seed=1)
    batch = run(mf.ExclusionProcess.like(observed).adding(Death()), (0.1, 0, 0.08), 1000)
    assert (batch.points != UNSEEN).all()
    assert errors_from(mf.stats.cell_count.evaluate(batch), 150 * np.exp(-0.08 * 12)) < 4.5


@given(st.integers(2, 7), st.floats(0.1, 1), st.floats(0, 1), st.floats(0, 1), st.floats(0, 30), st.integers(0, 2**63))
def test_tracked_cells_are_among_the_living_and_the_dead_stay_dead(side, fill, p_move, share, death_rate, seed):
    cells, times = max(1, int(fill * side**2)), {"times": ["5 min", "10 min", "15 min"], "track_interval": "5 min"}
    sizes = {"rows": side, "columns": side, "seeded_rows": side, "cells": cells, "tracked_cells": cells}
    model = mf.ExclusionProcess(replicates=2, **sizes, **times).adding(Death())
    values = {"p_move": p_move, "p_divide": share * (1 - p_move), "death_rate": death_rate}
    assay = model.simulate(values, seed=seed, progress=False)
    for simulated in (assay, model.for_data(assay).simulate(values, seed=seed, progress=False)):
        for well in simulated.wells:
            for image in well.snapshots:
                now, sites = np.isclose(well.tracks.time, image.time), set(zip(image.x, image.y, strict=True))
                tracked = set(zip(well.tracks.x[now], well.tracks.y[now], strict=True))
                assert (len(sites), len(tracked)) == (len(image.x), now.sum())
                assert tracked <= sites
            assert np.allclose(np.diff(well.tracks.time)[np.diff(well.tracks.track) == 0], 5 / 60)


@pytest.mark.filterwarnings("error")
def test_every_statistic_works_when_all_cells_die():
    model = mf.ExclusionProcess(replicates=2).adding(Death())
    assay = model.simulate({"p_move": 0.2, "p_divide": 0, "death_rate": 6}, seed=1)
    reread = mf.Assay(assay.wells, assay.lattice, assay.names)
    for data in (assay, reread):
        values = {n: s(data) for n, s in built_in().items() if isinstance(s, ImageStatistic | TrackStatistic)}
        assert values["cell_count"] == values["largest_cluster_4"] == values["pair_counts"].max() == 0
        assert not any(np.isinf(value).any() for value in values.values())


def test_the_microscope_changes_later_images_and_not_the_cells():
    class Slip(Part):
        memory = 1

        def record_image(self, image):
            image.memory[0] += 1
            image.occupied[:] = np.roll(image.occupied, int(image.memory[0]) * image.occupied.shape[1]).reshape(24, 32)

    model, values = mf.ExclusionProcess(times=["1 h", "2 h"], replicates=2), {"p_move": 0.05, "p_divide": 0.001}
    true, seen = (each.simulate(values, seed=1).to_dataframe() for each in (model, model.adding(Slip())))
    true["y"] += 18.75 * true["time_h"]
    pd.testing.assert_frame_equal(*(table.sort_values([*table], ignore_index=True) for table in (true, seen)))


def test_a_table_finds_the_death_rate():
    model = mf.ExclusionProcess(replicates=2, cells=150, tracked_cells=0).adding(Death()).fixing(proliferation_rate=0)
    table = mf.reference_table(model, ["cell_count", "invasion_depth"], draws=3000, seed=1, progress=False)
    draws = table.posterior(model.simulate({"diffusivity": 300, "death_rate": 0.05}, seed=2)).posterior["death_rate"]
    assert draws.attrs["units"] == "1/h"
    assert abs(draws.mean() - 0.05) < 4 * draws.std() < 0.03
