"""What the tests of batches share."""

import subprocess
import sys

from sptclass.batch import Listener, run_batch
from sptclass.settings import BatchSettings
from tests.study.simulated import CALIBRATION, SETTINGS

OPTIONS = [f"--{name.replace('_', '-')}={value}" for name, value in CALIBRATION.items()]


class Recorder(Listener):
    def __init__(self):
        self.plan, self.stages, self.errors, self.messages = None, set(), {}, []

    def planned(self, n_inputs, n_done):
        self.plan = (n_inputs, n_done)

    def progress(self, name, stage, done, total):
        self.stages.add(stage)

    def finished(self, name, error):
        self.errors[name] = error

    def message(self, text):
        self.messages.append(text)


def run(source, output, settings=SETTINGS, listener=None, **batch):
    listener = listener or Recorder()
    return run_batch([source], output, settings, BatchSettings(**batch), listener), listener


def start_command(source, output, *options, **popen_options):
    command = [sys.executable, "-m", "sptclass", "run", source, "-o", output, *OPTIONS, *options]
    return subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", **popen_options)


def contents(folder, pattern="*.csv"):
    """The bytes of the visible results, by path."""
    paths = [path for path in folder.rglob(pattern) if ".sptclass" not in path.parts]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def times(folder):
    paths = [path for path in folder.rglob("*.*") if ".sptclass" not in path.parts]
    return {path: path.stat().st_mtime_ns for path in paths}
