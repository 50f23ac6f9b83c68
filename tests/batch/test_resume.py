import hashlib
import json
import os
import shutil
from contextlib import suppress

import pandas as pd
import pytest
import roifile

from sptclass.batch import jobs, task
from sptclass.batch.folder import claimed, fresh_folder, publish
from sptclass.batch.inputs import gather
from sptclass.batch.manifest import MANIFEST, Manifest, seal
from sptclass.batch.plan import plan_jobs
from sptclass.errors import OutputError
from tests.batch.running import contents, run, times
from tests.paths import SAMPLES
from tests.study.simulated import SETTINGS, write_tracks

BUILTIN = SETTINGS.with_options(engine="builtin")


@pytest.fixture
def one(tmp_path):
    """A track file, and the folder that holds its results."""
    source = write_tracks(tmp_path / "cell.csv")
    run(source, tmp_path / "out")
    return source, tmp_path / "out"


def test_a_finished_batch_writes_nothing_again(finished):
    data, results, first = finished
    before = times(results)
    study, heard = run(data, results)
    assert (heard.plan, heard.errors) == ((8, 8), {})
    assert times(results) == before
    pd.testing.assert_frame_equal(study.comparison, first.comparison)


def test_results_in_memory_are_those_on_disk(finished):
    data, results, _ = finished
    held = run(data / "drug/cell1.csv", None)[0].results["cell1"]
    saved = run(data, results)[0].results["drug/cell1"]
    assert held.record == saved.record
    pd.testing.assert_frame_equal(held.spots, saved.spots)
    pd.testing.assert_frame_equal(held.segments, saved.segments)


def test_an_edit_that_keeps_the_size_and_date_is_noticed(one):
    source, output = one
    status, text = source.stat(), source.read_text("utf-8")
    source.write_text(text[:-2] + str(9 - int(text[-2])) + "\n", "utf-8", newline="\n")
    os.utime(source, ns=(status.st_atime_ns, status.st_mtime_ns))
    record = run(source, output)[0].results["cell"].record
    assert record.checksums == {
        "cell.csv": f"sha256:{hashlib.sha256(source.read_bytes()).hexdigest()}"
    }


def test_a_lost_file_is_made_again(one):
    source, output = one
    before = contents(output, "*.*s*")
    (output / "cell/segments.csv").unlink()
    (output / "cells.csv").unlink()
    run(source, output)
    assert contents(output, "*.*s*") == before


def test_a_movie_is_tracked_again_only_if_its_tracks_could_change(tmp_path, monkeypatch):
    movie, output = shutil.copy(SAMPLES / "movie.tif", tmp_path / "movie.tif"), tmp_path / "out"
    shorter = BUILTIN.with_options(length=50)
    run(movie, tmp_path / "fresh", shorter)
    run(movie, output, BUILTIN)
    with monkeypatch.context() as patched:
        patched.setattr(task, "track_field", None)
        with monkeypatch.context() as also:
            also.setattr(jobs, "resolve_engine", None)
            run(movie, output, shorter)
        for pattern in ("*.csv", "run.json", "*.html", "*.xml"):
            assert contents(output, pattern) == contents(tmp_path / "fresh", pattern)
        movie.touch()
        boxes = {"left": (0, 0, 90, 160), "right": (90, 0, 192, 160)}
        roifile.roiwrite(tmp_path / "movie.zip", [_box(name, *box) for name, box in boxes.items()])
        assert list(run(movie, output, shorter)[0].results) == ["movie/left", "movie/right"]
        assert not (output / "movie/report.html").exists()
    stricter = run(movie, output, shorter.with_options(threshold=1e6))[0]
    assert stricter.cells["status"].tolist() == ["empty", "empty"]


def _box(name, left, top, right, bottom):
    edges = {"left": left, "top": top, "right": right, "bottom": bottom}
    return roifile.ImagejRoi(roitype=roifile.ROI_TYPE.RECT, name=name, **edges)


def test_other_peoples_files_and_edits_outlive_a_new_run(one):
    source, output = one
    mine = {"notes.txt": b"a", "cell/notes.txt": b"b", "cell/segments.csv": b"c", "cells.csv": b"d"}
    for name, content in mine.items():
        (output / name).write_bytes(content)
    study, heard = run(source, output, SETTINGS.with_options(length=50))
    assert len(study.results["cell"].segments) == 20
    kept = {name.replace(".csv", ".edited.csv"): content for name, content in mine.items()}
    assert {name: (output / name).read_bytes() for name in kept} == kept
    assert len(heard.messages) == 2


@pytest.mark.parametrize("name", ["index.html", "cell/spots.csv", "cell", MANIFEST])
def test_a_file_in_the_way_is_never_replaced(tmp_path, name):
    path = tmp_path / "out" / name
    path.parent.mkdir(parents=True)
    path.write_text("mine", "utf-8")
    try:
        message = run(write_tracks(tmp_path / "cell.csv"), tmp_path / "out")[0].failures["cell"]
    except OutputError as error:
        message = str(error)
    assert str(path) in message
    assert path.read_text("utf-8") == "mine"


def test_another_input_of_the_same_name_gets_a_folder_of_its_own(one, tmp_path):
    source, output = one
    before = contents(output / "cell")
    assert list(run(write_tracks(tmp_path / "b/cell.csv", 1), output)[0].results) == ["cell-2"]
    assert contents(output / "cell") == before
    both = [tmp_path / "b/cell.csv", write_tracks(tmp_path / "b/cell-2.csv", 2)]
    assert len({job.name for job in plan_jobs(gather(both, None), SETTINGS.input, output)}) == 2
    moved = source.rename(tmp_path / "b/cell.csv")
    assert list(run(moved, output)[0].results) == ["cell"]


def test_results_may_lie_among_the_inputs(tmp_path):
    write_tracks(tmp_path / "cell.csv")
    run(tmp_path, tmp_path)
    assert run(tmp_path, tmp_path)[1].plan == (1, 1)


def test_a_second_run_at_once_is_refused(one):
    with claimed(one[1]), pytest.raises(OutputError, match="Another sptclass run"):
        run(*one)


def test_results_of_a_later_release_are_left_alone(one):
    source, output = one
    manifest = output / "cell" / MANIFEST
    manifest.write_text(json.dumps({"format_version": 2}), "utf-8")
    before = contents(output / "cell")
    assert "Upgrade sptclass" in run(source, output)[0].failures["cell"]
    assert contents(output / "cell") == before


@pytest.mark.parametrize("has_notes", [False, True])
def test_a_run_may_die_at_any_step_of_replacing_results(tmp_path, monkeypatch, has_notes):
    def staged(text):
        folder = fresh_folder(tmp_path / "staging")
        for name in ("run.json", "spots.csv"):
            (folder / name).write_text(text, "utf-8")
        seal(folder, text, {})
        return folder

    def dying(operation, steps):
        return lambda *paths, **options: (next(steps), operation(*paths, **options))[1]

    for n_steps in range(7):
        cell = tmp_path / f"cell{n_steps}"
        publish(staged("old"), cell)
        if has_notes:
            (cell / "notes.txt").touch()
        new, steps = staged("new"), iter(range(n_steps))
        with monkeypatch.context() as patched, suppress(StopIteration):
            for name in ("unlink", "rmdir", "rename", "replace"):
                patched.setattr(os, name, dying(getattr(os, name), steps))
            publish(new, cell)
        if (cell / "run.json").exists():
            assert (cell / "run.json").read_bytes() == (cell / "spots.csv").read_bytes()
        assert publish(staged("newer"), cell) == []
        assert Manifest.read(cell).is_current(cell, "newer")
        assert (cell / "notes.txt").exists() == has_notes


def test_a_movie_that_changes_while_it_is_analysed_gives_no_result(tmp_path, monkeypatch):
    """Else the old tracks would be kept under the new file's checksum."""
    movie, track_field = shutil.copy(SAMPLES / "movie.tif", tmp_path / "m.tif"), task.track_field

    def track_and_overwrite(*arguments):
        tracks = track_field(*arguments)
        movie.write_bytes(movie.read_bytes() + b"\0")
        return tracks

    monkeypatch.setattr(task, "track_field", track_and_overwrite)
    study, _ = run(movie, tmp_path / "out", BUILTIN)
    assert "changed while it was being analysed" in study.failures["m"]
    assert not (tmp_path / "out/m").exists()
