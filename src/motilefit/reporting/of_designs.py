"""The sentences about studies that plan an experiment."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..data.account import counted
from ..words import in_words, joined
from .of_data import experiment
from .of_fits import ABC, ADJUSTMENTS
from .of_models import the_model, the_priors, the_statistics
from .phrases import amount, named, number, percent, span, valued
from .record import Record

_GAIN = "information gain (the Kullback-Leibler divergence of the posterior from the prior)"
_CHOICES = {
    "scratch_rows": ("the width of the scratch", "rows"),
    "cells": ("the number of cells", ""),
    "duration": ("the duration", "h"),
    "images": ("the number of later images", ""),
    "replicates": ("the number of wells", ""),
    "tracked_cells": ("the number of tracked cells", ""),
}


def compare_designs(record: Record) -> Iterator[str]:
    settings, card = record.settings, record.card
    yield f"Following Parker et al. (2018), experimental designs were compared by their expected {_GAIN}."
    yield from the_model(card, of_these_data=False)
    for name, design in settings["designs"].items():
        if words := experiment([design]):
            yield f"The design “{name}” gave {words}{_seeding(design)}."
    yield from the_priors(settings["prior"], card)
    yield from the_statistics(settings["statistics"])
    truth = valued(settings["truth"], card) if settings["truth"] else "draws from the prior"
    yield (
        f"Every set of up to {counted(settings['largest_set'], 'statistics')} was ranked on "
        f"{settings['data_sets']:,} data sets simulated at {truth}, and then scored on as many others. Posteriors came "
        f"from {ABC}, which kept the nearest {round(settings['accept'] * settings['draws']):,} of "
        f"{settings['draws']:,} simulations of each design. Those draws were {ADJUSTMENTS[settings['adjustment']]}."
    )
    if settings["adjustment"] == "bounded":
        yield "Any posterior too narrow for that to resolve was estimated from further simulations near the truth."


def _seeding(design: Mapping[str, Any]) -> str:
    if "seeding" not in design:
        return ""
    rows, columns = design["lattice (rows, columns)"]
    return f", from a random seeding of {design['seeding']['sites']:,} sites, with {columns} × {rows} sites in view"


def optimise_design(record: Record) -> Iterator[str]:
    settings, card = record.settings, record.card
    yield from the_model(card)
    if "method" in settings:  # before that was recorded, these two were as the user gave them, or absent
        yield from the_priors(settings["prior"], card)
        yield from the_statistics(settings["statistics"])
    choices = joined([f"{words} ({span(settings[name], units)})" for name, (words, units) in _CHOICES.items()])
    yield (
        f"Scratch assays were designed for {valued(settings['truth'], card)} by minimising their cost and maximising "
        f"their {_GAIN} with NSGA-II (Deb et al. 2002) in pymoo (Blank & Deb 2020), over "
        f"{counted(settings['generations'], 'generations')} of {settings['population']:,} designs. The search varied "
        f"{choices}. The gain came from a normal approximation, with the Fisher information of the summary statistics "
        "estimated by simulation, and the best designs were scored again with fresh simulations."
    )
    if spread := settings.get("spread"):
        sds = joined([f"{number(value, 2)} for {in_words(name)}" for name, value in spread.items()])
        yield f"Wells were taken to vary, with an SD of the log of {sds}."
    if precision := settings.get("precision"):
        limits = joined([f"{in_words(name)} to ±{percent(share)}" for name, share in precision.items()])
        yield f"A design had to give {limits} (90% interval)."
    if budget := settings.get("budget"):
        yield f"The cost was limited to {number(budget)}."


def design_movies(record: Record) -> Iterator[str]:
    settings = record.settings
    values = joined([f"{in_words(name)} = {amount(*value)}" for name, value in settings["truth"].items()])
    yield (
        "The number of cells to track was calculated from the Fisher information of the steps of a persistent random "
        f"walk (Uhlenbeck & Ornstein 1930) in {settings['dimensions']}D, with {values}"
        f"{', as estimated from a pilot experiment' * settings['from_pilot']}. For each frame interval and duration, "
        "it is the least, but at least 10, that gives the motility coefficient and the persistence time to "
        f"±{percent(settings['precision'])} (90% interval)."
    )
    if spread := settings["cell_spread"]:
        yield f"The log of the motility coefficient was taken to vary between cells with an SD of {number(spread, 2)}."


def replicates_needed(record: Record) -> Iterator[str]:
    settings = record.settings
    effects = [
        f"a {kind} of {number(size)}" + f" in {named([name])}" * (name != "any")
        for name, (kind, size) in settings["effects"].items()
    ]
    source = "averaged over the posterior of the variation between replicates in a pilot experiment"
    if not settings["from_pilot"]:
        sds = joined(list(dict.fromkeys(number(spread) for spread in settings["spreads"])))
        source = f"for an assumed SD between replicates of {sds} (on the log scale for a ratio)"
    yield (
        f"The number of replicates was the least, from 3 upwards, that gave {percent(settings['power'])} power to "
        f"detect {joined(effects)} in {'a paired' if settings['paired'] else 'an unpaired'} two-sided Student's t test "
        f"at the {percent(1 - settings['level'])} level. The power was {source}."
    )
    if settings["conditions"] > 2:
        yield f"The level allowed for {settings['conditions'] - 1} comparisons with the control (Šidák 1967)."
