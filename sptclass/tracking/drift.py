"""Drift: the motion that a whole field of view shares.

From single frames up to the whole movie, each time scale asks whether most tracks fit one common
velocity clearly better than they fit none. Only then is anything removed, so a still field stays
exactly as it is, and a minority that moves one way keeps its motion.
"""

from dataclasses import dataclass, replace

import numpy as np

from sptclass.data import UNLINKED, Floats, Ints, Tracks
from sptclass.tracking.votes import FEWEST_VOTES, Votes

_WINDOWS_FRAMES = (1, 128, 64, 32, 16, 8)
_LEAST_STEADY_SQUARED = 1.5  # standard errors of one track, squared
_FEWEST_WINDOWS_FOR_OWN_COURSE = 3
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
    if not steps.shift.any() or steps.track[-1] + 1 < FEWEST_VOTES:
        return None
    velocity: Floats = np.zeros((2, n_frames))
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
    scale = tracks.px_per_unit or 1.0
    positions_px = tracks.spots[["x", "y"]].to_numpy() * scale
    if np.allclose(positions_px, np.rint(positions_px), rtol=0, atol=0.01):
        # Fractions would turn the zero steps of whole-pixel tracks into tiny ones, like pauses.
        drift = np.rint(drift * scale) / scale
    x, y = drift[tracks.spots["frame"].to_numpy() - tracks.frames.start].T
    spots = tracks.spots.assign(x=tracks.spots["x"] - x, y=tracks.spots["y"] - y)
    return replace(tracks, spots=spots)


def _wander(steps: Steps) -> tuple[Floats, Floats]:
    """Each track's v and α: n steps take it a variance of v·n^α from its mean course."""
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
    """(2, frames). Jolts come before slow changes, which would smear them out."""
    velocity = np.zeros((2, n_frames))
    changes = [n for n in _WINDOWS_FRAMES if 2 * n <= n_frames]
    for length in (n_frames, *changes, n_frames):
        n_windows = round(n_frames / length)
        window = steps.frame * n_windows // n_frames
        starts = np.flatnonzero(np.diff(steps.track * n_windows + window, prepend=-1))
        count, track = np.diff(starts, append=len(window)), steps.track[starts]
        left = steps.shift - velocity.take(steps.frame, axis=1)
        courses = np.add.reduceat(left, starts, axis=1) / count
        weight = count ** (2 - exponent[track]) / variance[track]
        votes = Votes(window[starts], courses, weight, n_windows)
        shared = _steady(votes) if n_windows == 1 else _changes(votes, track, count)
        velocity += shared[:, np.arange(n_frames) * n_windows // n_frames]
    return velocity


def _steady(votes: Votes) -> Floats:
    """A course that is lost in every track's own wander could be a minority's, and harms none."""
    shared = votes.verdict()
    telling_weight = (votes.weight**2).sum() / votes.weight.sum()
    return shared * ((shared**2).sum() * telling_weight > _LEAST_STEADY_SQUARED)


def _changes(votes: Votes, track: Ints, count: Ints) -> Floats:
    """Only changes of velocity count here, so that directed tracks cannot sway the verdict."""
    is_long = np.bincount(track)[track] >= _FEWEST_WINDOWS_FOR_OWN_COURSE
    usual = np.array([np.bincount(track, count * axis) for axis in votes.course])
    usual = (usual / np.bincount(track, count)).take(track, axis=1)
    if not is_long.all():
        short = ~is_long
        together = Votes(0 * track[short], votes.course[:, short], votes.weight[short], 1)
        usual[:, short] = together.centre()
    return replace(votes, course=votes.course - usual).verdict()
