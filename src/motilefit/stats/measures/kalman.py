"""The exact Gaussian likelihood of tracks with an Ornstein-Uhlenbeck velocity and jitter, by a Kalman filter.

The filter follows each track's own clock, so gaps and frame intervals need no special care. The velocity is the sum
of a slow part and a fast part. With no fast part, the MSD is Fürth's.
"""

import numpy as np

from ..._jit import inlined, kernel


@kernel
def innovations(
    position: np.ndarray, time: np.ndarray, spans: np.ndarray, dimensions: int, parameters: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How far each point after a track's first lies from its forecast, in SDs, and the forecast's variance.

    The parameters are the logs of the motility coefficient and the persistence time, the variance of the jitter,
    the fast part's share of the velocity's variance, and the log of how many times sooner that part is forgotten.

    The errors have a row for each axis, and a last row for a cell that drifts at 1 µm/min. The filter is linear, so
    any drift is removed by subtracting a multiple of that row.
    """
    persistence, noise, share, faster = np.exp(parameters[1]), parameters[2], parameters[3], np.exp(parameters[4])
    power, memory = np.exp(parameters[0]) / persistence, persistence / (1 - share + share / faster)
    steps = (spans[:, 1] - spans[:, 0] - 1).sum()
    errors, variances, state = np.empty((dimensions + 1, steps)), np.empty(steps), np.empty((dimensions + 1, 3))
    step, elapsed = 0, -1.0
    slow = fast = (0.0, 0.0, 0.0, 0.0, 0.0)
    for first, stop in spans:
        # The covariances of the position x, the slow velocity u and the fast velocity v.
        xx, xu, xv, uu, uv, vv = noise, 0.0, 0.0, power * (1 - share), 0.0, power * share
        state[:] = 0
        for point in range(first + 1, stop):
            if abs(time[point] - time[point - 1] - elapsed) > 1e-4 * elapsed:
                elapsed = np.float64(time[point] - time[point - 1])
                slow = _transition(power * (1 - share), memory, elapsed)
                fast = _transition(power * share, memory / faster, elapsed)
            (keep_u, carry_u, new_xx_u, new_xu, new_uu), (keep_v, carry_v, new_xx_v, new_xv, new_vv) = slow, fast
            with_u, with_v = xu + carry_u * uu + carry_v * uv, xv + carry_u * uv + carry_v * vv
            xx += carry_u * (xu + with_u) + carry_v * (xv + with_v) + new_xx_u + new_xx_v
            xu, xv = keep_u * with_u + new_xu, keep_v * with_v + new_xv
            uu, uv, vv = keep_u**2 * uu + new_uu, keep_u * keep_v * uv, keep_v**2 * vv + new_vv

            variances[step], precision = xx + noise, 1 / (xx + noise)
            gain_x, gain_u, gain_v, per_sd = xx * precision, xu * precision, xv * precision, np.sqrt(precision)
            for row in range(dimensions + 1):
                seen = position[row, point] - position[row, first] if row < dimensions else time[point] - time[first]
                forecast = state[row, 0] + carry_u * state[row, 1] + carry_v * state[row, 2]
                error = seen - forecast
                errors[row, step], state[row, 0] = error * per_sd, forecast + gain_x * error
                state[row, 1] = keep_u * state[row, 1] + gain_u * error
                state[row, 2] = keep_v * state[row, 2] + gain_v * error
            uu, uv, vv = uu - gain_u * xu, uv - gain_u * xv, vv - gain_v * xv
            xx, xu, xv = noise * gain_x, noise * gain_u, noise * gain_v
            step += 1
    return errors, variances


@inlined
def _transition(power: float, memory: float, elapsed: float) -> tuple[float, float, float, float, float]:
    """The share of a velocity that is kept, how far it carries the cell, and the covariances that chance adds."""
    lost = -np.expm1(-elapsed / memory)
    spread = power * memory**2 * (2 * (elapsed / memory - lost) - lost**2)
    return 1 - lost, memory * lost, spread, power * memory * lost**2, power * lost * (2 - lost)


@kernel
def remove_drift(errors: np.ndarray, movie_steps: np.ndarray) -> np.ndarray:
    """Take each movie's best drift out of its errors, in place, and return the precisions of those drifts."""
    precisions = np.empty(len(movie_steps) - 1)
    for movie in range(len(precisions)):
        own = slice(movie_steps[movie], movie_steps[movie + 1])
        drifting = errors[-1, own]
        precisions[movie] = _dot(drifting, drifting)
        for axis in range(len(errors) - 1):
            row = errors[axis, own]
            drift = _dot(row, drifting) / precisions[movie]
            for step in range(len(row)):
                row[step] -= drift * drifting[step]
    return precisions


@inlined
def _dot(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total
