"""Whether the conditions were recorded and analysed alike, so that a difference is biology."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import isclose

import numpy as np

from sptclass.data import Floats
from sptclass.io.damage import some_of
from sptclass.study import inference
from sptclass.study.comparison import LEVEL
from sptclass.study.inference import Sample
from sptclass.study.members import Group
from sptclass.study.shares import separability_caution


@dataclass(frozen=True)
class Check:
    """A quality figure, and why it matters if conditions differ in it."""

    name: str
    label: str
    is_share: bool
    consequence: str

    def text(self, value: float) -> str:
        return f"{value:.0%}" if self.is_share else f"{value:.3g}"

    def is_far(self, a: float, b: float) -> bool:
        return abs(a - b) > 0.15 if self.is_share else max(a, b) > 1.4 * min(a, b)


_CROWDING = "Crowded spots are mislinked more often; compare cells of like density."
CHECKS = (
    Check("snr", "Signal to noise", False, "Dim spots are placed less exactly and lost sooner."),
    Check("spots_per_frame", "Spots per frame", False, _CROWDING),
    Check("density_per_um2", "Spots per µm²", False, _CROWDING),
    Check("bleaching", "Bleaching", True, "Bleaching ends tracks early; use the same light."),
    Check(
        "dropped_track_share",
        "Tracks too short to classify",
        True,
        "The length filter favours slow spots, so it kept a different part of each condition; "
        "see whether a smaller --length gives the same answer.",
    ),
)


@dataclass(frozen=True)
class QualityRow:
    """One figure's quartiles over the cells of each condition that has it."""

    check: Check
    quartiles: Mapping[str, Floats]
    differs: bool


def quality_by_condition(groups: Sequence[Group]) -> list[QualityRow]:
    """The figures that were measured, each flagged if two conditions are far apart in it."""
    rows = [_quality_row(check, groups) for check in CHECKS]
    measured = {row.check.name: row for row in rows if row.quartiles}
    if "density_per_um2" in measured:  # which, unlike the count, does not grow with the cell
        del measured["spots_per_frame"]
    return list(measured.values())


def cautions(groups: Sequence[Group], quality: Sequence[QualityRow]) -> Iterator[str]:
    """What a reader must know before trusting the study's result."""
    for row in quality:
        if row.differs:
            medians = (f"{name} {row.check.text(q[1])}" for name, q in row.quartiles.items())
            label, consequence = row.check.label, row.check.consequence
            yield f"{label}: the conditions differ ({', '.join(medians)}). {consequence}"
    yield from _mixed_calibrations(groups)
    yield from _blurred_classes(groups)
    yield from _copies(groups)
    for group in groups:
        if not group.condition and len(groups) > 1:
            yield (
                f"{len(group.names)} of the cells, such as {group.names[0]}, have no condition and "
                "are in no comparison. Move them into a condition's folder or add them to --sheet."
            )


def _quality_row(check: Check, groups: Sequence[Group]) -> QualityRow:
    figures = {
        group.condition: np.array([record.quality[check.name] for record in group.records], float)
        for group in groups
    }
    known = {name: row[np.isfinite(row)] for name, row in figures.items() if np.isfinite(row).any()}
    named = [values for name, values in known.items() if name]
    differs = any(_differ(check, a, b) for a, b in combinations(named, 2))
    quartiles = {name: np.percentile(values, [25, 50, 75]) for name, values in known.items()}
    return QualityRow(check, quartiles, differs)


def _differ(check: Check, a: Floats, b: Floats) -> bool:
    """Far apart, unless there are enough cells to put that down to chance."""
    if not check.is_far(float(np.median(a)), float(np.median(b))):
        return False
    samples = [Sample.of(side[:, None], np.ones(len(side)), [""] * len(side)) for side in (a, b)]
    return not inference.difference(*samples).p_values[0] > LEVEL


def _mixed_calibrations(groups: Sequence[Group]) -> Iterator[str]:
    records = [record for group in groups for record in group.records]
    for name, label, unit in (
        ("frame_interval_s", "frame interval", "s"),
        ("pixel_size_um", "pixel size", "µm"),
    ):
        known = [record.calibration[name] for record in records if record.calibration[name]]
        if known and not isclose(min(known), max(known), rel_tol=0.05):
            yield (
                f"The {label} is not the same in all cells ({min(known):.3g} to {max(known):.3g} "
                f"{unit}). Classes depend on the scale at which motion is seen, so compare only "
                "cells that were recorded alike."
            )


def _blurred_classes(groups: Sequence[Group]) -> set[str]:
    return {separability_caution(group.confusion) for group in groups} - {""}


def _copies(groups: Sequence[Group]) -> Iterator[str]:
    first: dict[object, str] = {}
    pairs = [
        (first.setdefault((*cell.checksums.values(), cell.position, cell.roi), name), name)
        for group in groups
        for name, cell in zip(group.names, group.records, strict=True)
        if cell.checksums
    ]
    if copies := [
        f"{name} is a copy of {original}" for original, name in pairs if name != original
    ]:
        yield f"Some data count twice: {some_of(copies, 3)}. Remove the copies."
