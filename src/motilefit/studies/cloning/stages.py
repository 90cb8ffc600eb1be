"""The maximum likelihood estimate by ABC data cloning: the start, the tolerances and the stages."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyabc
from tqdm import tqdm

from ..._checks import positive_number, whole_number
from ...abc.foreign import PyabcModel, squared_distances
from ...abc.model import Model
from ...inference.estimator.adjustment import adjust
from ...inference.estimator.learning import squared_lengths
from ...inference.pilot import Pilot, usual_cost_of_pilot
from ...inference.simulator import Simulator
from ...inference.widening import Problem, can_widen, pilot_alone
from ...models.base import as_model
from ...models.interface import ModelInterface
from ...results.cautions import warn_of
from ...running.job import Job, Workers
from ...running.progress import expect, progress_bar
from ...running.seeds import Streams
from ...running.storage import PathLike
from .chains import Stage, Target, covariance_of, least_tolerance, random_walk, with_clones
from .result import build_estimate, trouble_with

_PILOT = 20_000  # at most
_START = 1000
_WALKS = 5
_AT_ONE_POINT = 200
Clonable: TypeAlias = ModelInterface | pyabc.Model | Callable[..., Any]


def data_cloning(
    model: Clonable,
    observed: Any,
    *,
    statistics: Any = None,
    prior: Any = None,
    distance: Any = None,
    clones: Sequence[int] = (1, 2, 3, 4),
    tolerance: float | None = None,
    iterations: int = 400,
    chains: int = 4,
    seed: int | None = None,
    workers: Workers = None,
    checkpoint: PathLike | None = None,
    progress: bool = True,
) -> Any:
    """Estimate the maximum of the likelihood by ABC-DC (Picchini & Anderson 2017).

    The likelihood is raised to the power K by simulating K clones of the data at each proposal. The chains then
    gather at its maximum with a variance that falls as 1/K, unless the data cannot identify a parameter.

    Parameters
    ----------
    model
        One of ours, a `pyabc.Model`, or a function from parameters to a dict of statistics. The last two need
        `prior`, and `observed` as a dict.
    distance : pyabc distance or function of (x, x_0), optional
        It is calibrated on draws from the prior. By default, the distance between learned summaries. A
        `pyabc.StochasticKernel` is taken as the measurement noise that the model leaves out: its density is then
        the kernel, and the estimate is that of the exact likelihood.
    clones : rising list of int
        The K of each stage, from 1.
    tolerance : float, optional
        The final ε of the kernel exp(−d² / 2ε²). By default, the smallest at which the last stage will mix.
    iterations : int
        For each chain and stage. The last has twice as many, and a stage that mixes badly is run again for longer.
    observed, statistics, prior, chains, seed, workers, checkpoint, progress
        As for `fit`.

    Returns
    -------
    arviz.InferenceData or, under ArviZ 1, xarray.DataTree
        `estimate` holds each parameter's MLE, standard error, 90% interval and test of identifiability; see
        `studies.summary_table`.
        `posterior` is the last stage widened by √K, so that ArviZ shows the real uncertainty. The chains as they
        ran are in `tolerance_1`, ... and `clones_1`, ...; see `studies.cloning_stage`.

    Warns
    -----
    FitWarning
        If a parameter is not identifiable: its estimate is NaN unless the data confine it to under half of the
        prior's width. If the chains are stuck: all estimates are NaN.

    References
    ----------
    Picchini & Anderson (2017), Computational Statistics & Data Analysis 105, 166.
    Parker, Simpson & Baker (2018), Royal Society Open Science 5, 180384.

    Examples
    --------
    >>> import motilefit as mf
    >>> model = mf.ExclusionProcess()
    >>> observed = model.simulate({"p_move": 0.25, "p_divide": 0.0025}, seed=1)
    >>> mf.studies.summary_table(data_cloning(model, observed, seed=1))  # doctest: +SKIP
    """
    chains = whole_number(chains, "chains", least=2, most=100)
    iterations = whole_number(iterations, "iterations", least=50)
    counts = [whole_number(count, "Each of clones") for count in clones] if np.iterable(clones) else []
    if len(counts) < 2 or counts[0] != 1 or any(later <= earlier for earlier, later in itertools.pairwise(counts)):
        raise ValueError(f"clones is {clones!r}, but it must be rising numbers from 1, such as (1, 2, 3, 4).")
    final = None if tolerance is None else positive_number(tolerance, "tolerance")
    if noisy := isinstance(distance, pyabc.StochasticKernel):
        if final is not None:
            raise ValueError(f"tolerance is {tolerance}, but a StochasticKernel sets its own width. Leave it out.")
        final = 1.0
    with Job(seed, workers, checkpoint) as job, progress_bar("Data cloning", show=progress) as bar:
        streams, simulator = job.streams, _simulator_of(model, statistics, prior, observed, job)
        threads = 1 if isinstance(simulator.model, PyabcModel) else simulator.threads
        row = simulator.observe(observed)
        simulator.require_room(8 * chains * iterations * counts[-1])  # the last stage, if it is run again for longer
        job.identify("data_cloning", simulator.describe, data=row)
        pilot, after_pilot = None, _START + _WALKS * (_AT_ONE_POINT + chains * iterations // 4)
        after_pilot += _cost_of_stages(counts, chains, iterations)
        if distance is None or can_widen(simulator.model):
            expect(bar, usual_cost_of_pilot(simulator, row, _PILOT) + after_pilot)
            (simulator, *_), pilot = pilot_alone(Problem(simulator, row, streams), prior, _PILOT, bar)
        expect(bar, after_pilot)
        run = _Run(simulator, row, distance, pilot, streams, threads, bar)
        walks = run.lower_the_tolerance(chains, iterations // 4, counts[-1], final)
        stages = run.raise_the_clones(walks[-1], counts, iterations)
        settings = {
            "method": "data_cloning",
            "statistics": simulator.layout.names,
            "prior": simulator.prior.description,
            "distance": "learned" if distance is None else getattr(distance, "__name__", type(distance).__name__),
            "clones": counts,
            "tolerance": final,
            "iterations": iterations,
            "chains": chains,
            "measurement_noise": noisy,
            "tolerances": [walk.tolerance for walk in walks],
            "simulations": run.simulations,
        }
        result, cautions = build_estimate(simulator, row, walks, stages, streams, settings, threads, bar)
    warn_of(cautions)
    return result


def _cost_of_stages(counts: Sequence[int], chains: int, iterations: int) -> int:
    """About how many simulations these stages take if each mixes at the first attempt. The last is twice as long."""
    return chains * iterations * (sum(counts) + counts[-1])


def _simulator_of(model: Clonable, statistics: Any, prior: Any, observed: Any, job: Job) -> Simulator:
    if isinstance(model, Model):
        own = model.simulator
        return Simulator(own.model, own.statistics if statistics is None else statistics, prior, observed, job=job)
    if isinstance(model, pyabc.Model) or (callable(model) and not hasattr(model, "simulate")):
        if statistics is not None:
            raise ValueError("A pyabc model gives its own statistics. To use fewer, leave them out of observed.")
        model = PyabcModel(model, prior, observed)
    return Simulator(as_model(model), statistics, prior, observed, job=job)


class _Run:
    """The stages of one estimate. It starts by finding the distance, and draws near the data for the chains."""

    def __init__(
        self,
        simulator: Simulator,
        observed: np.ndarray,
        distance: Any,
        pilot: Pilot | None,
        streams: Streams,
        workers: int,
        bar: tqdm,
    ) -> None:
        self.simulator, self.streams, self.workers, self.bar = simulator, streams, workers, bar
        self.observed, self.known = observed, np.isfinite(observed)
        self.simulations = 0 if pilot is None else pilot.simulations
        self.squares: Callable[[np.ndarray, np.ndarray], np.ndarray]
        region = simulator.prior
        if pilot is not None and distance is None:
            region, noise = pilot.prior, streams.child("model error").generator()
            self.squares = lambda _, rows: squared_lengths(pilot.offsets_of(rows, observed, noise))
        theta = region.sample(_START, streams.child("start").generator())
        rows = self._simulate(theta, streams.child("start").seeds(_START))
        if distance is not None:
            self.squares = squared_distances(
                distance, simulator.layout, observed, simulator.card.parameters, theta, rows
            )
        squares = self._squares(theta, rows)
        near = np.argsort(squares)[: _START // 10]
        if not np.isfinite(squares[near]).all():
            raise ValueError("The distance is NaN or infinite in over 90% of the simulations. Narrow the prior.")
        self.near = theta[near]
        self.first_tolerance = float(np.sqrt(squares[near].mean())) or 1.0
        self.covariance = np.atleast_2d(np.cov(self.near.T))
        self.target = Target(simulator.prior, self._measure)

    def _simulate(self, theta: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        self.simulations += len(theta)
        return self.simulator.run(theta, seeds, workers=self.workers, bar=self.bar)

    def _squares(self, theta: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return np.nan_to_num(self.squares(theta, rows), nan=np.inf, posinf=np.inf)

    def _measure(self, theta: np.ndarray, seeds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = self._simulate(theta, seeds)
        return (rows - self.observed)[:, self.known], self._squares(theta, rows)

    def lower_the_tolerance(self, chains: int, steps: int, clones: int, final: float | None) -> list[Stage]:
        """Chains start apart, and the tolerance falls in even ratios towards one that is found on the way."""
        start = self.streams.child("chains").generator().choice(self.near, chains, replace=False)
        goal = final or self._affordable(self.near, clones, self.streams.child("probe"))
        tolerance, walks = max(self.first_tolerance, 2 * goal), list[Stage]()
        for number in range(_WALKS):
            own = self.streams.child("walk", number)
            if walks:
                goal = final or self._affordable(walks[-1].pooled, clones, own.child("probe"))
                tolerance *= (goal / tolerance) ** (1 / (_WALKS - number))
                start = walks[-1].theta[:, -1]
            walks.append(random_walk(self.target, start, self.covariance, tolerance, steps, self.known.sum(), own))
            self.covariance = covariance_of(walks[-1].pooled, self.covariance)
        return walks

    def _affordable(self, theta: np.ndarray, clones: int, streams: Streams) -> float:
        """The smallest tolerance at which so many clones would mix, judged at a central one of these draws."""
        # The mean of a curved ridge lies off it, so the draw nearest to the mean is used.
        whitened = np.linalg.solve(np.linalg.cholesky(self.covariance), (theta - theta.mean(axis=0)).T)
        central = theta[[(whitened**2).sum(axis=0).argmin()] * _AT_ONE_POINT]
        least = least_tolerance(self._measure(central, streams.seeds(_AT_ONE_POINT))[1], clones, self.first_tolerance)
        return max(least, self.first_tolerance / 300)  # a model without noise could afford any

    def raise_the_clones(self, last: Stage, counts: Sequence[int], iterations: int) -> list[Stage]:
        """A stage for each number of clones. One that mixes badly is run again, up to three times and for longer."""
        centre, stages = self._adjusted_centre(last), []
        for place, clones in enumerate(counts):
            steps, chains = iterations * (2 if clones == counts[-1] else 1), len(last.theta)
            for attempt, length in enumerate((steps, 4 * steps, 4 * steps, 4 * steps)):
                expect(
                    self.bar, _cost_of_stages(counts[place:], chains, iterations) + chains * clones * (length - steps)
                )
                own = self.streams.child("clones", clones, length + max(attempt - 1, 0))
                last = with_clones(self.target, last, centre, self.covariance, clones, length, own)
                if trouble_with(last) is None:
                    centre = last.pooled.mean(axis=0)
                    self.covariance = covariance_of(last.pooled, self.covariance)
                    break
                if attempt:
                    # Chains stick where the target reaches beyond the proposal, so it is widened to take that in.
                    offsets = last.pooled - centre
                    self.covariance = self.covariance / 2 + offsets.T @ offsets / len(offsets)
                    centre = last.pooled.mean(axis=0)
            stages.append(last)
        return stages

    def _adjusted_centre(self, walk: Stage) -> np.ndarray:
        theta, first, repeats = np.unique(walk.pooled, axis=0, return_index=True, return_counts=True)
        offsets = walk.offsets.reshape(len(walk.pooled), -1)[first]
        if len(theta) < 20 or not np.isfinite(offsets).all():
            return walk.pooled.mean(axis=0)
        (adjusted,) = adjust(theta[None], offsets[None], repeats[None], self.simulator.prior.support, "bounded")
        return np.average(adjusted, axis=0, weights=repeats)
