import json
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from defusedxml import ElementTree
from hypothesis import given
from hypothesis import strategies as st

from sptclass.io import number_text
from sptclass.report import csv_text
from sptclass.report.methods import methods_paragraph
from sptclass.report.palette import CLASS_COLOURS
from sptclass.settings import Settings
from tests.paths import ROOT
from tests.report.conftest import AWKWARD

ROWS = st.tuples(
    st.none() | st.integers(-(2**62), 2**62),
    st.floats(-1e4, 1e4) | st.just(np.nan),
    st.floats(-1e-6, 1e-6).map(lambda value: round(value, 20)),
)


@given(st.lists(ROWS, max_size=12))
def test_numbers_are_read_back_as_written(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "numbers.csv"
    table = pd.DataFrame(rows, columns=["id", "x", "tiny"], dtype=object)
    table = table.astype({"id": "Int64", "x": float, "tiny": float})
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(number_text, "ROWS_AT_ONCE", 5)
        csv_text.write_numbers(path, table)
    read = pd.read_csv(path, dtype=table.dtypes.to_dict())
    pd.testing.assert_series_equal(read["id"], table["id"])
    for name in ("x", "tiny"):
        largest = np.nanmax(table[name].abs().to_numpy(), initial=1e-20)
        np.testing.assert_allclose(read[name], table[name], rtol=0, atol=1e-8 * largest)


def test_numbers_are_written_as_people_write_them(tmp_path):
    table = pd.DataFrame({"frame": [0, 120], "x": [-0.05, 100.0], "y": [np.nan, 0.0]})
    csv_text.write_numbers(tmp_path / "t.csv", table)
    assert (tmp_path / "t.csv").read_bytes() == b"frame,x,y\n0,-0.05,\n120,100.0,0.0\n"


def test_no_table_holds_a_formula_and_names_still_lead_to_their_folders(awkward_study):
    output, study = awkward_study
    for name in ("cells.csv", "conditions.csv", "comparison.csv"):
        text = pd.read_csv(output / name, dtype=str, keep_default_na=False)
        assert not text.map(lambda cell: cell.startswith("=")).any(axis=None)
    cells = pd.read_csv(output / "cells.csv").query("status != 'failed'")
    assert [output / name for name in cells["name"]] == [
        one.folder for one in study.results.values()
    ]


def test_the_workbook_keeps_text_and_lays_cells_out_for_prism(awkward_study):
    output, study = awkward_study
    workbook = openpyxl.load_workbook(output / "study.xlsx")
    assert not any(cell.data_type == "f" for sheet in workbook for row in sheet for cell in row)
    rows = [row[:4] for row in workbook["Prism"].values]
    at = rows.index(("OU (%)", None, None, None))
    assert rows[at + 1] == (AWKWARD[0], None, AWKWARD[1], None)
    assert rows[at + 2] == ("{=day0}", "{=day1}") * 2
    last_column = study.cells.query("condition == '=1+1' and replicate == '{=day1}'")
    assert [row[3] for row in rows[at + 3 : at + 5]] == pytest.approx(
        100 * last_column["share_OU"].to_numpy()
    )


def test_the_figure_is_editable(awkward_study):
    output, _ = awkward_study
    labels = {
        "".join(one.itertext())
        for one in ElementTree.parse(output / "figure.svg").iterfind(".//{*}text")
    }
    assert {*AWKWARD, "BM (%)", "Time in OU (%)"} <= labels
    assert b"/FontFile2" in (output / "figure.pdf").read_bytes()  # TrueType, not outlines


def test_a_cells_record_and_settings_let_it_be_repeated(awkward_study):
    output, study = awkward_study
    record = json.loads((output / "movie/run.json").read_bytes())
    assert (record["format_version"], record["colours"]) == (1, CLASS_COLOURS)
    assert Settings.from_file(output / "movie/settings.toml").motion.along_track
    link_px = record["chosen"]["link_distance_px"]["value"]
    assert f"at most {link_px:.3g} pixels a frame" in methods_paragraph(study)


def test_the_manual_names_every_file_column_and_field(awkward_study):
    output, _ = awkward_study
    manual = (ROOT / "docs/results.md").read_text("utf-8")
    files = [path for folder in (output, output / "movie") for path in folder.glob("*?.*")]
    names = {path.name for path in files} | set(
        json.loads((output / "movie/run.json").read_bytes())
    )
    for table in (path for path in files if path.suffix == ".csv"):
        names |= set(pd.read_csv(table, nrows=0))
    any_class = f"(?<=_)({'|'.join(CLASS_COLOURS)})"
    wanted = {re.sub(any_class, "X", name).replace("X_to_X", "X_to_Y") for name in names}
    assert {name for name in wanted if f"`{name}`" not in manual} == set()
