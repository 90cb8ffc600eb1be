import numpy as np
import pyabc
import pytest

import motilefit as mf


def calibrated(simulations, observed):
    particles = [pyabc.Particle(0, pyabc.Parameter(), 1 / len(simulations), s, 0) for s in simulations]
    distance = mf.abc.MADDistance()
    distance.initialize(0, lambda: pyabc.Sample.from_population(pyabc.Population(particles)), observed, 0)
    return distance


def test_each_statistic_counts_once_whatever_its_length():
    observed = {"one": 0.0, "two": np.zeros(2)}
    distance = calibrated([{"one": x, "two": np.array([2 * x, 10 * x])} for x in (0, 1, 2, 3, 9)], observed)
    assert distance({"one": 3, "two": np.array([2, 30])}, observed) == pytest.approx(np.sqrt(9 + (1 + 9) / 2))


def test_a_sparse_count_keeps_its_weight_and_a_constant_has_none():
    observed = {"sparse": 2.0, "constant": 1.0}
    distance = calibrated([{"sparse": x, "constant": 7.0} for x in (0, 0, 0, 0, 5)], observed)
    assert distance({"sparse": 2, "constant": 7}, observed) == 0
    assert distance({"sparse": 0, "constant": 7}, observed) == pytest.approx(2 / 0.8453)


def test_nan_is_far_in_a_simulation_and_left_out_in_the_data():
    simulations = [{"a": np.array([x, x])} for x in (0, 1, 2, np.nan)]
    observed = {"a": np.array([0, np.nan])}
    distance = calibrated(simulations, observed)
    assert distance({"a": np.array([np.nan, 1])}, observed) == np.inf
    assert distance({"a": np.array([2, np.nan])}, observed) == distance({"a": np.array([2, 50])}, observed) == 2
    with pytest.raises(ValueError, match="a is NaN in most simulations"):
        calibrated(simulations[2:], observed)
    with pytest.raises(ValueError, match="hold no number"):
        calibrated(simulations, {"a": np.full(2, np.nan)})
