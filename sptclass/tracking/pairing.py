"""Finding the pairs of points that are near each other, and the best one-to-one choice of them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import lap  # SciPy has a sparse solver too, but takes a quarter of a whole run to import
import numpy as np

from sptclass.arrays import best_of_each, enumerate_runs
from sptclass.data import Bools, Floats, Ints
from sptclass.errors import SettingsError
from sptclass.tracking.spots import Places

MOST_PAIRS_A_SPOT = 100
_PAIRS_ALWAYS_ALLOWED = 5_000_000
_FEW_IN_A_COLUMN = 3  # then strips would save less than they cost
_PAIRS_A_SOLVE = 1000  # the solver's time grows faster than its input


def near_pairs(
    sources: Places, targets: Places, reach_px: float, lags: Iterable[int] = (0,)
) -> tuple[Ints, Ints, Floats]:
    """Sources, targets and squared distances of all pairs within reach and `lags` frames apart."""
    if not len(sources) or not len(targets):
        return np.empty(0, int), np.empty(0, int), np.empty(0)
    line = _Line.through(sources, targets, reach_px)
    source_keys, source_order = line.sorted_places(sources)
    target_keys, target_order = (
        (source_keys, source_order) if targets is sources else line.sorted_places(targets)
    )
    found = []
    for shift in line.shifts(lags):
        i, j = _within(source_keys + shift, target_keys, reach_px + 0.01)
        i, j = source_order[i], target_order[j]
        squared = (sources.x[i] - targets.x[j]) ** 2 + (sources.y[i] - targets.y[j]) ** 2
        near = np.flatnonzero(squared <= reach_px**2)
        found.append((i[near], j[near], squared[near]))
    i, j, squared = (np.concatenate(column) for column in zip(*found, strict=True))
    order = np.argsort(i * len(targets) + j, kind="stable")
    return i[order], j[order], squared[order]


def nearest(sources: Places, targets: Places, reach_px: float, lag: int = 0) -> tuple[Ints, Ints]:
    """The sources that have a target within reach, and the nearest target of each."""
    i, j, squared = near_pairs(sources, targets, reach_px, [lag])
    first = best_of_each(i, -squared)
    return i[first], j[first]


@dataclass(frozen=True)
class _Line:
    """Every frame's horizontal strips, laid end to end, so that neighbours lie close on it."""

    top: float
    strip_height: float
    strip_length: float
    n_strips: int  # with an empty one on either side, unless one strip is the whole frame

    @classmethod
    def through(cls, a: Places, b: Places, reach_px: float) -> Self:
        height = max(reach_px, 1.0)
        length = float(max(a.x.max(), b.x.max()) - min(a.x.min(), b.x.min()) + 2 * height + 1)
        top, bottom = min(a.y.min(), b.y.min()), max(a.y.max(), b.y.max())
        spots_a_frame = len(b) / (np.ptp(b.frame) + 1)
        if spots_a_frame * 2 * height / length < _FEW_IN_A_COLUMN:
            return cls(top, math.inf, length, 1)
        return cls(top, height, length, int((bottom - top) // height) + 3)

    def sorted_places(self, points: Places) -> tuple[Floats, Ints]:
        strips = points.frame * self.n_strips + np.floor((points.y - self.top) / self.strip_height)
        places = strips * self.strip_length + points.x
        order = np.argsort(places)
        return places[order], order

    def shifts(self, lags: Iterable[int]) -> list[float]:
        """From a place to the same one in each strip that it touches, so many frames on."""
        sides = (0,) if self.n_strips == 1 else (-1, 0, 1)
        return [(lag * self.n_strips + side) * self.strip_length for lag in lags for side in sides]


def _within(queries: Floats, keys: Floats, reach: float) -> tuple[Ints, Ints]:
    low = np.searchsorted(keys, queries - reach)
    counts = np.searchsorted(keys, queries + reach) - low
    if counts.sum() > max(_PAIRS_ALWAYS_ALLOWED, MOST_PAIRS_A_SPOT * len(queries)) / 3:
        raise SettingsError(
            f"Each spot has over {MOST_PAIRS_A_SPOT} others within {reach:.0f} pixels, too many "
            "to link. Lower --link-distance and --gap-distance, or raise --threshold."
        )
    i, place = enumerate_runs(counts)
    return i, low[i] + place


def best_pairs(sources: Ints, targets: Ints, gains: Floats) -> Bools:
    """Choose pairs, each source and each target at most once, for the greatest total gain."""
    chosen = np.zeros(len(gains), bool)
    undecided = np.flatnonzero(gains > 0)
    while len(undecided):
        s, t, g = sources[undecided], targets[undecided], gains[undecided]
        # A pair that is worth its two best rivals together is in a best choice.
        sure = np.flatnonzero(g >= _best_rival(s, g) + _best_rival(t, g))
        for owners in (s, t):  # of tied rivals, the first wins
            sure = sure[np.sort(np.unique(owners[sure], return_index=True)[1])]
        chosen[undecided[sure]] = True
        undecided = undecided[~(np.isin(s, s[sure]) | np.isin(t, t[sure]))]
        if len(undecided) > 0.9 * len(g):
            break
    if len(undecided):
        chosen[undecided] = _solve(sources[undecided], targets[undecided], gains[undecided])
    return chosen


def _best_rival(owners: Ints, gains: Floats) -> Floats:
    """For each pair, the greatest gain of another pair with the same owner, or 0."""
    best, second = np.zeros((2, owners.max() + 1))
    np.maximum.at(best, owners, gains)
    is_best = gains == best[owners]
    is_sole_best = is_best & (np.bincount(owners, is_best)[owners] == 1)
    np.maximum.at(second, owners, np.where(is_sole_best, 0.0, gains))
    return np.where(is_sole_best, second[owners], best[owners])


def _solve(sources: Ints, targets: Ints, gains: Floats) -> Bools:
    """Solve the groups of pairs that compete, a few whole groups at a time."""
    groups = _groups(_ranks(sources), _ranks(targets))
    order = np.argsort(groups, kind="stable")
    cuts = np.searchsorted(groups[order], groups[order[::_PAIRS_A_SOLVE]])
    chosen = np.zeros(len(gains), bool)
    for start, stop in pairwise(sorted({*cuts.tolist(), len(order)})):
        part = order[start:stop]
        chosen[part] = _assign(_ranks(sources[part]), _ranks(targets[part]), gains[part])
    return chosen


def _groups(rows: Ints, columns: Ints) -> Ints:
    """For each pair, the first of the pairs that it is tied to through rows and columns."""
    groups = np.arange(len(rows))
    while True:
        before = groups
        for owners in (rows, columns):
            first = np.full(len(rows), len(rows))
            np.minimum.at(first, owners, groups)
            groups = groups[first[owners]]
        if np.array_equal(groups, before):
            return groups


def _assign(rows: Ints, columns: Ints, gains: Floats) -> Bools:
    """Solve the square problem of Jaqaman et al., in which anything may stay unpaired."""
    n_rows, n_columns = rows.max() + 1, columns.max() + 1
    each_row, each_column, size = np.arange(n_rows), np.arange(n_columns), n_rows + n_columns
    # Paired; a row unpaired; a column unpaired; and the spares of a pair, which pair for free.
    i = np.concatenate([rows, each_row, n_rows + each_column, n_rows + columns])
    j = np.concatenate([columns, n_columns + each_row, each_column, n_columns + rows])
    costs = np.concatenate([1 - gains / gains.max(), np.full(size, 0.5), np.zeros(len(gains))])
    order = np.lexsort((j, i))
    starts = np.searchsorted(i[order], np.arange(size + 1))
    partner, _ = lap.lapmod(size, costs[order], starts, j[order], return_cost=False)
    return partner[rows] == columns


def _ranks(values: Ints) -> Ints:
    return np.unique(values, return_inverse=True)[1]
