"""Simulated tracks as the classifier gets them."""

import numpy as np
import pandas as pd

from sptclass.classify.pipeline import classify_tracks
from sptclass.data import CLASSES, Calibration, Tracks
from sptclass.settings import MotionSettings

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
