"""Tracking a lone movie in a second process, so that loading the libraries costs no time.

A thread would not do: loading holds Python's lock, and the tracking needs it too.
"""

from collections.abc import Callable
from importlib import import_module

from sptclass.children import Helper
from sptclass.data import Progress, Tracks
from sptclass.errors import InputError
from sptclass.io import Field
from sptclass.report.pages import compile_pages
from sptclass.settings import TrackingSettings


def track_alongside(
    tracker: Helper,
    field: Field,
    settings: TrackingSettings,
    threads: int,
    progress: Progress,
    last_chore: Callable[[], None],
) -> Tracks:
    """The tracks of a movie. `tracker` runs `tracking.child`.

    It leaves a core idle before and after each pass over the frames, and the chores go there.
    """
    tracker.send((field, settings, threads))
    import_module("sptclass.classifier.pipeline")
    after_each_pass = iter([[_load_tables], [compile_pages, last_chore]])
    while isinstance(message := tracker.receive(), tuple):
        stage, done, total = message
        progress(stage, done, total)
        for chore in next(after_each_pass, []) if done == total else []:
            chore()
    if message is None:
        problem = "The process that was tracking it stopped, perhaps for lack of memory."
        raise InputError(field.path, problem, "Repeat the command with --jobs 1, or crop it.")
    if isinstance(message, Exception):
        raise message
    return message.tracks()


def _load_tables() -> None:
    import_module("rich.console")
    import_module("rich.table")
