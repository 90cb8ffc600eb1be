"""Run any model, ours or a user's, on rows of parameters."""

from collections.abc import Callable
from typing import Any

import numpy as np
from tqdm import tqdm

from ..models.base import as_model
from ..models.interface import ModelInterface
from ..results.labels import ModelCard
from ..running.seeds import Streams
from ..running.threads import count_workers, run_in_batches
from .prior import Prior


class Runner:
    def __init__(self, model: ModelInterface) -> None:
        self.model = as_model(model)
        self.card, self.batched = ModelCard.of(self.model), self.model.thread_safe

    def workers(self, asked: int | None) -> int:
        """A plain `simulate` gains little from threads and may not be safe on them, so it must be asked for."""
        return count_workers(asked) if self.batched or asked is not None else 1

    def measure(
        self,
        function: Callable[[list[Any]], np.ndarray],
        theta: np.ndarray,
        seeds: np.ndarray,
        workers: int | None,
        bar: tqdm,
    ) -> np.ndarray:
        """Simulate on threads. `function` turns the batches of some draws into an array with a row for each."""
        found = {}

        def job(part: slice) -> None:
            found[part.start] = function(self.model.batches(theta[part], seeds[part]))

        run_in_batches(job, len(theta), workers=self.workers(workers), largest=self.model.largest_batch, bar=bar)
        return np.concatenate([found[start] for start in sorted(found)])

    def identity(self, prior: Prior) -> dict[str, Any]:
        """What a checkpoint knows the model and its prior by."""
        draws = prior.sample(200, Streams(0).generator())
        model = self.card._replace(scales={}).to_json()  # they change no simulation
        return {"model": model, "prior": (prior.description, _roughly(prior.bounds), _roughly(draws))}


def _roughly(values: np.ndarray) -> list[str]:
    """Numbers to recognise a computation by, without the last digits, which may differ between processors."""
    return [f"{value:.5g}" for value in np.ravel(values).tolist()]
