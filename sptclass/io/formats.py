"""Telling a file's format from its first bytes."""

from dataclasses import dataclass
from pathlib import Path

from sptclass.errors import InputError
from sptclass.io.damage import reading

HEAD_BYTES = 4096
PNG_SIGNATURE = b"\x89PNG"
SUPPORTED = "Give a TIFF, STK, CZI, ND2 or LIF movie, or tracks as CSV, Excel, XML or .mat."


@dataclass(frozen=True)
class Format:
    reader: str  # a module, imported only when a file needs it
    signatures: tuple[bytes, ...]
    suffixes: tuple[str, ...]

    @property
    def is_movie(self) -> bool:
        return self.reader.startswith("movies.")


TIFF = Format(
    "movies.tiff",
    (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
    (".tif", ".tiff", ".stk", ".btf", ".tf8", ".tf2", ".lsm"),
)
CZI = Format("movies.czi", (b"ZISRAWFILE",), (".czi",))
ND2 = Format("movies.nd2", (b"\xda\xce\xbe\x0a", b"\0\0\0\x0cjP  "), (".nd2",))
LIF = Format("movies.lif", (b"\x70\0\0\0",), (".lif",))
FRAME_FOLDER = Format("movies.frame_folder", (), ())
XML = Format("tracks.xml", (b"<",), (".xml",))
MATLAB = Format("tracks.utrack", (b"MATLAB ",), (".mat",))
WORKBOOK = Format("tracks.table_file", (b"PK\3\4", b"\xd0\xcf\x11\xe0"), (".xlsx", ".xlsm", ".xls"))
TEXT = Format("tracks.table_file", (), (".csv", ".tsv", ".txt"))
FORMATS = (TIFF, CZI, ND2, LIF, XML, MATLAB, WORKBOOK, TEXT)


def format_by_suffix(path: Path) -> Format | None:
    return next((known for known in FORMATS if path.suffix.lower() in known.suffixes), None)


def read_head(path: Path) -> bytes:
    with reading(path), path.open("rb") as file:
        return file.read(HEAD_BYTES)


def detect_format(path: Path) -> Format:
    if path.is_dir():
        return FRAME_FOLDER
    head = read_head(path)
    if not head:
        raise InputError(path, "The file is empty.", "Copy it again from the original.")
    start = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    found = next((known for known in FORMATS if start.startswith(known.signatures)), None)
    named = format_by_suffix(path)
    if found and (found is not WORKBOOK or named in (WORKBOOK, TEXT)):  # any archive starts so
        return found
    if named and named.is_movie:
        problem = f"It is not an image file, although its name ends in {path.suffix}."
        raise InputError(path, problem, SUPPORTED)
    if b"\0" in head and named is TEXT:
        raise InputError(path, "It is not UTF-8 text.", "Save it as CSV UTF-8.")
    if b"\0" in head:
        raise InputError(path, "It is in no format that sptclass reads.", SUPPORTED)
    return TEXT
