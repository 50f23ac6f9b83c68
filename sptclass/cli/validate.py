"""`sptclass validate`."""

from pathlib import Path
from typing import Annotated

from sptclass.cli import display
from sptclass.cli.options import FLAT, OUTPUT
from sptclass.validation.settings import ValidationSettings


def validate(
    *,
    output: Annotated[Path, OUTPUT] = Path("sptclass-validation"),
    validation: Annotated[ValidationSettings, FLAT] = ValidationSettings(),
) -> None:
    """Repeat the paper's experiments, and benchmark the default model, on simulated tracks.

    Parameters
    ----------
    output
        The folder for the page and its numbers. An earlier validation there is replaced, but no
        other file.
    """
    from sptclass.validation.files import PAGE, write_validation

    if not validation.quick:
        display.say("This takes some minutes. For a rough look in seconds, add --quick.")
    with display.one_bar() as progress:
        set_aside = write_validation(validation, output, progress)
    for path in set_aside:
        display.say(f"A file that you had edited is kept as {path}")
    display.say(f"Wrote {output / PAGE}")
