"""Cut a graph of spots and links into unbranched tracks."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..formats import Format
from .table import Table

CUT_LINKS = "links at divisions and merges, where tracks were cut"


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
    label = pd.Categorical(pd.arrays.IntegerArray(lineage, mask=lineage < 0))
    track, cut = unbranched(when, ids.to_numpy(), ends, label, np.zeros(len(ids), int))
    table = Table.of(spots.iloc[:, 1:].assign(track_id=track), name, row_word)
    return replace(table, format=format, dropped={CUT_LINKS: cut})


def unbranched(
    when: np.ndarray, ids: np.ndarray, ends: np.ndarray, lineage: pd.Categorical | None, movie: np.ndarray
) -> tuple[pd.Categorical, int]:
    """The name of each spot's track, and the number of links that were cut.

    Parameters
    ----------
    when, ids, movie : array
        Each spot's time, a number that orders sisters, and the movie within which its lineage's name is unique.
    ends : (links, 2) array
        The indices of linked spots, in either order.
    lineage : Categorical, optional
        A spot whose lineage is missing gets no track. By default the connected spots are numbered from 1.
    """
    count = len(ids)
    early, late = np.where(when[ends[:, 0]] > when[ends[:, 1]], ends.T[::-1], ends.T).astype(np.int64)
    early, late = np.divmod(pd.unique(early * count + late), count)
    children, parents = np.bincount(early, minlength=count), np.bincount(late, minlength=count)
    plain = (children[early] == 1) & (parents[late] == 1) & (when[early] != when[late])
    branch = _components(np.column_stack([early, late])[plain], count)
    if lineage is None:
        lineage = pd.Categorical(_components(ends, count) + 1)

    spots = pd.DataFrame({"movie": movie, "lineage": lineage.codes, "when": when, "spot": ids}, copy=False)
    branches = spots.groupby(branch).min()
    branches = branches[branches["lineage"] >= 0].sort_values(["when", "spot"])
    siblings = branches.groupby(["movie", "lineage"])["spot"]
    names = pd.Series(lineage.categories[branches["lineage"]], branches.index).astype(str)
    names = names.where(siblings.transform("size") == 1, names + "_" + (siblings.cumcount() + 1).astype(str))
    return pd.Categorical(names.reindex(range(branch.max() + 1)))[branch], int((~plain).sum())


def _components(ends: np.ndarray, count: int) -> np.ndarray:
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(ends), bool), (ends[:, 0], ends[:, 1])), shape=(count, count))
    return csgraph.connected_components(graph, directed=False)[1]
