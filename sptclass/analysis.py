"""One input to its cells' results. Nothing here writes or prints."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from sptclass import io
from sptclass.data import UNLINKED, Chosen, Floats, Ints, Movie, Progress, Roi, Tracks, no_progress
from sptclass.errors import InputError
from sptclass.results import Cell, Classification, FilterCount
from sptclass.settings import SHORTEST_SEGMENT, Settings, TrackingSettings
from sptclass.tracking.blocks import Workers
from sptclass.tracking.drift import measure_drift, without_drift
from sptclass.tracking.pipeline import track_movie
from sptclass.tracking.quality import assess

_OUTSIDE = -1


@dataclass(frozen=True)
class _Field:
    """What the cells of one field of view share."""

    source: str
    name: str
    tracks: Tracks
    drift: Floats | None
    settings: Settings

    @cached_property
    def count(self) -> FilterCount:
        return _count("All spots", self.tracks)

    def drift_during(self, frames: range) -> Floats | None:
        """A cell of a track file may span fewer frames than its field."""
        if self.drift is None:
            return None
        start = max(0, frames.start - self.tracks.frames.start)
        return self.drift[start : start + len(frames)]


def track_field(
    field: io.Field, settings: TrackingSettings, progress: Progress = no_progress, threads: int = 1
) -> Tracks:
    """The tracks of a movie, or those that a track file holds."""
    with field.open() as content:
        if isinstance(content, Movie):
            return track_movie(content, settings, Workers(threads, progress))
        return content


def classify_field(
    field: io.Field, tracks: Tracks, roi_file: Path | None, settings: Settings, progress: Progress
) -> list[Cell]:
    """One cell for each ROI, or one for the whole field."""
    progress("Classifying", 0, 1)
    whole = _Field(str(field.path), field.name, tracks, measure_drift(tracks), settings)
    if roi_file is None:
        return [_cell(whole, tracks, None)]
    rois = io.read_rois(roi_file, tracks.movie.picture.shape if tracks.movie else None)
    chosen = {**tracks.chosen, "rois": Chosen(roi_file.name, "the cell outlines")}
    owners = _owners(whole, rois)
    warnings = (*tracks.warnings, *_left_out(tracks, owners))
    cells = []
    for index, roi in enumerate(rois):
        spots = tracks.spots[owners == index].reset_index(drop=True)
        cells.append(
            _cell(whole, replace(tracks, spots=spots, chosen=chosen, warnings=warnings), roi)
        )
        progress("Classifying", index + 1, len(rois))
    return cells


def classify_whole(tracks: Tracks, settings: Settings, source: str) -> Cell:
    """Tracks that come from no file, as one cell."""
    return _cell(_Field(source, "", tracks, measure_drift(tracks), settings), tracks, None)


def _cell(whole: _Field, tracks: Tracks, roi: Roi | None) -> Cell:
    # Late, since it brings pandas, and tracking can start without.
    from sptclass.classifier.pipeline import classify_tracks

    motion = whole.settings.motion
    drift = whole.drift_during(tracks.frames)
    steadied = without_drift(tracks, drift if motion.drift else None)
    classification = classify_tracks(steadied, motion)
    field_area_px2 = tracks.movie.picture.size if tracks.movie else None
    inside = [_count("Spots in this cell", tracks)] if roi else []
    return Cell(
        source=whole.source,
        field=whole.name,
        roi=roi,
        settings=whole.settings,
        tracks=tracks,
        steadied=steadied,
        classification=classification,
        quality=assess(tracks, roi.area_px2 if roi else field_area_px2, drift, motion.drift),
        filters=(whole.count, *inside, *classification.filters),
        chosen={**tracks.chosen, **classification.chosen},
        warnings=(*tracks.warnings, *classification.warnings),
        message=_why_empty(tracks, classification, whole.settings, roi),
    )


def _count(step: str, tracks: Tracks) -> FilterCount:
    return FilterCount(step, tracks.n_tracks, len(tracks.spots))


def _owners(whole: _Field, rois: list[Roi]) -> Ints:
    """Each spot's ROI. A track goes whole to the one that holds most of it, if over half."""
    spots, scale = whole.tracks.spots, whole.tracks.px_per_unit
    if scale is None:
        option = "--unit" if whole.tracks.unit == "unknown" else "--pixel-size"
        problem = "Its cell outlines are in pixels, and its tracks cannot be put in pixels."
        raise InputError(whole.source, problem, f"Give {option}.")
    ids = spots["track_id"].to_numpy()
    group = np.cumsum((np.diff(ids, prepend=UNLINKED) != 0) | (ids == UNLINKED)) - 1
    x_px, y_px = spots["x"].to_numpy() * scale, spots["y"].to_numpy() * scale
    most_inside = np.bincount(group) / 2
    owner = np.full(len(most_inside), _OUTSIDE)
    for index, roi in enumerate(rois):
        n_inside = np.bincount(group, roi.contains(x_px, y_px))
        owner[n_inside > most_inside] = index
        most_inside = np.maximum(most_inside, n_inside)
    return owner[group]


def _left_out(tracks: Tracks, owners: Ints) -> Iterator[str]:
    outside = replace(tracks, spots=tracks.spots[owners == _OUTSIDE])
    if outside.n_tracks:
        yield f"{outside.n_tracks:,} tracks of this field lie outside every cell and were left out."


def _why_empty(
    tracks: Tracks, classification: Classification, settings: Settings, roi: Roi | None
) -> str:
    if len(classification.segments):
        return ""
    ids = tracks.spots["track_id"]
    lengths = ids[ids != UNLINKED].value_counts()
    if not len(lengths):
        return _why_no_tracks(tracks, roi)
    longest, needed = lengths.max(), settings.motion.fewest_points
    problem = f"No track is long enough: the longest has {longest} points, and {needed} are needed."
    if longest < SHORTEST_SEGMENT:
        remedy = f"Classes need at least {SHORTEST_SEGMENT} points, so longer tracks are needed"
    else:
        remedy = (
            f"Use shorter segments, such as --length {max(SHORTEST_SEGMENT, longest // 20 * 10)}"
        )
    if tracks.movie is None:
        return f"{problem} {remedy}."
    return f"{problem} {remedy}; if tracks break, lower --threshold or raise --max-gap."


def _why_no_tracks(tracks: Tracks, roi: Roi | None) -> str:
    if roi is not None:
        return "No track lies in this cell. Check that the outlines belong to this movie."
    if tracks.movie is None:
        return "The file holds no tracks. Link the spots in your tracker, and export them again."
    if len(tracks.spots):
        found = f"{len(tracks.spots):,} spots were found, but none could be linked"
        option = "raise --link-distance"
    else:
        found, option = "No spots were found", "change --spot-size"
    return (
        f"{found} at a threshold of {tracks.chosen['threshold'].value}. Look at the movie with "
        f"sptclass preview, then lower --threshold or {option}."
    )
