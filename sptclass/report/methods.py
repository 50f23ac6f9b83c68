"""The methods paragraph, with the values that were used."""

from collections.abc import Iterable, Iterator, Sequence
from math import isnan
from typing import Any

from sptclass.report.pages import number
from sptclass.settings import MotionSettings
from sptclass.study.inference import HALF_WEIGHT_TRACKS
from sptclass.study.record import CellRecord
from sptclass.study.summary import Study

PAPER = (
    "“Characterizing cellular receptor dynamics in live fluorescence imaging using stochastic "
    "modeling and machine learning”"
)
_CLASSES = (
    "Brownian motion (BM), an Ornstein–Uhlenbeck process (OU), directed motion (DIR), fractional "
    "Brownian motion (FBM) or a continuous-time random walk (CTRW)"
)


def methods_paragraph(study: Study) -> str:
    """Empty if no cell has a classified segment."""
    records = [result.record for result in study.results.values() if result.record.status == "ok"]
    if not records:
        return ""
    parts = (_tracking(records), _classification(records), _statistics(study, records))
    return " ".join(sentence for part in parts for sentence in part)


def _span(values: Iterable[Any]) -> str:
    """One value, the range of several numbers, or each of several words."""
    found = sorted({value for value in values if value is not None})
    if found and isinstance(found[0], str):
        return " or ".join(found)
    return " to ".join(dict.fromkeys(number(value) for value in found[:1] + found[-1:]))


def _chosen(records: Sequence[CellRecord], name: str, part: str = "value") -> str:
    return _span(record.chosen[name][part] for record in records if name in record.chosen)


def _tracking(records: Sequence[CellRecord]) -> Iterator[str]:
    scales = [
        f"{label} {span} {unit}"
        for name, label, unit in (
            ("pixel_size_um", "pixel size", "µm"),
            ("frame_interval_s", "frame interval", "s"),
            ("exposure_s", "exposure", "s"),
        )
        if (span := _span(record.calibration[name] for record in records))
    ]
    version = _span(record.versions["sptclass"] for record in records)
    yield f"Motion was analysed with sptclass {version}" + (
        f" ({', '.join(scales)})." if scales else "."
    )
    if imported := _chosen(records, "track_format"):
        yield f"Tracks were imported ({imported})."
    if engine := _chosen(records, "engine", "source"):
        yield from _detection(records, engine)


def _detection(records: Sequence[CellRecord], engine: str) -> Iterator[str]:
    settings = records[0].settings["tracking"]
    rule = ", set from each movie's noise" if settings["threshold"] is None else ""
    yield (
        f"Spots were detected with a Laplacian-of-Gaussian filter (diameter "
        f"{_chosen(records, 'spot_size_px')} pixels; quality threshold "
        f"{_chosen(records, 'threshold')}{rule}) and linked by linear assignment (at most "
        f"{_chosen(records, 'link_distance_px')} pixels a frame, and "
        f"{_chosen(records, 'gap_distance_px')} pixels across gaps of up to {settings['max_gap']} "
        f"frames), using {engine}."
    )
    if settings["refine"]:
        yield "Positions were then fitted to the point-spread function, and broken tracks mended."


def _classification(records: Sequence[CellRecord]) -> Iterator[str]:
    settings = MotionSettings(**records[0].settings["motion"])
    if settings.drift:
        yield "Drift of the whole field was removed where it was detected."
    forest = {
        "paper": f"the four geometric features and the random forest of {PAPER}",
        "default": (
            f"a random forest that extends the method of {PAPER} with further descriptors, and "
            "that was trained on simulated tracks with motion blur and localisation error"
        ),
    }.get(settings.model, f"a random forest trained with sptclass train, after {PAPER}")
    stuck = "" if settings.model == "paper" else "immobile, or as "
    yield (
        f"Tracks were cut into segments of {settings.length} points (at least "
        f"{settings.fewest_points}; immobility threshold {settings.immobility_px:g} px), and each "
        f"was classified as {stuck}{_CLASSES}, by {forest}."
    )
    if settings.along_track:
        yield (
            "Changes of class along each track were also located; dwell times are the time spent "
            "in a class over the number of exits seen, which allows for tracks that end early."
        )


def _statistics(study: Study, records: Sequence[CellRecord]) -> Iterator[str]:
    yield (
        "Each cell's class shares were corrected with the confusion matrix expected at its speed, "
        "noise and segment length."
    )
    sizes = [
        f"{f'{summary.name}: ' if summary.name else ''}{summary.n_segments:,} segments from "
        f"{summary.n_cells} cell{'s' * (summary.n_cells != 1)}"
        for summary in study.summaries
    ]
    if len(records) > 1:
        yield f"Means are over cells, a cell of n tracks weighing n/(n + {HALF_WEIGHT_TRACKS})."
    if tested := [finding for finding in study.findings if not isnan(finding.p)]:
        replicated = any(min(row.n_replicates_a, row.n_replicates_b) > 1 for row in tested)
        units = "cells nested in replicates" if replicated else "cells as the units"
        yield (
            f"Conditions were compared with {units}: all five shares at once by an F test with "
            "Box's approximation, and single measures by two-sided t tests with cluster-robust "
            "errors and Holm's adjustment."
        )
    yield f"The data comprise {'; '.join(sizes)}."
