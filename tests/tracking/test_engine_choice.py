import os
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import psutil
import pytest

from sptclass.errors import FijiError
from sptclass.fiji.locate import MavenEndpoint, bundled_java, named_fiji
from sptclass.fiji.process import running
from sptclass.settings import TrackingSettings
from sptclass.tracking import engines


def hollow_fiji(folder, jar):
    """A folder that looks like a Fiji and cannot start."""
    (folder / "jars").mkdir(parents=True)
    zipfile.ZipFile(folder / "jars" / jar, "w").close()
    return folder


def test_auto_is_built_in_without_a_fiji_and_says_why(monkeypatch):
    monkeypatch.setattr(engines, "usual_fijis", list)
    settings, line = engines.resolve_engine(TrackingSettings())
    assert (settings.engine, line) == ("builtin", "Engine: built-in. No Fiji was found.")
    with pytest.raises(FijiError, match=r"No Fiji was found.*--engine builtin"):
        engines.resolve_engine(TrackingSettings(engine="trackmate"))


def test_auto_passes_over_a_broken_fiji_that_nobody_named(monkeypatch, tmp_path):
    old = hollow_fiji(tmp_path / "Fiji", "TrackMate-7.9.2.jar")
    monkeypatch.setattr(engines, "usual_fijis", lambda: [old])
    settings, line = engines.resolve_engine(TrackingSettings())
    assert settings.engine == "builtin"
    assert "has TrackMate 7.9.2, and 7.10 or later is needed" in line


def test_auto_takes_a_working_fiji(monkeypatch, fiji):
    monkeypatch.setattr(engines, "usual_fijis", lambda: [fiji])
    settings, line = engines.resolve_engine(TrackingSettings())
    assert (settings.engine, settings.fiji) == ("trackmate", str(fiji))
    assert line.startswith("Engine: TrackMate")


def test_a_named_fiji_that_fails_is_an_error(monkeypatch, tmp_path):
    monkeypatch.setenv("SPTCLASS_FIJI", str(tmp_path / "nowhere"))
    with pytest.raises(FijiError, match=r"nowhere is not a Fiji folder.*SPTCLASS_FIJI"):
        engines.resolve_engine(TrackingSettings())
    hollow = hollow_fiji(tmp_path / "Fiji", "TrackMate-8.1.6.jar")
    with pytest.raises(FijiError, match="does not work") as raised:
        engines.resolve_engine(TrackingSettings(fiji=str(hollow)))
    assert "\n" not in str(raised.value)


def test_only_maven_coordinates_count_as_an_endpoint():
    assert named_fiji("sc.fiji:fiji:2.17.0") == MavenEndpoint("sc.fiji:fiji:2.17.0")
    for mistyped_path in ("C:Fiji", r"C:\Fiji.app", "Fiji.app", "2.17.0"):
        with pytest.raises(FijiError, match="not a Fiji folder"):
            named_fiji(mistyped_path)


def test_takes_the_newest_java_for_this_computer(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    builds = {
        "linux-amd64/a": "1.8.0",
        "linux-amd64/b": "21.0.4",
        "linux-arm64/c": "25",
        "win64/d": "25",
    }
    for build, version in builds.items():
        (tmp_path / "java" / build).mkdir(parents=True)
        (tmp_path / "java" / build / "release").write_text(f'JAVA_VERSION="{version}"', "utf-8")
    assert bundled_java(tmp_path) == tmp_path / "java" / "linux-amd64" / "b"


def test_java_ends_when_its_parent_is_killed(fiji):
    program = (
        "import sys, pathlib; from sptclass.tracking.trackmate import describe_trackmate;"
        "print(describe_trackmate(pathlib.Path(sys.argv[1])), flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, fiji], **pipes) as parent:
        assert parent.stdout.readline().startswith(b"TrackMate")
        children = psutil.Process(parent.pid).children()
        parent.kill()
    assert children
    _, left = psutil.wait_procs(children, timeout=5)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in left)


@pytest.mark.parametrize(
    ("function", "cause"), [(time.sleep, "no answer in 3 s"), (os._exit, "Java stopped")]
)
def test_a_fiji_that_hangs_or_dies_is_ended_with_its_cause(fiji, function, cause):
    with running(Path(fiji)) as process, pytest.raises(FijiError, match=cause):
        process.call(function, 60, limit_s=3)
    assert not process.child.is_running
