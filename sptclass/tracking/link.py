"""Linking by linear assignment (Jaqaman et al. 2008), giving TrackMate's simple LAP links."""

import numpy as np

from sptclass.data import Ints
from sptclass.tracking.pairing import best_pairs, near_pairs
from sptclass.tracking.parameters import Parameters
from sptclass.tracking.spots import NONE, Places, predecessors

_UNLINKED_COST_FACTOR = 1.05
_GAP_COST_QUANTILE = 0.9
_LEAST_GAIN = 1e-12  # so that spots at the very same place still link


def link(spots: Places, parameters: Parameters) -> Ints:
    """Each spot's successor."""
    successor = link_frames(spots, parameters.link_distance_px)
    ends, starts = _close_gaps(spots, successor, parameters)
    successor[ends] = starts
    return successor


def link_frames(spots: Places, distance_px: float) -> Ints:
    """Each spot's successor in the very next frame."""
    sources, targets, costs = near_pairs(spots, spots, distance_px, lags=[1])
    near = costs < distance_px**2
    sources, targets, costs = sources[near], targets[near], costs[near]
    frames = spots.frame[sources]
    highest_cost = np.zeros(frames.max(initial=0) + 1)
    np.maximum.at(highest_cost, frames, costs)
    gains = _UNLINKED_COST_FACTOR * highest_cost[frames] - costs + _LEAST_GAIN
    chosen = best_pairs(sources, targets, gains)
    successor = np.full(len(spots), NONE)
    successor[sources[chosen]] = targets[chosen]
    return successor


def _close_gaps(spots: Places, successor: Ints, parameters: Parameters) -> tuple[Ints, Ints]:
    """Pair the ends of tracks with later starts. Lone spots take no part."""
    has_next, has_previous = successor != NONE, predecessors(successor) != NONE
    ends = np.flatnonzero(has_previous & ~has_next)
    starts = np.flatnonzero(has_next & ~has_previous)
    lags = range(1, parameters.max_gap + 2)
    i, j, costs = near_pairs(spots[ends], spots[starts], parameters.gap_distance_px, lags)
    if not len(costs):
        return i, j
    usual_cost = np.sort(costs)[int(_GAP_COST_QUANTILE * (len(costs) - 1) + 0.5)]
    chosen = best_pairs(i, j, _UNLINKED_COST_FACTOR * usual_cost - costs + _LEAST_GAIN)
    return ends[i[chosen]], starts[j[chosen]]
