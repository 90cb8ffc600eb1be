"""The sentences about what is measured on tracks with no fit of a model: their profile and their heterogeneity."""

from collections.abc import Iterator

from ..data.account import counted
from ..results.profile_file import profile_from_tree
from ..studies.heterogeneity.variation import Heterogeneity
from .of_data import experiment, the_data
from .phrases import amount, number
from .record import Record


def motility_profile(record: Record) -> Iterator[str]:
    profile = profile_from_tree(record.tree)
    batch = profile.batch
    sizes = {"tracks": len(batch.spans), "points": int((batch.spans[:, 1] - batch.spans[:, 0]).sum())}
    extent = {"dimensions": batch.dimensions, "frame intervals (min)": batch.intervals.tolist(), **sizes}
    yield f"The data were {experiment([extent | {'min_displacement': profile.min_displacement}])}."
    yield (
        "Speed was the length of a step over its duration, turn speed the angle between successive steps over the "
        "frame interval, and the meandering index a track's net displacement over its path length (Read et al. 2016). "
        f"The arrest coefficient was the share of steps slower than {amount(profile.arrest_speed, 'µm/min')}."
    )
    if profile.cue is not None:
        cue = "towards a given point" if profile.cue.is_point else "along a given direction"
        yield f"Forward migration was measured {cue}."
    yield from how_tracks_were_measured()
    if profile.wrong_links:
        yield f"That made {counted(profile.wrong_links, 'cuts')}."
    units = "whole tracks and over whole movies, whichever was wider" if len(batch.intervals) > 1 else "whole tracks"
    yield f"Intervals are Student's, from a jackknife over {units}."


def how_tracks_were_measured() -> Iterator[str]:
    yield (
        "The motility coefficient, persistence time and localisation error were estimated by maximum likelihood from "
        "the steps, under Fürth's formula for the mean squared displacement (MSD) of a persistent random walk "
        "(Uhlenbeck & Ornstein 1930), with a second time scale if the tracks showed one. For these, the drift and the "
        "slope of the log MSD, tracks were cut at presumed tracking errors: steps over three times as fast as both the "
        "movie's upper quartile and the steps around them."
    )


def heterogeneity(record: Record) -> Iterator[str]:
    settings, result = record.settings, Heterogeneity.from_tree(record.tree)
    yield from the_data(record, record.card.design)
    is_current = record.attributes.get("correction") == "Sidak"
    memory = " with the same pooled speeds and turns, and the same memory of them," * is_current
    collisions = f" Those cells were {amount(settings['cell_diameter'], 'µm')} across and could not overlap."
    yield (
        "To test whether cells differed, the share of the variance in speed and in turn speed that lay between tracks "
        f"was ranked among its values in {settings['simulations']:,} simulations of identical cells{memory} that were "
        f"imaged in the same way.{collisions * (settings['cell_diameter'] > 0)}"
    )
    correction = "the correction of Šidák (1967)" if is_current else "Bonferroni's correction"
    yield f"The two tests were combined with {correction}, which gave p = {number(result.p_value, 2)}."
    if settings["fits"]:
        times = "once" if settings["fits"] == 1 else f"{settings['fits']} times"
        yield (
            f"Following Read et al. (2016), each candidate distribution was also fitted {times} "
            f"to the pooled values. Each fit generated {counted(settings['datasets'], 'datasets')}, whose medians by "
            "track were compared with the observed ones by the Kolmogorov-Smirnov distance."
        )
