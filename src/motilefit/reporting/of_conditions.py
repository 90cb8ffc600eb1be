"""The sentences about a comparison of conditions, and about the dose curves through one."""

from collections.abc import Iterator

import pandas as pd

from ..data.account import counted
from ..results.cautions import MISFIT_LEVEL
from ..words import joined
from .of_data import the_data
from .of_fits import SAMPLERS, how_fit_was_tested, on_which_scales, the_priors_and_statistics, the_test_of_fit
from .of_models import the_model
from .of_tracks import how_tracks_were_measured
from .phrases import named, percent, some
from .record import Record

_MOST_NAMED = 8


def compare_conditions(record: Record) -> Iterator[str]:
    """The model's card is that of the first condition alone, so its design says nothing of the whole."""
    settings, card = record.settings, record.card
    unit = "movie" if "movies" in record.groups else "well"
    yield from the_data(record)
    yield from _the_conditions(record, unit)
    if unit == "movie" and any(" + " in name for name in record.groups["movies"]["movie"].to_numpy().astype(str)):
        yield "The movies had few tracks, so those of one replicate and condition were pooled and counted as one."
    if "prior" not in settings:
        yield f"For each movie we measured {named(card.parameters)}."
        yield from how_tracks_were_measured()
    else:
        # Format 1 did not record the sampler, and had only one.
        sampler = settings.get("sampler", "rejection" if record.format == 1 else None)
        yield from the_model(card, of_these_data=False)
        if settings.get("parts_sought"):
            yield "Cell death and a lag were included only if the data of some condition clearly called for them."
        yield from the_priors_and_statistics(record, sampler)
        yield from SAMPLERS[sampler](record, f"Each {unit}") if sampler else [f"Each {unit} was fitted alone."]
    yield from _the_effects(record, unit)
    yield from the_test_of_fit(record)
    if "movies_missed" in settings:
        missed, movies = settings["movies_missed"], counted(record.size("movies", "movie"), "movies")
        level = percent(MISFIT_LEVEL)
        yield how_fit_was_tested("simulations of the fitted model")
        yield f"The test rejected the model at the {level} level for {missed or 'none'} of the {movies}."


def _has_replicates(record: Record) -> bool:
    return "replicates" in record.groups and any(record.groups["replicates"]["replicate"].to_numpy())


def _the_conditions(record: Record, unit: str) -> Iterator[str]:
    others = record.groups["posterior"]["condition"].to_numpy().tolist()
    names = f" ({joined([f'“{name}”' for name in others])})" * (len(others) <= _MOST_NAMED)
    sizes = some(_counts(record, f"{unit}s"), f"{unit}s")
    if _has_replicates(record):
        sizes += f" from {some(_counts(record, 'replicates'), 'replicates')}"
    else:
        sizes += ", each of which counted as an independent replicate"
    yield (
        f"We compared {counted(len(others), 'conditions')}{names} with the control, “{record.settings['control']}”. "
        f"Each condition had {sizes}."
    )


def _counts(record: Record, group: str) -> pd.Series:
    return pd.Series(record.groups[group]["condition"].to_numpy()).value_counts()


def _the_effects(record: Record, unit: str) -> Iterator[str]:
    settings = record.settings
    has_replicates = _has_replicates(record) and not settings["one_replicate"]
    yield (
        f"The {unit}s' estimates were combined in a hierarchical model with normal random effects of {unit}"
        f"{' and replicate' * has_replicates}{on_which_scales(record)}"
        f"{', in which conditions were paired by replicate' * settings.get('paired', False)}."
    )
    if settings.get("one_replicate"):
        yield "There was only one replicate, so the intervals do not include variation between replicates."
    has_differences = "linear" in settings.get("replicate_scales", {}).values()
    effects = "ratios to the control" + ", or differences from it on the linear scale" * has_differences
    yield f"Effects are posterior medians of {effects}."
    yield "A condition was called different if the 95% interval of its effect did not include the value of no change."
    if record.size("posterior", "condition") > 1:
        if settings.get("simultaneous"):
            yield "Each quantity's intervals were widened to hold for all conditions at once, as in Dunnett (1955)."
        else:
            yield "No correction was made for multiple comparisons."
    if "interactions" in record.groups:
        yield "The two factors' interaction is the effect of both together, relative to their separate effects."


def dose_response(record: Record) -> Iterator[str]:
    yield (
        "For each series of doses and each quantity, a four-parameter Hill curve was fitted by weighted least squares "
        f"to posterior draws of the conditions, which gave {percent(record.settings['level'])} intervals. A "
        "half-maximal dose is reported only where the response differed from none, and the doses tested spanned it."
    )
