"""One model that stands for a base with any subset of some parts."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...inference.prior import Prior
from ...inference.prior_forms import Independent, Range
from ...inference.synthetic.scores import independent
from ...models.base import Model
from ...models.interface import ModelInterface
from ...results.labels import ModelCard


class Switched(Model):
    """Its parameters are those of the base with all the parts, and then a switch for each part, which is on above ½.

    Attributes
    ----------
    owners : array
        For each parameter that is not a switch, the number of its part, or -1 if it is the base's.
    """

    def __init__(self, base: ModelInterface, parts: Sequence[Any]) -> None:
        self.base, self.parts, self.whole = base, parts, base
        owners = dict.fromkeys(base.parameters, -1)
        for number, part in enumerate(parts):
            self.whole = self.whole.adding(part)
            owners = dict.fromkeys(self.whole.parameters, number) | owners
        self.owners = np.array([owners[name] for name in self.whole.parameters])
        self.switches = tuple(f"part {number}" for number in range(len(parts)))
        self.statistics, self.requirement = self.whole.statistics, self.whole.requirement
        self.thread_safe, self.largest_batch = self.whole.thread_safe, self.whole.largest_batch
        self._factors = ModelCard.of(self.whole).factors
        self._subsets: dict[bytes, tuple[ModelInterface, list[int], np.ndarray]] = {}

    @property
    def parameters(self) -> tuple[str, ...]:
        return *self.whole.parameters, *self.switches

    def model_name(self) -> str:
        return self.whole.model_name()

    def design(self) -> dict[str, Any]:
        return self.whole.design()

    def settings(self) -> dict[str, Any]:
        return self.whole.settings()

    def possible(self, theta: np.ndarray) -> np.ndarray:
        return self.whole.possible(theta[:, : len(self.owners)])

    def with_switches(self, prior: Prior) -> Prior:
        """The `whole` model's prior, with every switch on."""
        source, on = independent(prior), [Range(0.6, 0.4)] * len(self.parts)
        source = Independent([*source.marginals, *on], np.r_[source.factors, np.ones(len(on))])
        return Prior(source, source.bounds(), self.possible, prior.description)

    def subset(self, on: np.ndarray) -> ModelInterface:
        return self.base.adding(*itertools.compress(self.parts, on)) if on.any() else self.base

    def simulate(self, parameters: Mapping[str, float], *, seed: int | None = None) -> Any:
        model, (row,) = self._translated(np.array([[parameters[name] for name in self.parameters]]))
        return model.simulate(dict(zip(model.parameters, row.tolist(), strict=True)), seed=seed)

    def batches(self, theta: np.ndarray, seeds: np.ndarray) -> list[Any]:
        """Rows with the same switches should lie together, since each run of them is one batch."""
        changes = np.flatnonzero(np.diff(theta[:, len(self.owners) :] > 0.5, axis=0).any(axis=1)) + 1
        batches = []
        for rows, own_seeds in zip(np.split(theta, changes), np.split(seeds, changes), strict=True):
            model, own_rows = self._translated(rows)
            batches += model.batches(own_rows, own_seeds)
        return batches

    def _translated(self, theta: np.ndarray) -> tuple[ModelInterface, np.ndarray]:
        """The model of the first row's switches, and its own parameters, which may be for a step of another length."""
        on = theta[0, len(self.owners) :] > 0.5
        if on.tobytes() not in self._subsets:
            model = self.subset(on)
            columns = [self.whole.parameters.index(name) for name in model.parameters]
            self._subsets[on.tobytes()] = model, columns, self._factors[columns] / ModelCard.of(model).factors
        model, columns, factors = self._subsets[on.tobytes()]
        return model, theta[:, columns] * factors
