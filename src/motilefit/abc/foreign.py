"""pyabc's own models and distances, made to work on our batches."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import pyabc
from pyabc.distance import SCALE_LOG

from ..data.plain import as_batch
from ..models.base import Model
from ..running.seeds import Streams, borrowed_global_state, kept_global_state, seed_global_state
from ..stats.base import Statistic
from ..stats.selection import Layout
from .distance import MADDistance


class PyabcModel(Model):
    """A `pyabc.Model`, or a function from parameters to a dict of statistics, with the prior that it needs.

    It draws from NumPy's global generator, so it must be run on one thread.
    """

    def __init__(self, model: pyabc.Model | Callable[..., Any], prior: Any, observed: Any) -> None:
        if prior is None or not isinstance(observed, Mapping):
            raise ValueError("A pyabc model needs prior=, and its observed statistics as a dict.")
        with borrowed_global_state(Streams(0).generator()):
            self._parameters = tuple(prior if isinstance(prior, Mapping) else prior.rvs())
        self.model, self.prior = pyabc.FunctionModel.to_model(model), prior
        self.statistics = [_Entry(name) for name in observed]

    @property
    def parameters(self) -> tuple[str, ...]:
        return self._parameters

    def simulate(self, parameters: Mapping[str, float], *, seed: int | None = None) -> Any:
        with kept_global_state():
            return self._statistics(parameters, seed)

    def batches(self, theta: np.ndarray, seeds: np.ndarray) -> list[Any]:
        points = (dict(zip(self.parameters, row, strict=True)) for row in theta.tolist())
        with kept_global_state():
            return [as_batch(self._statistics(*draw)) for draw in zip(points, seeds.tolist(), strict=True)]

    def _statistics(self, parameters: Mapping[str, float], seed: int | None) -> Any:
        """A copy, since the model may fill the same arrays in its next simulation."""
        seed_global_state(np.random.default_rng(seed))
        return deepcopy(self.model.summary_statistics(0, pyabc.Parameter(parameters), dict).sum_stat)


class _Entry(Statistic):
    """One of the statistics that a pyabc model returns, in its own shape."""

    def __init__(self, name: str) -> None:
        self.name = name

    def evaluate(self, batch: Any) -> np.ndarray:
        draws = [values for (values,) in batch.replicates()]
        if self.name not in draws[0]:
            raise ValueError(f"The data have the statistic {self.name}, but the model gives {list(draws[0])}.")
        return np.array([values[self.name] for values in draws], float)


def squared_distances(
    distance: Any, layout: Layout, observed: np.ndarray, names: Sequence[str], theta: np.ndarray, rows: np.ndarray
) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Initialise any pyabc distance on draws from the prior, and return its square as a function of draws and rows.

    A `pyabc.StochasticKernel` is no distance but the density of the data, given a simulation. For it this is −2 log
    density, counted from the best of these draws, so that exp(−square / 2) is in proportion to the density.
    """
    if not callable(distance):
        raise TypeError(f"distance must be a pyabc distance or a function of (x, x_0), but it is {distance!r}.")
    distance, x_0 = pyabc.FunctionDistance.to_distance(distance), layout.split(observed)

    def pairs(theta: np.ndarray, rows: np.ndarray) -> Iterator[tuple[pyabc.Parameter, dict[str, np.ndarray]]]:
        for point, row in zip(theta.tolist(), rows, strict=True):
            yield pyabc.Parameter(dict(zip(names, point, strict=True))), layout.split(row)

    def sample() -> pyabc.Sample:
        drawn = pyabc.Sample(record_rejected=True)
        for point, x in pairs(theta, rows):
            drawn.append(pyabc.Particle(0, point, 1 / len(rows), x, np.inf, accepted=True))
        return drawn

    def values(theta: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return np.array([distance(x, x_0, 0, point) for point, x in pairs(theta, rows)], float).reshape(len(rows))

    def log_densities(theta: np.ndarray, rows: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return values(theta, rows) if distance.ret_scale == SCALE_LOG else np.log(values(theta, rows))

    distance.initialize(t=0, get_sample=sample, x_0=x_0, total_sims=len(rows))
    if isinstance(distance, pyabc.StochasticKernel):
        best = np.nan_to_num(np.fmax.reduce(log_densities(theta, rows)))
        return lambda theta, rows: 2 * (best - log_densities(theta, rows))
    if type(distance) is MADDistance:
        return lambda theta, rows: distance.of_rows(rows, x_0) ** 2
    return lambda theta, rows: values(theta, rows) ** 2
