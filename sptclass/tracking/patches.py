"""Small squares of pixels around many places at once, and the Gaussian spots in them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import as_strided

from sptclass.data import Floats, Ints, Pixels
from sptclass.tracking.spots import Places


@dataclass(frozen=True)
class Patches:
    """`values` is (side, side, patches): with the long axis last, every operation is quick."""

    values: Floats
    left: Ints
    top: Ints

    @classmethod
    def around(cls, frames: Mapping[int, Pixels], places: Places, half: int) -> Self:
        """Patches for places in frame order. One near an edge is shifted to stay inside."""
        example = next(iter(frames.values()))
        (height, width), side = example.shape, min(2 * half + 1, *example.shape)
        left = np.clip(np.rint(places.x).astype(int) - half, 0, width - side)
        top = np.clip(np.rint(places.y).astype(int) - half, 0, height - side)
        values = np.empty((len(places), side, side), example.dtype)
        indices, starts, counts = np.unique(places.frame, return_index=True, return_counts=True)
        for index, start, stop in zip(indices.tolist(), starts, starts + counts, strict=True):
            frame = frames[index]
            shape = (height - side + 1, width - side + 1, side, side)
            windows = as_strided(frame, shape, frame.strides * 2)
            values[start:stop] = windows[top[start:stop], left[start:stop]]
        return cls(values.transpose(1, 2, 0).astype(np.float32, order="C"), left, top)

    def __getitem__(self, rows: Ints) -> Self:
        return type(self)(self.values.take(rows, axis=2), self.left[rows], self.top[rows])

    @property
    def side(self) -> int:
        return len(self.values)

    def offsets(self, rows: Ints | slice, x: Floats, y: Floats) -> Floats:
        """(2, side, n): the columns and the rows of some patches, as seen from a point each."""
        corner = np.array([self.left[rows] - x, self.top[rows] - y], np.float32)
        return corner[:, None] + np.arange(self.side, dtype=np.float32)[:, None]

    def light(self, rows: Ints, spots: Places, amplitude: Floats, sigma_px: float) -> Floats:
        """The light in every patch, if each spot shines into the patch of its row (ascending)."""
        across, down = bell(self.offsets(rows, spots.x, spots.y), sigma_px)
        each = (down * amplitude.astype(np.float32))[:, None] * across
        total = np.zeros_like(self.values)
        if len(rows):
            lit, starts = np.unique(rows, return_index=True)
            total[:, :, lit] = np.add.reduceat(each, starts, axis=2)
        return total


def bell(offsets: Floats, sigma_px: float | Floats) -> Floats:
    # The floor keeps far tails out of the denormal range, where arithmetic is very slow.
    return np.exp(np.maximum(offsets * offsets * np.float32(-0.5 / sigma_px**2), -20))


def dot(a: Floats, b: Floats) -> Floats:
    """Sum the product along a patch's side."""
    return np.einsum("...in,...in->...n", a, b)
