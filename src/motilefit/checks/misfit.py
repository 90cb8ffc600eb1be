"""Read the test of goodness of fit that a result carries."""

from typing import Any

import pandas as pd

from .._checks import positive_number
from ..results.frames import as_check
from ..results.goodness import TOGETHER, Goodness
from ..results.posterior import to_tree


def goodness_of_fit(posterior: Any, *, level: float = 0.05) -> pd.DataFrame:
    """Which statistics the fitted model cannot reproduce. Nothing is simulated.

    Returns
    -------
    DataFrame
        A row for each statistic and one for all together. `p_value` allows for the number of rows, so the model
        is rejected if any is below `level`. `conflict` is how far a statistic lies from what the others imply,
        where 1 is the simulations' 95th percentile. `missed` marks those to blame. A comparison has these rows for
        each condition.
    """
    tree = to_tree(posterior)
    if "goodness_of_fit" not in tree.children:
        raise ValueError("This result holds no test of fit. Pass a posterior from fit or from a reference table.")
    tests, level = tree.children["goodness_of_fit"].to_dataset(), positive_number(level, "level")
    if "condition" not in tests.dims:
        table = _table(Goodness.from_dataset(tests), level)
    else:
        names = tests["condition"].to_numpy().tolist()
        tables = {name: _table(Goodness.from_dataset(tests.sel(condition=name)), level) for name in names}
        table = pd.concat(tables, names=["condition"])
    return as_check(table, "goodness_of_fit", {"level": level}, tree)


def _table(test: Goodness, level: float) -> pd.DataFrame:
    missed = test.missed(level) + [TOGETHER] * bool(test.p_values[-1] <= level)
    columns = {"p_value": test.p_values, "conflict": test.conflicts, "missed": [n in missed for n in test.names]}
    return pd.DataFrame(columns, pd.Index(test.names, name="statistic"))
