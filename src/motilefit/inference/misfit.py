"""How far a model falls short of the data, on a scale on which wrong models can be compared."""

from functools import cached_property

import numpy as np

from ..running.progress import progress_bar
from ..running.seeds import Streams
from .simulator import Simulator

_MOST_DRAWS = 2000
_BEST_SHARE = 0.02
_LEAST_ERROR = 0.01  # so that one statistic which is matched exactly cannot outweigh the rest
_RESAMPLES = 100


class Misfit:
    """The typical relative error of the statistics, in the 2% of a model's simulations that are most like the data.

    It is a geometric mean, so the ratio of two models' misfits does not depend on how any statistic is scaled, and a
    few that are missed by far do not decide it. The simulations come from the prior with a fixed seed, when they are
    first needed. So the misfit is a property of the model and the data alone.
    """

    def __init__(self, simulator: Simulator, draws: int, *, progress: bool) -> None:
        self.simulator, self.draws, self.progress = simulator, min(draws, _MOST_DRAWS), progress

    @cached_property
    def _rows(self) -> np.ndarray:
        simulator, streams = self.simulator, Streams(0).child("misfit")
        theta, threads = (
            simulator.prior.sample(self.draws, streams.generator()),
            simulator.workers(simulator.job.threads),
        )
        with progress_bar(f"Misfit of {simulator.card.name}", self.draws, show=self.progress) as bar:
            return simulator.run(theta, streams.seeds(self.draws), workers=threads, bar=bar)

    def __call__(self, observed: np.ndarray) -> tuple[float, float]:
        """The misfit, which is infinite if the statistics are hardly ever defined, and its Monte Carlo error."""
        known = np.isfinite(observed)
        errors = (self._rows[:, known] - observed[known]) / np.where(observed[known] == 0, 1, observed[known])
        scores = np.log(np.hypot(errors, _LEAST_ERROR)).mean(axis=1)
        scores[np.isnan(scores)] = np.inf
        samples = np.vstack([scores, Streams(0).generator().choice(scores, (_RESAMPLES, len(scores)))])
        misfit, *resampled = np.exp(np.sort(samples)[:, : round(_BEST_SHARE * len(scores))].mean(axis=1))
        return float(misfit), float(np.std(resampled)) if np.isfinite(resampled).all() else np.nan
