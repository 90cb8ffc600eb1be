"""Any of our models, or a user's, as a pyabc model."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyabc
from tqdm import tqdm

from ..inference.simulator import Simulator
from ..models.base import as_row
from ..models.interface import ModelInterface
from ..running.progress import compilation_bar


class Model(pyabc.Model):
    """Simulate a model and return its statistics, as a dict of arrays.

    Parameters
    ----------
    model
        The model to wrap.
    statistics : list, optional
        By default, the model's own.
    progress : bool
        Whether to show the first compilation.
    """

    def __init__(
        self,
        model: ModelInterface | Simulator,
        statistics: Any = None,
        *,
        name: str | None = None,
        progress: bool = True,
    ) -> None:
        # The trial simulation also loads the kernels, so that forked workers need not each do it.
        with compilation_bar(show=progress):
            self.simulator = model if isinstance(model, Simulator) else Simulator(model, statistics)
        self._process = os.getpid()
        super().__init__(name or self.simulator.card.name)

    def summarise(self, observed: Any) -> dict[str, np.ndarray]:
        """The statistics of a data set, as `ABCSMC.new` wants them."""
        return self.simulator.layout.split(self.simulator.observe(observed))

    def sample(self, pars: Mapping[str, float]) -> dict[str, np.ndarray]:
        # A generator kept here would be copied by each fork. pyabc seeds NumPy's global one in its workers,
        # and the process id separates forks that nobody seeded.
        entropy = [*np.random.randint(2**32, size=2, dtype=np.uint32).tolist(), os.getpid() ^ self._process]  # noqa: NPY002
        seeds = np.random.SeedSequence(entropy).generate_state(1, np.uint64)
        card = self.simulator.card
        values = self.sample_batch(as_row(pars, card.parameters, card.rates)[None], seeds)
        return {name: value[0] for name, value in values.items()}

    def sample_batch(
        self, theta: np.ndarray, seeds: np.ndarray, *, workers: int = 1, bar: tqdm | None = None
    ) -> dict[str, np.ndarray]:
        """`sample` for many rows of parameters, in the model's order, at once."""
        return self.simulator.layout.split(self.simulator.run(theta, seeds, workers=workers, bar=bar))
