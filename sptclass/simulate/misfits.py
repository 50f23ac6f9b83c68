"""Motions that are no one steady process. Paths are as `unit_paths` gives them."""

import numpy as np
from numpy.random import Generator

from sptclass.data import CLASSES, MOTION_CLASSES, Floats
from sptclass.simulate.camera import log_uniform
from sptclass.simulate.processes import ProcessRanges, unit_paths
from sptclass.simulate.switching import splice


def two_speed(rng: Generator, n: int, n_frames: int, substeps: int) -> Floats:
    """Brownian motion that goes back and forth between its D and one 3 to 40 times lower."""
    dwell = log_uniform(rng, (3, 120), n)[:, None]
    flips = rng.random((n, n_frames)) < 1 / dwell
    flips[np.arange(n), (rng.uniform(0.25, 0.75, n) * n_frames).astype(int)] = True
    slow = (flips.cumsum(axis=1) + rng.integers(2, size=(n, 1))) % 2 == 1
    scale = np.where(slow, log_uniform(rng, (3, 40), n)[:, None] ** -0.5, 1)
    steps = rng.normal(0, substeps**-0.5, (n, n_frames, substeps, 2)) * scale[..., None, None]
    return steps.reshape(n, -1, 2).cumsum(axis=1).reshape(steps.shape)


def switched(rng: Generator, n: int, n_frames: int, substeps: int, ranges: ProcessRanges) -> Floats:
    """One class and then another, at a new speed."""
    first = rng.integers(len(MOTION_CLASSES), size=n)
    second = (first + rng.integers(1, len(CLASSES), n)) % len(CLASSES)
    before, after = (unit_paths(rng, part, n_frames, substeps, ranges) for part in (first, second))
    after *= np.exp(rng.normal(0, 0.8, (n, 1, 1, 1)))
    paths = splice(before, after, (rng.uniform(0.2, 0.8, n) * n_frames).astype(int))
    return np.where(rng.random((n, 1, 1, 1)) < 0.5, paths, paths[:, ::-1, ::-1])


def strange(rng: Generator, n: int, n_frames: int, substeps: int) -> Floats:
    """Diffusion along a line, going round in circles or to and fro, and Lévy flights."""
    kind = rng.integers(3, size=(n, 1, 1))
    steps = rng.normal(0, substeps**-0.5, (n, n_frames * substeps, 2))
    line = steps.cumsum(axis=1) * np.stack([np.ones(n), rng.uniform(0, 0.3, n)], -1)[:, None]
    turn = 2 * np.pi / log_uniform(rng, (2.2, n_frames / 1.2), n)[:, None]
    phase = turn * np.arange(n_frames * substeps) / substeps + rng.uniform(0, 7, (n, 1))
    roundness = rng.choice([0, 0.5, 1], (n, 1))
    orbit = np.stack([np.cos(phase), roundness * np.sin(phase)], -1) / turn[..., None]
    orbit += steps.cumsum(axis=1) * rng.uniform(0, 0.3, (n, 1, 1))
    leaps = np.repeat(rng.random((n, n_frames, 1)) ** -0.9, substeps, axis=1)
    flight = (steps * leaps).cumsum(axis=1)
    return np.choose(kind, [line, orbit, flight]).reshape(n, n_frames, substeps, 2)
