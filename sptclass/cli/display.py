"""Messages and progress, all on standard error. Users' text is never read as markup."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from sptclass.errors import OutputError

if TYPE_CHECKING:
    import rich.progress
    from rich.console import Console

    from sptclass.data import Progress


@cache
def console() -> "Console":
    from rich.console import Console

    return Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def say(text: str, style: str | None = None) -> None:
    if sys.stderr.isatty():
        console().print(text, style=style)
    else:
        print(text, file=sys.stderr)


def warn(text: str) -> None:
    say(f"Warning: {text}", "yellow")


def error(text: str) -> None:
    say(f"Error: {text}", "red")


def bars() -> "rich.progress.Progress":
    """Progress bars that vanish when done, and show nothing in a log file."""
    from rich.progress import (
        BarColumn,
        Progress,
        TaskProgressColumn,
        TextColumn,
        TimeRemainingColumn,
    )

    columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn(compact=True)
    return Progress(
        TextColumn("{task.description}", markup=False),
        *columns,
        console=console(),
        transient=True,
        disable=not console().is_terminal,
    )


@contextmanager
def one_bar() -> Iterator["Progress"]:
    with bars() as shown:
        task = shown.add_task("Starting", total=None)
        yield lambda stage, done, total: shown.update(
            task, description=stage, completed=done, total=total
        )


@contextmanager
def writing(path: Path, replace: bool = False) -> Iterator[Path]:
    """A draft to write to, which becomes `path` only once it is whole."""
    remedy = "Choose another name with --output."
    if path.exists() and not replace:
        raise OutputError(path, "It exists already.", remedy)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".sptclass-") as folder:
            yield (draft := Path(folder) / path.name)
            draft.replace(path)
    except OSError as problem:
        cause = f"It cannot be written ({problem.strerror or problem})."
        raise OutputError(path, cause, remedy) from problem
    say(f"Wrote {path}")
