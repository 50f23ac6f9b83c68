"""Reading what the command wrote. `docs/results.md` describes the columns."""

import _csv  # the module csv takes Jython far longer to load
from operator import itemgetter

from java.io import File
from java.util.regex import Pattern

_TEXT_COLUMNS = (
    "name",
    "source",
    "condition",
    "replicate",
    "status",
    "message",
    "class",
    "class_paper",
    "why",
    "doubt",
)
_COLOUR = Pattern.compile(r'"(\w+)": "(#\p{XDigit}{6})"')
_WORDS = {"": None, "True": True, "False": False}


class Table(list):
    """Rows as dicts. `columns` has their keys in order; an empty field is None."""

    def __init__(self, columns, rows):
        list.__init__(self, rows)
        self.columns = columns


class Result(object):
    """The results of one call.

    `cells`, `segments` and `states` are the CSV files of those names as tables, the last two with
    a first column `cell`. `states` is None without `along_track`.
    """

    def __init__(self, folder, messages):
        self.folder, self.report = folder.getPath(), messages.report
        self.warnings = messages.warnings
        self.cells = _read_table(File(folder, "cells.csv"))
        self._finished = [cell["name"] for cell in self.cells if cell["status"] != "failed"]
        self._read = {}

    @property
    def classes(self):
        """The names of the classes, in the order that numbers them in TrackMate."""
        return [title[6:] for title in self.cells.columns if title.startswith("count_")]

    @property
    def segments(self):
        return self._of_all_cells("segments.csv")

    @property
    def states(self):
        has_states = self._finished and self._file(self._finished[0], "states.csv").exists()
        return self._of_all_cells("states.csv") if has_states else None

    @property
    def colours(self):
        """Each class's colour as #RRGGBB. Found by pattern, since json takes Jython long to load."""
        found, colours = _COLOUR.matcher(self._record_text()), {}
        while found.find():
            colours[found.group(1)] = found.group(2)
        return colours

    def record(self):
        """The `run.json` of the first cell."""
        import json

        return json.loads(self._record_text())

    def stretches(self, *columns):
        """Each row of `states`, or else of `segments`, with these fields of its spots, as text."""
        by_cell = {name: self._spots_by_track(name, columns) for name in self._finished}
        for row in self.segments if self.states is None else self.states:
            track = by_cell[row["cell"]][str(row["track_id"])]
            frames = xrange(row["first_frame"], row["last_frame"] + 1)
            yield row, [track[frame] for frame in frames if frame in track]

    def _spots_by_track(self, cell, columns):
        with open(self._file(cell, "spots.csv").getPath(), "rb") as stream:
            lines = stream.read().splitlines()
        titles = lines[0].split(",")
        frame_at, track_at = titles.index("frame"), titles.index("track_id")
        pick, tracks = itemgetter(*map(titles.index, columns)), {}
        for line in lines[1:]:
            fields = line.split(",")
            tracks.setdefault(fields[track_at], {})[int(fields[frame_at])] = pick(fields)
        return tracks

    def _record_text(self):
        with open(self._file(self._finished[0], "run.json").getPath(), "rb") as stream:
            return _text(stream.read())

    def _file(self, cell, name):
        return File(File(self.folder, cell), name)

    def _of_all_cells(self, name):
        if name not in self._read:
            tables = [(cell, _read_table(self._file(cell, name))) for cell in self._finished]
            rows = [dict(row, cell=cell) for cell, table in tables for row in table]
            self._read[name] = Table(["cell"] + (tables[0][1].columns if tables else []), rows)
        return self._read[name]


def _read_table(path):
    with open(path.getPath(), "rb") as stream:
        rows = list(_csv.reader(stream))
    columns = [title.decode("utf-8") for title in rows[0]]
    readers = [_text if title in _TEXT_COLUMNS else _value for title in columns]
    values = ([read(field) for read, field in zip(readers, row)] for row in rows[1:])
    return Table(columns, (dict(zip(columns, row)) for row in values))


def _text(field):
    return field.decode("utf-8")


def _value(field):
    if field in _WORDS:
        return _WORDS[field]
    try:
        return int(field) if field.isdigit() else float(field)
    except ValueError:
        return _text(field)
