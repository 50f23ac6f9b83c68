import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from tifffile import TiffFile, TiffWriter, imwrite, tiffcomment

from sptclass.errors import InputError
from sptclass.io import movie_from_array
from sptclass.settings import InputSettings
from tests.io.files import cut, fields, noise, read_movie, refusal, told, write_stk, written

FRAMES = noise(10, 24, 40)
LAYOUTS = {
    "plain": {"metadata": None},
    "shaped": {},
    "big": {"bigtiff": True},
    "big-endian": {"byteorder": ">"},
    "imagej": {"imagej": True, "byteorder": ">", "metadata": {"axes": "TYX"}},
    "imagej over 4 GB": {"imagej": True, "truncate": True, "metadata": {"axes": "TYX"}},
    "ome": {"ome": True, "metadata": {"axes": "TYX"}},
    "strips": {"rowsperstrip": 5},
    "lzw": {"compression": "lzw", "rowsperstrip": 7, "byteorder": ">"},
    "deflate": {"compression": "zlib", "predictor": True},
    "zstd tiles": {"compression": "zstd", "tile": (16, 16)},
    "tiles": {"tile": (16, 32)},
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "Zelle µ 細胞.tif"


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_pixels(path, layout, dtype):
    imwrite(path, FRAMES.astype(dtype), **LAYOUTS[layout])
    movie, frames = read_movie(path)
    assert (movie.n_frames, movie.height, movie.width, movie.dtype) == (10, 24, 40, dtype)
    assert movie.dtype.isnative
    np.testing.assert_array_equal(frames, FRAMES)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_file_cut_anywhere_is_refused_or_complete(path, layout):
    imwrite(path, FRAMES, **LAYOUTS[layout])
    whole, n_refused = path.read_bytes(), 0
    for size in [*range(1, len(whole), len(whole) // 12), len(whole) - 40]:
        try:
            np.testing.assert_array_equal(read_movie(written(path, whole[:size]))[1], FRAMES)
        except InputError:
            n_refused += 1
    assert n_refused >= 11


@pytest.mark.parametrize("layout", ["shaped", "imagej", "imagej over 4 GB", "lzw"])
def test_a_cut_file_says_how_many_frames_it_has_and_should_have(path, layout):
    imwrite(path, FRAMES, **LAYOUTS[layout])
    with TiffFile(path) as tiff:
        fifth = tiff.pages[4].dataoffsets[0] if layout == "lzw" else 0
        end = fifth or tiff.pages[0].dataoffsets[0] + 4 * FRAMES[0].nbytes
    assert "4 frames were found of the 10" in refusal(written(path, path.read_bytes()[: end + 9]))


def test_losing_the_ome_header_does_not_turn_channels_into_time(path):
    imwrite(path, noise(5, 2, 8, 9), ome=True, metadata={"axes": "TCYX"})
    assert "cut short" in refusal(written(path, path.read_bytes()[:-50]))


def test_a_damaged_plane_is_named(path):
    imwrite(path, FRAMES, compression="zlib")
    with TiffFile(path) as tiff, path.open("r+b") as file:
        file.seek(tiff.pages[6].dataoffsets[0])
        file.write(bytes(30))
    assert "Frame 6 of 10 is damaged" in refusal(path)


@pytest.mark.parametrize("contiguous", [True, False])
def test_an_acquisition_that_stopped_early_is_read_and_says_so(path, contiguous):
    with TiffWriter(path) as tiff:
        for frame in FRAMES:
            tiff.write(frame, contiguous=contiguous, description="?", metadata=None)
    tiffcomment(path, "ImageJ=1.54\nimages=20000\nframes=20000\n")
    movie, frames = read_movie(path)
    np.testing.assert_array_equal(frames, FRAMES)
    assert "10 of 20000" in told(movie)


def test_frames_appended_one_by_one_are_one_movie(path):
    for frame in FRAMES:
        imwrite(path, frame, append=True)
    np.testing.assert_array_equal(read_movie(path)[1], FRAMES)


def test_each_series_is_a_field_and_thumbnails_are_not_frames(path):
    with TiffWriter(path) as tiff:
        tiff.write(FRAMES)
        tiff.write(FRAMES[:5, :9])
    assert [field.name for field in fields(path)] == ["series-1", "series-2"]
    np.testing.assert_array_equal(read_movie(path, 1)[1], FRAMES[:5, :9])
    with TiffWriter(path) as tiff:
        for frame in FRAMES:
            tiff.write(frame, metadata=None)
            tiff.write(frame[::4, ::4], metadata=None, subfiletype=1)
    np.testing.assert_array_equal(read_movie(path)[1], FRAMES)


def test_pages_of_another_size_are_refused(path):
    with TiffWriter(path) as tiff:
        for frame in (FRAMES[0], FRAMES[1], FRAMES[2].T, FRAMES[3]):
            tiff.write(frame, metadata=None)
    assert "page 3 is (40, 24)" in refusal(path)


def test_slices_are_time_and_keep_the_interval(path):
    imwrite(path, FRAMES, imagej=True, metadata={"axes": "ZYX", "finterval": 0.03})
    movie, frames = read_movie(path)
    np.testing.assert_array_equal(frames, FRAMES)
    assert movie.calibration.frame_interval_s == 0.03
    assert "slices are read as time" in told(movie)


@pytest.mark.parametrize("kind", [{"imagej": True}, {"ome": True}, {}])
def test_channels_and_slices_need_a_choice(path, kind):
    stack = noise(5, 3, 2, 8, 9)
    imwrite(path, stack, metadata={"axes": "TZCYX"}, **kind)
    assert "--channel: 1, 2" in refusal(path)
    assert "--z-slice: 1, 2, 3" in refusal(path, channel=2)
    assert "cannot be 3" in refusal(path, channel=3)
    np.testing.assert_array_equal(read_movie(path, channel=2, z_slice=3)[1], stack[:, 2, 1])


def test_a_channel_that_does_not_exist_is_refused(path):
    imwrite(path, FRAMES)
    assert "--channel is 2" in refusal(path, channel=2)


def test_two_unnamed_axes_are_not_guessed(path):
    imwrite(path, noise(5, 2, 8, 9))
    assert "which of its axes" in refusal(path)


@pytest.mark.parametrize("planar", ["contig", "separate"])
def test_grey_stored_as_rgb_is_grey_and_colour_needs_a_choice(path, planar):
    def write(rgb):
        stored = rgb if planar == "contig" else np.moveaxis(rgb, -1, 1)
        imwrite(path, stored, photometric="rgb", planarconfig=planar)

    rgb = np.repeat(FRAMES.astype("uint8")[..., None], 3, axis=-1)
    write(rgb)
    np.testing.assert_array_equal(read_movie(path)[1], FRAMES)
    rgb[2, ..., 1] = 7
    write(rgb)
    assert "2 (green)" in refusal(path)
    np.testing.assert_array_equal(read_movie(path, channel=2)[1], rgb[..., 1])


def test_blank_frames_stay_on_the_time_axis(path):
    frames = FRAMES.copy()
    frames[[0, 4, -1]] = 0
    imwrite(path, frames, compression="zlib")
    np.testing.assert_array_equal(read_movie(path)[1], frames)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "no such file"), (b"", "empty"), (b"hello", "not an image"), (b"II*\0", "damaged")],
)
def test_what_is_no_movie_gets_one_message(path, content, cause, capfd):
    assert cause in refusal(path if content is None else written(path, content))
    assert capfd.readouterr() == ("", "")


def test_a_single_frame_and_nan_pixels_are_refused(path):
    imwrite(path, FRAMES[0])
    assert "single frame" in refusal(path)
    imwrite(path, np.where(FRAMES == 5, np.nan, FRAMES))
    assert "NaN" in refusal(path)


def test_the_format_is_told_by_content(tmp_path):
    imwrite(tmp_path / "movie.csv", FRAMES)
    np.testing.assert_array_equal(read_movie(tmp_path / "movie.csv")[1], FRAMES)


@pytest.mark.parametrize("layout", ["imagej", "lzw"])
def test_a_pickled_field_is_read_from_many_threads(path, layout):
    imwrite(path, FRAMES, **LAYOUTS[layout])
    field = pickle.loads(pickle.dumps(fields(path)[0]))
    assert (field.name, field.files, field.is_movie) == ("", (path,), True)
    with field.open() as movie, ThreadPoolExecutor(4) as pool:
        frames = list(pool.map(movie.read_frame, [*range(10)] * 20))
    np.testing.assert_array_equal(frames, np.tile(FRAMES, (20, 1, 1)))


def test_stk_has_all_planes_despite_a_stale_imagej_header(tmp_path):
    stale = b"ImageJ=1.48\nimages=4000\nslices=4000\nExposure: 30 ms"
    movie, frames = read_movie(write_stk(tmp_path / "a.stk", FRAMES, description=stale))
    np.testing.assert_array_equal(frames, FRAMES)
    scales = movie.calibration
    assert (scales.pixel_size_um, scales.frame_interval_s, scales.exposure_s) == (0.16, 0.05, 0.03)
    assert "cut short" in refusal(cut(tmp_path / "a.stk", 0.5))


def test_a_tiff_needs_no_other_formats_library(path):
    imwrite(path, FRAMES, **LAYOUTS["imagej"])
    script = (
        "import sys, pathlib, sptclass.io, sptclass.settings as s\n"
        "with sptclass.io.list_fields(pathlib.Path(sys.argv[1]), s.InputSettings())[0].open():\n"
        "    print({'pandas', 'scipy', 'nd2', 'liffile', 'pylibCZIrw', 'cv2'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True) == "set()\n"


def test_an_array_is_a_movie():
    movie = movie_from_array(FRAMES.astype(">u2"), InputSettings(pixel_size_um=0.1))
    assert movie.dtype == np.uint16
    assert movie.calibration.sources == {"pixel_size_um": "--pixel-size"}
    np.testing.assert_array_equal(movie.read_frame(3), FRAMES[3])
    for wrong in (FRAMES[0], FRAMES[:1], FRAMES > 9, FRAMES.astype(str)):
        with pytest.raises(InputError):
            movie_from_array(wrong, InputSettings())
