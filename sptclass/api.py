"""The Python interface. Nothing is printed, and nothing is written unless `output` is given.

Keyword options are those of `sptclass run`, with underscores: `pixel_size=0.1`, `refine=False`.
"""

import os
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sptclass import analysis, io
from sptclass.batch import run_batch
from sptclass.children import available_cores
from sptclass.data import Calibration, Chosen, Pixels
from sptclass.errors import InputError, SptclassError
from sptclass.settings import BatchSettings, Settings
from sptclass.study.summary import Study
from sptclass.tracking.blocks import Workers
from sptclass.tracking.pipeline import track_movie

AnyPath = str | os.PathLike[str]


def run(
    inputs: AnyPath | Iterable[AnyPath],
    output: AnyPath | None = None,
    *,
    settings: AnyPath | None = None,
    **options: Any,
) -> Study:
    """Analyse movies, track files or folders, as `sptclass run` does.

    An input that fails is a `failed` row of `Study.cells`; if all fail, SptclassError is raised.
    """
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    batch = {f.name: options.pop(f.name) for f in fields(BatchSettings) if f.name in options}
    if batch.get("sheet") is not None:
        batch["sheet"] = Path(batch["sheet"])
    study = run_batch(
        [Path(path) for path in paths],
        None if output is None else Path(output),
        _settings(settings, options),
        BatchSettings(**batch),
    )
    if not study.results:
        raise SptclassError("\n".join(study.failures.values()))
    return study


def track(
    movie: AnyPath | Pixels,
    *,
    settings: AnyPath | None = None,
    jobs: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Find and link the spots of a movie file or a (frames, rows, columns) array.

    Gives the table of `spots.csv`. Its `attrs` hold the `calibration`, which `classify` takes up,
    the `chosen` values and the `warnings`.
    """
    chosen = _settings(settings, options)
    threads = BatchSettings(jobs=jobs).jobs or available_cores()
    if isinstance(movie, str | os.PathLike):
        field = _only_field(Path(movie), chosen)
        tracks = analysis.track_field(field, chosen.tracking, threads=threads)
    else:
        frames = io.movie_from_array(np.asarray(movie), chosen.input)
        tracks = track_movie(frames, chosen.tracking, Workers(threads))
    table = tracks.table()
    table.attrs = _provenance(tracks.calibration, tracks.chosen, tracks.warnings)
    return table


def classify(
    tracks: pd.DataFrame, *, settings: AnyPath | None = None, **options: Any
) -> pd.DataFrame:
    """Classify the tracks of a table, such as `track` or trackpy gives.

    Gives the table of `segments.csv`, or with `along_track=True` that of `states.csv`. Its `attrs`
    hold the `calibration`, the `chosen` values and the `warnings`.
    """
    known = tracks.attrs.get("calibration", {})
    inherited = {name: value for name, value in known.items() if name != "sources"}
    chosen = _settings(settings, options, inherited)
    cell = analysis.classify_whole(io.tracks_from_table(tracks, chosen.input), chosen, "the table")
    table = cell.segments if cell.states is None else cell.states
    warnings = (*cell.warnings, *cell.quality.flags, *filter(None, [cell.message]))
    table.attrs = _provenance(cell.calibration, cell.chosen, warnings)
    return table


def _settings(
    file: AnyPath | None, options: dict[str, Any], inherited: dict[str, Any] | None = None
) -> Settings:
    """Options outrank the file, which outranks what is inherited."""
    base = Settings() if file is None else Settings.from_file(Path(file))
    settings = base.with_options(**options)
    unset = {k: v for k, v in (inherited or {}).items() if getattr(settings.input, k) is None}
    return settings.with_options(**unset)


def _only_field(path: Path, settings: Settings) -> io.Field:
    field, *others = io.list_fields(path, settings.input)
    if others:
        problem = f"It holds {len(others) + 1} fields of view."
        raise InputError(path, problem, "Use sptclass.run, which analyses each.")
    return field


def _provenance(
    calibration: Calibration, chosen: Mapping[str, Chosen], warnings: tuple[str, ...]
) -> dict[Hashable, Any]:
    return {
        "calibration": asdict(calibration),
        "chosen": {name: asdict(choice) for name, choice in chosen.items()},
        "warnings": warnings,
    }
