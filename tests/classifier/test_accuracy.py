"""The shipped model on tracks that it never saw. Bounds allow for the small samples."""

import numpy as np
import pytest
from scipy.optimize import nnls

from sptclass.data import CLASSES
from sptclass.simulate.camera import balanced_labels, camera_benchmark
from sptclass.simulate.flaws import miss_frames
from sptclass.simulate.movie import MovieSimulation
from sptclass.simulate.paper import clean_benchmark
from sptclass.simulate.switching import switching_benchmark
from tests.classifier.cells import NO_BLUR, classified, labels_of, movie_accuracy, two_speed_tracks


@pytest.fixture
def rng():
    return np.random.default_rng(77)


def recalls(called, labels):
    return np.array([np.mean(called[labels == label] == label) for label in np.unique(labels)])


def test_camera_tracks_get_their_class_and_honest_probabilities(rng):
    known = camera_benchmark(rng, balanced_labels(6000, 6), 100)
    segments, moving = classified(known.positions_um).segments, known.labels < 5
    called = labels_of(segments)
    right, sureness = called == known.labels, segments.filter(regex="^p_").max(axis=1)
    assert right[moving].mean() > 0.87
    assert (recalls(called, known.labels) >= [0.8] * 5 + [0.95]).all()
    assert np.mean(called[moving] == 5) <= 0.02
    assert right[segments["confident"]].mean() > 0.93
    bins = (sureness * 10).astype(int).clip(0, 9)
    assert np.abs(np.bincount(bins, sureness - right)).sum() / len(right) <= 0.03


@pytest.mark.parametrize(("length", "least"), [(30, 0.63), (50, 0.74), (1000, 0.95)])
def test_other_lengths(rng, length, least):
    known = camera_benchmark(rng, balanced_labels(150_000 // length), length)
    called = labels_of(classified(known.positions_um, length=length).segments)
    assert np.mean(called == known.labels) > least


def test_clean_tracks_score_near_the_ceiling_and_not_above_it(rng):
    known = clean_benchmark(rng, balanced_labels(3000), 100)
    called = labels_of(classified(known.positions_um, NO_BLUR).segments)
    assert 0.95 <= np.mean(called == known.labels) < 0.977


def test_gaps_and_whole_pixels_cost_little(rng):
    known = camera_benchmark(rng, balanced_labels(1200, 6), 100, d_um2_s=(0.1, 1))
    gappy = miss_frames(rng, known.positions_um, np.full(1200, 0.15))
    for positions in (gappy, np.round(known.positions_um + rng.random((1200, 1, 2)), 1)):
        called = labels_of(classified(positions, min_length=50).segments)
        assert np.mean(called == known.labels) > 0.8
        assert recalls(called, known.labels)[0] > 0.75


@pytest.mark.parametrize("d_um2_s", [(0.2, 0.45), (0.027, 0.06)])
@pytest.mark.parametrize("mix", [(20, 20, 20, 20, 20, 0), (45, 15, 10, 10, 10, 10)])
def test_the_expected_confusion_corrects_the_shares_at_any_speed_and_mix(rng, d_um2_s, mix):
    known = camera_benchmark(rng, np.repeat(np.arange(6), np.array(mix) * 30), 100, d_um2_s)
    found = classified(known.positions_um)
    called = np.bincount(labels_of(found.segments), minlength=len(CLASSES)) / 30
    np.testing.assert_allclose(nnls(found.confusion.T, called)[0], mix, atol=4)


def test_the_papers_expected_confusion_knows_when_it_fails(rng):
    labels = balanced_labels(1000)
    clean, camera = (
        benchmark(rng, labels, 100).positions_um
        for benchmark in (clean_benchmark, camera_benchmark)
    )
    for found in (
        classified(clean, NO_BLUR, model="paper", immobility_px=0),
        classified(camera, model="paper"),
    ):
        assert found.segments["class"].equals(found.segments["class_paper"])
        real = recalls(labels_of(found.segments), labels)
        np.testing.assert_allclose(np.diag(found.confusion)[:5], real, atol=0.1)


def test_a_segment_that_switches_is_seldom_a_confident_third_class(rng):
    known = switching_benchmark(rng, balanced_labels(1000), 100)
    segments = classified(known.positions_um).segments
    third = (labels_of(segments)[:, None] != known.labels).all(axis=1)
    assert np.mean(third & segments["confident"]) < 0.05


@pytest.mark.parametrize("dwell", [50, 20, 10])
def test_two_speed_brownian_motion_is_no_confident_wrong_class(rng, dwell):
    found = classified(two_speed_tracks(rng, 400, dwell))
    wrong = found.segments["class"] != "BM"
    assert dwell < 50 or wrong.mean() < 0.2
    assert (wrong & found.segments["confident"]).mean() < 0.05
    assert "--along-track" in found.warnings[0]


def test_brownian_motion_that_only_slows_down_is_no_confident_other_class(rng):
    known = camera_benchmark(rng, np.zeros(500, int), 100, d_um2_s=(0.003, 0.006))
    found = classified(known.positions_um)
    assert (found.segments["class"] == "CTRW").mean() < 0.35
    assert (found.segments["confident"] & (found.segments["class"] != "BM")).mean() < 0.08
    assert "smaller than the localisation error" in found.warnings[0]


def test_motion_of_no_class_is_not_confident(rng):
    time = np.arange(100)[:, None]
    circle, zigzag = np.hstack([np.cos(time / 3), np.sin(time / 3)]), time % 2 * [1.0, 0]
    on_a_line = rng.standard_normal((100, 1)).cumsum(axis=0) * [0.2, 0.1]
    positions = np.array([circle, zigzag, on_a_line]) + rng.normal(0, 0.01, (3, 100, 2))
    assert not classified(positions).segments["confident"].any()


def test_one_leap_makes_no_confident_ctrw(rng):
    positions = rng.normal(0, 0.012, (40, 100, 2)) + np.arange(100)[:, None] * 0.003
    positions[:, 85:] -= 0.3
    segments = classified(positions).segments
    assert not (segments["confident"] & (segments["class"] == "CTRW")).any()


def test_the_segments_of_a_movie_get_their_class():
    n_segments, accuracy = movie_accuracy(MovieSimulation(seed=41))
    assert n_segments > 100
    assert accuracy >= 0.86


def test_fast_transport_is_directed(rng):
    positions = (rng.normal(0, 0.02, (50, 100, 2)) + np.array([0.15, 0.1])).cumsum(axis=1)
    segments = classified(positions + rng.normal(0, 0.02, positions.shape)).segments
    assert (segments["class"] == "DIR").mean() > 0.9
    assert segments["speed_um_s"].median() == pytest.approx(30 * np.hypot(0.15, 0.1), rel=0.02)
