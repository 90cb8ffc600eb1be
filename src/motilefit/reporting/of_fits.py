"""The sentences about each way of estimating a model's parameters, and about the test of fit."""

from collections.abc import Iterator

import numpy as np

from ..data.account import counted
from ..results.cautions import MISFIT_LEVEL
from ..results.goodness import Goodness
from ..results.replicates import GIVEN_DIAMETER
from ..words import joined
from .of_data import experiment, the_data
from .of_models import the_model, the_priors, the_statistics
from .phrases import named, number, percent, some
from .record import Record

ABC = "approximate Bayesian computation"
LEARNED = "one summary for each parameter, learned from the statistics by ridge regression (Fearnhead & Prangle 2012)"
ADJUSTMENTS = {
    "bounded": "adjusted by local regression of their mean and variance (Beaumont et al. 2002; Blum & François 2010)",
    "plain": "adjusted by linear regression (Beaumont et al. 2002)",
    None: "not adjusted",
}
_MOST_NAMED = 6


def posterior(record: Record) -> Iterator[str]:
    yield from _the_problem(record)
    methods = {"fit": _fit, "reference_table": _rejection, "pyabc": _own_pyabc_runs, "find_model": _found_for_tracks}
    yield from methods[record.settings["method"]](record)
    yield from the_test_of_fit(record)


def _the_problem(record: Record) -> Iterator[str]:
    """The data, the model, its priors and the statistics."""
    yield from the_data(record, record.card.design)
    yield from the_model(record.card)
    yield from the_priors_and_statistics(record, _sampler_of(record))


def the_priors_and_statistics(record: Record, sampler: str | None) -> Iterator[str]:
    """A likelihood that is sampled directly needs no statistics, and has no first fit that could widen a prior."""
    card, settings = record.card, record.settings
    yield from the_priors(settings["prior"], card)
    if sampler == "tempering":
        return
    if "chosen bounds" in card.settings and settings["method"] not in ("reference_table", "pyabc"):
        yield "Where possible, a default range had been widened if a first fit lay against its edge."
    yield from the_statistics(settings.get("statistics") or list(map(str, record.groups["observed_data"])))


def _sampler_of(record: Record) -> str:
    """A key of `SAMPLERS`. Before it was recorded, a tolerance of 0 marked a likelihood that was sampled directly."""
    is_exact = not np.any(record.settings.get("tolerances", 1))
    return str(record.settings.get("sampler", "tempering" if is_exact else "abc_smc"))


def _fit(record: Record) -> Iterator[str]:
    settings, wells = record.settings, record.size("wells", "well")
    if "mirrored" in settings:
        yield from SAMPLERS[_sampler_of(record)](record, f"Each of {wells} wells" if wells > 1 else "The well")
    else:
        yield from SAMPLERS[_sampler_of(record)](record, "The model")
    if wells > 1 and "mirrored" in settings:
        yield from _the_population(record)
    elif wells > 1:  # format 1, whose chains were for all the wells together
        yield "Each well was also fitted alone by rejection, and the wells' log rates were taken to be normal."
    if "posterior" + GIVEN_DIAMETER in record.groups:
        yield "The intervals of the rates allow for an error in the cell diameter, with an SD of at most 20%."


def _abc_smc(record: Record, subject: str) -> Iterator[str]:
    yield (
        f"{subject} was fitted by {ABC} with sequential Monte Carlo (ABC-SMC; Toni et al. 2009), as implemented in "
        f"pyABC (Schälte et al. 2022). A pilot run restricted the prior to the region near the data. The distance "
        f"used {LEARNED}, and the final particles were {ADJUSTMENTS['bounded']}."
    )
    yield from _effort(record, "simulations")


def _tempering(record: Record, subject: str) -> Iterator[str]:
    yield (
        f"{subject} was fitted by sampling its likelihood with tempered sequential Monte Carlo (Del Moral et al. "
        "2006). The likelihood allowed for independent errors of measurement, for autocorrelated departures from the "
        "model and for outliers."
    )
    if lent := record.settings.get("lent"):
        yield (
            f"Wells that could not show {named(lent)} took a gamma prior for {'them' if lent[1:] else 'it'} from the "
            "posteriors of the other wells of their condition."
        )
    yield from _effort(record, "evaluations of the model")


def _synthetic_likelihood(record: Record, subject: str) -> Iterator[str]:
    yield (
        f"{subject} was fitted by Metropolis sampling of a synthetic likelihood (Wood 2010), whose mean was regressed "
        "on the parameters, and in which any misfit counted as added noise."
    )


def _rejection_alone(record: Record, subject: str) -> Iterator[str]:
    yield f"{subject} was fitted by {ABC}, with rejection on {LEARNED}."


#: By the `sampler` in a result's settings. The subject is what was fitted, such as "Each of 6 wells".
SAMPLERS = {
    "abc_smc": _abc_smc,
    "tempering": _tempering,
    "synthetic_likelihood": _synthetic_likelihood,
    "rejection": _rejection_alone,
}


def _effort(record: Record, runs: str) -> Iterator[str]:
    settings, particles = record.settings, record.size("weighted_particles", "particle")
    if "simulations" in settings:
        chains = counted(settings["chains"], "chains") + f" of {particles:,} particles" * (particles > 0)
        each = " for each well" * (record.format > 1 and record.size("wells", "well") > 1)
        yield f"We ran {chains}{each}, which took {settings['simulations']:,} {runs} in all."


def _the_population(record: Record) -> Iterator[str]:
    conditions, wells = record.size("posterior", "condition"), record.groups["wells"]
    has_replicates = "replicate" in wells.coords and len(set(wells["replicate"].to_numpy()) - {""}) > 1
    yield (
        "The wells were combined in a hierarchical model with normal random effects of well"
        f"{' and replicate' * has_replicates}{on_which_scales(record)}, and estimates are for the median well"
        f"{f' of each of {conditions} conditions' * (conditions > 0)}."
    )


def on_which_scales(record: Record) -> str:
    card, scales = record.card, record.settings.get("replicate_scales", {})
    reported = {rate.parameter: name for name, rate in card.reported.items()}
    linear = [reported.get(name, name) for name, scale in scales.items() if scale == "linear"]
    linear = [name for name in linear if name in card.quantities]
    if len(linear) == len(card.quantities):
        return ""
    return " on the log scale" + f" (or the linear scale for {named(linear, card.name)})" * bool(linear)


def _found_for_tracks(record: Record) -> Iterator[str]:
    yield from _synthetic_likelihood(record, "The model")
    yield f"We ran {counted(record.size('posterior', 'chain'), 'chains')}, each with simulations of its own."


def _rejection(record: Record) -> Iterator[str]:
    settings, kept = record.settings, record.size("weighted_particles", "particle")
    yield f"The parameters were estimated by {ABC}, from {settings['draws']:,} simulations at draws from the prior."
    draws = f"the nearest {kept:,}" if kept else "the nearest"
    draws += f" in each of {settings['chains']} independent shares of them" * (settings["chains"] > 1)
    if settings.get("networks"):
        yield (
            "Neural networks were trained on some of the simulations to give each parameter's distribution "
            f"(Papamakarios & Murray 2016). Of the rest, {draws} were kept, and were moved from their quantiles in "
            "their own posteriors to the same quantiles in that of the data."
        )
    elif settings.get("beyond_simulations"):
        yield (
            f"We kept {draws}, by {LEARNED}. The data lay beyond the simulations, so the statistics at fault were set "
            "aside or given added noise."
        )
        if settings["adjustment"]:
            yield f"Unless that noise outweighed the model's own, the draws were {ADJUSTMENTS[settings['adjustment']]}."
    else:
        distance = LEARNED if settings["learn"] else "a distance scaled by each statistic's median absolute deviation"
        yield f"We kept {draws}, by {distance}. These draws were {ADJUSTMENTS[settings['adjustment']]}."


def _own_pyabc_runs(record: Record) -> Iterator[str]:
    """The user set up the runs, and a pyabc History does not say with which distance or sampler."""
    runs = counted(record.size("posterior", "chain"), "runs")
    yield (
        f"The parameters were estimated by {ABC} with sequential Monte Carlo (ABC-SMC; Toni et al. 2009), in {runs} "
        f"of pyABC (Schälte et al. 2022). The final particles were {ADJUSTMENTS[record.settings['adjustment']]}."
    )
    if generations := record.settings.get("generations"):
        simulations = counted(record.settings["simulations"], "simulations")
        yield f"A run had {some(generations, 'generations')}, and the runs took {simulations} in all."


def data_cloning(record: Record) -> Iterator[str]:
    settings = record.settings
    yield from _the_problem(record)
    if settings.get("measurement_noise"):
        kernel = "The density of the measurement noise served as the kernel."
    else:
        distance = LEARNED if settings["distance"] == "learned" else f"the distance {settings['distance']}"
        tolerance = number(settings["tolerances"][-1], 3)
        kernel = f"The kernel was Gaussian, with a final tolerance of {tolerance}, and used {distance}."
    yield (
        f"Maximum likelihood estimates were sought by {ABC} with data cloning (Picchini & Anderson 2017), in "
        f"{counted(settings['chains'], 'chains')} with {joined(list(map(str, settings['clones'])))} clones and at "
        f"least {settings['iterations']:,} iterations at each stage ({settings['simulations']:,} simulations). {kernel}"
    )
    if "goodness_of_fit" not in record.groups:
        yield "The chains did not mix, so no estimate was obtained."
        return
    yield (
        "A parameter was taken to be identifiable if its variance fell faster than the inverse square root of the "
        "number of clones. Its standard error is then the chains' SD at the last stage, multiplied by the square root "
        "of that number."
    )
    if "identifiable" in (estimate := record.groups["estimate"]):
        flags = estimate["identifiable"].to_series()
        if unknown := [name for name in record.card.reported if not flags[name]]:
            yield f"The data did not identify {named(unknown, record.card.name)}."
    yield from the_test_of_fit(record)


def reference_table(record: Record) -> Iterator[str]:
    card = record.card
    yield from the_model(card)
    if words := experiment([card.design]):
        yield f"Each simulation gave {words}."
    yield from the_statistics(record.settings.get("statistics") or list(map(str, record.groups["summaries"])))
    if "draws" in record.settings:  # which a rehearsal of format 1 did not record
        yield from the_priors(record.settings["prior"], card)
        yield f"The reference table held {record.settings['draws']:,} simulations at draws from the prior."


def how_fit_was_tested(simulations: str) -> str:
    return (
        "Goodness of fit was tested by ranking the Mahalanobis distance of the observed statistics among those of "
        f"{simulations}, for each statistic and for all together, with a correction for multiple testing "
        "(Westfall & Young 1993)."
    )


def the_test_of_fit(record: Record) -> Iterator[str]:
    if (tests := record.groups.get("goodness_of_fit")) is None or tests["p_value"].isnull().all():
        return
    of_table = record.settings["method"] == "reference_table"
    yield how_fit_was_tested("the nearest simulations" if of_table else "simulations of the fitted model")
    level = f"at the {percent(MISFIT_LEVEL)} level"
    if "condition" not in tests.dims:
        test = Goodness.from_dataset(tests)
        p_value = f"p = {number(test.p_value, 2)}"
        if missed := test.missed(MISFIT_LEVEL):
            yield f"The test rejected the model {level} ({p_value}): it did not reproduce {named(missed)}."
        else:
            yield f"The test did not reject the model {level} ({p_value})."
        return
    p_values = tests["p_value"].min("statistic").to_series().dropna()
    least, rejected = f"smallest p = {number(p_values.min(), 2)}", p_values.index[p_values <= MISFIT_LEVEL]
    if rejected.empty:
        yield f"The test did not reject the model {level} in any condition ({least})."
    else:
        names = f"{joined([f'“{name}”' for name in rejected])}; " * (len(rejected) <= _MOST_NAMED)
        yield f"The test rejected the model {level} in {len(rejected)} of {len(p_values)} conditions ({names}{least})."
