"""A model and its statistics as one function, from rows of parameters to rows of summaries."""

from collections.abc import Callable
from typing import Any

import numpy as np
from tqdm import tqdm

from ..data.plain import as_batch
from ..models.interface import ModelInterface
from ..results.examples import Examples
from ..results.labels import ModelCard
from ..running.job import Job, Task
from ..running.memory import require_memory
from ..running.seeds import Streams
from ..stats.selection import Layout, select
from .prior import Prior, prior_of
from .runner import Runner

_UNBATCHED = 16  # data sets that are held at once, for a model that simulates one at a time


class Simulator(Runner):
    """Making one runs one simulation, to try the model and the statistics before any long work.

    Its simulations run on the cluster of `job`, and are kept in its checkpoint, if it has those.
    """

    def __init__(
        self,
        model: ModelInterface,
        statistics: Any = None,
        prior: Any = None,
        observed: Any = None,
        *,
        job: Job | None = None,
    ) -> None:
        super().__init__(model)
        self.job = job or Job(0)
        self.prior: Prior = prior if isinstance(prior, Prior) else prior_of(self.model, prior)
        self._given_prior = prior
        self.statistics = select(self.model.statistics if statistics is None else statistics)
        if observed is not None and not isinstance(observed, dict):
            self.card.require_match(observed)
            Layout.tried_on(self.statistics, as_batch(observed))
        (trial,) = self.model.batches(self.prior.middle()[None], Streams(0).seeds(1))
        self.layout = Layout.tried_on(self.statistics, trial)
        self._label = (self.job.number(), self.card.name, *self.layout.names)

    def with_model(self, model: ModelInterface, statistics: Any = None, prior: Prior | None = None) -> "Simulator":
        """Another model in the same job. By default it has these statistics, and whatever prior the user gave."""
        return Simulator(model, statistics or self.statistics, prior or self._given_prior, job=self.job)

    @property
    def threads(self) -> int:
        return self.workers(self.job.threads)

    def observe(self, observed: Any) -> np.ndarray:
        return observed_row(observed, self.card, self.layout, lambda: self.statistics)

    def run(self, theta: np.ndarray, seeds: np.ndarray, *, workers: int = 1, bar: tqdm | None = None) -> np.ndarray:
        largest = self.model.largest_batch if self.batched else _UNBATCHED
        task = Task(self._summarise, self._label, sum(self.layout.sizes), largest, thread_safe=self.batched)
        return self.job.run(task, theta, seeds, threads=workers, bar=bar)

    def _summarise(self, theta: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        return np.vstack([self.layout.evaluate(self.statistics, batch) for batch in self.model.batches(theta, seeds)])

    def examples(self, theta: np.ndarray, seeds: np.ndarray, rows: np.ndarray) -> Examples:
        """What a table of these `rows` needs in order to recognise the user's statistics later."""
        return Examples.chosen(
            self.statistics, self.layout, rows, lambda few: self.model.batches(theta[few], seeds[few])
        )

    def describe(self) -> dict[str, Any]:
        """What a checkpoint knows this by, besides the rows that it gives."""
        return {**self.identity(self.prior), "set of statistics": self.layout.names}

    def require_room(self, draws: int, *, copies: float = 1) -> None:
        """Refuse a table that will not fit in memory, with as many `copies` of its statistics as will be made."""
        width, parameters = sum(self.layout.sizes), len(self.card.parameters)
        require_memory(
            8 * draws * (copies * width + parameters + 1),
            f"{draws:,} simulations of {self.card.name}, with {width:,} values of statistics each,",
            "Ask for fewer draws, or use fewer statistics.",
        )

    def predict(self, theta: np.ndarray, streams: Streams, *, workers: int, bar: tqdm) -> np.ndarray:
        """`run` at posterior draws. The plain adjustment can give impossible ones, which predict NaN."""
        rows, possible = np.full((len(theta), sum(self.layout.sizes)), np.nan), self.prior.possible(theta)
        seeds = streams.child("prediction").seeds(len(theta))
        rows[possible] = self.run(theta[possible], seeds[possible], workers=workers, bar=bar)
        return rows


def observed_row(observed: Any, card: ModelCard, layout: Layout, statistics: Callable[[], Any]) -> np.ndarray:
    """The statistics of a data set, or of a dict that already holds their values."""
    if layout.holds_values(observed):
        row = layout.join(observed)
    else:
        card.require_match(observed)
        row = layout.observe(statistics(), observed)
    if not np.isfinite(row).any():
        raise ValueError(f"None of {', '.join(layout.names)} is defined for the observed data. Use other statistics.")
    return row
