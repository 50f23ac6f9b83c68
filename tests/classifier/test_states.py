import numpy as np
import pytest

from sptclass.simulate.camera import balanced_labels, camera_benchmark
from sptclass.simulate.flaws import miss_frames
from sptclass.simulate.switching import switching_benchmark
from tests.classifier.cells import NO_BLUR, classified, labels_of


@pytest.fixture
def rng():
    return np.random.default_rng(8)


def states(positions, calibration=NO_BLUR):
    return classified(positions, calibration, along_track=True).states


def walk(rng, d_um2_s):
    """Brownian motion with one D a frame."""
    steps = rng.standard_normal((*d_um2_s.shape, 2)) * np.sqrt(2 * d_um2_s / 30)[..., None]
    return steps.cumsum(axis=1) + rng.normal(0, 0.02, steps.shape)


def test_most_frames_of_switching_tracks_get_their_class(rng):
    known = switching_benchmark(rng, balanced_labels(400))
    found = classified(known.positions_um, along_track=True).states
    assert np.mean(np.repeat(labels_of(found), found["n_points"]) == known.labels.ravel()) >= 0.8
    cuts, switch = found[found["first_frame"] > 0], np.diff(known.d_um2_s).nonzero()[1] + 1
    assert np.median(np.abs(cuts["first_frame"] - switch[cuts["track_id"]])) <= 3


def test_steady_tracks_are_seldom_split(rng):
    known = camera_benchmark(rng, balanced_labels(480, 6), 200)
    gappy = miss_frames(rng, known.positions_um, rng.uniform(0, 0.1, 480))
    found = classified(gappy, along_track=True).states
    assert np.mean(found.groupby("track_id").size() > 1) <= 0.05


def test_every_change_of_speed_in_a_long_track_is_found(rng):
    d_um2_s = np.where(np.arange(3000) // 150 % 2, 0.05, 0.5)
    found = states(walk(rng, d_um2_s[None]))
    np.testing.assert_allclose(found["first_frame"], np.arange(0, 3000, 150), atol=12)
    brownian = found[found["class"] == "BM"]
    assert len(brownian) >= 15
    np.testing.assert_allclose(brownian["d_um2_s"], d_um2_s[brownian["last_frame"] - 50], rtol=0.5)


def test_a_passing_trap_is_found(rng):
    d_um2_s = np.where(abs(np.arange(260) - 130) < 30, 0, 0.3)
    found = states(walk(rng, np.tile(d_um2_s, (20, 1))))
    trapped = found[found["class"] == "immobile"]
    assert len(trapped) >= 15
    assert trapped["first_frame"].median() == pytest.approx(100, abs=3)
    assert trapped["last_frame"].median() == pytest.approx(160, abs=3)


def test_stretches_hold_every_point_of_the_long_tracks_in_order(rng):
    positions = miss_frames(
        rng, switching_benchmark(rng, balanced_labels(30)).positions_um, np.full(30, 0.1)
    )
    positions[0, 60:] = np.nan
    found = states(positions)
    seen = np.isfinite(positions[..., 0]).sum(axis=1)
    assert found.groupby("track_id")["n_points"].sum().to_dict() == dict(enumerate(seen[1:], 1))
    assert (found["first_frame"] > found.groupby("track_id")["last_frame"].shift().fillna(-1)).all()
    assert found["n_points"].min() >= 20
    assert found["probability"].equals(found.filter(regex="^p_").max(axis=1))


def test_a_steady_track_longer_than_any_segment_is_one_stretch(rng):
    found = states(walk(rng, np.full((1, 2500), 0.2)))
    assert found[["n_points", "class"]].to_numpy().tolist() == [[2500, "BM"]]


def test_a_stuck_spot_that_fades_stays_one_stretch(rng):
    error_um = np.where(np.arange(300) < 150, 0.012, 0.04)[:, None]
    found = states(rng.standard_normal((1, 300, 2)) * error_um)
    assert found[["n_points", "class"]].to_numpy().tolist() == [[300, "immobile"]]


def test_other_tracks_do_not_change_a_tracks_stretches(rng):
    positions = switching_benchmark(rng, balanced_labels(25), 400).positions_um
    alone = states(positions[:2])
    assert alone.equals(states(positions)[: len(alone)])
