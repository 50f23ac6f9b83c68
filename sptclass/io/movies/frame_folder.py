"""A folder of numbered TIFF files, one a time point."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from sptclass.data import Pixels
from sptclass.errors import InputError
from sptclass.io.damage import reading
from sptclass.io.formats import TIFF, format_by_suffix
from sptclass.io.movies import tiff
from sptclass.io.movies.stack import Plane, Series, Stack
from sptclass.io.movies.tiff_pages import TiffPages
from sptclass.io.names import is_hidden, is_label_name, natural_order

# What the word before a number says that it counts. R is the position.
_AXIS_WORDS = {
    "T": "t|tp|time|frame|img",
    "Z": "z|slice",
    "C": "c|ch|channel|w",
    "R": "p|pos|position|s|xy|series|cell",
}


def frame_sets(folder: Path) -> list[list[Path]]:
    """The sets of single frames in a folder whose names differ only in their numbers."""
    alike = defaultdict(list)
    for file in sorted(folder.iterdir(), key=lambda file: natural_order(file.name)):
        if format_by_suffix(file) is TIFF and not is_hidden(file) and not is_label_name(file):
            alike[re.sub(r"\d+", "#", file.name)].append(file)
    return [files for files in alike.values() if len(files) > 1 and are_single_frames(files)]


def are_single_frames(files: list[Path]) -> bool:
    """If the largest that can be read is a lone time point, so are the others."""
    for file in sorted(filter(Path.is_file, files), key=lambda file: -file.stat().st_size)[:3]:
        try:
            with reading(file), tiff.open_series(file) as series:
                if len(series) > 1 or len(series[0].files) > 1:
                    return False
                sizes = series[0].load().sizes
                return sizes.t == sizes.z == 1
        except InputError:
            continue
    return False


@contextmanager
def open_series(folder: Path) -> Iterator[list[Series]]:
    sets = frame_sets(folder)
    if not sets:
        problem = "The folder holds no numbered single frames."
        raise InputError(folder, problem, "Give a movie, or a folder of one TIFF a time point.")
    yield [series for files in sets for series in _positions(folder, files, len(sets) > 1)]


def _positions(folder: Path, files: list[Path], needs_name: bool) -> Iterator[Series]:
    counters = _counters(folder, files)
    zeros = np.zeros(len(files), int)
    planes = np.column_stack([_from_zero(counters.get(axis, zeros)) for axis in "TZC"]).tolist()
    stem = re.sub(r"\d+", "", files[0].stem).strip("_- ") if needs_name else ""
    positions = counters.get("R", zeros)
    for position in np.unique(positions):
        places = {Plane(*planes[n]): files[n] for n in np.flatnonzero(positions == position)}
        name = f"{stem} position {position}".strip() if "R" in counters else stem
        yield Series(name, tuple(places.values()), partial(_load, places))


def _from_zero(numbers: np.ndarray) -> np.ndarray:
    """Counting from 0 in steps of 1, also where only every nth frame was saved."""
    return (numbers - numbers.min()) // (np.gcd.reduce(numbers - numbers.min()) or 1)


def _counters(folder: Path, files: list[Path]) -> dict[str, np.ndarray]:
    """The numbers in the names that vary, by the axis that they count."""
    words = re.findall(r"([a-z]*)[_\- ]?\d+", files[0].name.lower())
    numbers = np.array([[int(n[-18:]) for n in re.findall(r"\d+", file.name)] for file in files])
    varying = [(word, one) for word, one in zip(words, numbers.T, strict=True) if np.ptp(one)]
    if len(varying) == 1:
        counters = {"Z" if _axis(varying[0][0]) == "Z" else "T": varying[0][1]}
    else:
        counters = {_axis(word): one for word, one in varying}
    if len(counters) < len(varying) or len(np.unique(numbers, axis=0)) < len(files):
        problem = f"The names, {files[0].name} to {files[-1].name}, do not show the frames' order."
        remedy = "Keep one movie a folder, numbered like frame_0001.tif or c1_t0001.tif."
        raise InputError(folder, problem, remedy)
    return counters


def _axis(word: str) -> str:
    return next((axis for axis, words in _AXIS_WORDS.items() if re.fullmatch(words, word)), "T")


def _load(places: dict[Plane, Path]) -> Stack:
    first_file = next(iter(places.values()))
    with reading(first_file), tiff.open_series(first_file) as series:
        first = series[0].load()
        origin = Plane(0, 0, 0)
        readings, dtype = first.readings([origin]), first.read_plane(origin).dtype
    n_times, n_slices, n_named_channels = (np.max(list(places), axis=0) + 1).tolist()
    per_file = first.sizes.c

    def file_plane(plane: Plane) -> Plane:
        return plane._replace(c=plane.c // per_file)

    def read_plane(plane: Plane) -> Pixels:
        file = places[file_plane(plane)]
        pages = TiffPages.of_file(file)
        pages.check_whole()
        with reading(file):
            pixels = pages.read(plane.c % per_file)
        if len(pages) != per_file or pixels.dtype.str[1:] != dtype.str[1:]:
            problem = f"It differs from {first_file.name} in its bit depth or its number of pages."
            raise InputError(file, problem, "Keep only one movie's frames in the folder.")
        return pixels

    return Stack(
        sizes=Plane(n_times, n_slices, n_named_channels * per_file),
        frame_shape=first.frame_shape,
        read_plane=read_plane,
        readings=lambda _: readings,
        has_plane=lambda plane: file_plane(plane) in places,
    )
