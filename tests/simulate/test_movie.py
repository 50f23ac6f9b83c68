import numpy as np
import pytest

from sptclass.io import list_fields
from sptclass.settings import InputSettings
from sptclass.simulate.movie import CAMERA_OFFSET, SimulatedMovie
from sptclass.simulate.movie_settings import MovieSimulation
from tests.movies import small


def test_a_spot_has_its_photons_at_its_true_position():
    frames, truth = small(spots=1, photons=1e5, background=(0, 0), read_noise=0, blinking=0.3)
    light = frames.astype(float) - CAMERA_OFFSET
    assert np.flatnonzero(light.any(axis=(1, 2))).tolist() == truth["frame"].tolist()
    light = light[truth["frame"]]
    total = light.sum(axis=(1, 2))
    assert total == pytest.approx(1e5, rel=0.02)
    assert light.sum(axis=1) @ np.arange(128) / total == pytest.approx(truth["x_px"], abs=0.03)
    assert light.sum(axis=2) @ np.arange(96) / total == pytest.approx(truth["y_px"], abs=0.03)


@pytest.mark.parametrize(("em_gain", "variance"), [(1, 20 + 9), (30, 2 * 20 * 30**2 + 9)])
def test_the_noise_is_that_of_the_camera(em_gain, variance):
    frames, _ = small(spots=0, background=(20, 20), read_noise=3, em_gain=em_gain)
    assert frames.mean() == pytest.approx(CAMERA_OFFSET + 20 * em_gain, rel=0.01)
    assert frames.var() == pytest.approx(variance, rel=0.02)


def test_a_particle_that_leaves_returns_as_a_new_track():
    _, truth = small(spots=3, classes=("immobile",), drift_px=(128, 0))
    assert truth["track_id"].nunique() == 6
    assert truth.groupby("track_id")["x_px"].diff().min() > 0


def test_the_file_holds_the_frames_and_the_calibration(tmp_path):
    settings = MovieSimulation(width=40, height=32, frames=3, pixel_size_um=0.16)
    SimulatedMovie(settings).write(tmp_path / "movie.tif")
    with list_fields(tmp_path / "movie.tif", InputSettings())[0].open() as movie:
        assert np.array_equal(movie.read_frame(2), SimulatedMovie(settings).frame(2))
        found = movie.calibration
    expected = pytest.approx((0.16, 1 / 30, 1 / 30))
    assert (found.pixel_size_um, found.frame_interval_s, found.exposure_s) == expected
