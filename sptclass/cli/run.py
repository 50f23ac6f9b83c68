"""`sptclass run` and `sptclass compare`. Each gives False if an input failed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from sptclass.children import Helper, available_cores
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
    with _early_tracker(inputs, batch) as tracker:
        from sptclass.batch import run_batch
        from sptclass.cli.batch_display import listening, show_study

        chosen = Settings(reading, tracking, motion)
        with listening(progress_lines) as listener:
            study = run_batch(inputs, output, chosen, batch, listener, tracker)
    show_study(study)
    finished = [result.folder for result in study.results.values()]
    if len(study.cells) > 1:
        display.say(f"Report: {output / 'index.html'}")
    elif finished and finished[0]:
        display.say(f"Report: {finished[0] / 'report.html'}")
    return not study.failures


@contextmanager
def _early_tracker(inputs: list[Path], batch: BatchSettings) -> Iterator[Helper | None]:
    """If the input may be a lone movie, a process to track it, which starts up as this one does."""
    has_spare_core = (batch.jobs or available_cores()) > 1 and not batch.scheduler
    if not (has_spare_core and len(inputs) == 1 and inputs[0].is_file()):
        yield None
        return
    tracker = Helper("sptclass.tracking.child")
    try:
        yield tracker
    finally:
        tracker.end()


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
