"""The paper's four features (its Equations 3 to 11), for all segments at once."""

import numpy as np

from sptclass.data import Bools, Floats, Ints
from sptclass.motion.paths import Paths, count, last_true, pick, squared

PAPER_MEANINGS = {
    "curvature_a": "Curvature of the histogram of turning angles: above 0 if the spot turns back",
    "direction_pd": "Share of forward turns less the share of backward ones",
    "ripley_b": "How soon circles around the first point hold the whole segment",
    "ripley_pp": "Share of those circles that take in new points",
}
ANGLE_BINS = 9  # odd, so that one bin is centred on 0
STEEPEST_RIPLEY = 10.0  # b where the first circle already holds every point
_ROUNDING = 1e-9  # right angles and points on a circle fall the same way however a track is turned


def paper_features(positions: Floats) -> Floats:
    """(segments, 4), of positions to which any immobility threshold has been applied."""
    paths = Paths.of(positions)
    angles, counted = turning_angles(paths)
    forward = (np.abs(angles) < np.pi / 2 - _ROUNDING) & counted
    ripley = ripley_curve(paths)
    columns = (
        _curvature(angle_density(angles, counted)),
        2 * forward.sum(axis=1) / count(counted) - 1,
        _saturation_rate(ripley, paths.n_points),
        np.count_nonzero(np.diff(ripley), axis=1) / (paths.n_points - 1),
    )
    return np.column_stack(columns)


def turning_angles(paths: Paths) -> tuple[Floats, Bools]:
    """Each step's angle to the last moving step (0 in a pause), and where no gap is involved."""
    previous = pick(paths.steps, last_true(paths.steps != 0)[:, :-1])
    turns = paths.steps[:, 1:] * previous.conj()
    # Adding 0 turns -0 into 0, whose angle would otherwise be π.
    return np.arctan2(turns.imag, turns.real + 0.0), paths.stepped[:, 1:] & paths.stepped[:, :-1]


def angle_density(angles: Floats, counted: Bools) -> Floats:
    """(segments, ANGLE_BINS): the density in equal bins from -π to π."""
    width = 2 * np.pi / ANGLE_BINS
    bins = np.minimum(((angles + np.pi) / width).astype(int), ANGLE_BINS - 1)
    return _histograms(bins, counted, ANGLE_BINS) / (count(counted)[:, None] * width)


def ripley_curve(paths: Paths) -> Floats:
    """(segments, frames): the share of points within 1, 2, … mean steps of the first."""
    n_points, width = paths.n_points, paths.seen.shape[1]
    mean_step = np.sqrt(paths.squared_steps).sum(axis=1) / paths.n_steps
    radius = np.maximum(mean_step * (n_points - 1) / n_points, _ROUNDING)
    circle = np.sqrt(squared(paths.points)) / radius[:, None] - _ROUNDING
    circle = np.minimum(circle, n_points[:, None] - 1).astype(int)
    return _histograms(circle, paths.seen, width).cumsum(axis=1) / n_points[:, None]


def _histograms(bins: Ints, counted: Bools, n_bins: int) -> Floats:
    cells = bins + n_bins * np.arange(len(bins))[:, None]
    totals = np.bincount(cells.ravel(), counted.ravel(), len(bins) * n_bins)
    return totals.reshape(-1, n_bins).astype(float, copy=False)


def _curvature(density: Floats) -> Floats:
    """The x² coefficient of the least-squares parabola."""
    centres = (np.arange(ANGLE_BINS) - ANGLE_BINS // 2) * 2 * np.pi / ANGLE_BINS
    contrast = centres**2 - np.mean(centres**2)
    return np.round(np.vecdot(density, contrast) / (contrast @ contrast), 12)


def _saturation_rate(ripley: Floats, n_points: Ints) -> Floats:
    """Least squares of 1 - exp(-b k), by Gauss-Newton steps in log b from the equal-area b."""
    k = np.arange(1, ripley.shape[1] + 1, dtype=np.float32)
    outside, fitted = (1 - ripley).astype(np.float32), k <= n_points[:, None]
    rate = np.log1p(1 / np.maximum(outside.sum(axis=1), np.exp(-STEEPEST_RIPLEY)))
    for _ in range(8):
        # The floor keeps clear of subnormal numbers, which are very slow.
        decay = np.exp(np.maximum(-rate[:, None] * k, -30)) * fitted
        slope = decay * k
        change = np.vecdot(slope, decay - outside) / (rate * np.vecdot(slope, slope))
        rate = np.minimum(rate * np.exp(change.clip(-0.5, 0.5)), STEEPEST_RIPLEY)
        rate = rate.astype(np.float32)
    return rate.astype(float)
