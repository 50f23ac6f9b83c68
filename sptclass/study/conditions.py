"""Each condition's shares and other figures, as means over its cells."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import nan

import numpy as np

from sptclass.data import CLASSES
from sptclass.study import inference
from sptclass.study.measures import (
    ALPHA,
    EXIT_RATES,
    IMMOBILE_SHARE,
    LOG_D,
    TIME_SHARES,
    TRANSITION_RATES,
    Measure,
    motion_sample,
)
from sptclass.study.members import Group
from sptclass.study.shares import Z_95, Estimate, bounded, forecast_variances, possible_shares


@dataclass(frozen=True)
class Kinetics:
    """What `--along-track` adds. Times and rates are NaN if the frame interval is unknown."""

    time_shares: Mapping[str, float]
    dwell_s: Mapping[str, float]
    rates_per_s: Mapping[tuple[str, str], float]

    def columns(self) -> dict[str, float]:
        return {
            **{TIME_SHARES[name].name: share for name, share in self.time_shares.items()},
            **{f"dwell_{name}_s": dwell_s for name, dwell_s in self.dwell_s.items()},
            **{TRANSITION_RATES[change].name: rate for change, rate in self.rates_per_s.items()},
        }


@dataclass(frozen=True)
class Condition:
    """One condition in figures. Only its cells with a classified segment count."""

    name: str
    n_cells: int
    n_replicates: int
    class_counts: Mapping[str, int]
    shares: Mapping[str, Estimate]
    d_um2_s: Estimate  # the geometric mean of the cells' medians
    alpha: Estimate
    kinetics: Kinetics | None

    @property
    def n_segments(self) -> int:
        return sum(self.class_counts.values())


def summarise(group: Group, is_only_cell: bool) -> Condition:
    """The means of one condition. Only a study of one cell shows that cell's own intervals."""
    counted = IMMOBILE_SHARE.sample(group)
    log_d = LOG_D.mean(group)
    return Condition(
        name=group.condition,
        n_cells=len(counted),
        n_replicates=len(set(counted.replicates) - {""}),
        class_counts={
            name: sum(record.class_counts[name] for record in group.records) for name in CLASSES
        },
        shares=group.records[0].shares if is_only_cell else _shares(group),
        d_um2_s=Estimate(10**log_d.value, 10**log_d.low, 10**log_d.high),
        alpha=ALPHA.mean(group),
        kinetics=measure_kinetics(group),
    )


def measure_kinetics(group: Group) -> Kinetics | None:
    """Time shares, dwell times and rates of a condition, or of a group of one cell."""
    if not any(record.occupancy for record in group.records):
        return None

    def centre(measure: Measure) -> float:
        return float(inference.centre(measure.sample(group))[0])

    return Kinetics(
        {name: centre(measure) for name, measure in TIME_SHARES.items()},
        {name: 1 / (centre(measure) or nan) for name, measure in EXIT_RATES.items()},
        {change: centre(measure) for change, measure in TRANSITION_RATES.items()},
    )


def _shares(group: Group) -> Mapping[str, Estimate]:
    moving, stuck = map(inference.mean, (motion_sample(group), IMMOBILE_SHARE.sample(group)))
    unbiased, confusion = np.append(moving.estimate, stuck.estimate), group.confusion
    doubt = forecast_variances(np.nan_to_num(unbiased), confusion, confusion)
    margins = np.hypot(np.append(moving.margins, stuck.margins), Z_95 * np.sqrt(doubt))
    return bounded(possible_shares(unbiased, confusion), unbiased, margins)
