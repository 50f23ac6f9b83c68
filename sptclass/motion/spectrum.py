"""The power of a segment's steps at each frequency.

The sine transform makes the steps of blurred, noisy Brownian motion exactly independent, and
those of the other Gaussian processes nearly so. Their likelihoods then need only these powers.
"""

from dataclasses import dataclass

import numpy as np

from sptclass.data import Bools, Floats
from sptclass.motion.paths import Paths, Points, count, dot, last_true, pick

# In radians a frame: a fifth apart at low frequencies, evenly spaced above.
_EDGES = np.pi * np.r_[np.geomspace(1 / 1200, 5 / 24, 31)[:-1], np.linspace(5 / 24, 1, 20)]
FREQUENCIES = np.sqrt(_EDGES[1:] * _EDGES[:-1])


@dataclass(frozen=True)
class Spectrum:
    """Sums over the sine terms in each band, as (segments, bands)."""

    terms: Floats  # how many there are
    power: Floats  # of one coordinate
    jitter: Floats  # the power that a localisation error of variance 1 would add
    drift_power: Floats  # the power that a velocity of 1 would add
    drift_overlap: Points  # the terms, weighted by those of a constant velocity


def jitter_power(frequency: Floats) -> Floats:
    """The power that independent errors of variance 1 in the positions give the steps."""
    return 2 - 2 * np.cos(frequency)


def step_spectrum(paths: Paths) -> Spectrum:
    points, lost_variance = _bridge_gaps(paths)
    steps = np.diff(points)
    terms, power, jitter, drift_power = np.zeros((4, len(steps), len(FREQUENCIES)))
    overlap = np.zeros(terms.shape, complex)
    for span in np.unique(paths.span):
        rows = np.flatnonzero(paths.span == span)
        frequency = np.pi * np.arange(1, span) / span
        band = np.searchsorted(_EDGES[1:-1], frequency * (1 + 1e-9))
        bands, starts, n_terms = np.unique(band, return_index=True, return_counts=True)
        cells = rows[:, None], bands
        sines = _sine_transform(steps[rows, : span - 1])
        constant = np.sqrt(2 / span) / np.tan(frequency / 2) * (np.arange(1, span) % 2)
        terms[cells] = n_terms
        power[cells] = np.add.reduceat(sines.real**2 + sines.imag**2, starts, axis=1) / 2
        overlap[cells] = np.add.reduceat(sines * constant, starts, axis=1)
        jitter[cells] = np.add.reduceat(jitter_power(frequency), starts)
        drift_power[cells] = np.add.reduceat(constant**2, starts)
    # The floor gives a spot that never moved the spectrum of pure noise.
    power += jitter * (lost_variance + 1e-9)
    return Spectrum(terms, power, jitter, drift_power, overlap)


def _sine_transform(steps: Points) -> Points:
    """The orthonormal transform of type I."""
    n = steps.shape[1]
    odd = np.zeros((len(steps), 2 * n + 2), complex)
    odd[:, 1 : n + 1], odd[:, n + 2 :] = steps, -steps[:, ::-1]
    return 1j * np.fft.fft(odd, norm="ortho")[:, 1 : n + 1]


def _bridge_gaps(paths: Paths) -> tuple[Points, Floats]:
    """The points with a best guess in each gap, and the variance that this loses in each band.

    The guess lies between the straight line, best for a free spot, and the mean of the points a
    little further off, best for a noisy or confined one. The seen points tell where, and how far
    off such a guess is.
    """
    points, lost = paths.points.copy(), np.zeros((len(paths.points), len(FREQUENCIES)))
    if not (rows := np.flatnonzero(paths.span > paths.n_points)).size:
        return points, lost
    seen, span = paths.seen[rows], paths.span[rows]
    line = _straight_across(points[rows], seen)
    padded = np.pad(line, ((0, 0), (3, 3)), mode="edge")
    near = (padded[:, 2:-4] + padded[:, 4:-2]) / 2
    wide = (padded[:, :-6] + padded[:, 1:-5] + padded[:, 5:-1] + padded[:, 6:]) / 4
    known = np.pad(seen[:, :-2] & seen[:, 1:-1] & seen[:, 2:], ((0, 0), (1, 1)))
    offered, wanted = (near - wide) * known, (line - wide) * known
    trust = (dot(offered, wanted) / (dot(offered, offered) + 1e-12)).clip(0, 1.3)[:, None]
    miss = wanted - trust * offered
    points[rows] = np.where(seen, line, wide + trust * (line - wide))
    each_guess = dot(miss, miss) / (2 * count(known)) * (span - paths.n_points[rows])
    lost[rows] = each_guess[:, None] + _wandering(line, seen)
    return points, lost / (paths.span - 1)[:, None]


def _wandering(line: Points, seen: Bools) -> Floats:
    """What a diffusing spot adds by straying further in a long gap than in as many short ones."""
    mean_squares = []
    for lag in (1, 2):
        both = seen[:, lag:] & seen[:, :-lag]
        moves = (line[:, lag:] - line[:, :-lag]) * both
        mean_squares.append(dot(moves, moves) / count(both))
    step_variance = np.maximum(mean_squares[1] - mean_squares[0], 0) / 2
    missed_before = (np.arange(seen.shape[1] - 1) - last_true(seen)[:, :-1]) * seen[:, 1:]
    excess = np.zeros((len(seen), len(FREQUENCIES)))
    for length in range(2, missed_before.max() + 1):
        times = np.arange(1, length + 1)
        bridge = np.minimum.outer(times, times) - np.outer(times, times) / (length + 1)
        waves = np.cos(np.subtract.outer(times, times)[..., None] * FREQUENCIES)
        added = np.maximum(np.tensordot(bridge, waves) - length / 2, 0)
        excess += np.outer((missed_before == length).sum(axis=1), added)
    return excess * step_variance[:, None]


def _straight_across(points: Points, seen: Bools) -> Points:
    """Gaps filled along straight lines, and the last point repeated after the end."""
    frames = np.arange(seen.shape[1])
    before, after = last_true(seen), frames[-1] - last_true(seen[:, ::-1])[:, ::-1]
    after = np.where(pick(seen, after), after, before)
    start, end = pick(points, before), pick(points, after)
    return start + (end - start) * ((frames - before) / np.maximum(after - before, 1))
