"""Names from files, made fit to name folders."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

LONGEST_NAME = 60
LABEL_ENDING = r"[-_. ](cp_masks|masks?|labels?)"  # after a movie's name, marks its label image


def unique_names(names: Sequence[str], fallback: str) -> list[str]:
    """The names without what file systems forbid, numbered where they are empty or repeat."""
    safe = [
        re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", name)[:LONGEST_NAME].strip(" .") for name in names
    ]
    uses = Counter(name.casefold() for name in safe)
    taken, unique = set(uses), []
    for number, name in enumerate(safe, start=1):
        if not name or uses[name.casefold()] > 1:
            name = f"{name or fallback}-{number}"
            while name.casefold() in taken:
                name += f"-{number}"
            taken.add(name.casefold())
        unique.append(name)
    return unique


def natural_order(name: str) -> list[tuple[str, int]]:
    """A sort key that puts frame2 before frame10."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"(\D*)(\d*)", name)]


def is_hidden(path: Path) -> bool:
    """Also what Excel, macOS and zip programs leave beside a file."""
    return path.name.startswith((".", "~$", "__MACOSX"))


def bare_name(path: Path) -> str:
    """A file's name less its extension, which for OME-TIFF is a double one."""
    return path.name if path.is_dir() else re.sub(r"(?i)\.ome$", "", path.stem)


def is_label_name(path: Path) -> bool:
    return re.search(f"(?i){LABEL_ENDING}$", bare_name(path)) is not None
