"""What real cameras and trackers do to tracks. Each flaw strikes some tracks, to some degree."""

import numpy as np
from numpy.random import Generator

from sptclass.data import Bools, Floats
from sptclass.motion.paths import Paths
from sptclass.simulate.camera import log_uniform


def some(rng: Generator, n: int, share: float) -> Bools:
    return rng.random(n) < share


def uneven_errors(rng: Generator, n: int, n_frames: int) -> Floats:
    """Errors of variance near 1 that flicker, grow with bleaching, or differ between the axes."""
    flicker = rng.uniform(0, 0.3, (n, 1)) * rng.standard_normal((n, n_frames))
    bleaching = rng.uniform(0, 0.25, (n, 1)) * np.linspace(-1, 1, n_frames)
    astigmatism = rng.normal(0, 0.06, (n, 1, 1)) * np.array([1, -1])
    log_size = ((flicker + bleaching)[..., None] + astigmatism) * some(rng, n, 0.3)[:, None, None]
    return np.exp(log_size) * rng.standard_normal((n, n_frames, 2))


def link_wrongly(rng: Generator, positions: Floats, may_stay: Bools) -> Floats:
    """Now and then a point is another spot's, and the track may go on from there."""
    n, n_frames, _ = positions.shape
    size = Paths.of(positions).scale * log_uniform(rng, (1, 6), n) * some(rng, n, 0.12)
    wrong = rng.random((n, n_frames)) < rng.uniform(0.5, 3, (n, 1)) / max(n_frames, 60)
    leaps = rng.standard_normal(positions.shape) * (wrong * size[:, None])[..., None]
    stays = may_stay & some(rng, n, 0.25)
    return positions + np.where(stays[:, None, None], leaps.cumsum(axis=1), leaps)


def round_off(rng: Generator, positions_px: Floats, share: float) -> Floats:
    """Coordinates on whole pixels, or on halves or tenths of one."""
    n = len(positions_px)
    grid = rng.choice([1, 1, 1, 0.5, 0.1], (n, 1, 1))
    rounded = np.rint(positions_px / grid + rng.random((n, 1, 2))) * grid
    return np.where(some(rng, n, share)[:, None, None], rounded, positions_px)


def miss_frames(rng: Generator, positions: Floats, gap_share: Floats) -> Floats:
    """Gaps, mostly of one or two frames, as NaN. The first and last points are always seen."""
    n, n_frames, _ = positions.shape
    goes_on = rng.uniform(0, 0.5, (n, 1))
    missed = rng.random((n, n_frames)) < gap_share[:, None] * (1 - goes_on)
    newest = missed
    for _ in range(3):
        newest = np.roll(newest, 1, axis=1) & (rng.random((n, n_frames)) < goes_on)
        missed = missed | newest
    missed[:, [0, -1]] = False
    return np.where(missed[..., None], np.nan, positions)
