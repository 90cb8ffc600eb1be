"""Would identical cells, filmed in the same way, give tracks that differ as much as these?

Identical cells give tracks that differ if they have states, such as pauses, or any other memory of their speed. That
memory also makes the parts of one track differ, by about as much. So the variance between tracks is judged against
the slowest changes within them (compare Müller 2007), and simulations allow for what is left.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata
from tqdm.auto import tqdm

from ..._jit import kernel
from ...data.track_batch import TrackBatch
from ...data.tracks import Tracks
from ...models.null_models import identical_cells
from ...running.seeds import Streams
from ...running.threads import run_in_batches
from ...stats.moments import correlation, paired_sums
from ...stats.steps import steps_of
from ...stats.wrong_links import cut_at_wrong_links

_WAVES, _STEPS_A_WAVE = 3, 6
_MOST_LAGS = 16
_AS_GOOD = 1.5  # times the least squared error


class _Variances(NamedTuple):
    """The mean squares of a one-way analysis of variance, by draw and for speeds and turns."""

    between: np.ndarray
    within: np.ndarray
    slow: np.ndarray  # of the slowest waves within tracks
    length: np.ndarray  # of the mean track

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
    steps, real = steps_of(batch := cut_at_wrong_links(tracks.batch)), _variances(tracks.batch)
    walk = identical_cells(tracks, steps.speed, steps.turn, cell_diameter)
    speed, turn = (ndtri(rankdata(values) / (len(values) + 1)) for values in (steps.speed, steps.turn))
    pairs = paired_sums(turn, speed[steps.turn_step], steps.turn_starts, 0)
    coupling = float(np.clip(np.nan_to_num(correlation(pairs, batch.draw_tracks, True)[0]), -0.95, 0.95))
    own_turn = turn - coupling * speed[steps.turn_step]
    theta = np.tile([*_memory(speed, steps.speed_starts), *_memory(own_turn, steps.turn_starts), coupling], (count, 1))
    shares, seeds = np.empty((count, 2)), streams.seeds(count)

    def job(part: slice) -> None:
        (own,) = map(_variances, walk.batches(theta[part], seeds[part]))
        with np.errstate(invalid="ignore", divide="ignore"):
            shares[part] = real._replace(between=own.between / own.slow * real.slow).share

    run_in_batches(job, count, workers=workers, largest=walk.largest_batch, bar=bar)
    return shares


def _variances(batch: TrackBatch) -> _Variances:
    batch = cut_at_wrong_links(batch)
    steps, columns = steps_of(batch), []
    movie, draw = batch.track_movie, batch.track_movie // len(batch.intervals)
    for values, starts in ((steps.speed, steps.speed_starts), (steps.turn, steps.turn_starts)):
        count, total, _, squares = paired_sums(values, values, starts, 0).T[:4]
        filled = np.maximum(count, 1)
        movie_mean = np.bincount(movie, total) / np.maximum(np.bincount(movie, count), 1)
        parts = (count, count > 0, squares - total**2 / filled, count * (total / filled - movie_mean[movie]) ** 2)
        n, tracks, within, between, slow, waves = (
            np.bincount(draw, part, len(batch)) for part in (*parts, *_slow_waves(values, starts))
        )
        with np.errstate(invalid="ignore", divide="ignore"):
            columns.append([between / (tracks - len(batch.intervals)), within / (n - tracks), slow / waves, n / tracks])
    return _Variances(*np.stack(columns, axis=-1))


@kernel
def _slow_waves(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """For each track, the summed squares of its first few orthonormal cosine coefficients, and their number."""
    result = np.zeros((2, len(starts) - 1))
    for track in range(len(starts) - 1):
        own = values[starts[track] : starts[track + 1]]
        for wave in range(1, min(_WAVES, max(len(own) // _STEPS_A_WAVE, len(own) > 1)) + 1):
            angle, total = np.pi * wave / len(own), 0.0
            last = cosine = np.cos(angle / 2)
            twice = 2 * np.cos(angle)
            for value in own:
                total += value * cosine
                last, cosine = cosine, twice * cosine - last
            result[0, track] += 2 * total**2 / len(own)
            result[1, track] += 1
    return result


def _memory(scores: np.ndarray, starts: np.ndarray) -> tuple[float, float]:
    """The correlation within a cell at lag 1, and its decay at each further lag.

    They are fitted to the mean squared differences at each lag, in which a cell's own mean cancels. Of the decays that
    fit about equally well the fastest is taken, and none outlasts a quarter of a typical track.
    """
    lengths = np.diff(starts)
    typical = lengths @ lengths / max(lengths.sum(), 1)
    lags = np.arange(1, np.clip(int(typical / 2), 3, _MOST_LAGS) + 1)
    pairs, _, _, first, second, product = np.transpose(
        [paired_sums(scores, scores, starts, k).sum(axis=0) for k in lags]
    )
    weights, fits = np.sqrt(pairs / lags), []
    differences = (first + second - 2 * product) / np.maximum(pairs, 1)
    for decay in np.linspace(0, np.exp(-4 / max(typical, 1)), 60):
        terms = np.column_stack([weights, -weights * decay ** (lags - 1.0)])
        sill, drop = solution = np.linalg.lstsq(terms, weights * differences)[0]
        fits.append((((terms @ solution - weights * differences) ** 2).sum(), drop / sill if sill > 0 else 0.0, decay))
    _, memory, decay = next(fit for fit in fits if fit[0] <= _AS_GOOD * min(fits)[0])
    # Beyond these limits no series has such correlations.
    return float(np.clip(memory, (decay - 1) / 2, (decay + 1) / 2)), float(decay)
