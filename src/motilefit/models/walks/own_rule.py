"""Turn what a user's `steer` method draws in Python into moves for the kernel to carry out."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from .kernel import count_steps
from .setup import Setup


class Steps(NamedTuple):
    """What a walk's `steer` is asked for: `count` steps of `dt` minutes, for each of `cells` cells."""

    count: int  # type: ignore[assignment]
    cells: int
    dt: float
    dimensions: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.count, self.cells


def drawn_moves(
    steer: Callable[..., Any],
    name: str,
    setup: Setup,
    moves_a_step: int,
    draws: Sequence[dict[str, float]],
    seeds: np.ndarray,
) -> tuple[np.ndarray, bool]:
    """The moves of one movie and draw after another, and whether they hold turns rather than headings."""
    stage, turns, moves = setup.stage, set(), []
    for parameters, seed in zip(draws, seeds.tolist(), strict=True):
        generator = np.random.default_rng(seed)
        for cells, frames, interval in zip(stage.cells, stage.frames, stage.intervals, strict=True):
            step = setup.step or float(interval)
            count = count_steps(frames, interval, step) * moves_a_step
            steps = Steps(count, int(cells), step / moves_a_step, 2 if stage.flat else 3)
            steering = steer(MappingProxyType(parameters), steps, generator)
            moves.append(_as_moves(steering, steps, name).ravel())
            turns.add("turn" in steering)
    if len(turns) > 1:
        raise ValueError(f"{name}.steer must always return turn, or always heading.")
    return np.concatenate(moves), turns.pop()


def _as_moves(steering: Mapping[str, Any], steps: Steps, name: str) -> np.ndarray:
    if not isinstance(steering, Mapping) or set(steering) not in ({"speed", "turn"}, {"speed", "heading"}):
        raise ValueError(f'{name}.steer must return a dict of "speed" and either "turn" or "heading".')
    moves = np.zeros((steps.count, 4, steps.cells), np.float32)
    try:
        moves[:, 0] = steering["speed"]
        if "turn" in steering:
            moves[:, 1] = steering["turn"]
        else:
            heading = np.broadcast_to(steering["heading"], (*steps.shape, steps.dimensions))
            length = np.linalg.norm(heading, axis=-1, keepdims=True)
            moves[:, 1 : 1 + steps.dimensions] = (heading / np.where(length > 0, length, 1)).transpose(0, 2, 1)
    except ValueError as error:
        shapes = {key: np.shape(value) for key, value in steering.items()}
        raise ValueError(f"{name}.steer returned the shapes {shapes}, which do not fit {steps}.") from error
    if not np.isfinite(moves).all() or not 0 <= moves[:, 0].min() <= moves[:, 0].max() <= 1e6:
        raise ValueError(f"{name}.steer must return finite numbers, and speeds from 0 to 1,000,000 µm/min.")
    return moves
