"""What pyabc's and pymoo's users may expect of any plug-in."""

import ast
import multiprocessing
import pickle
from pathlib import Path

import numpy as np
import pyabc
import pytest
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.operators.control import EvolutionaryParameterControl, ParameterControlMating
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from support import jobs
from support.shared import ROOT

import motilefit as mf

pytestmark = pytest.mark.filterwarnings("ignore::motilefit.FitWarning", "ignore:.*use of fork:DeprecationWarning")


class Shifted:
    parameters, prior = ("mu",), {"mu": (-10, 10)}

    def __init__(self, shift):
        self.shift, self.buffer = shift, np.empty(4)

    def simulate(self, parameters, *, seed=None):
        self.buffer[:] = parameters["mu"] + self.shift + np.random.default_rng(seed).normal(size=4)
        return self.buffer


def run(names, sampler):
    models = [mf.abc.Model(Shifted(5 * n), [mf.statistic(np.mean)], name=name) for n, name in enumerate(names)]
    priors = [pyabc.Distribution(mu=pyabc.RV("uniform", -10, 20)) for _ in names]
    abc = pyabc.ABCSMC(models, priors, mf.abc.MADDistance(), population_size=120, sampler=sampler)
    abc.new("sqlite://", {"mean": 2.0})
    return abc.run(max_nr_populations=2), models


def mean_of(history, model, **options):
    return float(mf.abc.posterior(history, model, seed=1, **options).posterior["mu"].mean())


def test_each_model_of_a_run_has_its_own_posterior():
    history, models = run(["z", "a"], mf.abc.BatchSampler(seed=1))
    assert [mean_of(history, model) for model in models] == pytest.approx([2, -3], abs=0.5)


def test_models_that_share_a_name_need_their_place():
    history, models = run(["same", "same"], mf.abc.BatchSampler(seed=1))
    with pytest.raises(ValueError, match="such as m=1"):
        mean_of(history, models[1])
    assert mean_of(history, models[1], m=1) == pytest.approx(-3, abs=0.5)


@pytest.mark.parametrize("seed", [None, 1])
def test_a_sampler_repeats_its_run_only_if_it_has_a_seed(seed):
    sampler = mf.abc.BatchSampler(seed=seed)
    first, second = (run(["one"], sampler)[0].get_distribution()[0] for _ in range(2))
    assert first.equals(second) == (seed is not None)


def test_a_model_may_fill_the_same_array_in_every_simulation():
    table = mf.reference_table(Shifted(0), [mf.statistic(np.mean)], draws=300, seed=1)
    assert abs(table.values - table.theta).max() < 3  # 6 standard deviations


CLONING = {"prior": {"mean": (-10, 10)}, "clones": (1, 3), "iterations": 300, "seed": 1, "progress": False}


@pytest.mark.parametrize("distance", [None, lambda x, x_0: abs(np.trace(x["y"] - x_0["y"]))])
def test_data_cloning_takes_statistics_of_two_dimensions(distance):
    def model(parameters):
        return {"y": parameters["mean"] + np.random.normal(size=(2, 3))}  # noqa: NPY002

    result = mf.data_cloning(model, {"y": np.full((2, 3), 4.0)}, distance=distance, **CLONING)
    assert result["estimate"]["mle"].item() == pytest.approx(4, abs=0.2)
    assert result["observed_data"]["y"].shape == (2, 3)


@pytest.mark.parametrize(
    "kernel",
    [
        pyabc.IndependentNormalKernel(var=[0.25] * 4),
        pyabc.IndependentNormalKernel(var=lambda parameters: np.full(4, 0.25 + 0 * parameters["mean"])),
        pyabc.NormalKernel(cov=0.25 * np.eye(4), ret_scale=pyabc.distance.SCALE_LIN),
    ],
)
def test_a_stochastic_kernel_gives_the_exact_likelihoods_estimate(kernel):
    data = {"y": np.array([3.5, 4.5, 4.2, 3.8])}
    result = mf.data_cloning(lambda parameters: {"y": np.full(4, parameters["mean"])}, data, distance=kernel, **CLONING)
    found = result["estimate"].sel(parameter="mean")
    assert abs(found["mle"] - 4) < 4 * found["monte_carlo_error"] < 0.03
    assert found["standard_error"] == pytest.approx(0.25, rel=0.1)
    assert result.attrs["cautions"] == "[]"


@pytest.mark.parametrize("variables", [2, 3])
def test_each_individual_may_have_its_own_chance_of_mutation(variables):
    start = Population.new(X=np.full((3, variables), 0.5))
    mutation = mf.pareto.GaussianMutation(prob_var=np.array([0.0, 1, 0]))
    changed = mutation.do(Problem(n_var=variables, xl=0, xu=1), start, seed=1).get("X") != 0.5
    assert changed.tolist() == [[row] * variables for row in (False, True, False)]


def test_the_operators_work_under_pymoos_parameter_control():
    algorithm = GA(pop_size=20)
    operators = (mf.pareto.BlendCrossover(), mf.pareto.GaussianMutation(prob_var=0.2))
    algorithm.mating = ParameterControlMating(
        algorithm.mating.selection, *operators, control=EvolutionaryParameterControl
    )
    assert minimize(get_problem("sphere", n_var=3), algorithm, ("n_gen", 20), seed=1).F[0] < 0.01


@mf.statistic
def reach(movie):
    return movie.position.max()


def sampled(adapter):
    return adapter.sample_batch(adapter.simulator.prior.middle()[None], np.ones(1, np.uint64))


def scored(problem):
    return problem.evaluate(problem.prior.middle()[None])[0]


@pytest.mark.parametrize("like", [False, True])
def test_adapters_and_problems_can_be_pickled(like):
    walk = mf.LevyWalk.like(jobs.tracks()) if like else mf.HomoCRW(replicates=1, cells=12, duration="5 min")
    lattice = mf.ExclusionProcess.like(jobs.assay()) if like else jobs.lattice()
    adapters = [mf.abc.Model(*given) for given in ([walk], [lattice], [walk, reach], [Shifted(0), np.mean])]
    problems = [
        mf.pareto.CalibrationProblem(walk, jobs.tracks(), validation=0.3, replicates=1),
        mf.pareto.CalibrationProblem(walk, jobs.tracks(), objectives=["speed", "msd_slope", reach], replicates=1),
        mf.pareto.CalibrationProblem(lattice, jobs.assay()),
    ]
    for function, plug_ins in ((sampled, adapters), (scored, problems)):
        expected = list(map(function, plug_ins))
        with multiprocessing.get_context("fork").Pool(1) as pool:
            np.testing.assert_equal(pool.map_async(function, plug_ins).get(60), expected)
    assert pickle.loads(pickle.dumps(mf.stats.robust_track_speeds)) is mf.stats.robust_track_speeds


def test_all_that_is_printed_can_be_shown_on_a_windows_console():
    """Figures draw their own text, and the readers' odd characters are those that they accept."""
    source = [
        path for path in Path(mf.__file__).parent.rglob("*.py") if not {"plots", "io", "data"} & {*path.parts[-3:]}
    ]
    for path in [*source, *ROOT.glob("recipes/*.py"), *ROOT.glob("tests/verification/*.py")]:
        nodes = list(ast.walk(ast.parse(path.read_text("utf8"))))
        docstrings = [node.value for node in nodes if isinstance(node, ast.Expr) and path.parent.name != "recipes"]
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
                assert node.value.encode("cp1252", "replace").decode("cp1252") == node.value, path
