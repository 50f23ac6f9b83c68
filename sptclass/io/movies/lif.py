"""Leica LIF. Each image in the project, and each tile of a scan, is a field of view."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Lock

import numpy as np
from liffile import LifFile, LifImage

from sptclass.data import Pixels
from sptclass.errors import InputError
from sptclass.io.calibration import PIXEL_AXES, Reading, from_time_stamps
from sptclass.io.damage import cut_short
from sptclass.io.movies.stack import (
    Plane,
    Series,
    Stack,
    check_no_other_axes,
    fill_from_file,
    flat_index,
)


@contextmanager
def open_series(path: Path) -> Iterator[list[Series]]:
    with LifFile(path) as lif:
        images = [image for image in lif.images if isinstance(image, LifImage)]
        # Projects hold snapshots beside the movies; they are no failed movies.
        movies = [image for image in images if "T" in image.sizes] or images
        yield [
            Series(_name(image, tile), (path,), partial(_load, path, image, tile))
            for image in movies
            for tile in range(image.sizes.get("M", 1))
        ]


def _name(image: LifImage, tile: int) -> str:
    return f"{image.path} tile {tile + 1}" if "M" in image.sizes else image.path


def _check_layout(path: Path, image: LifImage) -> None:
    if [axis for axis in image.dims if axis != "S"][-2:] != ["Y", "X"]:
        problem = f"{image.name} is no series of XY images: its axes are {''.join(image.dims)}."
        raise InputError(path, problem, "Give an XY time series.")
    check_no_other_axes(path, {axis: n for axis, n in image.sizes.items() if axis != "M"})
    n_frames = image.sizes.get("T", 1)
    try:
        block = image.memory_block
    except (KeyError, IndexError):
        raise cut_short(path, 0, n_frames) from None
    if (n_bytes := path.stat().st_size - block.offset) < block.size:
        raise cut_short(path, n_bytes * n_frames // block.size, n_frames)
    if block.size > image.nbytes:
        problem = f"The rows of {image.name} are padded, which its library misreads."
        raise InputError(path, problem, "Export it as TIFF from LAS X or Fiji.")


def _load(path: Path, image: LifImage, tile: int) -> Stack:
    _check_layout(path, image)
    loops = {axis: n for axis, n in image.sizes.items() if axis not in "YXS"}
    plane_bytes, lock = image.nbytes // math.prod(loops.values()), Lock()
    stamps = np.empty(0, "datetime64[ms]") if image.timestamps is None else image.timestamps

    def indices(plane: Plane) -> dict[str, int]:
        at = {"T": plane.t, "Z": plane.z, "C": plane.c, "M": tile}
        return {axis: at[axis] for axis in loops}

    def rank(plane: Plane) -> int:
        return flat_index(indices(plane), loops)

    def read_plane(plane: Plane) -> Pixels:
        if "S" in image.sizes:  # the library knows the order of the colours
            with lock:
                return image.frame(out=None, **indices(plane))
        pixels = np.empty(image.shape[-2:], image.dtype)  # it would copy grey planes twice
        return fill_from_file(pixels, path, image.memory_block.offset + rank(plane) * plane_bytes)

    def has_plane(plane: Plane) -> bool:
        """After an early stop the rest is left out, or is left blank and has no time stamps."""
        if (rank(plane) + 1) * plane_bytes > image.memory_block.size:
            return False
        return not 0 < len(stamps) <= rank(plane) or bool(read_plane(plane).any())

    def readings(planes: Sequence[Plane]) -> list[Reading]:
        ranks = [rank(plane) for plane in planes]
        is_stamped = max(ranks) < len(stamps) <= math.prod(loops.values())
        seconds = (stamps[ranks] - stamps[0]) / np.timedelta64(1, "s") if is_stamped else []
        return [*from_time_stamps(seconds, "LIF time stamps"), *_header_readings(image)]

    sizes = Plane(*(loops.get(axis, 1) for axis in "TZC"))
    return Stack(sizes, (image.sizes["Y"], image.sizes["X"]), read_plane, readings, has_plane)


def _header_readings(image: LifImage) -> list[Reading]:
    def step(axis: str) -> float:
        return float(np.abs(np.diff(image.coords.get(axis, [0, 0])[:2]))[0])

    cameras = image.xml_element.iterfind(".//WideFieldChannelInfo[@ExposureTime]")
    exposures = {camera.get("ExposureTime") for camera in cameras}
    return [
        *(Reading(quantity, step(axis), "m", "LIF header") for axis, quantity in PIXEL_AXES),
        Reading("frame_interval_s", step("T"), "s", "LIF header"),
        Reading("exposure_s", exposures.pop() if len(exposures) == 1 else None, "s", "LIF header"),
    ]
