"""A model and its statistics as one function, from rows of parameters to rows of summaries."""

from collections.abc import Callable
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from .._work import Streams, run_in_batches
from ..results.labels import ModelCard
from ..stats.base import as_batch
from ..stats.selection import Layout, select
from .prior import Prior, prior_of
from .runner import Runner

_USUAL_BATCH = 1000


class Simulator(Runner):
    """Making one runs one simulation, to try the model and the statistics before any long work."""

    def __init__(self, model: Any, statistics: Any = None, prior: Any = None, observed: Any = None) -> None:
        super().__init__(model)
        self.prior: Prior = prior_of(model, prior)
        self.statistics = select(getattr(model, "statistics", ()) if statistics is None else statistics)
        if observed is not None and not isinstance(observed, dict):
            self.card.require_match(observed)
            Layout.tried_on(self.statistics, as_batch(observed))
        (trial,) = self.batches(self.prior.middle()[None], Streams(0).seeds(1))
        self.layout = Layout.tried_on(self.statistics, trial)

    def observe(self, observed: Any) -> np.ndarray:
        return observed_row(observed, self.card, self.layout, lambda: self.statistics)

    def run(self, theta: np.ndarray, seeds: np.ndarray, *, workers: int = 1, bar: tqdm | None = None) -> np.ndarray:
        rows = np.empty((len(theta), sum(self.layout.sizes)))

        def job(part: slice) -> None:
            batches = self.batches(theta[part], seeds[part])
            rows[part] = np.vstack([self.layout.evaluate(self.statistics, batch) for batch in batches])

        largest = getattr(self.model, "largest_batch", _USUAL_BATCH) if self._batched else 16
        run_in_batches(job, len(theta), workers=workers, largest=largest, bar=bar)
        return rows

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
