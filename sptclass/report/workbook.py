"""The study as a workbook: its tables, and a sheet to paste into GraphPad Prism."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime
from io import BytesIO
from itertools import zip_longest
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xlsxwriter

from sptclass.io.names import natural_order
from sptclass.report.methods import methods_paragraph
from sptclass.report.panels import Panel, panels
from sptclass.study.summary import Study

if TYPE_CHECKING:
    import pandas as pd

Row = Sequence[Any]
Rows = Iterator[tuple[Row, bool]]  # each with whether it is a heading

_AS_TYPED = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
_PRISM_NOTE = (
    "One block a measure, one value a cell. Paste a block into a Column table in Prism; with "
    "replicates, into a Nested table with one subcolumn for each."
)


def write_workbook(path: Path, study: Study) -> None:
    sheets = {
        "Conditions": _table(study.conditions),
        **({"Comparison": _table(study.comparison)} if study.findings else {}),
        "Cells": _table(study.cells),
        "Prism": _prism(study),
        "Notes": _notes(study),
    }
    content = BytesIO()
    with xlsxwriter.Workbook(content, _AS_TYPED) as workbook:
        workbook.set_properties({"created": datetime(2000, 1, 1)})  # so that reruns agree
        for name, rows in sheets.items():
            _fill(workbook, name, rows)
    path.write_bytes(content.getvalue())


def _fill(workbook: Any, name: str, rows: Rows) -> None:
    sheet, bold = workbook.add_worksheet(name), workbook.add_format({"bold": True})
    for down, (row, is_heading) in enumerate(rows):
        for across, value in enumerate(row):
            if isinstance(value, str):  # `write` would run {=...} whatever the options
                if value:
                    sheet.write_string(down, across, value, bold if is_heading else None)
            elif value is not None and isfinite(value):
                sheet.write_number(down, across, value)
    if name == "Notes":
        sheet.set_column(0, 0, 130, workbook.add_format({"text_wrap": True, "valign": "top"}))
    elif name == "Prism":
        sheet.set_column(0, 50, 14)
    else:
        sheet.autofit(300)
        sheet.freeze_panes(1, 1)


def _table(table: pd.DataFrame) -> Rows:
    yield list(table.columns), True
    for row in table.astype(object).where(table.notna(), None).to_numpy().tolist():
        yield row, False


def _prism(study: Study) -> Rows:
    yield [_PRISM_NOTE], False
    for panel in panels(study):
        yield [], False
        yield [panel.label], True
        yield from _prism_block(study, panel)


def _prism_block(study: Study, panel: Panel) -> Rows:
    """Prism gives every group of a Nested table the same number of subcolumns."""
    days = [sorted(set(group.replicates), key=natural_order) for group in study.groups]
    width = max(map(len, days))
    titles, subtitles, columns = [], [], []
    for group, label, own_days, cells in zip(
        study.groups, study.labels, days, panel.cells, strict=True
    ):
        titles += [label, *[""] * (width - 1)]
        for day, _ in zip_longest(own_days, range(width)):
            subtitles.append(day)
            columns.append([x for x, of in zip(cells, group.replicates, strict=True) if of == day])
    yield titles, True
    if any(subtitles):
        yield subtitles, True
    for row in zip_longest(*columns):
        yield row, False


def _notes(study: Study) -> Rows:
    for title, lines in (
        ("Result", study.verdict),
        ("Cautions", study.cautions),
        ("Methods", [methods_paragraph(study)]),
    ):
        if lines:
            yield [title], True
            yield from (([line], False) for line in lines)
