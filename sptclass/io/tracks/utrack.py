"""u-track's tracksFinal, in a MATLAB file. Its pixels and frames count from 1."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

from sptclass.data import Floats
from sptclass.errors import InputError
from sptclass.io.formats import read_head
from sptclass.io.tracks.points import Points
from sptclass.settings import InputSettings

VALUES_PER_FRAME = 8  # x, y, z, amplitude, and the uncertainty of each
START = 1


def read_points(path: Path, settings: InputSettings) -> Points:
    pieces = [piece for compound in _compound_tracks(path) for piece in _pieces(*compound)]
    track = np.repeat(np.arange(len(pieces)), [len(piece) for piece in pieces])
    frame, x, y, z = np.concatenate([np.empty((0, 4)), *pieces]).T
    return Points("u-track", track, frame, x, y, z, usual_unit="px", pixel_centre=1.0)


def _compound_tracks(path: Path) -> list[tuple[Floats, Floats]]:
    """Each track's coordinates, a row a segment, and its events."""
    if read_head(path).startswith(b"MATLAB 7.3"):
        remedy = "In MATLAB, run save('tracks.mat', 'tracksFinal', '-v7')."
        raise InputError(path, "It is in MATLAB's 7.3 format, which is not read.", remedy)
    with path.open("rb") as file:
        variables = loadmat(file)
    for value in (variables.get("tracksFinal"), *variables.values()):
        if _has_fields(value, {"tracksCoordAmpCG", "seqOfEvents"}):
            return [(one["tracksCoordAmpCG"], one["seqOfEvents"]) for one in value.ravel()]
    matrix = variables.get("tracksFinal", variables.get("trackedFeatureInfo"))
    if matrix is not None and matrix.dtype.kind == "f" and not matrix.shape[1] % VALUES_PER_FRAME:
        return [(row[None], np.array([[1, START, 1, np.nan]])) for row in matrix]
    names = ", ".join(name for name in variables if not name.startswith("__"))
    problem = f"It holds no u-track tracksFinal, only: {names or 'nothing'}."
    raise InputError(path, problem, "Give u-track's tracking result.")


def _has_fields(value: Any, names: set[str]) -> bool:
    return isinstance(value, np.ndarray) and names <= set(value.dtype.names or ())


def _pieces(coordinates: Floats, events: Floats) -> Iterator[Floats]:
    """Rows of frame, x, y, z. An event is frame, start or end, segment, and any partner.

    A partner runs on through a split or a merge, so it is cut at that frame.
    """
    events = events.astype(float)
    for segment, row in enumerate(coordinates, start=1):
        values = row.reshape(-1, VALUES_PER_FRAME)[:, :3]
        frames = events[:, 0].min() + np.arange(len(values))
        points = np.column_stack((frames, values))[np.isfinite(values[:, 0])]
        cuts = np.unique(events[events[:, 3] == segment, 0])
        yield from filter(len, np.split(points, points[:, 0].searchsorted(cuts)))
