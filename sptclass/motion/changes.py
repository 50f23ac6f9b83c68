"""Find where tracks change their motion.

A cut is made where two stretches, each with its own process and speed, are far likelier than
one. The likelihoods are the fits behind the forest's features. Only a window around each place
is weighed, so the time grows in proportion to a track's length.
"""

from dataclasses import dataclass

import numpy as np

from sptclass.arrays import enumerate_runs
from sptclass.data import Floats, Ints
from sptclass.motion.fits import Fits
from sptclass.motion.paths import Paths
from sptclass.motion.segments import Linked, Pieces
from sptclass.settings import SHORTEST_SEGMENT

LEAST_GAIN = 8.5  # the log-likelihood that a cut must add
WINDOW, HOP = 200, 100  # points
_SCAN_STEP = 23
_NUDGES = (8, 3, 1)  # together they reach every point between two scanned ones
_PROMISE = 3.0  # how far short of LEAST_GAIN a scanned cut may fall and still be tried
_LEAST_STEP_SHARE = 0.03  # of a window's steps, the least that a stretch of it is credited with


def find_stretches(linked: Linked, tracks: Pieces, blur: float | None) -> Pieces:
    """The tracks, cut at every change, in order. No stretch is shorter than SHORTEST_SEGMENT."""
    starts, stops, unsearched = tracks.start, tracks.stop, tracks
    while len(cuts := _best_cuts(linked, unsearched, blur)):
        starts, stops = np.union1d(starts, cuts), np.union1d(stops, cuts)
        unsearched = Pieces(starts, stops)[np.isin(starts, cuts) | np.isin(stops, cuts)]
    return Pieces(starts, stops)


def _best_cuts(linked: Linked, pieces: Pieces, blur: float | None) -> Ints:
    """At most one cut a window, as the row at which the later stretch starts."""
    pieces = pieces[pieces.n_points >= 2 * SHORTEST_SEGMENT]
    owner, windows = _windows(pieces)
    balance = _Balance.of(linked, windows, blur)
    cuts, gains = _scan(balance)
    tried = np.flatnonzero(gains > LEAST_GAIN - _PROMISE)
    cuts, gains = _nudge(balance, tried, cuts[tried], gains[tried])
    good = gains > LEAST_GAIN
    return _without_rivals(owner[tried][good], cuts[good], gains[good])


def _windows(pieces: Pieces) -> tuple[Ints, Pieces]:
    """Overlapping windows that cover each piece, and the piece of each."""
    n_hops = np.maximum(np.rint((pieces.n_points - WINDOW) / HOP), 0).astype(int)
    owner, place = enumerate_runs(n_hops + 1)
    start = pieces.start[owner] + place * HOP
    return owner, Pieces(
        start, np.where(place == n_hops[owner], pieces.stop[owner], start + WINDOW)
    )


@dataclass(frozen=True)
class _Balance:
    """Weighs a window in two parts against the same window whole."""

    linked: Linked
    windows: Pieces
    blur: float | None
    least_step: Floats  # else a long pause with no noise would be infinitely likely
    whole: Floats

    @classmethod
    def of(cls, linked: Linked, windows: Pieces, blur: float | None) -> "_Balance":
        least_step = np.zeros(len(windows))
        for indices, positions in linked.batches(windows):
            paths = Paths.of(positions)
            least_step[indices] = paths.scale * np.maximum(_LEAST_STEP_SHARE, paths.grain / 2)
        least_step = np.maximum(least_step, 1e-30)
        return cls(linked, windows, blur, least_step, _evidence(linked, windows, blur, least_step))

    def gains(self, window: Ints, cuts: Ints) -> Floats:
        """-inf where a side would be too short. The sides share a point, so no step is lost."""
        windows, gains = self.windows[window], np.full(len(cuts), -np.inf)
        fits = np.minimum(cuts - windows.start, windows.stop - cuts) >= SHORTEST_SEGMENT
        window, windows, cuts = window[fits], windows[fits], cuts[fits]
        sides = Pieces(np.r_[windows.start, cuts - 1], np.r_[cuts, windows.stop])
        evidence = _evidence(self.linked, sides, self.blur, np.tile(self.least_step[window], 2))
        gains[fits] = (evidence.reshape(2, -1).sum(axis=0) - self.whole[window]).round(6)
        return gains


def _evidence(linked: Linked, pieces: Pieces, blur: float | None, least_step: Floats) -> Floats:
    """The log-likelihood of each piece being one steady motion of any kind."""
    evidence = np.zeros(len(pieces))
    for indices, positions in linked.batches(pieces):
        fits = Fits(Paths.of(positions), blur)
        n_steps, scale = fits.paths.n_points - 1, np.maximum(fits.paths.scale, 1e-30)
        shape = np.logaddexp.reduce([*fits.evidence.values(), fits.gaussian.stuck_evidence()])
        found = shape - n_steps * np.log(scale**2)
        evidence[indices] = np.minimum(found, -n_steps * np.log(least_step[indices] ** 2 / 2))
    return evidence


def _scan(balance: _Balance) -> tuple[Ints, Floats]:
    """The best of evenly spaced cuts in each window."""
    room = balance.windows.n_points - 2 * SHORTEST_SEGMENT
    n_cuts = room // _SCAN_STEP + 1
    window, place = enumerate_runs(n_cuts)
    first = balance.windows.start + SHORTEST_SEGMENT + room % _SCAN_STEP // 2
    cuts = first[window] + place * _SCAN_STEP
    gains = balance.gains(window, cuts)
    best = np.lexsort((gains, window))[np.cumsum(n_cuts) - 1]
    return cuts[best], gains[best]


def _nudge(balance: _Balance, window: Ints, cuts: Ints, gains: Floats) -> tuple[Ints, Floats]:
    """Move each cut uphill in shrinking steps."""
    for nudge in _NUDGES:
        places = np.stack([cuts, cuts - nudge, cuts + nudge])
        moved = balance.gains(np.tile(window, 2), places[1:].ravel())
        scores = np.vstack([gains, moved.reshape(2, -1)])
        cuts, gains = np.choose(scores.argmax(axis=0), places), scores.max(axis=0)
    return cuts, gains


def _without_rivals(owner: Ints, cuts: Ints, gains: Floats) -> Ints:
    """Overlapping windows may see the same change. The weaker sighting waits for the next round."""
    kept = np.ones(len(cuts), bool)
    for apart in (1, 2, 3):
        rivals = (owner[apart:] == owner[:-apart]) & (abs(cuts[apart:] - cuts[:-apart]) < HOP)
        later_wins = gains[apart:] > gains[:-apart]
        kept[:-apart] &= ~(rivals & later_wins)
        kept[apart:] &= ~(rivals & ~later_wins)
    return cuts[kept]
