"""Tracks from any table with a row a point, whether a file's or a DataFrame."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from sptclass.data import Bools, Tracks
from sptclass.errors import InputError
from sptclass.io.calibration import Reading
from sptclass.io.limits import Source
from sptclass.io.tables import Table
from sptclass.io.tracks.headers import (
    COLUMNS_EXAMPLE,
    Column,
    Dialect,
    find_dialect,
    find_roles,
    missing_roles,
    named_columns,
    parse_header,
)
from sptclass.io.tracks.points import Numbers, Points, tracks_from_points
from sptclass.io.tracks.timing import frames_from_times, interval_readings
from sptclass.io.tracks.values import numbers, parse_numbers, track_ids
from sptclass.io.units import UM_PER_UNIT, is_length, is_time, unit_symbol
from sptclass.settings import InputSettings

if TYPE_CHECKING:
    import pandas as pd

FOOTER_ROWS = 10
_TOTAL = re.compile(r"(?i) *((grand )?totals?|sum|mean|average|median|sd|stdev|min|max):? *")


def tracks_from_table(table: pd.DataFrame, settings: InputSettings) -> Tracks:
    """Tracks from a DataFrame, whose columns are recognised as a file's are."""
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    flat = table.reset_index(levels) if levels else table
    header = [str(title).strip() for title in flat.columns]
    cells = flat.set_axis(range(len(header)), axis="columns").reset_index(drop=True)
    points = points_from_table("the table", Table(header, cells), settings)
    return tracks_from_points("the table", points, settings)


def lacking_columns(source: Source, header: list[str], named: dict[str, str]) -> InputError:
    """Why a table with this header holds no tracks."""
    missing, listed = missing_roles(header, named), ", ".join(filter(None, header))[:300]
    option = f"name the columns, as in {COLUMNS_EXAMPLE}"
    if absent := [named[role] for role in missing if role in named]:
        problem, remedy = f"It has no column {absent[0]!r}.", "Correct --columns."
    elif missing == ["track"]:
        return _unlinked(source)
    elif "track" not in missing and {"x", "y"} <= set(missing):
        problem = "It has track ids but no positions: it looks like a summary of tracks or links."
        remedy = f"Give the table with a row for each spot (in TrackMate, Spots), or {option}."
    else:
        problem = f"It is no movie, and no track table: it has no column for {', '.join(missing)}."
        remedy = f"Give a table with track_id, frame, x_um and y_um, or {option}."
    return InputError(source, f"{problem} Its columns are: {listed or 'unnamed'}.", remedy)


def _unlinked(source: Source) -> InputError:
    remedy = "Link them in your tracker and export again, or name it with --columns track=NAME."
    return InputError(source, "It has spots but no track column, such as TrackID.", remedy)


def points_from_table(source: Source, table: Table, settings: InputSettings) -> Points:
    named = named_columns(settings.columns)
    if missing_roles(table.header, named):
        raise lacking_columns(source, table.header, named)
    columns = [_with_unit_below(column, table) for column in parse_header(table.header)]
    dialect, candidates = find_dialect(columns), find_roles(columns, named)
    roles = {role: _choose(source, table, role, found) for role, found in candidates.items()}
    table = _data_rows(source, table, roles)

    def values(column: Column) -> Numbers:
        return numbers(source, table.cells[column.index], column.title, table.decimal)

    def optional(role: str) -> Numbers | None:
        column = roles.get(role)
        return parse_numbers(table.cells[column.index], table.decimal)[0] if column else None

    track, track_names = track_ids(table.cells[roles["track"].index], table.decimal)
    if (
        roles["track"].name == "id"
        and "track" not in named
        and 2 * len(np.unique(track)) > len(track)
    ):
        raise _unlinked(source)  # these number the spots, not the tracks
    frame, readings = _frames(source, table, roles, dialect)
    points = Points(
        format_name=dialect.name,
        track=track,
        frame=frame,
        x=values(roles["x"]),
        y=values(roles["y"]),
        z=optional("z"),
        quality=optional("quality"),
        stated_unit=_stated_unit(source, table, roles),
        usual_unit=dialect.unit,
        is_unit_doubtful=dialect.is_generic,
        pixel_centre=dialect.pixel_centre,
        may_branch=dialect.may_branch,
        track_names=track_names,
        readings=readings + _pixel_readings(table, roles["x"], candidates["x"]),
        warnings=list(table.warnings),
    )
    _check_frames_given(source, table, points)
    return points


def _with_unit_below(column: Column, table: Table) -> Column:
    """TrackMate, and many people, put the units in a row of their own."""
    below = [row[column.index] for row in table.subheaders if column.index < len(row)]
    units = [
        cell.strip("()[]")
        for cell in below
        if cell.startswith(("(", "[")) or is_length(unit_symbol(cell)) or is_time(unit_symbol(cell))
    ]
    return replace(column, unit=column.unit or (units[-1] if units else ""))


def _choose(source: Source, table: Table, role: str, found: list[Column]) -> Column:
    """Of columns with one name, the one that is filled in, and in pixels if there is a choice."""
    if len(found) == 1:
        return found[0]
    filled = [column for column in found if not _is_empty(table, column)] or found[:1]
    best = min(filled, key=_preference)
    for other in filled:
        is_same = table.cells[other.index].equals(table.cells[best.index])
        if _preference(other) == _preference(best) and not is_same:
            problem = f"Columns {best.index + 1} and {other.index + 1} could both be the {role}."
            remedy = f"Choose one, as in --columns {role}={best.index + 1}."
            raise InputError(source, problem, remedy)
    return best


def _preference(column: Column) -> tuple[bool, bool, str]:
    symbol = unit_symbol(column.unit)
    is_unit = is_length(symbol) or is_time(symbol)
    return symbol != "px", not is_unit, symbol if is_unit else ""


def _is_empty(table: Table, column: Column) -> bool:
    values, is_word = parse_numbers(table.cells[column.index], table.decimal)
    return bool(np.isnan(values).all() and not is_word.any())


def _data_rows(source: Source, table: Table, roles: dict[str, Column]) -> Table:
    """The table without its empty rows, notes and totals."""
    when = roles.get("frame") or roles["time"]
    is_note = np.isnan(parse_numbers(table.cells[when.index], table.decimal)[0])
    if is_note.any():
        suspects = table.cells[is_note]
        if len(headers := suspects.index[suspects[when.index] == when.title]):
            problem = f"Row {headers[0]} repeats the header, so it seems to join several tables."
            raise InputError(source, problem, "Give each movie's tracks a file of their own.")
        x, y = (parse_numbers(suspects[roles[axis].index], table.decimal)[0] for axis in "xy")
        is_note[is_note] = np.isnan(x) & np.isnan(y)
    is_note[-FOOTER_ROWS:] |= _are_totals(table.cells.iloc[-FOOTER_ROWS:, :2])
    return replace(table, cells=table.cells[~is_note]) if is_note.any() else table


def _are_totals(footer: pd.DataFrame) -> Bools:
    """Rows that start with a word such as Total. One that repeats is a label of real rows."""
    rows = [[str(cell) for cell in row] for row in footer.to_numpy()]
    uses = Counter(cell for row in rows for cell in row)
    return np.array([any(uses[c] == 1 and _TOTAL.fullmatch(c) for c in row) for row in rows], bool)


def _frames(
    source: Source, table: Table, roles: dict[str, Column], dialect: Dialect
) -> tuple[Numbers, list[Reading]]:
    when, time = roles.get("frame") or roles["time"], roles.get("time")
    frames = numbers(source, table.cells[when.index], when.title, table.decimal)
    if time is None:
        return frames, []
    times, unit = (
        parse_numbers(table.cells[time.index], table.decimal)[0],
        time.unit or dialect.time_unit,
    )
    if when is time and unit_symbol(unit) != "frame":
        frames = frames_from_times(source, times, time.title)
    return frames, interval_readings(frames, times, unit, f"the column {time.title}")


def _check_frames_given(source: Source, table: Table, points: Points) -> None:
    lacking = np.isnan(points.frame) & np.isfinite(points.x)
    if lacking.any():
        problem = f"Row {table.cells.index[lacking][0]} has a position but no frame or time."
        raise InputError(source, problem, "Fill it in, or delete the row.")


def _stated_unit(source: Source, table: Table, roles: dict[str, Column]) -> str:
    stated = [roles["x"].unit, roles["y"].unit]
    if "unit" in roles and not any(stated):
        cells = table.cells[roles["unit"].index].dropna().unique()
        stated = [str(cell) for cell in cells if is_length(unit_symbol(str(cell)))]
    units = {unit_symbol(unit): unit for unit in stated if unit}
    if len(units) > 1:
        problem = f"Its positions are in different units: {', '.join(units.values())}."
        raise InputError(source, problem, "Give x and y in one unit.")
    return next(iter(units.values()), "")


def _pixel_readings(table: Table, x: Column, candidates: list[Column]) -> list[Reading]:
    """The pixel size, where x is given both in pixels and in a physical unit."""
    physical = [column for column in candidates if unit_symbol(column.unit) in UM_PER_UNIT]
    if unit_symbol(x.unit) != "px" or not physical:
        return []
    pixels, lengths = (
        parse_numbers(table.cells[c.index], table.decimal)[0] for c in (x, physical[0])
    )
    known = np.isfinite(pixels) & np.isfinite(lengths)
    if not known.any() or not np.ptp(pixels[known]):
        return []
    size = float(f"{np.ptp(lengths[known]) / np.ptp(pixels[known]):.6g}")
    source = f"the columns {x.title} and {physical[0].title}"
    return [Reading("pixel_size_um", size, physical[0].unit, source)]
