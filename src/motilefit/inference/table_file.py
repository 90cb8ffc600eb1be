"""A reference table as a tree of labelled arrays, which is how it is stored."""

import json
from typing import Any

import numpy as np
import xarray as xr

from ..results.labels import ModelCard, provenance, to_json
from ..running.storage import stamp
from ..stats.selection import Layout, Slot, as_list, built_in, select
from .prior import prior_of
from .table import ReferenceTable

KIND = "reference_table"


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
    return xr.DataTree.from_dict(groups)


def table_from_tree(tree: xr.DataTree, statistics: Any, model: Any, prior: Any) -> ReferenceTable:
    card, attributes = ModelCard.from_json(tree.attrs["model"]), tree.attrs
    layout = Layout(tuple(Slot(*slot) for slot in json.loads(attributes["layout"])))
    settings = json.loads(attributes["settings"])
    own = select(statistics) if as_list(statistics) else ()
    functions = {name: built_in()[name] for name in json.loads(attributes["built_in"])}
    used = None if model is None else prior_of(model, prior)
    if used is not None and used.description != settings["prior"]:
        raise ValueError(f"The table was made with the prior {settings['prior']}, not {used.description}.")
    return ReferenceTable(
        theta=np.column_stack([tree["parameters"][name].to_numpy() for name in card.parameters]),
        values=np.hstack([slot.flatten(tree["summaries"][slot.name].to_numpy()) for slot in layout.slots]),
        layout=layout,
        card=card,
        bounds=np.array(json.loads(attributes["bounds"])),
        seed=int(attributes["seed"]),
        settings=settings,
        functions={entry.name: entry for entry in own} | functions,
        density=None if used is None else used.density,
        versions=attributes["versions"],
    )
