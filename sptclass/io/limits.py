"""How large an input may be. Each limit is far above real use, and is checked before the cost."""

from os import PathLike
from pathlib import Path

from sptclass.errors import InputError

Source = str | PathLike[str]

MAX_FRAME_PIXELS = 8192 * 8192
MAX_FRAMES = 10_000_000
MAX_SPOTS_PER_FRAME = 100_000
MAX_XML_BYTES = 4_000_000_000
MAX_ROI_BYTES = 100_000_000
MAX_CELLS = 10_000


def check_limit(source: Source, amount: float, limit: int, what: str, remedy: str) -> None:
    """Refuse an `amount` of `what`, such as "pixels a frame", that is past its limit."""
    if amount > limit:
        raise InputError(source, f"It has {amount:,.0f} {what}; the limit is {limit:,}.", remedy)


def check_frame_size(source: Source, height: int, width: int) -> None:
    remedy = "Crop the movie to the cells."
    check_limit(source, height * width, MAX_FRAME_PIXELS, "pixels a frame", remedy)


def check_plane_count(source: Source, n_planes: int) -> None:
    check_limit(source, n_planes, MAX_FRAMES, "planes", "Split the movie into shorter ones.")


def check_xml_size(path: Path) -> None:
    remedy = "Export the spots as CSV instead, or track a shorter part of the movie."
    check_limit(path, path.stat().st_size, MAX_XML_BYTES, "bytes of XML", remedy)


def check_cell_count(source: Source, n_cells: int) -> None:
    check_limit(source, n_cells, MAX_CELLS, "regions", "Give a file that outlines whole cells.")
