import numpy as np
import pytest

from sptclass.motion.immobility import hold_still
from sptclass.motion.paper_features import STEEPEST_RIPLEY, paper_features
from sptclass.simulate.camera import balanced_labels, camera_benchmark
from sptclass.simulate.paper import clean_benchmark
from tests.motion import by_hand


@pytest.mark.parametrize("length", [20, 100, 300])
def test_features_match_the_equations_and_curve_fit(length):
    tracks = clean_benchmark(
        np.random.default_rng(length), balanced_labels(60), length
    ).positions_um
    expected = np.minimum([by_hand.features(track) for track in tracks], STEEPEST_RIPLEY)
    np.testing.assert_allclose(paper_features(tracks), expected, rtol=2e-3, atol=1e-9)


def test_the_threshold_matches_a_plain_loop():
    tracks = camera_benchmark(np.random.default_rng(0), balanced_labels(30), 100).positions_um
    held, n_held = hold_still(tracks, 0.1)
    np.testing.assert_array_equal(held, [by_hand.hold_still(track, 0.1) for track in tracks])
    np.testing.assert_array_equal(n_held, (held != tracks).any(axis=2).sum(axis=1))


def test_a_step_of_exactly_one_pixel_is_a_move_in_any_unit():
    track = np.c_[np.arange(50) + 317, np.zeros(50)][None]
    assert hold_still(track * 0.107, 0.107)[1] == 0


def test_the_anchor_is_kept_across_a_gap():
    track = np.array([[[0, 0], [np.nan, np.nan], [0.5, 0], [1.2, 0]]])
    np.testing.assert_array_equal(hold_still(track, 1)[0][0, :, 0], [0, np.nan, 0, 1.2])


def test_a_step_across_a_gap_makes_no_angle():
    track = np.c_[np.arange(40.0), np.zeros(40)][None]
    track[0, 21:, 0] -= 30  # a leap back, while the spot is not seen
    track[0, 20] = np.nan
    assert paper_features(track)[0, 1] == 1


def test_padding_changes_nothing():
    tracks = camera_benchmark(np.random.default_rng(1), balanced_labels(20), 60).positions_um
    padded = np.pad(tracks, ((0, 0), (0, 25), (0, 0)), constant_values=np.nan)
    np.testing.assert_allclose(paper_features(padded), paper_features(tracks), rtol=1e-5)
