"""Spots and their links as plain arrays, the working types of tracking.

Links are one array: `successor[i]` is the spot that follows spot i, or NONE.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from sptclass.data import UNLINKED, Bools, Floats, Ints

NONE = -1


@dataclass(frozen=True)
class Places:
    """Points in a movie, in pixels. Subclasses add further arrays of the same length."""

    frame: Ints
    x: Floats
    y: Floats

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: Ints | Bools | slice) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, c.name) for p in parts]) for c in fields(cls)))

    def reading_order(self) -> Ints:
        """By frame, row and column: an order that does not depend on threads or the engine."""
        return np.lexsort((self.x, self.y, self.frame))

    def squared_steps(self, sources: Ints, targets: Ints) -> Floats:
        return (self.x[targets] - self.x[sources]) ** 2 + (self.y[targets] - self.y[sources]) ** 2


@dataclass(frozen=True)
class Spots(Places):
    """Detections, with the LoG filter's value at each."""

    quality: Floats


def predecessors(successor: Ints) -> Ints:
    """The same links, read backwards."""
    predecessor = np.full(len(successor), NONE)
    sources = np.flatnonzero(successor != NONE)
    predecessor[successor[sources]] = sources
    return predecessor


def first_spots(successor: Ints) -> Ints:
    """For each spot, the first spot of its track."""
    predecessor = predecessors(successor)
    first = np.where(predecessor == NONE, np.arange(len(successor)), predecessor)
    while not np.array_equal(first, further := first[first]):
        first = further
    return first


def track_ids(successor: Ints) -> Ints:
    """Number the tracks in the order of their first spots. A lone spot is UNLINKED."""
    first = first_spots(successor)
    starts_track = (first == np.arange(len(first))) & (successor != NONE)
    return np.where(starts_track[first], np.cumsum(starts_track)[first] - 1, UNLINKED)


def links_among(successor: Ints, rows: Ints) -> Ints:
    """The links between the given spots, renumbered for a table of just those rows."""
    new_row = np.full(len(successor) + 1, NONE)  # the extra entry is where NONE points
    new_row[rows] = np.arange(len(rows))
    return new_row[successor[rows]]


def without_gaps(spots: Places, successor: Ints) -> Ints:
    """Only the links from one frame to the very next."""
    return np.where(spots.frame[successor] == spots.frame + 1, successor, NONE)


def group_quantiles(groups: Ints, values: Floats, share: float) -> Floats:
    """For each value, a quantile of the values in its group."""
    by_value = np.argsort(values)
    # As `lexsort`, in a fifth of its time.
    order = by_value[np.sort(groups[by_value] * len(values) + np.arange(len(values))) % len(values)]
    sizes = np.bincount(groups)
    starts = np.cumsum(sizes) - sizes
    return values[order[starts[groups] + np.rint(share * (sizes[groups] - 1)).astype(int)]]
