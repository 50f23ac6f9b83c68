"""Laplacian-of-Gaussian spot detection, giving the spots that TrackMate's detector gives."""

import math
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from sptclass.data import Floats, Ints, Movie, Pixels
from sptclass.tracking.parameters import check_spot_count
from sptclass.tracking.spots import Spots

BLOCK_PIXELS = 2**22
_NEWTON_TRIES = 10


@cache
def _factors(spot_size_px: float) -> tuple[Floats, Floats]:
    """The LoG kernel is outer(bell, curve) + outer(curve, bell)."""
    sigma = spot_size_px / 2 / math.sqrt(2)
    half = max(2, int(3 * sigma + 0.5) + 1) + 1
    squared = (np.arange(-half, half + 1) / sigma) ** 2
    bell = np.exp(-squared / 2)
    curve = (1 - squared) * bell / (math.pi * sigma**4)
    return bell.astype(np.float32), curve.astype(np.float32)


def log_filter(frame: Pixels, spot_size_px: float, out: Floats | None = None) -> Floats:
    """The quality of every pixel. Borders mirror without repeating the edge, OpenCV's default."""
    bell, curve = _factors(spot_size_px)
    pixels = frame.astype(np.float32)
    along_x: Pixels = cv2.sepFilter2D(pixels, -1, curve, bell, dst=out)
    along_x += cv2.sepFilter2D(pixels, -1, bell, curve)
    return along_x


def detect(movie: Movie, frames: Sequence[int], spot_size_px: float, threshold: float) -> Spots:
    """The spots of a few frames, in reading order."""
    quality = np.empty((len(frames), movie.height, movie.width), np.float32)
    bright = []
    for plane, frame in enumerate(frames):
        filtered = log_filter(movie.read_frame(frame), spot_size_px, out=quality[plane])
        bright.append(np.flatnonzero(filtered >= np.float32(threshold)) + plane * filtered.size)
    planes, rows, columns = _maxima(quality, np.concatenate(bright))
    counts = np.bincount(planes, minlength=1)
    check_spot_count(movie, frames[int(counts.argmax())], counts.max())
    x, y = _subpixel(quality, planes, rows, columns)
    spots = Spots(np.asarray(frames)[planes], x, y, quality[planes, rows, columns].astype(float))
    return spots[spots.reading_order()]


def peak_qualities(frame: Pixels, spot_size_px: float) -> Floats:
    """The quality of every peak above zero, however faint."""
    quality = log_filter(frame, spot_size_px)[None]
    return quality[_maxima(quality, np.flatnonzero(quality > 0))]


def _maxima(quality: Floats, candidates: Ints) -> tuple[Ints, ...]:
    """Those of the flat indices that have no greater 8-neighbour."""
    _, height, width = quality.shape
    flat = quality.ravel()
    for down, right in ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)):
        rows, columns = candidates // width % height + down, candidates % width + right
        # A neighbour beyond the edge mirrors one inside, which has its own turn.
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        candidates = candidates[
            flat[candidates + inside * (down * width + right)] <= flat[candidates]
        ]
    return np.unravel_index(candidates, quality.shape)


def _subpixel(quality: Floats, planes: Ints, rows: Ints, columns: Ints) -> Floats:
    """Rows of x and y after Newton steps. A peak that does not settle keeps its whole pixel."""
    _, height, width = quality.shape
    pixel = np.stack([columns, rows])
    position = pixel.astype(float)
    moving = np.arange(len(planes))
    for attempt in range(_NEWTON_TRIES):
        x, y = pixel[:, moving]
        moving = moving[(x > 0) & (x < width - 1) & (y > 0) & (y < height - 1)]
        if not len(moving):
            break
        offset = _newton_step(quality, planes[moving], pixel[:, moving])
        too_far = np.abs(offset) > 0.5 + 0.01 * attempt
        settled = ~too_far.any(axis=0)
        position[:, moving[settled]] = (pixel[:, moving] + offset)[:, settled]
        pixel[:, moving] += (np.sign(offset) * too_far).astype(int)
        moving = moving[~settled]
    return position


def _newton_step(quality: Floats, planes: Ints, pixel: Ints) -> Floats:
    near = np.arange(-1, 2)
    q = quality[planes, pixel[1] + near[:, None, None], pixel[0] + near[:, None]].astype(float)
    dx, dy = (q[1, 2] - q[1, 0]) / 2, (q[2, 1] - q[0, 1]) / 2
    dxx, dyy = q[1, 2] + q[1, 0] - 2 * q[1, 1], q[2, 1] + q[0, 1] - 2 * q[1, 1]
    dxy = (q[2, 2] - q[2, 0] - q[0, 2] + q[0, 0]) / 4
    determinant = dxx * dyy - dxy**2
    step = np.stack([dxy * dy - dyy * dx, dxy * dx - dxx * dy])
    return np.divide(step, determinant, out=np.zeros_like(step), where=determinant != 0)
