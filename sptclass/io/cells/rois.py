"""Reading cell outlines, whichever kind of file holds them."""

from pathlib import Path

from sptclass.data import Roi
from sptclass.errors import InputError
from sptclass.io.damage import reading
from sptclass.io.formats import PNG_SIGNATURE, TIFF, read_head


def read_rois(path: Path, shape: tuple[int, int] | None) -> list[Roi]:
    """The cells in a file, under unique names. `shape` is the movie's (height, width), if known."""
    head = read_head(path)
    with reading(path):
        if head.startswith((b"Iout", b"PK")):
            from sptclass.io.cells.imagej import read_imagej_rois

            return read_imagej_rois(path, shape)
        if head.startswith((PNG_SIGNATURE, *TIFF.signatures)):
            from sptclass.io.cells.labels import read_label_image

            return read_label_image(path, shape)
    remedy = "Give an ImageJ .roi or RoiSet.zip, or a label image as PNG or TIFF."
    raise InputError(path, "It holds no cell outlines that sptclass reads.", remedy)
