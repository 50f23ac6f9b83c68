"""Finding the inputs below a folder."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from sptclass.errors import InputError
from sptclass.io.damage import reading
from sptclass.io.fields import list_fields
from sptclass.io.formats import MATLAB, TIFF, XML, Format, format_by_suffix, read_head
from sptclass.io.names import LABEL_ENDING, bare_name, is_hidden, is_label_name, natural_order
from sptclass.io.tables import count_numbers, head_rows
from sptclass.io.tracks.headers import find_roles, parse_header
from sptclass.io.tracks.xml import COLLECTORS
from sptclass.settings import InputSettings

_PAPERWORK = r"(?i)readme|licen[cs]e|notes?$|.*(_metadata|comments|displaysettings)$|metadata$"
# Columns of sample sheets, and of the tables of tracks and edges that trackers export too.
_NOT_SPOTS = {"condition", "numberspots", "spotsourceid", "trackduration"}


def find_inputs(folder: Path, skip: Callable[[Path], bool]) -> list[Path]:
    """The movies, folders of frames and track files below a folder, each once, sorted.

    A file that may be a damaged input is listed, so that it fails where the user sees it.
    """
    found = _walk(folder, skip, set())
    return sorted(found, key=lambda path: [natural_order(part) for part in path.parts])


def _walk(folder: Path, skip: Callable[[Path], bool], seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() in seen:  # by a link
        return
    seen.add(folder.resolve())
    with reading(folder):
        entries = [path for path in folder.iterdir() if not is_hidden(path) and not skip(path)]
    entries.sort(key=lambda path: natural_order(path.name))
    yield from inputs_among(folder, [path for path in entries if not path.is_dir()])
    for subfolder in filter(Path.is_dir, entries):
        yield from _walk(subfolder, skip, seen)


def inputs_among(folder: Path, files: list[Path]) -> Iterator[Path]:
    """The inputs that these files of one folder make up."""
    taken = _frame_files(folder, files)
    if taken:
        yield folder
    for file in files:
        found = format_by_suffix(file)
        if file in taken or found is None or _is_label_image(file, found, files):
            continue
        if found is TIFF:
            taken |= _set_members(file)
        if found.is_movie or _may_hold_tracks(file, found):
            yield file


def _frame_files(folder: Path, files: list[Path]) -> set[Path]:
    if sum(format_by_suffix(file) is TIFF for file in files) < 2:
        return set()
    from sptclass.io.movies.frame_folder import frame_sets

    return {file for frames in frame_sets(folder) for file in frames}.intersection(files)


def _set_members(file: Path) -> set[Path]:
    with suppress(InputError):
        return {part for field in list_fields(file, InputSettings()) for part in field.files}
    return set()


def _is_label_image(file: Path, found: Format, files: list[Path]) -> bool:
    """Named like one, and either beside its movie or a single picture."""
    if found is not TIFF or not is_label_name(file):
        return False
    owner = re.sub(f"(?i){LABEL_ENDING}$", "", bare_name(file))
    if any(bare_name(other) == owner for other in files):
        return True
    from sptclass.io.movies.frame_folder import are_single_frames

    return are_single_frames([file])


def _may_hold_tracks(file: Path, found: Format) -> bool:
    """False only for a file that can be read and is plainly something else."""
    try:
        head = read_head(file)
        if found is XML:
            root = re.search(rb"<([A-Za-z][\w:.-]*)", re.sub(rb"(?s)<!--.*?-->", b"", head))
            return root is None or root[1].decode() in COLLECTORS
        if found is MATLAB:
            return _may_hold_utrack(file)
        if re.match(_PAPERWORK, file.stem):
            return False
        with reading(file):
            return _may_be_track_table(file)
    except InputError:
        return file.suffix.lower() != ".txt"


def _may_hold_utrack(file: Path) -> bool:
    from scipy.io import whosmat

    with reading(file), file.open("rb") as stream:
        return any("track" in name.lower() for name, _, _ in whosmat(stream))


def _may_be_track_table(file: Path) -> bool:
    """Any table of numbers counts, as its header may be damaged, or named by --columns."""
    rows = list(head_rows(file))
    headers = [parse_header(row) for row in rows if not count_numbers(row)]
    if any({"x", "y"} <= find_roles(header, {}).keys() for header in headers):
        return True
    if any(column.name in _NOT_SPOTS for header in headers for column in header):
        return False
    return any(count_numbers(row) >= max(3, len(row) / 2) for row in rows)
