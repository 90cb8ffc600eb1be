"""The walk whose parameters are those that people report."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from ....data.tracks import Tracks
from ....data.units import Duration
from ...parts.for_walks.motion import Motion
from ...parts.jitter import Jitter
from ...ranges import Parameter, Range, Ranges
from ..six_walks import CompiledWalk
from ..steering import Rule
from .rule import steer_persistent
from .scales import rough_scales

_MOST_STEPS = 8  # in a frame, by default
_ROOM = 6  # how many times its rough value a default range reaches


class PersistentWalk(CompiledWalk):
    """Cells whose velocity forgets itself in continuous time. See `Walk` for the options.

    With no parts, each axis has an Ornstein-Uhlenbeck velocity. In d dimensions, with D the `motility_coefficient`
    (µm²/min) and P the `persistence_time` (min), MSD(t) = 2dD (t − P (1 − exp(−t/P))). This is simulated exactly at
    any frame interval.

    With any built-in parts, D is still the long-time slope of the cells' true MSD about their drift, over 2d, since
    the speeds are scaled to keep it so. P is the memory of the median cell's velocity. Parts act in steps that are no
    longer than a frame, or on average than P, down to an eighth of a frame. Give `step` for finer ones.

    Cells pass through each other unless you give a `cell_diameter`. D is then that of a cell that is on its own.

    Examples
    --------
    >>> import motilefit as mf
    >>> tracks = mf.PersistentWalk(replicates=1).simulate({"motility_coefficient": 30, "persistence_time": 2}, seed=1)
    >>> mf.PersistentWalk.like(tracks).adding(mf.parts.Bias()).parameters
    ('motility_coefficient', 'persistence_time', 'jitter', 'drift_x', 'drift_y', 'drift_z')

    References
    ----------
    Uhlenbeck & Ornstein (1930), Physical Review 36, 823. Fürth (1920), Zeitschrift für Physik 2, 244.
    """

    _steering = steer_persistent
    _usual_diameter = 0.0
    _full_length = True
    #: The rough motility coefficient and persistence time of the mirrored tracks.
    _scales: tuple[float, float] | None = None
    requirement = "motility_coefficient must be from 0 to 1,000,000,000, and persistence_time above 0"
    replicate_scales = {"motility_coefficient": "log", "persistence_time": "log"}
    statistics: Sequence[Any] = (
        *("step_power", "step_memory", "mean_velocity", "convergence", "axis_balance"),
        *("step_sizes", "direction_memory", "turning_by_size", "speed_memory", "track_differences"),
    )

    @classmethod
    def like(
        cls,
        tracks: Tracks,
        *,
        cell_diameter: float | None = None,
        step: Duration | None = None,
        top_speed: float | None = None,
        bounds: Mapping[str, Range] | None = None,
    ) -> Self:
        """The walk with `Jitter`, filmed as the user's own movies were.

        Each simulated track has the length and the gaps of a real one. Cells are lost at those faces of the volume at
        which real tracks are seen to end. The default ranges follow the tracks' displacements.
        """
        walk, setup, given = (
            cls.__new__(cls),
            cls._setup_like(tracks, cell_diameter, step, top_speed),
            dict(bounds or {}),
        )
        of_jitter = {"jitter": given.pop("jitter")} if "jitter" in given else {}
        walk.__dict__["_scales"] = rough_scales(tracks, setup.top_speed)
        walk._start(setup, given)
        walk = walk.adding(Jitter())
        walk = walk._changed(bounds=Ranges({**walk.bounds, **of_jitter}), _chosen=walk._chosen | set(of_jitter))
        walk.require_possible(np.array(list(walk.bounds.values())).T)
        return walk

    @cached_property
    def _rule(self) -> Mapping[str, Parameter]:
        interval = self.frame_interval
        motility, persistence = self._scales or (self.typical_speed**2 * 2 / self.dimensions, 2.0)
        longest = max(_ROOM * persistence, 4 * interval)
        return {
            "motility_coefficient": Parameter(
                motility / 50, _ROOM * motility, "µm²/min", possible=(0, 1e9), widest=(0, 1e9)
            ),
            "persistence_time": Parameter(
                min(interval, persistence) / 20, longest, "min", possible=(1e-9, 1e9), widest=(1e-9, 1e9)
            ),
        }

    def _rule_for(self, theta: np.ndarray, seeds: np.ndarray) -> Rule:
        rule = super()._rule_for(theta, seeds)
        if self._steers_itself():
            return rule
        step = self._steps(theta, seeds) if self._setup.step is None else rule.step
        # Movies mostly share their interval, and the sums are then needed only once.
        _, first, same = np.unique(self._setup.stage.intervals, return_index=True, return_inverse=True)
        values = {name: column[:, None] for name, column in zip(self.parameters, theta.T, strict=True)}
        motion = Motion(step[:, first], values["persistence_time"], self.dimensions)
        for added in self._parts:
            motion = added.part.moving(motion, values) if hasattr(added.part, "moving") else motion
        sd, usual = (each[:, same] for each in motion.scales(values["motility_coefficient"]))
        rule.numbers[..., 0] = sd
        return rule._replace(step=step, usual_speed=np.ascontiguousarray(usual))

    def _steps(self, theta: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """The minutes of a step, by draw and movie. Rounding their number at random keeps means smooth in `theta`."""
        intervals = self._setup.stage.intervals
        steering = [added for added in self._parts if "steer" in added.part.effects()]
        if not steering:
            return np.tile(intervals, (len(theta), 1))
        times = [name for added in steering for name in getattr(added.part, "_times", ())]
        shortest = self._columns(theta, ["persistence_time", *times]).min(axis=1, keepdims=True)
        count = np.floor(intervals / np.maximum(shortest, 1e-9) + (seeds[:, None] % 1024) / 1024)
        return np.asarray(intervals / np.clip(count, 1, _MOST_STEPS))
