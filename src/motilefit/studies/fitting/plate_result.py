"""The result of `fit` for wells, which has a population for each of their conditions."""

from collections.abc import Mapping
from typing import Any

import xarray as xr

from ...results.posterior import common_groups, label_particles
from .plate_fit import PlateFit
from .well_fit import borrowed_by, has_likelihood
from .wells import OneWell

_MOST_NAMED = 4


def plate_groups(plates: Mapping[str, PlateFit]) -> dict[str, xr.Dataset]:
    """With several conditions, what describes a population has a last axis for them."""
    each, wells = (
        [_of_population(plate) for plate in plates.values()],
        [plate.labelled_wells() for plate in plates.values()],
    )
    groups = each[0]
    if len(plates) > 1:
        for name in groups.keys() - {"prior"}:
            joined = xr.concat([own[name] for own in each], "condition", join="outer", data_vars="all")
            groups[name] = joined.assign_coords(condition=list(plates)).transpose(..., "condition")
        wells = [
            own.assign_coords(condition=("well", [name] * own.sizes["well"]))
            for name, own in zip(plates, wells, strict=True)
        ]
        # Labels that only some conditions have are part of the conditions' names.
        common = set.intersection(*(set(own.coords) for own in wells))
        wells = [own.drop_vars(set(own.coords) - common) for own in wells]
    fewest = min(own.sizes["draw"] for own in wells)
    groups["wells"] = xr.concat([own.isel(draw=slice(fewest)) for own in wells], "well")
    particles = [
        label_particles(well.problem.simulator.card, [run.particles for run in well.runs])
        for plate in plates.values()
        for well in plate.wells
    ]
    together = xr.concat(particles, "well", join="outer", fill_value={"weight": 0}).transpose(..., "well")
    return groups | {"weighted_particles": together.assign_coords(well=groups["wells"]["well"].to_numpy())}


def _of_population(plate: PlateFit) -> dict[str, xr.Dataset]:
    card, layout = plate.simulator.card, plate.simulator.layout
    centre = plate.population.centre[..., : len(card.parameters)]
    groups = common_groups(card, layout, plate.observed, centre, plate.predicted, plate.prior_draws, plate.test)
    return groups | {"posterior": plate.labelled_population()}


def plate_settings(plates: Mapping[str, PlateFit]) -> dict[str, Any]:
    """Regions, tolerances and generations are by well."""
    first, wells = next(iter(plates.values())), [well for plate in plates.values() for well in plate.wells]
    return {
        **sampler_settings(plates),
        "replicate_scales": dict(zip(first.simulator.card.parameters, first.scales, strict=False)),
        "mirrored": not isinstance(wells[0].problem.simulator.model, OneWell),
        "region": [well.region for well in wells],
        "tolerances": [[run.tolerance for run in well.runs] for well in wells],
        "generations": [[run.generations for run in well.runs] for well in wells],
        "simulations": sum(well.simulations + sum(run.simulations for run in well.runs) for well in wells),
    }


def sampler_settings(plates: Mapping[str, PlateFit]) -> dict[str, Any]:
    """How the wells were fitted. `reporting.of_fits.SAMPLERS` has the sentences for each sampler."""
    if not all(has_likelihood(well.problem) for plate in plates.values() for well in plate.wells):
        return {"sampler": "abc_smc"}
    borrowed = [[borrowed_by(well.problem) for well in plate.wells] for plate in plates.values()]
    lent = {name for wells in borrowed if not all(wells) for names in wells for name in names}
    return {"sampler": "tempering", "lent": sorted(lent)}


def plate_cautions(plates: Mapping[str, PlateFit]) -> list[str]:
    """Each caution once, with the conditions that it is about unless it is about them all."""
    about: dict[str, list[str]] = {}
    for name, plate in plates.items():
        for text in plate.cautions:
            about.setdefault(text, []).append(repr(name))

    def prefix(names: list[str]) -> str:
        more = f" and {len(names) - _MOST_NAMED} more conditions" * (len(names) > _MOST_NAMED)
        return "" if len(names) == len(plates) else f"In {', '.join(names[:_MOST_NAMED])}{more}: "

    return [prefix(names) + text for text, names in about.items()]
