"""Track tables in CSV, TSV and workbooks, including Icy's export, which has a block a track."""

from pathlib import Path

import numpy as np

from sptclass.io.tables import NoHeaderError, Row, Table, load_table
from sptclass.io.tracks.columns import lacking_columns, points_from_table
from sptclass.io.tracks.headers import missing_roles, named_columns
from sptclass.io.tracks.points import Points, kept_ids, without_virtual
from sptclass.io.tracks.values import numbers, parse_numbers
from sptclass.settings import InputSettings

ICY_HEADER = ["", "", "t", "x", "y"]


def read_points(path: Path, settings: InputSettings) -> Points:
    named = named_columns(settings.columns)
    is_headerless = len(named) >= 4 and all(title.isdecimal() for title in named.values())

    def is_header(row: Row) -> bool:
        return is_icy_header(row) or not missing_roles(row, named)

    try:
        table = load_table(path, None if is_headerless else is_header)
    except NoHeaderError as error:
        raise lacking_columns(path, error.likeliest, named) from None
    if is_icy_header(table.header):
        return _icy_points(path, table)
    return points_from_table(path, table, settings)


def is_icy_header(row: Row) -> bool:
    return [cell.lower() for cell in row[: len(ICY_HEADER)]] == ICY_HEADER


def _icy_points(path: Path, table: Table) -> Points:
    """Each block is a row `track #, n`, a header from the third column on, and the points."""
    titles = [title.lower() for title in table.header]
    opens_block = (table.cells[0].astype(str).str.strip().str.lower() == "track #").to_numpy()
    is_header = (table.cells[2].astype(str).str.strip().str.lower() == "t").to_numpy()
    is_point = ~is_header & ~np.isnan(parse_numbers(table.cells[2], table.decimal)[0])
    above = [row[1] for row in table.above if row[:1] and row[0].lower() == "track #"]
    first_id = float(above[-1].replace(",", ".")) if above else 0
    later_ids = numbers(path, table.cells[1][opens_block], "track #", table.decimal)
    columns = {
        title: numbers(path, table.cells[titles.index(title)][is_point], title, table.decimal)
        for title in ("t", "x", "y", "z", "virtual")
        if title in titles
    }
    points = Points(
        "Icy Excel",
        kept_ids([first_id, *later_ids])[np.cumsum(opens_block)[is_point]],
        frame=columns["t"],
        x=columns["x"],
        y=columns["y"],
        z=columns.get("z"),
        usual_unit="px",
        warnings=list(table.warnings),
    )
    return without_virtual(points, columns["virtual"] > 0) if "virtual" in columns else points
