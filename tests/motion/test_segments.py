import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sptclass.data import UNLINKED, Tracks
from sptclass.motion.segments import Linked, Pieces, cut_segments


def linked(frames, ids=0):
    frames = np.array(frames)
    spots = pd.DataFrame({"frame": frames, "track_id": ids, "x": frames * 2.0, "y": -1.0})
    return Linked.of(Tracks(spots, "px"))


def lengths(n_points, length=100, fewest=90):
    return cut_segments(Pieces(np.array([0]), np.array([n_points])), length, fewest).n_points


@pytest.mark.parametrize(
    ("n_points", "expected"),
    [(89, []), (90, [90]), (110, [110]), (111, [100]), (250, [100, 100]), (295, [100, 100, 95])],
)
def test_segments_have_100_points_give_or_take_10(n_points, expected):
    assert lengths(n_points).tolist() == expected


@given(st.lists(st.integers(1, 3000), max_size=8), st.integers(20, 1000), st.data())
def test_segments_never_overlap_or_leave_their_track(sizes, length, data):
    fewest = data.draw(st.integers(20, length))
    stops = np.cumsum(sizes, dtype=int)
    segments = cut_segments(Pieces(stops - np.array(sizes, int), stops), length, fewest)
    assert (segments.start[1:] >= segments.stop[:-1]).all()
    assert ((segments.n_points >= fewest) & (segments.n_points <= 1.1 * length)).all()
    first, last = (np.searchsorted(stops, i, "right") for i in (segments.start, segments.stop - 1))
    assert (first == last).all()
    assert sum(sizes) - segments.n_points.sum() <= len(sizes) * (fewest - 1)


def test_a_missed_frame_is_a_hole_in_the_array():
    spots = linked([5, 6, 8, 9])
    x = spots.positions(spots.unbroken(), 6)[0, :, 0]
    np.testing.assert_array_equal(x, [10, 12, np.nan, 16, 18, np.nan])


def test_a_track_is_parted_at_a_gap_of_over_ten_frames():
    assert linked([0, 1, 12, 13, 25, 26]).unbroken().n_points.tolist() == [4, 2]


def test_unlinked_spots_are_left_out():
    assert linked([0, 1, 0, 1, 2], [UNLINKED, UNLINKED, 3, 3, 3]).unbroken().n_points.tolist() == [
        3
    ]


def test_tracks_in_every_third_frame_have_no_gaps():
    spots = linked([1, 4, 7, 13])
    assert spots.stride == 3
    assert spots.span(spots.unbroken()).tolist() == [5]
