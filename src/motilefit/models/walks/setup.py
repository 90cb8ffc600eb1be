"""The two ways to lay out a walk's movies: from options, or after real tracks."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._checks import number_from_zero, positive_number, whole_number
from ...data.assay import fingerprint
from ...data.assay_batch import offsets
from ...data.motion.jumps import find_jumps
from ...data.motion.steps import Steps
from ...data.movie import Movie
from ...data.tracks import Tracks
from ...data.units import Duration, to_hours
from ...running.memory import require_memory
from .faces import open_axes, pinned_share
from .stage import Stage

PAPER_MARGIN, PAPER_TOP_SPEED = 0.1, 25.0
PAPER_TYPICAL_SPEED, PAPER_DIAMETER = 7.5, 7.0
MOST_POINTS = 100_000_000  # cells × frames, over the movies of one data set
#: The share of the space that cells may fill. Placing them one by one jams at 0.55 in 2D and 0.38 in 3D.
_FULLEST = {2: 0.5, 3: 0.33}
_BYTES_A_POINT = 40  # at the peak of simulating and measuring one data set
_BYTES_A_STEP = 32
_COLUMNS_A_CELL = 6
_FEWEST_IN_VIEW = 8
_LOCALISATION_ERRORS = 20  # µm, by which recorded points may lie beyond the imaged volume


class Setup(NamedTuple):
    stage: Stage
    origins: np.ndarray
    names: tuple[str, ...]
    typical_speed: float  # sets the scale of the default bounds
    top_speed: float
    cell_diameter: float
    design: dict[str, Any]
    step: float | None = None  # minutes, if the cells do not step once a frame


class _Scene(NamedTuple):
    origin: np.ndarray
    size: np.ndarray
    in_view: float
    frames: int
    interval: float
    patterns: Sequence[np.ndarray] = ()


def in_silico(
    *,
    volume: Sequence[float],
    cells: int,
    cell_diameter: float,
    frame_interval: Duration,
    duration: Duration,
    replicates: int,
    margin: float,
    periodic: bool,
    top_speed: float,
) -> Setup:
    """Check the options of `Walk`, which explains them."""
    if np.shape(volume) not in ((2,), (3,)):
        raise ValueError(f"volume is {volume!r}, but it must be two or three lengths in µm.")
    size = np.array([positive_number(side, "Each side of volume") for side in volume])
    interval = to_hours(frame_interval, "frame_interval") * 60
    frames = math.floor(to_hours(duration, "duration") * 60 / interval + 1e-9) + 1
    if frames < 2:
        raise ValueError(f"duration={duration!r} is shorter than frame_interval={frame_interval!r}.")
    scene = _Scene(np.zeros(len(size)), size, whole_number(cells, "cells"), frames, interval)
    scenes, top = [scene] * whole_number(replicates, "replicates"), positive_number(top_speed, "top_speed")
    stage = _stage(scenes, cell_diameter, number_from_zero(margin, "margin"), periodic=periodic, least_net=0.0)
    design = {
        "number of movies": len(scenes),
        "dimensions": len(size),
        "frame intervals (min)": [round(interval, 6)] * len(scenes),
        "min_displacement": 0.0,
        "cells at the start": _about(cells * len(scenes)),
        "frames": {"from": frames // 2, "to": frames + 1},
        **{f"extent along {axis} (µm)": _extent(side, cells) for axis, side in zip("xyz", size, strict=False)},
    }
    names = tuple(f"replicate {number + 1}" for number in range(len(scenes)))
    typical = PAPER_TYPICAL_SPEED * top / PAPER_TOP_SPEED
    return Setup(stage, np.zeros((len(scenes), 3)), names, typical, top, float(cell_diameter), design)


def speed_scales(tracks: Tracks) -> tuple[float, float]:
    """The root mean square speed and the 99.9th percentile, in µm/min."""
    speeds = np.concatenate([_speeds(movie) for movie in _movies_of(tracks)])
    if not len(speeds) or speeds.max() <= 1e-6:
        raise ValueError(
            "No cell in these tracks moves from one frame to the next, so there is nothing for a walk to fit. "
            "Check the columns that were read as the track and the position."
        )
    # A few tracking errors must not set the scale. In a small data set even one would reach the 99.9th percentile.
    moving = speeds[speeds > 1e-6]
    fastest = float(np.quantile(moving[moving <= 3 * np.quantile(moving, 0.99, method="lower")], 0.999))
    return float(np.sqrt(np.mean(np.minimum(speeds, fastest) ** 2))), fastest


def mirroring(
    tracks: Tracks, cell_diameter: float, typical_speed: float, top_speed: float, *, full_length: bool = False
) -> Setup:
    """Film cells of this size and these speeds as `tracks` were filmed.

    With `full_length` every track is as long as its real one, cells are lost only at those faces at which real ones
    were, and a stack is deepened to hold the cells that were recorded in its first or last slice.
    """
    diameter = number_from_zero(cell_diameter, "cell_diameter")
    scenes = [_scene_of(movie, diameter, filtered=tracks.min_displacement > 0) for movie in _movies_of(tracks)]
    unbounded = open_axes(tracks.movies) & full_length
    if full_length and (pinned := pinned_share(tracks.movies)):
        scenes = [_deepened(scene, 1 / (1 - min(pinned, 0.6))) for scene in scenes]
    margins = PAPER_MARGIN * ~unbounded[: tracks.dimensions]
    stage = _stage(scenes, diameter, margins, periodic=True, least_net=float(tracks.min_displacement))
    stage = stage._replace(open_axes=unbounded, full_length=full_length)
    origins = np.array([np.pad(scene.origin, (0, 3 - tracks.dimensions)) for scene in scenes])
    design = tracks.design() | {name: _about(tracks.sizes()[name]) for name in ("tracks", "points")}
    design["points"]["from"] //= 4  # simulated tracks fall short if their cells leave the volume too fast
    return Setup(stage, origins, tracks.names, typical_speed, positive_number(top_speed, "top_speed"), diameter, design)


def diameter_with_room(tracks: Tracks, diameter: float) -> float:
    """This diameter or, if the cells of some movie are too crowded for it, one at which they can still move."""
    scenes = [_scene_of(movie, diameter, filtered=False) for movie in _movies_of(tracks)]
    filled = max(scene.in_view / scene.size.prod() for scene in scenes) * _cell_size(diameter, tracks.dimensions)
    excess = filled / _FULLEST[tracks.dimensions]
    return (
        diameter if excess <= 1 else diameter_with_room(tracks, diameter / (1.25 * excess) ** (1 / tracks.dimensions))
    )


def with_step(setup: Setup, step: float | None) -> Setup:
    """The same movies, of cells that take a step every `step` minutes."""
    if step is not None:
        stage = setup.stage
        positions = stage.cells @ (stage.frames * stage.intervals) / step
        if positions > MOST_POINTS:
            raise ValueError(
                f"With a step of {step:g} min these movies need {positions:,.0f} simulated positions, and the limit "
                f"is {MOST_POINTS:,}. Give a longer step."
            )
        require_memory(_BYTES_A_STEP * positions, f"Movies with a step of {step:g} min", "Give a longer step.")
    return setup._replace(step=step)


def _deepened(scene: _Scene, factor: float) -> _Scene:
    size = scene.size * (1, 1, factor)
    return scene._replace(origin=scene.origin - (size - scene.size) / 2, size=size)


def _movies_of(tracks: Any) -> tuple[Movie, ...]:
    if not isinstance(tracks, Tracks):
        raise TypeError(f"A walk mirrors Tracks from read_tracks, but got {type(tracks).__name__}.")
    return tracks.movies


def _about(count: int) -> dict[str, int]:
    slack = 0.25 * count + 3 * math.sqrt(count)
    return {"from": max(0, math.floor(count - slack)), "to": math.ceil(count + slack)}


def _extent(side: float, cells: int) -> dict[str, int]:
    """How much of a side the tracks span. n cells span less than a share q of it with a chance under n qⁿ⁻¹."""
    fewest = _about(cells)["from"]
    share = (1e-7 / fewest) ** (1 / (fewest - 1)) if fewest > 1 else 0.0
    return {"from": math.floor(0.8 * share * side), "to": math.ceil(1.25 * side + _LOCALISATION_ERRORS)}


def stage_fingerprint(stage: Stage) -> str:
    """Results hold this, so the fields that only `full_length` sets count only with it."""
    return fingerprint([np.ravel(part) for part in (stage if stage.full_length else stage[:-2])])


def _wrong_links(movie: Movie) -> np.ndarray:
    """The points that a tracker left for the wrong cell: by a jump of over twice the other steps' 99th percentile."""
    steps, jumps = Steps.of(movie), find_jumps(movie)
    if not jumps.any():
        return np.empty(0, int)
    return steps.point[jumps & (steps.speed > 2 * np.quantile(steps.speed[~jumps & (steps.speed > 0)], 0.99))]


def _speeds(movie: Movie) -> np.ndarray:
    steps = (np.diff(movie.track) == 0) & (np.diff(movie.frame) == 1)
    steps[_wrong_links(movie)] = False
    return np.linalg.norm(np.diff(movie.position, axis=0)[steps], axis=1) / movie.frame_interval


def _corners(movie: Movie, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the box around each track or, if it has wrong links, around its longest piece between them."""
    pieces = np.union1d(starts, _wrong_links(movie) + 1)
    by_length = np.lexsort((-np.diff(pieces, append=len(movie.track)), movie.track[pieces]))
    longest = by_length[np.searchsorted(pieces, starts)]
    return np.minimum.reduceat(movie.position, pieces)[longest], np.maximum.reduceat(movie.position, pieces)[longest]


def _scene_of(movie: Movie, diameter: float, *, filtered: bool) -> _Scene:
    dimensions = movie.position.shape[1]
    if not len(movie.track):
        return _Scene(np.zeros(dimensions), np.full(dimensions, 100 + 10 * diameter), 1, 2, movie.frame_interval)
    starts = np.flatnonzero(np.diff(movie.track, prepend=-1))
    low, high = _corners(movie, starts)
    # Few tracks do not reach the edges of the volume that was imaged, so it is taken to be larger than theirs.
    pad = 3 * (np.linalg.norm(high - low, axis=1).max() + diameter) / len(starts) ** 2 + 1e-3
    size = high.max(axis=0) - low.min(axis=0) + 2 * pad
    patterns = sorted((frames - frames[0] for frames in np.split(movie.frame, starts[1:])), key=lambda p: -p[-1])
    frames = int(np.ptp(movie.frame)) + 1
    seen = sum(pattern[-1] + 1 for pattern in patterns) / frames
    fullest = np.unique(movie.frame, return_counts=True)[1].max()
    # Trackers and filters drop cells that were there, and cutting tracks to pattern wastes some of their length.
    wanted = max(seen * (4 if filtered else 1.25), fullest, _FEWEST_IN_VIEW)
    room = 0.8 * _FULLEST[dimensions] * size.prod() / max(_cell_size(diameter, dimensions), 1e-30)
    return _Scene(
        low.min(axis=0) - pad, size, max(seen, min(wanted, room)), max(frames, 2), movie.frame_interval, patterns
    )


def _cell_size(diameter: float, dimensions: int) -> float:
    return math.pi / 4 * diameter**2 if dimensions == 2 else math.pi / 6 * diameter**3


def _stage(scenes: Sequence[_Scene], cell_diameter: float, margin: Any, *, periodic: bool, least_net: float) -> Stage:
    diameter, size = number_from_zero(cell_diameter, "cell_diameter"), np.array([scene.size for scene in scenes])
    dimensions = size.shape[1]
    density = np.array([scene.in_view for scene in scenes]) / size.prod(axis=1)
    if (filled := density.max() * _cell_size(diameter, dimensions)) > _FULLEST[dimensions]:
        raise ValueError(
            f"Cells of cell_diameter={diameter:g} µm would fill {filled:.0%} of the space, and they can be placed "
            f"only up to {_FULLEST[dimensions]:.0%}. Give a smaller cell_diameter, or 0 for cells that never collide."
        )
    margins = np.maximum(margin * size, (4 * diameter - size) / 2)  # the search for contacts needs this much space
    sides = size + 2 * margins
    cells = np.maximum(np.rint(density * sides.prod(axis=1)), 1)
    frames = np.array([scene.frames for scene in scenes])
    if cells @ frames > MOST_POINTS:
        raise ValueError(
            f"These movies need {cells @ frames:,.0f} simulated positions, and the limit is {MOST_POINTS:,}. The "
            f"longest has {frames.max():,} frames. Look for a stray time and check the frame interval, or use fewer."
        )
    what = f"Movies with {cells @ frames:,.0f} simulated positions"
    require_memory(_BYTES_A_POINT * (cells @ frames), what, "Check the frame interval, or use fewer movies.")
    # Cells stop a hair apart, so that rounding to float32 cannot make them overlap.
    contact = diameter * (1 + 1e-4) + 2e-6 * sides.max() if diameter else 0.0
    width = np.maximum(np.sqrt(sides[:, :2].prod(axis=1) / (_COLUMNS_A_CELL * cells)), 1.5 * contact)
    if dimensions == 2:
        sides, margins = np.column_stack([sides, sides.max(axis=1)]), np.pad(margins, ((0, 0), (0, 1)))
    patterns = [pattern for scene in scenes for pattern in scene.patterns]
    return Stage(
        sides=sides.astype(np.float32),
        margins=margins.astype(np.float32),
        bins=np.maximum(sides[:, :2] // width[:, None], 2).astype(np.int64),
        cells=cells.astype(np.int64),
        frames=frames.astype(np.int64),
        intervals=np.array([scene.interval for scene in scenes], float),
        contact=float(contact),
        periodic=bool(periodic),
        flat=dimensions == 2,
        movie_patterns=offsets([len(scene.patterns) for scene in scenes]),
        pattern_starts=offsets([len(pattern) for pattern in patterns]),
        pattern_offsets=np.concatenate([[], *patterns]).astype(np.int32),
        least_net=least_net,
        open_axes=np.zeros(3, bool),
        full_length=False,
    )
