"""The five processes in continuous time, with the parameter ranges of the paper's Table 1.

Time is in frames, and length in units of the step scale √(2 D Δt). Each process gives
(tracks, samples, 2) positions, `substeps` samples a frame.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from sptclass.data import Floats, Ints

PAPER_INTERVAL_S = 1 / 30
Range = tuple[float, float]

# Table 1 draws OU's rate as a product, r σ. This is the part of its logarithmic range due to r.
_PULL_SPLIT = np.log(0.2) / np.log(0.02)


@dataclass(frozen=True)
class ProcessRanges:
    """The ranges from which each track's parameters are drawn."""

    pull: Range = (0.2 * PAPER_INTERVAL_S**0.5, 10 * PAPER_INTERVAL_S**0.5)  # OU's λ Δt
    drift: Range = (0.2, 1.0)  # DIR's advance in a frame
    hurst_low: Range = (0.15, 0.30)
    hurst_high: Range = (0.70, 0.85)
    release: Range = (0.0, 1.0)  # CTRW's γ: the rate at which a pause ends
    longest_pause: float = 20.0

    def draw_pull(self, rng: Generator, n: int) -> Floats:
        low, high = self.pull
        least = (low / high) ** np.array([_PULL_SPLIT, 1 - _PULL_SPLIT])
        return high * rng.uniform(least, 1, (n, 2)).prod(axis=1)

    def draw_hurst(self, rng: Generator, n: int) -> Floats:
        low, high = rng.uniform(*self.hurst_low, n), rng.uniform(*self.hurst_high, n)
        return np.where(rng.random(n) < 0.5, low, high)

    def draw_pauses(self, rng: Generator, n: int, n_pauses: int) -> Floats:
        rate = np.maximum(rng.uniform(*self.release, (n, 1)), 1e-9)
        return np.clip(rng.exponential(1 / rate, (n, n_pauses)), 1, self.longest_pause)


TABLE_1 = ProcessRanges()


def unit_paths(
    rng: Generator, labels: Ints, n_frames: int, substeps: int, ranges: ProcessRanges = TABLE_1
) -> Floats:
    """(tracks, frames, substeps, 2) positions. `labels` index CLASSES; immobile spots stay at 0."""
    paths = np.zeros((len(labels), n_frames * substeps, 2))
    for label, process in enumerate((brownian, confined, directed, fractional, trapped)):
        if n := int(np.count_nonzero(labels == label)):
            paths[labels == label] = process(rng, n, n_frames * substeps, substeps, ranges)
    return paths.reshape(len(labels), n_frames, substeps, 2)


def brownian(rng: Generator, n: int, samples: int, substeps: int, _: ProcessRanges) -> Floats:
    return rng.normal(0, substeps**-0.5, (n, samples, 2)).cumsum(axis=1)


def confined(rng: Generator, n: int, samples: int, substeps: int, ranges: ProcessRanges) -> Floats:
    """Ornstein-Uhlenbeck motion by its exact transition, starting in equilibrium."""
    pull = ranges.draw_pull(rng, n)[:, None]
    memory = np.exp(-pull / substeps)
    path = rng.standard_normal((samples, n, 2)) / np.sqrt(2 * pull)
    path[1:] *= np.sqrt(1 - memory**2)
    for sample in range(1, samples):
        path[sample] += memory * path[sample - 1]
    return path.swapaxes(0, 1)


def directed(rng: Generator, n: int, samples: int, substeps: int, ranges: ProcessRanges) -> Floats:
    heading = rng.uniform(0, 2 * np.pi, n)
    velocity = rng.uniform(*ranges.drift, n) * np.array([np.cos(heading), np.sin(heading)])
    times = np.arange(samples)[:, None] / substeps
    return brownian(rng, n, samples, substeps, ranges) + velocity.T[:, None] * times


def fractional(
    rng: Generator, n: int, samples: int, substeps: int, ranges: ProcessRanges
) -> Floats:
    """Fractional Brownian motion by circulant embedding (Davies and Harte), all tracks at once."""
    hurst = ranges.draw_hurst(rng, n)[:, None]
    msd = (np.abs(np.arange(-1, samples + 2)) / substeps) ** (2 * hurst)
    eigenvalues = np.fft.hfft(np.diff(msd, 2) / 2).clip(0)
    noise = rng.standard_normal((n, 2 * samples, 2)).view(complex)[..., 0]
    steps = np.fft.fft(noise * np.sqrt(eigenvalues), norm="ortho")[:, :samples]
    return np.stack([steps.real, steps.imag], axis=-1).cumsum(axis=1)


def trapped(rng: Generator, n: int, samples: int, substeps: int, ranges: ProcessRanges) -> Floats:
    """A continuous-time random walk: a jump within one sample, then a pause of a frame or more."""
    pauses = ranges.draw_pauses(rng, n, samples // substeps + 1)
    waits = (pauses * substeps).astype(int) + 1
    times = waits.cumsum(axis=1) - rng.integers(0, waits[:, :1])
    track, jump = np.nonzero(times < samples)
    steps = np.zeros((n, samples, 2))
    steps[track, times[track, jump]] = rng.standard_normal((len(track), 2))
    return steps.cumsum(axis=1)
