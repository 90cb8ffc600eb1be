"""The table that a result leads with, in the same form under both versions of ArviZ."""

from typing import Any

import pandas as pd

from ..results.posterior import to_tree

_GROUPS = ("estimate", "comparison")


def summary_table(result: Any) -> pd.DataFrame:
    """The `estimate` group of `data_cloning`, or the `comparison` group of `compare_conditions`, as a DataFrame."""
    groups = to_tree(result).children
    for name in _GROUPS:
        if name in groups:
            return groups[name].to_dataset().to_dataframe()
    raise ValueError(f"This result has none of the groups {_GROUPS}. For a posterior, use arviz.summary.")
