"""The sentences about choosing among parts and among models, by their probabilities or by their Pareto fronts."""

import json
from collections.abc import Iterator, Mapping

from ..inference.choosing.candidates import NONE_FITS
from ..pareto.front import Front
from ..results.labels import ModelCard
from ..studies.finding.evidence import PRIOR_PROBABILITY
from ..studies.finding.needs import MOST_WELLS
from ..words import joined, model_in_words, part_in_words
from .of_data import the_data
from .of_fits import ABC, how_fit_was_tested, posterior
from .of_models import ranges, the_model, the_priors, the_statistics
from .phrases import amount, named, number, percent, some
from .record import Record


def find_model(record: Record) -> Iterator[str]:
    yield from posterior(record)
    probabilities = record.groups["parts"]["probability"].to_series().sort_values(ascending=False, kind="stable")
    weighed = probabilities[probabilities != PRIOR_PROBABILITY]  # the others are those that the data could not show
    if weighed.empty:
        return
    wells = f" in {MOST_WELLS} of the wells" * (record.size("wells", "well") > MOST_WELLS)
    yield (
        "Whether to extend the model had first been decided on the same data, by the marginal likelihood of each "
        f"subset of the candidate extensions{wells} under a linearised synthetic likelihood (Wood 2010). Each had a "
        f"prior probability of {PRIOR_PROBABILITY}, or of 1 if the starting model already had it. "
        "The posterior probabilities were "
        f"{joined([f'{value:.2f} for {part_in_words(str(name))}' for name, value in weighed.items()])}."
    )


def choose_model(record: Record) -> Iterator[str]:
    settings, table = record.settings, record.tree.to_dataset()
    cards = {name: ModelCard.from_json(json.dumps(card)) for name, card in settings["models"].items()}
    yield from the_data(record, next(iter(cards.values())).design)
    for place, (name, card) in enumerate(cards.items(), 1):
        yield from the_model(card, f"Model {place} (“{model_in_words(name)}”)")
        if "priors" in settings:
            yield from the_priors(settings["priors"][name], card, "Its")
    yield from the_statistics(settings["statistics"])
    yield (
        f"The models had equal prior probabilities, and were compared by {ABC}, treated as a problem of classification "
        "(Pudlo et al. 2016)."
    )
    if "screening_draws" in settings:
        yield (
            f"Each model was screened with {settings['screening_draws']:,} simulations from its prior, and any that "
            f"passed the test of fit at the 1% level had {settings['draws']:,} more. Neural networks were trained on "
            "all of these, and four-fold cross-validation calibrated their probabilities and gave the confusion matrix."
        )
    else:
        yield (
            f"A neural network was trained in scikit-learn on {settings['draws']:,} simulations from each model's "
            "prior, less a fifth that were held out to calibrate its probabilities and to give the confusion matrix."
        )
    yield how_fit_was_tested("each model's simulations that were most like the data")
    p_values = table["p_value"].to_series()
    rejected = [f"“{model_in_words(str(name))}”" for name in p_values.index[p_values <= NONE_FITS]]
    verdict = "every model" if len(rejected) == len(cards) else joined(rejected) or "none of the models"
    yield f"At the {percent(NONE_FITS)} level it rejected {verdict}."
    if table["probability"].isnull().all():
        yield (
            "Even the most probable model could not reproduce the data, so no probabilities are reported. The models "
            "were instead ordered by the typical relative error of the statistics in their best simulations."
        )


def calibrate(record: Record) -> Iterator[str]:
    yield from _calibration({"": record})


def compare_fronts(record: Record) -> Iterator[str]:
    fronts = fronts_in(record)
    yield from _calibration(fronts)
    yield (
        "The models were ranked by their best solutions, with no penalty for their numbers of parameters. Their fronts "
        "were also compared by hypervolume, and by the share of each that another did not dominate."
    )


def fronts_in(record: Record) -> dict[str, Record]:
    names = json.loads(record.attributes["names"])
    return {name: Record(record.tree.children[f"front_{place}"]) for place, name in enumerate(names)}


def _calibration(records: Mapping[str, Record]) -> Iterator[str]:
    """Fronts can be compared only if they share their data and objectives, but their searches may differ."""
    first = next(iter(records.values()))
    settings, front, design = first.settings, Front.from_tree(first.tree), first.card.design
    # A walk may be calibrated on another number of movies than it simulates, and the intervals count its own.
    yield from the_data(first, {name: value for name, value in design.items() if name != "frame intervals (min)"})
    if settings["min_displacement"]:
        least = amount(settings["min_displacement"], "µm")
        yield f"Real and simulated tracks with a net displacement under {least} were left out."
    for place, (name, record) in enumerate(records.items(), 1):
        card = record.card
        yield from the_model(
            card, f"Model {place} (“{model_in_words(name)}”)" if records.keys() != {""} else "The model"
        )
        if bounds := {key: ends for key, ends in card.settings.get("bounds", {}).items() if key in card.parameters}:
            yield f"The search covered {ranges(bounds, card)}."

    def each(key: str, things: str) -> str:
        return some([record.settings[key] for record in records.values()], things)

    by_lambda, objectives = front.score.name == "lambda", named(settings["objectives"])
    distances = "Kolmogorov-Smirnov distances" if by_lambda else "distances"
    yield (
        f"Following Read et al. (2016), {'each' if len(records) > 1 else 'the'} model was calibrated by minimising the "
        f"{distances} between simulated and observed {objectives} with NSGA-II (Deb et al. 2002) in pymoo "
        f"(Blank & Deb 2020). We made {each('runs', 'runs')} of up to {each('generations', 'generations')}, with a "
        f"population of {each('population', 'candidates')}, and {each('replicates', 'simulations')} of each candidate."
    )
    if settings["validation"]:
        yield (
            f"We held out {percent(settings['validation'])} of the tracks, to stop a run that over-fitted and to score "
            "the final front."
        )
    rank = "the sum of the distances"
    if by_lambda:
        rank = "Lambda, which is the square of the distances' mean plus the sum of their squared deviations from it"
    yield f"The runs' Pareto fronts were pooled, scored again with fresh simulations, and ranked by {rank}."
    if by_lambda and len(records) == 1:
        yield f"The best solution had a Lambda of {number(front.score.iloc[0], 3)}."
    if front.noise.notna().any(axis=None):
        yield "The distances that sampling noise alone would give were estimated by resampling whole tracks."
    yield "Calibration included no test of goodness of fit."
