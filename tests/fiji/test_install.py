"""`sptclass fiji install`, `uninstall` and `check`, as far as they need no Java."""

import json
import runpy
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from sptclass import __version__, diagnosis
from sptclass.cli import execute
from sptclass.errors import FijiError
from sptclass.fiji import install, locate
from sptclass.tracking.spots import NONE, Spots

MENU_ENTRY = "scripts/Plugins/sptclass/Batch_folder.py"


@pytest.fixture
def folder(tmp_path):
    """The outline of a Fiji, with a script of the user's."""
    for part in ("jars", "scripts/Plugins"):
        (tmp_path / "Fiji.app" / part).mkdir(parents=True)
    (tmp_path / "Fiji.app/scripts/Plugins/My_Own.py").write_text("print 1")
    return tmp_path / "Fiji.app"


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def fiji_command(name, folder):
    return execute(["fiji", name, "--fiji", str(folder)])


def test_install_can_be_repeated_and_undone(folder):
    before = contents(folder)
    assert fiji_command("install", folder) == 0
    once = contents(folder)
    assert len(list((folder / MENU_ENTRY).parent.iterdir())) == 3
    (folder / install.MODULE / "calls$py.class").write_text("compiled by Jython")
    assert fiji_command("install", folder) == 0
    assert contents(folder) == once
    assert fiji_command("uninstall", folder) == fiji_command("uninstall", folder) == 0
    assert contents(folder) == before


def test_the_recorded_command_runs_from_anywhere(folder):
    install.install(folder)
    (folder / "sptclass.py").write_text("raise SystemExit(3)")
    command = runpy.run_path(folder / install.MODULE / "location.py")["COMMAND"]
    assert (
        subprocess.check_output([*command, "--version"], cwd=folder, text=True).strip()
        == __version__
    )


@pytest.mark.parametrize("name", ["install", "uninstall"])
def test_an_edited_script_is_kept(folder, name, capsys):
    install.install(folder)
    (folder / MENU_ENTRY).write_text("my edit")
    assert install.outdated_files(folder) == [MENU_ENTRY]
    assert fiji_command(name, folder) == 0
    assert (folder / f"{MENU_ENTRY}.edited").read_text() == "my edit"
    assert "Batch_folder.py.edited" in capsys.readouterr().err


def test_an_upgrade_removes_scripts_that_are_no_longer_shipped(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(install, "_contents", lambda command: {f"{install.MODULE}/old.py": b"1"})
        install.install(folder)
    assert install.install(folder) == []
    assert not (folder / install.MODULE / "old.py").exists()
    assert install.outdated_files(folder) == []


def test_a_damaged_record_is_mended_and_a_newer_one_refused(folder, capsys):
    install.install(folder)
    once = contents(folder)
    (folder / install.RECORD).write_text("{")
    assert fiji_command("install", folder) == 0
    assert contents(folder) == once
    (folder / install.RECORD).write_text(json.dumps({"format_version": 99}))
    assert fiji_command("install", folder) == 1
    assert "Upgrade sptclass" in capsys.readouterr().err


def test_fiji_is_found_in_a_usual_place(folder, monkeypatch):
    monkeypatch.setattr(locate.Path, "home", lambda: folder.parent)
    assert execute(["fiji", "install"]) == 0
    assert (folder / MENU_ENTRY).is_file()


@pytest.mark.parametrize("name", ["install", "check"])
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "No Fiji was found"),
        (["--fiji", "nowhere"], "not a Fiji folder"),
        (["--fiji", "sc.fiji:fiji:2.17.0"], "is a download"),
    ],
)
def test_without_a_local_fiji_there_is_one_message(name, options, words, monkeypatch, capsys):
    monkeypatch.setattr(locate, "usual_fijis", list)
    assert execute(["fiji", name, *options]) == 1
    assert words in capsys.readouterr().err


def test_a_fiji_that_cannot_be_written_to_is_explained(folder, capsys):
    (folder / "jars" / "Lib").write_text("a file is in the way")
    assert fiji_command("install", folder) == 1
    assert "cannot be changed" in capsys.readouterr().err


def test_check_gives_a_remedy_for_each_thing_wrong(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(install.sys, "executable", str(folder / "removed" / "python"))
        install.install(folder)
    (folder / MENU_ENTRY).unlink()
    found = {finding.part: finding for finding in diagnosis.diagnose(folder)}
    wrong = {part: finding.text for part, finding in found.items() if finding.status == "wrong"}
    assert list(wrong) == ["Java", "TrackMate", "Scripts", "Command"]
    assert "Help > Update" in wrong["TrackMate"]
    assert "Batch_folder.py" in wrong["Scripts"]
    assert "sptclass fiji install" in wrong["Command"]
    assert found["Engines"].status == found["Jython"].status == "not tried"


SPOTS = Spots(np.array([0, 1]), np.array([1.0, 2.0]), np.array([3.0, 3.0]), np.ones(2))
LINKS = np.array([1, NONE])


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ((SPOTS[:1], LINKS[1:]), "finds 1 spots"),
        ((replace(SPOTS, y=SPOTS.y + 0.01), LINKS), "0.01 pixels apart"),
        ((SPOTS, np.full(2, NONE)), "link 1 spots differently"),
    ],
)
def test_engines_that_disagree_are_noticed(other, words):
    with pytest.raises(FijiError, match=words):
        diagnosis.compare_engines((SPOTS, LINKS), other)
