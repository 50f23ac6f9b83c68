"""The table that gives each file its condition and replicate."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath, PurePosixPath
from unicodedata import normalize

from sptclass.batch.inputs import absolute
from sptclass.errors import InputError
from sptclass.io import read_table
from sptclass.io.damage import some_of
from sptclass.io.names import bare_name
from sptclass.io.tables import NoHeaderError
from sptclass.study.members import Member

# Of two columns that could be meant, the earlier spelling wins.
_HEADINGS = {
    "file": ("file", "files", "filename", "filepath", "path", "movie", "name"),
    "condition": ("condition", "conditions", "treatment", "group"),
    "replicate": ("replicate", "replicates", "rep", "repeat", "day", "experiment"),
}


@dataclass(frozen=True)
class Row:
    number: int
    file: str
    condition: str
    replicate: str


@dataclass(frozen=True)
class Sheet:
    """A row names an input by the end of its path, or a cell or position by its result's name."""

    path: Path
    rows: Sequence[Row]

    def assign(self, members: Sequence[Member]) -> list[Member]:
        """The members in the sheet's order of conditions. One that no row names has none."""
        rows = self._rows_by_name(members)
        order = [*dict.fromkeys(row.condition for row in self.rows), ""]
        unlisted = Row(0, "", "", "")
        placed = [
            replace(member, condition=row.condition, replicate=row.replicate)
            for member in members
            for row in [rows.get(member.name, unlisted)]
        ]
        return sorted(placed, key=lambda member: order.index(member.condition))

    def check(self, inputs: Sequence[Member]) -> None:
        """Refuse a sheet that does not fit, before the cells within the inputs are known."""
        within = tuple(f"{_plain(member.name)}/" for member in inputs)
        if not self._rows_by_name(inputs) and not any(
            _plain(row.file).startswith(within) for row in self.rows
        ):
            problem = f"It names none of the inputs, such as {Path(inputs[0].source).name}."
            raise InputError(self.path, problem, "Put their names in its file column.")

    def unused(self, members: Sequence[Member]) -> str:
        """A line about the rows that name no input, if there are any."""
        files = [row.file for row, named in self._matches(members) if not named]
        return f"{self.path.name} names files that are no input: {some_of(files)}." if files else ""

    def _rows_by_name(self, members: Sequence[Member]) -> dict[str, Row]:
        rows: dict[str, Row] = {}
        for row, named in self._matches(members):
            for member in named:
                other = rows.setdefault(member.name, row)
                if (other.condition, other.replicate) != (row.condition, row.replicate):
                    problem = f"Rows {other.number} and {row.number} disagree about {member.name}."
                    raise InputError(self.path, problem, "Keep one of them.")
        return rows

    def _matches(self, members: Sequence[Member]) -> Iterator[tuple[Row, list[Member]]]:
        exact = _index(members, lambda member: (member.name, member.source))
        loose = _index(members, _shorter_names)
        for row in self.rows:
            wanted = _plain(row.file)
            beside = _plain(absolute(self.path.parent / row.file.replace("\\", "/")))
            named = exact.get(beside) or exact.get(wanted) or loose.get(wanted, [])
            sources = sorted({member.source for member in named})
            if len(sources) > 1:
                problem = f"In row {row.number}, {row.file} could be any of {some_of(sources)}."
                raise InputError(self.path, problem, "Give its folder and extension too.")
            yield row, named


def read_sheet(path: Path) -> Sheet:
    """Read a CSV or workbook with the columns file, condition and, if wanted, replicate."""
    try:
        table = read_table(path, lambda header: {"file", "condition"} <= _columns(header).keys())
    except NoHeaderError as error:
        remedy = "Head two columns file and condition, and a third replicate if there are any."
        raise InputError(path, error.problem, remedy) from error
    cells = {name: table.iloc[:, at].tolist() for name, at in _columns(table.columns).items()}
    labels = [
        _one_spelling(cells.get(name, [""] * len(table))) for name in ("condition", "replicate")
    ]
    rows = [Row(*values) for values in zip(table.index, cells["file"], *labels, strict=True)]
    rows = [row for row in rows if row.file]
    _check_filled(path, rows)
    return Sheet(path, rows)


def _columns(header: Iterable[str]) -> dict[str, int]:
    words = [re.sub(r"\(.*\)|[^a-z]", "", heading.lower()) for heading in header]
    places = {
        name: [words.index(spelling) for spelling in spellings if spelling in words]
        for name, spellings in _HEADINGS.items()
    }
    return {name: found[0] for name, found in places.items() if found}


def _one_spelling(labels: Sequence[str]) -> list[str]:
    """Labels that differ only in letter case, spaces or a final point are one label."""
    first: dict[str, str] = {}
    keys = (re.sub(r"\s|\.0*$", "", normalize("NFKC", label).casefold()) for label in labels)
    return [first.setdefault(key, label) for key, label in zip(keys, labels, strict=True)]


def _check_filled(path: Path, rows: Sequence[Row]) -> None:
    has_replicates = any(row.replicate for row in rows)
    for row in rows:
        if not row.condition or (has_replicates and not row.replicate):
            missing = "replicate" if row.condition else "condition"
            problem = f"Row {row.number} gives {row.file} no {missing}."
            raise InputError(path, problem, "Fill it in, or delete the row.")


def _plain(path: str | PurePath) -> str:
    """One spelling, whatever the system, the letter case and the coding of accents."""
    return str(PurePosixPath(normalize("NFKC", str(path)).replace("\\", "/").casefold()))


def _index(
    members: Sequence[Member], names_of: Callable[[Member], Iterable[str | PurePath]]
) -> dict[str, list[Member]]:
    index: dict[str, list[Member]] = {}
    for member in members:
        for name in {_plain(name) for name in names_of(member)}:
            index.setdefault(name, []).append(member)
    return index


def _shorter_names(member: Member) -> Iterator[PurePath]:
    """A cell's position, and each end of its file's path with or without the extension."""
    yield PurePosixPath(member.name).parent
    source = Path(member.source)
    for name in (source.name, source.stem, bare_name(source)):
        yield from (Path(*source.parts[at:-1], name) for at in range(len(source.parts)))
