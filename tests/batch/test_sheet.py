import shutil

import pandas as pd
import pytest

from sptclass.batch import compare_results
from sptclass.batch.sheet import read_sheet
from sptclass.errors import InputError
from sptclass.study.members import Member
from tests.batch.running import Recorder, contents

NAMES = {"a/one": "a/one.tif", "b/one": "b/one.tif", "b/two/left": "b/two.ome.tif"}
NAMES |= {"b/two/right": "b/two.ome.tif"}


def assigned(tmp_path, text):
    members = [
        Member(name, str(tmp_path / "d" / file), "", "", None) for name, file in NAMES.items()
    ]
    (tmp_path / "sheet.csv").write_text(text, "utf-8")
    sheet = read_sheet(tmp_path / "sheet.csv")
    sheet.check(members)
    return [(one.name, one.condition, one.replicate) for one in sheet.assign(members)]


@pytest.mark.parametrize(
    "text",
    [
        "file,condition,replicate\nb/one.tif,NA,01\ntwo.ome.tif,drug,2\nd/a/one.tif,NA,2\n",
        "\ufeffPlan\n\nDay;File name;Group\n01;B\\ONE;NA\n;;\n2;two;drug\n2.0;./a/one.TIF;na \n",
    ],
)
def test_rows_name_files_as_people_type_them(tmp_path, text):
    assert assigned(tmp_path, text) == [
        ("a/one", "NA", "2"),
        ("b/one", "NA", "01"),
        ("b/two/left", "drug", "2"),
        ("b/two/right", "drug", "2"),
    ]


def test_a_row_may_name_one_cell_of_a_movie(tmp_path):
    found = assigned(tmp_path, "file,condition\nb/two/right,GFP\nb/two/left,dark\n")
    assert [condition for _, condition, _ in found] == ["GFP", "dark", "", ""]
    assert found[0][0] == "b/two/right"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("file,condition\none.tif,x\n", "row 2, one.tif could be any of"),
        ("file,condition\na/one,x\na/one.tif,y\n", "Rows 2 and 3 disagree"),
        ("file,condition\na/one,x\nb/one,\n", "Row 3 gives b/one no condition"),
        ("file,condition,replicate\na/one,x,1\nb/one,y,\n", "no replicate"),
        ("file,condition\nthree.tif,x\n", "names none of the inputs"),
        ("file,colour\na/one,x\n", "file and condition"),
    ],
)
def test_a_sheet_that_cannot_be_followed_says_why(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        assigned(tmp_path, text)


def test_compare_regroups_moved_results_without_their_inputs(finished, tmp_path):
    results = shutil.copytree(finished[1], tmp_path / "moved")
    files = [f"{name}.csv" for name in finished[2].results][:7]
    sheet = {
        "file": [*files, "lost.csv"],
        "condition": ["x", "y"] * 4,
        "replicate": [1, 1, 2, 2] * 2,
    }
    pd.DataFrame(sheet).to_excel(tmp_path / "sheet.xlsx", index=False)
    heard = Recorder()
    study = compare_results(results, tmp_path / "sheet.xlsx", heard)
    first = pd.read_csv(results / "comparison.csv").iloc[0]
    assert first[["condition_a", "n_cells_a", "n_cells_b", "n_replicates_a"]].tolist() == [
        "x",
        4,
        3,
        2,
    ]
    assert "lost.csv" in heard.messages[0]
    assert "no condition" in study.cautions[-1]
    assert contents(results, "segments.csv") == contents(finished[1], "segments.csv")
    pd.testing.assert_frame_equal(compare_results(results).comparison, study.comparison)


def test_compare_refuses_the_leavings_of_two_runs(finished, tmp_path):
    results = shutil.copytree(finished[1], tmp_path / "copy")
    record = results / "drug/cell1/run.json"
    record.write_bytes(record.read_bytes().replace(b'"length": 100', b'"length": 50'))
    with pytest.raises(InputError, match="same settings"):
        compare_results(results)


def test_compare_needs_results(tmp_path):
    with pytest.raises(InputError, match="no finished results"):
        compare_results(tmp_path)
    assert not any(tmp_path.iterdir())
