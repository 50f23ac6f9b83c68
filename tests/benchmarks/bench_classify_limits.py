"""The default model on what `sptclass validate` leaves out: movies, mixed motion, slow spots."""

import numpy as np
from scipy.optimize import nnls

from sptclass.data import CLASSES, MOTION_CLASSES
from sptclass.simulate.camera import balanced_labels, camera_benchmark
from sptclass.simulate.movie import MovieSimulation
from sptclass.simulate.switching import switching_benchmark
from tests.benchmarks.harness import Figure
from tests.classifier.cells import classified, labels_of, movie_accuracy, two_speed_tracks

N = 3000
MIXES = ((20, 20, 20, 20, 20, 0), (50, 20, 10, 10, 10, 0), (10, 10, 10, 30, 30, 10))


def measure(scratch):
    rng = np.random.default_rng(31)
    n, right = movie_accuracy(MovieSimulation(width=512, height=512, spots=120, seed=31))
    yield Figure(f"a simulated movie, {n} segments right", 100 * right, "%", "at least 86")
    for part in (_by_speed, _magnified, _mixed, _steady_splits):
        yield from part(rng)


def _percent(name, flags):
    return Figure(name, 100 * np.mean(flags), "%")


def _by_speed(rng):
    for d in (0.3, 0.04, 0.02, 0.01, 0.005):
        d_um2_s, errors = (d / 1.3, d * 1.3), []
        segments = classified(
            camera_benchmark(rng, np.zeros(N, int), 100, d_um2_s).positions_um
        ).segments
        wrong = segments["class"] != "BM"
        yield _percent(f"D {d}: BM called BM", ~wrong)
        yield _percent(f"D {d}: BM confidently wrong", wrong & segments["confident"])
        for mix in MIXES:
            labels = np.repeat(np.arange(len(CLASSES)), np.array(mix) * N // 100)
            found = classified(camera_benchmark(rng, labels, 100, d_um2_s).positions_um)
            raw = np.bincount(labels_of(found.segments), minlength=len(CLASSES)) * 100 / N
            errors.append(np.abs([raw - mix, nnls(found.confusion.T, raw)[0] - mix]).max(axis=1))
        for name, error in zip(("raw", "corrected"), np.max(errors, axis=0), strict=True):
            yield Figure(f"D {d}: worst error of a {name} share", error, "points")


def _magnified(rng):
    known = camera_benchmark(rng, balanced_labels(N), 100)
    for zoom in (0.2, 1, 5):
        called = labels_of(classified(known.positions_um * zoom).segments)
        yield _percent(f"steps and errors {zoom} times as large: right", called == known.labels)


def _mixed(rng):
    known = switching_benchmark(rng, balanced_labels(N), 100)
    labels = known.labels[differs := known.labels[:, 0] != known.labels[:, -1]]
    cases = [("a switch of class", known.positions_um[differs], labels)]
    for dwell in (50, 20, 10, 5):
        cases.append((f"two speeds, {dwell} frames each", two_speed_tracks(rng, N, dwell), 0))
    for name, positions, true in cases:
        segments = classified(positions).segments
        wrong = (labels_of(segments)[:, None] != true).all(axis=1)
        yield _percent(f"{name}: wrong", wrong)
        yield _percent(f"{name}: confidently wrong", wrong & segments["confident"])


def _steady_splits(rng):
    known = camera_benchmark(rng, balanced_labels(N), 200)
    states = classified(known.positions_um, along_track=True).states
    split = np.bincount(states["track_id"]) > 1
    for label, name in enumerate(MOTION_CLASSES):
        yield _percent(f"steady {name} tracks split", split[known.labels == label])
