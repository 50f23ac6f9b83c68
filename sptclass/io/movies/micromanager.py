"""Micro-Manager's stacks. Each file has an index of its planes; a position may span files."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
from tifffile import TiffFile

from sptclass.io.calibration import Reading, from_time_stamps
from sptclass.io.damage import cut_short, parts_missing, reading
from sptclass.io.movies.stack import Plane, Series, Stack
from sptclass.io.movies.tiff_pages import TiffPages
from sptclass.io.names import natural_order

Places = dict[Plane, tuple[Path, int]]  # the file and the page
Record = dict[str, Any]

SET_MARK = "_MMStack"
STAMPS_READ = 50  # each sits in a long JSON text, so only some are read
_ACQUISITION_KEYS = ("UUID", "StartTime", "Time", "Prefix")
_PLANE_KEYS = ("ChannelIndex", "SliceIndex", "FrameIndex", "PositionIndex")


def micromanager_series(path: Path, tiff: TiffFile) -> list[Series]:
    summary = _summary(tiff)
    if "Frames" not in summary:
        return []
    positions: dict[int, Places] = defaultdict(dict)
    for file, index in _indexed_parts(path, tiff).items():
        for page, (c, z, t, position) in enumerate(index):
            positions[position][Plane(t, z, c)] = (file, page)
    absent = _absent_parts(path, tiff)
    return [
        Series(
            _position_name(summary, position),
            tuple(dict.fromkeys(file for file, _ in places.values())),
            partial(_load, summary, places, len(positions), absent),
        )
        for position, places in sorted(positions.items())
    ]


def _summary(tiff: TiffFile) -> Record:
    return (tiff.micromanager_metadata or {}).get("Summary", {})


def _indexed_parts(path: Path, tiff: TiffFile) -> dict[Path, list[list[int]]]:
    """The index of every file of this acquisition."""
    prefix, mark, _ = path.name.partition(SET_MARK)
    summary, parts = _summary(tiff), {path: _index(tiff)}
    for file in path.parent.iterdir() if mark else ():
        if file != path and re.fullmatch(re.escape(prefix + mark) + r".*\.ome\.tif", file.name):
            with reading(file), TiffFile(file) as other:
                if all(_summary(other).get(key) == summary.get(key) for key in _ACQUISITION_KEYS):
                    parts[file] = _index(other)
    return dict(sorted(parts.items(), key=lambda part: natural_order(part[0].name)))


def _index(tiff: TiffFile) -> list[list[int]]:
    """Channel, slice, frame and position, by page."""
    index = (tiff.micromanager_metadata or {}).get("IndexMap")
    if index is not None and len(index):
        return index[index[:, 4].argsort(), :4].tolist()
    records = (_record(tiff, page) for page in range(len(tiff.pages)))  # the index comes last
    return [[int(one[key]) for key in _PLANE_KEYS] for one in takewhile(bool, records)]


def _record(tiff: TiffFile, page: int) -> Record:
    return tiff.pages.get(page).aspage().tags.valueof("MicroManagerMetadata") or {}


def _absent_parts(path: Path, tiff: TiffFile) -> list[str]:
    """The files that the OME header lists and the folder lacks, unless this one was renamed."""
    listed = set(re.findall(r'FileName="([^"/\\]+)"', tiff.ome_metadata or ""))
    absent = sorted(name for name in listed if not (path.parent / name).is_file())
    return absent if path.name in listed else []


def _position_name(summary: Record, position: int) -> str:
    stages = summary.get("StagePositions") or summary.get("InitialPositionList") or []
    stage = stages[position] if position < len(stages) else {}
    return str(stage.get("label") or stage.get("Label") or f"Pos{position}")


def _load(summary: Record, places: Places, n_positions: int, absent: list[str]) -> Stack:
    files = list(dict.fromkeys(file for file, _ in places.values()))
    stem = re.sub(r"(_\d+)?\.ome\.tif$", "", files[0].name)
    if own := [
        name for name in absent if re.fullmatch(re.escape(stem) + r"(_\d+)?\.ome\.tif", name)
    ]:
        raise parts_missing(files[0], own)
    pages = {file: TiffPages.of_file(file) for file in files}
    sizes = Plane(*(np.max(list(places), axis=0) + 1).tolist())
    for file, part in pages.items():
        own_pages = {plane: page for plane, (home, page) in places.items() if home == file}
        lost = [plane.t for plane, page in own_pages.items() if page >= len(part)]
        if lost or not part.is_whole:
            raise cut_short(file, min(lost, default=sizes.t), int(summary["Frames"]))
    planned = int(summary.get("Positions", 1))
    note = f"Only {n_positions} of the {planned} planned positions were found."
    return Stack(
        sizes=sizes,
        frame_shape=pages[files[0]].frame_shape,
        read_plane=lambda plane: pages[places[plane][0]].read(places[plane][1]),
        readings=partial(_readings, summary, places),
        has_plane=places.__contains__,
        channel_names=summary.get("ChNames", ()),
        planned_frames=int(summary["Frames"]),
        warnings=[note] if n_positions < planned else [],
    )


def _readings(summary: Record, places: Places, planes: Sequence[Plane]) -> list[Reading]:
    frames = np.unique(np.linspace(0, len(planes) - 1, STAMPS_READ).astype(int))
    records = _records([places[planes[frame]] for frame in frames])
    seconds = [float(record.get("ElapsedTime-ms", "nan")) / 1000 for record in records]
    first, source = {**summary, **records[0]}, "Micro-Manager header"
    # The interval asked for is only a least value: at 0 the camera runs as fast as it can.
    asked_ms = float(first.get("Interval_ms") or first.get("WaitInterval") or 0)
    exposure_ms = float(first.get("Exposure-ms") or 0)
    return [
        Reading(
            "pixel_size_um", first.get("PixelSizeUm") or first.get("PixelSize_um"), "um", source
        ),
        *from_time_stamps(seconds, "Micro-Manager time stamps", frames),
        Reading("frame_interval_s", asked_ms if asked_ms >= exposure_ms else 0, "ms", source),
        Reading("exposure_s", exposure_ms, "ms", source),
    ]


def _records(places: list[tuple[Path, int]]) -> list[Record]:
    records: dict[tuple[Path, int], Record] = {}
    for file in {file for file, _ in places}:
        with TiffFile(file) as tiff:
            records |= {place: _record(tiff, place[1]) for place in places if place[0] == file}
    return [records[place] for place in places]
