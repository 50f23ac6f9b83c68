"""One suite for both engines. The TrackMate half needs SPTCLASS_FIJI."""

import numpy as np
import pandas as pd
import pytest
import tifffile
from scipy.spatial import KDTree

from sptclass.errors import InputError
from tests.movies import drawn, small, tracked
from tests.paths import FIXTURES, SAMPLES
from tests.scoring import links

SAMPLE_SETTINGS = {"threshold": 14, "link_distance_px": 5, "gap_distance_px": 6}


@pytest.fixture(params=["builtin", "trackmate"])
def engine(request):
    settings = {"engine": request.param, "refine": False}
    if request.param == "trackmate":
        settings["fiji"] = str(request.getfixturevalue("fiji"))
    return lambda frames, **more: tracked(frames, **{**settings, **more}).table()


def assert_same_tracks(found, expected):
    def places(table):
        return np.c_[table["frame"] * 10, table["x_px"], table["y_px"]]

    distance_px, row = KDTree(places(found)).query(places(expected))
    assert np.count_nonzero(distance_px < 0.01) >= 0.999 * max(len(found), len(expected))
    assert found["quality"].to_numpy()[row] == pytest.approx(expected["quality"].values, rel=1e-3)
    ours, theirs = (set(map(tuple, pairs)) for pairs in (links(found), row[links(expected)]))
    assert len(ours & theirs) >= 0.999 * len(ours | theirs) > 0


@pytest.mark.parametrize("name", ["faketracks", "dense_real", "noisy"])
def test_gives_what_trackmate_gave_on_public_movies(engine, shared, name):
    folder = shared / "trackmate-reference"
    case = pd.read_csv(folder / "cases.csv", index_col="name").loc[name]
    settings = case.drop(["movie", "max_missing_frames"]).to_dict()
    frames = tifffile.imread(shared / case["movie"])
    found = engine(frames, max_gap=case["max_missing_frames"], **settings)
    assert_same_tracks(found, pd.read_csv(folder / f"{name}.csv"))


def test_gives_what_trackmate_gave_on_the_sample(engine):
    """The fixture is spots.csv of `--engine trackmate --no-refine` with TrackMate 8.1.6."""
    found = engine(tifffile.imread(SAMPLES / "movie.tif"), **SAMPLE_SETTINGS)
    assert_same_tracks(found, pd.read_csv(FIXTURES / "sample_trackmate_spots.csv"))


def test_x_is_the_column_and_pixel_centres_are_whole(engine):
    spots = engine(drawn([[(41.0, 12.0)] * 3], amplitude=5000), threshold=500)
    assert spots[["x_px", "y_px"]].to_numpy() == pytest.approx(np.tile([41, 12], (3, 1)), abs=0.05)


@pytest.mark.parametrize(("max_gap", "n_tracks"), [(1, 2), (2, 1)])
def test_blank_frames_stay_in_the_time_axis(engine, max_gap, n_tracks):
    lit = np.array([0, 1, 1, 1, 0, 0, 1, 1, 1, 0])
    spots = engine(drawn([[(20, 20)] * 10], amplitude=300 * lit), threshold=50, max_gap=max_gap)
    assert spots["frame"].tolist() == np.flatnonzero(lit).tolist()
    assert spots["track_id"].nunique() == n_tracks


@pytest.mark.parametrize("lit", [[0, 0, 0], [0, 1, 0], [1, 0, 1]])
def test_having_nothing_to_link_is_no_failure(engine, lit):
    spots = engine(drawn([[(20, 20)] * 3], amplitude=300 * np.array(lit)), threshold=50)
    assert len(spots) == sum(lit)
    assert spots["track_id"].isna().all()


@pytest.mark.parametrize("refine", [False, True])
def test_threads_change_nothing(engine, refine):
    frames, _ = small(width=400, height=400, frames=120, spots=60)
    one, three = (engine(frames, threads=n, refine=refine) for n in (1, 3))
    pd.testing.assert_frame_equal(one, three, check_exact=True)


def test_the_engines_agree_with_automatic_settings_and_refinement(fiji):
    frames, _ = small(spots=25, hot_pixels=3)
    theirs = tracked(frames, engine="trackmate", fiji=str(fiji))
    assert theirs.chosen["engine"].source.startswith("TrackMate")
    assert_same_tracks(tracked(frames).table(), theirs.table())


def test_too_many_spots_in_a_frame_are_refused(engine):
    noise = np.random.default_rng(0).poisson(20, (2, 1500, 1500)).astype(np.uint8)
    with pytest.raises(InputError, match=r"spots in frame.*--threshold"):
        engine(noise, threshold=0)
