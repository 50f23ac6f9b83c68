"""The list of the files that sptclass wrote into a folder, and of what it made them from."""

import hashlib
import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from sptclass.errors import OutputError

MANIFEST = "sptclass-manifest.json"
FORMAT_VERSION = 1
BLOCK_BYTES = 1 << 20


@dataclass(frozen=True)
class Manifest:
    """`stamp` is a digest of all that the files depend on, so an equal stamp means no work."""

    stamp: str = ""
    about: Mapping[str, Any] = field(default_factory=dict)
    files: Mapping[str, list[int]] = field(default_factory=dict)  # size and CRC-32, by path

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """An empty one if sptclass has written nothing there."""
        path = folder / MANIFEST
        try:
            document = json.loads(path.read_bytes())
            if document["format_version"] > FORMAT_VERSION:
                raise OutputError(
                    path, "A newer sptclass wrote these results.", "Upgrade sptclass."
                )
            return cls(document["stamp"], document["about"], document["files"])
        except (FileNotFoundError, NotADirectoryError):
            return cls()
        except (OSError, ValueError, KeyError, TypeError) as error:
            problem = "It cannot be read, so sptclass cannot tell its own files from yours."
            raise OutputError(path, problem, "Move its folder away, and run again.") from error

    def is_current(self, folder: Path, stamp: str) -> bool:
        """Whether the files were made from this, and are all still there."""
        sizes = (_size(folder / name) == size for name, (size, _) in self.files.items())
        return stamp == self.stamp and all(sizes)


def seal(folder: Path, stamp: str, about: Mapping[str, Any]) -> None:
    """List every file of a freshly written folder in its manifest."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    files = {path.relative_to(folder).as_posix(): fingerprint(path) for path in paths}
    document = {"format_version": FORMAT_VERSION, **asdict(Manifest(stamp, about, files))}
    (folder / MANIFEST).write_text(json.dumps(document, indent=1) + "\n", "utf-8")


def fingerprint(path: Path) -> list[int]:
    size = crc = 0
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            size, crc = size + len(block), zlib.crc32(block, crc)
    return [size, crc]


def digest(*parts: object) -> str:
    """A stamp of plain values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def _size(path: Path) -> int | None:
    return path.stat().st_size if path.is_file() else None
