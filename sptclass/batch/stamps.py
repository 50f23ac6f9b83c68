"""Telling whether a result is still that of its input and settings."""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path

from sptclass import __version__
from sptclass.batch.manifest import digest
from sptclass.errors import InputError
from sptclass.io import Field
from sptclass.io.damage import reading
from sptclass.settings import Settings

# Large, since each block makes the hashing thread wait for its turn to run Python.
BLOCK_BYTES = 1 << 22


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


def checksums(paths: Iterable[Path]) -> dict[str, str]:
    """Each file's SHA-256 by its name, as `sha256sum` gives it."""
    return {path.name: f"sha256:{_sha256(path, _state(path))}" for path in paths}


@lru_cache(maxsize=16)  # one file may hold many positions
def _sha256(path: Path, state: tuple[int, ...]) -> str:
    checksum, block = hashlib.sha256(), memoryview(bytearray(min(state[0] + 1, BLOCK_BYTES)))
    with reading(path), path.open("rb", buffering=0) as file:
        while n_read := file.readinto(block):
            checksum.update(block[:n_read])
    return checksum.hexdigest()


def _states(paths: Iterable[Path]) -> list[tuple[Path, tuple[int, ...]]]:
    return [(path, _state(path)) for path in paths]


def _state(path: Path) -> tuple[int, ...]:
    """The change time also shows an edit that kept the size and put the date back."""
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(path, "The file cannot be reached.", "Check the path.") from error
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
