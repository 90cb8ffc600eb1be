"""Control against treated, for wells, curves and tracks."""

from collections.abc import Sequence
from typing import Any

from ...data.tracks import Tracks
from ...models.base import as_model
from ...models.interface import ModelInterface
from ...running.job import Job, Workers
from ...running.progress import progress_bar
from ...running.storage import PathLike
from ..fitting.chains import Effort
from .by_a_model import Fitting, fit_movies, fit_wells
from .conditions import conditions_of
from .findings import CHAINS
from .of_tracks import measure_tracks
from .result import comparison


def compare_conditions(
    conditions: Any,
    *,
    control: Any = None,
    by: str | Sequence[str] | None = None,
    model: ModelInterface | None = None,
    direction: Any = None,
    towards: Any = None,
    statistics: Any = None,
    prior: Any = None,
    seed: int | None = None,
    max_simulations: int = 100_000,
    workers: Workers = None,
    checkpoint: PathLike | None = None,
    progress: bool = True,
) -> Any:
    """How each condition differs from the control, judged against the variation between replicates.

    Each well or movie is measured or fitted alone. They lie within replicates, such as days, mice or donors, and a
    replicate that appears in several conditions pairs them. A well or movie with no `replicate` label counts as a
    replicate by itself. Each quantity's intervals hold for all of the conditions at once.

    Parameters
    ----------
    conditions : Assay, Curves or Tracks, or a dict of them by condition
        With the labels `condition`, `replicate` and any `dose`. Each dose of a condition is compared apart.
    control : str or dict, optional
        A condition's name, or its labels, as in ``{"genotype": "WT", "field": "0V"}``. Of a condition with several
        doses, it is the lowest. By default it is the one called "control", or else the first with a dose of 0, or
        else the first.
    by : str or list of str, optional
        The labels that make the conditions, in place of `condition`. Two of them also give their interaction.
    model : optional
        A model of any of the data, which is mirrored onto the rest. By default, wells and curves get the lattice model
        with death or a lag if any condition needs it, and tracks are compared by their motility profile.
    direction, towards : optional
        For tracks with no model, as for `motility_profile`.
    statistics, prior, seed, max_simulations, workers, checkpoint, progress
        As for `fit`, for each condition.

    Returns
    -------
    arviz.InferenceData or, under ArviZ 1, xarray.DataTree
        `motilefit.summary` gives its table. `posterior` has each quantity's `_ratio` by `condition`, or its
        `_difference` if it is signed. `comparison` has their medians, their 95% intervals, the `probability_higher`
        than the control, and whether the condition is `different`. `populations`, `replicates`, and `wells` or
        `movies` hold the quantities themselves, with their labels.

    Warns
    -----
    FitWarning
        If there is only one replicate, and as `fit` does for each condition. A quantity that the data do not
        determine, or that may be 0 in both conditions, is not compared: its values are NaN.

    References
    ----------
    Box & Tiao (1973), Bayesian Inference in Statistical Analysis, chapter 5, for the random effects. Dunnett (1955),
    Journal of the American Statistical Association 50, 1096, for intervals that hold at once.

    Examples
    --------
    >>> import motilefit as mf
    >>> walk, turns = mf.HomoCRW(cell_diameter=0, replicates=3), {"speed_sd": 2, "turn_mean": 40, "turn_sd": 20}
    >>> slow, fast = (walk.simulate({"speed_mean": speed, **turns}, seed=speed) for speed in (6, 9))
    >>> effects = compare_conditions({"control": slow, "treated": fast}, seed=1)
    >>> speed = mf.summary(effects).set_index("quantity").loc["speed"]
    >>> print(speed["estimate"].round(1), speed["different"])
    1.5 True
    """
    groups, cautions = conditions_of(conditions, by, control)
    effort = Effort.checked(CHAINS, max_simulations=max_simulations)
    cue = {name: value for name, value in {"direction": direction, "towards": towards}.items() if value is not None}
    are_tracks = isinstance(groups.data[groups.control], Tracks)
    if are_tracks and model is None:
        if statistics is not None or prior is not None:
            raise ValueError(
                "Tracks are measured and not fitted, unless model= is given. So they need no statistics or prior."
            )
    elif cue:
        raise ValueError(f"{min(cue)}= is for tracks that are compared with no model. Leave it out.")

    with Job(seed, workers, checkpoint) as job, progress_bar("Fitting", show=progress) as bar:
        fitting = Fitting(statistics, prior, effort, job, bar)
        if not are_tracks:
            findings = fit_wells(groups, None if model is None else as_model(model), fitting)
        elif model is None:
            findings = measure_tracks(groups, cue, job.streams, progress=progress)
        else:
            findings = fit_movies(groups, as_model(model), fitting)
    return comparison(groups, findings, cautions, job.streams)
