"""How right the corrected shares are, and how often the tests find true and false effects."""

import numpy as np

from sptclass.data import CLASSES, MOTION_CLASSES
from sptclass.simulate.camera import KnownTracks, camera_benchmark
from sptclass.simulate.tracks import track_table
from sptclass.study.dwell import class_numbers, measure_occupancy
from sptclass.study.record import record_cell
from sptclass.study.summary import Study
from tests.benchmarks.harness import Figure
from tests.study.simulated import (
    MIX,
    SETTINGS,
    SHIFTED,
    Arm,
    Design,
    cell_of,
    finding,
    member,
    switching,
    tracks_of,
)

FAST_UM2_S, SLOW_UM2_S = 0.3, 0.04
N_STUDIES = 1000
DESIGNS = {
    "no replicates": Design(day_spread=0, days_named=False),
    "3 cells a side": Design(n_days=1, cells_a_day=3, days_named=False),
    "3 shared days": Design(),
    "3 shared days, dishes differ too": Design(dish_spread=0.25),
    "3 shared days, dishes tilt from BM to OU": Design(dish_tilt=0.4),
    "3 days of each condition's own": Design(days_shared=False),
}


def measure(scratch):
    rng = np.random.default_rng(2027)
    yield from _share_errors(rng, "40% BM", MIX)
    yield from _share_errors(rng, "80% BM", np.array([0.8, 0.05, 0.05, 0.05, 0.05, 0]))
    yield from _dwell_times(rng)
    fast, slow = _arm(rng, FAST_UM2_S), _arm(rng, SLOW_UM2_S)
    shifted = Arm(SHIFTED, fast.called, fast.expected)
    for name, design in DESIGNS.items():
        studies = [design.study(rng, fast, fast) for _ in range(N_STUDIES)]
        yield _rate(f"no effect, {name}: composition", studies, "composition", 0.05, "at most 6")
        yield _rate(f"no effect, {name}: D", studies, "log10_d_um2_s", 0.05, "at most 6")
        claims = [any(row.is_significant for row in study.findings) for study in studies]
        yield Figure(f"no effect, {name}: any adjusted p", 100 * np.mean(claims), "%")
        studies = [design.study(rng, fast, slow) for _ in range(N_STUDIES // 2)]
        yield _rate(f"only slower, {name}: composition", studies, "composition", 0.05)
        studies = [design.study(rng, fast, shifted) for _ in range(N_STUDIES // 5)]
        yield _rate(f"20 points from BM to OU, {name}: found", studies, "composition", 0.01)


def _rate(name, studies, measure, level, goal=""):
    found = [finding(study, measure).p < level for study in studies]
    return Figure(f"{name} at p < {level}", 100 * np.mean(found), "%", goal)


def _share_errors(rng, name, mix):
    """Twelve cells of 200 tracks through the real classifier, each with exactly the same mix."""
    labels = np.repeat(np.arange(len(CLASSES)), np.rint(200 * mix).astype(int))
    for d_um2_s in (FAST_UM2_S, SLOW_UM2_S):
        records = [record_cell(cell_of(tracks_of(rng, labels, d_um2_s))) for _ in range(12)]
        row = Study([member(str(n), "", one) for n, one in enumerate(records)]).conditions.iloc[0]
        corrected = np.array([row[f"share_{one}"] for one in MOTION_CLASSES])
        raw = np.array([row[f"count_{one}"] for one in MOTION_CLASSES])
        for kind, shares, goal in (
            ("raw", raw / raw.sum(), ""),
            ("corrected", corrected, "at most 5"),
        ):
            error = 100 * np.abs(shares - mix[:5]).max()
            yield Figure(
                f"largest error of a {kind} share, {name}, D = {d_um2_s}", error, "points", goal
            )


def _dwell_times(rng, length=200, n_tracks=400):
    """Free stays of 200 frames and confined ones of 100, found by --along-track."""
    stays = switching(rng, (200, 100), n_tracks, length)
    confined = np.repeat(stays["class"] == "OU", stays["last_frame"] - stays["first_frame"] + 1)
    confined = confined.to_numpy().reshape(n_tracks, length, 1)
    for words, d_um2_s in (("ten times slower", 0.03), ("as fast", 0.3)):
        free, held = (
            np.diff(
                camera_benchmark(
                    rng, np.full(n_tracks, label), length + 1, (d, d), (0, 0)
                ).positions_um,
                axis=1,
            )
            for label, d in enumerate((0.3, d_um2_s))
        )
        positions = np.where(confined, held, free).cumsum(axis=1) + rng.normal(0, 0.025, free.shape)
        table = track_table(KnownTracks(positions, *np.zeros((3, n_tracks), int)))
        cell = cell_of(table.iloc[:, :4], SETTINGS.with_options(along_track=True))
        dwell_frames = measure_occupancy(cell.states).dwell_frames[1]
        yield Figure(f"mean confined stay of 100 frames, {words}", dwell_frames, "frames")


def _arm(rng, d_um2_s):
    """Calls are drawn as the real classifier made them, and corrected by what it forecast."""
    labels = np.arange(15_000) % len(MOTION_CLASSES)
    cell = cell_of(tracks_of(rng, labels, d_um2_s))
    called = np.diag([0.0] * len(MOTION_CLASSES) + [1])
    np.add.at(called, (labels[cell.segments["track_id"]], class_numbers(cell.segments)), 1)
    return Arm(MIX, called / called.sum(axis=1, keepdims=True), cell.classification.confusion)
