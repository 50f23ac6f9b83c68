"""The detection threshold, from the noise of the filtered frames."""

import math
from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from sptclass.data import Floats, Pixels
from sptclass.tracking.detect import log_filter
from sptclass.tracking.patches import Patches
from sptclass.tracking.spots import Places

_SIGNIFICANCE = 4.6  # standard deviations; Gaussian noise passes it twice in a million pixels
_SPOT_SIGNIFICANCE = 4.5  # above this, a peak's surroundings are no measure of the noise
_TILE_PX = 32
_NOISIEST_TILES = 0.98
_MAD_TO_SIGMA = 1.4826
_LEAST_SHARE_OF_BRIGHTEST = 1e-3  # for frames that have no noise at all


def noise_threshold(runs: Sequence[Sequence[Pixels]], spot_size_px: float) -> float:
    """A quality that noise hardly ever reaches, even where and when the movie is noisiest.

    Each run is a few consecutive frames. One threshold serves the whole movie, so it must be
    that of the bright cell before it bleaches, not of the glass around it.
    """
    measured = [_tile_noise(run, spot_size_px) for run in runs]
    level, sigma, skew, brightest = (np.concatenate(c) for c in zip(*measured, strict=True))
    # Photon noise has a long bright tail: this is the Cornish-Fisher allowance for it.
    noisy = sigma >= 0.7 * np.quantile(sigma, _NOISIEST_TILES)
    significance = _SIGNIFICANCE + max(0, np.median(skew[noisy])) * (_SIGNIFICANCE**2 - 1) / 6
    threshold = np.quantile(level + significance * sigma, _NOISIEST_TILES)
    return float(
        max(threshold, _LEAST_SHARE_OF_BRIGHTEST * brightest.max()) + _rounding(runs[0][0])
    )


def pixel_noise(frames: Mapping[int, Pixels], spots: Places) -> float:
    """The standard deviation of a pixel near the spots, from differences between neighbours."""
    if not len(spots):
        return math.nan
    around = Patches.around(frames, spots[:: len(spots) // 200 + 1], half=7).values
    sigma = _MAD_TO_SIGMA * np.median(np.abs(np.diff(around, axis=1))) / math.sqrt(2)
    return float(sigma) or math.nan


def _rounding(frame: Pixels) -> float:
    """More than single-precision filtering makes of a flat frame."""
    return 1e-5 * float(np.abs(frame).max()) or 1e-9


def _tile_noise(run: Sequence[Pixels], spot_size_px: float) -> tuple[Floats, ...]:
    """Each tile's mean, standard deviation and skewness away from spots, and its highest value."""
    filtered = np.stack([log_filter(frame, spot_size_px) for frame in run])
    tiles = _tiled(filtered)
    sparse = tiles[:, ::5]
    middle = np.median(sparse, axis=1, keepdims=True)
    rough_sigma = _MAD_TO_SIGMA * np.median(np.abs(sparse - middle), axis=1, keepdims=True)
    is_spot = tiles > middle + _SPOT_SIGNIFICANCE * rough_sigma
    clear = _tiled(_widened(_untiled(is_spot, filtered.shape), spot_size_px)) == 0
    n_clear = clear.sum(axis=1, keepdims=True)
    scale = np.where(rough_sigma > 0, rough_sigma, np.inf)
    scores = (tiles - middle) / scale * clear
    variance = (scores * scores).sum(axis=1, keepdims=True) / np.maximum(n_clear, 1)
    mean = scores.sum(axis=1, keepdims=True) / np.maximum(n_clear, 1)
    third = (scores * scores * scores).sum(axis=1, keepdims=True) / np.maximum(n_clear, 1)
    skew = (third - 3 * mean * variance) / np.maximum(variance, 1e-6) ** 1.5
    sigma = rough_sigma * np.where(n_clear > 0.05 * tiles.shape[1], np.sqrt(variance), 1)
    return middle.ravel(), sigma.ravel(), skew.ravel(), tiles.max(axis=1)


def _grid(shape: tuple[int, ...]) -> tuple[int, ...]:
    """Frames, then the number and size of tiles down and across."""
    n_frames, height, width = shape
    n_down, n_across = max(1, height // _TILE_PX), max(1, width // _TILE_PX)
    return n_frames, n_down, height // n_down, n_across, width // n_across


def _tiled(stack: Pixels) -> Pixels:
    """One row a tile, with that tile's pixels from all frames."""
    grid = _, n_down, tile_height, n_across, tile_width = _grid(stack.shape)
    cropped = stack[:, : n_down * tile_height, : n_across * tile_width]
    return cropped.reshape(grid).transpose(1, 3, 0, 2, 4).reshape(n_down * n_across, -1)


def _untiled(tiles: Pixels, shape: tuple[int, ...]) -> Pixels:
    n_frames, n_down, tile_height, n_across, tile_width = _grid(shape)
    grid = tiles.reshape(n_down, n_across, n_frames, tile_height, tile_width)
    stack = np.zeros(shape, np.uint8)
    stack[:, : n_down * tile_height, : n_across * tile_width] = grid.transpose(
        2, 0, 3, 1, 4
    ).reshape(n_frames, n_down * tile_height, -1)
    return stack


def _widened(masks: Pixels, spot_size_px: float) -> Pixels:
    """Take in the dark ring that the filter puts around each spot."""
    side = 2 * math.ceil(1.3 * spot_size_px) + 1
    return np.stack([cv2.dilate(mask, np.ones((side, side), np.uint8)) for mask in masks])
