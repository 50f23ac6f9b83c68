"""The per-cell figures that the dot plots and the Prism sheet show, by condition."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sptclass.data import CLASSES, Floats
from sptclass.study.measures import ALPHA, LOG_D, TIME_SHARES
from sptclass.study.record import CellRecord
from sptclass.study.shares import Estimate
from sptclass.study.summary import Study


@dataclass(frozen=True)
class Panel:
    """`cells` and `means` have an entry for each condition. Shares are in percent."""

    measure: str
    label: str
    cells: Sequence[Floats]
    means: Sequence[Estimate]
    is_share: bool = False
    is_logarithmic: bool = False


def panels(study: Study) -> list[Panel]:
    """Those that some cell has a value for."""
    return [panel for panel in _panels(study) if np.isfinite(np.concatenate(panel.cells)).any()]


def _panels(study: Study) -> Iterator[Panel]:
    for name in CLASSES:
        yield _share_panel(study, name)
    d_um2_s = [10**logs for logs in _by_cell(study, lambda record: LOG_D.read(record)[0])]
    means = [summary.d_um2_s for summary in study.summaries]
    yield Panel(LOG_D.name, "Median D (µm²/s)", d_um2_s, means, is_logarithmic=True)
    alpha = _by_cell(study, lambda record: ALPHA.read(record)[0])
    yield Panel(ALPHA.name, "Median α", alpha, [summary.alpha for summary in study.summaries])
    for name in CLASSES:
        yield _time_panel(study, name)


def _share_panel(study: Study, name: str) -> Panel:
    cells = _by_cell(study, lambda record: 100 * record.shares[name].value)
    means = [_in_percent(summary.shares[name]) for summary in study.summaries]
    return Panel(name, f"{name} (%)", cells, means, is_share=True)


def _time_panel(study: Study, name: str) -> Panel:
    measure = TIME_SHARES[name]
    cells = _by_cell(study, lambda record: 100 * measure.read(record)[0])
    means = [_in_percent(measure.mean(group)) for group in study.groups]
    return Panel(measure.name, f"Time in {name} (%)", cells, means, is_share=True)


def _by_cell(study: Study, read: Callable[[CellRecord], float]) -> list[Floats]:
    return [np.array([read(record) for record in group.records]) for group in study.groups]


def _in_percent(share: Estimate) -> Estimate:
    return Estimate(100 * share.value, 100 * share.low, 100 * share.high)
