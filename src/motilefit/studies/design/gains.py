"""What every set of one design's statistics gains, on data sets that are simulated at known parameters."""

import functools
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from ...inference.information import PriorScale
from ...inference.simulator import Simulator
from ...running.job import Task
from ...running.seeds import Streams
from ...running.threads import count_workers
from .set_gains import SetGains

_CLOSE_DRAWS = 12  # of a table around the truth, for each draw that a posterior keeps
_DENSER = 4  # how many times denser than the table over the prior the first of those is
_MOST_HALVINGS = 5
#: In widths of a posterior, exp(−gain), which are 4.1 SD if it is normal. It allows for the data sets' own scatter.
_REACH = 1.4


class Design(NamedTuple):
    simulator: Simulator
    sets: np.ndarray  # a row of flags for each set, with one for each statistic
    tracked: np.ndarray  # which statistics need tracks
    truths: np.ndarray  # the parameters of the data sets


def gains_of_sets(
    design: Design, draws: int, keep: int, adjustment: str | None, streams: Streams, bar: tqdm
) -> np.ndarray:
    """By (data set, set of statistics, joint and then each parameter).

    A table over the whole prior cannot resolve a very narrow posterior, and would understate the best designs most.
    So sets that give one are scored again on tables in ever smaller boxes around the truth. A box that holds the
    posterior does not change it.
    """
    simulator, job, truths = design.simulator, design.simulator.job, design.truths
    threads, parameters = simulator.threads, truths.shape[1]
    scale = PriorScale(simulator.prior)
    data = simulator.run(truths, streams.child("data").seeds(len(truths)), workers=threads)

    def score(theta: np.ndarray, own: Streams, rows: np.ndarray, sets: np.ndarray) -> np.ndarray:
        values = simulator.run(theta, own.seeds(len(theta)), workers=threads, bar=bar)
        gains_of = SetGains(scale, theta, values, data[rows], simulator.layout.sizes)
        label = (job.number(), own, theta, rows, truths, keep, adjustment)
        task = Task(functools.partial(_of_sets, gains_of, keep, adjustment), label, len(rows) * (1 + parameters))
        gains = job.run(task, sets, threads=count_workers(job.threads))
        return gains.reshape(len(sets), len(rows), -1).swapaxes(0, 1)

    theta = simulator.prior.sample(draws, streams.child("table").generator())
    gains = score(theta, streams.child("table"), np.arange(len(truths)), design.sets)
    size = _CLOSE_DRAWS * keep
    if adjustment != "bounded" or size > _DENSER * draws:
        return gains
    for number, truth in enumerate(np.unique(truths, axis=0)):
        rows = np.flatnonzero((truths == truth).all(axis=1))
        for halvings in range(_MOST_HALVINGS):
            reach = (size / draws / _DENSER) ** (1 / parameters) / 2 ** (halvings + 1)
            narrow = np.flatnonzero(_REACH * np.exp(-gains[rows, :, 1:].mean(axis=0)).max(axis=1) < reach)
            if not len(narrow):
                break
            own = streams.child("close", number, halvings)
            near = simulator.prior.within(_box(theta, truth, reach))
            bar.total += size
            gains[np.ix_(rows, narrow)] = score(near.sample(size, own.generator()), own, rows, design.sets[narrow])
    return gains


def _box(theta: np.ndarray, truth: np.ndarray, reach: float) -> np.ndarray:
    """The box that holds the share `reach` of the prior's draws `theta` on either side of the truth, by parameter."""
    ends = (theta < truth).mean(axis=0)[:, None] + [-reach, reach]
    box = np.array([np.quantile(values, pair.clip(0, 1)) for values, pair in zip(theta.T, ends, strict=True)])
    return np.where((ends > 0) & (ends < 1), box, [-np.inf, np.inf])


def _of_sets(gains_of: SetGains, keep: int, adjustment: str | None, sets: np.ndarray) -> np.ndarray:
    return np.array([gains_of(members, keep, adjustment).ravel() for members in sets])
