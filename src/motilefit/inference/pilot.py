"""Find the region that holds the posterior, and learn summaries there (Fearnhead & Prangle 2012)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from ..running.seeds import Streams
from .estimator.adjustment import adjust
from .estimator.learning import LearnedSummaries, learn_offsets, nearest, squared_lengths
from .estimator.support import Support
from .prior import Prior
from .simulator import Simulator

_MOST_ROUNDS, _USUAL_ROUNDS = 20, 4
_DRAWS_A_PARAMETER = 150
#: The next box is drawn around the nearest one in `_ONE_IN` of the draws, within these limits.
_FEWEST_NEAREST, _NEAREST, _ONE_IN = 35, 150, 8
_MARGIN = 0.25
#: A box has settled when it keeps this share of its volume, and the estimates move by less than this many SDs.
_KEPT_VOLUME, _SETTLED_SHIFT = 0.6, 0.5
_OUTERMOST = 0.005
_RIDGE, _THINNEST_RIDGE = 0.25, 0.01  # variances of a combination, where each parameter's is 1


class Pilot(NamedTuple):
    prior: Prior  # cut to the region
    summaries: LearnedSummaries
    aim: np.ndarray  # the summaries to aim at, less those of the data
    theta: np.ndarray  # the draws in the region whose statistics are defined
    distances: np.ndarray  # the root mean square of those draws' offsets
    nearest: np.ndarray  # the places of the draws that are nearest to the data
    defined: float  # the share of the draws in the region whose statistics are defined
    simulations: int
    draws: np.ndarray  # a rough posterior
    is_last: bool

    def offsets_of(self, rows: np.ndarray, observed: np.ndarray, generator: np.random.Generator) -> np.ndarray:
        """The summaries of simulations, less those that are aimed at."""
        known = np.isfinite(observed)
        return self.summaries.offsets(rows[:, known], observed[known], generator) - self.aim


def pilot_rounds(
    simulator: Simulator, observed: np.ndarray, streams: Streams, budget: int, bar: tqdm
) -> Iterator[Pilot]:
    """Simulate in a box, shrink the box around the draws nearest to the data, and repeat until it settles."""
    known, prior = np.isfinite(observed), simulator.prior
    usual, final = _sizes_of_rounds(simulator, observed, budget)
    theta, rows, settled = np.empty((0, len(prior.bounds))), np.empty((0, known.sum())), False
    earlier, defined = prior.sample(_NEAREST, streams.child("pilot").generator()), 1.0
    for round_ in range(_MOST_ROUNDS):
        last = settled or round_ == _MOST_ROUNDS - 1 or len(theta) + 2 * usual / defined > budget
        # Draws whose statistics are undefined teach nothing, so more are made in their place.
        missing = max((final if last else usual) - int(prior.contains(theta).sum()) * defined, usual // 2)
        count, own = min(round(missing / defined), budget - len(theta)), streams.child("pilot", round_)
        drawn = prior.sample(count, own.generator())
        simulated = simulator.run(drawn, own.seeds(count), workers=simulator.threads, bar=bar)
        theta, rows = np.vstack([theta, drawn]), np.vstack([rows, simulated[:, known]])
        inside = prior.contains(theta)
        usable = inside & np.isfinite(rows).all(axis=1)
        if usable.sum() < inside.sum() / 10:
            undefined = simulator.layout.split(~np.isfinite(simulated) & known)
            raise ValueError(
                f"{', '.join(name for name, flags in undefined.items() if flags.any())} is undefined in over "
                "90% of the simulations. Leave it out, or narrow the prior."
            )
        learned, (offsets,) = learn_offsets(theta[None, usable], rows[None, usable], observed[None, known])
        shifts, turn = offsets * learned.error, _across_ridges(theta[usable] / learned.error - offsets)
        learned, offsets = learned._replace(slopes=learned.slopes @ turn), offsets @ turn
        # A summary that no simulation reaches, as when counts fall, would swamp the others. So it is taken to lie at
        # the edge of what can be reached.
        aim = np.clip(0, *np.quantile(offsets, [_OUTERMOST, 1 - _OUTERMOST], axis=0))
        distances = np.sqrt(squared_lengths(offsets - aim) / len(aim))
        wanted = _NEAREST if last else int(np.clip(len(offsets) // _ONE_IN, _FEWEST_NEAREST, _NEAREST))
        near = nearest(distances, min(wanted, len(offsets) // 2))
        kept, support = theta[usable][near], Support(simulator.prior.bounds)
        (draws,) = adjust(kept[None], offsets[None, near] - aim, np.ones((1, len(near))), support, "bounded", learned)
        defined = float(usable.sum() / inside.sum())
        yield Pilot(prior, learned.of(0), aim, theta[usable], distances, near, defined, len(theta), draws, last)
        if last:
            return
        box = simulator.prior.within(_box(kept, shifts[near]))
        settled = _has_kept_its_size(box.bounds, prior.bounds) and _has_stayed(draws, earlier)
        prior, earlier = box, draws


def usual_cost_of_pilot(simulator: Simulator, observed: np.ndarray, budget: int) -> int:
    """About how many simulations it will take."""
    usual, final = _sizes_of_rounds(simulator, observed, budget)
    return min(_USUAL_ROUNDS * usual // 2 + final, budget)


def _sizes_of_rounds(simulator: Simulator, observed: np.ndarray, budget: int) -> tuple[int, int]:
    """How many draws the box holds in an early round, and in the last.

    Early rounds need only be rough, and they are dear: fast cells that fill a well take the longest to simulate. But
    noise in the last round's summaries shifts all chains alike, where R-hat cannot see it, so it must be small.
    """
    statistics, parameters = int(np.isfinite(observed).sum()), len(simulator.card.parameters)
    usual = min(max(15 * statistics, _DRAWS_A_PARAMETER * max(parameters, 2)), 10_000, budget // 2)
    return usual, min(max(100 * statistics, 1000 * min(max(parameters, 2), 4)), 20_000)


def _across_ridges(residuals: np.ndarray) -> np.ndarray:
    """A matrix that stretches the summaries along any combination of parameters that is far better known than they are.

    Counts fix division less death, and neither alone. Unstretched, a distance would hardly notice the counts.
    """
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(residuals.T)))
    if not variances[0] < _RIDGE < variances[-1]:
        return np.eye(len(variances))
    return np.asarray(axes / np.sqrt(np.where(variances < _RIDGE, np.maximum(variances, _THINNEST_RIDGE), 1)) @ axes.T)


def _box(near: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """A generous box. The nearest draws are already spread wider than the posterior, and a margin is added.

    The box also takes in where the regression would move those draws, so that it can follow data that an
    earlier and cruder round placed wrongly.
    """
    points, margin = np.vstack([near, near - shifts]), _MARGIN * np.ptp(near, axis=0)
    return np.column_stack([points.min(axis=0) - margin, points.max(axis=0) + margin])


def _has_kept_its_size(box: np.ndarray, earlier: np.ndarray) -> bool:
    return bool(np.prod(np.minimum(np.ptp(box, axis=1) / np.ptp(earlier, axis=1), 1)) > _KEPT_VOLUME)


def _has_stayed(draws: np.ndarray, earlier: np.ndarray) -> bool:
    """If the model misfits, the estimate can drift for several rounds as the summaries become more local."""
    shifts = (draws.mean(axis=0) - earlier.mean(axis=0)) / (draws.std(axis=0) + 1e-300)
    return bool(np.mean(abs(shifts)) < _SETTLED_SHIFT)
