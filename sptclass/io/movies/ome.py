"""OME-TIFF, in one file or many. The XML says which page of which file holds each plane."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from xml.etree.ElementTree import Element

import numpy as np
from defusedxml.ElementTree import fromstring
from tifffile import TiffFile

from sptclass.errors import InputError
from sptclass.io.calibration import PIXEL_AXES, Reading, from_time_stamps
from sptclass.io.damage import cut_short, parts_missing
from sptclass.io.limits import check_plane_count, check_xml_size
from sptclass.io.movies.stack import Plane, Series, Stack
from sptclass.io.movies.tiff_pages import TiffPages
from sptclass.io.movies.tiff_scales import resolution_readings
from sptclass.io.units import SECONDS_PER_UNIT, unit_symbol


@dataclass(frozen=True)
class _Run:
    """Consecutive pages that hold consecutive planes."""

    file: Path
    first_page: int
    first_plane: Plane
    count: int | None  # None is to the end of the file


def ome_series(path: Path, tiff: TiffFile) -> list[Series]:
    own = fromstring(tiff.ome_metadata)
    root = _full_metadata(path, own)
    blocks = root.findall(".//{*}TiffData/{*}UUID")
    is_alone = len({block.get("FileName") for block in blocks}) <= 1 and root is own

    def file_of(block: Element) -> Path:
        uuid = block.find("{*}UUID")
        if is_alone or uuid is None or uuid.text == own.get("UUID"):  # under whatever name
            return path
        return _beside(path, uuid.get("FileName", ""))

    series = []
    for image in root.findall("{*}Image"):
        pixels = image.findall("{*}Pixels")[0]
        runs = [_run(block, file_of(block)) for block in pixels.findall("{*}TiffData")]
        if runs:
            files = tuple(dict.fromkeys(run.file for run in runs))
            load = partial(_load, path, pixels, runs, resolution_readings(tiff))
            series.append(Series(image.get("Name", ""), tuple(filter(Path.is_file, files)), load))
    return series


def _beside(path: Path, name: str) -> Path:
    return path.parent / PureWindowsPath(name).name


def _full_metadata(path: Path, own: Element) -> Element:
    """The set's XML, which a part may leave to another part or to a companion file."""
    pointer = own.find("{*}BinaryOnly")
    if pointer is None:
        return own
    holder = _beside(path, pointer.get("MetadataFile", ""))
    if not holder.is_file():
        raise parts_missing(path, [holder.name])
    if holder.suffix.lower() in (".ome", ".xml"):
        check_xml_size(holder)
        return fromstring(holder.read_bytes())
    with TiffFile(holder) as tiff:
        return fromstring(tiff.ome_metadata)


def _run(block: Element, file: Path) -> _Run:
    count = block.get("PlaneCount") or block.get("NumPlanes") or ("IFD" in block.attrib and "1")
    first_plane = Plane(*(int(block.get(f"First{axis}", 0)) for axis in "TZC"))
    return _Run(file, int(block.get("IFD", 0)), first_plane, int(count) if count else None)


def _sizes(pixels: Element) -> Plane:
    n_times, n_slices, n_values = (int(pixels.get(f"Size{axis}", 1)) for axis in "TZC")
    channels = pixels.findall("{*}Channel")
    n_colours = int(channels[0].get("SamplesPerPixel", 1)) if channels else 1
    return Plane(n_times, n_slices, max(1, n_values // n_colours))


def _load(path: Path, pixels: Element, runs: list[_Run], tag_readings: list[Reading]) -> Stack:
    sizes = _sizes(pixels)
    check_plane_count(path, math.prod(sizes))
    files = list(dict.fromkeys(run.file for run in runs))
    if missing := [file.name for file in files if not file.is_file()]:
        raise parts_missing(path, missing)
    pages = _locate_pages(files, runs)
    places = _place_planes(path, pixels, runs, pages)
    for file, part in pages.items():
        if not part.is_whole:
            n_frames = sizes.t if sizes.t > 1 else sizes.z
            raise cut_short(file, len(places) * n_frames // math.prod(sizes), n_frames)
    return Stack(
        sizes=sizes,
        frame_shape=pages[files[0]].frame_shape,
        read_plane=lambda plane: places[plane][0].read(places[plane][1]),
        readings=lambda planes: [*_readings(pixels, planes), *tag_readings],
        has_plane=places.__contains__,
        channel_names=[channel.get("Name", "") for channel in pixels.findall("{*}Channel")],
    )


def _locate_pages(files: list[Path], runs: list[_Run]) -> dict[Path, TiffPages]:
    """Only the series' own stretch of each file, as other series may have other sizes."""
    spans: dict[Path, list[float]] = {file: [] for file in files}
    for run in runs:
        spans[run.file] += [run.first_page, run.first_page + (run.count or math.inf)]
    return {
        file: TiffPages.of_file(file, int(min(ends)), 0 if math.inf in ends else int(max(ends)))
        for file, ends in spans.items()
    }


def _place_planes(
    path: Path, pixels: Element, runs: list[_Run], pages: dict[Path, TiffPages]
) -> dict[Plane, tuple[TiffPages, int]]:
    sizes = _sizes(pixels)
    slowest_first = ["TZC".index(axis) for axis in pixels.get("DimensionOrder", "XYCZT")[:1:-1]]
    ordered = np.indices(sizes).transpose(*(1 + n for n in slowest_first), 0).reshape(-1, 3)
    planes = [Plane(*at) for at in ordered.tolist()]
    ranks = {plane: rank for rank, plane in enumerate(planes)}
    places: dict[Plane, tuple[TiffPages, int]] = {}
    for run in runs:
        if run.first_plane not in ranks:
            problem = "Its OME header places planes outside the sizes that it states."
            raise InputError(path, problem, "Open it in Fiji, check its axes, and save it as TIFF.")
        part, rank = pages[run.file], ranks[run.first_plane]
        start = run.first_page - part.first
        count = min(run.count or len(part), len(part) - start, len(planes) - rank)
        places |= {planes[rank + n]: (part, start + n) for n in range(count)}
    return places


def _readings(pixels: Element, planes: Sequence[Plane]) -> list[Reading]:
    def stated(element: Element, name: str, default_unit: str) -> tuple[str | None, str]:
        return element.get(name), element.get(f"{name}Unit", default_unit)

    def seconds(record: Element) -> float:
        value, unit = stated(record, "DeltaT", "s")
        return float(value or "nan") * SECONDS_PER_UNIT.get(unit_symbol(unit), math.nan)

    by_plane = {
        Plane(*(int(record.get(f"The{axis}", 0)) for axis in "TZC")): record
        for record in pixels.findall("{*}Plane")
    }
    records = [by_plane.get(plane, Element("Plane")) for plane in planes]
    return [
        *(
            Reading(quantity, *stated(pixels, f"PhysicalSize{axis}", "µm"), "OME header")
            for axis, quantity in PIXEL_AXES
        ),
        *from_time_stamps([seconds(record) for record in records], "OME time stamps"),
        Reading("frame_interval_s", *stated(pixels, "TimeIncrement", "s"), "OME header"),
        Reading("exposure_s", *stated(records[0], "ExposureTime", "s"), "OME header"),
    ]
