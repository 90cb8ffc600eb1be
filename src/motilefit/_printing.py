"""How data and results show themselves: as text in a terminal, and as HTML in a notebook."""

import html
import textwrap
from collections.abc import Iterable
from typing import Any, TypeAlias

import pandas as pd

#: A paragraph or a table. A table's index is shown unless it only counts the rows.
Block: TypeAlias = str | pd.DataFrame
_WIDTH, _MOST_ROWS = 100, 60


class Printed:
    """An object that gives an account of itself in paragraphs and tables."""

    def _blocks(self) -> Iterable[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n\n".join(map(_as_text, self._blocks())).replace(":\n\n", ":\n")

    def _repr_html_(self) -> str:
        return as_html(self._blocks())


def as_html(blocks: Iterable[Block]) -> str:
    """Users' names stay text: they are escaped, and the classes keep MathJax from reading a $ as mathematics."""
    parts = (
        f"<p>{html.escape(block)}</p>" if isinstance(block, str) else block.to_html(border=0, **_options(block))
        for block in blocks
    )
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _as_text(block: Block) -> str:
    if isinstance(block, str):
        return textwrap.fill(block, _WIDTH, break_long_words=False, break_on_hyphens=False)
    return block.to_string(**_options(block))


def _options(table: pd.DataFrame) -> dict[str, Any]:
    is_labelled = not isinstance(table.index, pd.RangeIndex)
    return {"index": is_labelled, "float_format": _three_digits, "na_rep": "-", "max_rows": _MOST_ROWS}


def _three_digits(value: float) -> str:
    """The second rounding writes 1230 in place of 1.23e+03."""
    return f"{float(f'{value:.3g}'):g}"
