import arviz as az
import numpy as np
import pytest
from support.toy_parts import NOISE, Bump, Idle, Kink, Line, Wave, X

import motilefit as mf

QUIET = {"seed": 1, "progress": False}
TRUTH = {"level": 1.5, "slope": 0.5, "amplitude": 0.2, "height": 0.5, "width": 0.1, "bend": 1.5}


def curve(*parts, seed=0):
    model = Line(parts)
    return model.simulate({name: TRUTH[name] for name in model.parameters}, seed=seed)


@pytest.fixture(scope="module")
def found():
    return mf.find_model(curve(Bump(), Wave()), base=Line(), parts=[Wave(), Bump(), Idle()], **QUIET)


def test_parts_that_made_the_data_are_found_and_one_that_does_nothing_is_left_out(found):
    assert (found.parts[["Wave", "Bump"]] > 0.99).all()
    assert found.parts["Idle"] < 0.5
    assert found.model.parameters == ("level", "slope", "amplitude", "height", "width")
    for name in found.model.parameters:
        draws = found.posterior.posterior[name]
        assert abs(draws.mean() - TRUTH[name]) < 4 * draws.std()


def test_the_probability_and_the_posterior_are_those_of_the_exact_likelihood():
    """The data are the line and a faint kink, with no noise, so that the exact probability is middling."""
    data, kink = 1.5 + 0.5 * X + Kink().term(0.3), Kink().term(1.0)
    design = np.column_stack([np.ones(len(X)), X])
    unexplained = np.linalg.lstsq(design, kink)[1][0] / NOISE**2
    factor = np.sqrt(2 * np.pi / unexplained) / 4 * np.exp(0.3**2 * unexplained / 2)
    found = mf.find_model(data, base=Line(), parts=[Kink()], **QUIET)
    odds = found.parts["Kink"] / (1 - found.parts["Kink"])
    assert abs(np.log(odds / (factor / 3))) < 1  # about four times the SD between seeds

    slope = mf.find_model(1.5 + 0.5 * X, base=Line(), parts=[], **QUIET).posterior.posterior["slope"]
    exact = NOISE * np.sqrt(np.linalg.inv(design.T @ design)[1, 1])
    assert abs(slope.mean() - 0.5) < 0.3 * exact
    assert 0.9 < slope.std() / exact < 1.2


def test_a_misfit_widens_the_intervals_and_is_put_in_words():
    with pytest.warns(mf.FitWarning, match=r"times as far.* in the data and .* in the model.*SDs away.*widened"):
        found = mf.find_model(curve(Wave()), base=Line(), parts=[], **QUIET)
    # The wave's variance is 8 times the noise's, so the right factor is about 3.
    assert 2 < found.posterior.misfit["widening"].sel(quantity="slope") < 4.5
    assert found.misfit.loc["values", "distance_in_sds"] > 3
    assert "cannot reproduce" in str(found)


def test_one_wild_value_neither_moves_the_estimate_nor_brings_in_a_part():
    data = 1.5 + 0.5 * X + 30 * (np.arange(len(X)) == 20)
    with pytest.warns(mf.FitWarning, match=r"values \(dim_0 20\)"):
        found = mf.find_model(data, base=Line(), parts=[Wave(), Kink()], **QUIET)
    assert found.model.parameters == ("level", "slope")
    assert abs(found.posterior.posterior["slope"].mean() - 0.5) < 0.035  # its SD without the wild value


@pytest.mark.arviz
def test_the_result_is_stored_whole_and_its_chains_agree(found, tmp_path):
    mf.save(found, tmp_path / "found.nc")
    loaded = mf.load(tmp_path / "found.nc")
    assert str(loaded) == str(found)
    assert loaded.parts.to_dict() == found.parts.to_dict()
    assert az.summary(loaded.posterior)["r_hat"].astype(float).max() < 1.05


def test_the_result_simulates_data_like_the_observed_and_plots_its_parts(found):
    assert np.std(found.simulate(seed=5) - curve(Bump(), Wave())) < 3 * NOISE
    (axes,) = mf.plots.parts(found).axes
    assert [bar.get_width() for bar in axes.patches] == sorted(found.parts, reverse=True)


def test_the_result_does_not_depend_on_the_workers(found):
    alone = mf.find_model(curve(Bump(), Wave()), base=Line(), parts=[Wave(), Bump(), Idle()], workers=1, **QUIET)
    assert str(alone) == str(found)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"parts": Wave()}, TypeError, "must be a list"),
        ({"parts": [Wave()] * 17}, ValueError, "At most 16"),
        ({"cell_diameter": 0}, ValueError, "to the base"),
    ],
)
def test_bad_options_are_refused(options, error, words):
    with pytest.raises(error, match=words):
        mf.find_model(curve(), base=Line(), **options)


def test_a_warning_points_at_the_users_own_line():
    with pytest.warns(mf.FitWarning) as caught:
        mf.find_model(curve(Bump(), Wave()), base=Line(), parts=[], **QUIET)
    assert {warning.filename for warning in caught if warning.category is mf.FitWarning} == {__file__}
