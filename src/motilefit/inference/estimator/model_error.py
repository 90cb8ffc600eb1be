"""How far the data lie from anything that the model can produce.

A regression trusts a combination of statistics as much as the simulations agree on it. If the data break that
agreement, the trust is misplaced. The misfit is then treated as noise that the model lacks (Wilkinson 2013).
"""

import numpy as np

#: Data misfit along an axis if they lie beyond all simulations there, and over this many SDs from their mean.
MISFIT_SCORE = 6.0
#: A parameter moves the statistics if it explains this much variance, in units of one statistic's.
_LEAST_EFFECT = 0.1
_NO_NOISE = 1e-5  # in the same units
#: Up to a fifth of the statistics, and at most five, may be set aside as wild.
_SHARE_SET_ASIDE, _MOST_SET_ASIDE = 0.2, 5


def model_error(theta: np.ndarray, rows: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """For each statistic, the SD of the noise that would explain the data's misfit. It is 0 if there is none."""
    centre, spread, error = rows.mean(axis=0), rows.std(axis=0), np.zeros(len(observed))
    columns = np.flatnonzero(spread > 1e-12 * abs(centre))
    points = (np.vstack([observed, rows]) - centre)[:, columns] / spread[columns]
    effects = points[1:].T @ np.linalg.qr(theta - theta.mean(axis=0))[0] / np.sqrt(len(theta))

    # A misfit that a few statistics explain discredits those alone, and they are drowned in noise.
    misfit, noise_free = _misfit(points, effects)
    remaining, kept = misfit, np.arange(len(columns))
    while remaining.any() and len(columns) - len(kept) < min(int(_SHARE_SET_ASIDE * len(columns)), _MOST_SET_ASIDE):
        kept = np.delete(kept, remaining.argmax())
        remaining, _ = _misfit(points[:, kept], effects[kept])
    if not remaining.any():
        error[columns] = 100 * (1 + abs(points[0]))
        error[columns[kept]] = 0
    else:
        # Where the simulations have no noise, nothing else limits the precision. A misfit there is systematic, and
        # must not average out over the statistics. It is doubled, since only a part of it can be seen.
        error[columns] = np.maximum(misfit, 2 * np.median(noise_free) * np.sqrt(len(columns)))
    return error * spread


def _misfit(points: np.ndarray, effects: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each element of the first of `points` is from lying among the others.

    The second array is the part of that which lies along axes that have no noise.
    """
    # Data that only call for parameters beyond these are no misfit, so the parameters' effects are removed.
    directions, sizes, _ = np.linalg.svd(effects, full_matrices=False)
    directions = directions[:, sizes**2 > _LEAST_EFFECT]
    points = points - points @ directions @ directions.T
    variances, axes = np.linalg.eigh(points[1:].T @ points[1:] / len(points))
    scores = points @ axes
    limit = np.maximum(MISFIT_SCORE * np.sqrt(np.maximum(variances, 1e-12)), abs(scores[1:]).max(axis=0))
    excess = scores[0] - np.clip(scores[0], -limit, limit)
    return abs(axes @ excess), abs(axes @ (excess * (variances < _NO_NOISE)))
