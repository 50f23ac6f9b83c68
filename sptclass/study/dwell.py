"""Time in each class, dwell times and transition rates, from the stretches along tracks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sptclass.data import CLASSES, Floats, Ints

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Occupancy:
    """How long a cell's tracks were seen in each class, and how often they changed class.

    A rate is the changes seen over the time watched. A stay that the start or end of its track
    cuts short adds time but no change, so short tracks do not shorten the dwell times. This is
    the maximum-likelihood estimate for exponential stays with censoring.
    """

    frames: list[int]  # by class
    changes: list[list[int]]  # from the row's class to the column's

    @property
    def time_shares(self) -> Floats:
        return _ratio(np.array(self.frames), np.array(sum(self.frames)))

    @property
    def exits(self) -> Ints:
        return np.sum(self.changes, axis=1)

    @property
    def rates_per_frame(self) -> Floats:
        return _ratio(np.array(self.changes), np.array(self.frames)[:, None])

    @property
    def dwell_frames(self) -> Floats:
        """The mean stay in each class; NaN if no track was seen to leave it."""
        return _ratio(np.array(self.frames), self.exits)


def measure_occupancy(states: pd.DataFrame) -> Occupancy:
    """Sum up a table of stretches. A change of speed within a class does not end the stay."""
    states = states.sort_values(["track_id", "first_frame"])
    classes = class_numbers(states)
    first, last = states["first_frame"].to_numpy(int), states["last_frame"].to_numpy(int)
    goes_on = np.diff(states["track_id"].to_numpy(int)) == 0
    frames = np.bincount(classes, last - first + 1, len(CLASSES)).astype(int)
    changes = np.zeros((len(CLASSES), len(CLASSES)), int)
    np.add.at(changes, (classes[:-1][goes_on], classes[1:][goes_on]), 1)
    np.fill_diagonal(changes, 0)
    return Occupancy(frames.tolist(), changes.tolist())


def class_numbers(table: pd.DataFrame) -> Ints:
    """Each row's place in CLASSES."""
    places = {name: place for place, name in enumerate(CLASSES)}
    return np.array([places[name] for name in table["class"].tolist()], int)


def _ratio(top: Floats | Ints, bottom: Floats | Ints) -> Floats:
    return top / np.where(bottom > 0, bottom, np.nan)
