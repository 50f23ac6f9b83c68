"""The tests between each pair of conditions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import isnan, nan

import numpy as np

from sptclass.data import MOTION_CLASSES, Floats
from sptclass.study import inference
from sptclass.study.inference import Contrast, Sample
from sptclass.study.measures import (
    ALPHA,
    IMMOBILE_SHARE,
    LOG_D,
    Measure,
    along_track_measures,
    motion_sample,
)
from sptclass.study.members import Group
from sptclass.study.shares import MOVING, forecast_variances

COMPOSITION = "composition"
LEVEL = 0.05
MOST_CROSS_COMPARED = 6  # conditions; of more, each is compared with the first only


@dataclass(frozen=True)
class Finding:
    """A row of `comparison.csv`: `condition_b` less `condition_a`. NaN where there is no test."""

    condition_a: str
    condition_b: str
    measure: str
    difference: float
    ci_low: float
    ci_high: float
    p: float
    p_adjusted: float
    n_cells_a: int
    n_cells_b: int
    n_replicates_a: int
    n_replicates_b: int
    note: str  # why there is no test
    label: str
    family: str  # the tests that are adjusted together

    @property
    def is_significant(self) -> bool:
        return self.p_adjusted < LEVEL


def compare(groups: Sequence[Group]) -> list[Finding]:
    """Every test, adjusted over all pairs of conditions. Cells with no condition are left out."""
    named = [group for group in groups if group.condition]
    measures = [IMMOBILE_SHARE, LOG_D, ALPHA, *along_track_measures(named)]
    pairs = list(combinations(named, 2))
    if len(named) > MOST_CROSS_COMPARED:
        pairs = pairs[: len(named) - 1]
    findings = [finding for a, b in pairs for finding in _Pair(a, b).findings(measures)]
    return _gated(_adjusted(findings))


@dataclass(frozen=True)
class _Pair:
    a: Group
    b: Group

    def findings(self, measures: Sequence[Measure]) -> Iterator[Finding]:
        samples = motion_sample(self.a), motion_sample(self.b)
        doubt = self._doubt(samples)
        contrast = inference.difference(*samples).with_extra(doubt[MOVING])
        classes = [
            self._finding(name, f"{name} share", samples, contrast, place)
            for place, name in enumerate(MOTION_CLASSES)
        ]
        yield _composition(classes[0], contrast, inference.obstacle(*samples))
        yield from classes
        for measure in measures:
            yield from self._measured(measure, doubt[-1:] * (measure is IMMOBILE_SHARE))

    def _measured(self, measure: Measure, doubt: Floats) -> Iterator[Finding]:
        samples = measure.sample(self.a), measure.sample(self.b)
        if any(len(sample) for sample in samples):
            contrast = inference.difference(*samples).with_extra(doubt)
            finding = self._finding(measure.name, measure.label, samples, contrast, 0)
            yield replace(finding, family="along track") if measure.along_track else finding

    def _finding(
        self, name: str, label: str, samples: tuple[Sample, Sample], contrast: Contrast, place: int
    ) -> Finding:
        obstacle = inference.obstacle(*samples)
        a, b = samples if obstacle else inference.comparable(*samples)
        difference, margin = float(contrast.estimate[place]), float(contrast.margins[place])
        p = float(contrast.p_values[place])
        return Finding(
            self.a.condition,
            self.b.condition,
            name,
            difference,
            ci_low=difference - margin,
            ci_high=difference + margin,
            p=p,
            p_adjusted=nan,
            n_cells_a=len(a),
            n_cells_b=len(b),
            n_replicates_a=len(set(a.replicates) - {""}),
            n_replicates_b=len(set(b.replicates) - {""}),
            note=_note(obstacle, p),
            label=label,
            family="measures",
        )

    def _doubt(self, samples: tuple[Sample, Sample]) -> Floats:
        """Errors of the confusion matrix cancel as far as both conditions have the same one."""
        shares = sum(np.nan_to_num(inference.centre(sample)) for sample in samples) / 2
        a, b = self.a.confusion, self.b.confusion
        return forecast_variances(np.asarray(shares), b - a, (a + b) / 2)


def _composition(like: Finding, contrast: Contrast, obstacle: str) -> Finding:
    """Its difference is the share of segments that would have to change class."""
    return replace(
        like,
        measure=COMPOSITION,
        label="all five classes at once",
        family=COMPOSITION,
        difference=float(np.abs(contrast.estimate).sum() / 2),
        ci_low=nan,
        ci_high=nan,
        p=contrast.joint_p,
        note=_note(obstacle, contrast.joint_p),
    )


def _note(obstacle: str, p: float) -> str:
    return obstacle or ("every cell of a condition has the same value" if isnan(p) else "")


def _adjusted(findings: Sequence[Finding]) -> list[Finding]:
    p_values = np.array([finding.p for finding in findings])
    families = np.array([finding.family for finding in findings])
    for family in set(families):
        p_values[families == family] = inference.holm(p_values[families == family])
    return [replace(old, p_adjusted=float(p)) for old, p in zip(findings, p_values, strict=True)]


def _gated(findings: Sequence[Finding]) -> list[Finding]:
    """A class counts as changed only if the composition does, which stands before it."""
    gated, gate = [], nan
    for finding in findings:
        if finding.measure == COMPOSITION:
            gate = finding.p_adjusted
        is_held = finding.measure in MOTION_CLASSES and finding.p_adjusted < gate
        gated.append(replace(finding, p_adjusted=gate) if is_held else finding)
    return gated
