"""What all random walks share: spheres in an imaged volume. A walk adds only a rule for steering them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

import numpy as np

from ..._jit import address_of, is_ours
from ...data.track_batch import TrackBatch
from ...data.tracks import Tracks
from ...data.units import Duration, to_hours
from ..compiled import CompiledModel
from ..parts.assembly import Added
from ..parts.for_walks.candidates import candidates
from ..parts.hooks import WALK_HOOKS
from ..ranges import Range, Ranges
from .contacts import move_crowded_cells
from .imaging import Output, at_frames, show_parts, write_like, write_whole
from .kernel import Pieces, run_walk
from .neighbours import count_neighbours
from .own_rule import Steps, drawn_moves
from .setup import (
    PAPER_DIAMETER,
    PAPER_MARGIN,
    PAPER_TOP_SPEED,
    Setup,
    diameter_with_room,
    in_silico,
    mirroring,
    speed_scales,
    stage_fingerprint,
    with_step,
)
from .steering import Rule, steer_by_given_headings, steer_by_given_turns
from .with_parts import walk_with_parts

_BATCH_BYTES = 12_000_000
_STATISTICS = (
    "robust_speed_quantiles",
    "robust_turn_quantiles",
    "robust_meandering_quantiles",
    "robust_track_speeds",
    "robust_track_turns",
    "robust_turn_by_speed",
    "robust_speed_turn_correlation",
    "robust_displacement_autocorrelation",
    "robust_step_autocorrelation",
    "robust_msd_growth",
    "mean_velocity",
    "convergence",
    "axis_balance",
)


class Walk(CompiledModel):
    """Spheres that walk without overlapping, of which those in an imaged volume are tracked.

    Each step a cell turns and then advances. A move stops at the first contact, and the cell then heads along
    the tangent. A cell that leaves the volume and returns starts a new track.

    With no options these are the T cell movies of Read et al. (2016). For real tracks use `like`. For a walk of
    your own, subclass this with `bounds` and `steer`.

    Parameters
    ----------
    volume : tuple of float
        The imaged x, y and z in µm, or x and y for a 2D walk.
    cells : int
        How many are in view at the start, on average.
    cell_diameter : float, optional
        In µm. With 0, cells pass through each other. By default it is 7, and 0 for `PersistentWalk`.
    frame_interval, duration : time
    step : time, optional
        How often a cell turns and draws a new speed, which by default is once a frame. Give it to film the same
        cells at several frame intervals.
    replicates : int
        The movies in one data set.
    margin : float
        Cells also start in this share of the volume's sides beyond each face, at the same density.
    periodic : bool
        Whether a cell that leaves the margin comes back on the other side, which keeps the density steady.
    top_speed : float
        In µm/min. The inverse walks do not turn at this speed, and the default bounds are in proportion to it.
    bounds : dict, optional
        A (low, high) for any parameter, in place of the default.
    """

    _setup: Setup
    _hooks = WALK_HOOKS
    statistics: Sequence[Any] = _STATISTICS
    #: How many moves make up a `step`.
    steps_a_frame = 1
    _usual_diameter = PAPER_DIAMETER
    #: See `mirroring`.
    _full_length = False

    def __init__(
        self,
        *,
        volume: Sequence[float] = (412, 412, 100),
        cells: int = 100,
        cell_diameter: float | None = None,
        frame_interval: Duration = "30 s",
        duration: Duration = "30 min",
        step: Duration | None = None,
        replicates: int = 10,
        margin: float = PAPER_MARGIN,
        periodic: bool = False,
        top_speed: float = PAPER_TOP_SPEED,
        bounds: Mapping[str, tuple[float, float]] | None = None,
    ) -> None:
        cell_diameter = self._usual_diameter if cell_diameter is None else cell_diameter
        options = {name: value for name, value in locals().items() if name not in ("self", "step", "bounds")}
        self._start(with_step(in_silico(**options), _minutes(step)), bounds)

    @classmethod
    def like(
        cls,
        tracks: Tracks,
        *,
        cell_diameter: float | None = None,
        step: Duration | None = None,
        top_speed: float | None = None,
        bounds: Mapping[str, tuple[float, float]] | None = None,
    ) -> Self:
        """The walk, filmed as the user's own movies were.

        Each movie lends its volume, frame interval, duration and density, and the simulated tracks are cut to
        the lengths and gaps of the real ones. The default bounds follow the speeds and the frame interval.

        Parameters
        ----------
        cell_diameter : float, optional
            By default the walk's usual one, or less if the cells are too crowded for that.
        top_speed : float, optional
            By default the 99.9th percentile of the observed speeds.
        """
        walk = cls.__new__(cls)
        walk._start(cls._setup_like(tracks, cell_diameter, step, top_speed), bounds)
        return walk

    @classmethod
    def _setup_like(cls, tracks: Tracks, diameter: float | None, step: Duration | None, top: float | None) -> Setup:
        typical, fastest = speed_scales(tracks)
        diameter = diameter_with_room(tracks, cls._usual_diameter) if diameter is None else diameter
        return cls._filmed_as(tracks, diameter, typical, fastest if top is None else top, _minutes(step))

    @classmethod
    def _filmed_as(cls, tracks: Tracks, diameter: float, typical: float, top: float, step: float | None) -> Setup:
        return with_step(mirroring(tracks, diameter, typical, top, full_length=cls._full_length), step)

    def _start(self, setup: Setup, given: Mapping[str, Range] | None) -> None:
        self.__dict__["_setup"] = setup
        self._set_bounds(self.default_bounds(), given or {})
        if not is_ours(type(self).default_bounds):
            self.__dict__["_chosen"] = frozenset(self.parameters)
        self.require_possible(np.array(list(self.bounds.values()), float).T)

    def for_data(self, tracks: Tracks) -> Self:
        """The same cells, with their `cell_diameter`, `step`, `top_speed` and bounds, filmed as other tracks were."""
        cells = self._setup.cell_diameter, self.typical_speed, self.top_speed, self._setup.step
        return self._changed(_setup=self._filmed_as(tracks, *cells))

    def parts_to_try(self, data: Tracks) -> Sequence[Any]:
        """The built-in parts that such tracks could need, other than those whose parameters the walk has."""
        return [part for part in candidates(data) if set(self.parameters).isdisjoint(part.parameters_for(self))]

    def _with(self, added: Added) -> Self:
        """Parts act in the order in which they were added, but for built-in ones that must come early or late."""
        walk = super()._with(added)
        return walk._changed(_parts=tuple(sorted(walk._parts, key=lambda each: getattr(each.part, "_turn", 0))))

    @classmethod
    def _restored(cls, settings: Mapping[str, Any], data: Any) -> Self:
        if "cell_diameter" in settings:
            walk = cls.__new__(cls)
            setup = cls._filmed_as(
                data, settings["cell_diameter"], settings["typical_speed"], settings["top_speed"], settings.get("step")
            )
            walk.__dict__.update(
                _setup=setup, bounds=Ranges(settings["bounds"]), _chosen=frozenset(settings["chosen bounds"])
            )
            return walk
        # Format 1 did not record the diameter. It was the default if that gives the very movies that were recorded.
        walk = cls.like(data, top_speed=settings["top_speed"], bounds=settings["bounds"])
        if walk.settings()["movies"] != settings["movies"]:
            raise ValueError(
                f"This result does not record the cell_diameter of its {cls.__name__}. Pass its model as model=."
            )
        return walk

    def _kernel_parameters(self) -> Collection[str]:
        return self.parameters

    def _widest(self, name: str) -> Range:
        return self.bounds[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "_setup" or hasattr(type(self), name):
            raise AttributeError(f"A model cannot be changed. Make a new one to set {name}.")
        super().__setattr__(name, value)

    def default_bounds(self) -> Mapping[str, tuple[float, float]]:
        """The class's `bounds`. Override this to scale them by `typical_speed` or `frame_interval`."""
        declared = type(self).bounds
        return declared if isinstance(declared, Mapping) else self.bounds

    def steer(self, parameters: Mapping[str, float], steps: Steps, generator: np.random.Generator) -> Mapping[str, Any]:
        """What the cells of one movie would do if nothing were in their way.

        Returns
        -------
        dict
            "speed" in µm/min, and either "turn" in °/min or "heading". Speed and turn must broadcast to
            `steps.shape`. A turn is made in a random plane, or in 2D to a random side. Headings have a last
            axis of x, y and, in 3D, z. Their length does not matter, and 0 keeps the cell's last heading.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a steer method.")

    @property
    def typical_speed(self) -> float:
        """The root mean square speed of the mirrored tracks, or else 0.3 of `top_speed`, in µm/min."""
        return self._setup.typical_speed

    @property
    def top_speed(self) -> float:
        return self._setup.top_speed

    @property
    def frame_interval(self) -> float:
        """The shortest of the movies' intervals, in minutes."""
        return float(self._setup.stage.intervals.min())

    @property
    def step(self) -> float:
        """The minutes for which a cell keeps its speed and heading. By default it is `frame_interval`."""
        return self._setup.step or self.frame_interval

    @property
    def dimensions(self) -> int:
        return 2 if self._setup.stage.flat else 3

    @property
    def largest_batch(self) -> int:
        """How many draws `simulate_batch` can be given while its arrays stay small."""
        return max(1, _BATCH_BYTES // (20 * int(self._setup.stage.cells @ self._setup.stage.frames)))

    def design(self) -> dict[str, Any]:
        return dict(self._setup.design)

    def settings(self) -> dict[str, Any]:
        stage = self._setup.stage
        sizes = {"cells": stage.cells.tolist(), "frames": stage.frames.tolist(), "movies": stage_fingerprint(stage)}
        speeds = {"top_speed": self.top_speed, "typical_speed": self.typical_speed}
        return {**super().settings(), **sizes, **speeds, **self._cells()}

    def assumptions(self) -> dict[str, Any]:
        speed = {"top_speed": self.top_speed} if self._reads_top_speed() else {}
        return {**super().assumptions(), **self._cells(), **speed}

    def _cells(self) -> dict[str, float]:
        return {"cell_diameter": self._setup.cell_diameter, **({"step": self.step} if self._setup.step else {})}

    def _reads_top_speed(self) -> bool:
        """A user's `steer` may."""
        return True

    def simulate(self, parameters: Mapping[str, float], *, seed: int | None = None, progress: bool = True) -> Tracks:
        """One set of movies."""
        (movies,) = self._one_batch(parameters, seed, progress).replicates()
        exact = (movie._replace(time=movie.frame * movie.frame_interval) for movie in movies)
        return Tracks(tuple(exact), self._setup.names, self._setup.stage.least_net)

    def simulate_batch(self, theta: np.ndarray, seeds: np.ndarray) -> TrackBatch:
        """One set of movies for each row of parameters and each random 64-bit seed."""
        theta, seeds = self.checked_batch(theta, seeds)
        stage, origins, rule = self._setup.stage, self._setup.origins, self._rule_for(theta, seeds)
        mirrored = len(stage.pattern_offsets) > 0
        points = len(theta) * (len(stage.pattern_offsets) if mirrored else int(stage.cells @ stage.frames))
        tracks = len(theta) * len(stage.pattern_starts) if mirrored else points
        position, frame, time = np.empty((3, points), "f4"), np.empty(points, "i4"), np.empty(points, "f4")
        out = Output(position, frame, time, np.empty((tracks, 2), np.int64), np.zeros(2, np.int64))
        movie_tracks = np.empty(len(theta) * len(stage.cells) + 1, np.int64)
        steers, records = self._calls("steer"), self._calls("record_points")
        needed = {
            move_crowded_cells: stage.contact > 0,
            walk_with_parts: len(steers.address) > 0,
            count_neighbours: steers.reach.any(),
            at_frames: (rule.step != stage.intervals).any(),
            show_parts: len(records.address) > 0,
            write_like if mirrored else write_whole: True,
        }
        pieces = Pieces(*(np.uintp(address_of(function) if used else 0) for function, used in needed.items()))
        with self._naming_parts():
            run_walk(stage, origins, rule, pieces, steers, records, self._values(theta), seeds, out, movie_tracks)
        spans = out.spans[: out.filled[1]]
        return TrackBatch(position, frame, time, spans, movie_tracks, stage.intervals, origins, self.dimensions)

    def _rule_for(self, theta: np.ndarray, seeds: np.ndarray) -> Rule:
        """Draw every move with `steer`, for the kernel to carry out."""
        draws = [dict(zip(self.parameters, row, strict=True)) for row in theta.tolist()]
        moves, relative = drawn_moves(self.steer, type(self).__name__, self._setup, self.steps_a_frame, draws, seeds)
        function = steer_by_given_turns if relative else steer_by_given_headings
        return self._rule_with(function, relative, np.empty((len(theta), 0)))._replace(given=moves)

    def _rule_with(self, function: Any, relative: bool, numbers: np.ndarray) -> Rule:
        """A rule whose `numbers`, a row for each draw, hold in every movie."""
        intervals = self._setup.stage.intervals
        step = np.full((len(numbers), len(intervals)), self._setup.step or intervals)
        by_movie = np.repeat(numbers[:, None].astype("f4"), len(intervals), axis=1)
        usual = np.full(step.shape, self.typical_speed)
        address = np.uintp(address_of(function))
        return Rule(address, relative, self.steps_a_frame, step, usual, by_movie, np.empty(0, "f4"))

    def __repr__(self) -> str:
        stage = self._setup.stage
        return (
            f"<{self.model_name()}: {len(stage.cells)} movies in {self.dimensions}D, up to "
            f"{stage.cells.max()} cells and {stage.frames.max()} frames>"
        )


def _minutes(step: Duration | None) -> float | None:
    return None if step is None else to_hours(step, "step") * 60
