"""The track formats that are not tables: XML and MATLAB files."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

from sptclass.data import UNLINKED
from sptclass.io.tracks.branches import unbranched
from tests.io.files import read_tracks, refusal, told, trackmate_xml, written

SPOTS = {n: (frame, n, 0.5) for n, frame in enumerate([0, 1, 2, 2, 3, 3, 5, 0, 1, 4])}
# A track that splits after spot 1 and merges at spot 6, its edges in no order; and a plain one.
TRACKS = {4: [(5, 6), (1, 0), (1, 2), (1, 3), (4, 2), (3, 5), (4, 6)], 9: [(7, 8)]}


@pytest.fixture
def save(tmp_path):
    return lambda text: written(tmp_path / "a.xml", text)


def by_track(tracks, column="x"):
    return tracks.spots.groupby("track_id")[column].agg(list).to_dict()


def detections(*frames, extra=""):
    return "".join(f'<detection t="{t}" x="{t}" y="1" z="0" {extra}/>' for t in frames)


def test_splits_and_merges_are_cut_into_unbranched_pieces(save):
    tracks = read_tracks(save(trackmate_xml(SPOTS, TRACKS)))
    pieces = {UNLINKED: [9], 4: [0, 1], 9: [7, 8], 10: [2, 4], 11: [3, 5], 12: [6]}
    assert by_track(tracks) == pieces
    assert (tracks.unit, tracks.calibration.frame_interval_s) == ("um", 0.05)
    assert "split or merge" in told(tracks)


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19)), max_size=25))
def test_a_piece_follows_links_and_never_repeats_a_frame(links):
    frame = np.arange(20) // 3
    track, _ = unbranched(np.zeros(20, int), frame, np.array(links, int).reshape(-1, 2))
    for piece in np.unique(track):
        spots = np.flatnonzero(track == piece)
        assert np.all(np.diff(frame[spots]) > 0)
        assert all((a, b) in links or (b, a) in links for a, b in pairwise(spots))


def test_only_the_tracks_that_the_user_kept_are_read(save):
    assert by_track(read_tracks(save(trackmate_xml(SPOTS, TRACKS, [9])))).keys() == {UNLINKED, 9}
    assert "filters hide all" in refusal(save(trackmate_xml(SPOTS, TRACKS, [])))
    assert "10 spots but no tracks" in refusal(save(trackmate_xml(SPOTS, {})))


def test_a_dangling_edge_is_named(save):
    tracks = read_tracks(save(trackmate_xml(SPOTS, {9: [(7, 8), (8, 77)]})))
    assert by_track(tracks)[9] == [7, 8]
    assert "8 to 77" in told(tracks)


@pytest.mark.parametrize(
    ("unit", "width", "option", "expected"),
    [
        ("micron", 0.1, None, ("um", 7, 0.1)),
        ("nm", 100, None, ("um", 0.007, 0.1)),
        ("micron", 0.1, 0.2, ("px", 70, 0.2)),
        ("micrometer", 1.0, None, ("px", 7, None)),
        ("cm", 1.0, None, ("px", 7, None)),
        ("pixels", 1.4, None, ("px", 5, None)),
    ],
)
def test_the_pixel_size_is_applied_once_or_not_at_all(save, unit, width, option, expected):
    text = trackmate_xml(SPOTS, TRACKS, units=(unit, "frame"), image=f'pixelwidth="{width}"')
    tracks = read_tracks(save(text), pixel_size_um=option)
    found = (tracks.unit, by_track(tracks)[9][0], tracks.calibration.pixel_size_um)
    assert found == pytest.approx(expected)
    assert tracks.calibration.frame_interval_s is None


def test_tracks_only_and_isbi_xml(save):
    particles = f"<particle>{detections(4, 2)}</particle><particle>{detections(0, 1)}</particle>"
    header = 'spaceUnits="µm" frameInterval="60" timeUnits="ms"'
    tracks = read_tracks(save(f"<Tracks {header}>{particles}</Tracks>"))
    assert by_track(tracks, "frame") == {0: [2, 4], 1: [0, 1]}
    assert (tracks.unit, tracks.calibration.frame_interval_s) == ("um", 0.06)
    isbi = read_tracks(
        save(f"<root><TrackContestISBI2012>{particles}</TrackContestISBI2012></root>")
    )
    assert (by_track(isbi), isbi.unit) == (by_track(tracks), "px")


def test_icy_joins_linked_segments_and_leaves_virtual_detections_out(save):
    virtual = detections(2, extra='type="2"')
    segments = {-5: detections(0, 1) + virtual, 8: detections(3, 4), 2: detections(7, 8)}
    group = "".join(f'<track id="{n}">{text}</track>' for n, text in segments.items())
    links = '<linklist><link from="-5" to="8"/></linklist>'
    tracks = read_tracks(save(f"<root><trackgroup>{group}</trackgroup>{links}</root>"))
    assert by_track(tracks, "frame") == {0: [0, 1, 3, 4], 2: [7, 8]}
    assert "1 virtual" in told(tracks)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (trackmate_xml(SPOTS, TRACKS)[:-200], "cut short"),
        (trackmate_xml(SPOTS, TRACKS).replace("POSITION_X", "X"), "POSITION_X"),
        ("<svg/>", "<svg>"),
        ("<root/>", "no tracks"),
        ("<TrackMate><AllSpots/></TrackMate>", "older than version 2"),
        ('<!DOCTYPE root [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><root>&b;</root>', "entities"),
        (f"<root><particle>{detections(1, 1)}</particle></root>", "Track 0 has more than one"),
    ],
)
def test_faulty_xml_is_refused_with_the_cause(save, text, cause):
    assert cause in refusal(save(text))


def test_utrack_with_a_gap_and_a_split(tmp_path):
    coordinates = np.full((2, 5, 8), np.nan)
    coordinates[0, [0, 2, 3, 4], :3] = [(x, 1, 0) for x in (1, 3, 4, 5)]
    coordinates[1, 3:, :3] = [(11, 1, 0), (12, 1, 0)]
    events = [(10, 1, 1, np.nan), (13, 1, 2, 1), (14, 2, 1, np.nan), (14, 2, 2, np.nan)]
    final = {"tracksCoordAmpCG": coordinates.reshape(2, -1), "seqOfEvents": np.array(events)}
    savemat(path := tmp_path / "a.mat", {"tracksFinal": final})
    tracks = read_tracks(path)
    assert by_track(tracks, "frame") == {0: [10, 12], 1: [13, 14], 2: [13, 14]}
    assert (by_track(tracks)[0], tracks.unit) == ([0, 2], "px")
    savemat(path, {"other": 1})
    assert "only: other" in refusal(path)
    assert "-v7" in refusal(written(path, "MATLAB 7.3 MAT-file"))
