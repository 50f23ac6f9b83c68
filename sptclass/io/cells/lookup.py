"""Which file outlines a field's cells."""

import re
import zipfile
from pathlib import Path

from sptclass.errors import InputError
from sptclass.io.damage import reading
from sptclass.io.discovery import inputs_among
from sptclass.io.fields import Field
from sptclass.io.names import LABEL_ENDING, bare_name, is_hidden
from sptclass.settings import NO_ROIS, InputSettings

_PICTURE = r"\.(png|tiff?)"
# What may follow the movie's name, the most deliberate first.
_ENDINGS = (r"([-_. ](roiset|rois?))?\.zip", r"([-_. ]rois?)?\.roi", LABEL_ENDING + _PICTURE)


def find_roi_file(field: Field, settings: InputSettings) -> Path | None:
    """The file that --rois gives, else one named like the movie beside it, else None."""
    if settings.rois is None:
        with reading(field.path.parent):
            return _beside(field)
    if settings.rois == NO_ROIS:
        return None
    given = Path(settings.rois)
    if given.is_file():
        return given
    if not given.is_dir():
        raise InputError(given, "There is no such file or folder.", "Correct --rois.")
    # Movies of different conditions often share names, so a sub-folder like theirs comes first.
    for folder in filter(Path.is_dir, (given / field.path.absolute().parent.name, given)):
        if found := _named_like(field, folder, (*_ENDINGS, _PICTURE)):
            return found
    problem = f"The --rois folder {given} has no outlines for it."
    raise InputError(field.path, problem, f"Save them there as {_own_name(field)}.zip.")


def _own_name(field: Field) -> str:
    return "_".join(filter(None, (bare_name(field.path.absolute()), field.name)))


def _beside(field: Field) -> Path | None:
    folder = field.path.absolute().parent
    if found := _named_like(field, folder, _ENDINGS):
        return found
    home = field.path if field.path.is_dir() else folder
    files = sorted(path for path in home.iterdir() if not is_hidden(path))
    unnamed = next((path for path in files if path.name.lower() == "roiset.zip"), None)
    if unnamed is None:
        return None
    inputs = list(inputs_among(home, [path for path in files if path.is_file()]))
    return unnamed if len(inputs) == 1 and not field.name else None  # else whose is it?


def _named_like(field: Field, folder: Path, endings: tuple[str, ...]) -> Path | None:
    path = field.path.absolute()
    stems = "|".join(map(re.escape, (bare_name(path), path.stem, path.name)))
    own = {file.resolve() for file in field.files}
    files = sorted(file for file in folder.iterdir() if re.match(f"(?i){stems}", file.name))

    def first_match(start: str) -> Path | None:
        matches = (f for end in endings for f in files if re.fullmatch(f"(?i){start}{end}", f.name))
        return next((f for f in matches if f.resolve() not in own and _may_outline(f)), None)

    shared = first_match(f"({stems})")
    if not field.name:
        return shared
    found = first_match(f"({stems})[-_. ]{re.escape(field.name)}")
    if shared and not found:
        problem = (
            f"It has several fields of view, and {shared.name} does not say which it outlines."
        )
        remedy = f"Name it like {_own_name(field)}{shared.suffix}, or give it with --rois for all."
        raise InputError(field.path, problem, remedy)
    return found


def _may_outline(file: Path) -> bool:
    """False for an archive of something else, such as the movie itself."""
    if file.suffix.lower() != ".zip" or not zipfile.is_zipfile(file):
        return True
    with zipfile.ZipFile(file) as archive:
        return any(name.lower().endswith(".roi") for name in archive.namelist())
