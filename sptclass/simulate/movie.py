"""Movies of particles with known motion, as a camera records them."""

import math
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import tifffile
from numpy.random import Generator
from scipy.special import ndtr

from sptclass.data import CLASSES, Floats, Pixels, Progress, no_progress
from sptclass.simulate.camera import SUBSTEPS, camera_paths, log_uniform
from sptclass.simulate.movie_settings import MovieSimulation
from sptclass.simulate.tracks import class_labels

CAMERA_OFFSET = 100
_CELL_RADIUS = 0.38  # of the field's width and height
_CELL_EDGE = 0.03
_HOT_PIXEL_PHOTONS = (30, 300)


class SimulatedMovie:
    """The particles are drawn at once; each frame is rendered when it is asked for."""

    def __init__(self, settings: MovieSimulation) -> None:
        self.settings = s = settings
        rng = np.random.default_rng(s.seed)
        self._size = np.array([s.width, s.height])
        self._labels = np.resize(class_labels(s.classes), s.spots)
        self._d_um2_s = log_uniform(rng, s.diffusion, s.spots)
        self._paths_px = self._draw_paths(rng)
        self._photons = s.photons * np.exp(s.brightness_spread * rng.standard_normal(s.spots))
        self._lit = rng.random((s.spots, s.frames)) >= s.blinking
        self._hot_pixels = rng.choice(s.width * s.height, s.hot_pixels, replace=False)
        self._hot_photons = log_uniform(rng, _HOT_PIXEL_PHOTONS, s.hot_pixels)

    def _draw_paths(self, rng: Generator) -> Floats:
        s = self.settings
        if not s.spots:
            return np.empty((0, s.frames, SUBSTEPS, 2))
        paths_um = camera_paths(rng, self._labels, s.frames, self._d_um2_s, s.frame_interval_s)
        starts_px = rng.random((s.spots, 1, 1, 2)) * self._size
        elapsed = np.linspace(0, 1, s.frames * SUBSTEPS).reshape(s.frames, SUBSTEPS, 1)
        return starts_px + paths_um / s.pixel_size_um + elapsed * s.drift_px

    def _laps(self, positions_px: Floats) -> Floats:
        """How many times a particle has left the field on each axis."""
        return np.floor((positions_px + 0.5) / self._size)

    def truth(self) -> pd.DataFrame:
        """Each lit particle's mean position during each frame."""
        positions_px = self._paths_px.mean(axis=2)
        laps = self._laps(positions_px)
        particle, frame = np.nonzero(self._lit)
        stays = np.c_[particle, laps[particle, frame]]
        x_px, y_px = (positions_px - laps * self._size)[particle, frame].T
        table = pd.DataFrame({"track_id": np.unique(stays, axis=0, return_inverse=True)[1]})
        table = table.assign(frame=frame, x_px=x_px, y_px=y_px)
        return table.assign(
            x_um=x_px * self.settings.pixel_size_um,
            y_um=y_px * self.settings.pixel_size_um,
            true_class=np.array(CLASSES)[self._labels[particle]],
        ).sort_values(["track_id", "frame"], ignore_index=True)

    def frame(self, index: int) -> Pixels:
        s = self.settings
        rng = np.random.default_rng([s.seed, index + 1])
        photons = (self._background + self._spot_light(index)) * (1 - s.bleaching) ** (
            index / (s.frames - 1)
        )
        photons.ravel()[self._hot_pixels] += self._hot_photons
        electrons = rng.poisson(photons)
        counts = rng.gamma(electrons, s.em_gain) if s.em_gain > 1 else electrons
        noise = s.read_noise * rng.standard_normal(photons.shape, np.float32)
        return np.rint(counts + noise + CAMERA_OFFSET).clip(0, 2**16 - 1).astype(np.uint16)

    @cached_property
    def _background(self) -> Floats:
        """An oval cell with a soft edge, brightest in the middle."""
        y, x = (np.linspace(-0.5, 0.5, n) for n in self._size[::-1])
        radius = np.hypot(y[:, None], x)
        cell = ndtr((_CELL_RADIUS - radius) / _CELL_EDGE) * (1 - 2 * radius**2)
        glass, middle = self.settings.background
        return glass + (middle - glass) * cell

    def _spot_light(self, index: int) -> Pixels:
        lit = self._lit[:, index]
        substeps_px = self._paths_px[lit, index]
        laps = self._laps(substeps_px.mean(axis=1, keepdims=True))
        x, y = (substeps_px - laps * self._size).reshape(-1, 2).T
        (columns, across), (rows, down) = self._profile(x, 0), self._profile(y, 1)
        down = down * np.repeat(self._photons[lit] / SUBSTEPS, SUBSTEPS)[:, None]
        pixels = rows[:, :, None] * self.settings.width + columns[:, None, :]
        light = down[:, :, None] * across[:, None, :]
        image = np.bincount(pixels.ravel(), light.ravel(), minlength=self._size.prod())
        return image.reshape(self._size[::-1])

    def _profile(self, centres_px: Floats, axis: int) -> tuple[Pixels, Floats]:
        """The pixels near each centre on one axis, and the share of the light that each gets."""
        sigma_px = self.settings.psf_sigma_px
        half = math.ceil(4 * sigma_px)
        pixels = np.rint(centres_px).astype(int)[:, None] + np.arange(-half, half + 1)
        offsets = pixels - centres_px[:, None]
        shares = ndtr((offsets + 0.5) / sigma_px) - ndtr((offsets - 0.5) / sigma_px)
        inside = (pixels >= 0) & (pixels < self._size[axis])
        return pixels * inside, shares * inside

    def write(self, path: Path, compress: bool = False, progress: Progress = no_progress) -> None:
        """Save as a calibrated ImageJ TIFF."""
        s = self.settings

        def rendered(index: int) -> Pixels:
            progress("Simulating", index + 1, s.frames)
            return self.frame(index)

        tifffile.imwrite(
            path,
            map(rendered, range(s.frames)),
            shape=(s.frames, s.height, s.width),
            dtype=np.uint16,
            imagej=True,
            compression="zlib" if compress else None,
            resolution=(1 / s.pixel_size_um, 1 / s.pixel_size_um),
            metadata={
                "axes": "TYX",
                "unit": "um",
                "finterval": s.frame_interval_s,
                "Info": f"Exposure-ms = {1000 * s.frame_interval_s}",
            },
        )
