"""Which experiment, and which of its statistics, will say most about the parameters (Parker et al. 2018)."""

import itertools
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..._checks import positive_number, whole_number
from ...inference.estimator.adjustment import require_method
from ...inference.prior import prior_of
from ...inference.runner import Runner
from ...inference.simulator import Simulator
from ...models.base import as_row
from ...models.defaults import statistics_to_rank
from ...models.interface import ModelInterface
from ...results.labels import ModelCard, provenance
from ...running.job import Job, Workers
from ...running.progress import progress_bar
from ...running.seeds import Streams
from ...running.storage import PathLike, stamp
from ...stats import PARKER_2018
from ...stats.of_assays.tracking import has_tracks, measurable, needs_tracks
from ...stats.selection import select
from .gains import Design, gains_of_sets

_FEWEST_KEPT = 50
_MOST_SETS = 100_000
_COPIES = 5  # of a table, while its sets of statistics are scored


def compare_designs(
    designs: Mapping[str, Any],
    *,
    statistics: Any = None,
    truth: Mapping[str, float] | None = None,
    prior: Any = None,
    draws: int = 20_000,
    data_sets: int = 10,
    largest_set: int = 3,
    accept: float | None = None,
    adjustment: str | None = "bounded",
    seed: int | None = None,
    workers: Workers = None,
    checkpoint: PathLike | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """The expected information gain of each design, with every single statistic, pair and triple.

    Parameters
    ----------
    designs : dict
        Models by name. They must have the same parameters and prior.
    statistics : list, optional
        By default the 13 of `stats.PARKER_2018` for an `ExclusionProcess`, with those of its parts, and otherwise
        the model's own. A design without tracked cells leaves out those that need them.
    truth : dict, optional
        The parameters, or their rates, that you expect. By default the gain is averaged over the prior.
    draws : int
        The size of each design's table over the prior. Very narrow posteriors get small tables of their own too.
    data_sets : int
        How many simulated data sets rank the sets of statistics. As many others then score them, so that the
        winner's gain is not flattered by chance.
    largest_set : int
        The most statistics to combine.
    accept : float, optional
        The share of the table that each posterior keeps. By default, 200 draws.
    adjustment : {"bounded", "plain", None}
        "bounded" is the default of `ReferenceTable.posterior`, without networks. "plain" is the paper's least squares,
        which overstates the gain of long statistics, and gives NaN for a set with over half as many values as
        draws are kept. With None, no gain can be much above log(1 / `accept`).
    prior, seed, workers, checkpoint, progress
        As for `fit`.

    Returns
    -------
    pandas.DataFrame
        A row for each `design` and set of `statistics`, the best first. `gain` is in nats, with its
        `standard_error` over the data sets, and is followed by each parameter's own. `tracks` says whether the set
        needs tracked cells, and `best` marks each design's winner for each `size`, with tracks and without.

    References
    ----------
    Parker, Simpson & Baker (2018), Royal Society Open Science 5, 180384.

    Examples
    --------
    >>> import motilefit as mf
    >>> designs = {"tracked": mf.ExclusionProcess(tracked_cells=5), "counted": mf.ExclusionProcess(tracked_cells=0)}
    >>> ranking = compare_designs(designs, truth={"p_move": 0.25, "p_divide": 0.0025}, seed=1)  # doctest: +SKIP
    >>> ranking[ranking["best"]]  # doctest: +SKIP
    """
    require_method(adjustment)
    draws = whole_number(draws, "draws", least=1000)
    data_sets = whole_number(data_sets, "data_sets", least=2)
    largest_set = whole_number(largest_set, "largest_set")
    keep = min(200, draws // 20) if accept is None else round(positive_number(accept, "accept") * draws)
    if not _FEWEST_KEPT <= keep <= draws // 2:
        raise ValueError(f"accept={accept} keeps {keep} draws, but it must keep from {_FEWEST_KEPT} to half of them.")
    if not isinstance(designs, Mapping) or not designs:
        raise TypeError(f'designs must be a dict of models, such as {{"scratch": model}}, but it is {designs!r:.80}.')
    tables = {}
    with Job(seed, workers, checkpoint) as job, progress_bar("Designs", len(designs) * draws, show=progress) as bar:
        streams = job.streams
        prepared = _prepare(designs, statistics, truth, prior, largest_set, 2 * data_sets, job)
        for design in prepared.values():
            design.simulator.require_room(draws, copies=_COPIES)
        job.identify("compare_designs", *(design.simulator.describe for design in prepared.values()))
        for name, design in prepared.items():
            gains = gains_of_sets(design, draws, keep, adjustment, streams.child(str(name)), bar)
            if adjustment == "bounded":
                _ignore_what_does_not_help(design.sets, gains)
            tables[name] = _tabulate(design, gains[:data_sets], gains[data_sets:])
    table = pd.concat(tables, names=["design"]).sort_values("choosing", ascending=False, kind="stable")
    groups = table.groupby(["design", "size", "tracks"], sort=False)
    table.insert(2, "best", groups.cumcount().eq(0) & table.pop("choosing").notna())
    first = next(iter(prepared.values())).simulator
    settings = {
        "designs": {str(name): design.simulator.card.settings for name, design in prepared.items()},
        "statistics": list(dict.fromkeys(n for design in prepared.values() for n in design.simulator.layout.names)),
        "truth": truth and dict(truth),
        "prior": first.prior.description,
        "draws": draws,
        "data_sets": data_sets,
        "largest_set": largest_set,
        "accept": keep / draws,
        "adjustment": adjustment,
    }
    table.attrs = {**stamp("design_ranking"), **provenance(first.card, streams.seed, settings)}
    return table


def _prepare(
    designs: Mapping[str, Any], statistics: Any, truth: Any, prior: Any, largest_set: int, count: int, job: Job
) -> dict[str, Design]:
    """Try every design before any long work."""
    runners = {name: Runner(model) for name, model in designs.items()}
    designs = {name: runner.model for name, runner in runners.items()}
    _require_one_prior(designs, prior)
    # Every design meets the same true parameters, so that their differences are measured well.
    truths = {name: _truths(model, prior, truth, count, job.streams) for name, model in designs.items()}
    samples = {name: runner.model.batches(truths[name][:1], Streams(0).seeds(1))[0] for name, runner in runners.items()}
    tracked = next(filter(has_tracks, samples.values()), None)
    prepared = {}
    for name, model in designs.items():
        own = statistics_to_rank(model, PARKER_2018)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # from a user's mean over no tracks
            chosen = measurable(select(own if statistics is None else statistics), samples[name], tracked)
            flags = np.array([needs_tracks(entry, samples[name]) for entry in chosen])
        if not chosen:
            raise ValueError(f"The design {name!r} tracks no cells, and all of the statistics need tracks.")
        sets = _sets(len(chosen), largest_set)
        prepared[name] = Design(Simulator(model, chosen, prior, job=job), sets, flags, truths[name])
    return prepared


def _require_one_prior(designs: Mapping[str, ModelInterface], prior: Any) -> None:
    """A wider prior would pass for a better design."""
    ranges = {}
    for name, model in designs.items():
        card = ModelCard.of(model)
        bounds = zip(card.parameters, prior_of(model, prior).bounds * card.factors[:, None], strict=True)
        ranges[name] = {key: [float(f"{end:.3g}") for end in ends] for key, ends in bounds}
    first, expected = next(iter(ranges.items()))
    for name, found in ranges.items():
        if found != expected:
            raise ValueError(
                f"Gains can be compared only under one prior, but in physical units {first!r} has {expected} and "
                f'{name!r} has {found}. Give both the same, as in prior={{"diffusivity": (0, 1000), ...}}.'
            )


def _truths(model: ModelInterface, prior: Any, truth: Any, count: int, streams: Streams) -> np.ndarray:
    used, card = prior_of(model, prior), ModelCard.of(model)
    if truth is None:
        return used.sample(count, streams.child("truths").generator())
    row = as_row(truth, card.parameters, card.rates)[None]
    if not used.contains(row)[0]:
        raise ValueError(f"truth={dict(truth)} lies outside the prior, {used}. Widen it with prior=.")
    return row.repeat(count, axis=0)


def _sets(count: int, largest: int) -> np.ndarray:
    every = (members for size in range(largest) for members in itertools.combinations(range(count), size + 1))
    sets = list(itertools.islice(every, _MOST_SETS + 1))
    if len(sets) > _MOST_SETS:
        raise ValueError(f"{count} statistics give over {_MOST_SETS:,} sets. Lower largest_set={largest}.")
    return np.array([[index in members for index in range(count)] for members in sets])


def _ignore_what_does_not_help(sets: np.ndarray, gains: np.ndarray) -> None:
    """A set that clearly gains less than it would without one of its statistics is scored without that one.

    A statistic cannot lose information, since an analysis may leave it out. It can only make a table's draws too few.
    """
    places = {members.tobytes(): place for place, members in enumerate(sets)}
    for place, members in enumerate(sets):  # smaller sets come first
        fewer = members & ~np.eye(len(members), dtype=bool)[members]
        candidates = [place, *(places[subset.tobytes()] for subset in fewer if subset.any())]
        # Choosing by the data sets that give the scores flatters those, so it takes a clearer fall in them.
        for half, errors_allowed in zip(np.split(np.arange(len(gains)), 2), (1, 2), strict=True):
            joint = gains[half[:, None], candidates, 0]
            means, error = joint.mean(axis=0), joint[:, 0].std(ddof=1) / np.sqrt(len(joint))
            if means[best := np.nan_to_num(means, nan=-np.inf).argmax()] > means[0] + errors_allowed * error:
                gains[:, place] = gains[:, candidates[best]]


def _tabulate(design: Design, choosing: np.ndarray, scoring: np.ndarray) -> pd.DataFrame:
    names, means = np.array(design.simulator.layout.names), scoring.mean(axis=0)
    columns = {
        "size": design.sets.sum(axis=1),
        "tracks": (design.sets & design.tracked).any(axis=1),
        "gain": means[:, 0],
        "standard_error": scoring[..., 0].std(axis=0, ddof=1) / np.sqrt(len(scoring)),
        **{f"gain_{name}": means[:, index] for index, name in enumerate(design.simulator.card.parameters, 1)},
        "choosing": choosing[..., 0].mean(axis=0),
    }
    return pd.DataFrame(columns, pd.Index([" + ".join(names[flags]) for flags in design.sets], name="statistics"))
