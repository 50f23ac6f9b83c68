"""Default settings against TrackMate and trackpy, each tuned against the truth.

Every figure of a peer is its best over a grid of settings. TrackMate's tracks come from the
built-in engine without refinement, which the engine tests hold to TrackMate's own.
"""

from itertools import product

import numpy as np
import trackpy

import sptclass
from sptclass.data import CLASSES, MOTION_CLASSES
from tests.benchmarks.harness import Figure
from tests.movies import simulated, tracked
from tests.scoring import matched_rows, score

MOVIES = {
    "512², 120 spots, 500 photons": {"width": 512, "height": 512, "spots": 120},
    "256², 40 spots, 250 photons": {"spots": 40, "photons": 250},
    "256², 120 spots, 500 photons": {"spots": 120},
}
SEED = 701
DISTANCES_PX = (4, 5, 6.5)
THRESHOLDS = {3: (12, 14, 16, 18, 21), 4: (5, 6, 7, 8, 10)}  # by spot size
MINMASSES = {5: (26, 30, 36, 50), 7: (56, 64, 76, 110)}  # by diameter
TRACKPY_OPTIONS = {"separation": 4, "percentile": 96, "characterize": False}
GOALS = {"link errors": "at most 0.5", "RMSE": "at most 0.8", "pure segments": "1.05"}
CALIBRATION = {"pixel_size": 0.1, "frame_interval": 1 / 30, "exposure": 1 / 30}


def trackmate_tables(frames, size):
    for threshold, distance in product(THRESHOLDS[size], DISTANCES_PX):
        distances = {"link_distance_px": distance, "gap_distance_px": distance + 1}
        detector = {"spot_size_px": size, "threshold": threshold}
        yield tracked(frames, threads=2, refine=False, **detector, **distances).table()


def trackpy_tables(frames):
    trackpy.quiet()
    for diameter, minmasses in MINMASSES.items():
        spots = trackpy.batch(frames, diameter, minmass=min(minmasses), **TRACKPY_OPTIONS)
        for minmass, distance in product(minmasses, DISTANCES_PX):
            linked = trackpy.link(spots[spots["mass"] >= minmass], distance, memory=2)
            yield linked.rename(columns={"x": "x_px", "y": "y_px", "particle": "track_id"})


def best(tables, truth):
    """Link errors, the RMSE of the settings that link best, and pure segments."""
    scores = [score(table.reset_index(drop=True), truth) for table in tables]
    fewest_errors = min(scores, key=lambda s: s.link_errors)
    return fewest_errors.link_errors, fewest_errors.rmse_px, max(s.pure_segments for s in scores)


def confusion(spots, truth):
    """Counts of segments by the class of their middle spot's particle, and the class called."""
    spots = spots.assign(true=np.r_[truth["true_class"], [None]][matched_rows(spots, truth)])
    counts = np.zeros((len(CLASSES),) * 2)
    by_track = dict(iter(spots.dropna(subset="true").groupby("track_id")))
    for segment in sptclass.classify(spots, **CALIBRATION).to_dict("records"):
        track = by_track[segment["track_id"]]
        true = track["true"][track["frame"].between(segment["first_frame"], segment["last_frame"])]
        counts[CLASSES.index(true.mode()[0]), CLASSES.index(segment["class"])] += 1
    return counts


def compared(name, ours, peers):
    for peer, (errors, rmse_px, pure) in {"sptclass": ours, **peers}.items():
        yield Figure(f"{name}, {peer}: link Jaccard", 1 - errors)
        yield Figure("  position RMSE", rmse_px, "px")
        yield Figure("  pure segments", pure)
        if peer.startswith("TrackMate"):
            for (what, goal), mine, tuned in zip(GOALS.items(), ours, peers[peer], strict=True):
                yield Figure(f"  our {what} over theirs", mine / tuned, "×", goal)


def measure(scratch):
    before = after = 0
    for name, settings in MOVIES.items():
        frames, truth = simulated(seed=SEED, **settings)
        spots = tracked(frames, threads=2).table()
        peers = {f"TrackMate, {size} px": trackmate_tables(frames, size) for size in THRESHOLDS}
        peers["trackpy"] = trackpy_tables(frames)
        yield from compared(
            name, best([spots], truth), {p: best(t, truth) for p, t in peers.items()}
        )
        before += confusion(tracked(frames, threads=2, refine=False).table(), truth)
        after += confusion(spots, truth)
    for label, counts in (("--no-refine", before), ("default", after)):
        yield Figure(f"segments called right, {label}", counts.trace() / counts.sum(), "", "0.86")
        for row, name in enumerate(MOTION_CLASSES):
            yield Figure(f"  {name}: recall", counts[row, row] / counts[row].sum())
            yield Figure(f"  {name}: share of calls", counts[:, row].sum() / counts.sum())
    noise = (simulated(width=512, height=512, spots=0, seed=SEED + i)[0] for i in range(5))
    false_tracks = [tracked(frames, threads=2).table()["track_id"].nunique() for frames in noise]
    yield Figure(
        "false tracks in 512×512×400 of noise, mean of 5", np.mean(false_tracks), "", "under 1"
    )
