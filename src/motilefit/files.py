"""Save and load any result."""

from typing import Any

from .abc.table import ReferenceTable
from .abc.table_file import KIND, table_from_tree, table_to_tree
from .pareto import front
from .results.posterior import to_arviz, to_tree
from .results.storage import PathLike, read_tree, write_tree


def save(result: Any, path: PathLike) -> None:
    """Write a posterior, a reference table or a front as netCDF. An earlier file stays until the new one is whole."""
    if isinstance(result, ReferenceTable):
        tree = table_to_tree(result)
    else:
        tree = result.to_tree() if isinstance(result, front.Front) else to_tree(result)
    if "motilefit_format" not in tree.attrs:
        raise ValueError("This is not a whole result of motilefit. Write it with its own to_netcdf method.")
    write_tree(tree, path)


def load(path: PathLike, *, statistics: Any = (), model: Any = None, prior: Any = None) -> Any:
    """Read what `save` wrote.

    A file holds no code, so a reference table may need some again before it can give a posterior.

    Parameters
    ----------
    statistics : list, optional
        Your own statistics, if the table has any.
    model, prior : optional
        As they were given to `reference_table`, if the prior is more than a range for each parameter.
    """
    tree = read_tree(path)
    if tree.attrs["motilefit_kind"] == front.KIND:
        return front.Front.from_tree(tree)
    return table_from_tree(tree, statistics, model, prior) if tree.attrs["motilefit_kind"] == KIND else to_arviz(tree)
