"""What an experiment measures in each repeat, and its mean with an interval."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sptclass.data import MOTION_CLASSES, Bools, Floats, Ints
from sptclass.study.shares import Z_95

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


# What one repeat found: a figure, or the single outcomes whose mean is wanted.
Reading = float | Floats | Bools
Readings = Iterator[tuple[Key, Reading]]


@dataclass(frozen=True)
class Score:
    """A mean, and half the width of its 95% interval. What cannot be told is NaN."""

    value: float
    margin: float


Scores = dict[Key, Score]


def summarise(readings: Iterable[tuple[Key, Reading]]) -> Scores:
    by_key = defaultdict(list)
    for key, reading in readings:
        by_key[key].append(np.ravel(reading))
    return {key: _over_repeats(repeats) for key, repeats in by_key.items()}


def _over_repeats(repeats: list[np.ndarray]) -> Score:
    """The pooled mean. Student's interval takes in how one trained forest differs from the next."""
    from scipy.special import stdtrit

    totals, counts = np.array([(repeat.sum(), repeat.size) for repeat in repeats], float).T
    if not counts.any():
        return Score(np.nan, np.nan)
    value, n = totals.sum() / counts.sum(), len(repeats)
    excesses = (totals - value * counts) / counts.mean()
    margin = stdtrit(n - 1, 0.975) * excesses.std(ddof=1) / np.sqrt(n)
    if repeats[0].dtype == bool:  # a few repeats of a count may agree by chance
        margin = max(margin, _binomial_margin(totals.sum(), counts.sum()))
    return Score(float(value), float(margin))


def _binomial_margin(hits: float, n: float) -> float:
    """Agresti and Coull's, which stays above 0 when all are hits."""
    share = (hits + Z_95**2 / 2) / (n + Z_95**2)
    return Z_95 * np.sqrt(share * (1 - share) / (n + Z_95**2))


def class_readings(trial: Trial, truth: Ints, called: Ints) -> Readings:
    """Accuracy, and each class's recall and precision."""
    right = truth == called
    yield Key(trial, "accuracy"), right
    for label, name in enumerate(MOTION_CLASSES):
        yield Key(trial, "recall", name), right[truth == label]
        yield Key(trial, "precision", name), right[called == label]


def calibration_errors(stated: Floats, right: Bools) -> Floats:
    """One a repeat (a row), whose mean is the expected calibration error of all rows pooled.

    A repeat's own error would count its sampling noise, so each bin takes the pooled gap's sign.
    """
    bins, gaps = probability_bins(stated), stated - right
    signs = np.sign(np.bincount(bins.ravel(), gaps.ravel()))
    return (signs[bins] * gaps).mean(axis=1)


def probability_bins(stated: Floats) -> Ints:
    return np.minimum((stated * N_BINS).astype(int), N_BINS - 1)
