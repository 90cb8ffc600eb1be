"""Cut a graph of spots and links into unbranched tracks."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..formats import Format
from .table import Table


def lineage_table(
    spots: pd.DataFrame, links: np.ndarray, lineages: np.ndarray | None, *, name: str, row_word: str, format: Format
) -> Table:
    """The spots with a `track_id`, which is missing for those that have no link.

    Parameters
    ----------
    spots : DataFrame
        The first column is the spot's id, the second its frame or time, and the others are kept as they are.
    links : (links, 2) array
        Pairs of spot ids, in either order. Those at a split or a merge belong to no track.
    lineages : array, optional
        The id of each link's lineage. One that branches gives tracks such as 7_1, 7_2 and 7_3, in order of time.
    """
    ids, when = pd.Index(spots.iloc[:, 0]), spots.iloc[:, 1].to_numpy()
    if not ids.is_unique or ((ends := ids.get_indexer(links.ravel()).reshape(-1, 2)) < 0).any():
        raise ValueError(f"{name} has links to spots that it lacks, or two spots with one id. Export it again.")
    lineage = np.full(len(ids), -1)
    lineage[ends] = (_components(ends, len(ids))[ends[:, 0]] if lineages is None else lineages)[:, None]
    ends = np.unique(np.where((when[ends[:, 0]] > when[ends[:, 1]])[:, None], ends[:, ::-1], ends), axis=0)
    children, parents = (np.bincount(end, minlength=len(ids)) for end in ends.T)
    plain = (children[ends[:, 0]] == 1) & (parents[ends[:, 1]] == 1) & (when[ends[:, 0]] != when[ends[:, 1]])
    branch = _components(ends[plain], len(ids))

    branches = pd.DataFrame({"lineage": lineage, "when": when, "spot": ids}).groupby(branch).min()
    siblings = branches.sort_values(["when", "spot"]).groupby("lineage")["spot"]
    names = branches["lineage"].astype(str)
    names = names.where(
        siblings.transform("size").sort_index() == 1, names + "_" + (siblings.cumcount() + 1).astype(str)
    )
    track = names.mask(branches["lineage"] < 0).sort_index().to_numpy()[branch]
    table = Table.of(spots.iloc[:, 1:].assign(track_id=track), name, row_word)
    return replace(
        table, format=format, dropped={"links at divisions and merges, where tracks were cut": (~plain).sum()}
    )


def _components(ends: np.ndarray, count: int) -> np.ndarray:
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(ends), bool), (ends[:, 0], ends[:, 1])), shape=(count, count))
    return csgraph.connected_components(graph, directed=False)[1]
