"""What flows between the stages: movies, tracks and cell outlines.

Frames count from 0, x is the image column, y the row, and pixel centres are whole numbers.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Pixels = NDArray[Any]

MOTION_CLASSES = ("BM", "OU", "DIR", "FBM", "CTRW")
IMMOBILE = "immobile"
CLASSES = (*MOTION_CLASSES, IMMOBILE)

UNLINKED = -1  # the track id of a spot that is in no track
PAPER_PIXEL_UM = 0.1

LengthUnit = Literal["px", "um", "unknown"]

# Called with the stage's name, the steps done and the steps in all.
Progress = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    """Show nothing."""


@dataclass(frozen=True)
class Chosen:
    """A value that the analysis used, and in a few words where it came from."""

    value: float | str
    source: str


@dataclass(frozen=True)
class Calibration:
    """Physical scales. None is unknown; `sources` says, by field name, where the rest are from."""

    pixel_size_um: float | None = None
    frame_interval_s: float | None = None
    exposure_s: float | None = None
    sources: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Movie:
    """One channel of one field of view, read a frame at a time.

    `read_frame` gives a (height, width) array of `dtype`, and may be called from any thread.
    """

    source: str  # names the movie in messages
    n_frames: int
    height: int
    width: int
    dtype: np.dtype[Any]
    read_frame: Callable[[int], Pixels]
    calibration: Calibration = field(default_factory=Calibration)
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class MovieSummary:
    """What the later stages need of a movie once it is closed."""

    n_frames: int
    picture: Floats  # (height, width): the mean of frames from the whole movie


@dataclass(frozen=True)
class Tracks:
    """Every spot of one field of view, and the track that each is in.

    `spots` has the columns `frame` and `track_id` (int64), `x` and `y` (finite, in `unit`) and
    `quality` (NaN if unknown). Spots from a movie also have `snr`, and refined ones `precision`,
    the standard error of one coordinate in `unit`. Those of a TrackMate file keep its `spot_id`.
    Rows are sorted by track, then frame, and a track has at most one spot a frame. A gap is a
    missing row.
    """

    spots: pd.DataFrame
    unit: LengthUnit
    calibration: Calibration = field(default_factory=Calibration)
    warnings: tuple[str, ...] = ()
    chosen: Mapping[str, Chosen] = field(default_factory=dict)
    movie: MovieSummary | None = None

    @property
    def frames(self) -> range:
        """The movie's frames; with no movie, those from the first spot to the last."""
        if self.movie is not None:
            return range(self.movie.n_frames)
        frames = self.spots["frame"]
        return range(frames.min(), frames.max() + 1) if len(frames) else range(0)

    @property
    def n_tracks(self) -> int:
        ids = self.spots["track_id"]
        return int(ids[ids != UNLINKED].nunique())

    @property
    def um_per_unit(self) -> float | None:
        """The length of one `unit` in µm, if known."""
        return {"um": 1.0, "px": self.calibration.pixel_size_um, "unknown": None}[self.unit]

    @property
    def px_per_unit(self) -> float | None:
        """The length of one `unit` in camera pixels, if known."""
        pixel_size_um = self.calibration.pixel_size_um
        if self.unit == "um" and pixel_size_um is not None:
            return 1 / pixel_size_um
        return 1.0 if self.unit == "px" else None

    def chosen_number(self, name: str) -> float | None:
        """A value that tracking used. Imported tracks have none."""
        return float(self.chosen[name].value) if name in self.chosen else None

    def table(self) -> pd.DataFrame:
        """The spots as users get them: by frame, in both units, unlinked ones with no track id."""
        spots = self.spots.sort_values("frame", kind="stable", ignore_index=True)
        table = spots[["frame"]].copy()
        for suffix, scale in (("px", self.px_per_unit), ("um", self.um_per_unit)):
            for axis in "xy":
                table[f"{axis}_{suffix}"] = spots[axis] * (scale or np.nan)
        table["quality"] = spots["quality"]
        table["track_id"] = spots["track_id"].astype("Int64").mask(spots["track_id"] == UNLINKED)
        if "precision" in spots:
            table["precision_px"] = spots["precision"] * (self.px_per_unit or np.nan)
        if "spot_id" in spots:
            table["spot_id"] = spots["spot_id"]
        if self.unit == "unknown":
            table[["x", "y"]] = spots[["x", "y"]]
        return table


@dataclass(frozen=True)
class Roi:
    """One cell's region, in pixels."""

    name: str
    area_px2: float
    outlines: tuple[Floats, ...]  # closed polygons of (x, y) rows, to draw
    contains: Callable[[Floats, Floats], Bools]  # of x and y
