"""Long columns of numbers as lines of text, many times as fast as formatting each number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sptclass.data import Bools, Floats, Ints

SIGNIFICANT_DIGITS = 9  # of a column's largest value
ROWS_AT_ONCE = 1 << 13
_BLANK = b"\0"  # pads a column to one width, and is taken out at the end

Characters = list[NDArray[np.uint8]]  # for each place in the text, every line's character


@dataclass(frozen=True)
class Numbers:
    """A column of numbers. A missing one is written as nothing."""

    whole: Ints  # each times 10 to the power of `decimals`
    decimals: int = 0
    missing: Bools | None = None

    @classmethod
    def rounded(cls, values: Floats, digits: int = SIGNIFICANT_DIGITS) -> Self:
        missing = ~np.isfinite(values)
        values = np.where(missing, 0, values).clip(-1e18, 1e18)
        n_whole_digits = int(np.floor(np.log10(np.abs(values).max(initial=0) or 1))) + 1
        decimals = int(np.clip(digits - n_whole_digits, 0, 30))
        return cls(np.rint(values * 10.0**decimals).astype(np.int64), decimals, missing)

    def characters(self, rows: slice) -> Characters:
        whole = self.whole[rows]
        digits = _digits(np.abs(whole), self.decimals)
        if self.decimals:
            digits.insert(-self.decimals, np.full(len(whole), ord("."), np.uint8))
        if whole.min() < 0:
            digits.insert(0, (whole < 0) * np.uint8(ord("-")))
        if self.missing is not None and self.missing[rows].any():
            return [place * ~self.missing[rows] for place in digits]
        return digits


@dataclass(frozen=True)
class Choices:
    """A column in which each line has one of a few texts."""

    texts: Sequence[str]
    indices: Ints

    def characters(self, rows: slice) -> Characters:
        padded = np.array(self.texts, bytes)  # with zeros, which are blanks
        places = padded.view(np.uint8).reshape(len(padded), -1).T
        return list(places.take(self.indices[rows], axis=1))


def text_blocks(n_lines: int, *parts: str | Numbers | Choices) -> Iterator[bytes]:
    """Some thousands of whole lines at a time, each of these parts in turn. All is ASCII."""
    for start in range(0, n_lines, ROWS_AT_ONCE):
        rows = slice(start, min(start + ROWS_AT_ONCE, n_lines))
        columns = [part if isinstance(part, str) else part.characters(rows) for part in parts]
        yield _lines(rows.stop - start, columns)


def _lines(n_lines: int, columns: Sequence[str | Characters]) -> bytes:
    form = "".join(part if isinstance(part, str) else " " * len(part) for part in columns) + "\n"
    text = bytearray(form, "ascii") * n_lines
    grid, place = np.frombuffer(text, np.uint8).reshape(n_lines, -1), 0
    for part in columns:
        if not isinstance(part, str):
            for offset, characters in enumerate(part, place):
                grid[:, offset] = characters
        place += len(part)
    return bytes(text.replace(_BLANK, b""))


def _digits(magnitudes: Ints, decimals: int) -> Characters:
    """Without the zeros that lead, or that trail after the first decimal."""
    largest = int(magnitudes.max())
    left = magnitudes.astype(np.min_scalar_type(largest))
    has_lower, digits = np.zeros(len(left), bool), []
    for place in range(max(len(str(largest)), decimals + 1)):
        higher = left // 10
        digit = (left - higher * 10).astype(np.uint8)
        digits.append(digit + ord("0"))
        if place < decimals - 1:
            has_lower |= digit > 0
            digits[-1] *= has_lower
        elif place > decimals:
            digits[-1] *= left > 0
        left = higher
    return digits[::-1]
