"""Simulated tracks as a table."""

import numpy as np
import pandas as pd

from sptclass.data import CLASSES, Ints
from sptclass.errors import SettingsError
from sptclass.simulate.camera import KnownTracks, camera_benchmark
from sptclass.simulate.paper import clean_benchmark
from sptclass.simulate.settings import TrackSimulation
from sptclass.simulate.switching import switching_benchmark


def simulate_tracks(settings: TrackSimulation) -> pd.DataFrame:
    """A table of track_id, frame, x_um, y_um, true_class and true_d_um2_s."""
    rng = np.random.default_rng(settings.seed)
    labels = np.resize(class_labels(settings.classes), settings.number)
    if settings.clean:
        return track_table(clean_benchmark(rng, labels, settings.length))
    benchmark = switching_benchmark if settings.switching else camera_benchmark
    camera = settings.diffusion, settings.noise_um, settings.blur, settings.frame_interval_s
    return track_table(benchmark(rng, labels, settings.length, *camera))


def class_labels(names: tuple[str, ...]) -> Ints:
    """Indices into CLASSES of names typed in any letter case."""
    known = [name.lower() for name in CLASSES]
    if not names or any(name.lower() not in known for name in names):
        raise SettingsError(
            f"--classes must be among {', '.join(CLASSES)}, not {' '.join(names)!r}."
        )
    return np.array([known.index(name.lower()) for name in names])


def track_table(known: KnownTracks) -> pd.DataFrame:
    """One row a point. Tracks are numbered from 0 in their order."""
    n_tracks, n_frames, _ = known.positions_um.shape
    labels, d_um2_s = (
        np.broadcast_to(truth.reshape(n_tracks, -1), (n_tracks, n_frames)).ravel()
        for truth in (known.labels, known.d_um2_s)
    )
    return pd.DataFrame(
        {
            "track_id": np.repeat(np.arange(n_tracks), n_frames),
            "frame": np.tile(np.arange(n_frames), n_tracks),
            "x_um": known.positions_um[..., 0].ravel(),
            "y_um": known.positions_um[..., 1].ravel(),
            "true_class": pd.Categorical.from_codes(labels.astype(int), pd.Index(CLASSES)),
            "true_d_um2_s": np.where(labels == len(CLASSES) - 1, 0, d_um2_s),
        }
    )
