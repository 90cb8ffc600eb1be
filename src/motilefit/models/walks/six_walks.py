"""The six walks of Read, Bailey, Timmis & Chtanova (2016). G(mean, sd) stands for a Gaussian draw."""

from collections.abc import Mapping

import numpy as np

from .steering import BROWNIAN, CORRELATED, LEVY
from .walk import Walk

Bounds = Mapping[str, tuple[float, float]]
_SPEED, _TURN = "µm/min", "°/min"
_FASTEST_RUN = 4  # times the top speed: the paper's 100 µm/min


class _CompiledWalk(Walk):
    """A walk whose rule is part of the kernel."""

    _kind: int
    requirement = "each must be from 0 to 1,000,000, an alpha from 0.1 to 2, and beta above 0"

    def possible(self, theta: np.ndarray) -> np.ndarray:
        limits = [(0.1, 2) if "alpha" in name else (1e-30 * (name == "beta"), 1e6) for name in self.bounds]
        low, high = np.transpose(limits)
        return np.asarray(((low <= theta) & (theta <= high)).all(axis=1))

    def _rules(self, theta: np.ndarray, seeds: np.ndarray) -> tuple[int, np.ndarray, np.ndarray]:
        if type(self).steer is not Walk.steer:  # a subclass with a rule of its own
            return super()._rules(theta, seeds)
        return self._kind, self._numbers(theta), np.empty(0, np.float32)

    def _numbers(self, theta: np.ndarray) -> np.ndarray:
        return theta


class Brownian(_CompiledWalk):
    """Each step has a new uniform heading, and the speed abs(G(0, `speed_sd`)). See `Walk` for the options."""

    _kind = BROWNIAN
    units: Mapping[str, str] = {"speed_sd": _SPEED}

    def default_bounds(self) -> Bounds:
        return {"speed_sd": (0.0, 2 * self.typical_speed)}


class LevyWalk(_CompiledWalk):
    """Straight runs with uniform headings. See `Walk` for the options.

    A run's speed and its duration are each the size of a symmetric stable draw, with their own alpha and scale.
    The speed is at most 4 times `top_speed`. Time advances in tenths of a frame.
    """

    _kind = LEVY
    steps_a_frame = 10
    units: Mapping[str, str] = {"speed_scale": _SPEED, "run_scale": "min"}

    def default_bounds(self) -> Bounds:
        return {
            "speed_alpha": (0.5, 2.0),
            "speed_scale": (0.0, 1.5 * self.typical_speed),
            "run_alpha": (0.5, 2.0),
            "run_scale": (0.0, 6 * self.frame_interval),
        }

    def _numbers(self, theta: np.ndarray) -> np.ndarray:
        return np.column_stack([theta, np.full(len(theta), _FASTEST_RUN * self.top_speed)])


class _CorrelatedWalk(_CompiledWalk):
    """The four correlated walks are one rule, with some of its parameters switched off."""

    _kind = CORRELATED
    _varied = _inverse = False

    @property
    def units(self) -> Mapping[str, str]:  # type: ignore[override]
        return {name: _SPEED if "speed" in name else _TURN for name in self.bounds if name != "beta"}

    def _every_bound(self) -> dict[str, float]:
        speed, turn = self.typical_speed, 180 / self.frame_interval
        return {
            **{"speed_mean": 2 * speed, "speed_mean_spread": 1.2 * speed},
            **{"speed_sd": 1.5 * speed, "speed_sd_spread": speed},
            **{"turn_mean": turn, "turn_mean_spread": 0.4 * turn, "turn_sd": 0.6 * turn, "turn_sd_spread": 0.3 * turn},
        }

    def default_bounds(self) -> Bounds:
        bounds = {name: (0.0, top) for name, top in self._every_bound().items() if self._varied or "spread" not in name}
        return bounds | {"beta": (0.1, 3.0)} if self._inverse else bounds

    def _numbers(self, theta: np.ndarray) -> np.ndarray:
        names = [*self._every_bound(), "beta"]
        numbers = np.zeros((len(theta), len(names) + 1))
        numbers[:, [names.index(name) for name in self.parameters]] = theta
        numbers[:, -1] = self.top_speed if self._inverse else np.inf
        return numbers


class HomoCRW(_CorrelatedWalk):
    """A correlated random walk of identical cells. See `Walk` for the options.

    Each step a cell turns by G(`turn_mean`, `turn_sd`) × dt, in a uniformly random plane through its heading or,
    in 2D, to a random side. It then advances at abs(G(`speed_mean`, `speed_sd`)).
    """


class HeteroCRW(_CorrelatedWalk):
    """`HomoCRW`, but each cell draws its own four values once, as abs(G(value, its spread))."""

    _varied = True


class InverseHomoCRW(_CorrelatedWalk):
    """`HomoCRW`, with each turn multiplied by max(0, 1 − (that step's speed / `top_speed`)^`beta`)."""

    _inverse = True


class InverseHeteroCRW(_CorrelatedWalk):
    """`HeteroCRW`, with the turns of `InverseHomoCRW`."""

    _varied = _inverse = True
