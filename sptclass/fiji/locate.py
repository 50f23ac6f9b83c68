"""Where Fiji, its TrackMate and its Java are."""

import os
import platform
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from sptclass.errors import FijiError

VARIABLE = "SPTCLASS_FIJI"
OLDEST_TRACKMATE = (7, 10)
OLDEST_JAVA = 11

_COORDINATE = r"[\w-]+(\.[\w-]+)+(:[\w.-]+)+"
_ENDPOINT = re.compile(rf"{_COORDINATE}(\+{_COORDINATE})*")


@dataclass(frozen=True)
class MavenEndpoint:
    """A Fiji that PyImageJ is to download, such as sc.fiji:fiji:2.17.0."""

    coordinates: str

    def __str__(self) -> str:
        return self.coordinates


Fiji = Path | MavenEndpoint


def named_fiji(option: str | None) -> Fiji | None:
    """The Fiji that `--fiji` or the environment names, if either does."""
    name = option or os.environ.get(VARIABLE)
    if not name:
        return None
    if _ENDPOINT.fullmatch(name):
        return MavenEndpoint(name)
    if folder := _fiji_folder(Path(name).expanduser()):
        return folder
    raise FijiError(
        f"{name} is not a Fiji folder: there is no jars folder in it. Give "
        f"{'--fiji' if option else VARIABLE} the folder that holds jars and plugins."
    )


def usual_fijis() -> list[Path]:
    """The Fijis in the places where people put them."""
    home = Path.home()
    parents = [home, *(home / name for name in ("Applications", "Desktop", "Documents"))]
    parents += [home / "Downloads", home / ".local" / "share", home / "opt"]
    if sys.platform == "win32":
        variables = ("LOCALAPPDATA", "ProgramFiles")
        parents += [Path(os.environ[name]) for name in variables if name in os.environ]
        parents.append(Path(home.anchor))
    else:
        parents += [Path("/Applications"), Path("/opt"), Path("/usr/local")]
    found = (_fiji_folder(p / name) for p in parents for name in ("Fiji", "Fiji.app", "fiji"))
    return list(dict.fromkeys(folder for folder in found if folder))


def local_fijis(option: str | None) -> list[Path]:
    """The Fiji that is named, else all in the usual places. Raises if that makes none."""
    named = named_fiji(option)
    if isinstance(named, MavenEndpoint):
        raise FijiError(
            f"{named} is a download, not a Fiji on this computer. Give --fiji a folder."
        )
    if folders := [named] if named else usual_fijis():
        return folders
    raise FijiError(
        f"No Fiji was found. Name its folder with --fiji or {VARIABLE}, or get one from fiji.sc."
    )


def _fiji_folder(path: Path) -> Path | None:
    # Newer Fijis keep the macOS app beside the jars, and users point at the app or its launcher.
    beside = [path.parent] if path.name.lower().startswith(("fiji", "imagej")) else []
    try:
        folders = [path, path / "Fiji", path / "Fiji.app", *beside] if path.exists() else []
        return next((f.resolve() for f in folders if (f / "jars").is_dir()), None)
    except PermissionError:
        return None


def jars(folder: Path) -> list[Path]:
    return sorted(jar for part in ("jars", "plugins") for jar in (folder / part).rglob("*.jar"))


def trackmate_version(folder: Path) -> tuple[int, ...]:
    """The version in the TrackMate jar's name. Raises if it is missing or too old."""
    matches = (re.match(r"TrackMate_?-(\d+(\.\d+)*)", jar.name) for jar in jars(folder))
    versions = [tuple(map(int, match[1].split("."))) for match in matches if match]
    if not versions or min(versions) < OLDEST_TRACKMATE:
        found = f"TrackMate {dotted(min(versions))}" if versions else "no TrackMate"
        raise FijiError(
            f"The Fiji in {folder} has {found}, and {dotted(OLDEST_TRACKMATE)} or later is "
            "needed. Update it with Help > Update."
        )
    return max(versions)


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def bundled_java(folder: Path) -> Path | None:
    """The home of the newest Java that this Fiji brings for this computer, if it is new enough."""
    system = {"win32": "win", "darwin": "mac"}.get(sys.platform, "linux")
    is_arm = platform.machine().lower() in ("arm64", "aarch64")
    releases = [
        release
        for builds in (folder / "java").glob(f"{system}*")
        if bool(re.search("arm|aarch", builds.name)) == is_arm
        for depth in ("*", "*/Contents/Home", "*/*/Contents/Home")
        for release in builds.glob(f"{depth}/release")
    ]
    version, home = max(((_java_version(r), r.parent) for r in releases), default=(0, None))
    return home if version >= OLDEST_JAVA else None


def _java_version(release: Path) -> int:
    match = re.search(r'JAVA_VERSION="(\d+)', release.read_text("utf-8", "replace"))
    return int(match[1]) if match else 0
