import numpy as np
import pandas as pd
import pytest

from sptclass.data import Tracks
from sptclass.simulate.camera import camera_benchmark
from sptclass.tracking.drift import measure_drift, without_drift
from sptclass.tracking.quality import assess
from tests.movies import small, tracked

N_FRAMES = 300
TIME = np.arange(N_FRAMES)[:, None]
DRIFTS = {
    "steady": TIME * [0.03, -0.02],
    "curved": np.c_[5 * np.sin(TIME / 60), 3 * (TIME / N_FRAMES) ** 2],
    "jolt": (TIME > 140) * [3.0, 0],
}


def paths_px(labels, seed=0):
    rng = np.random.default_rng(seed)
    return 10 * camera_benchmark(rng, np.asarray(labels), N_FRAMES, (0.02, 0.3)).positions_um


def as_tracks(paths):
    track, frame = np.indices(paths.shape[:2]).reshape(2, -1)
    x, y = paths.reshape(-1, 2).T
    return Tracks(pd.DataFrame({"track_id": track, "frame": frame + 7, "x": x, "y": y}), "px")


@pytest.mark.parametrize("name", DRIFTS)
def test_shared_drift_is_measured_and_removed(name):
    still = paths_px(np.arange(90) % 6)
    tracks = as_tracks(still + DRIFTS[name])
    left = without_drift(tracks, measure_drift(tracks)).spots[["x", "y"]].to_numpy()
    assert (left - still.reshape(-1, 2)).std(axis=0).max() < 0.2


@pytest.mark.parametrize("label", [*range(6), None])
def test_a_still_field_is_left_exactly_as_it_is(label):
    labels = np.arange(60) % 6 if label is None else np.full(60, label)
    assert all(measure_drift(as_tracks(paths_px(labels, seed))) is None for seed in range(5))


@pytest.mark.parametrize("n_directed", [20, 45])
def test_a_minority_moving_one_way_is_not_drift(n_directed):
    paths = paths_px(np.zeros(100, int))
    paths[:n_directed] += TIME * [0.4, 0.2]
    assert measure_drift(as_tracks(paths)) is None


def test_whole_pixel_tracks_stay_on_whole_pixels():
    tracks = as_tracks((paths_px(np.arange(60) % 6) + DRIFTS["steady"]).round())
    steadied = without_drift(tracks, measure_drift(tracks)).spots
    assert (steadied["x"] % 1 == 0).all()
    assert (tracks.spots["x"] - steadied["x"]).max() == 9


def test_a_few_tracks_are_not_a_field():
    assert measure_drift(as_tracks(paths_px([5] * 4) + DRIFTS["steady"])) is None


def quality_of(frames, **settings):
    tracks = tracked(frames, **settings)
    return assess(tracks, frames[0].size, measure_drift(tracks), drift_removed=True)


def test_a_good_movie_is_measured_and_not_flagged():
    quality = quality_of(small(background=(20, 20), read_noise=0, blinking=0)[0])
    assert quality.flags == ()
    assert quality.spots_per_frame == pytest.approx(10, rel=0.03)
    peak = 500 / (2 * np.pi * 1.17**2)
    assert quality.snr == pytest.approx(peak / np.sqrt(20), rel=0.2)


@pytest.mark.parametrize(
    ("movie", "settings", "advice"),
    [
        ({"photons": 130}, {"threshold": 13}, "faint"),
        ({"spots": 90}, {}, "crowded"),
        ({"bleaching": 0.95}, {}, "bleach"),
        ({"classes": ("immobile",), "drift_px": (4, 0)}, {}, "--no-drift"),
        ({}, {"link_distance_px": 1.5}, "Raise --link-distance"),
    ],
)
def test_each_trouble_is_flagged_with_its_remedy(movie, settings, advice):
    assert any(advice in flag for flag in quality_of(small(**movie)[0], **settings).flags)


def test_whole_pixel_positions_are_flagged():
    quality = assess(as_tracks(paths_px(np.zeros(5, int)).round()), None, None, True)
    assert quality.pixel_locking == pytest.approx(1)
    assert "pixel grid" in quality.flags[0]
