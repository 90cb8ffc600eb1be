import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import toys

import motilefit as mf
from motilefit.results.posterior import to_tree
from motilefit.studies import forecast, predict
from motilefit.studies.predicting.wound import find_wound

TRUTH = {"p_move": 0.25, "p_divide": 0.0025}
DRAWS = ("chain", "draw")


@pytest.fixture(scope="module")
def exact(posterior):
    """A posterior that is sure of the truth."""
    tree = to_tree(posterior).copy()
    rates = {name: TRUTH[rate.parameter] * rate.factor for name, rate in mf.ExclusionProcess().rates.items()}
    draws = tree["posterior"].to_dataset()
    tree["posterior"] = draws.assign({name: draws[name] * 0 + value for name, value in (TRUTH | rates).items()})
    return tree


@pytest.mark.arviz
def test_other_wells_times_and_statistics_are_predicted_with_honest_intervals(exact, tmp_path):
    def front(well):
        return well.final.y.max()

    later = mf.ExclusionProcess(replicates=40, times=["6 h", "20 h"]).simulate(TRUTH, seed=2)
    mf.save(predict(exact, later, statistics=["gyration", "displacement", front], draws=100), tmp_path / "p.nc")
    result = mf.load(tmp_path / "p.nc")
    assert result["posterior_predictive"]["gyration"].dims == (*DRAWS, "well", "time_h")
    for name in ("gyration", "displacement"):
        ranks = (result["posterior_predictive"][name] < result["observed_data"][name]).mean(DRAWS)
        assert abs(ranks.mean() - 0.5) < 4 * np.sqrt(1 / 12 / 40)
        assert abs(ranks.std() - np.sqrt(1 / 12)) < 4 * 0.13 / np.sqrt(40)
    assert result["observed_data"]["front"].values.tolist() == [front(well) for well in later.wells]
    assert len(mf.plots.replicates(result).axes) == 4


def test_times_without_data_on_any_number_of_workers(posterior, observed):
    options = {"statistics": ["cell_count"], "times": ["12 h", "1 d"], "draws": 50}
    one, two = (predict(posterior, observed, workers=workers, **options) for workers in (1, 2))
    assert one["posterior_predictive"].equals(two["posterior_predictive"])
    seen, counts = one["observed_data"]["cell_count"], one["posterior_predictive"]["cell_count"]
    assert seen.sel(time_h=12).mean() == mf.stats.cell_count(observed)
    assert seen.sel(time_h=24).isnull().all()
    assert counts.sel(time_h=24).mean() > 1.4 * counts.sel(time_h=12).mean()


def test_rates_keep_their_physical_meaning_on_another_lattice(exact):
    coarse = mf.ExclusionProcess(cell_diameter=37.5, replicates=1, cells=5, seeded_rows=24).simulate(TRUTH, seed=1)
    paths = predict(exact, coarse, statistics=["displacement"], draws=200)["posterior_predictive"]["displacement"]
    slower = mf.ExclusionProcess(initial_sites=[coarse.batch.cells[:5]] * 200).simulate(
        TRUTH | {"p_move": 0.25 / 4}, seed=1
    )
    assert abs(paths.mean() - mf.stats.displacement(slower)) < 4 * paths.std() * np.sqrt(2 / 200)


@pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
def test_any_model_predicts_a_statistic_that_was_left_out():
    model = toys.Gaussian()
    posterior = mf.reference_table(model, [toys.reading], draws=2000, seed=1).posterior(toys.seen(2))
    predicted = predict(posterior, toys.seen(2), model=model, draws=400)["posterior_predictive"]
    assert float(predicted["reading"].std()) == pytest.approx(np.sqrt(2) * toys.NOISE, rel=0.2)
    assert float(predicted["clutter"].std()) == pytest.approx(1, rel=0.1)


def test_forecasts_agree_with_wells_that_are_watched_every_hour(exact):
    bench = mf.studies.AssayDesign(10, 250, tuple(range(1, 101)), 1, 0)
    start = bench.model().simulate(TRUTH, seed=1)
    sites = start.batch.cells[:250]
    watched = mf.ExclusionProcess(initial_sites=[sites] * 100, times=[f"{t} h" for t in bench.times_h])
    wells = watched.simulate(TRUTH, seed=2).wells
    counts, inside = (
        np.array([[(abs(image.y - 225) < reach).sum() for image in well.snapshots] for well in wells])
        for reach in (np.inf, 5 * 18.75)
    )
    reached = {"confluence": counts >= 0.9 * 768, "closure": inside / 10 >= 0.8 * (counts - inside) / 14}
    found = forecast(exact, start).loc["replicate 1"]
    for event, flags in reached.items():
        times = flags.argmax(axis=1) - 0.5
        np.testing.assert_allclose(
            found.loc[event], np.quantile(times, [0.5, 0.05, 0.95]), atol=0.9 * times.std() + 0.5
        )


@pytest.mark.arviz
def test_a_well_without_a_scratch_has_no_closure_and_the_horizon_is_not_an_answer(exact):
    uniform = mf.ExclusionProcess(seeded_rows=24, cells=100, replicates=1).simulate(TRUTH, seed=1)
    found = forecast(exact, uniform, horizon="10 h", draws=20)
    assert found.index.tolist() == [("replicate 1", "confluence")]
    assert np.isinf(found).all(axis=None)


@given(st.integers(0, 1), st.integers(0, 14), st.integers(6, 10), st.integers(0, 99))
def test_a_scratch_is_found_anywhere_and_along_either_axis(axis, start, width, seed):
    seeding = np.ones((24, 24), bool)
    np.moveaxis(seeding, axis, 0)[start : start + width] = False
    model = mf.ExclusionProcess(columns=24, seeding=seeding, cells=200, replicates=1, duration="5 min")
    np.testing.assert_array_equal(find_wound(model.simulate(TRUTH, seed=seed).batch).sites, ~seeding)


Y, X = np.indices((40, 40)) - 19.5
WOUNDS = {"round": np.hypot(X, Y) < 10, "slanted": abs(X + Y) < 8, "cross": np.minimum(abs(X), abs(Y)) < 4}


def wounded(shape, seed, **options):
    model = mf.ExclusionProcess(rows=40, columns=40, seeding=~WOUNDS[shape], cells=500, replicates=1, **options)
    return model.simulate(TRUTH, seed=seed)


@given(st.sampled_from(sorted(WOUNDS)), st.integers(0, 99))
def test_a_wound_of_any_shape_is_found(shape, seed):
    found = find_wound(wounded(shape, seed, duration="5 min").batch).sites
    assert (found & WOUNDS[shape]).sum() > 0.7 * (found | WOUNDS[shape]).sum()


@pytest.mark.arviz
@pytest.mark.parametrize("shape", ["round", "slanted"])
def test_other_wounds_close_when_they_are_forecast_to_and_are_drawn_from_their_edge(exact, shape):
    start, hole = wounded(shape, 1), WOUNDS[shape]
    hourly = {"times": [f"{t} h" for t in range(1, 61)], "initial_sites": [start.batch.cells[:500]] * 40}
    batch = mf.ExclusionProcess(rows=40, columns=40, **hourly).simulate(TRUTH, seed=2).batch
    images = [hole[tuple(cells.T)] for cells in np.split(batch.cells, batch.starts[1:-1])]
    closed = np.reshape([own.sum() / hole.sum() >= 0.8 * (~own).sum() / (~hole).sum() for own in images], (40, -1))
    times = closed.argmax(axis=1) - 0.5
    found = forecast(exact, start, draws=40, horizon="48 h").loc["replicate 1", "closure"]
    assert found["median_h"] == pytest.approx(np.median(times), abs=times.std() + 0.5)
    (axes,) = mf.plots.profiles(exact, mf.ExclusionProcess.like(start), start, draws=20).axes
    distance, first = axes.lines[0].get_data()
    assert first[distance > 40].max() < 0.02 < 0.2 < first[distance < -40].mean()


@pytest.mark.parametrize(
    ("call", "options", "message"),
    [
        (predict, {"times": "24 h"}, "must be a list"),
        (predict, {"times": [24]}, "with a unit"),
        (predict, {"model": toys.Gaussian()}, "not of Gaussian"),
        (forecast, {"confluence": 90}, "share of at most 1"),
        (forecast, {"horizon": "1 s"}, "later than the first image"),
    ],
)
def test_bad_input(posterior, observed, call, options, message):
    with pytest.raises(ValueError, match=message):
        call(posterior, **{"observed": observed} | options)


def test_data_of_another_kind_are_refused(posterior):
    with pytest.raises(TypeError, match="mirrors an Assay"):
        predict(posterior, {})


@pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
def test_a_walk_is_predicted_only_under_the_assumptions_of_its_fit():
    options = {"cell_diameter": 0, "replicates": 1, "cells": 10, "duration": "5 min"}
    walk = mf.InverseHomoCRW(**options)
    tracks = walk.simulate({name: sum(ends) / 2 for name, ends in walk.bounds.items()}, seed=1)
    posterior = mf.reference_table(walk, draws=500, seed=1).posterior(tracks)
    given, recorded = (predict(posterior, tracks, model=model, draws=20) for model in (walk, None))
    assert list(given["posterior_predictive"]) == list(recorded["posterior_predictive"]) == list(walk.statistics)
    with pytest.raises(ValueError, match="another meaning"):
        predict(posterior, tracks, model=mf.InverseHomoCRW(top_speed=3, **options))
