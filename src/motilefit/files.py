"""Save and load any result."""

from importlib import import_module
from typing import Any

import pandas as pd
import xarray as xr

from .inference.table import ReferenceTable
from .inference.table_file import KIND, table_from_tree, table_to_tree
from .models.base import as_model
from .models.interface import ModelInterface
from .results import profile_file
from .results.frames import INDEX, frame_from_tree, frame_to_tree
from .results.posterior import to_arviz, to_tree
from .running.storage import PathLike, read_tree, write_tree
from .stats.measures.profile import MotilityProfile

# Results with a class of their own, which is imported only if a file needs it.
_CLASSES = {
    "front": (".pareto.front", "Front"),
    "front_comparison": (".pareto.comparison", "FrontComparison"),
    "model_choice": (".studies.choice", "ModelChoice"),
    "found_model": (".studies.finding.result", "FoundModel"),
    "heterogeneity": (".studies.heterogeneity.variation", "Heterogeneity"),
}


def save(result: Any, path: PathLike) -> None:
    """Write a result as netCDF. An earlier file stays until the new one is whole, and keeps its permissions.

    Examples
    --------
    >>> save(posterior, "posterior.nc")  # doctest: +SKIP
    >>> posterior = load("posterior.nc")  # doctest: +SKIP
    """
    write_tree(result_to_tree(result), path)


def result_to_tree(result: Any) -> xr.DataTree:
    """Any result in the form in which it is stored."""
    if isinstance(result, ReferenceTable):
        tree = table_to_tree(result)
    elif isinstance(result, MotilityProfile):
        tree = profile_file.profile_to_tree(result)
    elif isinstance(result, pd.DataFrame):
        tree = frame_to_tree(result)
    elif isinstance(result, xr.Dataset):
        tree = xr.DataTree(result)
    else:
        tree = result.to_tree() if hasattr(type(result), "to_tree") else to_tree(result)
    if "motilefit_format" not in tree.attrs:
        raise ValueError(
            "This is not a whole result of motilefit, so it has no record of how it was made. Pass the result that it "
            "came from or, to store it, use its own to_netcdf or to_csv method."
        )
    return tree


def load(path: PathLike, *, statistics: Any = (), model: ModelInterface | None = None, prior: Any = None) -> Any:
    """Read what `save` wrote.

    A file holds no code, so a reference table may need some again before it can give a posterior.

    Parameters
    ----------
    statistics : list, optional
        Your own statistics, if the table has any. One that gives other values than it did is refused.
    model, prior : optional
        As they were given to `reference_table`, if the prior is more than a range for each parameter.

    Examples
    --------
    >>> table = load("table.nc", statistics=[front_position])  # doctest: +SKIP
    """
    tree = read_tree(path)
    if (kind := tree.attrs["motilefit_kind"]) == KIND:
        return table_from_tree(tree, statistics, None if model is None else as_model(model), prior)
    if kind == profile_file.KIND:
        return profile_file.profile_from_tree(tree)
    if INDEX in tree.attrs:
        return frame_from_tree(tree)
    if kind in _CLASSES:
        module, name = _CLASSES[kind]
        return getattr(import_module(module, __package__), name).from_tree(tree)
    return to_arviz(tree) if tree.children else tree.to_dataset()
