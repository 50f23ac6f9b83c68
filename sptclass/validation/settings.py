"""What `sptclass validate` can be asked for. The docstrings below the fields are its help."""

import math
from dataclasses import dataclass

from sptclass.settings import MotionSettings, check_range


@dataclass(frozen=True)
class ValidationSettings:
    """What to validate, and how thoroughly."""

    quick: bool = False
    """A fiftieth of the tracks, and the shipped paper forests instead of fresh ones: seconds
    instead of minutes, with wider intervals."""
    model: str = MotionSettings.model
    """The classifier to benchmark beside the paper's: default, or a file from sptclass train."""
    seed: int = 0
    """The same seed gives the same figures. No seed gives tracks that training has seen."""
    jobs: int | None = None
    """How many cores to use. By default all."""

    def __post_init__(self) -> None:
        check_range(self, "seed", 0, math.inf, whole=True)
        check_range(self, "jobs", 1, math.inf, whole=True)

    @property
    def repeats(self) -> int:
        """The paper's M."""
        return 5 if self.quick else 10

    @property
    def n_tracks(self) -> int:
        """In one repeat's test set, over the five classes."""
        return 200 if self.quick else 5000

    @property
    def n_per_class(self) -> int:
        return self.n_tracks // 5
