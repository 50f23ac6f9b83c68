"""The calibration that ImageJ, MetaMorph and plain TIFF tags hold."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tifffile import TiffFile

from sptclass.io.calibration import PIXEL_AXES, Reading, from_time_stamps
from sptclass.io.units import UM_PER_UNIT, unit_symbol

_TAG_UNITS = {2: "inch", 3: "cm", 4: "mm", 5: "um"}
_EXPOSURES = ((r"Exposure time \(text\)(?: #\d+)?", "s"), ("Exposure-ms", "ms"))
_COARSEST_TAG_PIXEL_UM = 5  # anything coarser is a screen's or a printer's resolution


def tiff_readings(tiff: TiffFile, page_indices: Sequence[int]) -> list[Reading]:
    """What a file says of its scales, given the page of each frame."""
    if tiff.is_stk:
        return _stk_readings(tiff.stk_metadata or {}, page_indices)
    if tiff.is_metaseries:
        return _metaseries_readings((tiff.metaseries_metadata or {}).get("PlaneInfo", {}))
    header = tiff.imagej_metadata or {}
    return [*resolution_readings(tiff), *_imagej_time_readings(header, len(page_indices))]


def resolution_readings(tiff: TiffFile) -> list[Reading]:
    """The pixel size in the resolution tags, whose unit ImageJ keeps in its own header."""
    tags, header = tiff.pages.first.tags, tiff.imagej_metadata or {}
    tag_unit = _TAG_UNITS.get(tags.valueof("ResolutionUnit", 0), "")
    readings = []
    for axis, quantity in PIXEL_AXES:
        pixels, length = tags.valueof(f"{axis}Resolution", (0, 0))[:2]
        size = length / pixels if pixels else 0
        unit = str(header.get(f"{axis.lower()}unit", header.get("unit", "")))
        # Where the two disagree, as in Micro-Manager's files, the tag's own unit is the true one.
        if unit and unit_symbol(unit) != "inch" and tag_unit in ("", "inch", unit_symbol(unit)):
            readings.append(Reading(quantity, size, unit, "ImageJ header"))
        elif tag_unit and size * UM_PER_UNIT[tag_unit] < _coarsest_um(unit, tag_unit):
            readings.append(Reading(quantity, size, tag_unit, "TIFF resolution tag"))
    return readings


def _coarsest_um(imagej_unit: str, tag_unit: str) -> float:
    is_deliberate = imagej_unit and tag_unit != "inch"
    return np.inf if is_deliberate else _COARSEST_TAG_PIXEL_UM


def _imagej_time_readings(header: dict[str, Any], n_frames: int) -> list[Reading]:
    """ImageJ's interval, and what Bio-Formats left in the Info text of a converted movie."""
    info, unit = str(header.get("Info", "")), str(header.get("tunit", "s"))
    nominal = Reading("frame_interval_s", header.get("finterval"), unit, "ImageJ header")
    stamps = _info_stamps(info, header.get("Labels"), n_frames)
    return [*stamps, nominal, *_info_exposures(info)]


def _info_exposures(info: str) -> list[Reading]:
    """An exposure counts only if all channels of the original movie shared it."""
    stated = [({*re.findall(rf"(?m)^ *{key} = (\S+) *$", info)}, unit) for key, unit in _EXPOSURES]
    return [
        Reading("exposure_s", values.pop(), unit, "ImageJ Info text")
        for values, unit in stated
        if len(values) == 1
    ]


def _info_stamps(info: str, labels: object, n_frames: int) -> list[Reading]:
    """Info describes the original movie, so we must know which of its frames remain."""
    pairs = re.findall(r"^timestamp #(\d+) = ([-+.\deE]+)$", info, re.MULTILINE)
    stamps = {int(number): float(seconds) for number, seconds in pairs}
    places = (
        [re.search(r"\b[tz]:(\d+)/(\d+)", label) for label in labels]
        if isinstance(labels, list)
        else []
    )
    numbers = [int(place[1]) for place in places if place and int(place[2]) == len(stamps)]
    if len(numbers) != n_frames:
        numbers = sorted(stamps) if len(stamps) == n_frames else []
    seconds = [stamps.get(number, np.nan) for number in numbers]
    return from_time_stamps(seconds, "time stamps in the ImageJ Info text")


def _stk_readings(stk: dict[str, Any], page_indices: Sequence[int]) -> list[Reading]:
    unit = stk.get("CalibrationUnits", "") if stk.get("SpatialCalibration") else ""
    stamps = np.asarray(stk.get("DatetimeCreated", []), "datetime64[ms]")
    seconds = (
        (stamps[list(page_indices)] - stamps[0]) / np.timedelta64(1, "s") if stamps.size else []
    )
    return [
        *(
            Reading(name, stk.get(f"{axis}Calibration"), unit, "STK header")
            for axis, name in PIXEL_AXES
        ),
        *from_time_stamps(seconds, "STK time stamps"),
        *_metamorph_exposure(str(stk.get("PlaneDescriptions", [""])[:1])),
    ]


def _metaseries_readings(plane: dict[str, Any]) -> list[Reading]:
    is_calibrated = plane.get("spatial-calibration-state")
    unit = plane.get("spatial-calibration-units", "") if is_calibrated else ""
    return [
        Reading(name, plane.get(f"spatial-calibration-{axis.lower()}"), unit, "MetaMorph header")
        for axis, name in PIXEL_AXES
    ]


def _metamorph_exposure(description: str) -> list[Reading]:
    stated = re.findall(r"Exposure: ([\d.]+) (ms|s)", description)
    return [Reading("exposure_s", value, unit, "STK header") for value, unit in stated[:1]]


def pixel_in_imagej(path: Path) -> tuple[str, float]:
    """The unit and the pixel width that ImageJ shows for a TIFF, whether or not they are true."""
    with TiffFile(path) as tiff:
        tags, header = tiff.pages.first.tags, tiff.imagej_metadata
        pixels, length = tags.valueof("XResolution", (0, 0))[:2]
        tag_unit = _TAG_UNITS.get(tags.valueof("ResolutionUnit", 0), "")
    width = length / pixels if pixels else 0
    unit = str(header.get("unit", "")) if header else tag_unit
    if not width or (tag_unit == "inch" and width == 1 / 72):
        return "pixel", 1.0
    is_tiny_cm = unit == "cm" and width <= (1e-4 if header else 1e-3)
    if is_tiny_cm or (tag_unit, unit) == ("cm", "um"):
        return "micron", width * UM_PER_UNIT["cm"]
    return "micron" if unit_symbol(unit) == "um" else unit or "pixel", width
