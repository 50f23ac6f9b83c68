"""From all that a file says about its scales to one calibration, with every doubt named."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from sptclass.data import Calibration, Chosen, Floats, Ints
from sptclass.errors import InputError
from sptclass.io.limits import Source
from sptclass.io.units import NO_SCALE, SECONDS_PER_UNIT, UM_PER_UNIT, unit_symbol
from sptclass.settings import InputSettings, option_name

Quantity = Literal["pixel_size_um", "pixel_height_um", "frame_interval_s", "exposure_s"]

PIXEL_AXES: tuple[tuple[str, Quantity], ...] = (("X", "pixel_size_um"), ("Y", "pixel_height_um"))
AGREEMENT = 0.02  # values closer than this share are the same, but for rounding
USUAL_PIXEL_UM = (0.02, 0.5)


@dataclass(frozen=True)
class Reading:
    """One statement of a scale in a file. Readers list them with the most trusted first."""

    quantity: Quantity
    value: float | str | None
    unit: str
    source: str
    measured: bool = False  # from a clock, so that exactly 1 is no placeholder
    caveat: str = ""


@dataclass(frozen=True)
class _Scale:
    label: str
    unit: str
    factors: dict[str, float]
    possible: tuple[float, float]
    option: str


_PIXEL = _Scale("pixel size", "µm", UM_PER_UNIT, (0.002, 50), "--pixel-size")
_SCALES: dict[Quantity, _Scale] = {
    "pixel_size_um": _PIXEL,
    "pixel_height_um": _PIXEL,
    "frame_interval_s": _Scale(
        "frame interval", "s", SECONDS_PER_UNIT, (1e-6, 1e6), "--frame-interval"
    ),
    "exposure_s": _Scale("exposure", "s", SECONDS_PER_UNIT, (1e-6, 1e6), "--exposure"),
}


def settle(
    source: Source, readings: Iterable[Reading], settings: InputSettings
) -> tuple[Calibration, list[str]]:
    """The calibration to use, options first, and what the user must be told about it."""
    readings, warnings = list(readings), list[str]()
    chosen: dict[str, Chosen] = {}
    for quantity in ("pixel_size_um", "frame_interval_s", "exposure_s"):
        if (given := getattr(settings, quantity)) is not None:
            chosen[quantity] = Chosen(given, f"--{option_name(quantity)}")
        elif stored := _best(source, [r for r in readings if r.quantity == quantity], warnings):
            chosen[quantity] = stored
    warnings += _check_square(source, readings, settings)
    warnings += _check_usual(chosen.get("pixel_size_um"), settings)
    warnings += _fit_exposure(source, chosen, settings)
    values = {name: float(one.value) for name, one in chosen.items()}
    sources = {name: one.source for name, one in chosen.items()}
    return Calibration(**values, sources=sources), warnings


def usable_value(reading: Reading) -> float | None:
    """The value in µm or seconds, or None for a placeholder or an impossible value."""
    scale, number = _SCALES[reading.quantity], _number(reading)
    value = number * scale.factors.get(unit_symbol(reading.unit), math.nan)
    # Programs write 1, in their default unit, for "not calibrated". Nobody defaults to 1 ms.
    is_default = math.isclose(value, 1) and reading.quantity != "exposure_s"
    if (is_default and not reading.measured) or not scale.possible[0] <= value <= scale.possible[1]:
        return None
    return float(f"{value:.12g}")


def _number(reading: Reading) -> float:
    try:
        return float(reading.value or 0)
    except ValueError:
        return math.nan


def _best(source: Source, readings: list[Reading], warnings: list[str]) -> Chosen | None:
    usable = [(value, reading) for reading in readings if (value := usable_value(reading))]
    if not usable:
        stated = [r for r in readings if _number(r) > 0 and unit_symbol(r.unit) not in NO_SCALE]
        warnings += [_explain_unusable(source, reading) for reading in stated[:1]]
        return None
    (value, best), scale = usable[0], _SCALES[readings[0].quantity]
    warnings += [best.caveat] if best.caveat else []
    warnings += [
        f"The file gives two values for the {scale.label}: {value:.6g} {scale.unit} "
        f"({best.source}), which is used, and {other:.6g} {scale.unit} ({reading.source}). "
        f"Give {scale.option} to use another."
        for other, reading in usable[1:]
        if not math.isclose(other, value, rel_tol=AGREEMENT)
    ][:1]
    return Chosen(value, best.source)


def _explain_unusable(source: Source, reading: Reading) -> str:
    scale = _SCALES[reading.quantity]
    stated = f"The {scale.label} in the file, {_number(reading):g} {reading.unit}"
    remedy = f"Give the true value in {scale.unit} with {scale.option}."
    if unit_symbol(reading.unit) not in scale.factors:
        raise InputError(source, f"{stated}, is in the unknown unit {reading.unit!r}.", remedy)
    return f"{stated} ({reading.source}), looks like a placeholder and is not used. {remedy}"


def _check_square(source: Source, readings: list[Reading], settings: InputSettings) -> list[str]:
    width, height = (
        next((v for r in readings if r.quantity == quantity and (v := usable_value(r))), None)
        for quantity in ("pixel_size_um", "pixel_height_um")
    )
    if not width or not height or math.isclose(width, height, rel_tol=AGREEMENT / 2):
        return []
    problem = f"The pixels are not square: {width:.6g} µm wide and {height:.6g} µm high."
    if settings.pixel_size_um is None:
        remedy = "Resample the movie to square pixels or, if the file is wrong, give --pixel-size."
        raise InputError(source, problem, remedy)
    return [f"{problem} They are taken as square because --pixel-size is given."]


def _check_usual(pixel: Chosen | None, settings: InputSettings) -> list[str]:
    low, high = USUAL_PIXEL_UM
    if pixel is None or settings.pixel_size_um or low <= float(pixel.value) <= high:
        return []
    return [
        f"A pixel of {pixel.value:.6g} µm ({pixel.source}) is unusual for TIRF. If it is not the "
        "size at the sample (some files hold the camera's pixel pitch), give --pixel-size."
    ]


def _fit_exposure(source: Source, chosen: dict[str, Chosen], settings: InputSettings) -> list[str]:
    """Keep the exposure within the interval, as models of motion blur need."""
    if "exposure_s" not in chosen or "frame_interval_s" not in chosen:
        return []
    exposure, interval = chosen["exposure_s"], chosen["frame_interval_s"]
    if float(exposure.value) <= float(interval.value) * (1 + AGREEMENT):
        shorter = min(float(exposure.value), float(interval.value))
        chosen["exposure_s"] = Chosen(shorter, exposure.source)
        return []
    problem = (
        f"The exposure, {exposure.value:g} s ({exposure.source}), is longer than the frame "
        f"interval, {interval.value:g} s ({interval.source})."
    )
    if settings.exposure_s is not None:
        raise InputError(source, problem, "Give --exposure and --frame-interval in seconds.")
    del chosen["exposure_s"]
    return [f"{problem} It is not used; give --exposure."]


def from_time_stamps(
    seconds: ArrayLike, source: str, frames: ArrayLike | None = None
) -> list[Reading]:
    """The interval that the stamps of all (or the given) frames show, if their clock ran."""
    times = np.asarray(seconds, float)
    numbers = np.arange(times.size) if frames is None else np.asarray(frames)
    spans, counts = np.diff(times[np.isfinite(times)]), np.diff(numbers[np.isfinite(times)])
    if not spans.size or np.mean(spans <= 0) > 0.25:
        return []
    steps = spans / counts
    typical = np.median(steps)
    # A late stamp is made up for by an early one. A pause or a dropped frame is not.
    late, early = steps > 1.5 * typical, steps < 0.5 * typical
    paused = late if late.sum() > early.sum() else np.abs(steps) > 20 * typical
    caveat = (
        f"The frames are not evenly spaced in time: {paused.sum()} steps are longer than the "
        f"rest, up to {steps.max():.4g} s against {typical:.4g} s. All are analysed as equal, "
        "so cut the movie at any long pause."
    )
    interval = _robust_slope(counts[~paused], spans[~paused])
    return [Reading("frame_interval_s", interval, "s", source, True, caveat * bool(paused.any()))]


def _robust_slope(counts: Ints, spans: Floats) -> float:
    """Seconds a frame over halves of the movie: long, against rounding; many, against outliers."""
    frames, times = (np.concatenate(([0], np.cumsum(steps))) for steps in (counts, spans))
    lag = len(times) // 2
    return float(np.median((times[lag:] - times[:-lag]) / (frames[lag:] - frames[:-lag])))
