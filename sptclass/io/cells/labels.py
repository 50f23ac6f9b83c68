"""Label images, in which the pixels of each cell hold its number and the background 0."""

import struct
from pathlib import Path

import cv2
import numpy as np
from scipy.ndimage import find_objects

from sptclass.data import Pixels, Roi
from sptclass.errors import InputError
from sptclass.io.cells.masks import Mask
from sptclass.io.formats import PNG_SIGNATURE, read_head
from sptclass.io.limits import check_cell_count, check_frame_size
from sptclass.io.movies.tiff_pages import TiffPages

_REMEDY = "Give one image of the movie's size, with 0 for the background and a number a cell."
_BINARY_MASK_VALUE = 255


def read_label_image(path: Path, shape: tuple[int, int] | None) -> list[Roi]:
    labels = _as_labels(path, _read_picture(path))
    if shape is not None and labels.shape != tuple(shape):
        sizes = (
            f"{labels.shape[1]}×{labels.shape[0]} pixels, but the movie is {shape[1]}×{shape[0]}"
        )
        raise InputError(path, f"The label image is {sizes}.", _REMEDY)
    values = np.union1d(labels, 0)
    if len(values) == 1:
        raise InputError(path, "The label image marks no cell.", _REMEDY)
    check_cell_count(path, len(values) - 1)
    ranks = values.searchsorted(labels)
    return [
        _cell(f"cell-{values[rank]}", Mask(columns.start, rows.start, ranks[rows, columns] == rank))
        for rank, (rows, columns) in enumerate(find_objects(ranks), start=1)
    ]


def _read_picture(path: Path) -> Pixels:
    if (head := read_head(path)).startswith(PNG_SIGNATURE):
        from imagecodecs import png_decode

        check_frame_size(path, *struct.unpack_from(">II", head, 16))
        return png_decode(path.read_bytes())
    pages = TiffPages.of_file(path)
    pages.check_whole()
    if len(pages) > 1:
        raise InputError(path, f"It is a stack of {len(pages)} images.", _REMEDY)
    return pages.read(0)


def _as_labels(path: Path, picture: Pixels) -> Pixels:
    if picture.ndim == 3:  # grey stored as colour, or a colour a cell
        colours = picture[..., : 3 if picture.shape[2] > 2 else 1].astype(np.int64)
        if np.ptp(colours, axis=2).any():
            packed = colours @ (1 << 32, 1 << 16, 1)
            picture = np.union1d(packed, 0).searchsorted(packed)
        else:
            picture = colours[..., 0]
    is_whole = np.all(np.isfinite(picture)) and np.all(picture == np.rint(picture))
    if not is_whole or picture.min() < 0 or np.mean(picture[:, 1:] != picture[:, :-1]) > 0.5:
        raise InputError(path, "It is a picture, not a label image.", _REMEDY)
    if picture.dtype == bool or np.isin(picture, (0, _BINARY_MASK_VALUE)).all():
        return cv2.connectedComponents((picture > 0).astype(np.uint8))[1]  # a cell a patch
    return picture.astype(np.int64)


def _cell(name: str, mask: Mask) -> Roi:
    contours, _ = cv2.findContours(
        mask.pixels.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )
    corner = np.array([mask.left, mask.top], float)
    return mask.as_roi(name, [contour.reshape(-1, 2) + corner for contour in contours])
