"""Run any model, ours or a user's, on rows of parameters."""

from typing import Any

import numpy as np

from ..models.base import as_model
from ..models.interface import ModelInterface
from ..results.labels import ModelCard
from ..running.seeds import Streams
from ..running.threads import count_workers
from .prior import Prior


class Runner:
    def __init__(self, model: ModelInterface) -> None:
        self.model = as_model(model)
        self.card, self.batched = ModelCard.of(self.model), self.model.thread_safe

    def workers(self, asked: int | None) -> int:
        """A plain `simulate` gains little from threads and may not be safe on them, so it must be asked for."""
        return count_workers(asked) if self.batched or asked is not None else 1

    def identity(self, prior: Prior) -> dict[str, Any]:
        """What a checkpoint knows the model and its prior by."""
        draws = prior.sample(200, Streams(0).generator())
        model = self.card._replace(scales={}).to_json()  # they change no simulation
        return {"model": model, "prior": (prior.description, _roughly(prior.bounds), _roughly(draws))}

    def batches(self, theta: np.ndarray, seeds: np.ndarray) -> list[Any]:
        return self.model.batches(theta, seeds)


def _roughly(values: np.ndarray) -> list[str]:
    """Numbers to recognise a computation by, without the last digits, which may differ between processors."""
    return [f"{value:.5g}" for value in np.ravel(values).tolist()]
