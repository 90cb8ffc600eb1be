"""The six walks of Read, Bailey, Timmis & Chtanova (2016). G(mean, sd) stands for a Gaussian draw."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..ranges import Parameter, Range
from .steering import Rule, steer_brownian, steer_correlated, steer_levy
from .walk import Walk

Bounds = Mapping[str, Range]
_SPEED, _TURN = "µm/min", "°/min"
_FASTEST_RUN = 4  # times the top speed: the paper's 100 µm/min
#: The order in which the kernel reads the parameters of a correlated walk.
_CORRELATED = (
    *("speed_mean", "speed_mean_spread", "speed_sd", "speed_sd_spread"),
    *("turn_mean", "turn_mean_spread", "turn_sd", "turn_sd_spread", "beta"),
)
_SPREADS = _CORRELATED[1::2]


def _size(high: float, units: str, widest: Range = (0.0, 1e6)) -> Parameter:
    return Parameter(0.0, high, units, possible=(0.0, 1e6), widest=widest)


class CompiledWalk(Walk):
    """A walk whose rule is compiled."""

    #: The function in `steering.py`, and whether it gives turns or headings.
    _steering: Any
    _relative = False
    #: Whether `top_speed` is part of the rule.
    _capped = False
    requirement = "each must be from 0 to 1,000,000, an alpha from 0.1 to 2, and beta above 0"

    @property
    @abstractmethod
    def _rule(self) -> Mapping[str, Parameter]:
        """The parameters of the rule."""

    @property
    def units(self) -> Mapping[str, str]:  # type: ignore[override]
        return self._with_units({name: entry.units for name, entry in self._rule.items() if entry.units})

    def default_bounds(self) -> Bounds:
        return {name: parameter.default for name, parameter in self._rule.items()}

    def possible(self, theta: np.ndarray) -> np.ndarray:
        return super().possible(theta) & self._within_limits(
            theta, {n: p for n, p in self._rule.items() if n in self.bounds}
        )

    def _widest(self, name: str) -> Range:
        return self._rule[name].widest or self.bounds[name]

    def _steers_itself(self) -> bool:
        """Whether this is a subclass with a rule of its own."""
        return type(self).steer is not Walk.steer

    def _kernel_parameters(self) -> Collection[str]:
        return self.parameters if self._steers_itself() else self._rule

    def _reads_top_speed(self) -> bool:
        return self._capped or self._steers_itself()

    def _rule_for(self, theta: np.ndarray, seeds: np.ndarray) -> Rule:
        if self._steers_itself():
            return super()._rule_for(theta, seeds)
        return self._rule_with(type(self)._steering, self._relative, self._numbers(self._columns(theta, self._rule)))

    def _numbers(self, theta: np.ndarray) -> np.ndarray:
        return theta


class Brownian(CompiledWalk):
    """Each step has a new uniform heading, and the speed abs(G(0, `speed_sd`)). See `Walk` for the options."""

    _steering = steer_brownian

    @cached_property
    def _rule(self) -> Mapping[str, Parameter]:
        return {"speed_sd": _size(2 * self.typical_speed, _SPEED)}


class LevyWalk(CompiledWalk):
    """Straight runs with uniform headings. See `Walk` for the options.

    A run's speed and its duration are each the size of a symmetric stable draw, with their own alpha and scale.
    The speed is at most 4 times `top_speed`. Time advances in tenths of a `step`.
    """

    _steering = steer_levy
    steps_a_frame = 10
    _capped = True
    statistics = (*Walk.statistics, "jump_share")  # its fastest runs look like wrong links, and tell of the tail

    @cached_property
    def _rule(self) -> Mapping[str, Parameter]:
        alpha = Parameter(0.5, 2.0, possible=(0.1, 2.0), widest=(0.1, 2.0))
        return {
            "speed_alpha": alpha,
            "speed_scale": _size(1.5 * self.typical_speed, _SPEED),
            "run_alpha": alpha,
            "run_scale": _size(6 * self.step, "min"),
        }

    def _numbers(self, theta: np.ndarray) -> np.ndarray:
        return np.column_stack([theta, np.full(len(theta), _FASTEST_RUN * self.top_speed)])


class _CorrelatedWalk(CompiledWalk):
    """The four correlated walks are one rule, with some of its parameters switched off."""

    _steering = steer_correlated
    _relative = True
    _varied = False

    @cached_property
    def _rule(self) -> Mapping[str, Parameter]:
        speed, half_turn = self.typical_speed, 180 / self.step
        # A mean turn of over 180° a step is a smaller one to the other side, unless speed damps it. Nothing tells
        # still larger spreads apart, since they all make the turns uniform.
        turns = (0.0, 3 * half_turn)
        rule = {
            "speed_mean": _size(2 * speed, _SPEED),
            "speed_mean_spread": _size(1.2 * speed, _SPEED),
            "speed_sd": _size(1.5 * speed, _SPEED),
            "speed_sd_spread": _size(speed, _SPEED),
            "turn_mean": _size(half_turn, _TURN, widest=turns if self._capped else (0.0, half_turn)),
            "turn_mean_spread": _size(0.4 * half_turn, _TURN, widest=turns),
            "turn_sd": _size(0.6 * half_turn, _TURN, widest=turns),
            "turn_sd_spread": _size(0.3 * half_turn, _TURN, widest=turns),
            "beta": Parameter(0.1, 3.0, possible=(1e-30, 1e6), widest=(0.01, 27.0)),
        }
        absent = (() if self._varied else _SPREADS) + (() if self._capped else ("beta",))
        return {name: parameter for name, parameter in rule.items() if name not in absent}

    def _numbers(self, theta: np.ndarray) -> np.ndarray:
        numbers = np.zeros((len(theta), len(_CORRELATED) + 1))
        numbers[:, [_CORRELATED.index(name) for name in self._rule]] = theta
        numbers[:, -1] = self.top_speed if self._capped else np.inf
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

    _capped = True


class InverseHeteroCRW(_CorrelatedWalk):
    """`HeteroCRW`, with the turns of `InverseHomoCRW`."""

    _varied = _capped = True
