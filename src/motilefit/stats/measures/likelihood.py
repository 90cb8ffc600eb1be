"""Maximum likelihood for tracks with a persistent velocity and jitter, with errors from the jackknife."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import lsq_linear

from ...data.assay_batch import offsets
from ...data.track_batch import TrackBatch
from .jackknife import sum_by
from .kalman import innovations, remove_drift

_SHORTEST_MEMORY, _LONGEST_MEMORY = 0.05, 20  # in units of the mean step's duration, and of the longest track's
#: Tracks seldom pin a second time scale down, so its share and its log ratio to the first have wide Gaussian priors.
_PRIOR_MEAN = np.array([0, 0, 0, 0.5, np.log(4)])
_PRIOR_PRECISION = np.array([0, 0, 0, 0.3**-2, 0.7**-2])
_NUDGE, _TOLERANCE, _MOST_ROUNDS, _MOST_HALVINGS = 1e-5, 1e-2, 40, 12


class Fit(NamedTuple):
    parameters: np.ndarray  # as `innovations` takes them
    log_likelihood: float
    errors: np.ndarray  # (axes, steps), in SDs
    left_out: list[np.ndarray]  # the fitted parameters without each track, and without each movie
    prior_error: np.ndarray  # the SD that each fitted parameter owes to the priors


class _Trial(NamedTuple):
    parameters: np.ndarray
    errors: np.ndarray
    log_variances: np.ndarray  # by step
    by_track: np.ndarray  # the log likelihood

    def log_posterior(self, free: int) -> float:
        return float(self.by_track.sum() - _PRIOR_PRECISION[:free] @ (self.parameters - _PRIOR_MEAN)[:free] ** 2 / 2)


class Likelihood:
    """The restricted likelihood, which allows for fitting a drift to each movie. Every track must have a step."""

    def __init__(self, batch: TrackBatch) -> None:
        self.batch, self.movie = batch, np.unique(batch.track_movie, return_inverse=True)[1]
        self.track_steps = offsets(batch.spans[:, 1] - batch.spans[:, 0] - 1)
        self.movie_steps = self.track_steps[np.unique(batch.movie_tracks)]
        durations = batch.time[batch.spans[:, 1] - 1] - batch.time[batch.spans[:, 0]]
        self.interval = float(durations.sum() / self.track_steps[-1])
        self.low = np.array([-np.inf, np.log(_SHORTEST_MEMORY * self.interval), 0, 0, np.log(1.5)])
        self.high = np.array([np.inf, np.log(_LONGEST_MEMORY * durations.max()), np.inf, 0.99, np.log(100)])
        # With next to no memory and no jitter, the errors are the steps themselves, less the drift.
        steps = self._try(np.array([0, np.log(1e-9 * self.interval), 0, 0, _PRIOR_MEAN[4]]))
        self.step_variance = float(np.mean(steps.errors**2 * np.exp(steps.log_variances)))

    def fit_one_time_scale(self) -> Fit:
        """There can be a second, lower peak, so the search starts from the best of a grid of guesses."""
        guesses = (self._guess(frames, jitter) for frames in (0.5, 2, 8, 32) for jitter in (0.05, 0.6, 0.95))
        return self._maximise(max(guesses, key=lambda guess: guess.by_track.sum()), free=3)

    def fit_two_time_scales(self, start: Fit) -> Fit:
        return self._maximise(self._try(np.r_[start.parameters[:3], _PRIOR_MEAN[3:]]), free=5)

    def _guess(self, frames: float, jitter: float) -> _Trial:
        """With a persistence time of so many frames, and with jitter making up this share of the steps' variance."""
        persistence = frames * self.interval
        motility = (1 - jitter) * self.step_variance / (2 * (self.interval + persistence * np.expm1(-1 / frames)))
        noise = jitter * self.step_variance / 2
        return self._try(np.array([np.log(motility), np.log(persistence), noise, 0, _PRIOR_MEAN[4]]))

    def _try(self, parameters: np.ndarray) -> _Trial:
        batch = self.batch
        errors, variances = innovations(batch.position, batch.time, batch.spans, batch.dimensions, parameters)
        precision = remove_drift(errors, self.movie_steps)[self.movie]
        log_variances, errors, drifting = np.log(variances), errors[:-1], errors[-1]
        misfit = self._by_track(np.einsum("as,as->s", errors, errors) + batch.dimensions * log_variances)
        cost_of_drift = batch.dimensions * np.log(precision) * self._by_track(drifting**2) / precision
        return _Trial(parameters, errors, log_variances, -(misfit + cost_of_drift) / 2)

    def _maximise(self, here: _Trial, *, free: int) -> Fit:
        """Fisher scoring of the first `free` parameters, within their bounds."""
        prior = np.diag(_PRIOR_PRECISION[:free])
        ridge = 1e-9 * self.track_steps[-1] * np.eye(free)  # a parameter that has no effect gets a vast error
        for _ in range(_MOST_ROUNDS):
            scale = np.array([1, 1, np.exp(here.log_variances.mean()), 1, 1])[:free]
            scores, information = self._slopes(here, scale)
            curvature = information.sum(axis=0) + prior + ridge
            slope = scores.sum(axis=0) - prior @ (here.parameters - _PRIOR_MEAN)[:free]
            room = [(bound - here.parameters)[:free] / scale for bound in (self.low, self.high)]
            root = np.linalg.cholesky(curvature)
            move = lsq_linear(root.T, np.linalg.solve(root, slope), room, method="bvls").x
            if move @ slope < _TOLERANCE or (better := self._climb(here, move * scale)) is None:
                break
            here = better
        left_out = []
        for unit in (np.arange(len(self.movie)), self.movie):  # one more round without a unit stands in for a new fit
            own_scores, own_information = (sum_by(each, unit, unit[-1] + 1) for each in (scores, information))
            shifts = np.linalg.solve(curvature - own_information, (own_scores - own_scores.mean(axis=0))[..., None])
            left_out.append(here.parameters[:free] - shifts[..., 0] * scale)
        prior_error = np.linalg.norm(np.linalg.solve(curvature, np.sqrt(prior)), axis=1) * scale
        return Fit(here.parameters, float(here.by_track.sum()), here.errors, left_out, prior_error)

    def _climb(self, here: _Trial, move: np.ndarray) -> _Trial | None:
        """Take as much of a move as improves the fit."""
        whole = np.pad(move, (0, len(here.parameters) - len(move))) / max(1, *abs(move[:2]))
        for halvings in range(_MOST_HALVINGS):
            there = self._try(np.clip(here.parameters + whole / 2**halvings, self.low, self.high))
            if there.log_posterior(len(move)) > here.log_posterior(len(move)):
                return there
        return None

    def _slopes(self, here: _Trial, scale: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each track's score and Fisher information, for parameters in units of `scale`."""
        scores, errors, variances = [], [], []
        for nudge in _NUDGE * scale[:, None] * np.eye(len(scale), len(here.parameters)):
            there = self._try(here.parameters + nudge)
            scores.append((there.by_track - here.by_track) / _NUDGE)
            variances.append(there.log_variances - here.log_variances)
            errors.append(there.errors * (1 + variances[-1] / 2) - here.errors)  # how the forecast itself moved
        information = np.empty((len(self.movie), len(scale), len(scale)))
        for a, b in zip(*np.triu_indices(len(scale)), strict=True):
            by_step = np.einsum("as,as->s", errors[a], errors[b]) + len(here.errors) / 2 * variances[a] * variances[b]
            information[:, a, b] = information[:, b, a] = self._by_track(by_step) / _NUDGE**2
        return np.column_stack(scores), information

    def _by_track(self, by_step: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_step, self.track_steps[:-1])
