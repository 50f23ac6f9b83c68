"""From the planes of any format to a movie: choosing the channel, the slice and the time axis."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sptclass.data import Movie, Pixels
from sptclass.errors import InputError
from sptclass.io.calibration import Reading, settle
from sptclass.io.damage import reading, some_of
from sptclass.io.limits import check_frame_size, check_plane_count
from sptclass.settings import InputSettings

COLOURS = ("red", "green", "blue")


class Plane(NamedTuple):
    """Where a plane is in its stack, or how many there are along each axis."""

    t: int
    z: int
    c: int


@dataclass(frozen=True)
class Stack:
    """One field of view as its file holds it."""

    sizes: Plane
    frame_shape: tuple[int, int]
    read_plane: Callable[[Plane], Pixels]  # thread-safe; (height, width), or with colours last
    readings: Callable[[Sequence[Plane]], list[Reading]]  # given the planes of the movie
    has_plane: Callable[[Plane], bool] = lambda plane: True
    channel_names: Sequence[str] = ()
    planned_frames: int = 0  # where the file states it apart from `sizes`
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Series:
    """A field of view in a file. Listing it is cheap; `load` may cost more, and may refuse."""

    name: str
    files: tuple[Path, ...]
    load: Callable[[], Stack]


def flat_index(at: Mapping[str, int], sizes: Mapping[str, int]) -> int:
    """Which plane of a file this is, where `sizes` lists the axes with the slowest first."""
    index = 0
    for axis, size in sizes.items():
        index = index * size + at[axis]
    return index


def fill_from_file(pixels: Pixels, path: Path, offset: int) -> Pixels:
    """Read raw pixels through a file handle of this call's own, so that any thread may."""
    with path.open("rb") as file:
        file.seek(offset)
        if file.readinto(pixels.data) != pixels.nbytes:
            raise EOFError("the file ends within it")
    return pixels


def check_no_other_axes(path: Path, sizes: Mapping[str, int]) -> None:
    """Refuse axes such as phase, view or wavelength, of which no option chooses one."""
    if others := [f"{axis} ({n})" for axis, n in sizes.items() if n > 1 and axis not in "TZCYXS"]:
        problem = f"Besides time, Z and channel it has the axes {', '.join(others)}."
        raise InputError(path, problem, "Export one time series from it, as TIFF.")


def movie_from_array(array: ArrayLike, settings: InputSettings) -> Movie:
    """A movie from an array of (time, row, column)."""
    frames = np.asarray(array)
    if frames.ndim != 3:
        problem = f"Its shape is {frames.shape}."
        raise InputError("the array", problem, "Pass one channel, as (time, row, column).")
    n_frames, height, width = frames.shape
    stack = Stack(Plane(n_frames, 1, 1), (height, width), lambda at: frames[at.t], lambda _: [])
    return movie_from_stack("the array", stack, settings)


def movie_from_stack(source: str, stack: Stack, settings: InputSettings) -> Movie:
    check_frame_size(source, *stack.frame_shape)
    check_plane_count(source, max(stack.sizes))
    planned, axis_warnings = _choose_planes(source, stack, settings)
    planes, stop_warnings = _recorded(source, stack, planned)
    read_frame = _checked_reader(source, stack, planes)
    if read_frame(0).ndim == 3:
        read_frame = _one_colour(source, read_frame, len(planes), settings)
    else:
        _choose(source, "channels", "--channel", settings.channel, stack.sizes.c)
    first = read_frame(0)
    if first.dtype.kind not in "uif" or min(first.shape) < 2:
        problem = f"Its frames are {first.shape[1]}×{first.shape[0]} values of type {first.dtype}."
        raise InputError(source, problem, "Give a movie of 8, 16 or 32-bit images.")
    calibration, scale_warnings = settle(source, stack.readings(planes), settings)
    warnings = (*stack.warnings, *axis_warnings, *stop_warnings, *scale_warnings)
    return Movie(
        source, len(planes), *stack.frame_shape, first.dtype, read_frame, calibration, warnings
    )


def _choose_planes(
    source: str, stack: Stack, settings: InputSettings
) -> tuple[list[Plane], list[str]]:
    n_times, n_slices, n_channels = stack.sizes
    slices_are_time = n_times == 1 and stack.planned_frames <= 1
    _check_has_time(source, n_slices if slices_are_time else n_times, n_channels)
    channel = 0
    if n_channels > 1:
        names = stack.channel_names if len(stack.channel_names) == n_channels else ()
        channel = _choose(source, "channels", "--channel", settings.channel, n_channels, names)
    if slices_are_time:
        note = f"The file has {n_slices} Z slices and one time point; the slices are read as time."
        return [Plane(0, z, channel) for z in range(n_slices)], [note]
    z = _choose(source, "Z slices", "--z-slice", settings.z_slice, n_slices)
    return [Plane(t, z, channel) for t in range(n_times)], []


def _check_has_time(source: str, n_frames: int, n_channels: int = 1) -> None:
    if n_frames >= 2:
        return
    problem = f"It has no time axis: it holds {'a single frame' if n_frames else 'no frames'}"
    remedy = "Give a time-lapse movie, or the folder that holds its numbered frames."
    if n_channels > 1:
        problem += f" in {n_channels} channels"
        remedy += " If the channels are time points, correct that in Fiji's Image > Properties."
    raise InputError(source, f"{problem}.", remedy)


def _choose(
    source: str, what: str, option: str, given: int | None, count: int, names: Sequence[str] = ()
) -> int:
    """The index, from 0, that an option picks."""
    if (given or 1) <= count and (given or count == 1):
        return (given or 1) - 1
    if count == 1:
        problem = f"{option} is {given}, but it has no other {what} than 1."
        raise InputError(source, problem, f"Leave {option} out.")
    choices = [f"{n + 1} ({names[n]})" if names and names[n] else str(n + 1) for n in range(count)]
    listed = ", ".join(choices) if count <= 12 else f"1 to {count}"
    problem = f"It has {count} {what}" + (f", so {option} cannot be {given}." if given else ".")
    raise InputError(source, problem, f"Choose one with {option}: {listed}.")


def _recorded(source: str, stack: Stack, planes: list[Plane]) -> tuple[list[Plane], list[str]]:
    """The planes up to where the acquisition stopped. One missing before that is an error."""
    present = np.array([stack.has_plane(plane) for plane in planes])
    found, planned = int(present.sum()), max(len(planes), stack.planned_frames)
    if not present[:found].all():
        missing = some_of([str(frame) for frame in np.flatnonzero(~present)])
        problem = f"Only {found} of {planned} frames are there; missing are {missing} (from 0)."
        raise InputError(source, problem, "Export a run of frames that has none missing.")
    _check_has_time(source, found)
    note = f"The acquisition stopped early: {found} of {planned} planned frames were recorded."
    return planes[:found], [note] if found < planned else []


def _checked_reader(source: str, stack: Stack, planes: list[Plane]) -> Callable[[int], Pixels]:
    def read(frame: int) -> Pixels:
        plane = planes[frame]
        with reading(source, f"Frame {frame} of {len(planes)}"):
            pixels = stack.read_plane(plane)
        if pixels.shape[:2] != stack.frame_shape:
            problem = f"Frame {frame} has the shape {pixels.shape}, not {stack.frame_shape}."
            raise InputError(source, problem, "Export the movie with frames of one size.")
        if pixels.dtype.kind == "f" and not np.isfinite(pixels).all():
            problem = f"Frame {frame} has pixels that are NaN or infinite."
            raise InputError(source, problem, "Give the raw movie, and outline cells with --rois.")
        return np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("="))

    return read


def _one_colour(
    source: str, read: Callable[[int], Pixels], n_frames: int, settings: InputSettings
) -> Callable[[int], Pixels]:
    """A reader of one colour of RGB frames. Grey stored as RGB needs no choice."""
    count = min(read(0).shape[2], len(COLOURS))  # a fourth sample is transparency

    def read_colour(frame: int) -> Pixels:
        pixels = read(frame)
        is_grey = all(np.array_equal(pixels[..., 0], pixels[..., n]) for n in range(1, count))
        given = settings.channel or (1 if is_grey else None)
        colour = _choose(source, "colours that differ", "--channel", given, count, COLOURS)
        return np.ascontiguousarray(pixels[..., colour])

    for frame in (n_frames // 2, n_frames - 1):  # refuse now rather than halfway through
        read_colour(frame)
    return read_colour
