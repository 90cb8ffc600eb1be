"""A table as a CSV file whose names and labels a spreadsheet shows as text, and the readers read back as they were."""

import csv
import os

import pandas as pd

from ..._atomic import replacing
from ..labels.names import escaped


def write_csv(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    table, texts = table.rename(columns=escaped), list(table.columns)
    for heading in table.select_dtypes(exclude="number").columns:
        codes, names = pd.factorize(table[heading])
        table[heading] = pd.Index([*(escaped(str(name)) for name in names), ""])[codes]
        texts += map(str, names)
    # A spreadsheet may take these for separators, and would then split a name that has no quotation marks.
    quoting = csv.QUOTE_NONNUMERIC if any(mark in text for text in texts for mark in ";|\t") else csv.QUOTE_MINIMAL
    with replacing(path) as partial:
        # Excel needs the byte-order mark to show accents.
        table.to_csv(partial, index=False, encoding="utf-8-sig", quoting=quoting)
