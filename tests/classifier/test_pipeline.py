import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from sptclass.classifier.pipeline import classify_tracks
from sptclass.data import CLASSES, Calibration
from sptclass.motion.features import MEANINGS
from sptclass.settings import MotionSettings
from sptclass.simulate.camera import balanced_labels, camera_benchmark
from sptclass.simulate.flaws import miss_frames
from tests.classifier.cells import CAMERA, INTERVAL_S, as_tracks, classified

PHYSICAL = ["d_um2_s", "loc_error_um", "confinement_radius_um", "speed_um_s", "mean_pause_s"]
PROMISED = """track_id first_frame last_frame n_points class confident p_BM p_OU p_DIR p_FBM p_CTRW
p_immobile class_paper curvature_a direction_pd ripley_b ripley_pp d_um2_s alpha loc_error_um"""


@pytest.fixture(scope="module")
def positions():
    rng = np.random.default_rng(21)
    known = camera_benchmark(rng, balanced_labels(240, 6), 108)
    return miss_frames(rng, known.positions_um, rng.uniform(0, 0.05, 240))


@pytest.fixture(scope="module")
def result(positions):
    return classified(positions)


@pytest.mark.parametrize("model", ["default", "paper"])
@pytest.mark.parametrize("shape", [(0, 100, 2), (3, 1, 2), (3, 50, 2)])
def test_no_segments_give_empty_tables_with_every_column(result, model, shape):
    empty = classified(np.zeros(shape), model=model, along_track=True)
    assert list(empty.segments)[:20] == PROMISED.split()
    assert empty.segments.dtypes.equals(result.segments.dtypes)
    assert (len(empty.segments), len(empty.states), empty.typical) == (0, 0, {})
    np.testing.assert_array_equal(empty.confusion, np.eye(6))


def test_each_row_explains_itself(result):
    segments = result.segments
    probabilities = segments[[f"p_{name}" for name in CLASSES]]
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-7)
    assert (probabilities.idxmax(axis=1) == "p_" + segments["class"]).all()
    assert (segments["confident"] == (segments["doubt"] == "")).all()
    terms = segments["why"].str.split("; ").explode().str.split(" = ", expand=True)
    assert terms[0].isin(MEANINGS).all()
    assert np.isfinite(terms[1].astype(float)).all()
    assert segments["why"][segments["class"] == "OU"].str.contains("confined_fit").mean() > 0.6


def test_each_class_has_its_own_figure_and_a_typical_segment(result):
    segments = result.segments
    own = {"FBM": "hurst", "OU": PHYSICAL[2], "DIR": "speed_um_s", "CTRW": "mean_pause_s"}
    for name, column in own.items():
        assert (segments[column].notna() == (segments["class"] == name)).all()
    assert list(result.typical) == list(CLASSES)
    for name, typical in result.typical.items():
        assert segments["class"][typical.row] == name
        assert typical.angle_density.mean() == pytest.approx(1 / (2 * np.pi))
        assert len(typical.ripley) == segments["n_points"][typical.row]


def test_filters_count_tracks_points_and_held_points():
    steps = np.zeros((3, 250, 2))
    steps[0, :, 0], steps[1, :, 0] = 0.2, 0.06  # the second moves a pixel every other frame
    positions = steps.cumsum(axis=1)
    positions[2, 40:] = np.nan
    counts = [(count.n_tracks, count.n_points) for count in classified(positions).filters]
    assert counts == [(3, 540), (2, 400), (2, 300)]


@pytest.mark.parametrize("model", ["default", "paper"])
def test_turning_mirroring_shifting_and_units_change_no_class(positions, model):
    turn = np.array([[np.cos(1), np.sin(1)], [np.sin(1), -np.cos(1)]])
    before = classified(positions, model=model).segments
    after = classified((positions @ turn + 50) * 10, unit="px", model=model).segments
    pd.testing.assert_frame_equal(after.drop(columns="why"), before.drop(columns="why"), atol=2e-3)


def test_size_alone_never_decides_among_the_five(positions):
    def order(scale):
        segments = classified(positions * scale, immobility_px=0).segments
        return segments[segments["p_immobile"] < 1].filter(regex="p_[A-Z]").idxmax(axis=1)

    assert (order(1) == order(30).loc[order(1).index]).all()


def test_neither_threads_nor_other_tracks_change_a_row(positions, result):
    with threadpool_limits(1):
        assert classified(positions).segments.equals(result.segments)
    for n in (1, 7):
        assert classified(positions[:n]).segments.equals(result.segments[:n])


def test_unknown_scales_leave_physical_columns_empty_and_say_so(positions):
    for unit, warning in (("px", None), ("unknown", "unit of the positions")):
        found = classified(positions * 10, Calibration(), unit)
        assert found.segments[PHYSICAL].isna().all().all()
        assert np.mean(found.segments["class"] == np.resize(CLASSES, 240)) > 0.75
        assert warning is None or warning in found.warnings[0]
    assert found.filters[-1].n_points == found.filters[-2].n_points


def test_micrometres_with_no_pixel_size_take_the_papers_pixel(positions, result):
    found = classified(positions, Calibration(None, INTERVAL_S, INTERVAL_S))
    assert found.segments.equals(result.segments)
    assert "0.1 µm" in found.warnings[0]
    assert result.warnings == ()


def test_frames_numbered_in_twos_are_steps_of_twice_the_interval(positions, result):
    tracks = as_tracks(positions, Calibration(0.1, INTERVAL_S / 2, INTERVAL_S))
    tracks.spots["frame"] *= 2
    found = classify_tracks(tracks, MotionSettings())
    assert found.segments["d_um2_s"].equals(result.segments["d_um2_s"])
    assert "one frame out of 2" in found.warnings[0]


def test_points_that_never_change_are_immobile_and_reported():
    found = classified(np.full((2, 100, 2), 43.79), CAMERA, along_track=True)
    assert found.segments["class"].tolist() == found.states["class"].tolist() == ["immobile"] * 2
    assert "exactly one place" in found.warnings[0]
    np.testing.assert_allclose(found.confusion.sum(axis=1), 1)
