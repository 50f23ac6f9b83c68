"""Classifying segments, and finding changes along tracks."""

import subprocess
import sys
import tracemalloc

import numpy as np

from sptclass.classifier.paper_model import fit_paper_forest
from sptclass.classifier.pipeline import classify_tracks
from sptclass.settings import MotionSettings
from sptclass.simulate.camera import balanced_labels, camera_benchmark
from sptclass.simulate.switching import switching_benchmark
from tests.benchmarks.harness import Figure, best_seconds
from tests.classifier.cells import as_tracks
from tests.motion import by_hand
from tests.paths import ROOT

N_SEGMENTS, N_LOOPED = 100_000, 1000
FIRST_CELL = """
import time, numpy as np
from sptclass.simulate.camera import balanced_labels, camera_benchmark
from tests.classifier.cells import classified
positions = camera_benchmark(np.random.default_rng(1), balanced_labels(480), 100).positions_um
start = time.perf_counter()
classified(positions)
print(time.perf_counter() - start)
"""


def measure(scratch):
    rng = np.random.default_rng(1)
    command = [sys.executable, "-c", FIRST_CELL]
    first = min(float(subprocess.check_output(command, cwd=ROOT)) for _ in range(3))
    yield Figure("480 segments, loading the model included", first, "s", "at most 0.12")
    yield from _segments(rng)
    yield from _along_track(rng)


def _seconds(tracks, repeats=1, **settings):
    return best_seconds(lambda: classify_tracks(tracks, MotionSettings(**settings)), repeats)


def _segments(rng):
    labels = balanced_labels(N_SEGMENTS // 10)
    positions = np.concatenate([camera_benchmark(rng, labels, 100).positions_um for _ in range(10)])
    tracks = as_tracks(positions)
    rate = N_SEGMENTS / _seconds(tracks)
    yield Figure("default model, 100,000 segments", rate, "a second", "at least 5,000")
    forest = fit_paper_forest(rng, 100)

    def loop():
        held = (by_hand.hold_still(track, 0.1) for track in positions[:N_LOOPED])
        forest.predict([by_hand.features(track) for track in held])

    gain = best_seconds(loop) / N_LOOPED / (_seconds(tracks, model="paper") / N_SEGMENTS)
    yield Figure("paper model against a per-track loop with curve_fit", gain, "×", "at least 20")
    tracemalloc.start()
    _seconds(tracks)
    peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    yield Figure("memory beyond the input, 100,000 segments", peak_mb, "MB")


def _along_track(rng):
    positions = switching_benchmark(rng, balanced_labels(1000)).positions_um
    seconds = _seconds(as_tracks(positions), 2, along_track=True)
    yield Figure("along-track, 1,000 switching tracks of 200 points", seconds, "s", "under 5")
    short, long = (
        _seconds(as_tracks(_joined(positions[: length // 10], length)), along_track=True)
        for length in (1000, 10_000)
    )
    yield Figure("along-track, 20 tracks of 10,000 points against 1,000", long / short, "×", "10")


def _joined(positions, length):
    """The same steps, as fewer and longer tracks."""
    return (
        np.diff(positions, axis=1, prepend=positions[:, :1]).reshape(-1, length, 2).cumsum(axis=1)
    )
