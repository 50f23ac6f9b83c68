import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path as Outline
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi, roiwrite
from tifffile import imwrite

from sptclass.errors import InputError
from sptclass.io import find_roi_file, read_rois
from sptclass.io.cells.masks import fill
from sptclass.settings import InputSettings
from tests.io.files import fields, noise, write_lif, written

SHAPE = (100, 120)


def box(kind=ROI_TYPE.RECT, name="", **more):
    return ImagejRoi(roitype=kind, name=name, left=10, top=20, right=70, bottom=60, **more)


def composite(*path):
    return box(multi_coordinates=np.array(path, "float32"), shape_roi_size=len(path))


def square(low, high):
    return (0, low, low, 1, high, low, 1, high, high, 1, low, high, 4)


def read_one(tmp_path, roi, shape=SHAPE):
    return read_rois(written(tmp_path / "a.roi", roi.tobytes()), shape)[0]


def test_a_rectangle_covers_the_pixels_that_imagej_shows(tmp_path):
    roi = read_one(tmp_path, box())
    assert (roi.name, roi.area_px2) == ("a", 60 * 40)
    x, y = np.array([(9.4, 30), (9.6, 30), (69.4, 59.4), (69.6, 30), (30, 59.6), (30, 19.6)]).T
    assert roi.contains(x, y).tolist() == [False, True, True, False, False, True]
    assert read_one(tmp_path, box(), (30, 40)).area_px2 == 30 * 10


def test_curved_shapes_have_their_areas(tmp_path):
    def area(roi):
        return pytest.approx(read_one(tmp_path, roi).area_px2, rel=0.01)

    assert area(box(ROI_TYPE.OVAL)) == np.pi * 30 * 20
    assert area(box(rounded_rect_arc_size=30)) == 2400 - (4 - np.pi) * 15**2
    assert area(composite(0, 10, 10, 2, 50, 90, 90, 10, 4)) == 2 / 3 * 80 * 40
    angles = np.arange(8) * np.pi / 4
    knots = ImagejRoi.frompoints(50 + 40 * np.column_stack((np.cos(angles), np.sin(angles))))
    knots.options |= ROI_OPTIONS.SPLINE_FIT
    assert area(knots) == np.pi * 40**2


def test_a_composite_has_holes_and_islands(tmp_path):
    roi = read_one(tmp_path, composite(*square(0, 30), *square(10, 20), *square(50, 60)))
    assert (roi.area_px2, len(roi.outlines)) == (900, 3)
    at = np.array([5.0, 15, 40, 55])
    assert roi.contains(at, at).tolist() == [True, False, False, True]


@given(st.integers(0, 999))
def test_filling_agrees_with_matplotlib(seed):
    corners = np.random.default_rng(seed).uniform(-5, 35, (7, 2))
    rows, columns = np.indices((20, 30))
    inside = Outline(corners).contains_points(np.column_stack((columns.ravel(), rows.ravel())))
    np.testing.assert_array_equal(fill([corners], 0, 0, 30, 20).pixels.ravel(), inside)


def test_a_set_has_unique_safe_names_and_no_lines(tmp_path):
    rois = [box(), box(), box(), box(ROI_TYPE.LINE)]
    roiwrite(tmp_path / "RoiSet.zip", rois, name=["cell", "Cell", "../a:b", "scale"])
    assert [roi.name for roi in read_rois(tmp_path / "RoiSet.zip", None)] == [
        "cell-1",
        "Cell-2",
        "a_b",
    ]


def test_useless_rois_are_refused(tmp_path):
    with pytest.raises(InputError, match="no area ROI"):
        read_one(tmp_path, box(ROI_TYPE.LINE))
    with pytest.raises(InputError, match="covers no pixel of the 8×9 movie"):
        read_one(tmp_path, box(), (9, 8))
    for content in (b"Iout", b"PK\3\4 cut", b"text"):
        with pytest.raises(InputError):
            read_rois(written(tmp_path / "a.zip", content), None)


@pytest.mark.parametrize(
    ("name", "values", "names"),
    [
        ("a.png", np.array([3, 900], "uint16"), ["cell-3", "cell-900"]),
        ("a.tif", np.array([1, 2], "float32"), ["cell-1", "cell-2"]),
        ("a.png", np.array([255, 255], "uint8"), ["cell-1", "cell-2"]),
        ("a.png", np.array([(255, 0, 0), (0, 0, 255)], "uint8"), ["cell-1", "cell-2"]),
    ],
)
def test_label_images(tmp_path, name, values, names):
    picture = np.zeros(SHAPE + values.shape[1:], values.dtype)
    picture[5:15, 20:50], picture[60:, 100:] = values
    cv2.imwrite(str(tmp_path / name), picture)
    rois = read_rois(tmp_path / name, SHAPE)
    assert [(roi.name, roi.area_px2) for roi in rois] == list(zip(names, (300, 800), strict=True))
    assert rois[0].contains(np.array([49.0, 5]), np.array([5.0, 49])).tolist() == [True, False]
    with pytest.raises(InputError, match="movie is 50×60"):
        read_rois(tmp_path / name, (60, 50))


@pytest.mark.parametrize(
    ("picture", "cause"),
    [(noise(*SHAPE), "not a label"), (noise(5, *SHAPE), "stack"), (np.zeros(SHAPE), "no cell")],
)
def test_what_is_no_label_image_is_refused(tmp_path, picture, cause):
    imwrite(tmp_path / "a.tif", picture)
    with pytest.raises(InputError, match=cause):
        read_rois(tmp_path / "a.tif", SHAPE)


@pytest.fixture
def movie(tmp_path):
    (tmp_path / "wt").mkdir()
    imwrite(tmp_path / "wt" / "cell1.ome.tif", noise(5, 8, 9), metadata={"axes": "TYX"})
    return tmp_path / "wt" / "cell1.ome.tif"


def found(movie, field=0, rois=None):
    return find_roi_file(fields(movie)[field], InputSettings(rois=rois and str(rois)))


@pytest.mark.parametrize(
    "name", ["cell1.roi", "cell1.ome.zip", "Cell1_RoiSet.zip", "cell1_cp_masks.png", "RoiSet.zip"]
)
def test_outlines_are_found_beside_the_movie(movie, name):
    for other in ("cell10.roi", "cell1.png"):
        written(movie.with_name(other), "?")
    assert found(movie) is None
    outlines = written(movie.with_name(name), "?")
    assert found(movie) == outlines
    assert found(movie, rois="none") is None


def test_an_unnamed_set_is_not_shared_among_movies(movie):
    written(movie.with_name("RoiSet.zip"), "?")
    imwrite(movie.with_name("cell2.tif"), noise(5, 8, 9))
    assert found(movie) is None


def test_a_folder_of_outlines_must_have_one_for_each_movie(movie, tmp_path):
    written(tmp_path / "rois" / "cell2.png", "?")
    with pytest.raises(InputError, match="no outlines"):
        found(movie, rois=tmp_path / "rois")
    for outlines in (tmp_path / "rois" / "cell1.png", tmp_path / "rois" / "wt" / "cell1.zip"):
        assert written(outlines, "?") == found(movie, rois=tmp_path / "rois")


def test_each_position_needs_its_own_outlines(tmp_path):
    movie = write_lif(tmp_path / "a.lif", {"one": noise(3, 8, 9), "two": noise(3, 8, 9)})
    own = written(tmp_path / "a_two.roi", "?")
    assert (found(movie, 0), found(movie, 1)) == (None, own)
    written(tmp_path / "a.roi", "?")
    with pytest.raises(InputError, match=r"a_one\.roi"):
        found(movie, 0)
