import json

import numpy as np
import pytest
import scipy.stats
import xarray as xr
from support.groups import labelled_tracks
from support.paragraphs import checked_paragraph
from tqdm import tqdm

import motilefit as mf
from motilefit.results.effects import verdicts
from motilefit.running.job import Job
from motilefit.studies.comparing.conditions import conditions_of
from motilefit.studies.comparing.needed_parts import model_for

QUIET = {"seed": 1, "progress": False}
DAYS = {"Mon": 0.5, "Tue": 1, "Wed": 2}
pytestmark = pytest.mark.filterwarnings("ignore:.*is not compared:motilefit.FitWarning")


def row_of(result, quantity, condition="treated", level=0.95):
    return mf.summary(result, level=level).set_index(["condition", "quantity"]).loc[(condition, quantity)]


def assert_holds(result, quantity, truth, condition="treated"):
    found = row_of(result, quantity, condition, level=0.999)
    assert found["low"] < truth < found["high"]


@pytest.fixture(scope="module")
def over_days():
    rows = [
        {"condition": name, "replicate": day, "speed": factor * usual, "lab note": "$1/2"}
        for day, usual in DAYS.items()
        for name, factor in {"treated": 0.5, "control": 1}.items()
    ]
    return labelled_tracks(rows)


@pytest.mark.arviz
def test_pairing_finds_a_halving_that_the_days_would_hide(over_days, tmp_path):
    mf.save(mf.compare_conditions(over_days, **QUIET), tmp_path / "effects.nc")
    result = mf.load(tmp_path / "effects.nc")
    assert list(mf.summary(result)) == ["condition", "quantity", "estimate", "low", "high", "units", "different"]
    assert "paired by replicate" in checked_paragraph(result)
    assert row_of(result, "speed")["different"]
    assert_holds(result, "speed", 0.5)
    assert_holds(result, "motility_coefficient", 0.25)
    assert_holds(result, "persistence_time", 1)
    assert_holds(result, "drift_x", 0)
    assert row_of(result, "drift_x")["units"] == "µm/min"
    assert json.loads(result.attrs["settings"])["paired"]
    for group in ("movies", "replicates", "cells"):
        assert set(result[group]["replicate"].values) == set(DAYS)
    assert set(result["movies"]["lab_note"].values) == {"$1/2"}

    unpaired = mf.compare_conditions(over_days.with_labels(replicate=None), **QUIET)
    assert not row_of(unpaired, "speed")["different"]


def test_a_dict_gives_what_labels_give_and_a_movie_has_its_own_profile(over_days):
    labelled = mf.compare_conditions(over_days, control="control", **QUIET)
    given = mf.compare_conditions(over_days.split("condition"), control="control", **QUIET)
    assert mf.summary(given).equals(mf.summary(labelled))
    own = mf.summary(mf.motility_profile(over_days.select(movies="m2"))).set_index("quantity")["estimate"]
    np.testing.assert_allclose(labelled["movies"].sel(movie="m2").to_array(), own)


def test_movies_of_one_mouse_do_not_count_as_mice():
    mice = {"a": 0.7, "b": 1, "c": 1.4, "d": 0.85, "e": 1.2, "f": 1.7}
    rows = [{"condition": "control" if m < "d" else "treated", "replicate": m, "speed": s} for m, s in mice.items()]
    for cells in (2, 20):  # sparse movies are measured together
        result = mf.compare_conditions(labelled_tracks(rows * (3 if cells > 2 else 10), cells=cells), **QUIET)
        own = np.log(result["replicates"]["speed"].values).reshape(2, 3)
        exact = np.ptp(scipy.stats.ttest_ind(*own).confidence_interval())
        found = row_of(result, "speed")
        assert np.log(found["high"] / found["low"]) == pytest.approx(exact, rel=0.15)


@pytest.mark.parametrize("movies", [1, 2])
def test_one_replicate_is_said_to_hold_for_itself_alone(movies):
    rows = [{"condition": name, "replicate": 1, "speed": speed} for name, speed in {"a": 1, "treated": 2}.items()]
    with pytest.warns(mf.FitWarning, match="holds for that (one )?replicate alone"):
        result = mf.compare_conditions(labelled_tracks(rows * movies), **QUIET)
    assert_holds(result, "speed", 2)
    assert row_of(result, "speed")["different"]


def test_two_factors_give_their_interaction():
    drifts = {("WT", "off"): 0, ("WT", "on"): 6, ("KO", "off"): 0, ("KO", "on"): 2}
    rows = [{"genotype": g, "field": f, "replicate": n, "drift": d} for (g, f), d in drifts.items() for n in range(3)]
    tracks = labelled_tracks(rows, cells=40)
    result = mf.compare_conditions(tracks, by=["genotype", "field"], direction=(1, 0), **QUIET)
    assert_holds(result, "drift_x", -4, "KO × on")
    assert_holds(result, "forward_speed", 6, "WT, on")
    assert row_of(result, "drift_x", "KO × on")["different"]

    named = tracks.with_labels(condition=tracks.labels["genotype"] + "_" + tracks.labels["field"])
    for data, control in [
        (named, {"genotype": "KO", "field": "on"}),
        (named.split(["genotype", "field"]), ("KO", "on")),
    ]:
        ((name, *_),) = conditions_of(data, None, control)[0].crossings()
        assert name == "WT × off"


def test_intervals_hold_for_all_conditions_at_once_as_dunnetts_do():
    random = np.random.default_rng(1)
    samples = random.normal(size=(6, 4))
    sd = np.sqrt(samples.var(axis=1, ddof=1).mean() * 18 / random.chisquare(18, (40_000, 1)))
    means = samples.mean(axis=1) + sd / 2 * random.normal(size=(40_000, 6))
    draws = (("chain", "draw", "condition"), (means[:, 1:] - means[:, :1])[None])
    found = verdicts(xr.Dataset({"drift_difference": draws}, {"condition": list("abcde")}))
    exact = scipy.stats.dunnett(*samples[1:], control=samples[0]).confidence_interval()
    np.testing.assert_allclose([found["low_95"][:, 0], found["high_95"][:, 0]], exact, atol=0.04 * np.ptp(exact, 0)[0])


@pytest.mark.parametrize(("control", "name"), [(None, "drug, 0 nM"), ("drug", "drug, 0 nM"), (10, "drug, 10 nM")])
def test_each_dose_is_a_condition(control, name):
    rows = [{"condition": "other", "dose": "5 nM"}, *({"condition": "drug", "dose": f"{d} nM"} for d in (10, 0)), {}]
    conditions, cautions = conditions_of(labelled_tracks(rows, cells=2), None, control)
    assert list(conditions.data) == ["other", "drug, 0 nM", "drug, 10 nM"]
    assert conditions.control == name
    assert "1 of the movies belong to no condition" in cautions[0]


def test_another_frame_interval_is_warned_of(over_days):
    slower = mf.read_tracks(over_days.to_dataframe().query("condition == 'treated' and time_min % 2 == 0"))
    with pytest.warns(mf.FitWarning, match="every 2 min"):
        mf.compare_conditions({"control": over_days.select(condition="control"), "treated": slower}, **QUIET)


@pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
def test_tracks_are_compared_by_the_parameters_of_a_model():
    bench = mf.Brownian(cell_diameter=0, replicates=2, cells=20, duration="5 min")
    ((name, (_, top)),) = bench.bounds.items()
    control, treated = (bench.simulate({name: share * top}, seed=n) for n, share in enumerate((0.2, 0.4)))
    result = mf.compare_conditions({"control": control, "treated": treated}, model=bench, **QUIET)
    assert_holds(result, name, 2)
    assert row_of(result, name)["different"]
    assert "Each movie was fitted by Metropolis sampling of a synthetic likelihood" in checked_paragraph(result)


def test_a_part_that_only_the_treated_wells_need_is_given_to_all():
    bench = mf.ExclusionProcess(replicates=2, cells=150, seeded_rows=12, times=["4 h", "8 h", "12 h"], tracked_cells=0)
    rates = {"diffusivity": 300, "proliferation_rate": 0.08}
    control, treated = bench.simulate(rates, seed=1), bench.adding(mf.parts.Lag()).simulate(rates | {"lag": 7}, seed=2)
    conditions, _ = conditions_of({"control": control, "treated": treated}, None, None)
    assert "lag" in model_for(conditions, Job(1), tqdm(disable=True)).parameters


@pytest.mark.parametrize(
    ("change", "options", "error", "message"),
    [
        (lambda tracks: tracks.select(condition="control"), {}, ValueError, "two or more conditions"),
        (lambda tracks: tracks.with_labels(condition=None), {}, ValueError, "no label 'condition'"),
        (lambda tracks: tracks, {"control": "x"}, ValueError, "must be one of"),
        (lambda tracks: tracks, {"control": {"genotype": "x"}}, ValueError, "must be one of"),
        (lambda tracks: tracks, {"by": "replicate"}, ValueError, "other than replicate"),
        (lambda tracks: tracks, {"statistics": "speed"}, ValueError, "unless model="),
        (lambda tracks: tracks.split("condition"), {"by": "condition"}, ValueError, "keys are the conditions"),
        (lambda tracks: {"a": tracks, "b": 3}, {}, TypeError, "not a int"),
        (lambda tracks: [tracks], {}, TypeError, "got a list"),
    ],
)
def test_bad_input(over_days, change, options, error, message):
    with pytest.raises(error, match=message):
        mf.compare_conditions(change(over_days), **options)
