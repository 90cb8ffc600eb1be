import json

import arviz as az
import numpy as np
import pyabc
import pytest
from support.seen_with_noise import NOISE, SeenWithNoise

import motilefit as mf
from motilefit.studies.cloning import chains as cloning

QUIET = {"seed": 1, "progress": False}
SEEN = {"first": 2.0, "second": 0.0}
IGNORES_B = SeenWithNoise([[1, 0], [0, 0]])


def known_answers():
    """How many standard errors each stage is from (v + h)/K for `a`, and from the prior's variance for `b`."""
    options = {"distance": mf.abc.MADDistance({"first": 1}), "tolerance": 0.15, "iterations": 2000, **QUIET}
    result = mf.data_cloning(IGNORES_B, SEEN, statistics=IGNORES_B.statistics[:1], **options)
    errors = {"a": [], "b": []}
    for clones in (1, 2, 3, 4):
        stage = mf.studies.cloning_stage(result, f"clones_{clones}")
        for name, exact in (("a", (NOISE**2 + 0.15**2) / clones), ("b", 4**2 / 12)):
            squares = (stage.posterior[name] - 2) ** 2
            errors[name].append(float(squares.mean() - exact) / float(az.mcse(squares.to_dataset())[name]))
    return result, {name: np.abs(values).max() for name, values in errors.items()}


@pytest.mark.arviz
def test_known_answers_and_the_test_of_identifiability(tmp_path):
    with pytest.warns(mf.FitWarning, match="b is not identifiable"):
        result, errors = known_answers()
    assert max(errors.values()) < 4
    mf.save(result, tmp_path / "estimate.nc")
    a, b = (mf.load(tmp_path / "estimate.nc")["estimate"].sel(parameter=name) for name in "ab")
    assert abs(a["mle"] - 2) < 4 * a["monte_carlo_error"]
    assert float(a["standard_error"]) == pytest.approx(np.hypot(NOISE, 0.15), rel=0.08)
    assert float(result.posterior["a"].std()) == pytest.approx(float(a["standard_error"]))
    assert abs(a["variance_slope"] + 1) < 4 * a["variance_slope_error"]
    assert (bool(a["identifiable"]), bool(b["identifiable"]), bool(b["mle"].isnull())) == (True, False, True)
    np.testing.assert_allclose([b["low_90"], b["high_90"]], [0.2, 3.8], atol=0.1)
    assert az.summary(result)["r_hat"].astype(float).max() < 1.02
    mf.plots.cloning(result).canvas.draw()


@pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
def test_both_known_answers_fail_without_the_proposal_terms(monkeypatch):
    monkeypatch.setattr(cloning, "log_proposal", lambda standard, whitened: 0)
    assert min(known_answers()[1].values()) > 8


def test_parameters_on_a_ridge_are_not_identifiable():
    with pytest.warns(mf.FitWarning, match="not identifiable"):
        result = mf.data_cloning(SeenWithNoise([[1, 1], [0, 0]]), {"first": 4.0, "second": 0.0}, **QUIET)
    assert not result["estimate"]["identifiable"].any()
    assert "stuck" not in result.attrs["cautions"]


@pytest.mark.arviz
def test_stuck_chains_give_no_estimate():
    with pytest.warns(mf.FitWarning, match="chains are stuck"):
        result = mf.data_cloning(SeenWithNoise(), {"first": 2.0, "second": 2.0}, tolerance=0.01, **QUIET)
    assert result["estimate"]["mle"].isnull().all()
    assert result["estimate"]["low_90"].isnull().all()
    assert result.posterior["a"].isnull().all()
    assert np.isfinite(result["clones_4"]["a"]).all()
    mf.plots.cloning(result).canvas.draw()


@pytest.mark.parametrize("distance", [pyabc.AdaptivePNormDistance(p=2), lambda x, x_0: abs(x["y"] - x_0["y"])])
def test_a_plain_pyabc_model_distance_and_prior(distance):
    def model(parameters):
        return {"y": parameters["mean"] + np.random.normal()}  # noqa: NPY002

    options = {"prior": pyabc.Distribution(mean=pyabc.RV("norm", 0, 30)), "clones": (1, 3), "iterations": 200, **QUIET}
    found = mf.data_cloning(model, {"y": 5.0}, distance=distance, **options)["estimate"].sel(parameter="mean")
    assert abs(found["mle"] - 5) < 4 * found["monte_carlo_error"] < 0.3
    assert 0.9 < found["standard_error"] < 1.4


def test_the_lattice_gives_the_truth_on_any_number_of_workers(scratch, observed):
    adapter = mf.abc.Model(scratch, ["cell_count", "displacement"])
    one, two = (mf.data_cloning(adapter, observed, clones=(1, 3), workers=workers, **QUIET) for workers in (1, 2))
    assert one["estimate"].equals(two["estimate"])
    found = one["estimate"].sel(parameter=["p_move", "p_divide"])
    assert (abs(found["mle"] - [0.25, 0.0025]) < 4 * found["standard_error"]).all()
    assert (found["standard_error"] < [0.014, 0.0003]).all()
    tolerances = json.loads(one.attrs["settings"])["tolerances"]
    assert len(tolerances) == 5
    assert tolerances[-1] < tolerances[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clones": 4}, "rising numbers"),
        ({"clones": (2, 1)}, "rising numbers"),
        ({"chains": 1}, "chains must be"),
        ({"distance": "euclid"}, "must be a pyabc distance"),
        ({"model": lambda parameters: {}}, "needs prior="),
    ],
)
def test_bad_input(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mf.data_cloning(**{"model": IGNORES_B, "observed": SEEN} | options)
