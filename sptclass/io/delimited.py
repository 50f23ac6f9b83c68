"""Parsing the rows of a text table whose layout is known, in blocks, on two threads."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from sptclass.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

BLOCK_CHARACTERS = 1 << 22
THREADS = 2


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal: str
    start: int  # the lines before the data
    width: int
    is_padded: bool
    as_text: bool


def open_text(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="replace")


def parse_rows(path: Path, layout: Layout) -> pd.DataFrame:
    """The cells, with columns from 0, and rows numbered as in the file."""
    import pandas as pd

    parts: list[pd.DataFrame] = []
    with open_text(path) as file, ThreadPoolExecutor(THREADS) as pool, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # mixed columns are checked later
        blocks = _blocks(file, layout.start)
        # A few blocks at a time, so that the file's text is never all in memory.
        while jobs := [pool.submit(_parse, one, layout) for one in islice(blocks, 8 * THREADS)]:
            for job in jobs:
                try:
                    parts.append(job.result())
                except pd.errors.ParserError as error:
                    raise _no_table(path, error, layout.start + sum(map(len, parts))) from error
    cells = pd.concat(parts or [_parse("", layout)], ignore_index=True)
    return cells.set_axis(range(layout.start + 1, layout.start + 1 + len(cells)))


def _blocks(file: TextIO, n_skipped: int) -> Iterator[str]:
    for _ in range(n_skipped):
        file.readline()
    while block := file.read(BLOCK_CHARACTERS) + file.readline():
        # A quoted cell may hold a line break, so after a quote no place is safe to split at.
        yield block + file.read() if '"' in block else block


def _parse(block: str, layout: Layout) -> pd.DataFrame:
    import pandas as pd

    # pandas takes a first row that is too long for one with an index, so ours comes first.
    first_row = layout.separator.join("0" * layout.width)
    cells = pd.read_csv(
        io.BytesIO(f"{first_row}\n{block}".encode()),
        sep=r"\s+" if layout.separator == " " else layout.separator,
        decimal=layout.decimal,
        names=range(layout.width),
        dtype=str if layout.as_text else None,
        keep_default_na=not layout.as_text,
        skip_blank_lines=False,
        skipinitialspace=layout.as_text or layout.is_padded,  # it slows parsing by a third
    )
    return cells.iloc[1:]


def _no_table(path: Path, error: Exception, lines_before: int) -> InputError:
    detail = str(error).split("error: ")[-1].strip()
    detail = re.sub(r"(?<=line )\d+", lambda line: str(int(line[0]) - 1 + lines_before), detail)
    problem = f"Its rows do not form a table ({detail})."
    return InputError(path, problem, "Correct that row, or export it again.")
