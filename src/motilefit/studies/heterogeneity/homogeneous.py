"""Would identical cells, filmed in the same way, give tracks that differ as much as these?"""

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata
from tqdm.auto import tqdm

from ...data.track_batch import TrackBatch
from ...data.tracks import Tracks
from ...models.null_models import identical_cells
from ...running.seeds import Streams
from ...running.threads import run_in_batches
from ...stats.moments import correlation, paired_sums
from ...stats.steps import steps_of
from ...stats.wrong_links import cut_at_wrong_links


def between_track_share(batch: TrackBatch) -> np.ndarray:
    """For each draw, the share of the variance of speeds, and of turns, that lies between a movie's tracks.

    It is the intraclass correlation of a one-way analysis of variance, so it is near 0 if steps are independent.
    Tracks are first cut at wrong links, since one such step can hold most of the variance.
    """
    batch = cut_at_wrong_links(batch)
    steps, shares = steps_of(batch), []
    movie, draw = batch.track_movie, batch.track_movie // len(batch.intervals)
    for values, starts in ((steps.speed, steps.speed_starts), (steps.turn, steps.turn_starts)):
        count, total, _, squares = paired_sums(values, values, starts, 0).T[:4]
        filled = np.maximum(count, 1)
        movie_mean = np.bincount(movie, total) / np.maximum(np.bincount(movie, count), 1)
        parts = (count, count > 0, squares - total**2 / filled, count * (total / filled - movie_mean[movie]) ** 2)
        n, tracks, within, between = (np.bincount(draw, part, len(batch)) for part in parts)
        with np.errstate(invalid="ignore", divide="ignore"):
            inner, outer = within / (n - tracks), between / (tracks - len(batch.intervals))
            shares.append((outer - inner) / (outer + (n / tracks - 1) * inner))
    return np.column_stack(shares)


def simulate_shares(
    tracks: Tracks, count: int, cell_diameter: float, streams: Streams, *, workers: int, bar: tqdm
) -> np.ndarray:
    """`between_track_share` of `count` data sets of identical cells."""
    steps = steps_of(batch := cut_at_wrong_links(tracks.batch))
    walk = identical_cells(tracks, steps.speed, steps.turn, cell_diameter)
    speed, turn = (ndtri(rankdata(values) / (len(values) + 1)) for values in (steps.speed, steps.turn))
    pairs = paired_sums(turn, speed[steps.turn_step], steps.turn_starts, 0)
    coupling = float(np.clip(np.nan_to_num(correlation(pairs, batch.draw_tracks, True)[0]), -0.95, 0.95))
    own_turn = turn - coupling * speed[steps.turn_step]
    theta = np.tile([_memory(speed, steps.speed_starts), _memory(own_turn, steps.turn_starts), coupling], (count, 1))
    shares, seeds = np.empty((count, 2)), streams.seeds(count)

    def job(part: slice) -> None:
        shares[part] = np.vstack([between_track_share(batch) for batch in walk.batches(theta[part], seeds[part])])

    run_in_batches(job, count, workers=workers, largest=walk.largest_batch, bar=bar)
    return shares


def _memory(scores: np.ndarray, starts: np.ndarray) -> float:
    """The lag-1 correlation within a cell, from the growth of squared differences, in which a cell's mean cancels."""
    sums = (paired_sums(scores, scores, starts, lag).sum(axis=0) for lag in (1, 2))
    near, far = ((s[3] + s[4] - 2 * s[5]) / max(s[0], 1) for s in sums)
    return float(np.clip(far / near - 1, 0, 0.95)) if near > 0 else 0.0
