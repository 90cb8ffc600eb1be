"""Calibration as a pymoo problem."""

import hashlib
import math
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from pymoo.core.problem import Problem
from tqdm import tqdm

from .._checks import number_from_zero, whole_number
from ..data.plain import as_batch
from ..data.track_batch import TrackBatch
from ..data.tracks import Tracks
from ..inference.prior import prior_of
from ..inference.runner import Runner
from ..models.interface import ModelInterface
from ..running.job import Job, Task, Workers
from ..running.progress import compilation_bar
from ..running.seeds import Streams
from ..stats.measures.profile import displaced
from .objectives import PROFILE, Difference, Distribution, select_objectives
from .target import Target, sampling_noise, split

_MOVIES = 10  # pooled for each candidate, as in the paper
_FEWEST_TO_SPLIT = 4
_MOST_RESAMPLED = 20_000


class CalibrationProblem(Problem):
    """Find the parameters whose simulations are closest to the data, on several objectives at once.

    A candidate's simulations depend on the seed and on its own parameter values, and on nothing else. One that
    leaves nothing to measure, as when no track survives the filter, violates the problem's one constraint.

    Parameters
    ----------
    model, observed
        For tracks, a walk such as ``HomoCRW.like(tracks)``. The search covers the bounds of the model's prior.
    objectives : list, optional
        Instances of `Distribution` and statistics, or their names. By default the KS distances of speed, turn
        speed and meandering for tracks, and the model's own statistics for other data.
    min_displacement : float
        Leave out real and simulated tracks that end less than this many µm from where they began.
    validation : float
        The share of the tracks to hold out. "F" then scores the rest, and each individual's "validation" entry
        scores those held out.
    replicates : int, optional
        The data sets that are simulated and pooled for each candidate. By default, enough for 10 movies.
    seed, workers, progress
        As for `fit`. Only the first compilation is shown.

    References
    ----------
    Read, Bailey, Timmis & Chtanova (2016), PLoS Computational Biology 12, e1005082.

    Examples
    --------
    >>> import motilefit as mf
    >>> from pymoo.algorithms.moo.nsga2 import NSGA2
    >>> from pymoo.optimize import minimize
    >>> problem = CalibrationProblem(mf.HomoCRW.like(tracks), tracks, seed=1)  # doctest: +SKIP
    >>> minimize(problem, NSGA2(pop_size=40), ("n_gen", 20), seed=1).F  # doctest: +SKIP
    """

    def __init__(
        self,
        model: ModelInterface,
        observed: Any,
        *,
        objectives: Any = None,
        min_displacement: float = 0,
        validation: float = 0,
        replicates: int | None = None,
        seed: int | None = None,
        workers: Workers = None,
        progress: bool = True,
    ) -> None:
        self.runner, self.job, self.prior = Runner(model), Job(seed, workers), prior_of(model)
        self.streams, self.workers = self.job.streams, self.runner.workers(self.job.threads)
        prior = self.prior
        self.bar: tqdm | None = None
        if not np.isfinite(prior.bounds).all():
            raise ValueError(f"A search needs finite bounds, but the model's prior has {prior.bounds.tolist()}.")
        of_tracks = isinstance(observed, Tracks)
        default = PROFILE if of_tracks else self.runner.model.statistics
        self.objectives = select_objectives(default if objectives is None else objectives)
        self.min_displacement = max(
            number_from_zero(min_displacement, "min_displacement"), getattr(observed, "min_displacement", 0)
        )
        movies = self.runner.card.design.get("number of movies", _MOVIES)
        self.replicates = math.ceil(_MOVIES / movies) if replicates is None else whole_number(replicates, "replicates")
        self._require_alike(observed)
        with compilation_bar(show=progress):
            self._set_targets(observed, validation)
            trial = self._simulate(prior.middle(), Streams(0))
            self._vet(trial[0])
            self.whole.distances(self._measure(trial))
        if of_tracks:
            share = len(self.whole.batch.spans) / len(observed.batch.spans)
            self._simulated_tracks = math.ceil(share * sum(len(batch.spans) for batch in trial))
        low, high = prior.bounds.T
        super().__init__(n_var=len(low), n_obj=len(self.objectives), n_ieq_constr=1, xl=low, xu=high)
        self.exclude_from_serialization = ["bar"]

    def _require_alike(self, observed: Any) -> None:
        """Pooled distributions do not depend on the number of movies, but they do on the frame interval."""
        card = self.runner.card
        if not isinstance(observed, Tracks):
            return card.require_match(observed)
        found, key = observed.design(), "frame intervals (min)"
        if key in card.design and set(card.design[key]) == set(found[key]):
            card = card._replace(design={"dimensions": card.design["dimensions"]})
        return card.require_match(observed)

    def _set_targets(self, observed: Any, share: float) -> None:
        if not number_from_zero(share, "validation") < 1:
            raise ValueError(f"validation is {share}, but it must be a share of the tracks, such as 0.3.")
        if not isinstance(observed, Tracks) and (share or self.min_displacement):
            raise ValueError("validation and min_displacement apply only to Tracks. Leave them out.")
        batch = displaced(observed, self.min_displacement) if isinstance(observed, Tracks) else as_batch(observed)
        self._vet(batch)
        self.whole = self.training = self.validation = Target(batch, self.objectives)
        self._require_measurable(self.whole, "these data", "Tracks need cells that move for three frames or more.")
        if share:
            if len(batch.spans) < _FEWEST_TO_SPLIT:
                raise ValueError(f"{len(batch.spans)} tracks are too few to hold some out. Give validation=0.")
            self.training, self.validation = (Target(part, self.objectives) for part in split(batch, share))
            for part in (self.training, self.validation):
                self._require_measurable(part, "one part of the split", "Give validation=0.")

    def _vet(self, batch: Any) -> None:
        for objective in self.objectives:
            if isinstance(objective, Difference):
                objective.statistic.vet(batch)

    def _require_measurable(self, target: Target, what: str, remedy: str) -> None:
        if undefined := [n for n, d in zip(self.names, target.distances(target.measured), strict=True) if np.isnan(d)]:
            raise ValueError(f"{', '.join(undefined)} cannot be measured on {what}. {remedy}")

    @property
    def names(self) -> list[str]:
        """Of the objectives."""
        return [objective.name for objective in self.objectives]

    @property
    def all_ks(self) -> bool:
        return all(isinstance(objective, Distribution) for objective in self.objectives)

    @cached_property
    def noise(self) -> pd.DataFrame:
        """The median and the 95th percentile of what sampling alone would give a perfect model, by objective.

        This is for the validation tracks, if any are held out. It is NaN for data other than tracks.
        """
        distances = np.full((1, len(self.objectives)), np.nan)
        if isinstance(self.whole.batch, TrackBatch):
            simulated = min(max(self._simulated_tracks, 1), _MOST_RESAMPLED)
            generator = self.streams.child("noise").generator()
            distances = sampling_noise(self.whole, len(self.validation.batch.spans), simulated, generator)
        return pd.DataFrame(distances, columns=self.names).quantile([0.5, 0.95]).set_axis(["median", "95%"]).T

    def score(self, theta: np.ndarray, streams: Streams, bar: tqdm | None = None) -> np.ndarray:
        """Distances by (candidate, training or validation, objective). NaN means that nothing could be measured."""
        size = len(self.objectives)
        task = Task(partial(self._score, streams), streams, 2 * size, largest=2, thread_safe=self.runner.batched)
        return self.job.run(task, theta, threads=self.workers, bar=bar).reshape(len(theta), 2, size)

    def describe(self) -> dict[str, Any]:
        """What a checkpoint knows this by."""
        return {
            **self.runner.identity(self.prior),
            "set of objectives": self.names,
            "min_displacement or number of replicates": (self.min_displacement, self.replicates),
            "data set or validation share": (self.training.measured, self.validation.measured),
        }

    def _score(self, streams: Streams, theta: np.ndarray) -> np.ndarray:
        scores = np.full((len(theta), 2, len(self.objectives)), np.nan)
        for index in np.flatnonzero(self.prior.possible(theta)):
            measured = self._measure(self._simulate(theta[index], streams))
            scores[index] = self.training.distances(measured)
            if self.validation is not self.training:
                scores[index, 1] = self.validation.distances(measured)
        return scores.reshape(len(theta), -1)

    def _simulate(self, theta: np.ndarray, streams: Streams) -> list[Any]:
        key = int.from_bytes(hashlib.blake2b(theta.tobytes(), digest_size=8).digest())
        seeds = streams.child(key).seeds(self.replicates)
        return self.runner.model.batches(np.tile(theta, (self.replicates, 1)), seeds)

    def _measure(self, batches: list[Any]) -> list[np.ndarray]:
        if self.min_displacement:
            batches = [batch.displaced(self.min_displacement) for batch in batches]
        return [objective.of_simulations(batches) for objective in self.objectives]

    def _evaluate(self, x: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        scores = self.score(np.asarray(x, float), self.streams, self.bar)
        failed = np.isnan(scores).any(axis=(1, 2))
        # pymoo lets NaN stay on a front. These values only fill the place: the constraint rules the candidate out.
        scores[failed] = [1.0 if isinstance(objective, Distribution) else 1e30 for objective in self.objectives]
        out["F"] = scores[:, 0]
        out["validation"] = scores[:, 1]
        out["G"] = failed[:, None].astype(float)
