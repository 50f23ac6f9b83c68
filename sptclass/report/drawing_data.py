"""What the scripts of a cell's report draw from: its tracks, picture and curves, as JSON."""

from __future__ import annotations

from base64 import b64encode
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from sptclass.data import CLASSES, UNLINKED, Floats, Ints
from sptclass.report.palette import CLASS_COLOURS, CLASS_NAMES
from sptclass.results import Cell
from sptclass.study.dwell import class_numbers

if TYPE_CHECKING:
    import pandas as pd

MOST_POINTS = 1_200_000  # beyond this the page would be slow to open, so it draws a sample
PICTURE_SIDE_PX = 1024
STEP_BINS, MOST_CURVE_POINTS = 40, 500


def drawing_data(cell: Cell) -> dict[str, Any]:
    """Positions are those that were classified, less any drift, counted from the view's corner."""
    spots = _drawn_spots(cell)
    corner, size = _view(cell, spots)
    ids, starts = np.unique(spots["track_id"].to_numpy(), return_index=True)
    typical_rows = {name: typical.row for name, typical in cell.classification.typical.items()}
    return {
        "classes": [
            {"name": name, "colour": CLASS_COLOURS[name], "meaning": CLASS_NAMES[name]}
            for name in CLASSES
        ],
        "unit": cell.tracks.unit,
        "umPerUnit": cell.tracks.um_per_unit,
        "secondsPerFrame": cell.calibration.frame_interval_s,
        "size": size.tolist(),
        "picture": _picture(cell, corner),
        "outlines": [(outline - corner).round(3).tolist() for outline in _outlines(cell)],
        "x": _packed(spots["x"].to_numpy() - corner[0]),
        "y": _packed(spots["y"].to_numpy() - corner[1]),
        "frame": _packed(spots["frame"], "<i4"),
        "trackIds": [str(track_id) for track_id in ids.tolist()],
        "trackStarts": _packed(np.append(starts, len(spots)), "<i4"),
        "segments": _pieces(cell.segments, ids),
        "states": None if cell.states is None else _pieces(cell.states, ids),
        "typical": {name: _typical(cell, name, row, ids) for name, row in typical_rows.items()},
        "quality": _quality(cell),
    }


def _packed(values: ArrayLike, dtype: str = "<f4") -> dict[str, str]:
    return {"packed": dtype, "base64": b64encode(np.asarray(values, dtype).tobytes()).decode()}


def _drawn_spots(cell: Cell) -> pd.DataFrame:
    """The linked spots; of too many, a random choice of whole tracks, classified ones first."""
    spots = cell.steadied.spots
    spots = spots[spots["track_id"] != UNLINKED]
    if len(spots) <= MOST_POINTS:
        return spots
    ids, n_points = np.unique(spots["track_id"].to_numpy(), return_counts=True)
    classified = cell.segments["track_id"].to_numpy()
    typical = classified[[typical.row for typical in cell.classification.typical.values()]]
    rank = np.random.default_rng(0).random(len(ids)) - np.isin(ids, classified)
    order = np.argsort(rank - 2 * np.isin(ids, typical))
    return spots[spots["track_id"].isin(ids[order][np.cumsum(n_points[order]) <= MOST_POINTS])]


def _outlines(cell: Cell) -> list[Floats]:
    px_per_unit = cell.tracks.px_per_unit or 1
    return [outline / px_per_unit for outline in cell.roi.outlines] if cell.roi else []


def _view(cell: Cell, spots: pd.DataFrame) -> tuple[Floats, Floats]:
    """The corner and size of what is shown: the ROI, else the movie, else the tracks."""
    if cell.movie and not cell.roi:
        return np.full(2, -0.5), np.array(cell.movie.picture.shape[::-1], float)
    points = np.concatenate([*_outlines(cell), spots[["x", "y"]].to_numpy(float)])
    if not len(points):
        return np.zeros(2), np.ones(2)
    margin = 0.04 * np.ptp(points, axis=0).max() or 1
    return points.min(axis=0) - margin, np.ptp(points, axis=0) + 2 * margin


def _picture(cell: Cell, corner: Floats) -> dict[str, Any] | None:
    if cell.movie is None:
        return None
    import cv2

    picture: Any = np.nan_to_num(cell.movie.picture.astype(np.float32))
    height, width = picture.shape
    if (shrink := PICTURE_SIDE_PX / max(height, width)) < 1:
        size = max(round(width * shrink), 1), max(round(height * shrink), 1)
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    low, high = np.percentile(picture[::2, ::2], [0.5, 99.9])
    grey = (255 * np.clip((picture - low) / (high - low or 1), 0, 1) ** 0.8).astype(np.uint8)
    jpeg = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, 88])[1]
    url = "data:image/jpeg;base64," + b64encode(jpeg.tobytes()).decode()
    return {"url": url, "box": [*(-0.5 - corner).tolist(), width, height]}


def _pieces(table: pd.DataFrame, track_ids: Ints) -> dict[str, Any]:
    """Segments or stretches by column, for the drawn tracks."""
    table = table[np.isin(table["track_id"].to_numpy(), track_ids)]
    columns = {
        **{name: _packed(table[name]) for name in table.select_dtypes(float).columns},
        **{name: _packed(table[name], "<i4") for name in ("first_frame", "last_frame")},
        "track": _packed(track_ids.searchsorted(table["track_id"].to_numpy()), "<i4"),
        "class": _packed(class_numbers(table), "<i4"),
    }
    return columns | {
        name: table[name].tolist() for name in ("confident", "why", "doubt") if name in table
    }


def _typical(cell: Cell, name: str, row: int, track_ids: Ints) -> dict[str, Any]:
    typical = cell.classification.typical[name]
    return {
        "piece": int(np.isin(cell.segments["track_id"].to_numpy()[:row], track_ids).sum()),
        "angles": _packed(typical.angle_density),
        "ripley": _packed(typical.ripley),
    }


def _quality(cell: Cell) -> dict[str, Any]:
    quality, link_px = cell.quality, cell.tracks.chosen_number("link_distance_px")
    steps = quality.step_lengths_px
    longest = 1.1 * (link_px or (float(np.percentile(steps, 99.5)) if len(steps) else 0) or 1)
    frames_per_point = len(quality.spots_by_frame) // MOST_CURVE_POINTS + 1
    drift = quality.drift_path_px
    return {
        "firstFrame": int(cell.tracks.frames.start),
        "framesPerPoint": frames_per_point,
        "spots": _packed(_thinned(quality.spots_by_frame, frames_per_point)),
        "drift": None
        if drift is None
        else [_packed(_thinned(axis, frames_per_point)) for axis in drift.T],
        "steps": _packed(np.histogram(steps, STEP_BINS, (0, longest))[0]) if len(steps) else None,
        "longestStep": longest,
        "linkDistance": link_px,
        "fractions": _fractions(cell),
    }


def _thinned(values: Floats, n_together: int) -> Floats:
    return values[: len(values) // n_together * n_together].reshape(-1, n_together).mean(axis=1)


def _fractions(cell: Cell) -> dict[str, str] | None:
    """Where in their pixels the spots lie, from one edge to the other."""
    if cell.quality.pixel_locking is None:
        return None
    positions_px = cell.tracks.spots[["x", "y"]].to_numpy() * (cell.tracks.px_per_unit or 1)
    bins = ((positions_px - np.rint(positions_px) + 0.5) * 11).astype(int).clip(0, 10)
    return _packed(np.bincount(bins.ravel(), minlength=11))
