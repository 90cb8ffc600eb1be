"""pyabc's own models and distances, made to work on our batches."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyabc

from ..models.base import Model
from ..running.seeds import Streams, borrowed_global_state
from ..stats.base import UserStatistic
from ..stats.selection import Layout
from .distance import MADDistance


class PyabcModel(Model):
    """A `pyabc.Model`, or a function from parameters to a dict of statistics, with the prior that it needs.

    It draws from NumPy's global generator, so it must be run on one thread.
    """

    def __init__(self, model: Any, prior: Any, observed: Any) -> None:
        if prior is None or not isinstance(observed, Mapping):
            raise ValueError("A pyabc model needs prior=, and its observed statistics as a dict.")
        with borrowed_global_state(Streams(0).generator()):
            self._parameters = tuple(prior if isinstance(prior, Mapping) else prior.rvs())
        self.model, self.prior = pyabc.FunctionModel.to_model(model), prior
        self.statistics = [UserStatistic(operator.itemgetter(name), name, "") for name in observed]

    @property
    def parameters(self) -> tuple[str, ...]:
        return self._parameters

    def simulate(self, parameters: Mapping[str, float], *, seed: int | None = None) -> Any:
        with borrowed_global_state(np.random.default_rng(seed)):
            values = self.model.summary_statistics(0, pyabc.Parameter(parameters), dict).sum_stat
        return {name: np.ravel(value) if np.ndim(value) > 1 else value for name, value in values.items()}


def calibrated(
    distance: Any, layout: Layout, observed: np.ndarray, theta: Mapping[str, np.ndarray], rows: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    """Initialise any pyabc distance on draws from the prior, and return it as a function of rows."""
    if not callable(distance):
        raise TypeError(f"distance must be a pyabc distance or a function of (x, x_0), but it is {distance!r}.")
    distance, x_0 = pyabc.FunctionDistance.to_distance(distance), layout.split(observed)

    def sample() -> pyabc.Sample:
        drawn = pyabc.Sample(record_rejected=True)
        for index, row in enumerate(rows):
            point = pyabc.Parameter({name: values[index] for name, values in theta.items()})
            drawn.append(pyabc.Particle(0, point, 1 / len(rows), layout.split(row), np.inf, accepted=True))
        return drawn

    distance.initialize(t=0, get_sample=sample, x_0=x_0, total_sims=len(rows))
    if type(distance) is MADDistance:
        return lambda rows: distance.of_rows(rows, x_0)
    return lambda rows: np.array([distance(layout.split(row), x_0, 0, None) for row in rows], float)
