"""The figures of a cell that conditions are compared by, beside the shares of the five classes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from math import log10, nan

import numpy as np

from sptclass.data import CLASSES, IMMOBILE, MOTION_CLASSES, Floats
from sptclass.study import inference
from sptclass.study.inference import Sample
from sptclass.study.members import Group
from sptclass.study.record import CellRecord
from sptclass.study.shares import MOVING, Estimate, unbiased_shares

FRAMES_PER_TRACK = 100  # the time watched that weighs as much as one track
FEWEST_CHANGES = 10  # in the whole study, for a rate to be compared


@dataclass(frozen=True)
class Measure:
    """`read` gives a cell's value, or NaN, and how many tracks' worth of data it rests on."""

    name: str
    label: str
    read: Callable[[CellRecord], tuple[float, float]]
    along_track: bool = False
    is_share: bool = False

    def sample(self, group: Group) -> Sample:
        values, n_tracks = np.array([self.read(record) for record in group.pooled_records]).T
        return Sample.of(values[:, None], n_tracks, group.replicates, self.is_share)

    def mean(self, group: Group) -> Estimate:
        mean = inference.mean(self.sample(group))
        value, margin = float(mean.estimate[0]), float(mean.margins[0])
        return Estimate(value, value - margin, value + margin)


def motion_sample(group: Group) -> Sample:
    """The unbiased shares of the five motion classes in each cell."""
    values = np.array([_unbiased(record)[MOVING] for record in group.pooled_records])
    n_tracks = np.array([record.independent_tracks["moving"] for record in group.records])
    return Sample.of(values, n_tracks, group.replicates, is_share=True)


def _unbiased(record: CellRecord) -> Floats:
    return unbiased_shares(record.called, np.array(record.confusion))


def _immobile(record: CellRecord) -> tuple[float, float]:
    return _unbiased(record)[len(MOTION_CLASSES)], record.independent_tracks["all"]


def _log_d(record: CellRecord) -> tuple[float, float]:
    d_um2_s = record.medians["d_um2_s"] or 0
    return log10(d_um2_s) if d_um2_s > 0 else nan, record.independent_tracks["moving"]


def _alpha(record: CellRecord) -> tuple[float, float]:
    alpha = record.medians["alpha"]
    return nan if alpha is None else alpha, record.independent_tracks["moving"]


IMMOBILE_SHARE = Measure(IMMOBILE, "immobile share", _immobile, is_share=True)
LOG_D = Measure("log10_d_um2_s", "median D", _log_d)
ALPHA = Measure("alpha", "median α", _alpha)


def _time_share(record: CellRecord, place: int) -> tuple[float, float]:
    if record.occupancy is None:
        return nan, 0
    return record.occupancy.time_shares[place], sum(record.occupancy.frames) / FRAMES_PER_TRACK


def _rate_per_s(record: CellRecord, start: int, ends: slice) -> tuple[float, float]:
    interval_s = record.calibration["frame_interval_s"]
    if record.occupancy is None or interval_s is None:
        return nan, 0
    rate = record.occupancy.rates_per_frame[start, ends].sum() / interval_s
    return rate, record.occupancy.watched_frames[start] / FRAMES_PER_TRACK


TIME_SHARES = {
    name: Measure(
        f"time_share_{name}",
        f"time in {name}",
        partial(_time_share, place=place),
        along_track=True,
        is_share=True,
    )
    for place, name in enumerate(CLASSES)
}
# Dwell times are compared as their inverse, which a cell has even if no track left the class.
EXIT_RATES = {
    name: Measure(
        f"exit_rate_{name}_per_s",
        f"rate of leaving {name}",
        partial(_rate_per_s, start=place, ends=slice(None)),
        along_track=True,
    )
    for place, name in enumerate(CLASSES)
}
TRANSITION_RATES = {
    (start, end): Measure(
        f"rate_{start}_to_{end}_per_s",
        f"rate from {start} to {end}",
        partial(_rate_per_s, start=row, ends=slice(column, column + 1)),
        along_track=True,
    )
    for (row, start), (column, end) in permutations(enumerate(CLASSES), 2)
}


def along_track_measures(groups: Sequence[Group]) -> Iterator[Measure]:
    """The time shares, and the rates of the changes that were seen often enough."""
    seen = [record.occupancy for group in groups for record in group.records if record.occupancy]
    if not seen:
        return
    changes = np.sum([occupancy.changes for occupancy in seen], axis=0)
    yield from TIME_SHARES.values()
    for name, n_exits in zip(CLASSES, changes.sum(axis=1), strict=True):
        if n_exits >= FEWEST_CHANGES:
            yield EXIT_RATES[name]
    for (start, end), measure in TRANSITION_RATES.items():
        if changes[CLASSES.index(start), CLASSES.index(end)] >= FEWEST_CHANGES:
            yield measure
