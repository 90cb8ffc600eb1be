"""A model and its statistics as one function, from rows of parameters to rows of summaries."""

from collections.abc import Callable
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from .._work import Streams, count_workers, run_in_batches
from ..results.labels import ModelCard
from ..stats.base import as_batch
from ..stats.selection import Layout, select
from .prior import Prior, prior_of

_USUAL_BATCH = 1000


class Simulator:
    """Making one runs one simulation, to try the model and the statistics before any long work."""

    def __init__(self, model: Any, statistics: Any = None, prior: Any = None, observed: Any = None) -> None:
        if isinstance(model, type) or not all(hasattr(model, name) for name in ("parameters", "simulate")):
            raise TypeError(
                f"Expected a model, such as ExclusionProcess.like(observed), but got {model!r:.80}. A model is "
                "an object with parameters, prior and simulate."
            )
        self.model, self.card = model, ModelCard.of(model)
        self.prior: Prior = prior_of(model, prior)
        self.statistics = select(getattr(model, "statistics", ()) if statistics is None else statistics)
        self._batched = _has_own_batches(model)
        if observed is not None and not isinstance(observed, dict):
            self.card.require_match(observed)
            Layout.tried_on(self.statistics, as_batch(observed))
        self.layout = Layout.tried_on(self.statistics, self._trial())

    def _trial(self) -> Any:
        """A data set from the middle of the prior, where any statistic should be defined."""
        streams = Streams(0)
        theta = self.prior.sample(101, streams.generator())
        middle = theta[[abs(theta.argsort(axis=0).argsort(axis=0) - 50).sum(axis=1).argmin()]]
        return self._data(middle, streams.seeds(1))[0]

    def observe(self, observed: Any) -> np.ndarray:
        return observed_row(observed, self.card, self.layout, lambda: self.statistics)

    def workers(self, asked: int | None) -> int:
        """A plain `simulate` gains little from threads and may not be safe on them, so it must be asked for."""
        return count_workers(asked) if self._batched or asked is not None else 1

    def run(self, theta: np.ndarray, seeds: np.ndarray, *, workers: int = 1, bar: tqdm | None = None) -> np.ndarray:
        rows = np.empty((len(theta), sum(self.layout.sizes)))

        def job(part: slice) -> None:
            batches = self._data(theta[part], seeds[part])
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

    def _data(self, theta: np.ndarray, seeds: np.ndarray) -> list[Any]:
        if self._batched:
            return [self.model.simulate_batch(theta, seeds)]
        points = (dict(zip(self.card.parameters, row, strict=True)) for row in theta.tolist())
        return [as_batch(self.model.simulate(p, seed=s)) for p, s in zip(points, seeds.tolist(), strict=True)]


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


def _has_own_batches(model: Any) -> bool:
    """A subclass that changes `simulate` alone must not be bypassed through the `simulate_batch` it inherits."""
    for owner in type(model).__mro__:
        if "simulate_batch" in vars(owner) or "simulate" in vars(owner):
            return "simulate_batch" in vars(owner)
    return False
