"""Joining the ends of tracks to later starts, by how likely the step is."""

import math

import numpy as np

from sptclass.data import Bools, Ints
from sptclass.tracking.pairing import best_pairs, near_pairs
from sptclass.tracking.parameters import Parameters
from sptclass.tracking.refine.steps import StepModel
from sptclass.tracking.spots import NONE, predecessors

_DOUBTFUL_SIGMAS = 3
_FARTHEST_FOUND_SIGMAS = 4
_MISSED_FRAME_SURPRISE = math.log(10)


def join_ends(
    model: StepModel, successor: Ints, is_detected: Bools, parameters: Parameters, area_px2: int
) -> Ints:
    """Bridge gaps, lone spots included. Unusually long steps must earn their place again."""
    spots, successor = model.spots, successor.copy()
    linked = np.flatnonzero(successor != NONE)
    is_long = model.sigmas(linked, successor[linked]) > _DOUBTFUL_SIGMAS
    successor[linked[is_long]] = NONE
    ends = np.flatnonzero(successor == NONE)
    starts = np.flatnonzero(predecessors(successor) == NONE)
    reach_px = max(parameters.link_distance_px, parameters.gap_distance_px)
    i, j, _ = near_pairs(spots[ends], spots[starts], reach_px, range(1, parameters.max_gap + 2))
    # A spot found by looking near an end is near it by design, which is no evidence for a leap.
    both_detected = is_detected[ends[i]] & is_detected[starts[j]]
    is_short = model.sigmas(ends[i], starts[j]) < _FARTHEST_FOUND_SIGMAS
    allowed = model.allows(ends[i], starts[j]) & (both_detected | is_short)
    sources, targets = ends[i[allowed]], starts[j[allowed]]
    n_missed = spots.frame[targets] - spots.frame[sources] - 1
    # The rival account: one particle vanished, and another appeared just there.
    n_frames = np.ptp(spots.frame) + 1
    coincidence = -math.log(len(ends) / len(spots) * len(starts) / (n_frames * area_px2))
    gains = coincidence - model.surprise(sources, targets) - _MISSED_FRAME_SURPRISE * n_missed
    chosen = best_pairs(sources, targets, gains)
    successor[sources[chosen]] = targets[chosen]
    return successor
