import numpy as np
import pandas as pd

from sptclass.motion.estimates import BM, DIR, OU, STUCK
from sptclass.simulate.camera import KnownTracks
from sptclass.validation import switching_experiments as switching

STATES = pd.DataFrame(
    {
        "track_id": [0, 1, 1, 2, 2, 2],
        "first_frame": [0, 0, 93, 0, 30, 120],
        "n_points": [200, 93, 107, 30, 90, 80],
        "class": ["BM", "OU", "DIR", "BM", "immobile", "BM"],
    }
)


def test_every_frame_takes_the_class_of_its_stretch():
    labels = switching.frame_labels(STATES)
    assert labels[1, [0, 92, 93, 199]].tolist() == [OU, OU, DIR, DIR]
    assert labels[2, [29, 30, 119, 120]].tolist() == [BM, STUCK, STUCK, BM]


def test_the_error_is_to_the_nearest_change_found():
    errors = switching.change_errors(STATES, np.array([100, 90, 125]))
    assert errors.tolist() == [np.inf, 3, 5]


def test_the_sliding_window_follows_a_plain_change():
    rng, late = np.random.default_rng(0), np.arange(200) >= 120
    steps = (rng.normal(0, 0.1, (30, 200, 2)) + 0.06) * late[:, None]
    positions = steps.cumsum(axis=1) + rng.normal(0, 0.02, steps.shape)
    labels = np.tile(np.where(late, DIR, STUCK), (30, 1))
    tracks = KnownTracks(positions, labels, 0.15 * (labels == DIR), np.full(30, 0.02))
    right = switching.sliding_labels(tracks, "default") == labels
    assert right[:, :80].mean() > 0.9
    assert right[:, 160:].mean() > 0.8
    assert set(switching.true_changes(tracks)) == {120}
