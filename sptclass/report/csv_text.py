"""Tables as CSV files."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sptclass.data import Floats

if TYPE_CHECKING:
    import pandas as pd

SIGNIFICANT_DIGITS = 9  # of a column's largest value
ROWS_AT_ONCE = 1 << 16
_BLANK = 0  # pads numbers to one width, and is taken out at the end
_FORMULA = re.compile(r"[=+\-@\t\r](?![\d.]+$)")

Characters = NDArray[np.uint8]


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
    columns = [_number_column(table[name]) for name in table]
    with path.open("wb") as file:
        file.write(",".join(table.columns).encode() + b"\n")
        for at in range(0, len(table), ROWS_AT_ONCE):
            file.write(_lines([_characters(*column, at) for column in columns]))


def _number_column(column: pd.Series) -> tuple[NDArray[np.int64], NDArray[np.bool_], int]:
    """The values as whole numbers, which of them are missing, and their count of decimals."""
    if column.dtype.kind in "iu":
        return column.to_numpy(np.int64, na_value=0), column.isna().to_numpy(), 0
    values: Floats = column.to_numpy(float)
    missing = ~np.isfinite(values)
    values = np.where(missing, 0, values).clip(-1e18, 1e18)
    n_whole_digits = int(np.floor(np.log10(np.abs(values).max(initial=0) or 1))) + 1
    decimals = int(np.clip(SIGNIFICANT_DIGITS - n_whole_digits, 0, 30))
    return np.rint(values * 10.0**decimals).astype(np.int64), missing, decimals


def _characters(
    numbers: NDArray[np.int64], missing: NDArray[np.bool_], decimals: int, at: int
) -> Characters:
    """One row for each place of the text, one column for each number, ending in a comma."""
    numbers, missing = numbers[at : at + ROWS_AT_ONCE], missing[at : at + ROWS_AT_ONCE]
    digits = _digits(np.abs(numbers), decimals)
    n_whole = len(digits) - decimals
    text = np.empty((len(digits) + 3, len(numbers)), np.uint8)
    text[0] = (numbers < 0) * ord("-")
    text[1 : n_whole + 1] = digits[:n_whole]
    text[n_whole + 1] = ord(".") if decimals else _BLANK
    text[n_whole + 2 : -1] = digits[n_whole:]
    text *= ~missing
    text[-1] = ord(",")
    return text


def _digits(magnitudes: NDArray[np.int64], decimals: int) -> Characters:
    """Without the zeros that lead, or that trail after the first decimal."""
    largest = int(magnitudes.max())
    left = magnitudes.astype(np.min_scalar_type(largest))
    digits = np.empty((max(len(str(largest)), decimals + 1), len(left)), np.uint8)
    has_lower = np.zeros(len(left), bool)
    for place, row in enumerate(digits[::-1]):
        higher = left // 10
        digit = (left - higher * 10).astype(np.uint8)
        row[:] = digit + ord("0")
        if place < decimals - 1:
            has_lower |= digit > 0
            row *= has_lower
        elif place > decimals:
            row *= left > 0
        left = higher
    return digits


def _lines(columns: list[Characters]) -> bytes:
    text = np.concatenate(columns)
    text[-1] = ord("\n")
    return text.T.tobytes().translate(None, bytes([_BLANK]))
