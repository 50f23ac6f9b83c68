"""From the points of any track format to `Tracks`: units, gaps, ids and order, checked once."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sptclass.data import UNLINKED, Bools, Chosen, Floats, Ints, LengthUnit, Tracks
from sptclass.errors import InputError
from sptclass.io.calibration import Reading, settle
from sptclass.io.damage import some_of
from sptclass.io.limits import MAX_FRAMES, MAX_SPOTS_PER_FRAME, Source, check_limit
from sptclass.io.units import UM_PER_UNIT, is_length, unit_symbol
from sptclass.settings import InputSettings

Numbers = NDArray[Any]  # whole or not
LARGEST_EXACT_ID = 2**53


@dataclass(frozen=True)
class Points:
    """Points as a file gives them, in any order. Positions may be NaN."""

    format_name: str
    track: Ints  # from 0, or UNLINKED
    frame: Numbers
    x: Floats
    y: Floats
    z: Floats | None = None
    quality: Floats | None = None
    spot_id: Ints | None = None  # the tracker's own
    movie_path: Path | None = None  # of the movie that was tracked
    stated_unit: str = ""
    usual_unit: str = ""  # by the format's convention; --unit overrides it
    is_unit_doubtful: bool = False
    pixel_centre: float = 0.0  # where the format puts the centre of the first pixel
    may_branch: bool = False  # a track that repeats a frame has split, and is no mistake
    track_names: NDArray[Any] | None = None  # by track, where the file's ids could not be kept
    readings: list[Reading] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def only(self, rows: Bools) -> Self:
        names = ("track", "frame", "x", "y", "z", "quality", "spot_id")
        columns = {name: getattr(self, name) for name in names}
        return replace(self, **{name: c[rows] for name, c in columns.items() if c is not None})


def kept_ids(ids: ArrayLike) -> Ints:
    """A file's ids for its tracks if they are unique whole numbers from 0 up, else 0, 1, 2..."""
    given = np.asarray(ids, float)
    is_usable = np.all((given >= 0) & (given < LARGEST_EXACT_ID) & (given == np.rint(given)))
    if is_usable and len(np.unique(given)) == len(given):
        return given.astype(np.int64)
    return np.arange(len(given))


def without_virtual(points: Points, is_virtual: Bools) -> Points:
    """Leave out the positions that a tracker made up for frames in which it saw no spot."""
    if not is_virtual.any():
        return points
    note = f"{is_virtual.sum()} virtual detections, which the tracker filled in, are gaps."
    return replace(points.only(~is_virtual), warnings=[*points.warnings, note])


def tracks_from_points(source: Source, points: Points, settings: InputSettings) -> Tracks:
    import pandas as pd

    warnings = list(points.warnings)
    columns = _located(points, warnings)
    columns["frame"] = _whole_frames(source, columns["frame"])
    columns = _without_repeats(source, _sorted(columns), points, warnings)
    _check_has_tracks(source, columns["track_id"], len(points.x))
    symbol, unit_source = _choose_unit(source, points, settings, warnings)
    warnings += _quirks(points)
    columns |= {axis: _converted(columns[axis], symbol, points.pixel_centre) for axis in "xy"}
    columns.setdefault("quality", np.full(len(columns["x"]), np.nan))
    calibration, scale_warnings = settle(source, points.readings, settings)
    unit: LengthUnit = "px" if symbol == "px" else "um" if symbol else "unknown"
    chosen = {
        "track_format": Chosen(points.format_name, "the file's content"),
        "position_unit": Chosen(symbol or "unknown", unit_source),
    }
    if points.movie_path and (unit == "px" or calibration.pixel_size_um):
        chosen["movie"] = Chosen(str(points.movie_path), "named in the file")
    owned = {name: np.require(values, requirements=["W", "C"]) for name, values in columns.items()}
    spots = pd.DataFrame(owned, copy=False)
    return Tracks(spots, unit, calibration, (*warnings, *scale_warnings), chosen)


def _check_has_tracks(source: Source, track: Ints, n_points: int) -> None:
    if n_points and not len(track):
        raise InputError(source, "None of its points has both x and y.", "Export it again.")
    if not (track != UNLINKED).any():
        remedy = "Link the spots in your tracker and export again, or give sptclass the movie."
        raise InputError(source, f"It holds {len(track)} spots but no tracks.", remedy)


def _converted(positions: Floats, symbol: str, pixel_centre: float) -> Floats:
    if symbol == "px" and pixel_centre:
        return positions - pixel_centre
    return positions if UM_PER_UNIT.get(symbol, 1) == 1 else positions * UM_PER_UNIT[symbol]


def _quirks(points: Points) -> Iterator[str]:
    depths = np.empty(0) if points.z is None else points.z[np.isfinite(points.z)]
    if depths.size and np.ptp(depths):
        yield (
            "The tracks are 3D. Only x and y are analysed, so the results describe the motion's "
            "projection on the image plane."
        )
    if points.track_names is not None:
        yield "The track ids are not all whole numbers from 0 up, so the tracks are numbered anew."


def _take(columns: dict[str, Numbers], rows: Bools | Ints) -> dict[str, Numbers]:
    with ThreadPoolExecutor(2) as pool:  # picking millions of rows mostly waits for memory
        taken = pool.map(lambda values: values[rows], columns.values())
        return dict(zip(columns, taken, strict=True))


def _located(points: Points, warnings: list[str]) -> dict[str, Numbers]:
    """The columns of the points that have a position."""
    columns: dict[str, Numbers] = {
        "frame": points.frame,
        "track_id": points.track.astype(np.int64, copy=False),
        "x": points.x.astype(float, copy=False),
        "y": points.y.astype(float, copy=False),
    }
    if points.quality is not None:
        columns["quality"] = points.quality.astype(float, copy=False)
    if points.spot_id is not None:
        columns["spot_id"] = points.spot_id
    located = np.isfinite(points.x) & np.isfinite(points.y)
    if located.all():
        return columns
    warnings.append(f"{np.sum(~located)} points have no position (empty or NaN), and are gaps.")
    return _take(columns, located)


def _whole_frames(source: Source, frames: Numbers) -> Ints:
    wrong = frames < 0
    if frames.dtype.kind == "f":
        wrong |= frames != np.rint(frames)
    if wrong.any():
        problem = f"A frame number is {frames[wrong][0]:g}, not a whole number from 0 up."
        raise InputError(
            source, problem, "Correct it; if these are times, name them with --columns time=NAME."
        )
    remedy = "Number the frames from 0; if these are times, name them with --columns time=NAME."
    check_limit(source, frames.max(initial=0), MAX_FRAMES, "as a frame number", remedy)
    whole = frames.astype(np.int64, copy=False)
    most = np.bincount(whole).max(initial=0)
    check_limit(source, most, MAX_SPOTS_PER_FRAME, "spots in one frame", "Check the frame column.")
    return whole


def _sorted(columns: dict[str, Numbers]) -> dict[str, Numbers]:
    """By track, then frame. Unlinked spots go by position too, so the file's order never shows."""
    track, frame = columns["track_id"], columns["frame"]
    if np.all((track[1:] > track[:-1]) | ((track[1:] == track[:-1]) & (frame[1:] > frame[:-1]))):
        return columns
    order, sorted_track, sorted_frame = _track_order(track, frame)
    loose = order[: np.count_nonzero(track == UNLINKED)]
    loose[:] = loose[np.lexsort((columns["y"][loose], columns["x"][loose], frame[loose]))]
    keys = {"frame": sorted_frame, "track_id": sorted_track}
    return keys | _take({name: columns[name] for name in columns if name not in keys}, order)


def _track_order(track: Ints, frame: Ints) -> tuple[Ints, Ints, Ints]:
    """The order of the rows, and the two columns in that order."""
    row_bits, frame_bits = len(track).bit_length(), int(frame.max()).bit_length()
    if int(track.max()).bit_length() + frame_bits + row_bits > 63:
        order = np.lexsort((frame, track))
        return order, track[order], frame[order]
    # Sorting numbers that carry their row is several times as fast as sorting rows by numbers.
    keys = track << frame_bits
    keys |= frame
    keys <<= row_bits
    keys |= np.arange(len(track))
    keys.sort()
    order = keys & ((1 << row_bits) - 1)
    keys >>= row_bits
    sorted_frame = keys & ((1 << frame_bits) - 1)
    keys >>= frame_bits
    return order, keys, sorted_frame


def _without_repeats(
    source: Source, columns: dict[str, Numbers], points: Points, warnings: list[str]
) -> dict[str, Numbers]:
    track, frame = columns["track_id"], columns["frame"]
    repeats = np.flatnonzero((frame[1:] == frame[:-1]) & (track[1:] == track[:-1]))
    repeats = repeats[track[repeats] != UNLINKED]
    if not repeats.size:
        return columns
    ids = np.unique(track[repeats])
    names = [str(name) for name in (ids if points.track_names is None else points.track_names[ids])]
    first = f"Track {names[0]} has more than one point in frame {frame[repeats[0]]}"
    branched = np.isin(track, ids)
    if not points.may_branch or branched[track != UNLINKED].all():
        remedy = (
            "Give each particle its own track id and each movie its own file. "
            "For tracks that split or merge, give TrackMate's XML file."
        )
        raise InputError(source, f"{first}; {len(ids)} tracks repeat a frame in all.", remedy)
    warnings.append(
        f"{first}. The {len(ids)} tracks that repeat a frame ({some_of(names)}) split or merge, "
        "and are left out, as the file does not say how. TrackMate's XML file does."
    )
    return _sorted({**columns, "track_id": np.where(branched, UNLINKED, track)})


def _choose_unit(
    source: Source, points: Points, settings: InputSettings, warnings: list[str]
) -> tuple[str, str]:
    """The symbol of the positions' unit, empty if unknown, and where it is from."""
    stated = unit_symbol(points.stated_unit)
    if is_length(stated):
        if settings.unit not in (None, stated):
            warnings.append(f"The file states its unit, {stated}, so --unit is not applied.")
        return stated, "the file"
    if settings.unit:
        return settings.unit, "--unit"
    if stated:
        problem = f"The positions are in the unknown unit {points.stated_unit!r}."
        raise InputError(source, problem, "Give --unit px, um or nm.")
    if points.usual_unit:
        if points.is_unit_doubtful:
            warnings.append(
                f"The columns are those of {points.format_name}, so the positions are read in "
                f"its unit, {points.usual_unit}. Give --unit if they are in another."
            )
        return points.usual_unit, f"the convention of {points.format_name}"
    warnings.append(
        "The file does not state the unit of its positions, so nothing is given in µm. "
        "Give --unit px, um or nm."
    )
    return "", "not stated"
