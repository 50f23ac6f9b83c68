"""Averages along tracks, around every spot at once."""

import numpy as np

from sptclass.data import Floats, Ints
from sptclass.tracking.spots import first_spots


class Chains:
    """The spots laid out track after track. They must be in frame order."""

    def __init__(self, successor: Ints) -> None:
        self.track = first_spots(successor)
        self._order = np.argsort(self.track, kind="stable")
        self._place = np.empty_like(self._order)
        self._place[self._order] = np.arange(len(successor))
        self._start = self._place[self.track]
        self._stop = self._start + np.bincount(self.track)[self.track]

    def running_sums(self, values: Floats) -> Floats:
        """What `window` needs of one value a spot. NaN is a missing value."""
        in_order = values[self._order]
        is_known = ~np.isnan(in_order)
        sums = np.zeros((2, len(values) + 1))
        np.cumsum([np.where(is_known, in_order, 0), is_known], axis=1, out=sums[:, 1:])
        return sums

    def window(self, sums: Floats, rows: Ints | slice, first: int, last: int) -> Floats:
        """The sum and the number of the values from `first` to `last` spots after each row."""
        place, start, stop = self._place[rows], self._start[rows], self._stop[rows]
        low, high = np.clip(place + first, start, stop), np.clip(place + last + 1, start, stop)
        return sums.take(high, axis=1) - sums.take(low, axis=1)
