"""Finding the inputs, and the condition and replicate that each one's place gives it."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from sptclass.batch.manifest import MANIFEST, Manifest
from sptclass.errors import InputError
from sptclass.io import find_inputs
from sptclass.io.formats import SUPPORTED
from sptclass.io.names import natural_order

# A condition with such a name comes first, so that differences are taken from it.
_CONTROL = re.compile(
    r"(?<![a-z])(control|ctrl|ctl|basal|baseline|untreated|unstimulated|vehicle|dmso|mock|wt|"
    r"wild.?type|before)(?![a-z])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Input:
    """A file, or a folder of single frames."""

    path: Path
    folders: tuple[str, ...] = ()  # those that lead to it, to name its results by
    condition: str = ""
    replicate: str = ""


def gather(paths: Sequence[Path], sheet: Path | None) -> list[Input]:
    """The files given and those in the folders given, each once, controls first."""
    given = list(dict.fromkeys(absolute(path) for path in paths))
    folders = [path for path in given if path.is_dir()]
    inside = {folder: _inside(folder, sheet) for folder in folders}
    several = sum(found != [folder] for folder, found in inside.items()) > 1
    inputs = [_placed(path, folder, several) for folder in folders for path in inside[folder]]
    seen = {found.path for found in inputs}
    inputs += _told_apart([path for path in given if path not in inside and path not in seen])
    unique = list({found.path: found for found in inputs}.values())
    if not any(found.path.exists() for found in unique):
        raise InputError(given[0] if given else ".", "There is no such file.", "Check the path.")
    return sorted(_real_replicates(unique), key=_order)


def absolute(path: str | Path) -> Path:
    """Without following links, whose own names are the ones that users know."""
    return Path(os.path.normpath(Path(path).absolute()))


def _inside(folder: Path, sheet: Path | None) -> list[Path]:
    skipped = {*(folder / name for name in Manifest.read(folder).files), sheet and absolute(sheet)}
    found = find_inputs(folder, lambda path: path in skipped or os.path.lexists(path / MANIFEST))
    if not found:
        raise InputError(folder, "There is no movie or track file in this folder.", SUPPORTED)
    return found


def _placed(path: Path, folder: Path, several: bool) -> Input:
    """Sub-folders are conditions, and theirs replicates. Several folders are a level too."""
    if path == folder:
        return Input(path)
    below = path.relative_to(folder).parts[:-1]
    if not several:
        return Input(path, below, *below[:2])
    return Input(path, (folder.name, *below), *(folder.name, *below)[:2])


def _told_apart(files: Sequence[Path]) -> list[Input]:
    """Files of equal name are named by their folders too."""
    uses = Counter(path.name.casefold() for path in files)
    twins = [path for path in files if uses[path.name.casefold()] > 1]
    levels = zip(*(path.parent.parts[1:] for path in twins), strict=False)
    n_shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return [
        Input(path, path.parent.parts[1 + n_shared :] if path in twins else ()) for path in files
    ]


def _real_replicates(inputs: list[Input]) -> list[Input]:
    """A folder for each acquisition, as microscopes make them, is no replicate."""
    sizes = Counter((found.condition, found.replicate) for found in inputs if found.replicate)
    if all(size == 1 for size in sizes.values()):
        return [replace(found, replicate="") for found in inputs]
    return inputs


def _order(found: Input) -> tuple[object, ...]:
    place = (found.condition, *found.folders, found.path.name)
    return (not _CONTROL.search(found.condition), [natural_order(part) for part in place])
