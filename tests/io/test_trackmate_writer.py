from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from tifffile import imwrite

from sptclass.data import CLASSES, UNLINKED, Calibration, Tracks
from sptclass.io import write_trackmate_xml
from sptclass.io.trackmate_layout import CLASS_FEATURES
from tests.io.files import noise, read_tracks, write_lif

SPOTS = pd.DataFrame(
    {
        "frame": [3, 0, 1, 2, 4, 5, 1, 2],
        "track_id": [UNLINKED, 2, 2, 2, 2, 2, 7, 7],
        "x": np.arange(8) + 0.25,
        "y": 4.0,
        "quality": 12.5,
    }
)
TRACKS = Tracks(SPOTS, "px", Calibration(0.107, 0.03, 0.02))


def pieces(*rows):
    return pd.DataFrame(rows, columns=["track_id", "first_frame", "last_frame", "class"])


@pytest.fixture
def write(tmp_path):
    def write(tracks=TRACKS, segments=(), states=None, movie=None):
        write_trackmate_xml(tmp_path / "t.xml", tracks, pieces(*segments), states, movie, 3.0)
        return ElementTree.parse(tmp_path / "t.xml").getroot()

    return write


def classes(elements):
    return [CLASSES[int(n)] if (n := e.get(CLASS_FEATURES[e.tag])) else None for e in elements]


@pytest.mark.parametrize("unit", ["px", "um", "unknown"])
@pytest.mark.parametrize("calibration", [TRACKS.calibration, Calibration()])
def test_our_reader_gets_the_tracks_back(write, tmp_path, unit, calibration):
    write(Tracks(SPOTS, unit, calibration))
    again = read_tracks(tmp_path / "t.xml")
    pd.testing.assert_frame_equal(again.spots, SPOTS)
    assert (again.unit, replace(again.calibration, sources={})) == (unit, calibration)


def test_classes_follow_states_and_else_segments(write):
    root = write(segments=[(2, 0, 4, "OU")], states=pieces((2, 2, 4, "DIR"), (2, 0, 0, "DIR")))
    spots = sorted(root.iter("Spot"), key=lambda spot: int(spot.get("ID")))
    assert classes(spots) == [None, "DIR", "OU", "DIR", "DIR", None, None, None]
    assert classes(root.iter("Edge")) == ["OU", "DIR", "DIR", None, None]
    assert classes(root.iter("Track")) == ["DIR", None]


def test_every_feature_is_declared_and_tracks_are_measured(write):
    root = write(segments=[(2, 0, 5, "BM")])
    for kind in ("Spot", "Edge", "Track"):
        declared = {feature.get("feature") for feature in root.find(f".//{kind}Features")}
        assert {key for one in root.iter(kind) for key in one.attrib} - {"ID", "name"} == declared
    keys = ("NUMBER_SPOTS", "NUMBER_GAPS", "TRACK_DURATION", "TRACK_DISPLACEMENT")
    assert [float(root.find(".//Track").get(key)) for key in keys] == [5, 1, 0.15, 0.428]


@pytest.mark.parametrize(
    ("saved", "width"),
    [
        ({}, 1),
        ({"resolution": (72, 72), "resolutionunit": "inch"}, 1),
        ({"resolution": (5e4, 5e4), "resolutionunit": "centimeter"}, 0.2),
        ({"imagej": True, "resolution": (4, 4), "metadata": {"unit": "um"}}, 0.25),
        (None, 0.1),
    ],
)
def test_spots_lie_over_the_movie_as_fiji_calibrates_it(write, tmp_path, saved, width):
    movie = tmp_path / "a & 'b'.tif"
    if saved is None:
        write_lif(movie, {"one": noise(6, 9, 9)})
    else:
        imwrite(movie, noise(6, 9, 9), **saved)
    root = write(movie=movie)
    assert float(root.find(".//Spot[@ID='1']").get("POSITION_X")) == pytest.approx(1.25 * width)
    assert root.find(".//ImageData").get("filename") == movie.name
    assert read_tracks(tmp_path / "t.xml").calibration.pixel_size_um == 0.107


def test_no_spots_and_huge_ids_still_make_a_valid_file(write):
    assert write(replace(TRACKS, spots=SPOTS[:0])).find(".//AllSpots").get("nspots") == "0"
    huge = SPOTS[1:].assign(track_id=SPOTS.track_id + 2**40)
    assert [e.get("TRACK_ID") for e in write(replace(TRACKS, spots=huge)).iter("Track")] == [
        "0",
        "1",
    ]
