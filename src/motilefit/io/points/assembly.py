"""Make a `Movie` of one movie's points."""

import numpy as np

from ...data.account import duration
from ...data.labels.numbering import Numbering, renumber
from ...data.movie import Movie
from .clock import frames_from_times, short_step, some_steps, usual_interval
from .ordering import in_order
from .rows import Points
from .scale import Scale

_MOST_FRAMES = 2**31 - 1


def assemble(points: Points, scale: Scale, axes: str) -> tuple[Movie, Numbering]:
    """The points must have passed `Scale.require`."""
    if "frame" in points.rows:
        require_whole_frames(points)
    points = in_order(points, "frame" if "frame" in points.rows else "time")
    codes = points.rows["track"].array.codes
    present, track = renumber(codes)
    linked = codes[1:] == codes[:-1]
    if not linked.any():
        raise no_steps(points)
    frame, time, interval, numbering = _clock(points, scale, linked)
    if frame.max() > _MOST_FRAMES:
        raise ValueError(f"{points.place(int(frame.argmax()))} is {frame.max():,} frames after the first. Correct it.")
    position = np.empty((len(track), len(axes)))
    for index, axis in enumerate(axes):
        np.multiply(points.rows[axis].to_numpy(), scale.microns(points, axis), out=position[:, index])
    ids = points.rows["track"].cat.categories[present].to_numpy()
    return Movie(track, frame, time, position, float(interval)), numbering._replace(ids=ids)


def require_whole_frames(points: Points) -> None:
    frames = points.rows["frame"].to_numpy()
    if (broken := (frames != np.rint(frames)) | (abs(frames) > 2**53)).any():
        raise ValueError(
            f"{points.place(int(broken.argmax()))}: {points.label('frame')} is {frames[broken][0]:g}, so it does not "
            'count frames. If it is a time, name it with columns={"time": ...} and give time_unit.'
        )


def no_steps(points: Points) -> ValueError:
    movie = f" of {points.rows['movie'].iloc[0]}" if "movie" in points.rows and len(points.rows) else ""
    return ValueError(
        f"{points.table.name}: no track{movie} has two points, with {points.label('track')} as the track. If another "
        'column holds it, name that with columns={"track": ...}.'
    )


def _clock(points: Points, scale: Scale, linked: np.ndarray) -> tuple[np.ndarray, np.ndarray, float, Numbering]:
    """Each point's frame and minutes, the minutes between frames, and the file's numbering of frames."""
    unit, given = scale.minutes(points), scale.frame_interval
    numbering = Numbering(np.empty(0))
    if "frame" in points.rows:
        frame, numbering = _counted(points, "frame")
        if given is not None:
            _note_other_interval(points, linked, unit, given)
            return frame, frame * (given * numbering.stride), given * numbering.stride, numbering
    time = points.rows["time"].to_numpy()
    time = time - time.min()
    time *= unit or 1
    if "frame" in points.rows:
        interval = require_clocks_agree(points, frame, time, linked)
        if _in_step(frame, time, linked, interval):
            return frame, time, interval, numbering
    elapsed, some = np.diff(time), some_steps(linked)
    interval = usual_interval(elapsed[some])
    if given is not None and unit is None:
        if interval != 1 or (time % 1).any():
            raise ValueError(
                f"{points.table.name}: {points.label('time')} rises by {interval:g} a step, so it may not count "
                'frames. Give time_unit if it is a time, or name it with columns={"frame": ...} if it does count them.'
            )
        frame, numbering = _counted(points, "time")
        return frame, frame * given, given, numbering
    _require_one_rate(points, elapsed, linked, short_step(elapsed[some]))
    frame = frames_from_times(time, linked, interval)
    if given is None:
        return frame, time, interval, Numbering(numbering.ids)
    _note_if_replaced(points, interval, given)
    return frame, frame * given, given, Numbering(numbering.ids)


def require_clocks_agree(points: Points, frame: np.ndarray, time: np.ndarray, linked: np.ndarray) -> float:
    """The time between frames, for points in order whose frames and times tell the same story in each track."""
    elapsed, advance = np.diff(time), np.diff(frame)
    remedy = 'Correct it, or give frame_interval to go by the frames, or columns={"frame": None} to go by the times.'
    frames, times = points.label("frame"), points.label("time")
    if (stalled := linked & (elapsed <= 0)).any():
        raise ValueError(
            f"{points.place(int(stalled.argmax()) + 1)}: {frames} advances, but {times} does not. {remedy}"
        )
    each, some = elapsed / np.maximum(advance, 1), some_steps(linked)
    interval = float(np.median(each[some]))
    _require_one_rate(points, each, linked, short_step(each[some]))
    # A clock may jitter by up to half a frame, and drift a little further over a long gap.
    odd = np.flatnonzero(linked & ((each < 0.9 * interval) | (each > 1.1 * interval) | (advance < 1)))
    odd = odd[abs(elapsed[odd] / interval - advance[odd]) > 0.5 + 0.1 * advance[odd]]
    if len(odd):
        raise ValueError(
            f"{points.place(int(odd[0]) + 1)}: {times} contradicts {frames}. Since the track's previous point the "
            f"frame has risen by {advance[odd[0]]:g}, but the time by {duration(elapsed[odd[0]])}, where a frame "
            f"usually takes {duration(interval)}. {remedy}"
        )
    return interval


def _note_other_interval(points: Points, linked: np.ndarray, unit: float | None, given: float) -> None:
    """Say so if the first steps show that `frame_interval` overrides another interval in the file."""
    if unit is None or not len(first := np.flatnonzero(linked[:1000])):
        return
    elapsed, advance = (np.diff(points.rows[role].to_numpy()[:1001])[first] for role in ("time", "frame"))
    _note_if_replaced(points, unit * float(np.median(elapsed / advance)), given)


def _note_if_replaced(points: Points, stated: float, given: float) -> None:
    if not np.isclose(given, stated, rtol=0.01):
        points.notes.append(f"frame_interval replaced the file's {duration(stated)} between frames")


def _counted(points: Points, role: str) -> tuple[np.ndarray, Numbering]:
    """Frames from 0. If only every nth was tracked, those are the frames, or else every step would be a gap."""
    frame = points.rows[role].to_numpy().astype(np.int64)
    first = int(frame.min())
    frame -= first
    stride = 1 if (frame == 1).any() else int(np.gcd.reduce(frame))
    if stride > 1:
        points.notes.append(f"only one frame in {stride} has points, so the interval is {stride} of the file's frames")
        frame //= stride
    return frame, Numbering(np.empty(0), first, stride)


def _in_step(frame: np.ndarray, time: np.ndarray, linked: np.ndarray, interval: float) -> bool:
    """Whether the frames are the movie's, and do not start again with each track."""
    starts = np.flatnonzero(np.r_[True, ~linked])
    order = starts[np.lexsort((-time[starts], frame[starts]))]
    return bool((np.diff(time[order]) > -0.99 * interval).all())


def _require_one_rate(points: Points, elapsed: np.ndarray, linked: np.ndarray, interval: float) -> None:
    """Pooled with a faster movie, a slower one would seem to be all gaps, and be left out of every speed."""
    if not (linked & (elapsed > 1.3 * interval)).any():
        return
    starts = np.flatnonzero(np.r_[True, ~linked])
    steps = np.diff(starts, append=len(linked) + 1) - 1
    shortest = np.minimum.reduceat(np.r_[np.where(linked, elapsed, np.inf), np.inf], starts)
    slower = (steps >= 5) & (shortest > 1.3 * interval)
    # A track or two may be seen in every other frame by chance, but not at a rate that is out of step.
    out_of_step = abs((shortest[slower] / interval + 0.5) % 1 - 0.5) > 0.3
    if steps[slower].sum() > 0.05 * steps.sum() and (slower.sum() > 2 or out_of_step.any()):
        first = starts[slower.argmax()]
        raise ValueError(
            f"{points.place(first)}: the points of track {points.rows['track'].iloc[first]} are "
            f"{duration(shortest[slower][0])} apart, but others are {duration(interval)} apart. If the table pools "
            'movies, add a column that names each, or name it with columns={"movie": ...}.'
        )
