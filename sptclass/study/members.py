"""The cells of a study: each one's result, and the condition and replicate it belongs to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from sptclass.data import Floats
from sptclass.study.record import CellRecord

if TYPE_CHECKING:
    import pandas as pd

HALF_TRUSTED_TRACKS = 5


class CellResult(Protocol):
    """One cell's record and tables, whether in memory or in its folder."""

    @property
    def record(self) -> CellRecord: ...
    @property
    def folder(self) -> Path | None: ...
    @property
    def spots(self) -> pd.DataFrame: ...
    @property
    def segments(self) -> pd.DataFrame: ...
    @property
    def states(self) -> pd.DataFrame | None: ...


@dataclass(frozen=True)
class Member:
    """A cell, or an input that failed. An empty condition or replicate means none was given."""

    name: str
    source: str
    condition: str
    replicate: str
    result: CellResult | None
    error: str = ""


@dataclass(frozen=True)
class Group:
    """The cells of one condition that have a result, and each one's replicate."""

    condition: str
    names: Sequence[str]
    replicates: Sequence[str]
    records: Sequence[CellRecord]

    @classmethod
    def of_one(cls, record: CellRecord) -> Group:
        return cls("", [""], [""], [record])

    @cached_property
    def confusion(self) -> Floats:
        """What the classifier is expected to confuse in this condition."""
        weights = [record.independent_tracks["all"] + 1e-9 for record in self.records]
        return np.average([record.confusion for record in self.records], 0, weights)

    @cached_property
    def pooled_records(self) -> list[CellRecord]:
        """The records to average. A cell of few tracks says little about its own speed and noise,
        so its confusion matrix is drawn towards the condition's."""
        return [replace(cell, confusion=self._pooled(cell).tolist()) for cell in self.records]

    def _pooled(self, record: CellRecord) -> Floats:
        n_tracks = record.independent_tracks["moving"]
        own = n_tracks / (n_tracks + HALF_TRUSTED_TRACKS)
        return own * np.array(record.confusion) + (1 - own) * self.confusion


def by_condition(members: Iterable[Member]) -> list[Group]:
    """The conditions, in the order in which they first appear."""
    cells: dict[str, list[tuple[Member, CellRecord]]] = {}
    for member in members:
        if member.result:
            cells.setdefault(member.condition, []).append((member, member.result.record))
    return [
        Group(
            condition,
            [member.name for member, _ in found],
            [member.replicate for member, _ in found],
            [record for _, record in found],
        )
        for condition, found in cells.items()
    ]
