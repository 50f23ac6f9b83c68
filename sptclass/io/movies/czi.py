"""Zeiss CZI. Each scene is a field of view."""

import math
import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any, BinaryIO
from xml.etree.ElementTree import Element

import numpy as np
from defusedxml.ElementTree import fromstring
from pylibCZIrw.czi import CziReader, open_czi

from sptclass.data import Floats, Pixels
from sptclass.errors import InputError
from sptclass.io.calibration import PIXEL_AXES, Reading, from_time_stamps
from sptclass.io.damage import cut_short
from sptclass.io.movies.stack import Plane, Series, Stack, check_no_other_axes

Rectangle = tuple[int, int, int, int]  # x, y, width, height
Tiles = dict[Plane, list[Rectangle]]

_SEGMENT_HEADER = struct.Struct("<16sqq")  # kind, bytes allocated, bytes used
_IMAGE = "Metadata/Information/Image"


@contextmanager
def open_series(path: Path) -> Iterator[list[Series]]:
    stamps = _check_segments(path)
    with open_czi(str(path)) as czi:
        header = fromstring(czi.raw_metadata)
        scenes = header.iterfind(f"{_IMAGE}/Dimensions/S/Scenes/Scene")
        names = {scene.get("Index"): scene.get("Name", "") for scene in scenes}
        yield [
            Series(
                names.get(str(scene), ""),
                (path,),
                partial(_load, path, czi, header, stamps, scene, tiles),
            )
            for scene, tiles in sorted(_tiles_by_scene(czi).items(), key=lambda item: item[0] or 0)
        ]


def _segments(file: BinaryIO, size: int) -> Iterator[tuple[bytes, int, int]]:
    """Kind, start and end of each segment's content."""
    at = 0
    while at + _SEGMENT_HEADER.size <= size:
        file.seek(at)
        kind, allocated, used = _SEGMENT_HEADER.unpack(file.read(_SEGMENT_HEADER.size))
        if allocated <= 0:
            return
        at += _SEGMENT_HEADER.size
        yield kind.rstrip(b"\0"), at, at + (used or allocated)
        at += allocated


def _check_segments(path: Path) -> Floats:
    """Refuse a file that is cut short, and give its time stamps. The library does neither."""
    size, n_planes, header, stamps = path.stat().st_size, 0, Element("none"), np.empty(0)
    with path.open("rb") as file:
        file.seek(_SEGMENT_HEADER.size + 52)
        is_whole = max(struct.unpack("<qq", file.read(16))) < size  # directory and metadata
        for kind, start, end in _segments(file, size):
            if end > size:
                is_whole = False
            elif kind == b"ZISRAWSUBBLOCK":
                n_planes += 1
            elif kind == b"ZISRAWMETADATA":
                length = int.from_bytes(file.read(256)[:4], "little")
                header = fromstring(file.read(length)) if length else header
            elif kind == b"ZISRAWATTACH" and file.read(256)[64:].startswith(b"TimeStamps\0"):
                _, count = struct.unpack("<ii", file.read(8))
                stamps = np.frombuffer(file.read(min(8 * count, end - start)), "<f8")
    if not is_whole:
        per_frame = math.prod([int(header.findtext(f"{_IMAGE}/Size{axis}", "1")) for axis in "ZCS"])
        raise cut_short(path, n_planes // per_frame, int(header.findtext(f"{_IMAGE}/SizeT", "0")))
    return stamps


def _tiles_by_scene(czi: CziReader) -> dict[int | None, Tiles]:
    """What is really stored: the library paints a plane that is not there black."""
    scenes: dict[int | None, Tiles] = defaultdict(lambda: defaultdict(list))

    def note(_: int, block: Any) -> bool:
        at, area = block.coordinate.to_dict(), block.logicalRect
        plane = Plane(*(at.get(axis, 0) for axis in "TZC"))
        scenes[at.get("S")][plane].append((area.x, area.y, area.w, area.h))
        return True

    czi.enumerate_subblocks_subset(note, only_layer0=True)
    return scenes


def _load(
    path: Path, czi: CziReader, header: Element, stamps: Floats, scene: int | None, tiles: Tiles
) -> Stack:
    check_no_other_axes(path, {axis: b - a for axis, (a, b) in czi.total_bounding_box.items()})
    if (n_tiles := max(map(len, tiles.values()))) > 1:
        problem = f"It is a mosaic of {n_tiles} tiles, which were not taken at the same time."
        raise InputError(path, problem, "Export each tile as a movie of its own.")
    low, high, lock = np.min(list(tiles), axis=0), np.max(list(tiles), axis=0), Lock()
    low[0] = czi.total_bounding_box.get("T", (0, 1))[0]

    def stored(plane: Plane) -> Plane:
        return Plane(*(low + plane).tolist())

    def read_plane(plane: Plane) -> Pixels:
        at = stored(plane)
        with lock:
            pixels = czi.read(tiles[at][0], dict(zip("TZC", at, strict=True)), scene)
        return pixels[..., 0] if pixels.shape[-1] == 1 else pixels[..., 2::-1]  # from BGR

    *_, width, height = next(iter(tiles.values()))[0]
    channels = header.findall(f"{_IMAGE}/Dimensions/Channels/Channel")
    return Stack(
        sizes=Plane(*(high - low + 1).tolist()),
        frame_shape=(height, width),
        read_plane=read_plane,
        readings=partial(_readings, header, stamps),
        has_plane=lambda plane: stored(plane) in tiles,
        channel_names=[channel.get("Name", "") for channel in channels],
        planned_frames=int(header.findtext(f"{_IMAGE}/SizeT", "0")),
    )


def _readings(header: Element, stamps: Floats, planes: Sequence[Plane]) -> list[Reading]:
    def text(where: str) -> str | None:
        return header.findtext(f"{_IMAGE}/Dimensions/{where}")

    scaling, source = "Metadata/Scaling/Items/Distance", "CZI header"
    offsets = np.array((text("T/Positions/List/Offsets") or "").split(), float)
    n_times = planes[-1].t + 1
    exposure_ns = text(f"Channels/Channel[{planes[0].c + 1}]/ExposureTime")
    return [
        *(
            Reading(quantity, header.findtext(f"{scaling}[@Id='{axis}']/Value"), "m", source)
            for axis, quantity in PIXEL_AXES
        ),
        *from_time_stamps(offsets[:n_times], "CZI time offsets"),
        *from_time_stamps(stamps[:n_times], "CZI time stamps"),
        Reading("frame_interval_s", text("T/Positions/Interval/Increment"), "s", source),
        Reading("exposure_s", exposure_ns, "ns", source),
    ]
