"""The fields of view in an input, and opening one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

from sptclass.data import Movie, Tracks
from sptclass.io.calibration import usable_value
from sptclass.io.damage import reading
from sptclass.io.formats import Format, detect_format
from sptclass.io.movies.stack import Plane, movie_from_stack
from sptclass.io.names import unique_names
from sptclass.io.tracks.points import tracks_from_points
from sptclass.settings import InputSettings


@dataclass(frozen=True)
class Field:
    """One field of view. It holds no open file, so it can be sent to a worker."""

    path: Path
    name: str  # empty for an input's only field; else unique, and safe in a file name
    files: tuple[Path, ...]
    format: Format
    index: int
    settings: InputSettings

    @property
    def is_movie(self) -> bool:
        return self.format.is_movie

    @contextmanager
    def open(self) -> Iterator[Movie | Tracks]:
        """The movie or the tracks, with the settings applied."""
        source = f"{self.path} ({self.name})" if self.name else str(self.path)
        reader = _reader(self.format)
        content: Movie | Tracks
        with ExitStack() as open_files:
            with reading(source):
                if self.is_movie:
                    series = open_files.enter_context(reader.open_series(self.path))[self.index]
                    content = movie_from_stack(source, series.load(), self.settings)
                else:
                    content = tracks_from_points(
                        source, reader.read_points(self.path, self.settings), self.settings
                    )
            yield content


def list_fields(path: Path, settings: InputSettings) -> list[Field]:
    """Each position or series of a movie, or the one field of a track file. Reads headers only."""
    found = detect_format(path)
    if not found.is_movie:
        return [Field(path, "", (path,), found, 0, settings)]
    reader = _reader(found)
    with reading(path), reader.open_series(path) as all_series:
        if not all_series:
            raise EOFError("it holds no image")
        names = unique_names([one.name for one in all_series], "series")
        return [
            Field(path, name if len(names) > 1 else "", series.files, found, index, settings)
            for index, (name, series) in enumerate(zip(names, all_series, strict=True))
        ]


def stored_pixel_size_um(movie_path: Path) -> float | None:
    """The pixel size that a movie's first series states, with no option applied."""
    with reading(movie_path), _reader(detect_format(movie_path)).open_series(movie_path) as series:
        readings = series[0].load().readings([Plane(0, 0, 0)])
    sizes = (usable_value(one) for one in readings if one.quantity == "pixel_size_um")
    return next(filter(None, sizes), None)


def _reader(found: Format) -> ModuleType:
    return import_module(f"sptclass.io.{found.reader}")
