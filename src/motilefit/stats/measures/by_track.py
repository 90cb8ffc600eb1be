"""The measures of single tracks, as they were recorded. Where celltrackR has a measure, the definition is its own."""

import numpy as np

from ..._jit import kernel
from ...data.track_batch import TrackBatch
from ..lags import frame_spans
from ..order import medians
from ..steps import STILL, steps_of
from .cue import Cue
from .jackknife import divide


def measure_tracks(batch: TrackBatch, arrest_speed: float, cue: Cue | None) -> dict[str, np.ndarray]:
    """The columns of `MotilityProfile.by_track`."""
    steps, (moved, minutes) = steps_of(batch), net_motion(batch)
    path, furthest, asphericity = _shapes(batch.position, batch.spans, batch.dimensions)
    net, moving_path = np.linalg.norm(moved, axis=1), np.where(path > STILL, path, np.nan)
    columns = {
        "duration": frame_spans(batch) * batch.track_interval,
        "median_speed": medians(steps.speed, steps.speed_starts),
        "median_turn_speed": medians(steps.turn, steps.turn_starts),
        "meandering": steps.meandering,
        "points": batch.spans[:, 1] - batch.spans[:, 0],
        "speed": divide(path, minutes),
        "arrest_coefficient": divide(*sums_and_counts(steps.speed < arrest_speed, steps.speed_starts).T),
        "turn_angle": divide(*sums_and_counts(steps.turn, steps.turn_starts).T) * batch.track_interval,
        "path_length": path,
        "displacement": net,
        "max_displacement": furthest,
        "displacement_ratio": net / np.where(path > STILL, furthest, np.nan),
        "outreach_ratio": furthest / moving_path,
        "asphericity": asphericity,
        **{f"displacement_{axis}": values for axis, values in zip("xyz", moved.T, strict=False)},
    }
    if cue is not None:
        columns["forward_migration_index"] = net_advance(batch, cue) / moving_path
        if not cue.is_point:
            columns["sideways_migration_index"] = net_advance(batch, cue.to_the_left()) / moving_path
    return columns


def net_motion(batch: TrackBatch) -> tuple[np.ndarray, np.ndarray]:
    """The vector from each track's first point to its last, and the minutes between them."""
    first, last = batch.spans[:, 0], batch.spans[:, 1] - 1
    moved = batch.position[: batch.dimensions, last] - batch.position[: batch.dimensions, first]
    return moved.T.astype(float), (batch.time[last] - batch.time[first]).astype(float)


def net_advance(batch: TrackBatch, cue: Cue) -> np.ndarray:
    return cue.advance(batch, batch.spans[:, 0], batch.spans[:, 1] - 1, batch.track_movie)


def sums_and_counts(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """For each run of values, a row with their sum and their number."""
    counts = np.diff(starts)
    return np.column_stack([np.bincount(np.repeat(np.arange(len(counts)), counts), values, len(counts)), counts])


@kernel
def _shapes(position: np.ndarray, spans: np.ndarray, dimensions: int) -> np.ndarray:
    """Each track's path length, furthest distance from its start, and asphericity (Rudnick & Gaspari 1986)."""
    result, offset, sums, products = np.zeros((3, len(spans))), np.empty(3), np.empty(3), np.empty((3, 3))
    for track, (first, stop) in enumerate(spans):
        sums[:], products[:] = 0, 0
        for point in range(first + 1, stop):
            step = reach = 0.0
            for axis in range(3):
                offset[axis] = position[axis, point] - position[axis, first]
                step += (position[axis, point] - position[axis, point - 1]) ** 2
                reach += offset[axis] ** 2
                sums[axis] += offset[axis]
                for other in range(axis + 1):
                    products[axis, other] += offset[axis] * offset[other]
            result[0, track] += np.sqrt(step)
            result[1, track] = max(result[1, track], np.sqrt(reach))
        # The sums of the eigenvalues of the points' scatter, and of their squares, need no eigenvalues.
        total = squares = 0.0
        for axis in range(3):
            for other in range(axis + 1):
                scatter = products[axis, other] - sums[axis] * sums[other] / (stop - first)
                total += scatter * (axis == other)
                squares += scatter**2 * (1 if axis == other else 2)
        result[2, track] = (dimensions * squares / total**2 - 1) / (dimensions - 1) if total > STILL**2 else np.nan
    return result
