"""The cells of a track table as numbers and track ids."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sptclass.data import UNLINKED, Ints
from sptclass.errors import InputError
from sptclass.io.limits import Source
from sptclass.io.names import natural_order
from sptclass.io.tracks.points import LARGEST_EXACT_ID, Numbers

if TYPE_CHECKING:
    import pandas as pd

BLANKS = ("", "-", "--", "nan", "na", "n/a", "#n/a", "#nv", "none", "null", "<na>")


def parse_numbers(cells: pd.Series, decimal: str) -> tuple[Numbers, NDArray[np.bool_]]:
    """The values, NaN where there is none, and which cells hold something other than a number."""
    import pandas as pd

    if cells.dtype.kind in "iuf":
        exact = cells.dtype.kind == "i" and not cells.hasnans
        values = cells.to_numpy(np.int64) if exact else cells.to_numpy(float, na_value=np.nan)
        return values, np.zeros(len(cells), bool)
    text = _text(cells).str.normalize("NFKC").str.replace("−", "-")
    text = _without_grouping(text, decimal)
    is_blank = text.str.lower().isin(BLANKS).to_numpy()
    if decimal == ",":  # a point in typed text may then group thousands, so it is refused
        is_typed = cells.map(lambda cell: isinstance(cell, str)).astype(bool)
        text = text.mask(is_typed, text.str.replace(".", "?").str.replace(",", "."))
    values = pd.to_numeric(text, errors="coerce").to_numpy(float, na_value=np.nan)
    return values, np.isnan(values) & ~is_blank


def _without_grouping(text: pd.Series, decimal: str) -> pd.Series:
    """Drop thousands marks where they can be nothing else: 1 234 and 1,234.5, but not 1,234."""
    mark, point = ("[.]", ",") if decimal == "," else (",", "[.]")
    spaced, marked = rf"([ '’]\d{{3}})+({point}\d*)?", rf"({mark}\d{{3}})+{point}\d*"
    is_grouped = text.str.fullmatch(rf"-?\d{{1,3}}({spaced}|{marked})")
    return text.mask(is_grouped, text[is_grouped].str.replace(f"[ '’]|{mark}", "", regex=True))


def _text(cells: pd.Series) -> pd.Series:
    return cells.astype(object).where(cells.notna(), "").astype(str).str.strip()


def numbers(source: Source, cells: pd.Series, title: str, decimal: str) -> Numbers:
    values, is_wrong = parse_numbers(cells, decimal)
    if is_wrong.any():
        at = int(is_wrong.argmax())
        problem = f"Row {cells.index[at]} has {cells.iloc[at]!r} for {title!r}, which is no number."
        remedy = "Correct or delete it. Use one decimal mark throughout, and no thousands marks."
        raise InputError(source, problem, remedy)
    return values


def track_ids(cells: pd.Series, decimal: str) -> tuple[Ints, NDArray[Any] | None]:
    """Ids from 0, and the file's own names for them if those could not be kept."""
    import pandas as pd

    values, is_word = parse_numbers(cells, decimal)
    if values.dtype.kind == "i" and values.min(initial=0) >= UNLINKED:
        return values, None
    # Trackers mark an unlinked spot by no id or by -1; Icy's ids are negative at random.
    is_loose = ~is_word & (np.isnan(values) | ((values == -1) & ~np.any(values < -1)))
    ids = np.where(is_loose, UNLINKED, values)
    if np.all((ids == np.rint(ids)) & (ids >= UNLINKED) & (ids < LARGEST_EXACT_ID)):
        return ids.astype(np.int64), None
    codes, labels = pd.factorize(_text(cells).mask(is_loose))
    names = np.array(sorted(labels, key=lambda label: (natural_order(label), label)))
    return np.where(codes < 0, UNLINKED, pd.Index(names).get_indexer(labels)[codes]), names
