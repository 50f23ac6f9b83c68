"""What is kept of a cell in `run.json`: enough to compare it with others, and to repeat it."""

from __future__ import annotations

import json
import math
import platform
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sptclass import __version__
from sptclass.arrays import finite_median
from sptclass.data import CLASSES, IMMOBILE, Floats
from sptclass.errors import InputError
from sptclass.results import Cell
from sptclass.study.dwell import Occupancy, class_numbers, measure_occupancy
from sptclass.study.shares import Estimate, cell_shares

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
MEDIAN_COLUMNS = ("d_um2_s", "alpha", "loc_error_um")
QUALITY_FIGURES = (
    "snr",
    "precision_px",
    "spots_per_frame",
    "density_per_um2",
    "bleaching",
    "drift_px",
    "long_step_share",
    "pixel_locking",
)


@dataclass(frozen=True)
class CellRecord:
    """One cell in plain numbers and words. `docs/results.md` describes each field."""

    source: str
    position: str
    roi: str
    status: str
    message: str
    versions: dict[str, str]
    settings: dict[str, dict[str, Any]]
    calibration: dict[str, Any]
    chosen: dict[str, dict[str, Any]]
    counts: dict[str, int]
    filters: list[dict[str, Any]]
    class_counts: dict[str, int]
    independent_tracks: dict[str, float]
    confusion: list[list[float]]
    medians: dict[str, float | None]
    quality: dict[str, float | None]
    occupancy: Occupancy | None
    warnings: list[str]
    quality_flags: list[str]
    checksums: dict[str, str] = field(default_factory=dict)
    colours: dict[str, str] = field(default_factory=dict)

    @property
    def called(self) -> Floats:
        """The raw counts, in the order of CLASSES."""
        return np.array([self.class_counts[name] for name in CLASSES], float)

    @cached_property
    def shares(self) -> dict[str, Estimate]:
        """The corrected shares: five that sum to 1, and the immobile share of all segments."""
        tracks = self.independent_tracks
        return cell_shares(self.called, np.array(self.confusion), tracks["moving"], tracks["all"])

    def to_json(self) -> str:
        """The text of `run.json`."""
        shares = {name: _known(asdict(share)) for name, share in self.shares.items()}
        document = {"format_version": FORMAT_VERSION, **asdict(self), "shares": shares}
        return json.dumps(document, indent=1, ensure_ascii=False, default=np.generic.item) + "\n"

    @classmethod
    def from_file(cls, path: Path) -> CellRecord:
        """Read a `run.json`."""
        try:
            document = json.loads(path.read_bytes())
            if document["format_version"] > FORMAT_VERSION:
                raise InputError(path, "A newer sptclass wrote this result.", "Upgrade sptclass.")
            values = {entry.name: document[entry.name] for entry in fields(cls)}
            values["occupancy"] = values["occupancy"] and Occupancy(**values["occupancy"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            problem = "This result is missing or damaged."
            raise InputError(path, problem, "Repeat the sptclass run that made it.") from error
        return cls(**values)


def record_cell(cell: Cell) -> CellRecord:
    """Sum up an analysed cell."""
    segments = cell.segments
    moving = segments[segments["class"] != IMMOBILE]
    called = np.bincount(class_numbers(segments), minlength=len(CLASSES))
    counts = _counts(cell)
    return CellRecord(
        source=cell.source,
        position=cell.field,
        roi=cell.name,
        status=cell.status,
        message=cell.message,
        versions=_versions(),
        settings=asdict(cell.settings),
        calibration={**vars(cell.calibration), "sources": dict(cell.calibration.sources)},
        chosen={name: asdict(chosen) for name, chosen in cell.chosen.items()},
        counts=counts,
        filters=[asdict(count) for count in cell.filters],
        class_counts=dict(zip(CLASSES, called.tolist(), strict=True)),
        independent_tracks={"moving": _independent(moving), "all": _independent(segments)},
        confusion=np.asarray(cell.classification.confusion).tolist(),
        medians=_known(
            {name: finite_median(moving[name].to_numpy(float)) for name in MEDIAN_COLUMNS}
        ),
        quality=_quality(cell, counts),
        occupancy=None if cell.states is None else measure_occupancy(cell.states),
        warnings=[*cell.warnings, *_missing_scales(cell)],
        quality_flags=list(cell.quality.flags),
    )


def _missing_scales(cell: Cell) -> Iterator[str]:
    if cell.tracks.unit == "px" and cell.calibration.pixel_size_um is None:
        yield "The pixel size is unknown, so figures in µm are empty. Give --pixel-size."
    if cell.calibration.frame_interval_s is None:
        yield (
            "The frame interval is unknown, so D and the other figures in seconds are empty. Give "
            "--frame-interval."
        )


def _counts(cell: Cell) -> dict[str, int]:
    return {
        "n_spots": len(cell.tracks.spots),
        "n_tracks": cell.tracks.n_tracks,
        "n_classified_tracks": cell.segments["track_id"].nunique(),
        "n_segments": len(cell.segments),
        "n_confident": int(cell.segments["confident"].sum()),
    }


def _independent(segments: pd.DataFrame) -> float:
    """Kish's effective sample size, if a track's segments say no more than one of them does."""
    _, per_track = np.unique(segments["track_id"].to_numpy(int), return_counts=True)
    return float(per_track.sum() ** 2 / max((per_track**2).sum(), 1))


def _quality(cell: Cell, counts: Mapping[str, int]) -> dict[str, float | None]:
    figures = {name: getattr(cell.quality, name) for name in QUALITY_FIGURES}
    kept = counts["n_classified_tracks"] / (counts["n_tracks"] or math.nan)
    return _known({**figures, "dropped_track_share": 1 - kept})


def _known(figures: Mapping[str, float | None]) -> dict[str, float | None]:
    """JSON has no NaN."""
    return {
        name: float(value) if value is not None and math.isfinite(value) else None
        for name, value in figures.items()
    }


def _versions() -> dict[str, str]:
    """Of the libraries that the numbers depend on."""
    import cv2
    import lap
    import pandas
    import scipy

    libraries = {module.__name__: module.__version__ for module in (np, pandas, scipy, cv2, lap)}
    return {"sptclass": __version__, "python": platform.python_version(), **libraries}
