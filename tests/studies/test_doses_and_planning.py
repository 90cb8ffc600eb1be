import matplotlib.pyplot as plt
import numpy as np
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st
from support.groups import labelled_tracks, movie
from support.paragraphs import checked_paragraph

import motilefit as mf

TRUTH = {"motility_coefficient": 40, "persistence_time": 2, "jitter": 1}
pytestmark = pytest.mark.filterwarnings("ignore::motilefit.FitWarning")


@pytest.fixture(scope="module")
def dosed():
    """Either drug can slow the cells to 30%. Half of that takes 10 nM of one, and 1,000 nM of the other."""
    rows = [{"condition": "vehicle", "dose": 0, "speed": 1}] + [
        {"condition": drug, "dose": f"{dose} nM", "speed": 0.3 + 0.7 / (1 + dose / half)}
        for drug, half in {"strong": 10, "_weak $": 1000}.items()
        for dose in (1, 5, 20, 100, 400)
    ]
    days = [row | {"replicate": day, "speed": row["speed"] * day} for day in (1, 2, 3) for row in rows]
    return mf.compare_conditions(labelled_tracks(days), seed=1, progress=False)


def test_a_half_maximal_dose_is_given_only_where_the_doses_reach_it(dosed, tmp_path):
    mf.save(mf.studies.dose_response(dosed, level=0.999), tmp_path / "doses.nc")
    assert "99.9% intervals" in checked_paragraph(mf.load(tmp_path / "doses.nc"))
    table = mf.load(tmp_path / "doses.nc").set_index(["series", "quantity"])
    strong, weak, untouched = (
        table.loc[key] for key in [("strong", "speed"), ("_weak $", "speed"), ("strong", "drift_y")]
    )
    assert 3 < strong["half_maximal_dose_low"] < 10 < strong["half_maximal_dose_high"] < 30
    assert 0.1 < strong["greatest_effect_low"] < 0.3 < strong["greatest_effect_high"] < 0.4
    assert strong["dose_unit"] == "nM"
    assert weak[["responds", "reached"]].tolist() == [True, False]
    assert np.isnan(weak["half_maximal_dose"])
    assert weak["greatest_effect_low"] < 0.8 < weak["greatest_effect_high"]
    assert not untouched["responds"]
    assert np.isnan(untouched["half_maximal_dose"])


def test_a_vehicle_with_a_concentration_is_the_dose_of_zero():
    rows = [{"condition": "DMSO", "dose": "0.1 %", "speed": 1}] + [
        {"condition": "drug", "dose": f"{dose} µM", "speed": 0.3 + 0.7 / (1 + dose)} for dose in (1 / 3, 1, 3, 9)
    ]
    tracks = labelled_tracks([row | {"replicate": day} for day in (1, 2, 3) for row in rows])
    effects = mf.compare_conditions(tracks, control="DMSO", seed=1, progress=False)
    assert mf.summary(effects)["condition"][0] == "drug, 0.333333 µM"
    assert mf.studies.dose_response(effects).set_index(["series", "quantity"]).loc[("drug", "speed"), "responds"]


@pytest.mark.parametrize("plot", [mf.plots.conditions, mf.plots.effects, mf.plots.doses])
def test_each_figure_draws_on_its_own_axes_or_the_users(dosed, plot):
    assert len(plot(dosed).axes) == 5
    figure, axes = plt.subplots()
    assert plot(dosed, var_names="speed", ax=axes) is figure
    assert "speed" in axes.get_ylabel() + axes.get_title()
    assert {axes.get_xscale(), axes.get_yscale()} != {"linear"}
    figure.canvas.draw()
    with pytest.raises(ValueError, match="Choose with var_names"):
        plot(dosed, ax=axes)


def test_the_superplot_has_every_cell_and_every_replicates_mean(dosed):
    cells, *means = mf.plots.conditions(dosed, var_names=["speed"]).axes[0].collections
    for group, drawn in {"cells": [cells], "replicates": means}.items():
        values = np.concatenate([dots.get_offsets()[:, 1] for dots in drawn])
        np.testing.assert_allclose(np.sort(values), np.sort(dosed[group]["speed"]))
    assert len({dots.get_paths()[0].vertices.tobytes() for dots in means}) == 3


@settings(max_examples=20)
@given(st.floats(0.1, 1), st.floats(1.3, 3), st.booleans())
def test_the_replicates_advised_are_the_fewest_that_give_students_test_its_power(spread, ratio, paired):
    def power(count):
        freedom = (2 - paired) * (count - 1)
        return scipy.stats.nct.sf(
            scipy.stats.t.ppf(0.975, freedom), freedom, np.log(ratio) / spread * np.sqrt(count / 2)
        )

    (found,) = mf.studies.replicates_needed(spread=spread, ratio=1 / ratio, paired=paired).itertuples()
    assert found.power == pytest.approx(power(found.replicates), abs=0.003)
    assert found.power >= 0.8
    assert found.replicates == 3 or power(found.replicates - 1) < 0.803


def test_a_pilot_gives_the_scatter_that_pairing_leaves(dosed):
    advice = mf.studies.replicates_needed(dosed, ratio={"speed": 0.97}, difference={"drift_x": 0.5})
    logs = np.log(dosed["replicates"]["speed"].to_dataframe().pivot(index="condition", columns="replicate")).to_numpy()
    left = logs - logs.mean(axis=0) - logs.mean(axis=1)[:, None] + logs.mean()
    assert advice["quantity"].tolist() == ["speed", "drift_x"]
    assert advice["spread"][0] == pytest.approx(np.sqrt((left**2).sum() / 20), rel=0.2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ratio": 2}, "either a pilot"),
        ({"spread": 0.2}, "the effect to detect"),
        ({"spread": 0.2, "ratio": 1}, "no effect"),
        ({"spread": 0.2, "ratio": -1}, "above 0"),
        ({"spread": {"speed": 0.2}, "ratio": {"sped": 2}}, "speed"),
        ({"spread": 0.2, "ratio": 2, "power": 80}, "below 1"),
    ],
)
def test_bad_plans(options, message):
    with pytest.raises(ValueError, match=message):
        mf.studies.replicates_needed(**options)


def test_the_precision_promised_for_a_movie_is_that_which_its_tracks_give():
    tracks = mf.read_tracks(movie(np.random.default_rng(1), cells=400, frames=31))
    (design,) = mf.studies.design_movies(
        tracks, frame_intervals="1 min", durations="30 min", cell_spread=0
    ).itertuples()
    found = mf.summary(mf.motility_profile(tracks), level=0.9).set_index("quantity").loc["motility_coefficient"]
    promised = design.motility_coefficient_precision * np.sqrt(design.cells / 400)
    assert np.log(found["high"] / found["low"]) / 2 == pytest.approx(promised, rel=4 / np.sqrt(400))


def test_more_jitter_calls_for_more_cells():
    sharp, blurred = (mf.studies.design_movies(TRUTH | {"jitter": size}, durations=["40 min"]) for size in (0.1, 6))
    assert (
        blurred.set_index("frame_interval_min")["cells"].sort_index()
        > sharp.set_index("frame_interval_min")["cells"].sort_index()
    ).all()
    assert sharp.filter(like="precision").max(axis=None) <= 0.1


def test_wells_that_vary_limit_the_precision_of_a_design():
    truth, designs = {"diffusivity": 500, "proliferation_rate": 0.06}, [mf.studies.AssayDesign(replicates=6)]
    options = {"seed": 1, "simulations": 400, "workers": 1}
    alike, varied = (
        mf.studies.DesignProblem(truth, spread=spread, **options).score(designs).iloc[0]
        for spread in (None, {"diffusivity": 0.5})
    )
    error = np.hypot(alike["diffusivity_precision"] / 1.645, 0.5 / np.sqrt(6))
    assert varied["diffusivity_precision"] == pytest.approx(np.sinh(scipy.stats.t.ppf(0.95, 5) * error), rel=0.05)
    assert varied["gain"] < alike["gain"] - 1
