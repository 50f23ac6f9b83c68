"""What `sptclass simulate` can be asked for. The docstrings below the fields are its help."""

import math
from dataclasses import dataclass

from sptclass.errors import SettingsError
from sptclass.settings import check_range, option_name

MOST_POINTS = 20_000_000


def check_bounds(stage: object, name: str, least: float, most: float) -> None:
    """Refuse a field that is not two numbers in rising order, from `least` to `most`."""
    bounds = getattr(stage, name)
    if len(bounds) != 2 or not least <= bounds[0] <= bounds[1] <= most:
        raise SettingsError(
            f"--{option_name(name)} must be two numbers from {least:g} to {most:g}, the smaller "
            f"first, not {' '.join(map(str, bounds))}."
        )


@dataclass(frozen=True)
class TrackSimulation:
    """Tracks with known motion. The defaults are the camera benchmark."""

    classes: tuple[str, ...] = ("BM", "OU", "DIR", "FBM", "CTRW")
    """The classes, used in turn: BM, OU, DIR, FBM, CTRW or immobile. Repeat one to get more."""
    number: int = 500
    """How many tracks."""
    length: int = 100
    """Points in a track."""
    diffusion: tuple[float, float] = (0.02, 1.0)
    """The least and the greatest D, in µm²/s. Each track's is drawn log-uniformly."""
    noise_um: tuple[float, float] = (0.015, 0.040)
    """The least and the greatest localisation error, in µm."""
    frame_interval_s: float = 1 / 30
    """Seconds from one frame to the next."""
    blur: float = 1.0
    """The share of each frame that is exposed, in quarters: 0 is no motion blur."""
    clean: bool = False
    """The paper's tracks instead: 30 Hz, its own speeds, no noise and no blur."""
    switching: bool = False
    """Each track takes a new class and a new D once, between 30% and 70% of its length."""
    seed: int = 0
    """The same seed gives the same tracks."""

    def __post_init__(self) -> None:
        check_range(self, "length", 5, 100_000, whole=True)
        check_range(self, "number", 1, MOST_POINTS // self.length, whole=True)
        check_bounds(self, "diffusion", 1e-9, 1e4)
        check_bounds(self, "noise_um", 0, 10)
        check_range(self, "frame_interval_s", 1e-6, 1e6)
        check_range(self, "blur", 0, 1)
        check_range(self, "seed", 0, math.inf, whole=True)
        camera = ("diffusion", "noise_um", "frame_interval_s", "blur", "switching")
        for name in camera if self.clean else ():
            if getattr(self, name) != getattr(TrackSimulation, name):
                raise SettingsError(
                    f"--clean gives the paper's own tracks; leave out --{option_name(name)}."
                )
