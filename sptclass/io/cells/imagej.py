"""ImageJ's .roi and RoiSet.zip. Their whole numbers are pixel corners; ours are pixel centres."""

import zipfile
from pathlib import Path, PurePosixPath

import numpy as np
from roifile import ROI_OPTIONS, ROI_SUBTYPE, ROI_TYPE, ImagejRoi

from sptclass.data import Floats, Roi
from sptclass.errors import InputError
from sptclass.io.cells.masks import fill
from sptclass.io.limits import MAX_ROI_BYTES, check_cell_count, check_frame_size, check_limit
from sptclass.io.names import is_hidden, unique_names

_POLYGONS = (ROI_TYPE.POLYGON, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED)
_MOVE, _CLOSE = 0, 4  # in a composite's path; 1, 2 and 3 draw a curve of that degree
_CURVE_STEPS = 32


def read_imagej_rois(path: Path, shape: tuple[int, int] | None) -> list[Roi]:
    """Lines, points and text enclose nothing, and are passed over."""
    areas = [(name, found) for name, roi in _stored_rois(path) if (found := _outlines(roi))]
    if not areas:
        raise InputError(path, "It holds no area ROI.", "Outline each cell with an area tool.")
    names = unique_names([name for name, _ in areas], "cell")
    return [
        _cell(path, name, [outline - 0.5 for outline in outlines], shape)
        for name, (_, outlines) in zip(names, areas, strict=True)
    ]


def _stored_rois(path: Path) -> list[tuple[str, ImagejRoi]]:
    remedy = "Give a file of cell outlines."
    if not zipfile.is_zipfile(path):
        check_limit(path, path.stat().st_size, MAX_ROI_BYTES, "bytes", remedy)
        roi = ImagejRoi.frombytes(path.read_bytes())
        return [(roi.name or path.stem, roi)]
    with zipfile.ZipFile(path) as archive:
        members = [
            member
            for member in archive.infolist()
            if member.filename.lower().endswith(".roi") and not is_hidden(Path(member.filename))
        ]
        check_cell_count(path, len(members))
        check_limit(path, sum(one.file_size for one in members), MAX_ROI_BYTES, "bytes", remedy)
        return [
            (PurePosixPath(one.filename).stem, ImagejRoi.frombytes(archive.read(one)))
            for one in members
        ]


def _cell(path: Path, name: str, outlines: list[Floats], shape: tuple[int, int] | None) -> Roi:
    corners = np.concatenate(outlines)
    low, high = np.floor(corners.min(axis=0)), np.ceil(corners.max(axis=0)) + 1
    if shape is not None:
        low, high = np.clip(low, 0, shape[::-1]), np.clip(high, 0, shape[::-1])
    (left, top), (width, height) = map(int, low), map(int, high - low)
    check_frame_size(path, height, width)
    mask = fill(outlines, left, top, width, height)
    if not mask.pixels.any():
        movie = f" of the {shape[1]}×{shape[0]} movie" if shape else ""
        remedy = "Delete it, or draw the outlines on this movie."
        raise InputError(path, f"The ROI {name} covers no pixel{movie}.", remedy)
    return mask.as_roi(name, outlines)


def _outlines(roi: ImagejRoi) -> list[Floats]:
    if roi.multi_coordinates is not None:
        return _composite(roi.multi_coordinates.astype(float))
    if roi.roitype in _POLYGONS:
        corners = np.asarray(roi.coordinates(), float)
        if len(corners) < 3:
            return []
        return [_spline(corners) if roi.options & ROI_OPTIONS.SPLINE_FIT else corners]
    if roi.roitype not in (ROI_TYPE.RECT, ROI_TYPE.OVAL) or roi.subtype != ROI_SUBTYPE.UNDEFINED:
        return []
    corner, size = (
        np.array([roi.left, roi.top]),
        np.array([roi.right - roi.left, roi.bottom - roi.top]),
    )
    if roi.widthd and roi.heightd:
        corner, size = np.array([roi.xd, roi.yd]), np.array([roi.widthd, roi.heightd])
    is_oval = roi.roitype == ROI_TYPE.OVAL
    return [
        corner
        + _rounded_box(size, size if is_oval else np.minimum(size, roi.rounded_rect_arc_size))
    ]


def _rounded_box(size: Floats, arc_size: Floats) -> Floats:
    """A rectangle at an `arc_size` of 0, and an ellipse at one of `size`."""
    quadrants = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
    steps = np.linspace(0, 1, _CURVE_STEPS if arc_size.any() else 1)
    angles = (np.arange(4)[:, None] + steps) * np.pi / 2
    arcs = np.stack((np.cos(angles), np.sin(angles)), axis=-1) * arc_size / 2
    return (size / 2 + quadrants[:, None] * (size - arc_size) / 2 + arcs).reshape(-1, 2)


def _spline(knots: Floats) -> Floats:
    """The closed curve through the knots, which are all that the file keeps of it."""
    from scipy.interpolate import CubicSpline

    loop = np.vstack((knots, knots[:1]))
    steps = np.maximum(np.hypot(*np.diff(loop, axis=0).T) ** 0.5, 1e-3)
    along = np.concatenate(([0], np.cumsum(steps)))
    curve = CubicSpline(along, loop, bc_type="periodic")
    return curve(np.linspace(0, along[-1], 8 * len(knots) + 100, endpoint=False))


def _composite(path: Floats) -> list[Floats]:
    outlines: list[list[Floats]] = []
    at = 0
    while at < len(path):
        step = int(path[at])
        n_points = {_MOVE: 1, 1: 1, 2: 2, 3: 3, _CLOSE: 0}[step]
        points = path[at + 1 : at + 1 + 2 * n_points].reshape(n_points, 2)
        if step == _MOVE:
            outlines.append([points])
        elif step != _CLOSE:
            outlines[-1].append(
                points if step == 1 else _bezier(np.vstack((outlines[-1][-1][-1], points)))
            )
        at += 1 + 2 * n_points
    return [np.concatenate(parts) for parts in outlines if len(parts) > 1]


def _bezier(controls: Floats) -> Floats:
    share, points = np.linspace(0, 1, _CURVE_STEPS)[1:, None, None], controls[None]
    while points.shape[1] > 1:
        points = (1 - share) * points[:, :-1] + share * points[:, 1:]
    return points[:, 0]
