"""Where to look again for the spots that tracks have lost."""

from dataclasses import dataclass

import numpy as np

from sptclass.data import Floats, Ints
from sptclass.tracking.pairing import near_pairs
from sptclass.tracking.parameters import Parameters
from sptclass.tracking.spots import NONE, Places, Spots, first_spots, predecessors, without_gaps

_LONGEST_HIDING_FRAMES = 100
_FEWEST_SPOTS_TO_HIDE = 3
_DIMMEST_HIDDEN = 0.35  # of its host: anything dimmer is lost in the host's own flicker


@dataclass(frozen=True)
class Wanted(Places):
    """A place near which a spot of a known quality should be."""

    quality: Floats
    host: Ints  # the spot that it may have merged with, or NONE


def lost_spots(
    spots: Spots, successor: Ints, usual_quality: Floats, parameters: Parameters, n_frames: int
) -> Wanted:
    """After each track's end and before its start, in frame order."""
    track_size = np.bincount(first := first_spots(successor))[first]
    parts = []
    for links, step in ((successor, 1), (predecessors(successor), -1)):
        forward = without_gaps(spots, successor)
        onward, backward = (forward, predecessors(forward))[::step]
        ends, starts = np.flatnonzero(onward == NONE), np.flatnonzero(backward == NONE)
        parts += _faded(spots, ends, links, step, usual_quality, parameters.max_gap)
        able = ends[track_size[ends] >= _FEWEST_SPOTS_TO_HIDE]
        parts += _hidden(spots, able, starts, links, step, usual_quality, parameters)
    wanted = Wanted.joined(parts)
    wanted = wanted[(wanted.frame >= 0) & (wanted.frame < n_frames)]
    return wanted[np.argsort(wanted.frame, kind="stable")]


def _faded(
    spots: Spots, ends: Ints, links: Ints, step: int, usual_quality: Floats, max_gap: int
) -> list[Wanted]:
    """The next few frames at each end, for a spot that was too dim for the threshold."""
    parts = []
    is_open = links[ends] == NONE
    span = np.abs(spots.frame[links[ends]] - spots.frame[ends])
    for lag in range(1, max_gap + 2):
        # A bridged gap is searched from its nearer side.
        rows = ends[is_open | (2 * lag < span + (step > 0))]
        frame, no_host = spots.frame[rows] + step * lag, np.full(len(rows), NONE)
        parts.append(Wanted(frame, spots.x[rows], spots.y[rows], usual_quality[rows], no_host))
    return parts


def _hidden(
    spots: Spots,
    ends: Ints,
    starts: Ints,
    links: Ints,
    step: int,
    usual_quality: Floats,
    parameters: Parameters,
) -> list[Wanted]:
    """Each spot of a track that another ran into, until a track comes out of it again."""
    reach_px = parameters.link_distance_px
    parts_here = np.zeros(len(spots), bool)
    parts_here[_nearest(spots[starts], spots, reach_px, -step)[1]] = True
    guests, hosts = _nearest(spots[ends], spots, reach_px, step)
    quality = usual_quality[ends[guests]]
    parts = []
    for _ in range(_LONGEST_HIDING_FRAMES):
        following = (hosts != NONE) & (quality >= _DIMMEST_HIDDEN * usual_quality[hosts])
        hosts, quality = hosts[following], quality[following]
        if not len(hosts):
            break
        parts.append(Wanted(spots.frame[hosts], spots.x[hosts], spots.y[hosts], quality, hosts))
        hosts = np.where(parts_here[hosts], NONE, links[hosts])
    return parts


def _nearest(sources: Places, targets: Places, reach_px: float, lag: int) -> tuple[Ints, Ints]:
    """The sources that have a target within reach, and the nearest target of each."""
    i, j, squared = near_pairs(sources, targets, reach_px, [lag])
    order = np.lexsort((squared, i))
    nearest = order[np.unique(i[order], return_index=True)[1]]
    return i[nearest], j[nearest]
