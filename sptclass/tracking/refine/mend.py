"""Linking the fitted spots into tracks that are long and each of one particle."""

import numpy as np

from sptclass.data import Bools, Floats, Ints
from sptclass.tracking.link import link_frames
from sptclass.tracking.parameters import Parameters
from sptclass.tracking.refine.joins import join_ends
from sptclass.tracking.refine.meetings import cut_toss_ups, neighbours, untangle
from sptclass.tracking.refine.positions import Measured
from sptclass.tracking.refine.steps import StepModel
from sptclass.tracking.spots import first_spots

_FEWEST_DETECTIONS = 2
_JOINING_ROUNDS = 2  # the second knows the step sizes without the wrong links of the first


def mend(
    spots: Measured, precision_px: Floats, parameters: Parameters, area_px2: int
) -> tuple[Bools, Ints]:
    """Which spots to keep, and each spot's successor."""

    def model(links: Ints) -> StepModel:
        return StepModel(spots, precision_px, links, parameters)

    reach_px = parameters.link_distance_px
    successor = link_frames(spots, reach_px)
    for _ in range(_JOINING_ROUNDS):
        successor = join_ends(model(successor), successor, spots.is_detected, parameters, area_px2)
    # A faint spot is believed only as part of a track that the engine saw by itself.
    track = first_spots(successor)
    keep = spots.is_detected | (np.bincount(track, spots.is_detected)[track] >= _FEWEST_DETECTIONS)
    near = neighbours(spots, reach_px)
    successor = untangle(model(successor), successor, spots.amplitude, near)
    return keep, cut_toss_ups(model(successor), successor, spots.amplitude, near)
