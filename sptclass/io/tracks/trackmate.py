"""TrackMate's full XML: spots, the edges that join them, and which tracks the user kept."""

import os
from array import array
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from sptclass.data import UNLINKED, Bools, Floats, Ints
from sptclass.errors import InputError
from sptclass.io.calibration import PIXEL_AXES, Reading, usable_value
from sptclass.io.damage import some_of
from sptclass.io.trackmate_layout import FORMAT_VERSION, OWN_ELEMENT
from sptclass.io.tracks.branches import unbranched
from sptclass.io.tracks.points import Points, kept_ids
from sptclass.io.tracks.timing import interval_readings
from sptclass.io.units import UM_PER_UNIT, unit_symbol
from sptclass.settings import InputSettings

SOURCE = "TrackMate XML"
_SECTIONS = ("Model", "ImageData", "FilteredTracks", OWN_ELEMENT)


class TrackMateCollector:
    def __init__(self) -> None:
        self._sections: dict[str, dict[str, str]] = {}
        self._spots, self._edges = array("d"), array("q")
        self._track_ids: list[int] = []
        self._kept: set[int] = set()
        self.handlers: dict[str, Callable[[dict[str, str]], object]] = {
            **{tag: partial(self._sections.__setitem__, tag) for tag in _SECTIONS},
            "Spot": self._add_spot,
            "Edge": self._add_edge,
            "Track": lambda track: self._track_ids.append(int(float(track.get("TRACK_ID", -1)))),
            "TrackID": lambda track: self._kept.add(int(float(track.get("TRACK_ID", -1)))),
        }

    def _add_spot(self, spot: dict[str, str]) -> None:
        if "Model" in self._sections:
            needed = spot["ID"], spot["FRAME"], spot["POSITION_X"], spot["POSITION_Y"]
            get = spot.get
            others = get("POSITION_Z", 0), get("POSITION_T", "nan"), get("QUALITY", "nan")
            self._spots.extend(map(float, (*needed, *others, get("VISIBILITY", 1))))

    def _add_edge(self, edge: dict[str, str]) -> None:
        if "Model" in self._sections:
            ends = int(float(edge["SPOT_SOURCE_ID"])), int(float(edge["SPOT_TARGET_ID"]))
            self._edges.extend((*ends, len(self._track_ids) - 1))

    def points(self, path: Path, settings: InputSettings) -> Points:
        if "Model" not in self._sections:
            problem = "It has no Model element, so it is from a TrackMate older than version 2."
            raise InputError(path, problem, "Track the movie again, or give sptclass the movie.")
        ids, frame, x, y, z, time, quality, visible = np.frombuffer(self._spots).reshape(-1, 8).T
        track, warnings = self._link(path, ids, frame)
        shown = (track != UNLINKED) | (visible != 0)  # the rest were filtered out before linking
        model, image = self._sections["Model"], self._sections.get("ImageData", {})
        origin = ids.astype(np.int64), _movie_path(path, image)
        points = Points(SOURCE, track, frame, x, y, z, quality, *origin, warnings=warnings)
        points = points.only(shown)
        if own := self._sections.get(OWN_ELEMENT):
            return _as_we_wrote(path, replace(points, spot_id=None), own)
        time_unit = model.get("timeunits", "")
        readings = [
            *interval_readings(frame, time, time_unit, SOURCE),
            Reading("frame_interval_s", image.get("timeinterval"), time_unit, "its ImageData"),
        ]
        points = replace(points, stated_unit=model.get("spatialunits", ""), readings=readings)
        return _with_pixel_size(points, image, settings)

    def _link(self, path: Path, spot_ids: Floats, frame: Floats) -> tuple[Ints, list[str]]:
        """Each spot's track, once those that the user filtered out are gone."""
        edges = np.frombuffer(self._edges, np.int64).reshape(-1, 3)
        is_kept = np.isin(self._track_ids, list(self._kept)) | (
            "FilteredTracks" not in self._sections
        )
        if len(is_kept) and not is_kept.any():
            problem = f"TrackMate's filters hide all of its {len(is_kept)} tracks."
            raise InputError(path, problem, "Loosen the track filters there, and save it again.")
        edges = edges[is_kept[edges[:, 2]]]
        links, is_known = _spot_indices(path, spot_ids, edges[:, :2])
        track = np.full(len(spot_ids), UNLINKED)
        track[links[is_known]] = kept_ids(self._track_ids)[edges[is_known, 2:]]
        track, warnings = unbranched(track, frame, links[is_known])
        if not is_kept.all():
            warnings.append(
                f"{np.sum(~is_kept)} tracks that TrackMate's filters hide are left out."
            )
        if dangling := [f"{a} to {b}" for a, b, _ in edges[~is_known].tolist()]:
            warnings.append(
                f"Edges to spots that the file lacks are left out: {some_of(dangling)}."
            )
        return track, warnings


def _movie_path(path: Path, image: dict[str, str]) -> Path | None:
    """Where TrackMate would find the movie: in the folder named, else beside its own file."""
    folders = (image.get("folder", ""), "")
    places = (path.absolute().parent / folder / image.get("filename", "") for folder in folders)
    return next(filter(os.path.isfile, places), None)


def _spot_indices(path: Path, spot_ids: Floats, ends: Ints) -> tuple[Ints, Bools]:
    """The rows of the spots at each edge's ends, and whether both exist."""
    import pandas as pd

    index = pd.Index(spot_ids.astype(np.int64))
    if index.has_duplicates:
        problem = f"Several spots have the ID {index[index.duplicated()][0]}."
        raise InputError(path, problem, "Export it again from the tracker.")
    rows = index.get_indexer(pd.Index(ends.ravel())).reshape(-1, 2)
    return rows, rows.min(axis=1) >= 0


def _in_pixels(points: Points, width: float, height: float) -> Points:
    return replace(points, x=points.x / width, y=points.y / height, stated_unit="px")


def _with_pixel_size(points: Points, image: dict[str, str], settings: InputSettings) -> Points:
    """Positions come multiplied by the image's pixel size. Undo that where it is not to be used."""
    width, height = (float(image.get(key) or "nan") for key in ("pixelwidth", "pixelheight"))
    if not width > 0:
        return points
    height, unit = height if height > 0 else width, unit_symbol(points.stated_unit)
    if unit == "px":
        return _in_pixels(points, width, height)
    stated = [
        Reading(quantity, size, points.stated_unit, SOURCE)
        for (_, quantity), size in zip(PIXEL_AXES, (width, height), strict=True)
    ]
    is_placeholder = unit in UM_PER_UNIT and usable_value(stated[0]) is None
    if is_placeholder or (unit in UM_PER_UNIT and settings.pixel_size_um):
        return replace(_in_pixels(points, width, height), readings=points.readings + stated)
    # Physical positions are right whatever the pixels' shape.
    return replace(points, readings=points.readings + stated[: unit in UM_PER_UNIT])


def _as_we_wrote(path: Path, points: Points, own: dict[str, str]) -> Points:
    if int(own["format_version"]) > FORMAT_VERSION:
        raise InputError(path, "A newer sptclass wrote it.", "Upgrade sptclass.")
    source, scale = "sptclass's trackmate.xml", float(own["scale"])
    readings = [
        Reading("pixel_size_um", own.get("pixel_size_um"), "um", source, measured=True),
        Reading("frame_interval_s", own.get("frame_interval_s"), "s", source, measured=True),
        Reading("exposure_s", own.get("exposure_s"), "s", source),
    ]
    return replace(
        points, x=points.x / scale, y=points.y / scale, stated_unit=own["unit"], readings=readings
    )
