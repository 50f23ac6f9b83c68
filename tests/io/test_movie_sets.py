"""Movies that span files, or share one: OME-TIFF, Micro-Manager and folders of frames."""

import numpy as np
import pytest
from tifffile import TiffWriter, imwrite

from sptclass.io import find_inputs
from tests.io.files import cut, fields, noise, read_movie, refusal, told, write_micromanager

FRAMES = noise(6, 8, 12)


def ome(body, own=""):
    return (
        f'<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="{own}">{body}</OME>'
    )


def image(blocks, n_frames=6):
    sizes = f'SizeX="12" SizeY="8" SizeZ="1" SizeC="1" SizeT="{n_frames}"'
    return f'<Image><Pixels DimensionOrder="XYCZT" {sizes}>{blocks}</Pixels></Image>'


def write_ome(path, frames, xml):
    imwrite(path, frames, description=xml, metadata=None, photometric="minisblack")
    return path


@pytest.fixture(params=["every part", "first part", "companion"])
def ome_set(tmp_path, request):
    """Three files of two frames, with the full header where the parameter says."""
    whole = image(
        "".join(
            f'<TiffData FirstT="{2 * n}" PlaneCount="2"><UUID FileName="m{n}.ome.tif">u{n}</UUID>'
            "</TiffData>"
            for n in range(3)
        )
    )
    holder = "m.companion.ome" if request.param == "companion" else "m0.ome.tif"
    (tmp_path / "m.companion.ome").write_text(ome(whole))
    for n in range(3):
        is_full = request.param == "every part" or f"m{n}.ome.tif" == holder
        body = whole if is_full else f'<BinaryOnly MetadataFile="{holder}"/>'
        write_ome(tmp_path / f"m{n}.ome.tif", FRAMES[2 * n : 2 * n + 2], ome(body, f"u{n}"))
    return sorted(tmp_path.glob("*.tif"))


def test_an_ome_set_is_one_movie_from_any_part(ome_set):
    for part in ome_set:
        np.testing.assert_array_equal(read_movie(part)[1], FRAMES)
        assert fields(part)[0].files == tuple(ome_set)
    assert find_inputs(ome_set[0].parent, lambda _: False) == ome_set[:1]


def test_a_missing_part_is_named(ome_set):
    ome_set[2].unlink()
    assert "missing: m2.ome.tif" in refusal(ome_set[0])


def test_a_renamed_lone_ome_file_is_read(tmp_path):
    xml = ome(image('<TiffData PlaneCount="6"><UUID FileName="old.ome.tif">u</UUID></TiffData>'))
    np.testing.assert_array_equal(
        read_movie(write_ome(tmp_path / "new.tif", FRAMES, xml))[1], FRAMES
    )


def test_ome_planes_that_are_absent_are_never_zeros(tmp_path):
    path = write_ome(tmp_path / "a.ome.tif", FRAMES, ome(image("<TiffData/>", n_frames=50)))
    movie, frames = read_movie(path)
    np.testing.assert_array_equal(frames, FRAMES)
    assert "6 of 50" in told(movie)
    blocks = "".join(f'<TiffData FirstT="{t}" IFD="{t}"/>' for t in (0, 1, 3, 4, 5))
    assert "missing are 2" in refusal(write_ome(path, FRAMES, ome(image(blocks))))


def test_each_ome_image_is_a_field(tmp_path):
    with TiffWriter(tmp_path / "a.ome.tif") as tiff:
        tiff.write(FRAMES, metadata={"axes": "TYX", "Name": "../left"})
        tiff.write(noise(2, 5, 9, 7), metadata={"axes": "CTYX", "Name": "right"})
    assert [field.name for field in fields(tmp_path / "a.ome.tif")] == ["_left", "right"]
    np.testing.assert_array_equal(read_movie(tmp_path / "a.ome.tif")[1], FRAMES)
    second = read_movie(tmp_path / "a.ome.tif", 1, channel=2)[1]
    np.testing.assert_array_equal(second, noise(2, 5, 9, 7)[1])


def test_entities_in_an_ome_header_are_not_expanded(tmp_path):
    xml = '<!DOCTYPE OME [<!ENTITY a "b">]>' + ome(image("<TiffData/>"), "&a;")
    assert "Entities" in refusal(write_ome(tmp_path / "a.ome.tif", FRAMES, xml))


def test_micromanager_positions_are_fields_that_may_span_files(tmp_path):
    summary = {"Frames": 6, "Positions": 2, "StagePositions": [{"label": "A"}, {"label": "B"}]}
    for name, position, times in (("A", 0, range(6)), ("B", 1, range(4)), ("B_1", 1, (4, 5))):
        planes = {(0, 0, t, position): FRAMES[t] + position for t in times}
        write_micromanager(tmp_path / f"run_MMStack_{name}.ome.tif", planes, summary)
    (path,) = find_inputs(tmp_path, lambda _: False)
    assert [(field.name, len(field.files)) for field in fields(path)] == [("A", 1), ("B", 2)]
    movie, frames = read_movie(path, 1)
    np.testing.assert_array_equal(frames, FRAMES + 1)
    scales = movie.calibration
    assert (scales.pixel_size_um, scales.frame_interval_s, scales.exposure_s) == (
        0.107,
        0.04,
        0.025,
    )
    assert movie.warnings == ()


@pytest.mark.parametrize("indexed", [True, False])
def test_micromanager_stopped_early_between_channels(tmp_path, indexed):
    planes = {(c, 0, t, 0): FRAMES[t] + c for t in range(6) for c in range(2) if (t, c) != (5, 1)}
    summary = {"Frames": 20_000, "ChNames": ["GFP", "Cy5"]}
    path = write_micromanager(tmp_path / "run_MMStack.ome.tif", planes, summary, indexed)
    assert "1 (GFP), 2 (Cy5)" in refusal(path)
    movie, frames = read_movie(path, channel=2)
    np.testing.assert_array_equal(frames, FRAMES[:5] + 1)
    assert "5 of 20000" in told(movie)
    assert "cut short" in refusal(cut(path, 0.6), channel=1)


def write_frames(folder, names):
    for name, frame in zip(names, FRAMES, strict=False):
        imwrite(folder / name, frame, imagej=True, resolution=(8, 8), metadata={"unit": "um"})
    return folder


@pytest.mark.parametrize("numbers", [range(8, 14), range(0, 120, 20)])
def test_a_folder_of_frames_is_read_in_numerical_order(tmp_path, numbers):
    movie, frames = read_movie(write_frames(tmp_path, [f"cell2_{n}.tif" for n in numbers]))
    np.testing.assert_array_equal(frames, FRAMES)
    assert movie.calibration.pixel_size_um == 0.125


def test_channels_and_positions_in_frame_names_are_kept_apart(tmp_path):
    write_frames(tmp_path, [f"img_channel{c}_time{t}.tif" for t in range(3) for c in range(2)])
    assert "--channel" in refusal(tmp_path)
    np.testing.assert_array_equal(read_movie(tmp_path, channel=2)[1], FRAMES[1::2])
    (other := tmp_path / "stage").mkdir()
    write_frames(other, [f"a_s{s}_t{t}.TIF" for s in (1, 2) for t in range(3)])
    assert [field.name for field in fields(other)] == ["position 1", "position 2"]
    np.testing.assert_array_equal(read_movie(other, 1)[1], FRAMES[3:])


def test_faults_in_a_folder_of_frames_are_named(tmp_path):
    write_frames(tmp_path, [f"f{n}.tif" for n in (0, 1, 2, 4, 5)])
    assert "missing are 3" in refusal(tmp_path)
    imwrite(tmp_path / "f3.tif", FRAMES[0].astype("uint8"))
    assert "bit depth" in refusal(tmp_path)
    imwrite(tmp_path / "f3.tif", FRAMES[0].T)
    assert "shape" in refusal(tmp_path)
    imwrite(tmp_path / "f3.tif", FRAMES[0])
    cut(tmp_path / "f3.tif", 0.8)
    assert "cut short" in refusal(tmp_path)


def test_frame_names_that_hide_the_order_are_refused(tmp_path):
    write_frames(tmp_path, [f"a{m}_b{n}.tif" for m in range(2) for n in range(3)])
    assert "order" in refusal(tmp_path)
