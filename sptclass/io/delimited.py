"""Parsing the rows of a text table whose layout is known."""

from __future__ import annotations

import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from sptclass.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

ENCODING = "utf-8-sig"


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal: str
    preamble: list[str]  # the lines before the data
    width: int
    is_padded: bool
    as_text: bool


def open_text(path: Path) -> TextIO:
    return path.open(encoding=ENCODING, errors="replace")


def parse_rows(path: Path, layout: Layout) -> pd.DataFrame:
    """The cells, with columns from 0, and rows numbered as in the file."""
    start = len(layout.preamble)
    if any(line.count('"') % 2 or not line.strip() for line in layout.preamble):
        with open_text(path) as file:  # pandas would count these lines differently
            for _ in range(start):
                file.readline()
            cells = _parse(path, file, 0, layout)
    else:  # given a path, pandas parses on several threads
        cells = _parse(path, path, start, layout)
    return cells.set_axis(range(start + 1, start + 1 + len(cells)))


def _parse(path: Path, source: Path | TextIO, n_skipped: int, layout: Layout) -> pd.DataFrame:
    import pandas as pd

    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                source,
                sep=r"\s+" if layout.separator == " " else layout.separator,
                decimal=layout.decimal,
                names=range(layout.width),
                skiprows=n_skipped,
                dtype=str if layout.as_text else None,
                keep_default_na=not layout.as_text,
                skip_blank_lines=False,
                skipinitialspace=layout.as_text or layout.is_padded,  # slows parsing by a third
                encoding=ENCODING,
                encoding_errors="replace",
                compression=None,
            )
    except pd.errors.ParserError as error:
        detail, unseen = str(error).split("error: ")[-1].strip(), len(layout.preamble) - n_skipped
        detail = re.sub(r"(?<=line )\d+", lambda line: str(int(line[0]) + unseen), detail)
        problem = f"Its rows do not form a table ({detail})."
        raise InputError(path, problem, "Correct that row, or export it again.") from error
