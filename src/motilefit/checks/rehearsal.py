"""Posteriors for the checks, made from a table's own simulations."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .._checks import whole_number
from ..inference.estimator.interface import Estimator, defined_rows
from ..inference.table import ReferenceTable
from ..results.frames import as_check
from ..results.labels import provenance
from ..running.progress import progress_bar
from ..running.storage import stamp
from ..running.threads import count_workers, run_in_batches

_LEFT_OUT, _TRIALS_TOGETHER = 0.1, 10
_SHIFT, _WIDTH = 0.5, 1.3  # in posterior SDs, and as a ratio of SDs: changes large enough to matter


def rehearse(
    table: ReferenceTable,
    statistics: Any = None,
    *,
    trials: int = 300,
    workers: int | None = None,
    progress: bool = True,
    **options: Any,
) -> xr.Dataset:
    """Treat some of a table's draws as data, and infer each from the rest. Nothing is simulated.

    Parameters
    ----------
    statistics, **options
        As for `ReferenceTable.posterior`.

    Returns
    -------
    xarray.Dataset
        `truth` (trial, parameter), `draws` (trial, draw, parameter) and `prior_sd` (parameter), which `ranks`,
        `coverage` and `recovery` judge. Posteriors from any other source can be put in this form too.
    """
    _require_table(table)
    layout, columns = table.subset(statistics)
    trials = whole_number(trials, "trials", least=20, most=len(table))
    if len(chosen := defined_rows(table.values, columns)[:trials]) < trials:
        raise ValueError(f"Only {len(chosen)} draws have all their statistics defined, and trials is {trials}.")
    draws: dict[int, np.ndarray] = {}
    known = np.ones(len(columns), bool)

    def infer(estimator: Estimator, groups: list[np.ndarray], part: slice) -> None:
        for rows in groups[part]:
            found = estimator.draws(table.values[np.ix_(rows, columns)]).theta
            draws.update(zip(rows, found.reshape(len(found), -1, found.shape[-1]), strict=True))
            bar.update(len(rows))

    with progress_bar("Rehearsing", trials, show=progress) as bar:
        # The trials are left out of the table a few at a time, so that it stays nearly whole.
        for rows in np.array_split(chosen, math.ceil(trials / (_LEFT_OUT * len(table)))):
            estimator = table.estimator(layout, known, without=rows.tolist(), progress=progress, **options)
            # The groups are fixed, since their sizes could change the last bits of the results.
            first, *others = np.array_split(rows, math.ceil(len(rows) / _TRIALS_TOGETHER))
            infer(estimator, [first], slice(None))  # alone, so that the threads share what it computes for all
            job = functools.partial(infer, estimator, others)
            run_in_batches(job, len(others), workers=count_workers(workers), largest=1)
    fewest, settings = (
        min(map(len, draws.values())),
        {**table.settings, "statistics": layout.names, "trials": trials, **options},
    )
    variables = {
        "truth": (("trial", "parameter"), table.theta[chosen]),
        "draws": (("trial", "draw", "parameter"), np.stack([draws[row][:fewest] for row in chosen])),
        "prior_sd": ("parameter", table.theta.std(axis=0)),
    }
    attributes = stamp("rehearsal") | provenance(table.card, table.seed, settings)
    return xr.Dataset(variables, {"parameter": list(table.card.parameters)}, attributes)


def tolerance(
    table: ReferenceTable,
    observed: Any,
    statistics: Any = None,
    *,
    accept: Sequence[float] = (0.01, 0.025, 0.05),
    **options: Any,
) -> pd.DataFrame:
    """Whether the posterior depends on the share of a table that is accepted. Nothing is simulated.

    Parameters
    ----------
    observed, statistics, **options
        As for `ReferenceTable.posterior`.

    Returns
    -------
    DataFrame
        By parameter and share: the mean, SD and 90% interval, and a verdict from comparing with the smallest
        share. It is "shifted" by over half an SD, "wider" or "narrower" by a factor over 1.3, or "ok". Changes
        within three Monte Carlo errors do not count.
    """
    _require_table(table)
    if len(shares := sorted(set(accept))) < 2:
        raise ValueError(f"accept is {accept}, but it needs two or more shares to compare.")
    layout, _, row = table.observe(observed, statistics)
    runs = (table.particles(layout, row, accept=share, **options)[0] for share in shares)
    posteriors = [np.vstack([run.theta for run in chains]) for chains in runs]
    rows = {}
    for column, name in enumerate(table.card.parameters):
        for share, draws in zip(shares, posteriors, strict=True):
            values = draws[:, column]
            verdict = compare_draws(values, posteriors[0][:, column])
            rows[name, share] = (values.mean(), values.std(), *np.quantile(values, [0.05, 0.95]), verdict)
    index = pd.MultiIndex.from_tuples(list(rows), names=["parameter", "accept"])
    found = pd.DataFrame(list(rows.values()), index, ["mean", "sd", "5%", "95%", "verdict"])
    record = stamp("reference_table") | provenance(
        table.card, table.seed, table.settings | {"statistics": layout.names}
    )
    return as_check(found, "tolerance", {"accept": shares}, xr.DataTree(xr.Dataset(attrs=record)))


def compare_draws(values: np.ndarray, reference: np.ndarray) -> str:
    error, spread = 3 * np.sqrt(1 / len(values) + 1 / len(reference)), reference.std() + 1e-300
    if abs(values.mean() - reference.mean()) > max(_SHIFT * spread, error * max(spread, values.std())):
        return "shifted"
    ratio = (values.std() + 1e-300) / spread
    if abs(np.log(ratio)) > max(np.log(_WIDTH), error / np.sqrt(2)):
        return "wider" if ratio > 1 else "narrower"
    return "ok"


def _require_table(table: Any) -> None:
    if not isinstance(table, ReferenceTable):
        raise TypeError(f"This check needs what reference_table returns, but got a {type(table).__name__}.")
