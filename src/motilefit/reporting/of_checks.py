"""The sentences about what is worked out from a posterior or a table: predictions, gains and checks."""

from collections.abc import Iterator

from ..words import joined
from .of_fits import ABC, ADJUSTMENTS, reference_table
from .of_models import the_model
from .phrases import amount, named, percent
from .record import Record

_VERDICTS = "Posteriors were judged biased, too narrow or too wide with an overall false alarm rate of {}."


def predict(record: Record) -> Iterator[str]:
    settings, wells = record.settings, record.size("posterior_predictive", "well")
    yield from _the_model_alone(record)
    subject = {0: "The data were", 1: "The well was"}.get(wells, f"Each of {wells} wells was")
    times = f" at {joined(list(map(str, settings['times'])))}" if settings["times"] else ""
    draws = record.size("posterior_predictive", "chain") * record.size("posterior_predictive", "draw")
    yield (
        f"{subject} simulated at {draws:,} draws from the posterior, to predict {named(settings['statistics'])}{times}."
    )


def forecast(record: Record) -> Iterator[str]:
    settings = record.settings
    columns = {values.attrs["long_name"]: values for values in record.tree.data_vars.values()}
    goals = {
        "confluence": f"it was {percent(settings['confluence'])} confluent",
        "closure": f"its wound was {percent(settings['closure'])} closed",
    }
    events = joined([f"when {words}" for event, words in goals.items() if event in columns["event"].to_numpy()])
    yield from _the_model_alone(record)
    yield (
        f"Each well was simulated onwards from its first image at {settings['draws']:,} draws from the posterior, for "
        f"up to {amount(settings['horizon (h)'], 'h')}, to forecast {events}. Times are medians with 90% intervals."
    )


def _the_model_alone(record: Record) -> Iterator[str]:
    """Earlier versions kept the model of a posterior, and no more of it."""
    if record.origin is None:
        yield from the_model(record.card)


def information_gain(record: Record) -> Iterator[str]:
    estimators = {
        "neighbours": "from the distances between neighbouring draws",
        "grid": "with a kernel density estimate on a grid, as in Parker et al. (2018)",
    }
    yield (
        "The information gain, which is the Kullback-Leibler divergence of the posterior from the prior in nats, was "
        f"estimated {estimators[record.attributes['method']]}. Its Monte Carlo error came from batches of draws."
    )


def rehearse(record: Record) -> Iterator[str]:
    settings = record.settings
    yield from reference_table(record)
    yield (
        f"To check the inference, {settings['trials']:,} simulations of the table were each treated as data, and their "
        f"parameters were estimated by {ABC} from the table without them."
    )
    if "adjustment" in settings:
        yield f"The draws that were kept were {ADJUSTMENTS[settings['adjustment']]}."


def ranks(record: Record) -> Iterator[str]:
    yield (
        "In simulation-based calibration (Talts et al. 2018), the ranks of the true values among the posterior draws "
        f"of {record.settings['trials']:,} simulated data sets were compared with a uniform distribution."
    )
    yield _VERDICTS.format(percent(record.settings["level"]))


def coverage(record: Record) -> Iterator[str]:
    yield (
        f"Coverage was the share of {record.settings['trials']:,} simulated data sets whose central 50, 80, 90 and 95% "
        "intervals held the true value, and was tested for the 80% intervals."
    )
    yield _VERDICTS.format(percent(record.settings["level"]))


def recovery(record: Record) -> Iterator[str]:
    yield (
        f"Parameter recovery was measured on {record.settings['trials']:,} simulated data sets, by the correlation and "
        "the root mean square error of the posterior means against the true values, by the contraction of the prior's "
        "variance, and by the errors in posterior SDs."
    )
    yield _VERDICTS.format(percent(record.settings["level"]))


def tolerance(record: Record) -> Iterator[str]:
    yield (
        f"To check that the posterior from {ABC} did not depend on the tolerance, it was estimated from the nearest "
        f"{joined(list(map(percent, record.settings['accept'])))} of the simulations. A shift of over half an SD, or a "
        "change in the SD by a factor of over 1.3, counted as a dependence if it exceeded three Monte Carlo errors."
    )


def goodness_of_fit(record: Record) -> Iterator[str]:
    yield f"A statistic was marked as missed by the test of fit at the {percent(record.settings['level'])} level."
