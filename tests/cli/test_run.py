import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile

from tests.movies import small
from tests.paths import SAMPLES
from tests.scoring import matched_rows

SAMPLE = SAMPLES / "movie.tif"
RESULTS = Path("sptclass-results")
TABLES = ("spots.csv", "segments.csv")


def record(name="movie", results=RESULTS):
    return json.loads((results / name / "run.json").read_text("utf-8"))


def test_the_sample_gives_its_true_classes_in_the_promised_files(command):
    status, said = command("run", SAMPLE)
    assert status == 0
    assert "Engine: built-in. No Fiji was found." in said
    assert "Class shares" in said
    files = {path.name for path in (RESULTS / "movie").iterdir()}
    assert {*TABLES, "report.html", "run.json", "trackmate.xml", "settings.toml"} <= files
    spots, segments = (pd.read_csv(RESULTS / "movie" / name) for name in TABLES)
    truth = pd.read_csv(SAMPLES / "movie_truth.csv")
    spots["true_class"] = np.r_[truth["true_class"], [None]][matched_rows(spots, truth)]
    true_class = spots.groupby("track_id")["true_class"].agg(lambda names: names.mode()[0])
    assert len(segments) > 45
    assert np.mean(segments["class"] == segments["track_id"].map(true_class)) > 0.8
    assert spots["x_um"].to_numpy() == pytest.approx(0.1 * spots["x_px"].to_numpy(), abs=1e-4)


def test_two_runs_give_the_same_bytes_whatever_the_threads(command):
    for jobs in (1, 3):
        command("run", SAMPLE, "-o", jobs, "--jobs", jobs)
    for name in TABLES:
        assert Path("1/movie", name).read_bytes() == Path("3/movie", name).read_bytes()


def test_saved_settings_repeat_a_run_and_options_outrank_them(command):
    command("run", SAMPLE, "-o", "first", "--length", 50, "--no-refine", "--threshold", 25)
    saved = Path("first/movie/settings.toml")
    command("run", SAMPLE, "-o", "again", "--settings", saved)
    command("run", SAMPLE, "-o", "changed", "--settings", saved, "--length", 100, "--refine")
    first, again, changed = (
        pd.read_csv(Path(folder, "movie", "segments.csv"))
        for folder in ("first", "again", "changed")
    )
    pd.testing.assert_frame_equal(first, again)
    assert (first["n_points"].max(), changed["n_points"].median()) == (
        pytest.approx(52, abs=3),
        pytest.approx(100, abs=5),
    )
    text = Path("changed/movie/settings.toml").read_text("utf-8")
    assert "refine = true" in text
    assert "threshold = 25.0" in text


def write_bad_inputs():
    Path("cut.tif").write_bytes(SAMPLE.read_bytes()[:1_000_000])
    Path("letter.tif").write_text("Dear colleague,", "utf-8")
    tifffile.imwrite("still.tif", np.zeros((32, 32), np.uint16))


@pytest.mark.parametrize("name", ["missing.tif", "cut.tif", "letter.tif", "still.tif"])
def test_a_bad_input_gets_one_message_and_no_result(command, name):
    write_bad_inputs()
    status, said = command("run", name, "--engine", "builtin")
    errors = [line for line in said.splitlines() if line.startswith("Error")]
    assert (status, len(errors)) == (1, 1)
    assert name in errors[0]
    assert not list(RESULTS.rglob("spots.csv"))


@pytest.mark.parametrize(
    "option",
    [
        ("--length", "5"),
        ("--length", "many"),
        ("--min-length", "150"),
        ("--engine", "fast"),
        ("--pixel-size", "-1"),
        ("--pixel-size", "100"),
        ("--threshold", "nan"),
        ("--exposure", "30", "--frame-interval", "0.03"),
        ("--jobs", "0"),
        ("--colour", "red"),
    ],
)
def test_a_wrong_option_is_a_wrong_call(command, option):
    status, said = command("run", SAMPLE, *option)
    assert status == 2
    assert option[0] in said
    assert not RESULTS.exists()


def test_a_named_fiji_that_does_not_work_is_an_error(command):
    status, said = command("run", SAMPLE, "--fiji", "no/Fiji")
    assert (status, said.count("\n")) == (1, 1)
    assert "no/Fiji is not a Fiji folder" in said
    assert not list(RESULTS.rglob("*.csv"))


def test_runs_through_trackmate(command, fiji):
    status, said = command("run", SAMPLE, "--fiji", fiji)
    command("run", SAMPLE, "-o", "builtin")
    assert (status, record()["chosen"]["engine"]["value"]) == (0, "trackmate")
    assert "Engine: TrackMate" in said
    theirs, ours = (pd.read_csv(Path(f, "movie/segments.csv")) for f in (RESULTS, "builtin"))
    assert theirs["class"].tolist() == ours["class"].tolist()


@pytest.mark.parametrize(
    ("movie", "advice"), [({"spots": 0, "frames": 5}, "--threshold"), ({}, "--length 30")]
)
def test_a_movie_with_no_segment_is_empty_and_says_what_to_change(command, movie, advice):
    tifffile.imwrite("movie.tif", small(**movie)[0])
    status, said = command("run", "movie.tif")
    assert (status, pd.read_csv(RESULTS / "cells.csv")["status"].tolist()) == (0, ["empty"])
    assert advice in said
    assert advice in (RESULTS / "movie" / "report.html").read_text("utf-8")


def test_each_outline_is_a_cell_and_tracks_outside_are_counted(command):
    shutil.copy(SAMPLE, "movie.tif")
    labels = np.zeros((160, 192), np.uint8)
    labels[:, :70], labels[:, 120:] = 1, 2
    tifffile.imwrite("outlines.tif", labels)
    assert command("run", "movie.tif", "--rois", "outlines.tif")[0] == 0
    left, right = (pd.read_csv(path) for path in sorted(RESULTS.rglob("spots.csv")))
    assert left.groupby("track_id")["x_px"].median().max() < 70
    assert right.groupby("track_id")["x_px"].median().min() > 119
    assert "outside every cell" in next(RESULTS.rglob("run.json")).read_text("utf-8")


def test_drift_is_removed_unless_it_is_to_be_kept(command):
    command("simulate", "tracks", "-o", "still.csv", "--number", 60, "--classes", "BM", "OU")
    tracks = pd.read_csv("still.csv")
    tracks.assign(x_um=tracks["x_um"] + 0.06 * tracks["frame"]).to_csv("drifting.csv")
    shares = []
    for option in ("--drift", "--no-drift"):
        command("run", "drifting.csv", option)
        shares.append((pd.read_csv(RESULTS / "drifting/segments.csv")["class"] == "DIR").mean())
    assert shares[0] < 0.1 < 0.4 < shares[1]
    assert pd.read_csv(RESULTS / "drifting/spots.csv")["x_um"].mean() > 2  # where they really were
