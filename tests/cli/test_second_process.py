"""A lone movie is tracked in a second process, if there is a core for it."""

import numpy as np
import psutil
import pytest
import tifffile

from sptclass.batch import alongside
from tests.cli.test_run import RESULTS, SAMPLE
from tests.movies import small


def trackers():
    children = psutil.Process().children()
    running = (child for child in children if child.status() != psutil.STATUS_ZOMBIE)
    return [child for child in running if "sptclass.tracking.child" in child.cmdline()]


def test_its_progress_is_shown(command):
    status, said = command("run", SAMPLE, "--jobs", 2, "--progress-lines")
    assert status == 0
    assert "100% movie: Finding spots" in said
    assert "100% movie: Fitting spots" in said


def test_its_refusal_is_the_message_of_one_process(command):
    frames = small()[0].astype(np.float32)
    frames[41, 5, 5] = np.nan
    tifffile.imwrite("movie.tif", frames)
    alone, shared = (command("run", "movie.tif", "--jobs", jobs) for jobs in (1, 2))
    assert shared == alone
    assert shared[0] == 1
    assert "Frame 41 has pixels that are NaN" in shared[1]


def test_its_crash_gets_one_message_and_no_result(command, monkeypatch):
    monkeypatch.setattr(alongside, "import_module", lambda _: trackers()[0].kill())
    status, said = command("run", SAMPLE, "--jobs", 2)
    assert (status, said.count("Error")) == (1, 1)
    assert "movie.tif: The process that was tracking it stopped" in said
    assert not list(RESULTS.rglob("spots.csv"))


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_it_ends_when_the_command_is_interrupted(command, monkeypatch, is_wrapped):
    def interrupt(_):
        assert trackers()
        if is_wrapped:  # as Python does with an interrupt that comes while it makes a class
            raise RuntimeError from KeyboardInterrupt()
        raise KeyboardInterrupt

    monkeypatch.setattr(alongside, "import_module", interrupt)
    assert command("run", SAMPLE, "--jobs", 2)[0] == 130
    assert not trackers()
