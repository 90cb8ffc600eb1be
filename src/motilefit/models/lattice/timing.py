"""The lattice's time step, which must suit both the camera and the fastest cells of the prior."""

import math

import numpy as np

from ...data.assay_batch import Schedule

PAPER_STEP, PAPER_P_MOVE, PAPER_P_DIVIDE = 1 / 24, 0.99, 0.01
LEAST_TOP_DIFFUSIVITY = 2000.0
MOST_STEPS = 10_000_000


def longest_step(spacing: float) -> float:
    """The longest step, in hours, at which the default prior reaches `LEAST_TOP_DIFFUSIVITY`."""
    return min(PAPER_STEP, PAPER_P_MOVE * spacing**2 / (4 * LEAST_TOP_DIFFUSIVITY))


def default_tops(spacing: float, step: float) -> tuple[float, float]:
    """The largest `p_move` and `p_divide`. A step that is short only to suit the camera leaves the rates alone."""
    return PAPER_P_MOVE * step / longest_step(spacing), PAPER_P_DIVIDE * step / PAPER_STEP


def step_for(schedule: Schedule, longest: float) -> float:
    """A step that divides the usual frame interval, and rounds no image's time by more than 0.5%."""
    interval = min(times[1] - times[0] for times in schedule.image_times)
    longest = min(longest, interval / 100)
    interval = _frame_interval(schedule) or interval
    return float(interval / math.ceil(interval / longest - 1e-9))


def suits(step: float, schedule: Schedule, *, tracks: bool) -> bool:
    """Whether the images, and if asked the frames of the tracks, are whole numbers of steps apart."""
    hours = np.append(image_delays(schedule), _frame_interval(schedule) if tracks else 0.0)
    return not _between_steps(hours, step).any()


def image_delays(schedule: Schedule) -> np.ndarray:
    """The hours from a well's first image to each later one."""
    return np.concatenate([times[1:] - times[0] for times in schedule.image_times])


def span(schedule: Schedule) -> float:
    return float(np.ptp(np.concatenate([*schedule.image_times, schedule.point_time])))


def require_whole_steps(hours: np.ndarray, step: float, name: str) -> None:
    if (off := _between_steps(hours, step)).any():
        raise ValueError(
            f"{name}, {hours[off][0] * 60:g} min, is not within 1% of a whole number of {step * 60:g} min "
            "steps. Give a step that divides it."
        )


def require_few_steps(hours: float, step: float) -> None:
    if hours / step > MOST_STEPS:
        raise ValueError(
            f"{hours:g} h in steps of {step * 3600:.3g} s is more than {MOST_STEPS:,} steps. Look for a stray "
            "time, and check the units of the times and of cell_diameter."
        )


def _between_steps(hours: np.ndarray, step: float) -> np.ndarray:
    return np.asarray(abs(np.rint(hours / step) * step - hours) > 0.01 * hours)


def _frame_interval(schedule: Schedule) -> float:
    """The usual hours between the points of a track, or 0 if there are none."""
    frames = np.diff(schedule.point_time)[np.diff(schedule.point_track) == 0]
    return float(np.median(frames)) if len(frames) else 0.0
