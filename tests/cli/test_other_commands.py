import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from sptclass.cli import app
from tests.paths import SAMPLES


def commands(parent=app, words=()):
    for name in parent:
        if not name.startswith("-"):
            if parent[name].default_command:
                yield (*words, name)
            yield from commands(parent[name], (*words, name))


@pytest.mark.parametrize("words", list(commands()), ids=" ".join)
def test_every_option_has_help(command, words):
    assert command(*words, "--help")[0] == 0
    arguments = app.parse_commands(words)[1][-1].assemble_argument_collection(parse_docstring=True)
    assert [a.name for a in arguments if a.show and not a.parameter.help] == []


def test_help_loads_none_of_the_numerical_libraries():
    program = "import sys, sptclass.cli; print({'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_preview_says_the_values_that_run_uses(command):
    status, said = command("preview", SAMPLES / "movie.tif")
    command("run", SAMPLES / "movie.tif")
    threshold = said.split("--threshold ")[1].split()[0]
    assert status == 0
    assert f": {threshold}," in Path("sptclass-results/movie/run.json").read_text("utf-8")
    assert Path("movie-preview.png").read_bytes().startswith(b"\x89PNG")


def test_preview_replaces_its_own_picture_and_no_other(command):
    Path("figure.png").write_bytes(b"precious")
    assert [command("preview", SAMPLES / "movie.tif")[0] for _ in range(2)] == [0, 0]
    assert command("preview", SAMPLES / "movie.tif", "-o", "figure.png")[0] == 1
    assert Path("figure.png").read_bytes() == b"precious"


def test_simulate_writes_a_movie_with_its_truth_and_overwrites_nothing(command):
    arguments = "simulate", "movie", "-o", "m.tif", "--frames", 4, "--classes", "bm", "--spots", 3
    assert command(*arguments)[0] == 0
    assert set(pd.read_csv("m_truth.csv")["true_class"]) == {"BM"}
    status, said = command(*arguments)
    assert status == 1
    assert "exists already" in said
    assert sorted(path.name for path in Path().iterdir()) == ["m.tif", "m_truth.csv"]


def test_compare_tells_of_an_edited_file_and_of_sheet_rows_that_name_nothing(command):
    command("simulate", "tracks", "-o", "a.csv", "--number", 5)
    command("run", "a.csv", "-o", "results")
    Path("results/cells.csv").write_text("mine", "utf-8")
    Path("sheet.csv").write_text("file,condition\na.csv,control\ntypo.csv,ligand\n", "utf-8")
    status, said = command("compare", "results", "--sheet", "sheet.csv")
    assert status == 0
    assert "typo.csv" in said
    assert "cells.edited.csv" in said
