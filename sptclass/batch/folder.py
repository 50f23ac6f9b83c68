"""The results folder: one run at a time, results that appear whole, and nobody else's files lost.

Everything is written in a staging folder first, then renamed into place.
"""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from sptclass.batch.manifest import MANIFEST, Manifest, fingerprint
from sptclass.errors import OutputError

WORK_FOLDER = ".sptclass"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class DiskFullError(OutputError):
    """No result can be written, so the batch stops."""


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Turn a failure to write into a message."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM:
            remedy = "Free some space and repeat the command; the finished cells are kept."
            raise DiskFullError(folder, "The disk is full.", remedy) from error
        problem = f"Results cannot be written there ({error.strerror or error})."
        remedy = "Close any of its files that are open, or choose another folder with -o."
        raise OutputError(folder, problem, remedy) from error


@contextmanager
def claimed(output: Path) -> Iterator[Path]:
    """Sole use of a results folder. Gives an empty folder in it to stage results in."""
    from filelock import FileLock, Timeout

    staging = output / WORK_FOLDER / "staging"
    lock = FileLock(output / WORK_FOLDER / "lock")
    with writing(output):
        staging.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            remedy = "Wait for it to end, or choose another folder with -o."
            raise OutputError(output, "Another sptclass run is writing there.", remedy) from None
    try:
        shutil.rmtree(staging, ignore_errors=True)  # what a killed run left
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        lock.release()


def fresh_folder(staging: Path) -> Path:
    folder = staging / os.urandom(4).hex()
    folder.mkdir(parents=True)
    return folder


def check_free(folder: Path, names: Iterable[str]) -> None:
    """Refuse if a file that sptclass did not write has one of these names."""
    ours = Manifest.read(folder).files
    for name in names:
        if name not in ours and os.path.lexists(folder / name):
            problem = "sptclass did not write this file, and would have to replace it."
            remedy = "Move it away, or choose another folder with -o."
            raise OutputError(folder / name, problem, remedy)


def publish(staged: Path, folder: Path) -> list[Path]:
    """Put sealed files in place of the folder's last ones. Gives the edited files it set aside."""
    names = list(Manifest.read(staged).files)
    check_free(folder, names)
    with writing(folder):
        set_aside = _clear(folder)
        if folder.exists():
            _move_each(staged, folder, names)
        else:
            folder.parent.mkdir(parents=True, exist_ok=True)
            staged.rename(folder)
    return set_aside


def _clear(folder: Path) -> list[Path]:
    """Remove what we wrote last time, and the folder too if it was a cell's and nothing is left."""
    old = Manifest.read(folder).files
    present = [name for name in reversed(_records_last(old)) if (folder / name).is_file()]
    edited = [name for name in present if fingerprint(folder / name) != old[name]]
    set_aside = [_set_aside(folder / name) for name in edited]
    for name in present:
        (folder / name).unlink(missing_ok=True)
    for emptied in {(folder / name).parent for name in old} - {folder}:
        with suppress(OSError):
            emptied.rmdir()
    if old and list(folder.iterdir()) == [folder / MANIFEST] and not folder.is_symlink():
        (folder / MANIFEST).unlink()
        folder.rmdir()
    return set_aside


def _move_each(staged: Path, folder: Path, names: Iterable[str]) -> None:
    """The manifest goes first, so that a later run knows the files as ours if this one dies."""
    for name in (MANIFEST, *_records_last(names)):
        (folder / name).parent.mkdir(exist_ok=True)
        (staged / name).replace(folder / name)


def _records_last(names: Iterable[str]) -> list[str]:
    """In this order, a `run.json` never stands beside missing tables."""
    return sorted(names, key=lambda name: name.endswith("run.json"))


def _set_aside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}.edited{number or ''}") for number in count())
    return path.rename(next(name for name in names if not os.path.lexists(name)))
