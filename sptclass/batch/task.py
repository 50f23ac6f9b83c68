"""The work on one field of view, wherever it runs: here, in a worker or on a cluster."""

import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from sptclass.analysis import classify_field, track_field
from sptclass.batch.folder import fresh_folder, writing
from sptclass.batch.manifest import Manifest, seal
from sptclass.batch.results import HeldResult
from sptclass.batch.stamps import Stamps, checksums
from sptclass.batch.stored_tracks import TRACKS_FILE, load_tracks, save_tracks
from sptclass.data import Progress, Tracks, no_progress
from sptclass.errors import SptclassError
from sptclass.io import Field
from sptclass.report.files import write_cell
from sptclass.report.palette import CLASS_COLOURS
from sptclass.results import Cell
from sptclass.settings import Settings, TrackingSettings
from sptclass.study.record import CellRecord, record_cell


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


def perform(task: Task, progress: Progress = no_progress) -> Outcome:
    """Analyse one field. Whatever goes wrong is this input's failure, not the batch's."""
    try:
        return _analyse(task, progress)
    except SptclassError as error:
        return Outcome(error=error)
    except MemoryError:
        return failure(task, "There is not enough memory for it. Try fewer --jobs, or crop it.")
    except Exception as error:
        fault = f"{type(error).__name__}: {error}"
        return failure(task, f"A fault in sptclass stopped it ({fault}). Please report this.")


def failure(task: Task, text: str) -> Outcome:
    return Outcome(error=SptclassError(f"{task.field.path}: {text}"))


def _analyse(task: Task, progress: Progress) -> Outcome:
    sums: Future[dict[str, str]] = Future()
    # A daemon, so that neither a refusal nor Ctrl-C waits for a huge file to be read.
    threading.Thread(target=_find_checksums, args=(task, sums), daemon=True).start()
    tracks = _kept_tracks(task, sums) or track_field(
        task.field, replace(task.settings, tracking=task.engine), progress, task.threads
    )
    cells = classify_field(task.field, tracks, task.settings, progress)
    all_sums = sums.result() | checksums([task.roi_file] if task.roi_file else [])
    records = [
        replace(record_cell(cell), checksums=all_sums, colours=CLASS_COLOURS) for cell in cells
    ]
    if task.staging is None:
        return Outcome(held=_held(cells, records))
    with writing(task.folder or task.staging):
        staged = fresh_folder(task.staging)
        _write(task, staged, tracks, list(zip(cells, records, strict=True)), progress)
        about = {"source": str(task.field.path), "cells": [record.roi for record in records]}
        inputs = {"stamps": asdict(task.stamps), "checksums": sums.result()}
        seal(staged, task.stamps.result, about | inputs)
    return Outcome(staged)


def _find_checksums(task: Task, sums: Future[dict[str, str]]) -> None:
    try:
        known = task.has_same_files and task.earlier.about["checksums"]
        sums.set_result(known or checksums(task.field.files))
    except Exception as error:
        sums.set_exception(error)


def _kept_tracks(task: Task, sums: Future[dict[str, str]]) -> Tracks | None:
    if task.folder and task.may_keep_tracks and sums.result() == task.earlier.about["checksums"]:
        return load_tracks(task.folder / TRACKS_FILE)
    return None


def _held(cells: Sequence[Cell], records: Sequence[CellRecord]) -> dict[str, HeldResult]:
    return {
        record.roi: HeldResult(record, cell.spots, cell.segments, cell.states)
        for cell, record in zip(cells, records, strict=True)
    }


def _write(
    task: Task,
    staged: Path,
    tracks: Tracks,
    cells: Sequence[tuple[Cell, CellRecord]],
    progress: Progress,
) -> None:
    if task.field.is_movie:  # a track file is as quick to read again
        save_tracks(staged / TRACKS_FILE, tracks)
    for n_written, (cell, record) in enumerate(cells):
        progress("Writing", n_written, len(cells))
        write_cell(staged / record.roi, cell_name(task.name, record.roi), cell, record)


def cell_name(job_name: str, roi_name: str) -> str:
    return f"{job_name}/{roi_name}" if roi_name else job_name
