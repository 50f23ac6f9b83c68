"""What a simulated movie can be asked for. The docstrings below the fields are its help."""

import math
from dataclasses import dataclass

from sptclass.settings import check_range
from sptclass.simulate.settings import check_bounds

MOST_SPOT_FRAMES = 5_000_000


@dataclass(frozen=True)
class MovieSimulation:
    """A TIRF movie of particles with known motion, exposed for the whole of each frame."""

    classes: tuple[str, ...] = ("BM", "OU", "DIR", "FBM", "CTRW")
    """The classes, used in turn: BM, OU, DIR, FBM, CTRW or immobile. Repeat one to get more."""
    width: int = 256
    """Pixels across."""
    height: int = 256
    """Pixels down."""
    frames: int = 400
    """How many frames."""
    spots: int = 40
    """How many particles. One that leaves the field returns on the far side as a new track."""
    diffusion: tuple[float, float] = (0.02, 0.3)
    """The least and the greatest D, in µm²/s. Each particle's is drawn log-uniformly."""
    pixel_size_um: float = 0.1
    """Width of a pixel, in µm."""
    frame_interval_s: float = 1 / 30
    """Seconds from one frame to the next."""
    photons: float = 500
    """Photons from one particle in one frame."""
    brightness_spread: float = 0.0
    """How much particles differ in brightness, as the standard deviation of its logarithm."""
    psf_sigma_px: float = 1.1
    """Width of the point spread function, as a Gaussian's σ in pixels."""
    background: tuple[float, float] = (10, 30)
    """Background photons in a pixel: outside the cell, and in its middle."""
    read_noise: float = 2.0
    """The camera's read noise, in counts."""
    em_gain: float = 1.0
    """Above 1, the camera is an EMCCD with this gain."""
    blinking: float = 0.01
    """The share of frames in which a particle is dark."""
    bleaching: float = 0.0
    """The share of all light that is lost by the last frame."""
    hot_pixels: int = 0
    """How many pixels are always bright."""
    drift_px: tuple[float, float] = (0.0, 0.0)
    """How far the whole field moves in x and y during the movie, in pixels."""
    seed: int = 0
    """The same seed gives the same movie."""

    def __post_init__(self) -> None:
        check_range(self, "width", 16, 4096, whole=True)
        check_range(self, "height", 16, 4096, whole=True)
        check_range(self, "frames", 2, 100_000, whole=True)
        check_range(self, "spots", 0, MOST_SPOT_FRAMES // self.frames, whole=True)
        check_bounds(self, "diffusion", 1e-9, 1e4)
        check_range(self, "pixel_size_um", 0.001, 50)
        check_range(self, "frame_interval_s", 1e-6, 1e6)
        check_range(self, "photons", 0, 1e7)
        check_range(self, "brightness_spread", 0, 2)
        check_range(self, "psf_sigma_px", 0.3, 10)
        check_bounds(self, "background", 0, 60_000)
        check_range(self, "read_noise", 0, 1000)
        check_range(self, "em_gain", 1, 1000)
        check_range(self, "blinking", 0, 1)
        check_range(self, "bleaching", 0, 0.99)
        check_range(self, "hot_pixels", 0, self.width * self.height, whole=True)
        check_range(self, "seed", 0, math.inf, whole=True)
