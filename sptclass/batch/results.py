"""A cell's result, as `Study.results` holds it: in memory, or in its folder."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sptclass.report.files import RECORD, SEGMENTS, SPOTS, STATES
from sptclass.study.record import CellRecord

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class HeldResult:
    record: CellRecord
    spots: pd.DataFrame
    segments: pd.DataFrame
    states: pd.DataFrame | None
    folder: None = None


@dataclass(frozen=True)
class SavedResult:
    """Reads a table each time it is asked for, so that a large study takes little memory."""

    record: CellRecord
    folder: Path

    @classmethod
    def read(cls, folder: Path) -> SavedResult:
        return cls(CellRecord.from_file(folder / RECORD), folder)

    @property
    def spots(self) -> pd.DataFrame:
        import pandas as pd

        return pd.read_csv(self.folder / SPOTS, dtype={"frame": "int64", "track_id": "Int64"})

    @property
    def segments(self) -> pd.DataFrame:
        return self._table(SEGMENTS)

    @property
    def states(self) -> pd.DataFrame | None:
        return self._table(STATES) if self.record.occupancy else None

    def _table(self, name: str) -> pd.DataFrame:
        import pandas as pd

        table = pd.read_csv(self.folder / name, dtype={"why": str, "doubt": str})
        return table.fillna({"why": "", "doubt": ""})
