"""Putting our Jython scripts into a Fiji, and taking them out again. Nobody's edits are lost."""

import hashlib
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path

from sptclass import __version__
from sptclass.errors import OutputError

FORMAT_VERSION = 1
MODULE = "jars/Lib/sptclass_fiji"
RECORD = f"{MODULE}/installation.json"
# Where Fiji looks for our folders: on Jython's path, in the menu, in the editor's templates.
_PLACES = {
    "sptclass_fiji": MODULE,
    "menu": "scripts/Plugins/sptclass",
    "examples": "script_templates/sptclass",
}


@dataclass(frozen=True)
class Installation:
    """What was put into a Fiji."""

    version: str = ""
    command: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # SHA-256, by path in the Fiji

    @classmethod
    def read(cls, fiji: Path) -> "Installation":
        """An empty one if there is no readable record, which installing again mends."""
        try:
            record = json.loads((fiji / RECORD).read_bytes())
            if record["format_version"] > FORMAT_VERSION:
                raise OutputError(fiji / RECORD, "A newer sptclass wrote it.", "Upgrade sptclass.")
            return cls(record["version"], record["command"], record["files"])
        except (OSError, ValueError, KeyError, TypeError):
            return cls()


def own_command() -> list[str]:
    """Python is named without following links, since they lead out of a virtual environment."""
    return [sys.executable, "-P", "-m", "sptclass"]


def install(fiji: Path) -> list[Path]:
    """Replace any earlier installation. Gives the files, edited or not ours, that it set aside."""
    contents = _contents(own_command())
    files = {name: _checksum(content) for name, content in contents.items()}
    record = asdict(Installation(__version__, own_command(), files))
    set_aside = uninstall(fiji)
    with _changing(fiji):
        for name, content in contents.items():
            (fiji / name).parent.mkdir(parents=True, exist_ok=True)
            (fiji / name).write_bytes(content)
        text = json.dumps({"format_version": FORMAT_VERSION, **record}, indent=1)
        (fiji / RECORD).write_text(text + "\n", "utf-8")
    return set_aside


def uninstall(fiji: Path) -> list[Path]:
    """Remove what `install` wrote. Gives the files, edited or not ours, that it set aside."""
    recorded, current = Installation.read(fiji).files, _contents(own_command())
    ours = {*recorded.values(), *map(_checksum, current.values())}
    present = [fiji / name for name in sorted({*recorded, *current}) if (fiji / name).is_file()]
    with _changing(fiji):
        set_aside = [_set_aside(p) for p in present if _checksum(p.read_bytes()) not in ours]
        for path in (*present, *(fiji / MODULE).glob("*$py.class"), fiji / RECORD):
            path.unlink(missing_ok=True)
    for place in _PLACES.values():
        for folder in (fiji / place, (fiji / place).parent):
            with suppress(OSError):  # it holds other files
                folder.rmdir()
    return set_aside


def outdated_files(fiji: Path) -> list[str]:
    """The scripts that are missing from a Fiji, or differ from this sptclass's."""
    contents = _contents(Installation.read(fiji).command)
    return [
        name
        for name, content in contents.items()
        if not (fiji / name).is_file() or (fiji / name).read_bytes() != content
    ]


def _contents(command: list[str]) -> dict[str, bytes]:
    contents = {
        f"{place}/{script.name}": script.read_bytes()
        for folder, place in _PLACES.items()
        for script in sorted((_shipped_scripts() / folder).glob("*.py"))
    }
    words = ", ".join(f"u{word!a}" for word in command)
    location = f'"""Written by `sptclass fiji install`."""\n\nCOMMAND = [{words}]\n'
    return contents | {f"{MODULE}/location.py": location.encode()}


def _shipped_scripts() -> Path:
    """A wheel has them in this package; a checkout, at its top."""
    in_wheel = Path(__file__).with_name("scripts")
    return in_wheel if in_wheel.is_dir() else Path(__file__).parents[2] / "fiji_scripts"


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _set_aside(path: Path) -> Path:
    """Under an ending that keeps it out of Fiji's menus."""
    names = (path.with_name(f"{path.name}.edited{number or ''}") for number in count())
    return path.rename(next(name for name in names if not name.exists()))


@contextmanager
def _changing(fiji: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        problem = f"This Fiji cannot be changed ({error.strerror}: {error.filename})."
        remedy = "Move Fiji to a folder of your own, and name that with --fiji."
        raise OutputError(fiji, problem, remedy) from error
