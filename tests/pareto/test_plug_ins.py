from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from pymoo.algorithms.moo.moead import MOEAD
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.core.population import Population
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.util.ref_dirs import get_reference_directions
from support.walks import HOMOGENEOUS, tracks_from

import motilefit as mf

TRUTH = np.array(list(HOMOGENEOUS.values()))


@pytest.fixture(scope="module")
def tracks():
    return mf.HomoCRW(replicates=2).simulate(HOMOGENEOUS, seed=1, progress=False)


def test_lambda_prefers_low_and_even_scores():
    scores = np.array([[0.0, 0.1, 0.5], [0.2, 0.2, 0.2], [0.3, 0.3, 0.3]])
    np.testing.assert_allclose(mf.pareto.lambda_values(scores, alpha=2), [0.22, 0.08, 0.18])
    assert (mf.pareto.LowestLambda()(scores), mf.pareto.Lambda()(scores)) == (1, pytest.approx(0.04))


@given(st.integers(0, 2**32), st.floats(0, 3))
def test_the_operators_stay_in_bounds_and_repeat_from_a_seed(seed, spread):
    def run():
        operators = {
            "crossover": mf.pareto.BlendCrossover(alpha=spread),
            "mutation": mf.pareto.GaussianMutation(sigma=spread + 0.01),
        }
        return minimize(get_problem("zdt1", n_var=3), NSGA2(8, **operators), ("n_gen", 3), seed=seed).pop.get("X")

    np.testing.assert_array_equal(found := run(), run())
    assert 0 <= found.min() <= found.max() <= 1


def test_the_operators_have_their_stated_distributions():
    problem, generator = get_problem("zdt1", n_var=2), np.random.default_rng(1)
    parents = np.stack([np.full((2000, 2), 0.4), np.full((2000, 2), 0.6)])
    children = mf.pareto.BlendCrossover()._do(problem, parents, random_state=generator)
    assert scipy.stats.kstest(children.ravel(), scipy.stats.uniform(0.3, 0.4).cdf).pvalue > 1e-4
    mutants = mf.pareto.GaussianMutation(sigma=0.05, prob_var=1)._do(problem, parents[0], random_state=generator)
    assert scipy.stats.kstest(mutants.ravel(), scipy.stats.norm(0.4, 0.05).cdf).pvalue > 1e-4


def test_scores_depend_on_the_seed_and_the_candidate_alone(tracks):
    candidates = np.array([TRUTH, TRUTH * 1.5, TRUTH * 0.5])
    one, two, other = (
        mf.pareto.CalibrationProblem(mf.HomoCRW.like(tracks), tracks, seed=seed, workers=workers).evaluate(x)[0]
        for seed, workers, x in ((1, 1, candidates), (1, 2, candidates[::-1]), (2, 1, candidates))
    )
    np.testing.assert_array_equal(one, two[::-1])
    assert (one != other).any()
    assert (one[0, :2] < one[1:, :2] / 4).all()


def test_the_noise_is_what_the_true_model_scores():
    walk, scores, noises = mf.HomoCRW(replicates=1), [], []
    for seed in range(40):
        problem = mf.pareto.CalibrationProblem(walk, walk.simulate(HOMOGENEOUS, seed=seed), seed=seed)
        scores.append(problem.evaluate(TRUTH)[0])
        noises += [problem.noise["median"]] if seed < 5 else []
    np.testing.assert_allclose(np.median(scores, axis=0), np.mean(noises, axis=0), rtol=0.25)


def test_a_candidate_with_no_surviving_tracks_is_infeasible(tracks):
    problem = mf.pareto.CalibrationProblem(mf.HomoCRW.like(tracks), tracks, min_displacement=27, seed=1)
    objectives, violation = problem.evaluate(np.array([TRUTH, TRUTH * 0, -TRUTH]))
    assert np.isfinite(objectives).all()
    assert violation.ravel().tolist() == [0, 1, 1]


def test_any_statistic_or_distribution_can_be_an_objective_for_any_algorithm(tracks):
    medians = mf.pareto.Distribution("medians", lambda profile: profile.by_track["median_speed"])
    step = mf.statistic(lambda movie: np.median(abs(np.diff(movie.position[:, 0]))), name="step")
    for objective in (medians, step, "msd_slope", mf.stats.displacement_autocorrelation):
        problem = mf.pareto.CalibrationProblem(
            mf.HomoCRW.like(tracks), tracks, objectives=[objective], replicates=1, seed=1
        )
        near, far = problem.evaluate(np.array([TRUTH, TRUTH * 2]))[0]
        assert near < far / 3
    assert far / 3 > minimize(problem, DE(10), ("n_gen", 5), seed=1).F


def test_the_stop_counts_solutions_that_validation_beats_by_more_than_noise():
    def share(gap, **options):
        scores = np.c_[np.arange(10), 9 - np.arange(10)] / 10
        population = Population.new(X=scores, F=scores, validation=np.r_[[[0, 0]], np.full((9, 2), gap)])
        problem = SimpleNamespace(noise=pd.DataFrame({"median": [0.05, 0.05]}))
        stop = mf.pareto.OverfittingStop(**options)
        stop.update(SimpleNamespace(pop=population, off=population, problem=problem))
        return stop.history, stop.has_terminated()

    assert share(0.2) == share(0.01, allow_for_noise=False) == ([0.9], True)
    assert share(0.01) == ([0], False)


def test_the_stop_works_with_an_algorithm_that_breeds_one_at_a_time():
    class Validated(type(get_problem("zdt1"))):
        def _evaluate(self, x, out, *args, **kwargs):
            super()._evaluate(x, out, *args, **kwargs)
            out["validation"] = out["F"]

    algorithm = MOEAD(get_reference_directions("uniform", 2, n_partitions=9), n_neighbors=4)
    stop = minimize(Validated(n_var=3), algorithm, mf.pareto.OverfittingStop(4), seed=1).algorithm.termination
    assert stop.history == [0, 0, 0, 0]


def test_unfit_data_are_refused_with_the_reason(tracks):
    line = [(0, 0), (3, 1), (5, 5), (9, 6)]
    for data, options, message in (
        (tracks_from(line), {"validation": 0.3}, "too few"),
        (tracks_from(line[:2], line[2:]), {}, "turn_speed cannot be measured"),
        (tracks_from(line), {"min_displacement": 27}, "removes all"),
    ):
        with pytest.raises(ValueError, match=message):
            mf.pareto.CalibrationProblem(mf.Brownian.like(data), data, **options)
    with pytest.raises(ValueError, match="No cell in these tracks moves"):
        mf.Brownian.like(tracks_from([(1, 1)] * 5))
    with pytest.raises(ValueError, match="differ in frame intervals"):
        mf.pareto.CalibrationProblem(mf.Brownian(frame_interval="45 s", replicates=2), tracks)
