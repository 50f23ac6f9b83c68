"""What the analysis of one cell gives. `docs/results.md` describes the tables' columns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from sptclass.data import Calibration, Chosen, Floats, MovieSummary, Roi, Tracks
from sptclass.settings import Settings

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class FilterCount:
    """What is left after one filter."""

    step: str
    n_tracks: int
    n_points: int


@dataclass(frozen=True)
class TypicalSegment:
    """A segment that stands for its class, with the curves behind the paper's features."""

    row: int  # in the segments table
    angle_density: Floats  # in equal bins from -π to π
    ripley: Floats  # the share of points within 1, 2, … mean steps of the first


@dataclass(frozen=True)
class Classification:
    """The classes of one cell's tracks."""

    segments: pd.DataFrame
    states: pd.DataFrame | None  # with `along_track`
    filters: tuple[FilterCount, ...]  # from all tracks down to the classified segments
    # P(called | true) to expect at these segments' noise, speed and length. Rows are true
    # classes and columns called ones, both in the order of CLASSES.
    confusion: Floats
    typical: Mapping[str, TypicalSegment]
    chosen: Mapping[str, Chosen]
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Quality:
    """How far a cell's tracks can be trusted. A figure that cannot be measured is None."""

    snr: float | None  # median peak of a spot over the noise of a pixel
    precision_px: float | None
    spots_per_frame: float | None
    density_per_um2: float | None
    bleaching: float | None  # the share of spots lost from the first frames to the last
    drift_px: float | None  # the largest shift of the whole field
    long_step_share: float | None  # of the steps, those near the linking distance
    pixel_locking: float | None  # 0: positions spread evenly in a pixel; 1: all at its centre
    spots_by_frame: Floats
    step_lengths_px: Floats  # of one-frame steps
    drift_path_px: Floats | None  # (frames, 2), if drift was removed
    flags: tuple[str, ...]  # each says what is wrong and what to do


@dataclass(frozen=True)
class Cell:
    """Everything known about one cell: a ROI, or a whole field of view."""

    source: str  # the input file
    field: str  # the position or series; empty if the input has only one
    roi: Roi | None
    settings: Settings
    tracks: Tracks  # the cell's spots, where they are in the image
    steadied: Tracks  # the same rows less any drift: what was classified
    classification: Classification
    quality: Quality
    filters: tuple[FilterCount, ...]  # from every spot of the field down to the segments
    chosen: Mapping[str, Chosen]  # of all stages
    warnings: tuple[str, ...]  # of all stages, without the quality flags
    message: str  # if there is no segment: why, and what to change

    @property
    def name(self) -> str:
        """Within its field: that of its ROI, or none."""
        return self.roi.name if self.roi else ""

    @property
    def status(self) -> Literal["ok", "empty"]:
        return "ok" if len(self.segments) else "empty"

    @property
    def calibration(self) -> Calibration:
        return self.tracks.calibration

    @property
    def movie(self) -> MovieSummary | None:
        return self.tracks.movie

    @property
    def segments(self) -> pd.DataFrame:
        """The table of `segments.csv`."""
        return self.classification.segments

    @property
    def states(self) -> pd.DataFrame | None:
        """The table of `states.csv`."""
        return self.classification.states

    @property
    def spots(self) -> pd.DataFrame:
        """The table of `spots.csv`."""
        return self.tracks.table()
