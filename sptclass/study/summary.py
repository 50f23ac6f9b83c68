"""A study: its cells, its conditions and their comparison, as objects and as tables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sptclass.data import CLASSES
from sptclass.study import acquisition
from sptclass.study.comparison import Finding, compare
from sptclass.study.conditions import Condition, measure_kinetics, summarise
from sptclass.study.members import CellResult, Group, Member, by_condition
from sptclass.study.record import MEDIAN_COLUMNS, CellRecord
from sptclass.study.shares import Estimate
from sptclass.study.verdict import by_pair, pair_verdict

if TYPE_CHECKING:
    import pandas as pd

_COUNT_COLUMNS = ["n_spots", "n_tracks", "n_segments", *(f"count_{name}" for name in CLASSES)]
_CELL_COLUMNS = [
    *("name", "source", "condition", "replicate", "status", "message"),
    *_COUNT_COLUMNS,
    *(f"share_{name}" for name in CLASSES),
]


@dataclass(frozen=True, repr=False)
class Study:
    """The result of a run, of one cell or of many. Each part is worked out when first asked for."""

    members: Sequence[Member]

    def __repr__(self) -> str:
        return f"<Study of {len(self.results)} cells, {len(self.failures)} failed inputs>"

    @cached_property
    def results(self) -> dict[str, CellResult]:
        """Each cell's tables and record, by name."""
        return {member.name: member.result for member in self.members if member.result}

    @property
    def failures(self) -> dict[str, str]:
        """The message of each input that failed, by name."""
        return {member.name: member.error for member in self.members if not member.result}

    @property
    def warnings(self) -> dict[str, tuple[str, ...]]:
        """The warnings and quality flags of each cell that has any, by name."""
        records = {name: result.record for name, result in self.results.items()}
        found = {name: (*cell.warnings, *cell.quality_flags) for name, cell in records.items()}
        return {name: texts for name, texts in found.items() if texts}

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The table of `cells.csv`."""
        table = _table([_cell_row(member) for member in self.members], _CELL_COLUMNS)
        counts = [name for name in table.columns if name.startswith(("n_", "count_"))]
        return table.astype(dict.fromkeys(counts, "Int64"))

    @cached_property
    def conditions(self) -> pd.DataFrame:
        """The table of `conditions.csv`."""
        return _table([_condition_row(summary) for summary in self.summaries], ["condition"])

    @cached_property
    def comparison(self) -> pd.DataFrame:
        """The table of `comparison.csv`; it has no rows without two conditions."""
        columns = [entry.name for entry in fields(Finding) if entry.name not in ("label", "family")]
        return _table([asdict(finding) for finding in self.findings], columns)[columns]

    @property
    def verdict(self) -> tuple[str, ...]:
        """The comparison in plain words."""
        return tuple(line for pair in by_pair(self.findings) for line in pair_verdict(pair))

    @property
    def cautions(self) -> tuple[str, ...]:
        """What could make the study as a whole misleading."""
        return tuple(acquisition.cautions(self.groups, self.quality))

    @cached_property
    def groups(self) -> list[Group]:
        return by_condition(self.members)

    @property
    def labels(self) -> list[str]:
        """What to call each group in a page or figure."""
        unnamed = "no condition" if len(self.groups) > 1 else "all cells"
        return [group.condition or unnamed for group in self.groups]

    @cached_property
    def summaries(self) -> list[Condition]:
        return [summarise(group, len(self.results) == 1) for group in self.groups]

    @cached_property
    def findings(self) -> list[Finding]:
        return compare(self.groups)

    @cached_property
    def quality(self) -> list[acquisition.QualityRow]:
        return acquisition.quality_by_condition(self.groups)


def _table(rows: Sequence[dict[str, Any]], first_columns: Sequence[str]) -> pd.DataFrame:
    import pandas as pd

    columns = dict.fromkeys([*first_columns, *(name for row in rows for name in row)])
    known = [{name: value for name, value in row.items() if value is not None} for row in rows]
    return pd.DataFrame(known, columns=list(columns))


def _cell_row(member: Member) -> dict[str, Any]:
    place = {name: getattr(member, name) for name in ("name", "source", "condition", "replicate")}
    if member.result is None:
        return {**place, "status": "failed", "message": member.error}
    return {**place, **_record_columns(member.result.record)}


def _record_columns(record: CellRecord) -> dict[str, Any]:
    kinetics = measure_kinetics(Group.of_one(record))
    return {
        "status": record.status,
        "message": record.message,
        **record.counts,
        **{f"count_{name}": count for name, count in record.class_counts.items()},
        **_estimate_columns({f"share_{name}": share for name, share in record.shares.items()}),
        **{name: record.medians[name] for name in MEDIAN_COLUMNS},
        **record.quality,
        **(kinetics.columns() if kinetics else {}),
    }


def _condition_row(summary: Condition) -> dict[str, Any]:
    shares = {f"share_{name}": share for name, share in summary.shares.items()}
    return {
        "condition": summary.name,
        "n_cells": summary.n_cells,
        "n_replicates": summary.n_replicates,
        "n_segments": summary.n_segments,
        **{f"count_{name}": count for name, count in summary.class_counts.items()},
        **_estimate_columns({**shares, "d_um2_s": summary.d_um2_s, "alpha": summary.alpha}),
        **(summary.kinetics.columns() if summary.kinetics else {}),
    }


def _estimate_columns(estimates: dict[str, Estimate]) -> dict[str, float]:
    columns = {name: estimate.value for name, estimate in estimates.items()}
    for name, estimate in estimates.items():
        columns |= {f"{name}_low": estimate.low, f"{name}_high": estimate.high}
    return columns
