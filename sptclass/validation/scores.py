"""What an experiment measures in each repeat, and its mean with an interval."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sptclass.data import MOTION_CLASSES, Bools, Floats, Ints

ALL = "all"
N_BINS = 10  # of the stated probability, for calibration


class Trial(NamedTuple):
    """A method under one setting: a track length, unless the experiment varies something else."""

    experiment: str
    method: str
    setting: float


class Key(NamedTuple):
    trial: Trial
    measure: str
    of: str = ALL  # a class


# Each figure once for every repeat, or NaN where that repeat cannot tell.
Readings = Iterator[tuple[Key, float]]


@dataclass(frozen=True)
class Score:
    """A mean, and half the width of its 95% interval. What cannot be told is NaN."""

    value: float
    margin: float


Scores = dict[Key, Score]


def summarise(readings: Iterable[tuple[Key, float]]) -> Scores:
    by_key = defaultdict(list)
    for key, value in readings:
        by_key[key].append(value)
    return {key: _over_repeats(np.array(values, float)) for key, values in by_key.items()}


def _over_repeats(values: Floats) -> Score:
    """Student's interval, which takes in how one trained forest differs from the next."""
    from scipy.special import stdtrit

    values = values[~np.isnan(values)]
    if (n := len(values)) < 2:
        return Score(float(values[0]) if n else np.nan, np.nan)
    return Score(float(values.mean()), float(stdtrit(n - 1, 0.975) * values.std(ddof=1) / n**0.5))


def mean(values: Floats | Bools) -> float:
    return float(values.mean()) if values.size else np.nan


def recalls(truth: Ints, called: Ints) -> Floats:
    return np.array([mean(called[truth == label] == label) for label in range(len(MOTION_CLASSES))])


def class_readings(trial: Trial, truth: Ints, called: Ints) -> Readings:
    """Accuracy, and each class's recall and precision."""
    yield Key(trial, "accuracy"), mean(truth == called)
    for measure, values in (
        ("recall", recalls(truth, called)),
        ("precision", recalls(called, truth)),
    ):
        for name, value in zip(MOTION_CLASSES, values, strict=True):
            yield Key(trial, measure, name), value


def calibration_errors(stated: Floats, right: Bools) -> Floats:
    """One a repeat (a row), whose mean is the expected calibration error of all rows pooled.

    A repeat's own error would count its sampling noise, so each bin takes the pooled gap's sign.
    """
    bins, gaps = probability_bins(stated), stated - right
    signs = np.sign(np.bincount(bins.ravel(), gaps.ravel()))
    return (signs[bins] * gaps).mean(axis=1)


def probability_bins(stated: Floats) -> Ints:
    return np.minimum((stated * N_BINS).astype(int), N_BINS - 1)
