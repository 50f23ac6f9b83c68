"""What benchmarks share. Each is a module with `measure(scratch)`, which yields figures."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = ""
    goal: str = ""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float


def best_seconds(work, repeats=3):
    """The least wall time of several calls, since a busy machine only ever adds to it."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process_cost(*command, repeats=1):
    """Wall time of a command, and the peak memory of it and its children together."""
    costs = [_one_process_cost([str(word) for word in command]) for _ in range(repeats)]
    return Cost(min(cost.seconds for cost in costs), max(cost.peak_mb for cost in costs))


def sptclass_cost(*arguments, repeats=1):
    return process_cost(sys.executable, "-m", "sptclass", *arguments, repeats=repeats)


def _one_process_cost(command):
    with tempfile.TemporaryFile() as output:
        start, peak_bytes = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=output, stderr=output)
        while True:
            try:
                status = process.wait(timeout=0.05)
                break
            except (psutil.TimeoutExpired, subprocess.TimeoutExpired):
                peak_bytes = max(peak_bytes, _family_bytes(process))
        seconds = time.perf_counter() - start
        if status:
            output.seek(0)
            raise RuntimeError(f"{command} failed:\n{output.read().decode(errors='replace')}")
    return Cost(seconds, peak_bytes / 1e6)


def _family_bytes(process):
    with suppress(psutil.Error):
        return sum(p.memory_info().rss for p in (process, *process.children(recursive=True)))
    return 0
