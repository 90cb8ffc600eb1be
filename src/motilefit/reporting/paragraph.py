"""Write the methods paragraph of any result."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from .._printing import as_html
from ..files import result_to_tree
from ..references import cited_in
from ..results.labels import versions
from ..words import joined
from . import of_checks, of_choices, of_conditions, of_designs, of_fits, of_tracks
from .record import Record

#: By the kind of result or, for the small tables of the kind "check", by the call that made them.
WRITERS: dict[str, Callable[[Record], Iterator[str]]] = {
    "posterior": of_fits.posterior,
    "estimate": of_fits.data_cloning,
    "reference_table": of_fits.reference_table,
    "comparison": of_conditions.compare_conditions,
    "dose_response": of_conditions.dose_response,
    "found_model": of_choices.find_model,
    "model_choice": of_choices.choose_model,
    "front": of_choices.calibrate,
    "front_comparison": of_choices.compare_fronts,
    "motility_profile": of_tracks.motility_profile,
    "heterogeneity": of_tracks.heterogeneity,
    "design_ranking": of_designs.compare_designs,
    "design_front": of_designs.optimise_design,
    "design_movies": of_designs.design_movies,
    "replicates_needed": of_designs.replicates_needed,
    "prediction": of_checks.predict,
    "forecast": of_checks.forecast,
    "information_gain": of_checks.information_gain,
    "rehearsal": of_checks.rehearse,
    "ranks": of_checks.ranks,
    "coverage": of_checks.coverage,
    "recovery": of_checks.recovery,
    "tolerance": of_checks.tolerance,
    "goodness_of_fit": of_checks.goodness_of_fit,
}
_ALWAYS_USED = {"numpy": "NumPy", "scipy": "SciPy", "numba": "Numba"}
_USED_IF_NAMED = {"pyabc": "pyABC", "pymoo": "pymoo"}


class Paragraphs(str):
    """Text that a notebook or a prompt shows as it is, with no quotation marks."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return as_html(filter(None, self.splitlines()))


def methods(result: Any) -> str:
    """A paragraph for the methods section of a paper, followed by the references that it cites.

    It gives the data, the model, the priors, the statistics, the method and its settings, the test of fit, the seed and
    the versions. It is written from what the result recorded, so it is the same after `save` and `load`. A result from
    an earlier version may have recorded less, and then gets fewer sentences. Add how the data were acquired, and what
    any code of your own does. The result's other `cautions` are not included.

    Parameters
    ----------
    result
        Anything that `save` takes. One that was made from another, as a prediction or a table of dose curves is,
        describes that one first.

    Examples
    --------
    >>> import motilefit as mf
    >>> text = methods(mf.reference_table(mf.ExclusionProcess(), "cell_count", draws=100, seed=1, progress=False))
    >>> "The reference table held 100 simulations at draws from the prior." in text
    True
    """
    records = [Record(result_to_tree(result))]
    while (origin := records[0].origin) is not None:
        records.insert(0, origin)
    text = " ".join(sentence for record in records for sentence in _sentences(record))
    if records[-1].kind == "front_comparison":
        records = list(of_choices.fronts_in(records[-1]).values())
    text = " ".join([text, *_the_software(records, text)])
    references = cited_in(text)
    return Paragraphs("\n".join([text, *(["", "References", *references] if references else [])]))


def _sentences(record: Record) -> Iterator[str]:
    if record.kind == "check" and not record.settings:
        return iter(["The table is from a check whose settings were not recorded."])
    return WRITERS[record.settings["method"] if record.kind == "check" else record.kind](record)


def _the_software(records: list[Record], text: str) -> Iterator[str]:
    # A profile's file holds only tracks, which the version that is running measures.
    recorded = [versions() if own.kind == "motility_profile" else own.attributes.get("versions") for own in records]
    found = [json.loads(own) for own in recorded if own]

    def with_version(package: str, name: str) -> str:
        return f"{name} {' and '.join(dict.fromkeys(own[package] for own in found if package in own))}".strip()

    used = {package: name for package, name in _USED_IF_NAMED.items() if name in text} | _ALWAYS_USED
    libraries = [with_version(*entry) for entry in used.items() if any(entry[0] in own for own in found)]
    yield f"The analysis used {with_version('motilefit', 'motilefit')}{f' with {joined(libraries)}' * bool(libraries)}."
    if seeds := list(dict.fromkeys(str(int(own.attributes["seed"])) for own in records if "seed" in own.attributes)):
        yield f"The random {'seeds were' if seeds[1:] else 'seed was'} {joined(seeds)}."
