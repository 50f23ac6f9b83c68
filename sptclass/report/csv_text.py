"""Tables as CSV files."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sptclass.io.number_text import Numbers, text_blocks

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"[=+\-@\t\r](?![\d.]+$)")


def write_table(path: Path, table: pd.DataFrame) -> None:
    table.to_csv(path, index=False, encoding="utf-8", lineterminator="\n")


def without_formulas(table: pd.DataFrame) -> pd.DataFrame:
    """Mark the text that a spreadsheet would run, such as `=1+1` or `+ligand`, as text.

    A cell's name is a path, and stays one with `./` in front.
    """

    def as_text(value: Any, mark: str) -> Any:
        return mark + value if isinstance(value, str) and _FORMULA.match(value) else value

    marked = table.copy()
    for name in table.select_dtypes(exclude="number"):
        marked[name] = [as_text(value, "./" if name == "name" else "'") for value in table[name]]
    return marked


def write_numbers(path: Path, table: pd.DataFrame) -> None:
    """A table that has only numbers, many times as fast as pandas writes it."""
    parts = [part for name in table for part in (",", _numbers(table[name]))]
    with path.open("wb") as file:
        file.write(",".join(table.columns).encode() + b"\n")
        file.writelines(text_blocks(len(table), *parts[1:]))


def _numbers(column: pd.Series) -> Numbers:
    if column.dtype.kind in "iu":
        return Numbers(column.to_numpy(np.int64, na_value=0), missing=column.isna().to_numpy())
    return Numbers.rounded(column.to_numpy(float))
