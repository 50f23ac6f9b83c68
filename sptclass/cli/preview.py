"""`sptclass preview`."""

from pathlib import Path
from typing import Annotated

from sptclass.cli import display
from sptclass.cli.options import OUTPUT, InputOptions, SettingsFile, TrackingOptions
from sptclass.errors import InputError
from sptclass.settings import InputSettings, TrackingSettings, option_name


def preview(
    movie: Path,
    /,
    *,
    output: Annotated[Path | None, OUTPUT] = None,
    settings: SettingsFile = None,
    reading: InputOptions = InputSettings(),
    tracking: TrackingOptions = TrackingSettings(),
) -> None:
    """Draw what would be detected in a movie, and say which values would be used.

    Parameters
    ----------
    movie
        The movie. Of several positions, the first is shown.
    output
        The PNG picture to write. By default MOVIE-preview.png in the current folder. An earlier
        preview of that name is replaced, but no other file.
    """
    from sptclass.data import Movie
    from sptclass.io import list_fields
    from sptclass.report.preview import draw_preview, is_preview
    from sptclass.tracking.preview import preview_movie

    with list_fields(movie, reading)[0].open() as content:
        if not isinstance(content, Movie):
            raise InputError(movie, "It holds tracks, not a movie.", "Give it to sptclass run.")
        seen = preview_movie(content, tracking)
    for warning in content.warnings:
        display.warn(warning)
    for name, chosen in seen.chosen.items():
        display.say(f"--{option_name(name)} {chosen.value:g}  ({chosen.source})")
    output = output or Path(f"{movie.stem}-preview.png")
    with display.writing(output, replace=is_preview(output)) as draft:
        draw_preview(seen, movie.name, draft)
