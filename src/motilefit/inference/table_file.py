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
_DRAWS_TO_CHECK = 32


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
    """Simulate some draws again, for a table with no examples. If our statistics differ too, that shows nothing."""
    layout, columns = table.layout.subset(own + ours)
    draws = spanning_rows(table.values[:, table.layout.subset(own)[1]], _DRAWS_TO_CHECK)
    seeds, functions = Streams(table.seed).child("table").seeds(len(table)), [table.functions[n] for n in layout.names]
    batches = model.batches(table.theta[draws], seeds[draws])
    found = np.vstack([layout.evaluate(functions, batch) for batch in batches])
    same = layout.split(agree(found, table.values[np.ix_(draws, columns)]))
    if not all(same[name].all() for name in ours):
        return False
    if edited := [name for name in own if not same[name].all()]:
        raise ValueError(edited_message(edited) + " If the function is as it was, the model is not.")
    return True
