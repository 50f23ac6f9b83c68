"""Time in each class, dwell times and transition rates, from the stretches along tracks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sptclass.data import CLASSES, Floats, Ints
from sptclass.settings import SHORTEST_SEGMENT

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Occupancy:
    """How long a cell's tracks were seen in each class, and how often they changed class.

    A rate is the changes seen over the time in which one could have been seen. A stay that its
    track's end cuts short adds time but no change, so short tracks do not shorten dwell times.
    This is the maximum-likelihood estimate for exponential stays with censoring.
    """

    frames: list[int]  # by class
    watched_frames: list[int]  # less those too near a stretch's start or a track's end to cut at
    changes: list[list[int]]  # from the row's class to the column's

    @property
    def time_shares(self) -> Floats:
        return _ratio(np.array(self.frames), np.array(sum(self.frames)))

    @property
    def exits(self) -> Ints:
        return np.sum(self.changes, axis=1)

    @property
    def rates_per_frame(self) -> Floats:
        return _ratio(np.array(self.changes), np.array(self.watched_frames)[:, None])

    @property
    def dwell_frames(self) -> Floats:
        """The mean stay in each class; NaN if no track was seen to leave it."""
        return _ratio(np.array(self.watched_frames), self.exits)


def measure_occupancy(states: pd.DataFrame, shortest: int = SHORTEST_SEGMENT) -> Occupancy:
    """Sum up a table of stretches. A change of speed within a class does not end the stay."""
    states = states.sort_values(["track_id", "first_frame"])
    classes = class_numbers(states)
    first, last = states["first_frame"].to_numpy(int), states["last_frame"].to_numpy(int)
    goes_on = np.diff(states["track_id"].to_numpy(int)) == 0
    lengths = last - first + 1
    watched = lengths - (shortest - 1)
    watched[:-1][~goes_on] -= shortest
    watched[-1:] -= shortest
    frames = [np.bincount(classes, n.clip(0), len(CLASSES)).astype(int) for n in (lengths, watched)]
    changes = np.zeros((len(CLASSES), len(CLASSES)), int)
    np.add.at(changes, (classes[:-1][goes_on], classes[1:][goes_on]), 1)
    np.fill_diagonal(changes, 0)
    return Occupancy(frames[0].tolist(), frames[1].tolist(), changes.tolist())


def class_numbers(table: pd.DataFrame) -> Ints:
    """Each row's place in CLASSES."""
    places = {name: place for place, name in enumerate(CLASSES)}
    return np.array([places[name] for name in table["class"].tolist()], int)


def _ratio(top: Floats | Ints, bottom: Floats | Ints) -> Floats:
    return top / np.where(bottom > 0, bottom, np.nan)
