"""What the columns of a track table mean: the usual names, and each tracker's conventions."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from sptclass.errors import SettingsError
from sptclass.io.units import is_length, is_time, unit_symbol

_AXIS = (
    "{0} position{0} pos{0} {0}position {0}pos {0}coordinate {0}coord coordinate{0} coord{0} "
    "centroid{0} {0}centroid center{0} centre{0} location{0}"
)
# In lower case and without punctuation; the likeliest first.
USUAL_NAMES = {
    "track": "trackid trajectory particle track trajectoryid particleid tracknumber trackno "
    "tracknr trackn trackindex trajectorynumber trajectoryno traj trajid trajidx tid tracks "
    "molecule moleculeid id",
    "frame": "frame framenumber frameno framenr frameindex frameidx frameid framenum frames "
    "timepoint timeindex slice slicen sliceno",
    "time": "positiont t time timestamp elapsedtime",
    "x": _AXIS.format("x"),
    "y": _AXIS.format("y"),
    "z": _AXIS.format("z"),
    "quality": "quality",
    "unit": "unit units",
}
_ROLES = {name: role for role, names in USUAL_NAMES.items() for name in names.split()}
NAMEABLE_ROLES = ("track", "frame", "time", "x", "y", "z")
COLUMNS_EXAMPLE = "--columns track=Molecule,frame=Image,x=PosX,y=PosY"


@dataclass(frozen=True)
class Dialect:
    """A tracker's table. It is told by having all of `signature` among its column names."""

    name: str
    signature: str
    unit: str = ""
    time_unit: str = ""
    pixel_centre: float = 0.0
    may_branch: bool = False
    is_generic: bool = False  # anyone might choose these names, for another unit


DIALECTS = (
    Dialect("Imaris", "positionx unit collection time", time_unit="frame", may_branch=True),
    Dialect("TrackMate CSV", "positionx trackid id frame", may_branch=True),
    Dialect("MOSAIC", "trajectory frame x y m0 npscore", unit="px", pixel_centre=0.5),
    Dialect("swift", "trackid segid frame x y"),
    Dialect("Spot-On", "trajectory frame t x y", unit="um", time_unit="s", is_generic=True),
    Dialect("quot and saspt", "trajectory frame x y", unit="px", is_generic=True),
    Dialect("trackpy", "particle frame x y", unit="px"),
    Dialect("trackpy", "trackid frame x y mass ecc", unit="px"),
    Dialect("plain table", ""),
)


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    name: str  # as in USUAL_NAMES
    unit: str


def parse_header(header: Sequence[str]) -> list[Column]:
    return [Column(index, title, *_name_and_unit(title)) for index, title in enumerate(header)]


@lru_cache(maxsize=1024)
def _name_and_unit(title: str) -> tuple[str, str]:
    if bracketed := re.fullmatch(r"(.+?)[(\[](.*)[)\]]", title):
        return _plain(bracketed[1]), bracketed[2]
    if suffixed := re.fullmatch(r"(.+?)(?:[ _]in)?[ _./,-]+([^ _./,-]+)", title):
        name, symbol = _plain(suffixed[1]), unit_symbol(suffixed[2])
        # t_min is in minutes, but x_min is a minimum.
        if is_length(symbol) or (is_time(symbol) and _ROLES.get(name) == "time"):
            return name, suffixed[2]
    return _plain(title), ""


def _plain(title: str) -> str:
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKC", title).lower())


def find_dialect(columns: list[Column]) -> Dialect:
    names = {column.name for column in columns}
    return next(dialect for dialect in DIALECTS if names.issuperset(dialect.signature.split()))


def named_columns(option: str | None) -> dict[str, str]:
    """The titles, or the numbers from 1, that --columns gives, by role."""
    named = {}
    for pair in re.split(r",(?=[^,=]*=)", option) if option else ():
        role, _, title = (part.strip() for part in pair.partition("="))
        role = {"track_id": "track", "t": "time"}.get(role.lower(), role.lower())
        if role not in NAMEABLE_ROLES or not title or role in named:
            raise SettingsError(
                f"--columns cannot use {pair.strip()!r}. Name each of "
                f"{', '.join(NAMEABLE_ROLES)} at most once, as in {COLUMNS_EXAMPLE}."
            )
        named[role] = title
    return named


def find_roles(columns: list[Column], named: dict[str, str]) -> dict[str, list[Column]]:
    """The columns that may play each role. Roles that none can play are left out."""
    roles = {role: _titled(columns, title) for role, title in named.items()}
    taken = [column for found in roles.values() for column in found]
    free = [column for column in columns if column.name in _ROLES and column not in taken]
    for name, role in _ROLES.items():
        if role not in named and not roles.get(role):
            roles[role] = [column for column in free if column.name == name]
    return {role: found for role, found in roles.items() if found}


def _titled(columns: list[Column], title: str) -> list[Column]:
    return (
        [column for column in columns if column.title == title]
        or [column for column in columns if column.title.casefold() == title.casefold()]
        or [column for column in columns if str(column.index + 1) == title]
        or [column for column in columns if column.name == title.casefold()]
    )


def missing_roles(header: Sequence[str], named: dict[str, str]) -> list[str]:
    """What a header lacks to be a track table's."""
    roles = find_roles(parse_header(header), named)
    needed = dict.fromkeys(("track", "time" if "time" in roles else "frame", "x", "y", *named))
    return [role for role in needed if role not in roles]
