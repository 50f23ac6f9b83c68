"""Geometric descriptors of the unthresholded segment, all free of scale and direction."""

import numpy as np

from sptclass.data import Floats
from sptclass.motion.paths import Paths, count, dot, squared

_LAGS = (2, 4, 8, 16)
_QUANTILES = (10, 25, 50, 80)
_TINY = 1e-6

DESCRIPTOR_MEANINGS = {
    **{
        f"spread_{lag}": f"Log of the MSD at {lag} frames over {lag} times that at one: 0 if free"
        for lag in _LAGS
    },
    "step_memory_1": "Correlation of a step with the next, less the mean step",
    "step_memory_2": "Correlation of a step with the next but one, less the mean step",
    "net_drift": "Distance from first to last point, over that expected of a random walk",
    "gyration": "Log of the segment's area, over that expected of a random walk",
    "max_distance": "Greatest distance from the first point, over that expected of a random walk",
    "position_memory": "Correlation of a position with the next, in standard errors: 0 if stuck",
    **{
        f"step_q{share}": f"Squared step that {share}% of the steps stay below, over the mean one"
        for share in _QUANTILES
    },
    "still_share": "Share of the steps that have no length at all",
    "grain": "Spacing of the grid that positions were rounded to, over a typical step; else 0",
    "longest_step": "Longest squared step, over the mean one",
    "step_unevenness": "Variance of the squared steps: 1 for Gaussian steps",
    "stride_unevenness": "The same for moves over 3 frames, which noise hides less",
    "lasting_unevenness": "The same for steps cut down to the part that is not undone at once",
    "leap_memory": "Correlation of long steps with their neighbours: -0.5 for stray points",
    "burst_1": "Correlation of a step's length with the next one's",
    "burst_2": "Correlation of a step's length with that two frames later",
    "burst_long": "Correlation of a step's length with those 3 to 8 frames later",
    "speed_change": "Evidence that the steps are longer before some frame than after, or shorter",
    "stride_change": "The same for moves over 4 frames",
    "memory_change": "Evidence that the correlation of successive steps changes at some frame",
    "drift_change": "Evidence that the mean step changes at some frame",
    "flatness": "How far the steps keep to one axis: 0 for none, 1 for a line",
    "circling": "How much more the steps turn one way than the other, in standard errors",
}


def descriptors(paths: Paths) -> dict[str, Floats]:
    return {**_spreading(paths), **_memory(paths), **_step_sizes(paths), **_changes(paths)}


def _spreading(paths: Paths) -> dict[str, Floats]:
    found = {}
    for lag in _LAGS:
        moves, both = paths.displacements(lag)
        found[f"spread_{lag}"] = np.log(dot(moves, moves) / (lag * count(both)) + _TINY)
    offsets = (paths.points - (paths.points.sum(axis=1) / paths.n_points)[:, None]) * paths.seen
    area = dot(offsets, offsets) / paths.n_points
    memory = dot(offsets[:, 1:], offsets[:, :-1]) / (paths.n_steps * (area + _TINY))
    return found | {
        "net_drift": np.abs(paths.velocity) * np.sqrt(paths.span - 1),
        "gyration": np.log(6 * area / paths.span + _TINY),
        "max_distance": np.sqrt(squared(paths.points).max(axis=1) / (paths.span - 1)),
        "position_memory": memory * np.sqrt(2 * paths.n_steps),
    }


def _memory(paths: Paths) -> dict[str, Floats]:
    stepped = paths.stepped
    kicks = (paths.steps - paths.velocity[:, None]) * stepped
    variance = dot(kicks, kicks) / paths.n_steps + _TINY
    first, second = (
        np.vecdot(kicks[:, :-lag], kicks[:, lag:])
        / (count(stepped[:, :-lag] & stepped[:, lag:]) * variance)
        for lag in (1, 2)
    )
    return {
        "step_memory_1": first.real,
        "step_memory_2": second.real,
        "flatness": np.abs(np.vecdot(kicks.conj(), kicks)) / (paths.n_steps * variance),
        "circling": np.abs(first.imag) * np.sqrt(2 * paths.n_steps),
    }


def _step_sizes(paths: Paths) -> dict[str, Floats]:
    sizes, n_steps = paths.squared_steps, paths.n_steps
    strides, both = paths.displacements(3)
    lengths = np.sqrt(sizes)
    excess = (lengths - (lengths.sum(axis=1) / n_steps)[:, None]) * paths.stepped
    bursts = [np.vecdot(excess[:, :-lag], excess[:, lag:]) for lag in range(1, 9)]
    bursts /= np.vecdot(excess, excess) + _TINY
    return {
        **{f"step_q{share}": paths.step_quantile(share / 100) for share in _QUANTILES},
        "still_share": paths.n_still / n_steps,
        "grain": paths.grain,
        "longest_step": sizes.max(axis=1),
        "step_unevenness": _unevenness(sizes, paths.stepped),
        "stride_unevenness": _unevenness(squared(strides), both),
        **_leaps(paths),
        "burst_1": bursts[0],
        "burst_2": bursts[1],
        "burst_long": np.mean(bursts[2:], axis=0),
    }


def _unevenness(sizes: Floats, counted: np.ndarray) -> Floats:
    return np.vecdot(sizes, sizes) * count(counted) / (sizes.sum(axis=1) + _TINY) ** 2 - 1


def _leaps(paths: Paths) -> dict[str, Floats]:
    """A jump lasts, whereas a point that was linked by mistake is left at once."""
    steps, sizes = paths.steps, paths.squared_steps
    with_next = squared(steps[:, 1:] + steps[:, :-1])
    lasting = np.minimum(sizes[:, 1:-1], np.minimum(with_next[:, 1:], with_next[:, :-1]))
    weighted = steps * np.sqrt(sizes)
    return {
        "lasting_unevenness": _unevenness(lasting, paths.stepped[:, 1:-1]),
        "leap_memory": dot(weighted[:, 1:], weighted[:, :-1]) / (dot(weighted, weighted) + _TINY),
    }


def _changes(paths: Paths) -> dict[str, Floats]:
    steps, stepped = paths.steps, paths.stepped
    strides, both = paths.displacements(4)
    sizes = paths.squared_steps
    alignment = (steps[:, 1:] * steps[:, :-1].conj()).real / (sizes[:, 1:] + sizes[:, :-1] + _TINY)
    return {
        "speed_change": _shift(np.sqrt(sizes), stepped),
        "stride_change": _shift(np.sqrt(squared(strides)), both),
        "memory_change": _shift(alignment, stepped[:, 1:] & stepped[:, :-1]),
        "drift_change": _shift(steps, stepped),
    }


def _shift(values: np.ndarray, counted: np.ndarray) -> Floats:
    """The greatest difference of the means before and after any frame, in standard errors."""
    n_before, n = counted.cumsum(axis=1, dtype=float), count(counted)[:, None]
    excess = (values - values.sum(axis=1, keepdims=True) / n) * counted
    surplus = excess.cumsum(axis=1)
    # Adding n keeps a few odd values at either end from counting as a change.
    score = (surplus * surplus.conj()).real / (n_before * (n - n_before) + 3 * n)
    return n[:, 0] * np.sqrt(score.max(axis=1) / (dot(excess, excess) + _TINY))
