"""The processes as a camera sees them: blurred over the exposure, with localisation error."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from sptclass.data import MOTION_CLASSES, Floats, Ints
from sptclass.simulate.processes import PAPER_INTERVAL_S, Range, unit_paths

SUBSTEPS = 4
BENCHMARK_D_UM2_S = (0.02, 1.0)
BENCHMARK_NOISE_UM = (0.015, 0.040)


@dataclass(frozen=True)
class KnownTracks:
    """Tracks of equal length, and the truth about them."""

    positions_um: Floats  # (tracks, frames, 2)
    labels: Ints  # into CLASSES: one a track, or (tracks, frames) if the tracks switch
    d_um2_s: Floats  # shaped like `labels`
    noise_um: Floats  # one a track


def log_uniform(rng: Generator, bounds: Range, n: int) -> Floats:
    low, high = np.log(bounds)
    return np.exp(rng.uniform(low, high, n))


def balanced_labels(n: int, n_classes: int = len(MOTION_CLASSES)) -> Ints:
    """The first classes of CLASSES in turn."""
    return np.arange(n) % n_classes


def camera_paths(
    rng: Generator, labels: Ints, n_frames: int, d_um2_s: Floats, frame_interval_s: float
) -> Floats:
    """True positions in µm near the origin, as (tracks, frames, SUBSTEPS, 2)."""
    step_um = np.sqrt(2 * np.asarray(d_um2_s) * frame_interval_s)
    return unit_paths(rng, np.asarray(labels), n_frames, SUBSTEPS) * step_um.reshape(-1, 1, 1, 1)


def expose(paths: Floats, blur: float) -> Floats:
    """One position a frame: the mean over the exposed share `blur` of it."""
    exposed = max(1, round(blur * paths.shape[2]))
    return np.einsum("tfsc->tfc", paths[:, :, :exposed]) / exposed


def observe(rng: Generator, paths: Floats, blur: float, noise: Floats) -> Floats:
    """The exposed positions, plus each track's Gaussian error."""
    positions = expose(paths, blur)
    return positions + rng.standard_normal(positions.shape) * noise[:, None, None]


def camera_benchmark(
    rng: Generator,
    labels: Ints,
    n_frames: int,
    d_um2_s: Range = BENCHMARK_D_UM2_S,
    noise_um: Range = BENCHMARK_NOISE_UM,
    blur: float = 1.0,
    frame_interval_s: float = PAPER_INTERVAL_S,
) -> KnownTracks:
    """Tracks with D log-uniform and the error uniform in their ranges, by default at 30 Hz."""
    d, noise = log_uniform(rng, d_um2_s, len(labels)), rng.uniform(*noise_um, len(labels))
    paths = camera_paths(rng, labels, n_frames, d, frame_interval_s)
    return KnownTracks(observe(rng, paths, blur, noise), labels, d, noise)
