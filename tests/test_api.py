import numpy as np
import pandas as pd
import pytest
import tifffile

import sptclass
from sptclass.errors import SettingsError, SptclassError
from tests.paths import SAMPLES

SAMPLE = SAMPLES / "movie.tif"


@pytest.fixture(scope="module")
def spots():
    return sptclass.track(SAMPLE, engine="builtin")


def test_the_two_halves_give_what_run_gives_and_nothing_is_printed_or_written(
    spots, tmp_path, monkeypatch, capfd
):
    monkeypatch.chdir(tmp_path)
    result = sptclass.run(SAMPLE, engine="builtin").results["movie"]
    pd.testing.assert_frame_equal(spots, result.spots)
    pd.testing.assert_frame_equal(sptclass.classify(spots), result.segments)
    assert capfd.readouterr() == ("", "")
    assert list(tmp_path.iterdir()) == []


def test_an_array_is_tracked_like_its_file_but_has_no_calibration(spots):
    from_array = sptclass.track(tifffile.imread(SAMPLE), engine="builtin")
    assert from_array["x_px"].equals(spots["x_px"])
    assert from_array["x_um"].isna().all()
    assert sptclass.classify(from_array)["d_um2_s"].isna().all()


def test_options_outrank_the_calibration_that_a_table_brings(spots):
    usual, doubled = (sptclass.classify(spots, **given) for given in ({}, {"pixel_size": 0.2}))
    assert doubled["class"].equals(usual["class"])
    assert doubled["d_um2_s"].to_numpy() == pytest.approx(4 * usual["d_um2_s"].values, nan_ok=True)


def test_a_trackpy_table_goes_straight_in():
    steps = np.random.default_rng(0).normal(0, 2, (40, 100, 2))
    particle, frame = np.indices((40, 100)).reshape(2, -1)
    y, x = steps.cumsum(axis=1).reshape(-1, 2).T
    table = pd.DataFrame({"y": y, "x": x, "mass": 1.0, "frame": frame, "particle": particle})
    segments = sptclass.classify(table, pixel_size=0.1, frame_interval=0.02, exposure=0)
    assert (segments["class"] == "BM").mean() > 0.8
    assert segments["d_um2_s"].median() == pytest.approx(0.2**2 / (2 * 0.02), rel=0.1)


def test_mistakes_raise_errors_that_name_them():
    with pytest.raises(SettingsError, match="no setting 'pixelsize'"):
        sptclass.run(SAMPLE, pixelsize=0.1)
    with pytest.raises(SptclassError, match=r"missing\.tif"):
        sptclass.run("missing.tif")
