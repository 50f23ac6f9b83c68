"""Where to look again for the spots that tracks have lost."""

from dataclasses import dataclass

import numpy as np

from sptclass.data import Bools, Floats, Ints
from sptclass.tracking.pairing import near_pairs, nearest
from sptclass.tracking.parameters import Parameters
from sptclass.tracking.refine.chains import Chains
from sptclass.tracking.spots import NONE, Places, Spots, predecessors, without_gaps

_LONGEST_HIDING_FRAMES = 100
_FEWEST_SPOTS_ALONE = 3
_COMPANY_SIZES = 1.1  # spot diameters
_DIMMEST_HIDDEN = 0.35  # of its host: anything dimmer is lost in the host's own flicker


@dataclass(frozen=True)
class Wanted(Places):
    """A place near which a spot of a known quality should be."""

    quality: Floats
    is_merged: Bools  # with the spot at this place


@dataclass(frozen=True)
class _Direction:
    """The tracks, read forwards (`step` 1) or backwards (-1) in time."""

    step: int
    links: Ints
    ends: Ints  # the spots with no link into the very next frame
    departures: Ints  # the starts of tracks that are later seen alone
    # Seen alone earlier. Otherwise a track may be just a piece of its neighbour's light.
    is_particle: Bools


class LostSpots:
    """Looks after each track's end, and before its start."""

    def __init__(
        self, spots: Spots, successor: Ints, usual_quality: Floats, parameters: Parameters
    ) -> None:
        self._spots, self._usual_quality, self._parameters = spots, usual_quality, parameters
        unbroken = without_gaps(spots, successor)
        ends, starts = (np.flatnonzero(to == NONE) for to in (unbroken, predecessors(unbroken)))
        company_px = _COMPANY_SIZES * parameters.spot_size_px
        i, _, squared = near_pairs(spots, spots, max(company_px, parameters.link_distance_px))
        self._has_company = np.bincount(i, squared < company_px**2, len(spots)) > 1
        chains = Chains(successor)
        alone = chains.running_sums((np.bincount(i, minlength=len(spots)) == 1).astype(float))
        has_past, has_future = (
            chains.window(alone, slice(None), *span)[0] >= _FEWEST_SPOTS_ALONE
            for span in ((-len(spots), -1), (1, len(spots)))
        )
        self._directions = (
            _Direction(1, successor, ends, starts[has_future[starts]], has_past),
            _Direction(-1, predecessors(successor), starts, ends[has_past[ends]], has_future),
        )

    def wanted(self, n_frames: int) -> Wanted:
        """In frame order."""
        parts = [p for way in self._directions for p in (*self._faded(way), *self._hidden(way))]
        wanted = Wanted.joined(parts)
        wanted = wanted[(wanted.frame >= 0) & (wanted.frame < n_frames)]
        return wanted[np.argsort(wanted.frame, kind="stable")]

    def _faded(self, way: _Direction) -> list[Wanted]:
        """The next few frames at each end, for a spot that was too dim for the threshold."""
        spots, ends = self._spots, way.ends
        is_open = way.links[ends] == NONE
        span = np.abs(spots.frame[way.links[ends]] - spots.frame[ends])
        parts = []
        for lag in range(1, self._parameters.max_gap + 2):
            rows = ends[is_open | (2 * lag < span + (way.step > 0))]  # a gap's nearer side
            parts.append(self._at(rows, way.step * lag, rows, is_merged=False))
        return parts

    def _hidden(self, way: _Direction) -> list[Wanted]:
        """Each spot of a track that another ran into, until a particle comes out of it again."""
        spots, quality, reach_px = (
            self._spots,
            self._usual_quality,
            self._parameters.link_distance_px,
        )
        parts_here = np.zeros(len(spots), bool)
        parts_here[near_pairs(spots[way.departures], spots, reach_px, [-way.step])[1]] = True
        i, hosts = nearest(spots[way.ends], spots, reach_px, way.step)
        guests, onward, parts = way.ends[i], way.links.copy(), []
        onward[guests] = np.where(onward[guests] == NONE, hosts, onward[guests])
        both = way.is_particle[guests] & way.is_particle[hosts]
        guests, hosts = guests[both], hosts[both]
        for _ in range(_LONGEST_HIDING_FRAMES):
            frames_to_go = way.step * (spots.frame[way.links[guests]] - spots.frame[hosts])
            is_away = (way.links[guests] == NONE) | (frames_to_go > 0)
            follow = (
                (hosts != NONE) & is_away & (quality[guests] >= _DIMMEST_HIDDEN * quality[hosts])
            )
            hosts, guests = hosts[follow], guests[follow]
            if not len(hosts):
                break
            merged = ~self._has_company[hosts]
            parts.append(self._at(hosts[merged], 0, guests[merged], is_merged=True))
            hosts = np.where(parts_here[hosts], NONE, onward[hosts])
        return parts

    def _at(self, places: Ints, lag: int, seekers: Ints, is_merged: bool) -> Wanted:
        spots, merged = self._spots, np.full(len(places), is_merged)
        where = spots.frame[places] + lag, spots.x[places], spots.y[places]
        return Wanted(*where, self._usual_quality[seekers], merged)
