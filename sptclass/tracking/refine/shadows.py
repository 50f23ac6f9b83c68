"""Putting a spot together again when blur or misfit has broken it in two."""

from dataclasses import replace

import numpy as np

from sptclass.data import Ints
from sptclass.tracking.pairing import best_pairs, near_pairs
from sptclass.tracking.refine.positions import Measured
from sptclass.tracking.spots import NONE, first_spots, group_quantiles

_LONGEST_STREAK_SIGMAS = 8
_OVERLAP_SIGMAS = 2.5
_STREAK_STEPS = 1.5
_SHARP_QUANTILE = 0.8  # of a track's amplitudes: its brightness when it is not blurred


def merge_shadows(spots: Measured, successor: Ints, sigma_px: float) -> Measured:
    """Merge the pairs of spots that together have only one particle's light.

    A fast particle draws a streak, which is often taken for two dim spots. Their centre of light
    is the particle's mean position.
    """
    owners, shadows = _split_spots(spots, successor, sigma_px)
    light, x, y = spots.amplitude.copy(), spots.x.copy(), spots.y.copy()
    light[owners] += light[shadows]
    for axis in (x, y):
        axis[owners] += (axis[shadows] - axis[owners]) * light[shadows] / light[owners]
    is_detected = spots.is_detected.copy()
    is_detected[owners] |= is_detected[shadows]
    merged = replace(spots, x=x, y=y, amplitude=light, is_detected=is_detected)
    return merged[np.delete(np.arange(len(spots)), shadows)]


def _split_spots(spots: Measured, successor: Ints, sigma_px: float) -> tuple[Ints, Ints]:
    """The brighter and the dimmer spot of each such pair."""
    i, j, squared = near_pairs(spots, spots, _LONGEST_STREAK_SIGMAS * sigma_px)
    amplitude, track = spots.amplitude, first_spots(successor)
    brighter = amplitude[i] > amplitude[j]
    i, j, distance_px = i[brighter], j[brighter], np.sqrt(squared[brighter])
    steps = np.where(successor != NONE, spots.squared_steps(np.arange(len(spots)), successor), 0)
    step_px = np.sqrt(np.bincount(track, steps)[track] / np.bincount(track)[track])
    is_near = distance_px < _OVERLAP_SIGMAS * sigma_px + _STREAK_STEPS * np.maximum(
        step_px[i], step_px[j]
    )
    sharp = group_quantiles(track, amplitude, _SHARP_QUANTILE)
    # Positive where the sum is nearer to one particle's light than the brighter spot alone is.
    shortfall = np.maximum(sharp[i], sharp[j]) - amplitude[i] - amplitude[j] / 2
    chosen = best_pairs(i, j, np.where(is_near, shortfall, 0))
    i, j = i[chosen], j[chosen]
    alone = ~np.isin(i, j)  # in a row of three, only the brightest two merge
    return i[alone], j[alone]
