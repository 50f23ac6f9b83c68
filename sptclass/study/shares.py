"""Class shares, corrected for what the classifier is known to confuse.

The called shares are the true ones times the confusion matrix, so inverting it undoes the errors.
A *mix* is six shares that sum to 1. *Shares*, as users get them, count stuck spots apart: the five
motion classes sum to 1, and `immobile` is a share of all segments.
"""

from dataclasses import dataclass

import numpy as np

from sptclass.data import CLASSES, MOTION_CLASSES, Floats

MOVING = slice(len(MOTION_CLASSES))
Z_95 = 1.96
RIDGE = 1e-4  # keeps the inverse finite where two classes cannot be told apart at all
LEAST_SEPARABILITY = 0.2  # the part of a change in the true shares that shows in the calls
LIKELIHOOD_STEPS = 300
FORECAST_ERROR = 0.25  # of each rate of confusion


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. What cannot be told is NaN."""

    value: float
    low: float
    high: float


def unmixing(confusion: Floats) -> Floats:
    """The matrix that takes a row of called shares to true ones, and keeps their sum."""
    ridge = RIDGE * np.eye(len(confusion))
    inverse = np.linalg.solve(confusion @ confusion.T + ridge, confusion + ridge).T
    return inverse + (1 - inverse.sum(axis=1, keepdims=True)) / len(confusion)


def unbiased_shares(counts: Floats, confusion: Floats) -> Floats:
    """Shares that are right on average, and so may be negative: the ones to average and test.

    Cutting them off at 0 would inflate rare classes, and most in the noisier condition.
    """
    if not counts.any():
        return np.full(len(CLASSES), np.nan)
    called = counts / counts.sum()
    return _counted_apart(called @ unmixing(confusion), called)


def possible_shares(unbiased: Floats, confusion: Floats) -> Floats:
    """The likeliest shares from 0 to 1, for a mean of unbiased ones."""
    immobile = np.clip(unbiased[-1], 0, 1)
    if np.isnan(unbiased).any() or immobile == 1 or (unbiased[MOVING] >= 0).all():
        return np.append(_summing_to_one(np.clip(unbiased[MOVING], 0, None)), immobile)
    called = np.clip(np.append(unbiased[MOVING] * (1 - immobile), immobile) @ confusion, 0, None)
    return np.append(_likeliest_shares(called, confusion)[MOVING], immobile)


def cell_shares(
    counts: Floats, confusion: Floats, n_moving: float, n_all: float
) -> dict[str, Estimate]:
    """One cell's shares with intervals, from so many independent moving tracks, and in all."""
    unbiased = unbiased_shares(counts, confusion)
    variances = _sampling_variances(counts, confusion, n_moving, n_all)
    variances += forecast_variances(np.nan_to_num(unbiased), confusion, confusion)
    if np.isnan(unbiased).any() or ((unbiased >= 0) & (unbiased <= 1)).all():
        shares = np.clip(unbiased, 0, 1)
    else:
        shares = _likeliest_shares(counts, confusion)
    # A count that is low by chance also understates its own error, so lean away from 0 and 1.
    lean = (0.5 - np.clip(unbiased, 0, 1)) / (
        np.append([n_moving] * len(MOTION_CLASSES), n_all) + 2
    )
    return bounded(shares, shares + lean, Z_95 * np.sqrt(variances) + np.abs(lean))


def bounded(shares: Floats, centres: Floats, margins: Floats) -> dict[str, Estimate]:
    """Each share with the interval around its centre, kept from 0 to 1."""
    centres = np.clip(centres, 0, 1)
    lows = np.minimum(np.clip(centres - margins, 0, 1), shares)
    highs = np.maximum(np.clip(centres + margins, 0, 1), shares)
    rows = np.column_stack([shares, lows, highs]).tolist()
    return {name: Estimate(*row) for name, row in zip(CLASSES, rows, strict=True)}


def forecast_variances(shares: Floats, in_doubt: Floats, confusion: Floats) -> Floats:
    """What errors in the part `in_doubt` of a confusion matrix add to each share's variance.

    The matrix is a forecast. Its error is the same in every cell, so more cells do not lessen it.
    """
    flows = FORECAST_ERROR * np.clip(shares[MOVING, None], 0, 1) * in_doubt[MOVING]
    inverse = unmixing(confusion)
    effects = inverse - inverse[MOVING, None]  # of a flow from true to called class, on each share
    return np.einsum("tc,tcs->s", flows**2, effects**2)


def separability_caution(confusion: Floats) -> str:
    """A warning if some change of the mix would hardly show in the calls."""
    if np.linalg.svd(confusion[MOVING], compute_uv=False)[-1] >= LEAST_SEPARABILITY:
        return ""
    return (
        "The classifier can hardly tell some classes apart at this speed, noise and length, so "
        "their shares are uncertain. Longer segments help, and so does the default model."
    )


def _counted_apart(mix: Floats, called: Floats) -> Floats:
    if not called[MOVING].any():
        return np.append(np.full(len(MOTION_CLASSES), np.nan), mix[-1])
    moving = mix[MOVING] / _moving_part(mix, called)
    return np.append(moving + (1 - moving.sum()) / len(moving), mix[-1])


def _moving_part(mix: Floats, called: Floats) -> float:
    """Where nearly all is stuck, the estimate of what moves may come close to 0 by chance."""
    return max(mix[MOVING].sum(), called[MOVING].sum() / 4)


def _summing_to_one(parts: Floats) -> Floats:
    return parts / parts.sum()


def _likeliest_shares(called: Floats, confusion: Floats) -> Floats:
    """Expectation-maximisation: hand each call back to the classes that could have caused it."""
    mix = np.full(len(called), 1 / len(called))
    for _ in range(LIKELIHOOD_STEPS):
        mix = mix * (confusion @ (called / np.maximum(mix @ confusion, 1e-12))) + 1e-200
    shares = np.append(_summing_to_one(mix[MOVING]), mix[-1] / mix.sum())
    return shares.round(12)


def _sampling_variances(counts: Floats, confusion: Floats, n_moving: float, n_all: float) -> Floats:
    """By the delta method. Stuck spots that are called moving blur the five shares too."""
    variances, inverse = np.full(len(CLASSES), np.nan), unmixing(confusion)
    if n_all:
        called = _padded(counts, n_all)
        variances[-1] = (
            called @ (inverse[:, -1] - called @ inverse[:, -1]) ** 2 / max(n_all - 1, 0.5)
        )
    if n_moving:
        n_tracks = n_moving * counts.sum() / counts[MOVING].sum()
        called = _padded(counts, n_tracks)
        mix = called @ inverse
        pulls = inverse[:, MOVING] - np.outer(
            1 - inverse[:, -1], _counted_apart(mix, called)[MOVING]
        )
        variances[MOVING] = (
            called @ (pulls / _moving_part(mix, called)) ** 2 / max(n_tracks - 1, 0.5)
        )
    return variances


def _padded(counts: Floats, n_tracks: float) -> Floats:
    """Called shares with one of each class added, so that a count of 0 is not a certainty."""
    return _summing_to_one(_summing_to_one(counts) * n_tracks + 1)
