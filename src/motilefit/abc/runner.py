"""Run any model, ours or a user's, on rows of parameters."""

from typing import Any

import numpy as np

from .._work import count_workers
from ..results.labels import ModelCard
from ..stats.base import as_batch


class Runner:
    def __init__(self, model: Any) -> None:
        if isinstance(model, type) or not all(hasattr(model, name) for name in ("parameters", "simulate")):
            raise TypeError(
                f"Expected a model, such as ExclusionProcess.like(observed), but got {model!r:.80}. A model is "
                "an object with parameters, prior and simulate."
            )
        self.model, self.card = model, ModelCard.of(model)
        self._batched = _has_own_batches(model)

    def workers(self, asked: int | None) -> int:
        """A plain `simulate` gains little from threads and may not be safe on them, so it must be asked for."""
        return count_workers(asked) if self._batched or asked is not None else 1

    def batches(self, theta: np.ndarray, seeds: np.ndarray) -> list[Any]:
        if self._batched:
            return [self.model.simulate_batch(theta, seeds)]
        points = (dict(zip(self.card.parameters, row, strict=True)) for row in theta.tolist())
        return [as_batch(self.model.simulate(p, seed=s)) for p, s in zip(points, seeds.tolist(), strict=True)]


def _has_own_batches(model: Any) -> bool:
    """A subclass that changes `simulate` alone must not be bypassed through the `simulate_batch` it inherits."""
    for owner in type(model).__mro__:
        if "simulate_batch" in vars(owner) or "simulate" in vars(owner):
            return "simulate_batch" in vars(owner)
    return False
