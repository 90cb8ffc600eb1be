"""Read et al.'s (2016) test of heterogeneity: fit a distribution to pooled values, then look at tracks' medians."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ...data.assay_batch import offsets
from ...models.null_models import stable_sizes
from ...stats.ks import ks_distance
from ...stats.order import medians

#: Larger data are thinned to this many tracks and values a track, which already make the medians precise.
MOST_TRACKS, MOST_VALUES = 1000, 200
Noise = np.ndarray


class Family(NamedTuple):
    """`values(parameters, noise)` has a row for each group. The noise is held still while parameters are fitted."""

    upper: Callable[[float], list[float]]  # the parameters' upper bounds, given the root mean square of the data
    noise: Callable[[np.random.Generator, tuple[int, int]], Noise]
    values: Callable[[np.ndarray, Noise], np.ndarray]


def _normal(generator: np.random.Generator, shape: tuple[int, int]) -> Noise:
    return generator.standard_normal((shape[0], shape[1] + 2), np.float32)


def _varied(p: np.ndarray, noise: Noise) -> np.ndarray:
    return abs(abs(p[0] + p[1] * noise[:, :1]) + abs(p[2] + p[3] * noise[:, 1:2]) * noise[:, 2:])


_HOMOGENEOUS = Family(lambda size: [2 * size] * 2, _normal, lambda p, noise: abs(p[0] + p[1] * noise[:, 2:]))
_HETEROGENEOUS = Family(lambda size: [2 * size, size, 1.5 * size, size], _normal, _varied)
_LEVY = Family(
    lambda size: [1.7, 2 * size],
    lambda generator, shape: generator.bit_generator.random_raw(shape),
    lambda p, words: p[1] * stable_sizes(0.3 + float(p[0]), words),
)
_UNIFORM = Family(lambda size: [4 * size], lambda g, shape: g.random(shape, np.float32), lambda p, noise: p[0] * noise)
FAMILIES = {
    "speed": {"homogeneous Gaussian": _HOMOGENEOUS, "heterogeneous Gaussian": _HETEROGENEOUS, "Lévy": _LEVY},
    "turn_speed": {"homogeneous Gaussian": _HOMOGENEOUS, "heterogeneous Gaussian": _HETEROGENEOUS, "uniform": _UNIFORM},
}


class Groups:
    """Real values in tracks, and artificial ones grouped alike.

    `limits` holds the largest value that each track can show, at which larger ones are folded back.
    """

    def __init__(self, values: np.ndarray, starts: np.ndarray, limits: np.ndarray | None) -> None:
        tracks = np.flatnonzero(np.diff(starts))
        tracks = tracks[np.unique(np.linspace(0, len(tracks) - 1, min(len(tracks), MOST_TRACKS)).astype(int))]
        lengths = np.minimum(np.diff(starts)[tracks], MOST_VALUES)
        rows = values[np.minimum(starts[tracks, None] + np.arange(lengths.max()), len(values) - 1)]
        real = rows[np.arange(lengths.max()) < lengths[:, None]]
        middles = medians(real, offsets(lengths))
        order = np.argsort(middles, kind="stable")
        self.pooled, self.medians, self.lengths = np.sort(real), middles[order], lengths[order]
        self.kept = np.arange(lengths.max()) < self.lengths[:, None]
        self.limits = None if limits is None else np.repeat(limits[tracks][order], self.lengths).astype(np.float32)

    def cut(self, rows: np.ndarray) -> np.ndarray:
        """The row with the k-th lowest median gets the length of the track with the k-th lowest.

        Length and median then go together as they do in the data, where fast cells leave the volume early.
        """
        middles = np.sort(rows)[:, rows.shape[1] // 2]
        values = rows[middles.argsort(kind="stable")][self.kept]
        return values if self.limits is None else self.limits - abs(values % (2 * self.limits) - self.limits)

    def fit(self, family: Family, generator: np.random.Generator) -> tuple[np.ndarray, float]:
        """Powell's method on the KS distance of the pooled values, from a random start."""
        upper = np.array(family.upper(float(np.sqrt(np.mean(self.pooled**2)))))
        noise = family.noise(generator, self.kept.shape)

        def distance(shares: np.ndarray) -> float:
            return ks_distance(np.sort(self.cut(family.values((shares * upper).astype("f4"), noise))), self.pooled)

        start = generator.uniform(0.2, 0.6, len(upper))
        options = {"xtol": 5e-3, "ftol": 1e-2, "maxfev": 120 * len(upper)}
        result = minimize(distance, start, method="Powell", bounds=[(0, 1)] * len(upper), options=options)
        return (result.x * upper).astype("f4"), float(result.fun)

    def simulated_medians(self, family: Family, parameters: np.ndarray, generator: np.random.Generator) -> np.ndarray:
        values = self.cut(family.values(parameters, family.noise(generator, self.kept.shape)))
        return np.sort(medians(values, offsets(self.lengths)))
