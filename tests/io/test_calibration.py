import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tifffile import imwrite

from sptclass.io.calibration import from_time_stamps
from sptclass.io.units import unit_symbol
from tests.io.files import noise, read_movie, refusal, told

FRAMES = noise(5, 8, 9)


@pytest.fixture
def imagej(tmp_path):
    def write(size=0.1, height=None, tag_unit=None, **header):
        resolution, path = (1 / size, 1 / (height or size)), tmp_path / "a.tif"
        metadata = {"axes": "TYX", **header}
        imwrite(
            path,
            FRAMES,
            imagej=True,
            resolution=resolution,
            resolutionunit=tag_unit,
            metadata=metadata,
        )
        return path

    return write


@pytest.mark.parametrize(
    "spelling",
    [
        "µm",
        "μm",
        "um",
        "UM",
        "\\u00B5m",
        "?m",
        "\ufffdm",
        "Âµm",
        "Î¼m",
        "(micron)",
        "Microns",
        "micrometre",
    ],
)
def test_every_spelling_of_the_micrometre(spelling):
    assert unit_symbol(spelling) == "um"


@pytest.mark.parametrize(
    ("size", "unit", "tag_unit"),
    [
        (0.16, "\\u00B5m", None),
        (160, "nm", None),
        (0.16e-4, "cm", "centimeter"),
        (0.16e-4, "um", "centimeter"),
        (0.16 / 25_400, "inch", "inch"),
    ],
)
def test_pixel_sizes_in_any_unit(imagej, size, unit, tag_unit):
    movie, _ = read_movie(imagej(size, unit=unit, tag_unit=tag_unit))
    assert movie.calibration.pixel_size_um == pytest.approx(0.16)
    assert movie.calibration.sources.keys() == {"pixel_size_um"}


@pytest.mark.parametrize(
    ("size", "unit", "tag_unit"),
    [
        (1, "cm", "centimeter"),
        (1, "nm", None),
        (1, "micron", None),
        (0.5, "pixel", None),
        (1 / 72, "inch", "inch"),
        (1 / 1200, "", "inch"),
    ],
)
def test_placeholders_are_unknown(imagej, size, unit, tag_unit):
    scales = read_movie(imagej(size, unit=unit, tag_unit=tag_unit, finterval=1))[0].calibration
    assert (scales.pixel_size_um, scales.frame_interval_s, scales.sources) == (None, None, {})


def test_an_unknown_unit_is_named_unless_an_option_replaces_it(imagej):
    assert "'furlong'" in refusal(imagej(unit="furlong"))
    assert read_movie(imagej(unit="furlong"), pixel_size_um=0.2)[0].calibration.pixel_size_um == 0.2


def test_a_cameras_pitch_is_doubted_and_an_option_overrides_it(imagej):
    assert "unusual for TIRF" in told(read_movie(imagej(6.5, unit="um"))[0])
    movie, _ = read_movie(imagej(6.5, unit="um"), pixel_size_um=0.065)
    assert (movie.calibration.sources["pixel_size_um"], movie.warnings) == ("--pixel-size", ())


def test_pixels_that_are_not_square_are_refused(imagej):
    assert "not square" in refusal(imagej(0.1, 0.2, unit="um"))
    assert "not square" in told(read_movie(imagej(0.1, 0.2, unit="um"), pixel_size_um=0.1)[0])


def test_exposure_is_not_the_interval_and_cannot_exceed_it(imagej):
    scales = read_movie(imagej(Info="Exposure-ms = 10\n"))[0].calibration
    assert (scales.exposure_s, scales.frame_interval_s) == (0.01, None)
    path = imagej(Info="Exposure-ms = 100\n", finterval=30, tunit="ms")
    movie, _ = read_movie(path)
    assert (movie.calibration.exposure_s, movie.calibration.frame_interval_s) == (None, 0.03)
    assert "longer than" in told(movie)
    assert "in seconds" in refusal(path, exposure_s=30)
    assert read_movie(path, exposure_s=0)[0].calibration.exposure_s == 0


def test_stamps_of_the_original_movie_follow_the_frames_that_were_kept(imagej):
    info = "".join(f"timestamp #{n:03} = {n * 0.02}\n" for n in range(1, 101))
    labels = [f"t:{n}/100 - a.nd2" for n in range(10, 25, 3)]
    assert read_movie(imagej(Info=info, Labels=labels))[0].calibration.frame_interval_s == 0.06
    assert read_movie(imagej(Info=info))[0].calibration.frame_interval_s is None


def test_ome_units_are_honoured_and_stamps_come_before_the_nominal_interval(tmp_path):
    metadata = {"axes": "TYX", "PhysicalSizeX": 107, "PhysicalSizeXUnit": "nm"}
    metadata |= {"TimeIncrement": 20, "TimeIncrementUnit": "ms"}
    imwrite(path := tmp_path / "a.ome.tif", FRAMES, metadata=metadata)
    scales = read_movie(path)[0].calibration
    assert (scales.pixel_size_um, scales.frame_interval_s) == (0.107, 0.02)
    planes = {"DeltaT": [0.025 * n for n in range(5)], "ExposureTime": [0.01] * 5}
    imwrite(path, FRAMES, metadata={**metadata, "Plane": planes})
    movie, _ = read_movie(path)
    assert (movie.calibration.frame_interval_s, movie.calibration.exposure_s) == (0.025, 0.01)
    assert "0.025 s (OME time stamps), which is used, and 0.02 s" in told(movie)


@given(interval=st.floats(0.003, 2), seed=st.integers(0, 99))
def test_rounded_and_jittering_stamps_give_the_interval(interval, seed):
    jitter = np.random.default_rng(seed).uniform(0, 0.1, 400)
    (reading,) = from_time_stamps(np.round((np.arange(400) + jitter) * interval, 3), "stamps")
    assert reading.value == pytest.approx(interval, rel=0.002)
    assert not reading.caveat


def test_a_pause_is_named_and_does_not_stretch_the_interval():
    (reading,) = from_time_stamps(np.arange(100) * 0.03 + (np.arange(100) > 40) * 5, "stamps")
    assert reading.value == pytest.approx(0.03)
    assert "not evenly spaced" in reading.caveat
