"""The Jython module, on Debian's Jython and ImageJ."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile

from sptclass.io import list_fields
from sptclass.io.trackmate_layout import CLASS_FEATURES
from sptclass.report.palette import CLASS_COLOURS
from sptclass.settings import InputSettings
from tests.fiji.jython import debian_jython, missing_debian_packages
from tests.paths import ROOT, SAMPLES

PRELUDE = """
    from ij import IJ, ImageJ, ImagePlus, ImageStack
    from ij.gui import Line, Overlay, OvalRoi, Roi
    from java.io import File
    from sptclass_fiji import *
    from sptclass_fiji import folders, menu, movies, outlines

    def failure(call):
        try:
            call()
        except SptclassError as error:
            return [type(error).__name__, unicode(error)]

    def as_input(imp):
        with folders.Folder(File(output), "copy", None) as folder:
            path, options = movies.as_input(imp, folder, None, None)
        return [path.getPath(), options]
"""


@pytest.fixture(scope="module")
def jython(tmp_path_factory):
    if missing := missing_debian_packages():
        pytest.skip(f"needs Debian's {', '.join(missing)}")
    quick_start = ["-XX:TieredStopAtLevel=1"]
    with debian_jython(tmp_path_factory.mktemp("jython"), options=quick_start) as jython:
        jython(PRELUDE)
        yield jython


@pytest.fixture
def hyperstack(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 999, (5, 3, 2, 12, 16), np.uint16)
    info = "timestamp #1 = 0.0\nExposure-ms = 20"
    metadata = {"axes": "TZCYX", "unit": "um", "finterval": 0.05, "Info": info}
    tifffile.imwrite(
        tmp_path / "h.tif", pixels, imagej=True, resolution=(10, 10), metadata=metadata
    )
    return tmp_path / "h.tif", pixels


def record(folder):
    return json.loads(next(Path(folder).rglob("run.json")).read_bytes())


def test_an_open_movie_gives_the_commands_classes_as_overlay_and_table(jython, movie, reference):
    found = jython(
        """
        imp = IJ.openImage(path)
        imp.setOverlay(Overlay(OvalRoi(1, 1, 5, 5)))
        result = classify(imp, along_track=True)
        draw_tracks(result, imp)
        own, lines = draw_tracks(result, imp).get(0), imp.getOverlay().toArray()[1:]
        table = results_table(result.segments)
        answer = {
            "folder": result.folder, "report": result.report, "own": own.getTypeAsString(),
            "table": [[table.getStringValue("class", n), table.getValue("d_um2_s", n)]
                      for n in range(table.size())],
            "colours": ["#%06X" % (line.getStrokeColor().getRGB() & 0xFFFFFF) for line in lines],
            "paths": [list(line.getShapeAsArray()) for line in lines],
        }
        """,
        path=movie,
    )
    segments, states, spots = (
        pd.read_csv(reference / f"{n}.csv") for n in ("segments", "states", "spots")
    )
    assert [name for name, _ in found["table"]] == segments["class"].tolist()
    np.testing.assert_allclose([d for _, d in found["table"]], segments["d_um2_s"])
    assert found["own"] == "Oval"
    assert found["colours"] == states["class"].map(CLASS_COLOURS).tolist()
    for path, state in zip(found["paths"], states.itertuples(), strict=True):
        track = spots[spots["track_id"] == state.track_id]
        points = track.loc[
            track["frame"].between(state.first_frame, state.last_frame), ["x_px", "y_px"]
        ]
        np.testing.assert_allclose(np.reshape(path, (-1, 3))[:, 1:], points + 0.5, atol=1e-3)
    assert Path(found["folder"]) == movie.with_name("é 1-sptclass")
    assert Path(found["report"]).is_file()
    assert record(found["folder"])["source"] == str(movie)
    assert record(found["folder"])["chosen"]["engine"]["value"] == "builtin"
    assert not list(jython.temporary.iterdir())


def test_an_unsaved_movie_keeps_its_channel_and_units_and_is_left_as_it_was(jython, reference):
    found = jython(
        """
        sample = IJ.openImage(path).getStack()
        stack = ImageStack(sample.getWidth(), sample.getHeight())
        for n in range(sample.getSize()):
            stack.addSlice(sample.getProcessor(1))
            stack.addSlice(sample.getProcessor(n + 1))
        imp = ImagePlus("a/b: new", stack)
        imp.setDimensions(2, 1, sample.getSize())
        imp.setPositionWithoutUpdate(2, 1, 7)
        imp.changes, scale = True, imp.getCalibration()
        scale.pixelWidth = scale.pixelHeight = 100
        scale.frameInterval = 1000 / 30.0
        scale.setUnit("nm")
        scale.setTimeUnit("ms")
        result = classify(imp, exposure=1 / 30.0)
        answer = [result.folder, result.segments, imp.getTitle(), imp.changes, imp.getT()]
        """,
        path=SAMPLES / "movie.tif",
    )
    folder, segments, *image = found
    assert image == ["a/b: new", True, 7]
    assert Path(folder) == jython.home / "a_b_ new-sptclass"
    expected = pd.read_csv(reference / "segments.csv")
    assert [row["class"] for row in segments] == expected["class"].tolist()
    np.testing.assert_allclose([row["d_um2_s"] for row in segments], expected["d_um2_s"], rtol=1e-3)
    kept = tifffile.imread(record(folder)["source"])
    np.testing.assert_array_equal(kept, tifffile.imread(SAMPLES / "movie.tif"))


@pytest.mark.parametrize("opener", ["openImage", "openVirtual"])
def test_an_unchanged_movie_is_read_from_its_own_file(jython, hyperstack, tmp_path, opener):
    code = f"imp = IJ.{opener}(path); imp.setPosition(2, 3, 1); answer = as_input(imp)"
    found = jython(code, path=hyperstack[0], output=tmp_path / "out")
    assert found == [str(hyperstack[0]), {"channel": 2, "z_slice": 3}]


@pytest.mark.parametrize(
    ("opener", "change", "corner", "interval_s"),
    [
        ("openImage", "imp.getStack().getProcessor(30).set(0, 0, 5000)", 5000, 0.05),
        (
            "openImage",
            "IJ.saveAsTiff(IJ.createImage('x', '16-bit', 16, 12, 2, 3, 5), path)",
            None,
            0.05,
        ),
        ("openImage", "File(path).delete()", None, 0.05),
        ("openImage", "imp.getCalibration().frameInterval = 0.25", None, 0.25),
        ("openVirtual", "imp.getCalibration().frameInterval = 0.25", None, 0.25),
    ],
    ids=["pixel edited", "file replaced", "file deleted", "recalibrated", "virtual"],
)
def test_a_movie_that_differs_from_its_file_is_copied(
    jython, hyperstack, tmp_path, opener, change, corner, interval_s
):
    path, pixels = hyperstack
    code = f"imp = IJ.{opener}(path); imp.setPosition(2, 3, 1); {change}; answer = as_input(imp)"
    copy, options = jython(code, path=path, output=tmp_path / "out")
    expected = pixels[:, 2, 1]
    expected[-1, 0, 0] = corner or expected[-1, 0, 0]
    assert options == {"channel": 1, "z_slice": 1}
    with tifffile.TiffFile(copy) as tiff:
        np.testing.assert_array_equal(tiff.asarray(), expected)
        header = tiff.imagej_metadata
    assert (header["frames"], header["finterval"]) == (5, interval_s)
    assert "Exposure-ms" in header["Info"]
    assert ("timestamp" in header["Info"]) == (interval_s == 0.05)


@pytest.mark.parametrize("kind", ["8-bit", "16-bit", "32-bit", "RGB"])
def test_slices_are_time_and_no_calibration_is_made_up(jython, tmp_path, kind):
    code = "answer = as_input(IJ.createImage('x', kind + ' ramp', 16, 12, 9))"
    copy, options = jython(code, kind=kind, output=tmp_path)
    assert (options["channel"] is None) == (kind == "RGB")
    with list_fields(Path(copy), InputSettings(**options))[0].open() as movie:
        assert (movie.n_frames, movie.height, movie.width) == (9, 12, 16)
        assert np.all(np.diff(movie.read_frame(8)[0].astype(float)) > 0)
        assert movie.calibration.pixel_size_um is movie.calibration.frame_interval_s is None


def test_the_roi_managers_entries_are_the_cells_unless_a_new_selection_is_drawn(jython, movie):
    found = jython(
        """
        from ij.plugin.frame import RoiManager
        imp, manager = IJ.openImage(path), RoiManager()
        half = imp.getWidth() // 2
        for roi in (Roi(0, 0, half, 999), Roi(half, 0, half, 999), Line(0, 0, 9, 9)):
            manager.addRoi(roi)
            manager.rename(manager.getCount() - 1, u"c\\xe9ll")
        imp.setRoi(manager.getRoi(0))
        result = classify(imp)
        imp.setRoi(OvalRoi(5, 5, 50, 50))
        fresh = [roi.getTypeAsString() for roi in outlines.intended(imp)]
        manager.reset()
        manager.close()
        answer = [result.folder, result.cells, fresh, half, draw_tracks(result, imp).size()]
        """,
        path=movie,
    )
    folder, cells, fresh, half, n_lines = found
    assert [cell["name"] for cell in cells] == ["é 1/céll-1", "é 1/céll-2"]
    left, right = (pd.read_csv(Path(folder, cell["name"], "spots.csv"))["x_px"] for cell in cells)
    assert left.quantile(0.75) < half < right.quantile(0.25)
    assert n_lines == sum(cell["n_segments"] for cell in cells) > 0
    assert fresh == ["Oval"]


def test_the_overlay_changes_colour_where_a_track_changes_its_motion(jython, tmp_path):
    steps = np.random.default_rng(0).normal(0, 0.5, (200, 2))
    steps[120:, 0] += 2
    x_px, y_px = (50 + steps.cumsum(axis=0)).T
    track = pd.DataFrame({"track_id": 7, "frame": range(200), "x_px": x_px, "y_px": y_px})
    track.to_csv(tmp_path / "t.csv", index=False)
    code = """
        lines = draw_tracks(classify(path, along_track=True), IJ.createImage("", "8-bit", 9, 9, 1))
        answer = [[roi.getName(), len(roi.getShapeAsArray()) // 3] for roi in lines.toArray()]
    """
    (before, n_before), (after, n_after) = jython(code, path=tmp_path / "t.csv")
    assert before == f"sptclass BM: track 7, frames 0-{n_before - 1}"
    assert after == f"sptclass DIR: track 7, frames {n_before}-199"
    assert abs(n_before - 120) < 8 and n_before + n_after == 200


def test_the_menu_entry_shows_a_table_for_the_selection(jython, movie):
    code = """
        from ij import WindowManager
        imp = IJ.openImage(path)
        imp.setRoi(OvalRoi(20, 20, 150, 120))
        fields = dict(cells="selection", pixel_size=0.2, length=0, output=File(""))
        menu.perform(menu.classify_movie, dict(fields, imp=imp, show_report=False))
        table = WindowManager.getWindow("sptclass segments").getTextPanel().getResultsTable()
        answer = table.size(), imp.getOverlay().size(), table.getStringValue("cell", 0)
    """
    n_rows, n_lines, cell = jython(code, path=movie)
    saved = record(movie.with_name("é 1-sptclass"))
    assert n_rows == n_lines == saved["counts"]["n_segments"]
    assert (cell, saved["calibration"]["pixel_size_um"]) == ("é 1/cell", 0.2)


def test_a_default_folder_is_never_one_that_exists(jython, tmp_path):
    (tmp_path / "m-sptclass").mkdir()
    (tmp_path / "m-sptclass" / "m.tif").write_text("mine")
    code = """
        given = folders.Folder(File(parent, "m-sptclass"), "m", None)
        default = folders.Folder(None, "m", File(parent))
        answer = [default.path.name, given.new_file("", ".tif").name]
    """
    assert jython(code, parent=tmp_path) == ["m-sptclass-2", "m-2.tif"]


def test_a_failure_gives_our_message_and_leaves_nothing(jython, movie):
    movie.write_bytes(movie.read_bytes()[:100_000])
    kind, message = jython("answer = failure(lambda: classify(path))", path=movie)
    assert kind == "SptclassError"
    assert message.startswith(f"{movie}: ")
    assert list(movie.parent.iterdir()) == [movie]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("classify(IJ.createImage('x', '8-bit', 16, 16, 1), out)", "only one time point"),
        ("classify(IJ.createImage('x', '8-bit', 16, 16, 9), out, channel=2)", "no channel 2"),
        ("classify(IJ.createImage('x', '8-bit', 16, 16, 9), out, length=3)", "--length must be"),
        ("classify('no such movie.tif', out)", "no such file"),
        ("classify(IJ.createImage('x', '8-bit', 16, 16, 9), out + '/mine/x')", "cannot be made"),
    ],
)
def test_a_wrong_call_is_explained_and_spares_the_users_files(jython, tmp_path, call, words):
    (tmp_path / "mine").write_text("mine")
    assert words in jython(f"answer = failure(lambda: {call})", out=tmp_path)[1]
    assert list(tmp_path.iterdir()) == [tmp_path / "mine"]


def test_a_command_that_has_gone_is_explained(jython, movie):
    code = """
        from sptclass_fiji.location import COMMAND
        python, COMMAND[0] = COMMAND[0], path + ".gone"
        answer = failure(lambda: classify(path))
        COMMAND[0] = python
    """
    assert "sptclass fiji install" in jython(code, path=movie)[1]


def test_a_batch_with_a_bad_file_raises_with_the_other_results(jython, tmp_path):
    shutil.copy(next((SAMPLES / "study").rglob("*.csv")), tmp_path / "007.csv")
    (tmp_path / "bad.tif").write_bytes(b"II*\0 cut short")
    code = """
        try:
            classify(path)
        except SptclassError as error:
            answer = unicode(error), [(c["name"], c["status"]) for c in error.result.cells]
    """
    message, cells = jython(code, path=tmp_path)
    assert "bad.tif" in message
    assert cells == [["007", "ok"], ["bad", "failed"]]
    assert (tmp_path / "sptclass-results" / "index.html").is_file()


def test_progress_shows_in_the_status_bar_and_esc_cancels(jython, movie):
    code = """
        from java.awt.event import KeyEvent
        from sptclass_fiji import progress

        window = ImageJ(None, ImageJ.EMBEDDED)
        status = [c for c in window.getStatusBar().getComponents() if hasattr(c, "getText")][0]
        show, seen = progress.show, []

        def show_and_press_esc(text, share):
            show(text, share)
            seen.append(status.getText())
            if "Finding spots" in text:
                window.keyPressed(KeyEvent(window, KeyEvent.KEY_PRESSED, 0, 0, 27, chr(27)))

        progress.show = show_and_press_esc
        imp = IJ.openImage(path)
        imp.changes = True
        answer = failure(lambda: classify(imp))[0], seen
        progress.show = show
    """
    kind, seen = jython(code, path=movie)
    assert kind == "Cancelled"
    assert "sptclass: é 1: Finding spots (Esc cancels)" in seen
    assert list(movie.parent.iterdir()) == [movie]
    assert not [child for child in jython.descendants() if "sptclass" in child.cmdline()]


def test_every_script_is_python_2(jython):
    scripts = {p.name: p.read_text("ascii") for p in (ROOT / "fiji_scripts").rglob("*.py")}
    code = "answer = [compile(text, name, 'exec') and name for name, text in scripts.items()]"
    assert sorted(jython(code, scripts=scripts)) == sorted(scripts)
    assert all(f'"{key}"' in scripts["models.py"] for key in CLASS_FEATURES.values())
