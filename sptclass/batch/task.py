"""The work on one field of view, wherever it runs: here, in a worker or on a cluster."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from sptclass.analysis import classify_field, track_field
from sptclass.batch.alongside import track_alongside
from sptclass.batch.checksums import PendingChecksums, checksums
from sptclass.batch.folder import fresh_folder, writing
from sptclass.batch.manifest import Manifest, seal
from sptclass.batch.results import HeldResult
from sptclass.batch.stamps import Stamps
from sptclass.batch.stored_tracks import TRACKS_FILE, load_tracks, save_tracks
from sptclass.children import Helper
from sptclass.data import Progress, Tracks, no_progress
from sptclass.errors import SptclassError, is_interruption
from sptclass.io import Field
from sptclass.report.files import write_report, write_tables
from sptclass.report.palette import CLASS_COLOURS
from sptclass.results import Cell
from sptclass.settings import Settings, TrackingSettings
from sptclass.study.record import CellRecord, record_cell

_BUSY_CORES = 2  # that tracking fills


@dataclass(frozen=True)
class Task:
    name: str
    field: Field
    roi_file: Path | None
    settings: Settings
    stamps: Stamps
    folder: Path | None  # where its results are to go; None keeps them in memory
    staging: Path | None
    earlier: Manifest
    engine: TrackingSettings  # the tracking settings, once `auto` is decided
    threads: int = 1

    @property
    def may_keep_tracks(self) -> bool:
        return self.earlier.about.get("stamps", {}).get("tracking") == self.stamps.tracking

    @property
    def has_same_files(self) -> bool:
        return self.earlier.about.get("stamps", {}).get("files") == self.stamps.files


@dataclass(frozen=True)
class Outcome:
    """A sealed folder to publish, or the cells by their ROI's name, or why there is neither."""

    staged: Path | None = None
    held: Mapping[str, HeldResult] = field(default_factory=dict)
    error: SptclassError | None = None


def perform(task: Task, progress: Progress = no_progress, tracker: Helper | None = None) -> Outcome:
    """Analyse one field. Whatever goes wrong is this input's failure, not the batch's."""
    try:
        return _analyse(task, progress, tracker)
    except SptclassError as error:
        return Outcome(error=error)
    except MemoryError:
        return failure(task, "There is not enough memory for it. Try fewer --jobs, or crop it.")
    except Exception as error:
        if is_interruption(error):
            raise
        fault = f"{type(error).__name__}: {error}"
        return failure(task, f"A fault in sptclass stopped it ({fault}). Please report this.")


def failure(task: Task, text: str) -> Outcome:
    return Outcome(error=SptclassError(f"{task.field.path}: {text}"))


def _analyse(task: Task, progress: Progress, tracker: Helper | None) -> Outcome:
    known = task.earlier.about["checksums"] if task.has_same_files else None
    sums = PendingChecksums(task.field.files, known)
    if task.threads > _BUSY_CORES or not sums.are_quick:  # else once a core falls idle
        sums.start()
    tracks = _kept_tracks(task, sums) or _track(task, progress, tracker, sums)
    sums.start()
    cells = classify_field(task.field, tracks, task.roi_file, task.settings, progress)
    if task.staging is None:
        return Outcome(held=_held(cells, _records(task, cells, sums.result())))
    with writing(task.folder or task.staging):
        staged = fresh_folder(task.staging)
        if task.field.is_movie:  # a track file is as quick to read again
            save_tracks(staged / TRACKS_FILE, tracks)
        _write_cells(task, staged, cells, sums, progress)
    return Outcome(staged)


def _track(
    task: Task, progress: Progress, tracker: Helper | None, sums: PendingChecksums
) -> Tracks:
    # TrackMate stays with this process, whose Fiji is running already.
    if tracker and task.field.is_movie and task.engine.engine == "builtin":
        return track_alongside(tracker, task.field, task.engine, task.threads, progress, sums.start)
    return track_field(task.field, task.engine, progress, task.threads)


def _kept_tracks(task: Task, sums: PendingChecksums) -> Tracks | None:
    if task.folder and task.may_keep_tracks and sums.result() == task.earlier.about["checksums"]:
        return load_tracks(task.folder / TRACKS_FILE)
    return None


def _records(task: Task, cells: Sequence[Cell], input_sums: dict[str, str]) -> list[CellRecord]:
    sums = input_sums | checksums([task.roi_file] if task.roi_file else [])
    return [replace(record_cell(cell), checksums=sums, colours=CLASS_COLOURS) for cell in cells]


def _held(cells: Sequence[Cell], records: Sequence[CellRecord]) -> dict[str, HeldResult]:
    return {
        record.roi: HeldResult(record, cell.spots, cell.segments, cell.states)
        for cell, record in zip(cells, records, strict=True)
    }


def _write_cells(
    task: Task, staged: Path, cells: Sequence[Cell], sums: PendingChecksums, progress: Progress
) -> None:
    """The tables come first, as they need not wait for the checksums."""
    for n_written, cell in enumerate(cells):
        progress("Writing", n_written, len(cells))
        write_tables(staged / cell.name, cell)
    input_sums = sums.result()
    for cell, record in zip(cells, _records(task, cells, input_sums), strict=True):
        write_report(staged / cell.name, cell_name(task.name, cell.name), cell, record)
    about = {"source": str(task.field.path), "cells": [cell.name for cell in cells]}
    inputs = {"stamps": asdict(task.stamps), "checksums": input_sums}
    seal(staged, task.stamps.result, about | inputs)


def cell_name(job_name: str, roi_name: str) -> str:
    return f"{job_name}/{roi_name}" if roi_name else job_name
