"""What `sptclass train` can be asked for. The docstrings below the fields are its help."""

import math
from dataclasses import dataclass

from sptclass.settings import LONGEST_SEGMENT, SHORTEST_SEGMENT, check_range
from sptclass.simulate.settings import check_bounds


@dataclass(frozen=True)
class TrainingSettings:
    """The tracks that a model learns from. The defaults rebuild the shipped model."""

    seed: int = 2027
    """The same seed and settings give the same model."""
    size: int = 1_000_000
    """How many tracks to simulate. The time taken grows in proportion."""
    trees: int = 48
    """Trees in the forest."""
    lengths: tuple[int, int] = (SHORTEST_SEGMENT, LONGEST_SEGMENT)
    """The fewest and the most points in a segment."""
    step_px: tuple[float, float] = (0.35, 2.7)
    """The usual range of the step scale √(2DΔt), in pixels. A fifth of the tracks range far
    wider."""
    noise_px: tuple[float, float] = (0.12, 0.42)
    """The usual range of the localisation error, in pixels. A fifth of the tracks range far
    wider."""
    pull: tuple[float, float] = (0.0365, 1.826)
    """OU: the least and the greatest rate of return to the centre, per frame."""
    drift: tuple[float, float] = (0.2, 1.0)
    """DIR: the least and the greatest advance in a frame, as a share of the step scale."""
    hurst_low: tuple[float, float] = (0.15, 0.30)
    """FBM: the range of the Hurst exponent of its subdiffusive half."""
    hurst_high: tuple[float, float] = (0.70, 0.85)
    """FBM: the range of the Hurst exponent of its superdiffusive half."""
    release: tuple[float, float] = (0.0, 1.0)
    """CTRW: the least and the greatest rate at which a pause ends, per frame."""
    longest_pause: float = 20.0
    """CTRW: the longest pause, in frames."""

    def __post_init__(self) -> None:
        check_range(self, "seed", 0, math.inf, whole=True)
        check_range(self, "size", 2000, 5_000_000, whole=True)
        check_range(self, "trees", 1, 500, whole=True)
        check_bounds(self, "lengths", SHORTEST_SEGMENT, LONGEST_SEGMENT)
        check_bounds(self, "step_px", 0.01, 100)
        check_bounds(self, "noise_px", 0.001, 5)
        check_bounds(self, "pull", 0.001, 10)
        check_bounds(self, "drift", 0.01, 100)
        check_bounds(self, "hurst_low", 0.01, 0.99)
        check_bounds(self, "hurst_high", 0.01, 0.99)
        check_bounds(self, "release", 0, 10)
        check_range(self, "longest_pause", 1, LONGEST_SEGMENT)
