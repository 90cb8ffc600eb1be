"""A reference table as a tree of labelled arrays, which is how it is stored."""

import json
import warnings
from typing import Any

import numpy as np
import xarray as xr

from ..data.labels.labelled import listed
from ..models.interface import ModelInterface
from ..results.examples import Examples, edited_message
from ..results.labels import ModelCard, provenance, to_json
from ..running.seeds import Streams
from ..running.spot_checks import agree, spanning_rows
from ..running.storage import stamp
from ..stats.selection import Layout, Slot, built_in, select
from .prior import prior_of
from .prior_record import in_words, upgraded
from .table import ReferenceTable

KIND = "reference_table"
_EXAMPLES = "examples"
_DRAWS_TO_CHECK, _DRAWS_TO_AVERAGE, _EDITED_IN_ERRORS = 32, 500, 5


def table_to_tree(table: ReferenceTable) -> xr.DataTree:
    ours = built_in()
    attributes = {
        **stamp(KIND),
        **provenance(table.card, table.seed, table.settings),
        **({"versions": table.versions} if table.versions else {}),
        "bounds": to_json(table.bounds),
        "layout": to_json(table.layout.slots),
        # A user's statistic may share its name with one of ours, and must not be mistaken for it later.
        "built_in": to_json([name for name, entry in table.functions.items() if ours.get(name) is entry]),
    }
    groups = {"/": xr.Dataset(attrs=attributes), "parameters": table.parameters, "summaries": table.summaries}
    if table.examples.values:
        groups[_EXAMPLES] = table.examples.to_dataset()
    return xr.DataTree.from_dict(groups)


def table_from_tree(tree: xr.DataTree, statistics: Any, model: ModelInterface | None, prior: Any) -> ReferenceTable:
    card, attributes = ModelCard.from_json(tree.attrs["model"]), tree.attrs
    layout = Layout(tuple(Slot(*slot) for slot in json.loads(attributes["layout"])))
    settings = json.loads(attributes["settings"])
    settings["prior"] = upgraded(settings["prior"])
    ours = {name: built_in()[name] for name in json.loads(attributes["built_in"])}
    given = select(statistics) if listed(statistics) else ()
    own = [entry for entry in given if entry.name in layout.names and entry.name not in ours]
    used = None if model is None else prior_of(model, prior)
    if used is not None and used.description != settings["prior"]:
        raise ValueError(f"The table was made with the prior {in_words(settings['prior'])}, and not with {used}.")
    table = ReferenceTable(
        theta=np.column_stack([tree["parameters"][name].to_numpy() for name in card.parameters]),
        values=np.hstack([slot.flatten(tree["summaries"][slot.name].to_numpy()) for slot in layout.slots]),
        layout=layout,
        card=card,
        bounds=np.array(json.loads(attributes["bounds"])),
        seed=int(attributes["seed"]),
        settings=settings,
        functions={entry.name: entry for entry in own} | ours,
        density=None if used is None else used.density,
        examples=Examples.from_dataset(tree[_EXAMPLES].to_dataset()) if _EXAMPLES in tree.children else Examples(),
        versions=attributes["versions"],
    )
    table.examples.require_same(own)
    unchecked = [entry.name for entry in own if entry.name not in table.examples.values]
    if unchecked and (model is None or not _checked_by_simulating(table, unchecked, list(ours), model)):
        warnings.warn(
            f"This file cannot show whether {', '.join(unchecked)} is as it was when the table was made. If it has "
            "been edited, posteriors will be wrong." + " Give model= too, and it will be checked." * (model is None),
            stacklevel=3,
        )
    return table


def _checked_by_simulating(table: ReferenceTable, own: list[str], ours: list[str], model: ModelInterface) -> bool:
    """Simulate some draws again, for a table with no examples, and say whether they gave the very same values.

    If our own statistics differ too, the simulator draws other random numbers than it did. Then the values can only
    be compared on average, which shows a large edit and may miss a small one.
    """
    layout, columns = table.layout.subset(own + ours)
    seeds, functions = Streams(table.seed).child("table").seeds(len(table)), [table.functions[n] for n in layout.names]

    def found_and_stored(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        batches = model.batches(table.theta[draws], seeds[draws])
        found = np.vstack([layout.evaluate(functions, batch) for batch in batches])
        return found, table.values[np.ix_(draws, columns)]

    spanning = spanning_rows(table.values[:, table.layout.subset(own)[1]], _DRAWS_TO_CHECK)
    same = layout.split(agree(*found_and_stored(spanning)))
    if not (repeats := all(same[name].all() for name in ours)):
        # The sign test: a value is as likely to have risen as to have fallen.
        signs = np.nan_to_num(np.sign(np.subtract(*found_and_stored(np.arange(len(table))[:_DRAWS_TO_AVERAGE]))))
        same = layout.split(abs(signs.sum(axis=0)) <= _EDITED_IN_ERRORS * np.sqrt(abs(signs).sum(axis=0)))
    if edited := [name for name in own if not same[name].all()]:
        raise ValueError(edited_message(edited) + " If the function is as it was, the model is not.")
    return repeats
