"""`sptclass run` and `sptclass compare`. Each gives False if an input failed."""

from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Annotated

from cyclopts import Parameter

from sptclass.cli import display
from sptclass.cli.options import (
    OUTPUT,
    BatchOptions,
    InputOptions,
    MotionOptions,
    SettingsFile,
    TrackingOptions,
)
from sptclass.settings import (
    BatchSettings,
    InputSettings,
    MotionSettings,
    Settings,
    TrackingSettings,
)


def run(
    inputs: list[Path],
    /,
    *,
    output: Annotated[Path, OUTPUT] = Path("sptclass-results"),
    settings: SettingsFile = None,
    progress_lines: bool = False,
    reading: InputOptions = InputSettings(),
    tracking: TrackingOptions = TrackingSettings(),
    motion: MotionOptions = MotionSettings(),
    batch: BatchOptions = BatchSettings(),
) -> bool:
    """Turn movies, track files or folders of them into reports.

    Parameters
    ----------
    inputs
        Movies, track files or folders.
    output
        The folder for the results. Inputs that are already done there are not done again.
    progress_lines
        Print progress as lines of text, for another program to read.
    """
    from sptclass.batch import run_batch
    from sptclass.cli.batch_display import listening, show_study

    Thread(target=_load_what_comes_after_tracking).start()
    with listening(progress_lines) as listener:
        study = run_batch(inputs, output, Settings(reading, tracking, motion), batch, listener)
    show_study(study)
    finished = [result.folder for result in study.results.values()]
    if len(study.cells) > 1:
        display.say(f"Report: {output / 'index.html'}")
    elif finished and finished[0]:
        display.say(f"Report: {finished[0] / 'report.html'}")
    return not study.failures


def _load_what_comes_after_tracking() -> None:
    """These take a fifth of a run to load, which can be done while the frames are filtered."""
    for library in ("pandas", "jinja2"):
        import_module(library)


def compare(
    results: Path,
    /,
    *,
    sheet: Annotated[
        Path | None, Parameter(help="A table of file, condition and replicate, to group anew.")
    ] = None,
) -> None:
    """Compare the conditions again, from finished results.

    Parameters
    ----------
    results
        The folder that sptclass run wrote.
    """
    from sptclass.batch import compare_results
    from sptclass.cli.batch_display import Messages, show_study

    show_study(compare_results(results, sheet, Messages()))
    display.say(f"Report: {results / 'index.html'}")
