"""All that we rely on in pyabc beyond its documented interface. Check this file when pyabc's version changes."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyabc
from pyabc.inference.smc import identity


def keeps_statistics(parts: Any) -> bool:
    """Whether a run takes the model's output as it is, with no `summary_statistics` function of its own."""
    return parts.summary_statistics is identity


def start_in_memory(abc: pyabc.ABCSMC, observed: dict[str, Any]) -> "MemoryHistory":
    """Do the work of `ABCSMC.new` for a run of one model, without the database that it would open."""
    abc.x_0, abc.history = observed, MemoryHistory()
    return abc.history


class _Generation(NamedTuple):
    tolerance: float
    population: pyabc.Population


class MemoryHistory:
    """The methods of `pyabc.History` that `ABCSMC.run` calls, for one model, on generations kept in a list.

    Writing a generation to SQLite and reading it back takes longer than simulating it does.
    """

    def __init__(self) -> None:
        self.generations: list[_Generation] = []
        self.total_nr_simulations = 0

    @property
    def n_populations(self) -> int:
        return len(self.generations)

    @property
    def max_t(self) -> int:
        return len(self.generations) - 1

    def append_population(
        self, t: int, tolerance: float, population: pyabc.Population, simulations: int, *args: Any, **kwargs: Any
    ) -> None:
        self.generations.append(_Generation(tolerance, population))
        self.total_nr_simulations += simulations

    def update_after_calibration(self, nr_samples: int, **times: Any) -> None:
        self.total_nr_simulations += nr_samples

    def get_distribution(self, m: int, t: int) -> tuple[pd.DataFrame, np.ndarray]:
        """The particles and their weights, with the parameters in alphabetical order as a History has them."""
        particles = self.generations[t].population.particles
        names = sorted(particles[0].parameter)
        theta = np.array([[particle.parameter[name] for name in names] for particle in particles])
        weights = np.array([particle.weight for particle in particles])
        return pd.DataFrame(theta, columns=names), weights / weights.sum()

    def get_all_populations(self) -> pd.DataFrame:
        tolerances = np.array([generation.tolerance for generation in self.generations])
        return pd.DataFrame({"t": np.arange(len(tolerances)), "epsilon": tolerances})

    def get_model_probabilities(self, t: int) -> pd.DataFrame:
        return _ONE_MODEL

    def alive_models(self, t: int) -> list[int]:
        return [0]

    def nr_of_models_alive(self) -> int:
        return 1

    def done(self, end_time: Any) -> None:
        """There is nothing to close."""


_ONE_MODEL = pd.DataFrame({"p": [1.0]})
