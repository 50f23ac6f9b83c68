"""Nikon ND2. Each stage position is a field of view."""

import io
import math
import re
import struct
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

from nd2 import ND2File

from sptclass.data import Pixels
from sptclass.io.calibration import PIXEL_AXES, Reading, from_time_stamps
from sptclass.io.damage import cut_short
from sptclass.io.movies.stack import Plane, Series, Stack, check_no_other_axes, flat_index

_CHUNK_MARK = b"\xda\xce\xbe\x0a"
_END_MARK = b"ND2 CHUNK MAP SIGNATURE 0000001!"


class _UnmappedFile(io.BufferedReader):
    """Keeps the library from mapping the file, which would grow in memory with each frame read."""

    def fileno(self) -> int:
        raise io.UnsupportedOperation


@contextmanager
def open_series(path: Path) -> Iterator[list[Series]]:
    with _UnmappedFile(io.FileIO(path)) as file:
        _check_whole(path, file)
        with ND2File(file) as nd2:
            points = [
                p
                for loop in nd2.experiment
                if loop.type == "XYPosLoop"
                for p in loop.parameters.points
            ]
            names = [point.name or "" for point in points]
            yield [
                Series(names[n] if n < len(names) else "", (path,), partial(_load, path, nd2, n))
                for n in range(nd2.sizes.get("P", 1))
            ]


def _check_whole(path: Path, file: io.BufferedReader) -> None:
    """The index, and with it the number of frames to expect, is at the very end."""
    size, is_chunked = path.stat().st_size, file.read(4) == _CHUNK_MARK
    file.seek(max(0, size - len(_END_MARK) - 8))
    if is_chunked and not file.read().startswith(_END_MARK):
        raise cut_short(
            path, sum(name.startswith(b"ImageDataSeq") for name in _chunks(file, size)), None
        )
    file.seek(0)


def _chunks(file: io.BufferedReader, size: int) -> Iterator[bytes]:
    """The names of the chunks that are complete. Padding may lie between them."""
    at = file.seek(0)
    while (skip := (block := file.read(16384)).find(_CHUNK_MARK, 0, len(block) - 32)) >= 0:
        name_size, data_size = struct.unpack_from("<IQ", block, skip + 4)
        at += skip + 16 + name_size + data_size
        if at > size:
            return
        yield block[skip + 16 : skip + 32]
        file.seek(at)


def _load(path: Path, nd2: ND2File, position: int) -> Stack:
    sizes, lock = dict(nd2.sizes), Lock()
    loops = {axis: n for axis, n in sizes.items() if axis not in "CYXS"}
    if list(loops) == ["U"]:  # frames outside any experiment
        loops = {"T": loops["U"]}
    check_no_other_axes(path, {axis: n for axis, n in loops.items() if axis != "P"})
    # The library gives zeros for a frame that is not there, and has no public way to ask.
    stored = getattr(nd2._rdr, "_frame_offsets", range(nd2.attributes.sequenceCount))
    n_channels = sizes.get("C", 1)

    def sequence_index(plane: Plane) -> int:
        return flat_index({"T": plane.t, "Z": plane.z, "P": position}, loops)

    def read_plane(plane: Plane) -> Pixels:
        with lock:
            pixels = nd2.read_frame(sequence_index(plane))
        return pixels[plane.c] if n_channels > 1 else pixels

    return Stack(
        sizes=Plane(loops.get("T", 1), loops.get("Z", 1), n_channels),
        frame_shape=(sizes.get("Y", 1), sizes.get("X", 1)),
        read_plane=read_plane,
        readings=lambda planes: _readings(nd2, list(map(sequence_index, planes)), planes[0].c),
        has_plane=lambda plane: sequence_index(plane) in stored,
        channel_names=[channel.channel.name for channel in _channels(nd2)],
    )


def _channels(nd2: ND2File) -> Sequence[Any]:
    return getattr(nd2.metadata, "channels", None) or ()


def _readings(nd2: ND2File, frames: list[int], channel: int) -> list[Reading]:
    source = "ND2 header"
    volumes = [one.volume for one in _channels(nd2)[:1] if one.volume.axesCalibrated[0]]
    periods = [loop.parameters.periodMs for loop in nd2.experiment if loop.type == "TimeLoop"]
    exposures = re.findall(r"Exposure: ([\d.,]+) (\S+)", nd2.text_info.get("capturing", ""))
    own_exposure = exposures[channel:][:1] if len(exposures) == len(_channels(nd2)) else []
    return [
        *(
            Reading(quantity, size, "um", source)
            for volume in volumes
            for (_, quantity), size in zip(PIXEL_AXES, volume.axesCalibration, strict=False)
        ),
        *from_time_stamps(_seconds(nd2, frames), "ND2 time stamps"),
        *(Reading("frame_interval_s", period, "ms", source) for period in periods),
        *(Reading("exposure_s", n.replace(",", "."), unit, source) for n, unit in own_exposure),
    ]


def _seconds(nd2: ND2File, frames: list[int]) -> list[float]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about a file without stamps, which is no fault
        times = {
            row["Index"]: row.get("Time [s]", math.nan) for row in nd2.events() if "Index" in row
        }
    return [times.get(frame, math.nan) for frame in frames]
