"""Would identical cells, filmed in the same way, give tracks that differ as much as these?

Identical cells give tracks that differ if they have states, such as pauses, or any other memory of their speed. That
memory also makes the parts of one track differ, by about as much. So the variance between tracks is judged against
the slowest changes within them (compare Müller 2007), and simulations allow for what is left.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata
from tqdm import tqdm

from ..._jit import kernel
from ...data.track_batch import TrackBatch
from ...data.tracks import Tracks
from ...models.null_models import identical_cells
from ...running.seeds import Streams
from ...running.threads import run_in_batches
from ...stats.moments import correlation, paired_sums
from ...stats.steps import steps_of
from ...stats.wrong_links import cut_at_wrong_links

_WAVES, _STEPS_A_WAVE = 3, 15
_LONG = 40  # steps. A shorter track counts for less, since its mean is hard to tell from a passing state.
_MOST_LAGS = 16
_GROUPS = 60  # of tracks, which are resampled


class _Variances(NamedTuple):
    """The mean squares of a one-way analysis of variance, by draw and for speeds and turns."""

    between: np.ndarray
    within: np.ndarray
    length: np.ndarray  # of the mean track
    excess: np.ndarray  # how far tracks differ, in units of the slowest changes within them

    @property
    def share(self) -> np.ndarray:
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.asarray((self.between - self.within) / (self.between + (self.length - 1) * self.within))


def between_track_share(batch: TrackBatch) -> np.ndarray:
    """For each draw, the share of the variance of speeds, and of turns, that lies between a movie's tracks.

    It is the intraclass correlation of a one-way analysis of variance, so it is near 0 if steps are independent.
    Tracks are first cut at wrong links, since one such step can hold most of the variance.
    """
    return _variances(batch).share


def simulate_shares(
    tracks: Tracks, count: int, cell_diameter: float, streams: Streams, *, workers: int, bar: tqdm
) -> np.ndarray:
    """`between_track_share` of `count` data sets of identical cells, scaled to the real tracks' slow changes."""
    batch = cut_at_wrong_links(tracks.batch)
    steps, real = steps_of(batch), _variances(tracks.batch)
    walk = identical_cells(tracks, steps.speed, steps.turn, cell_diameter)
    speed, turn = (ndtri(rankdata(values) / (len(values) + 1)) for values in (steps.speed, steps.turn))
    pairs = paired_sums(turn, speed[steps.turn_step], steps.turn_starts, 0)
    coupling = float(np.clip(np.nan_to_num(correlation(pairs, batch.draw_tracks, True)[0]), -0.95, 0.95))
    own_turn = turn - coupling * speed[steps.turn_step]
    generator = streams.child("memory").generator()
    series = (speed, steps.speed_starts), (own_turn, steps.turn_starts)
    theta = np.column_stack([*(_memories(*each, count, generator) for each in series), np.full(count, coupling)])
    shares, seeds = np.empty((count, 2)), streams.seeds(count)

    def job(part: slice) -> None:
        (own,) = map(_variances, walk.batches(theta[part], seeds[part]))
        with np.errstate(invalid="ignore", divide="ignore"):
            shares[part] = real._replace(between=real.between * own.excess / real.excess).share

    run_in_batches(job, count, workers=workers, largest=walk.largest_batch, bar=bar)
    return shares


def _variances(batch: TrackBatch) -> _Variances:
    batch = cut_at_wrong_links(batch)
    steps, columns = steps_of(batch), []
    movie, draw = batch.track_movie, batch.track_movie // len(batch.intervals)
    for values, starts in ((steps.speed, steps.speed_starts), (steps.turn, steps.turn_starts)):
        count, total, _, squares = paired_sums(values, values, starts, 0).T[:4]
        mean, weight = total / np.maximum(count, 1), np.minimum(count, _LONG) * (count > 1)
        parts = (count, count > 0, squares - total * mean, count * _about_movies(mean, count, movie) ** 2)
        n, tracks, within, between = (np.bincount(draw, part, len(batch)) for part in parts)
        # Fast cells leave the volume early, so what a track's length foretells of its mean does not count.
        offset, length = (_about_movies(each, weight * count, movie) for each in (mean, np.log(np.maximum(count, 1))))
        parts = (count * offset**2, count * offset * length, count * length**2, _slow_changes(values, starts))
        spread, trend, lengths, slow = (np.bincount(draw, weight * part, len(batch)) for part in parts)
        with np.errstate(invalid="ignore", divide="ignore"):
            excess = (spread - trend**2 / (lengths + 1e-9)) / slow
            columns.append([between / (tracks - len(batch.intervals)), within / (n - tracks), n / tracks, excess])
    return _Variances(*np.stack(columns, axis=-1))


def _about_movies(values: np.ndarray, weights: np.ndarray, movie: np.ndarray) -> np.ndarray:
    """Each track's value less the weighted mean of its movie."""
    means = np.bincount(movie, weights * values) / np.maximum(np.bincount(movie, weights), 1)
    return np.asarray(values - means[movie])


@kernel
def _slow_changes(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """For each track, the mean square of its first few orthonormal cosine coefficients."""
    result = np.zeros(len(starts) - 1)
    for track in range(len(result)):
        own = values[starts[track] : starts[track + 1]]
        waves = min(_WAVES, max(len(own) // _STEPS_A_WAVE, len(own) > 1))
        for wave in range(1, waves + 1):
            angle, total = np.pi * wave / len(own), 0.0
            last = cosine = np.cos(angle / 2)
            twice = 2 * np.cos(angle)
            for value in own:
                total += value * cosine
                last, cosine = cosine, twice * cosine - last
            result[track] += 2 * total**2 / (len(own) * waves)
    return result


def _memories(scores: np.ndarray, starts: np.ndarray, count: int, generator: np.random.Generator) -> np.ndarray:
    """Plausible values of the correlation within a cell at lag 1, and of its decay at each further lag.

    They are fitted to the mean squared differences at each lag, in which a cell's own mean cancels. Each row weights
    the tracks at random, in a Bayesian bootstrap (Rubin 1981). No memory outlasts a third of a typical track.
    """
    lengths = np.diff(starts)
    typical, group = lengths @ lengths / max(lengths.sum(), 1), np.arange(len(lengths)) % _GROUPS
    lags = np.arange(1, np.clip(int(typical / 2), 3, _MOST_LAGS) + 1)
    sums = [paired_sums(scores, scores, starts, lag).T for lag in lags]
    shares = generator.exponential(size=(count, _GROUPS))
    pairs = shares @ np.transpose([np.bincount(group, each[0], _GROUPS) for each in sums]) + 1e-9
    squares = shares @ np.transpose([np.bincount(group, each[3] + each[4] - 2 * each[5], _GROUPS) for each in sums])
    decays = np.linspace(0, np.exp(-3 / max(typical, 1)), 60)
    # For each row and decay, the squares per pair are regressed on the correlation's shape.
    shapes, weights = decays[:, None] ** (lags - 1.0), pairs / pairs.sum(axis=1, keepdims=True)
    mean, mean_shape = (weights * squares / pairs).sum(axis=1, keepdims=True), weights @ shapes.T
    covariance = (weights * squares / pairs) @ shapes.T - mean * mean_shape
    drop = -covariance / (weights @ shapes.T**2 - mean_shape**2 + 1e-12)
    rows, best = np.arange(count), (-drop * covariance).argmax(axis=1)
    memory, decay = (drop / np.maximum(mean + drop * mean_shape, 1e-12))[rows, best], decays[best]
    # Beyond these limits no series has such correlations.
    return np.column_stack([np.clip(memory, (decay - 1) / 2, (decay + 1) / 2), decay])
