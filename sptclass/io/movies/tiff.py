"""TIFF stacks: plain, ImageJ and MetaMorph here; OME and Micro-Manager by their own readers."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from tifffile import TiffFile

from sptclass.errors import InputError
from sptclass.io.calibration import Reading
from sptclass.io.movies.micromanager import micromanager_series
from sptclass.io.movies.ome import ome_series
from sptclass.io.movies.stack import Plane, Series, Stack, flat_index
from sptclass.io.movies.tiff_pages import TiffPages
from sptclass.io.movies.tiff_scales import tiff_readings

Sizes = dict[str, int]  # by axis letter, the slowest first; R is the position


@contextmanager
def open_series(path: Path) -> Iterator[list[Series]]:
    with TiffFile(path) as tiff:
        if not tiff.pages:
            raise EOFError("its list of images is missing")
        yield _described_series(path, tiff) or _own_series(path, tiff)


def _described_series(path: Path, tiff: TiffFile) -> list[Series]:
    """The series of a file whose metadata places each plane, perhaps in other files."""
    if tiff.is_micromanager and (series := micromanager_series(path, tiff)):
        return series
    return ome_series(path, tiff) if tiff.is_ome else []


def _own_series(path: Path, tiff: TiffFile) -> list[Series]:
    series = []
    for name, sizes, first, stop in _page_runs(tiff):
        for position in range(sizes.get("R", 1)):
            label = f"{name} position {position + 1}".strip() if "R" in sizes else name
            load = partial(_load, tiff, sizes, position, first, stop)
            series.append(Series(label, (path,), load))
    return series


def _page_runs(tiff: TiffFile) -> list[tuple[str, Sizes, int, int]]:
    """Name, sizes, first page and end of each series. Only tifffile writes more than one."""
    sizes = _declared_sizes(tiff)
    n_planes = math.prod(sizes.values())
    if not (tiff.is_shaped and 1 < n_planes < len(tiff.pages) and len(tiff.series) > 1):
        return [("", sizes, 0, 0)]
    runs = []
    for series in tiff.series:
        first, n_axes = series.keyframe.index, series.ndim - series.keyframe.ndim
        sizes = _named_sizes(Path(tiff.filehandle.path), series.axes, series.shape[:n_axes])
        runs.append((series.name, sizes, first, first + len(series)))
    return runs


def _declared_sizes(tiff: TiffFile) -> Sizes:
    page, path = tiff.pages.first, Path(tiff.filehandle.path)
    if tiff.is_stk:  # first, as MetaMorph keeps the stale header of a stack that ImageJ made
        stk = tiff.stk_metadata or {}
        return {"Z" if np.all(stk["ZDistance"]) else "T": stk["NumberPlanes"]}
    if tiff.is_lsm or tiff.is_fluoview or tiff.is_ndtiff:  # axes in headers that tifffile knows
        series = tiff.series[0]
        return _named_sizes(path, series.axes, series.shape[: series.ndim - page.ndim])
    if header := tiff.imagej_metadata:
        return _imagej_sizes(path, header, page.samplesperpixel)
    if text := page.shaped_description:  # by tifffile; its early versions wrote no JSON
        header = json.loads(text) if text.startswith("{") else {}
        shape = header.get("shape") or [int(n) for n in re.findall(r"\d+", text)]
        n_axes = next((n for n in range(len(shape)) if math.prod(shape[n:]) == page.size), 0)
        return _named_sizes(path, header.get("axes", "Q" * n_axes), shape[:n_axes])
    return {}


def _imagej_sizes(path: Path, header: dict[str, object], n_samples: int) -> Sizes:
    keys = {"T": "frames", "Z": "slices", "C": "channels"}
    counts = {axis: int(str(header.get(key, 1))) for axis, key in keys.items()}
    n_images = int(str(header.get("images", 1)))
    if counts["C"] == n_samples and n_images != math.prod(counts.values()):
        counts["C"] = 1  # Bio-Formats counts the colours of a page as channels
    order = str(header.get("order", "")).upper()[::-1]
    axes = order if sorted(order) == sorted(keys) else "TZC"
    return _named_sizes(path, axes, [counts[axis] for axis in axes]) or {"T": n_images}


def _named_sizes(path: Path, axes: str, shape: Sequence[int]) -> Sizes:
    long = [(axis, n) for axis, n in zip(axes.upper(), shape, strict=False) if n > 1]
    letters = {"Z": "Z", "C": "C", "R": "R", "P": "R", "M": "R"}
    sizes = {letters.get(axis, "T"): n for axis, n in long}
    if len(sizes) < len(long):
        problem = f"It does not say which of its axes, of sizes {tuple(shape)}, is time."
        raise InputError(path, problem, "Save it as an ImageJ hyperstack or as OME-TIFF.")
    return sizes


def _load(tiff: TiffFile, sizes: Sizes, position: int, first: int, stop: int) -> Stack:
    declared = math.prod(sizes.values())
    pages = TiffPages(tiff, declared, first, stop)
    n_frames = sizes.get("T") or sizes.get("Z", 1)
    pages.check_whole(n_frames, declared // n_frames)
    if len(pages) > declared:
        sizes = _extended(pages, sizes)

    def page_index(plane: Plane) -> int:
        return flat_index({"T": plane.t, "Z": plane.z, "C": plane.c, "R": position}, sizes)

    def readings(planes: Sequence[Plane]) -> list[Reading]:
        return tiff_readings(tiff, [page_index(plane) for plane in planes])

    return Stack(
        sizes=Plane(*(sizes.get(axis, 1) for axis in "TZC")),
        frame_shape=pages.frame_shape,
        read_plane=lambda plane: pages.read(page_index(plane)),
        readings=readings,
        has_plane=lambda plane: page_index(plane) < len(pages),
    )


def _extended(pages: TiffPages, sizes: Sizes) -> Sizes:
    """The sizes of a file with more pages than its header says: it went on in time."""
    long = {axis: n for axis, n in sizes.items() if n > 1}
    if list(long) == ["Z"]:
        return {"Z": len(pages)}
    if "T" in list(long)[1:]:
        problem = f"It has {len(pages)} pages, but its header describes fewer."
        raise InputError(pages.path, problem, "Open it in Fiji, check its axes, and save it again.")
    long.pop("T", None)
    return {"T": math.ceil(len(pages) / math.prod(long.values())), **long}
