"""Simulated tracks as the classifier gets them."""

import numpy as np
import pandas as pd

from sptclass import api
from sptclass.classifier.pipeline import classify_tracks
from sptclass.data import CLASSES, Calibration, Tracks
from sptclass.settings import MotionSettings
from sptclass.simulate.camera import SUBSTEPS, observe
from sptclass.simulate.movie import SimulatedMovie
from tests.scoring import matched_rows

INTERVAL_S = 1 / 30
CAMERA = Calibration(0.1, INTERVAL_S, INTERVAL_S)
NO_BLUR = Calibration(0.1, INTERVAL_S, 0.0)


def as_tracks(positions, calibration=CAMERA, unit="um"):
    """`positions` are (tracks, frames, 2), with NaN in gaps."""
    track_id, frame = np.nonzero(np.isfinite(positions[..., 0]))
    x, y = positions[track_id, frame].T
    spots = pd.DataFrame({"frame": frame, "track_id": track_id, "x": x, "y": y, "quality": np.nan})
    return Tracks(spots, unit, calibration)


def classified(positions, calibration=CAMERA, unit="um", **settings):
    return classify_tracks(as_tracks(positions, calibration, unit), MotionSettings(**settings))


def labels_of(table):
    return pd.Index(CLASSES).get_indexer(table["class"])


def two_speed_tracks(rng, n, dwell):
    """Brownian motion at 0.5 and 0.05 µm²/s by turns, for `dwell` frames on average."""
    flips = rng.random((n, 100)) < 1 / dwell
    slow = (flips.cumsum(axis=1) + rng.integers(2, size=(n, 1))) % 2 == 1
    sizes = np.sqrt(2 * np.where(slow, 0.05, 0.5) * INTERVAL_S / SUBSTEPS)[..., None, None]
    steps = rng.standard_normal((n, 100, SUBSTEPS, 2)) * sizes
    paths = steps.reshape(n, -1, 2).cumsum(axis=1).reshape(steps.shape)
    return observe(rng, paths, 1, rng.uniform(0.015, 0.04, n))


def movie_accuracy(simulation):
    """A movie's segments, and the share that have the true class of most of their spots."""
    movie = SimulatedMovie(simulation)
    frames, truth = np.stack([movie.frame(i) for i in range(simulation.frames)]), movie.truth()
    scales = {"pixel_size": 0.1, "frame_interval": INTERVAL_S, "exposure": INTERVAL_S}
    spots = api.track(frames, engine="builtin", **scales)
    segments = api.classify(spots[["track_id", "frame", "x_um", "y_um"]].dropna(), **scales)
    rows = matched_rows(spots, truth)
    spots["true"] = np.where(rows >= 0, truth["true_class"].astype(str).to_numpy()[rows], "none")
    points = segments.reset_index().merge(spots, on="track_id")
    points = points[points["frame"].between(points["first_frame"], points["last_frame"])]
    true = points.groupby("index")["true"].agg(lambda names: names.mode()[0])
    return len(segments), float(np.mean(true == segments["class"]))
