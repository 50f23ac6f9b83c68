"""Telling whether a result is still that of its input and settings."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

from sptclass import __version__
from sptclass.batch.manifest import digest
from sptclass.errors import InputError
from sptclass.io import Field
from sptclass.settings import Settings


class FileState(NamedTuple):
    size: int
    modified_ns: int
    changed_ns: int  # also shows an edit that kept the size and put the date back


@dataclass(frozen=True)
class Stamps:
    """Digests that take no reading: of the files' sizes and times, and of the settings."""

    files: str
    tracking: str  # all that the tracks depend on, but for the files
    result: str  # all that the result depends on

    @classmethod
    def of(cls, field: Field, roi_file: Path | None, settings: Settings, model: str) -> "Stamps":
        files = digest(_states(field.files))
        reading_settings = asdict(replace(settings.input, rois=None))
        tracking = digest(__version__, field.name, reading_settings, asdict(settings.tracking))
        rois = _states([roi_file] if roi_file else [])
        return cls(files, tracking, digest(files, tracking, rois, asdict(settings), model))


def file_state(path: Path) -> FileState:
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(path, "The file cannot be reached.", "Check the path.") from error
    return FileState(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _states(paths: Iterable[Path]) -> list[tuple[Path, FileState]]:
    return [(path, file_state(path)) for path in paths]
