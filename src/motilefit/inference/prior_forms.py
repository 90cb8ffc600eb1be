"""The two kinds of prior: one distribution for each parameter, or one joint distribution."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..running.seeds import Streams, borrowed_global_state

PROBE = 2000


class Range(NamedTuple):
    """The little that we use of scipy.stats.uniform. Importing that costs 0.4 s and 30 MB."""

    low: float
    width: float

    def support(self) -> tuple[float, float]:
        return self.low, self.low + self.width

    def cdf(self, x: np.ndarray) -> np.ndarray:
        return np.clip((x - self.low) / self.width, 0, 1)

    def ppf(self, share: np.ndarray) -> np.ndarray:
        return share * self.width + self.low

    def pdf(self, x: np.ndarray) -> np.ndarray:
        return ((self.low <= x) & (x <= self.low + self.width)) / self.width

    def rvs(self) -> float:
        return np.random.uniform(*self.support())  # noqa: NPY002 (pyabc draws from the global generator)


class LogRange(NamedTuple):
    """The little that we use of scipy.stats.loguniform, whose checks of its arguments take most of a call's time."""

    low: float
    high: float

    def support(self) -> tuple[float, float]:
        return self.low, self.high

    def cdf(self, x: np.ndarray) -> np.ndarray:
        return np.log(np.clip(x, *self) / self.low) / np.log(self.high / self.low)

    def ppf(self, share: np.ndarray) -> np.ndarray:
        return np.clip(self.low * np.exp(share * np.log(self.high / self.low)), *self)

    def pdf(self, x: np.ndarray) -> np.ndarray:
        return ((self.low <= x) & (x <= self.high)) / (np.clip(x, *self) * np.log(self.high / self.low))


class Independent(NamedTuple):
    """One SciPy distribution for each parameter, in units that are `factors` times the model's."""

    marginals: Sequence[Any]
    factors: np.ndarray

    def bounds(self) -> np.ndarray:
        return np.array([marginal.support() for marginal in self.marginals], float) / self.factors[:, None]

    def draw(self, count: int, box: np.ndarray, generator: np.random.Generator) -> np.ndarray:
        uniform, edges = generator.random((count, len(box))), box * self.factors[:, None]
        for column, marginal in enumerate(self.marginals):
            low, high = marginal.cdf(edges[column])
            uniform[:, column] = marginal.ppf(low + (high - low) * uniform[:, column])
        return uniform / self.factors

    def density(self, theta: np.ndarray) -> np.ndarray:
        columns = zip(self.marginals, (theta * self.factors).T, strict=True)
        return np.prod([marginal.pdf(values) for marginal, values in columns], axis=0)


class Joint(NamedTuple):
    """Any pyabc distribution. It is asked about one point at a time."""

    distribution: Any
    keys: Sequence[str]
    factors: np.ndarray

    def bounds(self) -> np.ndarray:
        # All that can be known is where draws fall, and that the density ends at some point beyond them.
        theta = self._unrestricted(PROBE, Streams(0).generator())
        edges = np.column_stack([theta.min(axis=0), theta.max(axis=0)])
        for column in range(len(edges)):
            width = np.ptp(edges[column])
            for side, start in enumerate((theta[:, column].argmin(), theta[:, column].argmax())):
                step = np.eye(len(edges))[column] * (2 * side - 1) * width
                edges[column, side] = self._last_possible(theta[start], step)[column]
        return edges

    def _last_possible(self, point: np.ndarray, step: np.ndarray) -> np.ndarray:
        if self.density((point + step)[None])[0] > 0:
            return np.copysign(np.inf, step)
        for _ in range(40):
            step = step / 2
            point = point + step * (self.density((point + step)[None])[0] > 0)
        return point

    def draw(self, count: int, box: np.ndarray, generator: np.random.Generator) -> np.ndarray:
        """Up to `count` draws, of which those in the box are spread as the prior is."""
        probe = self._unrestricted(min(count, 200), generator)
        if inside_box(probe, box).mean() > 0.1 or not np.isfinite(box).all():
            return np.vstack([probe, self._unrestricted(count - len(probe), generator)])
        # Few draws would land in so small a box, and the density changes little across it.
        theta = generator.uniform(box[:, 0], box[:, 1], size=(max(count, PROBE), len(box)))
        density = self.density(theta)
        return theta[generator.random(len(theta)) * density.max() < density]

    def density(self, theta: np.ndarray) -> np.ndarray:
        from pyabc import Parameter

        points = (Parameter(dict(zip(self.keys, row, strict=True))) for row in (theta * self.factors).tolist())
        return np.array([self.distribution.pdf(point) for point in points], float)

    def _unrestricted(self, count: int, generator: np.random.Generator) -> np.ndarray:
        with borrowed_global_state(generator):
            points = [self.distribution.rvs() for _ in range(count)]
        return np.array([[p[key] for key in self.keys] for p in points]).reshape(-1, len(self.keys)) / self.factors


def as_marginal(name: str, entry: Any) -> Any:
    """A frozen SciPy distribution, or None for a random variable that is not one."""
    if isinstance(entry, tuple | list | np.ndarray) and len(entry) == 2 and all(isinstance(x, Real) for x in entry):
        if not -np.inf < entry[0] < entry[1] < np.inf:
            raise ValueError(f"The prior of {name} is {entry}, but a range must be finite and have low < high.")
        return Range(float(entry[0]), float(entry[1] - entry[0]))
    from scipy.stats import rv_continuous

    frozen = getattr(entry, "distribution", entry)
    if isinstance(getattr(frozen, "dist", None), rv_continuous):
        if np.isnan(frozen.support()).any():
            raise ValueError(
                f"The prior of {name}, a {frozen.dist.name}, has the invalid arguments {frozen.args} {frozen.kwds}."
            )
        return frozen
    if hasattr(frozen, "rvs") and hasattr(frozen, "pdf") and not hasattr(frozen, "dist"):
        return None
    raise ValueError(
        f"The prior of {name} is {entry!r}, but it must be a (low, high) range or a continuous distribution, "
        "such as scipy.stats.lognorm(1, scale=200). To hold a parameter still, give it a narrow range."
    )


def inside_box(theta: np.ndarray, box: np.ndarray) -> np.ndarray:
    return np.asarray(((theta >= box[:, 0]) & (theta <= box[:, 1])).all(axis=1))
