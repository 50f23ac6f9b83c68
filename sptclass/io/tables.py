"""CSV, TSV and workbooks as people save them: the one place that finds a table's header."""

from __future__ import annotations

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from sptclass.errors import InputError
from sptclass.io.damage import reading
from sptclass.io.delimited import Layout, open_text, parse_rows
from sptclass.io.formats import WORKBOOK, detect_format, read_head

if TYPE_CHECKING:
    import pandas as pd

Row = list[str]
IsHeader = Callable[[Row], bool]

SEPARATORS = ("\t", ";", ",", "|", " ")
HEAD_ROWS = 300  # the header, and the look of the numbers, are taken from these
LONGEST_LINE = 100_000
_LETTER = re.compile(r"[^\W\d]")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")


class NoHeaderError(InputError):
    """No row is the header that was asked for. `likeliest` is the row that looks most like one."""

    likeliest: Row


@dataclass(frozen=True)
class Table:
    """The rows below a header. The columns of `cells` count from 0, its rows as in the file."""

    header: Row
    cells: pd.DataFrame
    above: Sequence[Row] = ()  # all rows before the data
    subheaders: tuple[Row, ...] = ()  # rows of words between the header and the numbers
    decimal: str = "."
    warnings: tuple[str, ...] = ()


def read_table(path: Path, is_header: IsHeader) -> pd.DataFrame:
    """The rows below the first that `is_header` accepts, every cell as stripped text.

    Empty cells are "", empty rows are dropped, and the index is the row's number in the file.
    """
    table = load_table(path, is_header, as_text=True)
    text = table.cells.fillna("").map(_as_text).set_axis(table.header, axis="columns")
    if text.map(lambda cell: "\ufffd" in cell).any(axis=None):
        raise InputError(path, "It is not UTF-8 text.", "Save it as CSV UTF-8.")
    return text[(text != "").any(axis="columns")]


def load_table(path: Path, is_header: IsHeader | None, *, as_text: bool = False) -> Table:
    """A table of numbers or text. Without `is_header`, it starts at the first row of numbers."""
    with reading(path):
        if detect_format(path) is WORKBOOK:
            return _load_workbook(path, is_header, as_text)
        return _load_text(path, is_header, as_text)


def head_rows(path: Path, separators: Sequence[str] = SEPARATORS) -> Iterator[Row]:
    """The first rows of a table, split in each way that it may be meant."""
    if detect_format(path) is WORKBOOK:
        for sheet in _sheets(path, HEAD_ROWS).values():
            yield from _sheet_head(sheet)
    else:
        lines = _head_lines(path)
        for separator in separators:
            yield from _split(lines, separator)


def _head_lines(path: Path) -> list[str]:
    with open_text(path) as file:
        return list(islice(iter(lambda: file.readline(LONGEST_LINE), ""), HEAD_ROWS))


def _split(lines: list[str], separator: str) -> list[Row]:
    """A row a line, so that a stray quote in a title cannot swallow the header."""
    lines = [line.strip() for line in lines] if separator == " " else lines
    rows = (
        next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) for line in lines
    )
    return [[cell.strip() for cell in row] for row in rows]


def count_numbers(row: Row) -> int:
    return sum(_NUMBER.fullmatch(cell) is not None for cell in row)


def _find_header(
    rows: list[Row], is_header: IsHeader | None, as_text: bool
) -> tuple[Row, tuple[Row, ...], int] | None:
    """The header, the rows of words below it, and the index of the first row of data."""
    if is_header is None:
        starts = (n for n, row in enumerate(rows) if count_numbers(row) >= 4)
        return next((([""] * len(rows[n]), (), n) for n in starts), None)
    worded = (n for n, row in enumerate(rows) if _LETTER.search("".join(row)))
    at = next((n for n in worded if is_header(rows[n])), None)
    if at is None:
        return None
    below = () if as_text else tuple(takewhile(lambda row: not count_numbers(row), rows[at + 1 :]))
    return rows[at], below, at + 1 + len(below)


def _no_header(path: Path) -> NoHeaderError:
    rows = head_rows(path, SEPARATORS[:-1])  # split at spaces, any title looks like a header
    worded = ([cell for cell in row if cell] for row in rows if not count_numbers(row))
    likeliest = max(worded, key=len, default=[])
    seen = f" The likeliest has: {', '.join(likeliest)[:300]}." if likeliest else ""
    error = NoHeaderError(path, f"No row names the columns needed.{seen}", "Add a header row.")
    error.likeliest = likeliest
    return error


def _load_text(path: Path, is_header: IsHeader | None, as_text: bool) -> Table:
    lines = _head_lines(path)
    for separator in SEPARATORS:
        rows = _split(lines, separator)
        if found := _find_header(rows, is_header, as_text):
            break
    else:
        raise _no_header(path)
    header, subheaders, start = found
    layout = Layout(
        separator,
        decimal=_decimal_mark(rows[start:]),
        preamble=lines[:start],
        width=max(len(row) for row in (header, *rows[start:])),
        is_padded=any(f"{separator} " in line for line in lines[start:]),
        as_text=as_text,
    )
    cells = parse_rows(path, layout)
    _check_width(path, header, cells, separator)
    return Table(header, cells.iloc[:, : len(header)], rows[:start], subheaders, layout.decimal)


def _decimal_mark(rows: list[Row]) -> str:
    numbers = "".join(cell for row in rows for cell in row if _NUMBER.fullmatch(cell))
    return "," if numbers.count(",") > numbers.count(".") else "."


def _check_width(path: Path, header: Row, cells: pd.DataFrame, separator: str) -> None:
    """Refuse values beyond the header, since those before them may be in the wrong columns."""
    beyond = cells.iloc[:, len(header) :]
    overlong = beyond.index[(beyond.notna() & (beyond != "")).any(axis="columns")]
    if len(overlong):
        problem = f"Row {overlong[0]} has more values than the header's {len(header)} names."
        remedy = "Give every column a name."
        if separator == ",":
            remedy += " If commas are also the decimal mark, save it with semicolons."
        raise InputError(path, problem, remedy)


def _sheets(path: Path, n_rows: int | None = None) -> dict[str, pd.DataFrame]:
    import pandas as pd

    if not read_head(path).startswith(b"PK"):  # the old binary format, which Icy writes
        from xlrd import open_workbook

        sheets = open_workbook(file_contents=path.read_bytes(), logfile=io.StringIO()).sheets()
        return {
            sheet.name: pd.DataFrame(map(sheet.row_values, range(sheet.nrows)), dtype=object)
            for sheet in sheets
        }
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # about styles, which we do not read
        return pd.read_excel(
            file, None, header=None, dtype=object, nrows=n_rows, na_filter=False, engine="openpyxl"
        )


def _as_text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def _sheet_head(sheet: pd.DataFrame) -> list[Row]:
    return [[_as_text(cell) for cell in row] for row in sheet.head(HEAD_ROWS).to_numpy()]


def _load_workbook(path: Path, is_header: IsHeader | None, as_text: bool) -> Table:
    sheets = _sheets(path)
    found = {
        name: place
        for name, sheet in sheets.items()
        if (place := _find_header(_sheet_head(sheet), is_header, as_text))
    }
    if not found:
        raise _no_header(path)
    name, *others = found
    header, subheaders, start = found[name]
    cells = sheets[name].set_axis(range(1, len(sheets[name]) + 1)).iloc[start:]
    typed = [[c for c in row if isinstance(c, str)] for row in cells.head(HEAD_ROWS).to_numpy()]
    note = (
        f"Only the sheet {name!r} was read, not {', '.join(map(repr, others))}. "
        "Save each sheet as a file of its own to analyse them all."
    )
    above = _sheet_head(sheets[name])[:start]
    return Table(header, cells, above, subheaders, _decimal_mark(typed), (note,) if others else ())
