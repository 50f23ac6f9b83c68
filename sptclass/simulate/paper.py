"""The paper's five simulators (its Table 1): noise-free tracks at 30 Hz, from the origin."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from sptclass.data import Floats, Ints
from sptclass.simulate.camera import KnownTracks
from sptclass.simulate.processes import PAPER_INTERVAL_S, TABLE_1, trapped

_ROOT_INTERVAL = PAPER_INTERVAL_S**0.5


def clean_benchmark(rng: Generator, labels: Ints, n_frames: int) -> KnownTracks:
    """The paper's tracks. D is σ²/2, with σ = 1 for FBM."""
    positions, sigma = np.zeros((len(labels), n_frames, 2)), np.zeros(len(labels))
    simulators = (
        (_brownian, (0.1, 10)),
        (_confined, (1, 10)),
        (_directed, (1, 10)),
        (_fractional, (1, 1)),
        (_trapped, (0.1, 10)),
    )
    for label, (simulate, sigma_range) in enumerate(simulators):
        if (rows := np.flatnonzero(labels == label)).size:
            sigma[rows] = rng.uniform(*sigma_range, len(rows))
            positions[rows, 1:] = simulate(rng, sigma[rows, None, None], n_frames - 1)
    return KnownTracks(positions, labels, sigma**2 / 2, np.zeros(len(labels)))


def euler_confined(kicks: Floats, pull: Floats) -> Floats:
    """Euler steps of OU motion. With a `pull` (λ Δt, one a track) above 1 they overshoot."""
    path = kicks.copy()
    for frame in range(1, path.shape[1]):
        path[:, frame] += (1 - pull[:, None]) * path[:, frame - 1]
    return path


def _kicks(rng: Generator, sigma: Floats, n_steps: int) -> Floats:
    return sigma * _ROOT_INTERVAL * rng.standard_normal((len(sigma), n_steps, 2))


def _brownian(rng: Generator, sigma: Floats, n_steps: int) -> Floats:
    return _kicks(rng, sigma, n_steps).cumsum(axis=1)


def _confined(rng: Generator, sigma: Floats, n_steps: int) -> Floats:
    pull = rng.uniform(0.2, 1, len(sigma)) * sigma.ravel() * _ROOT_INTERVAL
    return euler_confined(_kicks(rng, sigma, n_steps), pull)


def _directed(rng: Generator, sigma: Floats, n_steps: int) -> Floats:
    advance = rng.uniform(*TABLE_1.drift, sigma.shape) * sigma * _ROOT_INTERVAL / np.sqrt(2)
    return (_kicks(rng, sigma, n_steps) + advance).cumsum(axis=1)


def _fractional(rng: Generator, sigma: Floats, n_steps: int) -> Floats:
    from fbm import FBM

    # fbm draws from NumPy's global state, which belongs to our caller.
    callers_state = np.random.get_state()
    np.random.seed(rng.integers(2**32))
    try:
        processes = (
            FBM(n_steps, float(hurst), n_steps * PAPER_INTERVAL_S)
            for hurst in TABLE_1.draw_hurst(rng, len(sigma))
        )
        steps = np.array([(process.fgn(), process.fgn()) for process in processes])
    finally:
        np.random.set_state(callers_state)
    return sigma * steps.swapaxes(1, 2).cumsum(axis=1)


def _trapped(rng: Generator, sigma: Floats, n_steps: int) -> Floats:
    ranges = replace(TABLE_1, longest_pause=(n_steps + 1) / 5)
    return sigma * _ROOT_INTERVAL * trapped(rng, len(sigma), n_steps + 1, 1, ranges)[:, 1:]
