import numpy as np
import pytest

from tests.io.files import (
    cut,
    fields,
    noise,
    read_movie,
    refusal,
    told,
    write_czi,
    write_lif,
    write_nd2,
)

FRAMES = noise(8, 40, 60)
TIMES_MS = 30.0 * np.arange(8)


@pytest.mark.parametrize("compression", [None, "zstd1:ExplicitLevel=1"])
def test_czi_scenes_are_fields(tmp_path, compression):
    planes = {(s, t, c): FRAMES[t] + 2 * s + c for s in (0, 1) for t in range(8) for c in (0, 1)}
    path = write_czi(tmp_path / "é.czi", planes, compression)
    assert len(fields(path)) == 2
    movie, frames = read_movie(path, 1, channel=2)
    np.testing.assert_array_equal(frames, FRAMES + 3)
    assert movie.calibration.pixel_size_um == 0.1


def test_czi_planes_that_are_absent_are_never_zeros(tmp_path):
    path = write_czi(tmp_path / "a.czi", {(0, t, 0): FRAMES[t] for t in (0, 1, 2, 5)})
    assert "missing are 3, 4" in refusal(path)
    planes = {(0, t, c): FRAMES[t] for t in range(8) for c in (0, 1) if (t, c) != (7, 1)}
    movie, _ = read_movie(write_czi(tmp_path / "b.czi", planes), channel=2)
    assert "7 of 8" in told(movie)


def test_a_cut_czi_says_what_it_has(tmp_path):
    path = write_czi(tmp_path / "a.czi", {(0, t, 0): FRAMES[t] for t in range(8)})
    assert "cut short: 4 frames" in refusal(cut(path, 0.55))


def test_lif_movies_are_fields_and_snapshots_are_not(tmp_path):
    path = write_lif(tmp_path / "a.lif", {"one": FRAMES, "snap": FRAMES[:1], "two": FRAMES[:5] + 1})
    assert [field.name for field in fields(path)] == ["one", "two"]
    movie, frames = read_movie(path, 1)
    np.testing.assert_array_equal(frames, FRAMES[:5] + 1)
    assert (movie.calibration.pixel_size_um, movie.calibration.frame_interval_s) == (0.1, 0.05)


@pytest.mark.parametrize("n_blank", [0, 12])
def test_a_lif_that_stopped_early_says_so(tmp_path, n_blank):
    stored = np.concatenate((FRAMES, np.zeros((n_blank, 40, 60), "uint16")))
    movie, frames = read_movie(write_lif(tmp_path / "a.lif", {"one": stored}, n_planned=20))
    np.testing.assert_array_equal(frames, FRAMES)
    assert "8 of 20" in told(movie)


def test_a_cut_lif_says_what_it_has_and_should_have(tmp_path):
    path = write_lif(tmp_path / "a.lif", {"one": FRAMES})
    assert "4 frames were found of the 8" in refusal(cut(path, 0.6))


def test_nd2_gives_pixels_and_scales(tmp_path):
    movie, frames = read_movie(write_nd2(tmp_path / "a.nd2", FRAMES, TIMES_MS))
    np.testing.assert_array_equal(frames, FRAMES)
    scales = movie.calibration
    assert (scales.pixel_size_um, scales.frame_interval_s, scales.exposure_s) == (0.16, 0.03, 0.02)


@pytest.mark.parametrize(
    ("times_ms", "period_ms", "interval_s", "is_conflict"),
    [
        (TIMES_MS, 25.0, 0.03, True),
        (0 * TIMES_MS, 25.0, 0.025, False),
        (0 * TIMES_MS, 0.0, None, False),
    ],
)
def test_nd2_stamps_come_first_if_they_advance(
    tmp_path, times_ms, period_ms, interval_s, is_conflict
):
    movie, _ = read_movie(write_nd2(tmp_path / "a.nd2", FRAMES, times_ms, period_ms))
    assert movie.calibration.frame_interval_s == interval_s
    assert ("two values" in told(movie)) == is_conflict


def test_nd2_frames_that_are_absent_are_never_zeros(tmp_path):
    path = tmp_path / "a.nd2"
    assert "missing are 3" in refusal(write_nd2(path, FRAMES, TIMES_MS, absent={3}))
    assert "6 of 8" in told(read_movie(write_nd2(path, FRAMES, TIMES_MS, absent={6, 7}))[0])
    assert "cut short: 4 frames" in refusal(cut(write_nd2(path, FRAMES, TIMES_MS), 0.55))
