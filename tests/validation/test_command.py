import json
import re

import pandas as pd
import pytest

from sptclass.batch.manifest import seal
from sptclass.cli import execute
from sptclass.errors import InputError
from sptclass.validation import files, run
from sptclass.validation.published import published_scores
from sptclass.validation.run import validate
from sptclass.validation.settings import ValidationSettings

KEYS = ["experiment", "method", "setting", "measure", "class"]


@pytest.fixture(scope="module")
def validation():
    return validate(ValidationSettings(quick=True, jobs=2))


@pytest.fixture(scope="module")
def scores(validation):
    return pd.DataFrame(json.loads(files.validation_json(validation))["scores"]).set_index(KEYS)


@pytest.fixture
def command(validation, monkeypatch, capsys):
    """`sptclass validate --quick`, with the experiments already done."""
    monkeypatch.setattr(files, "validate", lambda settings, progress: validation)

    def call(*arguments):
        return execute(["validate", "--quick", *map(str, arguments)]), capsys.readouterr().err

    return call


@pytest.fixture
def no_page(monkeypatch):
    monkeypatch.setattr(files, "validation_page", lambda validation, numbers_file: "a page")


def test_the_page_is_whole_and_shows_the_numbers_of_the_file(command, scores, tmp_path):
    assert command("-o", tmp_path)[0] == 0
    page = (tmp_path / "index.html").read_text("utf-8")
    document = json.loads((tmp_path / "validation.json").read_text("utf-8"))
    assert (document["format_version"], document["quick"]) == (1, True)
    assert page.count("<svg") == 8
    assert re.findall(r"<h3>(\w+ \d)\.", page) == [
        *(f"Table {number}" for number in (2, 3, 5)),
        *(f"Figure {number}" for number in range(2, 8)),
    ]
    assert set(re.findall(r'(?:src|href)="(?!#|data:)([^"]*)', page)) == {"validation.json"}
    row = re.search(r"<th>N = 70</th>(.*)", page)[1]
    ours = scores["value"]["clean", "paper", 70, "accuracy", "all"]
    assert re.findall(r"\d+\.\d", row)[0:4:2] == [f"{100 * ours:.1f}", "90.0"]
    assert "<td>–</td>" not in page.split('id="switching"')[0]


def test_every_published_number_has_ours_beside_it_but_randis(scores):
    quoted = scores[scores["published"].notna()]
    assert len(quoted) == len(published_scores())
    assert set(quoted[quoted["value"].isna()].index.unique("method")) == {"randi"}


def test_the_experiments_agree_where_they_meet(scores):
    value = scores["value"]
    clean = value["clean", "paper", 100, "accuracy", "all"]
    assert value["mismatch", "paper", 100, "accuracy", "all"] == clean
    assert value["noise", "paper", 9, "recall", "BM"] == pytest.approx(clean, abs=0.07)
    assert value["clean", "max_distance", 100, "recall", "BM"] == pytest.approx(0.95, abs=0.04)
    bins = value.sort_index()["reliability_100", "exposure_known"].unstack("measure")
    error = (bins["share"] * abs(bins["probability"] - bins["accuracy"])).sum()
    assert value["camera", "exposure_known", 100, "calibration_error", "all"] == pytest.approx(
        error, abs=1e-5
    )


def test_the_default_model_beats_the_simpler_ways(scores):
    accuracy = scores["value"].xs(("accuracy", "all"), level=("measure", "class"))
    assert accuracy["camera", "exposure_known", 100] > 0.8 > 0.5 > accuracy["camera", "paper", 100]
    methods = "fixed_segments", "sliding_window", "along_track", "true_change"
    by_method = [accuracy["switching", method, 200] for method in methods]
    assert by_method == sorted(by_method)


def test_a_second_run_replaces_the_first_and_keeps_edits(command, no_page, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert [command("-o", tmp_path)[0] for _ in range(2)] == [0, 0]
    (tmp_path / "index.html").write_text("edited")
    status, said = command("-o", tmp_path)
    assert status == 0
    assert "index.edited.html" in said
    texts = [(tmp_path / name).read_text() for name in ("notes.txt", "index.edited.html")]
    assert texts == ["mine", "edited"]


@pytest.mark.parametrize("is_a_study", [False, True])
def test_another_page_is_never_replaced(command, monkeypatch, tmp_path, is_a_study):
    monkeypatch.setattr(files, "validate", lambda *_: pytest.fail("refused too late"))
    (tmp_path / "index.html").write_text("precious")
    if is_a_study:
        seal(tmp_path, "a study's stamp", {})
    status, said = command("-o", tmp_path)
    assert status == 1
    assert "another folder" in said
    assert (tmp_path / "index.html").read_text() == "precious"


def test_an_output_that_is_a_file_is_refused(command, tmp_path):
    (page := tmp_path / "page.html").write_text("precious")
    status, said = command("-o", page)
    assert (status, page.read_text()) == (1, "precious")
    assert "another folder" in said


@pytest.mark.parametrize(
    ("option", "value", "status"),
    [("--model", "absent.npz", 1), ("--seed", -1, 2), ("--jobs", 0, 2)],
)
def test_a_wrong_option_leaves_nothing_behind(command, tmp_path, option, value, status):
    assert command("-o", tmp_path / "out", option, value)[0] == status
    assert list(tmp_path.iterdir()) == []


def test_figures_of_two_models_are_never_mixed(monkeypatch):
    checksums = iter(("before", "after"))
    monkeypatch.setattr(run, "model_identity", lambda model: next(checksums))
    monkeypatch.setattr(run, "EXPERIMENTS", ())
    monkeypatch.setattr(run.paper_experiments, "IMPORTANCE_LENGTHS", (70,))
    with pytest.raises(InputError, match="replaced while"):
        validate(ValidationSettings(quick=True))
