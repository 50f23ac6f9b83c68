"""Drift: the motion that a whole field of view shares.

From the whole movie down to single frames, each time scale asks whether most tracks fit one common
velocity clearly better than they fit none. Only then is anything removed, so a still field stays
exactly as it is, and a minority that moves one way keeps its motion.
"""

from dataclasses import dataclass, replace

import numpy as np

from sptclass.data import UNLINKED, Bools, Floats, Ints, Tracks

_WINDOWS_FRAMES = (128, 32, 8, 1)  # after the whole movie
_FEWEST_TRACKS = 8
_OUTLIER_SQUARED = 9.0  # a track more than 3 standard errors off goes its own way
_CERTAIN = 40.0  # evidence is in χ² with 2 degrees of freedom
_EXPONENT_LAG = 8
_FEWEST_STEPS_FOR_EXPONENT = 30
_BORROWED_STEPS = 1


@dataclass(frozen=True)
class Steps:
    """One-frame steps, by track and then frame."""

    track: Ints  # from 0, with none left out
    frame: Ints  # where the step starts, from the first frame of the field
    shift: Floats  # (2, steps)


def one_frame_steps(tracks: Tracks) -> Steps:
    spots = tracks.spots
    ids, frames = spots["track_id"].to_numpy(), spots["frame"].to_numpy()
    rows = np.flatnonzero((np.diff(ids) == 0) & (np.diff(frames) == 1) & (ids[1:] != UNLINKED))
    shift = np.array([np.diff(spots[axis].to_numpy())[rows] for axis in "xy"])
    track = np.cumsum(np.diff(ids[rows], prepend=UNLINKED) != 0) - 1
    return Steps(track, frames[rows] - tracks.frames.start, shift)


def measure_drift(tracks: Tracks) -> Floats | None:
    """The field's shift at each of `tracks.frames`, as rows of x and y; None if it is still."""
    steps, n_frames = one_frame_steps(tracks), len(tracks.frames)
    if not steps.shift.any() or steps.track[-1] + 1 < _FEWEST_TRACKS:
        return None
    velocity = np.zeros((2, n_frames))
    # Stuck and confined spots mark the field best, but show as such only once most drift is gone.
    for _ in range(3):
        wander = _wander(replace(steps, shift=steps.shift - velocity[:, steps.frame]))
        velocity = _shared_velocity(steps, *wander, n_frames)
        if not velocity.any():
            return None
    return (np.cumsum(velocity, axis=1) - velocity).T


def without_drift(tracks: Tracks, drift: Floats | None) -> Tracks:
    if drift is None:
        return tracks
    x, y = drift[tracks.spots["frame"].to_numpy() - tracks.frames.start].T
    spots = tracks.spots.assign(x=tracks.spots["x"] - x, y=tracks.spots["y"] - y)
    return replace(tracks, spots=spots)


def _wander(steps: Steps) -> tuple[Floats, Floats]:
    """Each track's v and α, where n steps spread it by a variance of v·n^α about its mean course."""
    track, count = steps.track, np.bincount(steps.track)
    mean = np.array([np.bincount(track, shift) for shift in steps.shift]) / count
    own = steps.shift - mean[:, track]
    squared = np.bincount(track, (own**2).sum(axis=0)) / 2
    overall = (steps.shift**2).mean()
    variance = (squared + _BORROWED_STEPS * overall) / (count - 1 + _BORROWED_STEPS)
    lag, path = _EXPONENT_LAG, np.cumsum(own, axis=1)
    within = track[lag:] == track[:-lag]
    spans = ((path[:, lag:] - path[:, :-lag]) ** 2).sum(axis=0) / 2
    spread = np.bincount(track[lag:], spans * within, len(count))
    # Taking off the mean course shrinks the spans of a short track.
    spread = spread / (np.maximum(count - lag, 1) ** 2 / count)
    exponent = np.log(np.maximum(spread / variance, 1)) / np.log(lag)
    cautious = np.minimum(exponent + 1.5 / np.sqrt(count), 1.8)
    return variance, np.where(count >= _FEWEST_STEPS_FOR_EXPONENT, cautious, 1.0)


def _shared_velocity(steps: Steps, variance: Floats, exponent: Floats, n_frames: int) -> Floats:
    velocity = np.zeros((2, n_frames))
    for length in (n_frames, *(n for n in _WINDOWS_FRAMES if 2 * n <= n_frames)):
        n_windows = round(n_frames / length)
        window_of_frame = np.arange(n_frames) * n_windows // n_frames
        window = window_of_frame[steps.frame]
        starts = np.flatnonzero(np.diff(steps.track * n_windows + window, prepend=-1))
        count, track = np.diff(starts, append=len(window)), steps.track[starts]
        left = steps.shift - velocity.take(steps.frame, axis=1)
        courses = np.add.reduceat(left, starts, axis=1) / count
        weight = count ** (2 - exponent[track]) / variance[track]
        velocity += _Votes(window[starts], courses, weight, n_windows).verdict()[:, window_of_frame]
    return velocity


@dataclass(frozen=True)
class _Votes:
    """Each track's mean velocity in each window of frames, weighted by one over its variance."""

    window: Ints
    course: Floats
    weight: Floats
    n_windows: int

    def verdict(self) -> Floats:
        """The velocity that each window's tracks share, shrunk by as much as it may be noise."""
        centre = self._mean(self.weight)
        if not self._is_beyond_chance((centre**2).sum(axis=0) * self._sum(self.weight)):
            return np.zeros_like(centre)
        for _ in range(8):  # to the median first, since the mode is found only from nearby
            centre = self._mean(self.weight / np.sqrt(1 + self._misfit(centre)))
        for _ in range(8):
            centre = self._mean(self.weight * (np.exp(-self._misfit(centre) / 8) + 1e-12))
        return centre * self._trust(centre)

    def _trust(self, centre: Floats) -> Floats:
        misfit = np.minimum(self._misfit(centre), _OUTLIER_SQUARED)
        misfit_if_still = np.minimum(self._misfit(0 * centre), _OUTLIER_SQUARED)
        n_tracks = self._sum(np.ones(len(misfit)))
        has_majority = (self._sum(misfit < _OUTLIER_SQUARED) > n_tracks / 2) & (
            n_tracks >= _FEWEST_TRACKS
        )
        evidence = self._sum(misfit_if_still - misfit) * has_majority
        if not self._is_beyond_chance(evidence):
            return np.zeros(self.n_windows)
        usual = np.minimum(evidence, _CERTAIN)[n_tracks >= _FEWEST_TRACKS].mean()
        return np.where(evidence > _CERTAIN, 1.0, max(0, 1 - 2 / max(usual, 2))) * (evidence > 0)

    def _is_beyond_chance(self, evidence: Floats) -> bool:
        n = np.count_nonzero(self._sum(self.weight))
        return bool(evidence.sum() > 2.5 * n + 10 * np.sqrt(n) + 15 or evidence.max() > _CERTAIN)

    def _misfit(self, centre: Floats) -> Floats:
        return ((self.course - centre.take(self.window, axis=1)) ** 2).sum(axis=0) * self.weight

    def _mean(self, weight: Floats) -> Floats:
        sums = np.array([self._sum(weight * axis) for axis in self.course])
        return sums / np.maximum(self._sum(weight), 1e-300)

    def _sum(self, values: Floats | Bools) -> Floats:
        return np.bincount(self.window, values, self.n_windows).astype(float)
