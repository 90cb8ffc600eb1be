"""A pyabc sampler that proposes, simulates and weighs whole batches."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pyabc
from tqdm import tqdm

from .._checks import whole_number
from ..inference.prior import read_prior
from ..models.base import by_parameter
from ..running.progress import expect, progress_bar
from ..running.seeds import Streams, borrowed_global_state
from ..running.threads import count_workers
from .distance import MADDistance
from .internals import keeps_statistics
from .model import Model
from .proposals import FromPopulation, PyabcPrior

_SMALLEST_ROUND, _LARGEST_ROUND = 64, 20_000


class BatchSampler(pyabc.sampler.Sampler):
    """Fill each generation from batches that run on threads. The result depends on `seed` alone.

    Batches need a single `motilefit.abc.Model`, a continuous prior, and pyabc's default acceptor and
    transition. Anything else is sampled one particle at a time, and still repeats from the seed.

    Parameters
    ----------
    seed : int, optional
        Without one, each run draws its own.
    workers : int, optional
        Threads. By default, one for each core.
    max_simulations : int, optional
        Give up a generation, and so end the run, when this many simulations have been made in all. pyabc's
        own limits are checked only between generations.
    progress : bool or tqdm
        Whether to show a bar for each long generation, or a bar to count on.

    Attributes
    ----------
    simulations : int
        How many have been made.
    population : list of pyabc.Particle
        The last generation that was completed.
    """

    def __init__(
        self,
        *,
        seed: int | None = None,
        workers: int | None = None,
        max_simulations: int | None = None,
        progress: bool | tqdm = True,
    ) -> None:
        super().__init__()
        count_workers(workers)
        self.population: list[pyabc.Particle] = []
        self.seed, self.streams = seed, Streams.from_seed(seed)
        self.workers, self.progress, self.simulations = workers, progress, 0
        self.max_simulations = math.inf if max_simulations is None else whole_number(max_simulations, "max_simulations")

    def set_analysis_id(self, analysis_id: str) -> None:
        """pyabc calls this as a run begins."""
        super().set_analysis_id(analysis_id)
        self.streams = Streams.from_seed(self.seed)

    def sample_until_n_accepted(
        self,
        n: int,
        simulate_one: Callable[[], pyabc.Particle],
        t: int,
        *,
        max_eval: float = math.inf,
        all_accepted: bool = False,
        ana_vars: Any = None,
    ) -> pyabc.Sample:
        sample, streams = self.sample_factory(), self.streams.child("generation", t + 1)
        # pyabc cannot do without its calibration sample, so that is never cut short.
        limit = n if all_accepted else min(max_eval, self.max_simulations - self.simulations)
        self.nr_evaluations_ = 0
        with progress_bar(f"Generation {t}", show=self.progress is True) as own_bar:
            bar = own_bar if isinstance(self.progress, bool) else self.progress
            if (generation := _Generation.if_possible(ana_vars, t, all_accepted)) is not None:
                self._in_batches(generation, sample, n, limit, streams, bar)
            else:
                with borrowed_global_state(streams.generator()):
                    while sample.n_accepted < n and self.nr_evaluations_ + 1 <= limit:
                        expect(own_bar, self._still_needed(sample, n))
                        sample.append(simulate_one())
                        self.nr_evaluations_ += 1
                        bar.update()
                self.simulations += self.nr_evaluations_
        sample.ok = sample.n_accepted == n
        if sample.ok:
            self.population = sample.accepted_particles
        return sample

    def _still_needed(self, sample: pyabc.Sample, n: int) -> float:
        """The simulations that should bring the sample to `n`, at the rate of acceptance so far."""
        return float((n - sample.n_accepted) * (self.nr_evaluations_ + 1) / (sample.n_accepted + 1))

    def _in_batches(
        self, generation: "_Generation", sample: pyabc.Sample, n: int, limit: float, streams: Streams, bar: tqdm
    ) -> None:
        """Keep the first `n` acceptances in the order of proposal, so that quick simulations are not favoured."""
        workers, kept = generation.model.simulator.workers(self.workers), []
        while (needed := n - sample.n_accepted) > 0 and (room := limit - self.nr_evaluations_) >= 1:
            # A little short of the expected need: another round costs less than simulations thrown away.
            expected = self._still_needed(sample, n)
            count = int(min(max(0.9 * expected, needed, _SMALLEST_ROUND), _LARGEST_ROUND, room))
            if self.progress is True:  # any other bar has a total from its owner
                expect(bar, max(expected, count))
            round_ = streams.child(self.nr_evaluations_)
            theta = generation.proposal.draw(count, round_.generator())
            values = generation.model.sample_batch(
                theta / generation.factors, round_.seeds(count), workers=workers, bar=bar
            )
            distances, accepted = generation.judge(theta, values)
            used = min(count, int(np.searchsorted(np.cumsum(accepted), needed)) + 1)
            for index in range(used) if sample.record_rejected else np.flatnonzero(accepted[:used]).tolist():
                parameter, sum_stat = generation.unpack(theta, values, index)
                sample.append(
                    pyabc.Particle(0, parameter, 0.0, sum_stat, float(distances[index]), bool(accepted[index]))
                )
            kept.append(theta[:used][accepted[:used]])
            self.nr_evaluations_, self.simulations = self.nr_evaluations_ + used, self.simulations + count
        if sample.n_accepted == n:
            weights = generation.proposal.weights(np.vstack(kept))
            for particle, weight in zip(sample.accepted_particles, weights.tolist(), strict=True):
                particle.weight = weight


class _Generation:
    """The parts of one generation of an ABCSMC, working on batches. `theta` is in the prior's own terms."""

    def __init__(self, parts: Any, t: int, calibrating: bool) -> None:
        self.parts, self.t, self.calibrating, self.model = parts, t, calibrating, parts.models[0]
        card, given = self.model.simulator.card, parts.parameter_priors[0]
        with borrowed_global_state(Streams(0).generator()):
            keys = by_parameter({key: key for key in given.rvs()}, card.parameters, card.rates)
        self.names, factors = zip(*(keys[name] for name in card.parameters), strict=True)
        self.factors = np.array(factors)
        if not isinstance(given, PyabcPrior):
            given = PyabcPrior(read_prior(given, self.names, {}), self.names)
        self.proposal = given.start
        if t > 0:
            self.proposal = FromPopulation.of_transition(given.prior, parts.transitions[0], self.names)

    @classmethod
    def if_possible(cls, parts: Any, t: int, calibrating: bool) -> "_Generation | None":
        if parts is None or len(parts.models) != 1 or not keeps_statistics(parts):
            return None
        model, acceptor = type(parts.models[0]), parts.acceptor
        if (
            any(getattr(model, name) is not getattr(Model, name) for name in ("sample", "summary_statistics", "accept"))
            or type(acceptor) is not pyabc.UniformAcceptor
            or acceptor.use_complete_history
            or type(parts.transitions[0]) is not pyabc.MultivariateNormalTransition
        ):
            return None
        try:
            return cls(parts, t, calibrating)
        except (ValueError, KeyError):  # a discrete prior or a singular covariance, or a fault for pyabc to report
            return None

    def unpack(self, theta: np.ndarray, values: dict[str, np.ndarray], index: int) -> tuple[Any, dict[str, Any]]:
        parameter = pyabc.Parameter(dict(zip(self.names, theta[index].tolist(), strict=True)))
        return parameter, {name: value[index].copy() for name, value in values.items()}

    def judge(self, theta: np.ndarray, values: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The distances, and which of them are accepted."""
        if self.calibrating:
            return np.full(len(theta), np.inf), np.ones(len(theta), bool)
        distance, observed = self.parts.distance_function, self.parts.x_0
        if type(distance) is MADDistance:
            distances = distance.of_rows(
                np.hstack([values[name].reshape(len(theta), -1) for name in observed]), observed
            )
        else:
            each = (self.unpack(theta, values, index) for index in range(len(theta)))
            distances = np.array([distance(sum_stat, observed, self.t, parameter) for parameter, sum_stat in each])
        return distances, distances <= self.parts.eps(self.t)
