"""A cell as the pixels that it covers. Outlines and label images both end up here."""

from dataclasses import dataclass

import numpy as np

from sptclass.arrays import enumerate_runs
from sptclass.data import Bools, Floats, Roi


@dataclass(frozen=True)
class Mask:
    """The covered pixels of the box whose first pixel is at (`left`, `top`)."""

    left: int
    top: int
    pixels: Bools

    def contains(self, x: Floats, y: Floats) -> Bools:
        column = np.floor(np.asarray(x) + 0.5) - self.left
        row = np.floor(np.asarray(y) + 0.5) - self.top
        height, width = self.pixels.shape
        inside = (column >= 0) & (column < width) & (row >= 0) & (row < height)
        inside[inside] = self.pixels[row[inside].astype(int), column[inside].astype(int)]
        return inside

    def as_roi(self, name: str, outlines: list[Floats]) -> Roi:
        closed = tuple(np.vstack((outline, outline[:1])) for outline in outlines)
        return Roi(name, float(self.pixels.sum()), closed, self.contains)


def fill(outlines: list[Floats], left: int, top: int, width: int, height: int) -> Mask:
    """The pixels of a box whose centres lie within an odd number of outlines, as in ImageJ."""
    start = np.concatenate(outlines) - (left, top)
    end = np.concatenate([np.roll(outline, -1, axis=0) for outline in outlines]) - (left, top)
    first, stop = np.sort(np.clip(np.floor([start[:, 1], end[:, 1]]) + 1, 0, height), axis=0)
    edge, place = enumerate_runs((stop - first).astype(int))
    row = (first[edge] + place).astype(int)
    (x0, y0), (x1, y1) = start[edge].T, end[edge].T
    column = np.clip(np.floor(x0 + (row - y0) * (x1 - x0) / (y1 - y0)) + 1, 0, width).astype(int)
    crossings = np.zeros((height, width + 1), bool)
    np.logical_xor.at(crossings, (row, column), True)
    return Mask(left, top, np.logical_xor.accumulate(crossings, axis=1)[:, :-1])
