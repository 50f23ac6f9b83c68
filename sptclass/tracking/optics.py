"""What a spot looks like in this movie, and which of the camera's pixels cannot be trusted."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from sptclass.data import Floats, Ints, Movie, Pixels
from sptclass.tracking.pairing import near_pairs
from sptclass.tracking.patches import Patches, bell, dot
from sptclass.tracking.spots import Spots

_MOST_SPOTS_MEASURED = 300
_NARROWEST_SIGMA_PX = 0.6
_HOT_SIGNIFICANCE = 8
_MOST_SPILL = 0.12  # of a hot pixel's excess; the sharpest real spot gives its neighbours more
_SIDES = (np.array([[-1], [1], [0], [0]]), np.array([[0], [0], [-1], [1]]))


@dataclass(frozen=True)
class Psf:
    """A spot as a Gaussian, its motion blur included."""

    sigma_px: float
    amplitude_per_quality: float

    @classmethod
    def nominal(cls, spot_size_px: float) -> Self:
        """The spot that a detector of this size is tuned to."""
        sigma_px = max(spot_size_px / 2 / math.sqrt(2), _NARROWEST_SIGMA_PX)
        return cls(sigma_px, sigma_px**2)

    @property
    def half(self) -> int:
        """Pixels from the middle of a fitting window to its edge."""
        return math.ceil(2.6 * self.sigma_px)


def measure_psf(frames: Mapping[int, Pixels], spots: Spots, spot_size_px: float) -> Psf | None:
    """The median shape of the spots that stand most alone, by Gaussian-weighted moments."""
    if not len(spots):
        return None
    spots = _loneliest(spots, reach_px=2.5 * spot_size_px)
    patches = Patches.around(frames, spots, half=math.ceil(2.5 * spot_size_px))
    rim = np.concatenate([patches.values[[0, -1]], patches.values[:, [0, -1]].swapaxes(0, 1)])
    light = patches.values - np.median(rim, axis=(0, 1))
    centre = np.array([spots.x, spots.y])
    sigma_px = np.full(len(spots), spot_size_px / 2.5)
    for _ in range(15):
        offsets = patches.offsets(slice(None), *centre)
        across, down = bell(offsets, sigma_px)
        weighted = light * down[:, None] * across
        profiles = np.stack([weighted.sum(axis=0), weighted.sum(axis=1)])
        total = np.maximum(profiles[0].sum(axis=0), 1e-20)
        centre += np.clip(dot(profiles, offsets) / total, -0.5, 0.5)
        # A Gaussian seen through itself has half its variance on each of the two axes.
        variance = dot(profiles, offsets**2).sum(axis=0) / total
        sigma_px = np.sqrt(np.clip(variance, _NARROWEST_SIGMA_PX**2, (1.5 * spot_size_px) ** 2))
    amplitude = total / (math.pi * sigma_px**2)
    quality = np.maximum(spots.quality, 1e-20)
    return Psf(float(np.median(sigma_px)), float(np.median(amplitude / quality)))


def _loneliest(spots: Spots, reach_px: float) -> Spots:
    spots = spots[spots.quality >= np.quantile(spots.quality, 0.3)]
    n_near = np.bincount(near_pairs(spots, spots, reach_px)[0])
    spots = spots[n_near <= np.quantile(n_near, 0.3)]
    return spots[:: math.ceil(len(spots) / _MOST_SPOTS_MEASURED)]


def find_hot_pixels(picture: Floats) -> tuple[Ints, ...]:
    """Rows and columns of the pixels of a mean image that are bright with no glow around them."""
    excess = picture - cv2.medianBlur(picture, 5)
    noise = 1.25 * cv2.blur(np.abs(excess), (21, 21))
    rows, columns = np.nonzero(excess > _HOT_SIGNIFICANCE * noise)
    spill = _neighbours(excess, rows, columns).mean(axis=0)
    is_hot = spill < _MOST_SPILL * excess[rows, columns] + 0.5 * noise[rows, columns]
    return rows[is_hot], columns[is_hot]


def without_hot_pixels(movie: Movie, hot_pixels: tuple[Ints, ...]) -> Movie:
    """The movie with each hot pixel replaced by the mean of its neighbours."""

    def read_mended(index: int) -> Pixels:
        frame = movie.read_frame(index).copy()
        frame[hot_pixels] = _neighbours(frame, *hot_pixels).mean(axis=0)
        return frame

    return replace(movie, read_frame=read_mended) if len(hot_pixels[0]) else movie


def _neighbours(image: Pixels, rows: Ints, columns: Ints) -> Pixels:
    mirrored = [
        size - 1 - np.abs(size - 1 - np.abs(index + step))
        for index, step, size in zip((rows, columns), _SIDES, image.shape, strict=True)
    ]
    return image[tuple(mirrored)]


def saturation_level(frames: Mapping[int, Pixels]) -> float:
    """The value at which the camera clips, or infinity if these frames never reach it."""
    highest = max(frame.max() for frame in frames.values())
    n_at_highest = [np.count_nonzero(frame == highest) for frame in frames.values()]
    is_flat = min(frame.min() for frame in frames.values()) == highest
    return float(highest) if sum(n_at_highest) >= len(frames) + 5 and not is_flat else math.inf
