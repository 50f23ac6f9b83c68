import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from sptclass.batch.manifest import MANIFEST
from tests.batch.running import Recorder, contents, run, start_command
from tests.paths import SAMPLES
from tests.study.simulated import SETTINGS, write_tracks

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")
CELL_FILES = {"spots.csv", "segments.csv", "run.json", "report.html", "trackmate.xml"}


def own_workers():
    children = psutil.Process().children()
    return [one for one in children if "sptclass.batch.worker" in one.cmdline()]


def whole_cells(output):
    folders = [folder for folder in output.glob("[!.]*/cell*") if folder.is_dir()]
    for folder in folders:
        sizes = json.loads((folder / MANIFEST).read_bytes())["files"]
        assert set(sizes) >= CELL_FILES
        assert all((folder / name).stat().st_size == size for name, (size, _) in sizes.items())
    return len(folders)


def test_a_bad_file_and_a_crashed_worker_each_fail_alone(tmp_path):
    class Crasher(Recorder):
        def progress(self, name, stage, done, total):
            if name == "a" and not self.stages:
                self.stages.add(stage)
                own_workers()[0].kill()

    write_tracks(tmp_path / "in/d.csv")
    shutil.copy(SAMPLES / "movie.tif", tmp_path / "in/a.tif")
    (tmp_path / "in/b.tif").write_text("no image", "utf-8")
    (tmp_path / "in/c.csv").write_text("track_id,frame,x_um,y_um\n1,0,0,0\n1,1,0,1\n", "utf-8")
    settings = SETTINGS.with_options(engine="builtin")
    study, heard = run(tmp_path / "in", tmp_path / "out", settings, Crasher(), jobs=1)
    assert study.cells["status"].tolist() == ["failed", "failed", "empty", "ok"]
    assert "worker process stopped" in heard.errors["a"]
    assert "not an image" in heard.errors["b"]
    assert sorted(path.name for path in (tmp_path / "out").glob("[!.]*/")) == ["c", "d"]
    assert not own_workers()


@posix
def test_a_batch_killed_at_random_moments_ends_with_the_same_tables(finished, tmp_path):
    data, undisturbed, _ = finished
    moments = random.Random(0)
    for ending, n_cells in ((signal.SIGKILL, 1), (signal.SIGINT, 3), (signal.SIGKILL, 8)):
        with start_command(data, tmp_path, "--jobs=1") as command:
            while whole_cells(tmp_path) < n_cells and command.poll() is None:
                time.sleep(0.005)
            time.sleep(moments.uniform(0, 0.05))
            workers = psutil.Process(command.pid).children() if command.poll() is None else []
            command.send_signal(ending)
            assert "Traceback" not in command.stderr.read()
        assert all(map(has_ended, workers))
        assert whole_cells(tmp_path) >= n_cells
    assert run(data, tmp_path)[1].plan == (8, 8)
    for pattern in ("*.csv", "*.html", "*.svg", "*.pdf", "*.xlsx"):
        assert contents(tmp_path, pattern) == contents(undisturbed, pattern)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        for _ in range(600):
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
            time.sleep(0.05)
        return False
    return True


@posix
def test_a_full_disk_stops_the_batch_and_keeps_the_finished_cells(tmp_path):
    import resource

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    for number, n_tracks in enumerate((5, 100, 5)):
        write_tracks(tmp_path / f"in/a/cell{number}.csv", n_tracks=n_tracks)
    output = tmp_path / "out"
    with start_command(tmp_path / "in", output, "--jobs=1", preexec_fn=limit_files) as command:
        message = command.stderr.read()
    assert command.returncode == 1
    assert "The disk is full" in message
    assert "Traceback" not in message
    assert whole_cells(output) == 1
    assert not (output / ".sptclass/staging").exists()


def test_a_script_with_no_main_guard_runs_once_and_writes_nothing(finished, tmp_path):
    (tmp_path / "script.py").write_text(
        "import sys, pathlib, sptclass.batch, sptclass.settings\n"
        "print('started', 'pandas' in sys.modules)\n"
        "inputs, settings = [pathlib.Path(sys.argv[1])], sptclass.settings.Settings()\n"
        "print(len(sptclass.batch.run_batch(inputs, None, settings).results))\n",
        "utf-8",
    )
    command = [sys.executable, "script.py", finished[0] / "drug"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert (result.stdout, result.stderr) == ("started False\n4\n", "")
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]
