"""Run any model, ours or a user's, on rows of parameters."""

from typing import Any

import numpy as np

from .._work import Streams, count_workers
from ..results.labels import ModelCard
from ..stats.base import as_batch
from .prior import Prior

TRIAL = "version of the model or its statistics, which gave other numbers for the same seed"


class Runner:
    def __init__(self, model: Any) -> None:
        if isinstance(model, type) or not all(hasattr(model, name) for name in ("parameters", "simulate")):
            raise TypeError(
                f"Expected a model, such as ExclusionProcess.like(observed), but got {model!r:.80}. A model is "
                "an object with parameters, prior and simulate."
            )
        self.model, self.card = model, ModelCard.of(model)
        self.batched = _has_own_batches(model)

    def workers(self, asked: int | None) -> int:
        """A plain `simulate` gains little from threads and may not be safe on them, so it must be asked for."""
        return count_workers(asked) if self.batched or asked is not None else 1

    def identity(self, prior: Prior) -> dict[str, Any]:
        """What a checkpoint knows the model and its prior by."""
        draws = prior.sample(200, Streams(0).generator())
        return {"model": self.model, "prior": (prior.description, roughly(prior.bounds), roughly(draws))}

    def batches(self, theta: np.ndarray, seeds: np.ndarray) -> list[Any]:
        if self.batched:
            return [self.model.simulate_batch(theta, seeds)]
        points = (dict(zip(self.card.parameters, row, strict=True)) for row in theta.tolist())
        return [as_batch(self.model.simulate(p, seed=s)) for p, s in zip(points, seeds.tolist(), strict=True)]


def roughly(values: np.ndarray) -> list[str]:
    """Numbers to recognise a computation by, without the last digits, which may differ between processors."""
    return [f"{value:.5g}" for value in np.ravel(values).tolist()]


def _has_own_batches(model: Any) -> bool:
    """A subclass that changes `simulate` alone must not be bypassed through the `simulate_batch` it inherits."""
    for owner in type(model).__mro__:
        if "simulate_batch" in vars(owner) or "simulate" in vars(owner):
            return "simulate_batch" in vars(owner)
    return False
