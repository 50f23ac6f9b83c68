"""The menu entries, TrackMate's reader and its models, in a linked copy of a real Fiji."""

import json
import shutil
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sptclass.cli import execute
from sptclass.data import CLASSES
from tests.fiji.jython import fiji_jython

PRELUDE = """
    from ij import IJ, WindowManager
    from java.io import File
    from fiji.plugin.trackmate import Model
    from fiji.plugin.trackmate.io import TmXmlReader, TmXmlWriter
    from sptclass_fiji import SptclassError, classify

    CLASS, EDGE, TRACK = "SPTCLASS_CLASS", "SPTCLASS_EDGE_CLASS", "SPTCLASS_TRACK_CLASS"

    def run_entry(name, **fields):
        entries = {s.getMenuPath().getMenuString(): s for s in gateway.script().getScripts()}
        gateway.script().run(entries["Plugins > sptclass > " + name], True, fields).get()

    def describe(model):
        graph, features = model.getTrackModel(), model.getFeatureModel()
        names = ("FRAME", "POSITION_X", "POSITION_Y", CLASS)
        return {
            "spots": [[spot.getFeature(name) for name in names] + [graph.trackIDOf(spot), spot.ID()]
                      for spot in model.getSpots().iterable(False)],
            "links": [[graph.getEdgeSource(link).ID(), graph.getEdgeTarget(link).ID(),
                       features.getEdgeFeature(link, EDGE)] for link in graph.edgeSet()],
            "tracks": [[n, features.getTrackFeature(n, TRACK)] for n in graph.trackIDs(False)],
        }
"""


@pytest.fixture(scope="module")
def headless(installed_fiji, tmp_path_factory):
    with fiji_jython(installed_fiji, tmp_path_factory.mktemp("home"), has_screen=False) as jython:
        jython(PRELUDE)
        yield jython


@pytest.fixture(scope="module")
def on_screen(installed_fiji, tmp_path_factory):
    if not shutil.which("xvfb-run"):
        pytest.skip("needs xvfb")
    with fiji_jython(installed_fiji, tmp_path_factory.mktemp("home"), has_screen=True) as jython:
        jython(PRELUDE)
        yield jython


def classes(folder, name="segments.csv"):
    [path] = Path(folder).rglob(name)
    return pd.read_csv(path)[["track_id", "first_frame", "last_frame", "class"]]


def spot_table(described):
    columns = ["frame", "x", "y", "class", "track_id", "id"]
    return pd.DataFrame(described["spots"], columns=columns, dtype=float).set_index("id")


def class_numbers(spots, stretches):
    numbers = pd.Series(np.nan, spots.index)
    for track_id, first, last, name in stretches.itertuples(index=False):
        inside = (spots["track_id"] == track_id) & spots["frame"].between(first, last)
        numbers[inside] = CLASSES.index(name)
    return numbers


def assert_links_follow_spots(described):
    spots = spot_table(described)
    for *ends, number in described["links"]:
        earlier, later = spots.loc[ends].sort_values("frame")["class"]
        assert number == (None if np.isnan(earlier + later) else later)
    commonest = spots.groupby("track_id")["class"].agg(lambda numbers: numbers.mode().min())
    assert {n: c for n, c in described["tracks"] if c is not None} == commonest.dropna().to_dict()


def test_check_finds_all_well(installed_fiji, capsys):
    assert execute(["fiji", "check", "--fiji", str(installed_fiji)]) == 0
    lines = capsys.readouterr().err.splitlines()
    assert [line.split()[1] for line in lines] == ["ok"] * 7
    assert "both give the same" in lines[3]


def test_check_gives_up_on_a_step_that_takes_too_long(installed_fiji, monkeypatch, capsys):
    monkeypatch.setattr("sptclass.diagnosis.STEP_LIMIT_S", 0.001)
    assert execute(["fiji", "check", "--fiji", str(installed_fiji)]) == 1
    assert "did not track a tiny movie" in capsys.readouterr().err


@pytest.mark.parametrize("engine", ["builtin", "trackmate"])
def test_classify_current_movie(headless, movie, reference, engine):
    code = """
        imp = IJ.openImage(path)
        run_entry("Classify current movie", imp=imp, along_track=True, engine=engine)
        answer = [roi.getName().split()[1] for roi in imp.getOverlay().toArray()]
    """
    drawn, folder = headless(code, path=movie, engine=engine), movie.with_name("é 1-sptclass")
    pd.testing.assert_frame_equal(classes(folder), classes(reference))
    assert drawn == [f"{name}:" for name in classes(reference, "states.csv")["class"]]
    assert json.loads((folder / "é 1/run.json").read_bytes())["chosen"]["engine"]["value"] == engine


def test_classify_trackmate_file(headless, movie, reference):
    xml = shutil.copy(reference / "trackmate.xml", movie.with_suffix(".xml"))
    headless('run_entry("Classify TrackMate file", file=File(path))', path=xml)
    pd.testing.assert_frame_equal(classes(movie.with_name("é 1-sptclass")), classes(reference))


def test_batch_folder(headless, movie, reference):
    headless('run_entry("Batch folder", folder=File(path))', path=movie.parent)
    pd.testing.assert_frame_equal(classes(movie.with_name("sptclass-results")), classes(reference))


def test_a_failure_is_our_message_and_no_trace(headless, movie):
    movie.write_bytes(b"II*\0 cut short")
    headless('run_entry("Batch folder", folder=File(path))', path=movie.parent)
    assert "1.tif: " in headless.printed
    assert "Traceback" not in headless.printed and "\tat " not in headless.printed


def test_trackmates_reader_loads_our_xml(headless, reference):
    code = """
        from fiji.plugin.trackmate.features import FeatureUtils
        reader = TmXmlReader(File(path))
        model, imp, display = reader.getModel(), reader.readImage(), reader.getDisplaySettings()
        reader.readSettings(imp)
        colour = FeatureUtils.createTrackColorGenerator(model, display).color
        number = model.getFeatureModel().getEdgeFeature
        links = model.getTrackModel().edgeSet()
        pairs = list({(number(link, EDGE), colour(link).getRGB()) for link in links})
        answer = describe(model), reader.getErrorMessage(), imp.getCalibration().pixelWidth, pairs
    """
    described, error, pixel, colours = headless(code, path=reference / "trackmate.xml")
    assert not error
    theirs = spot_table(described).sort_values(["frame", "x"])
    ours = pd.read_csv(reference / "spots.csv").sort_values(["frame", "x_px"])
    np.testing.assert_allclose(theirs[["x", "y"]] / pixel, ours[["x_px", "y_px"]], atol=1e-4)
    np.testing.assert_array_equal(theirs[["frame", "track_id"]], ours[["frame", "track_id"]])
    states = classes(reference, "states.csv")
    np.testing.assert_array_equal(theirs["class"], class_numbers(ours, states))
    tracks = [track.index for _, track in theirs.groupby("track_id")]
    assert {frozenset(link[:2]) for link in described["links"]} == {
        frozenset(pair) for ids in tracks for pair in pairwise(ids)
    }
    assert_links_follow_spots(described)
    assert len({rgb for _, rgb in colours}) == len(colours) > 5


def test_a_model_gets_its_classes_also_where_tracks_branch(headless, reference, tmp_path):
    """Two tracks are joined by links from one spot, so TrackMate sees one track that splits."""
    starting = classes(reference).query("first_frame == 0").drop_duplicates("class")
    code = """
        model = TmXmlReader(File(path)).getModel()
        graph, frame = model.getTrackModel(), lambda spot: spot.getFeature("FRAME")
        (root, _), (twin, branch) = [sorted(graph.trackSpots(n), key=frame)[:2] for n in joined]
        model.beginUpdate()
        model.removeSpot(twin)
        model.addEdge(root, branch, 1)
        model.endUpdate()
        for spot in model.getSpots().iterable(False):
            spot.putFeature(CLASS, 5.0)
        result = classify(model, output, pixel_size=0.1)
        answer = describe(model), result.warnings, root.ID()
    """
    joined = starting["track_id"].tolist()[:2]
    described, warnings, root = headless(
        code, path=reference / "trackmate.xml", joined=joined, output=tmp_path
    )
    assert any("split or merge" in warning for warning in warnings)
    theirs = spot_table(described).sort_values(["frame", "x"])
    ours = pd.read_csv(next(tmp_path.rglob("spots.csv"))).sort_values(["frame", "x_um"])
    np.testing.assert_allclose(theirs[["x", "y"]], ours[["x_um", "y_um"]], atol=1e-6)
    np.testing.assert_array_equal(theirs["class"], class_numbers(ours, classes(tmp_path)))
    branched = theirs[theirs["track_id"] == theirs.loc[root, "track_id"]]
    assert set(branched.query("frame == 50")["class"]) == set(
        map(CLASSES.index, starting["class"][:2])
    )
    assert np.isnan(theirs.loc[root, "class"])
    assert_links_follow_spots(described)


def test_a_model_whose_units_were_never_set_needs_its_image(headless, reference, movie, tmp_path):
    code = """
        model = TmXmlReader(File(path)).getModel()
        model.setPhysicalUnits(Model().getSpaceUnits(), Model().getTimeUnits())
        try:
            classify(model, output)
        except SptclassError as error:
            result = classify(model, output, image=IJ.openImage(movie), exposure=1 / 30.0)
            answer = unicode(error), [row["d_um2_s"] for row in result.segments]
    """
    message, d_um2_s = headless(
        code, path=reference / "trackmate.xml", movie=movie, output=tmp_path
    )
    assert "image=" in message
    np.testing.assert_allclose(
        d_um2_s, pd.read_csv(reference / "segments.csv")["d_um2_s"], rtol=1e-3
    )


def test_the_example_runs(headless, installed_fiji, movie):
    [example] = (installed_fiji / "script_templates" / "sptclass").iterdir()
    code = """
        imp = IJ.openImage(path)
        gateway.script().run(File(example), True, {"imp": imp, "threshold": 20.0}).get()
        answer = imp.getOverlay() and imp.getOverlay().size()
    """
    n_lines = headless(code, path=movie, example=example)
    assert "is confined in frames" in headless.printed
    assert n_lines == len(classes(movie.with_name("é 1-sptclass"))) > 20


def test_a_macro_needs_no_dialog(on_screen, movie, reference):
    fields = (
        "cells=automatic pixel_size=0 frame_interval=0 spot_size=0 threshold=0 engine=builtin "
        "length=0 along_track=false settings= output= show_report=false"
    )
    code = """
        imp = IJ.openImage(path)
        imp.show()
        IJ.runMacro('run("Classify current movie", "%s");' % fields)
        table = WindowManager.getWindow("sptclass segments").getTextPanel().getResultsTable()
        shown = [table.getStringValue("class", n) for n in range(table.size())]
        answer = shown, imp.getOverlay().size()
    """
    shown, n_drawn = on_screen(code, path=movie, fields=fields)
    assert shown == classes(reference)["class"].tolist()
    assert n_drawn == len(shown) + len(CLASSES)


def test_a_trackmate_file_is_shown_over_its_movie(on_screen, movie, reference, tmp_path):
    code = """
        from fiji.plugin.trackmate import Settings
        writer = TmXmlWriter(File(saved))
        writer.appendModel(TmXmlReader(File(path)).getModel())
        writer.appendSettings(Settings(IJ.openImage(movie)))
        writer.writeToFile()
        run_entry("Classify TrackMate file", file=File(saved), pixel_size=0.0, frame_interval=0.0,
            length=0, along_track=True, settings=File(""), output=File(output), show_report=False)
        reader = TmXmlReader(File(output, "tuned/trackmate.xml"))
        answer = IJ.getImage().getOverlay().size(), reader.readImage().getTitle()
    """
    names = {"saved": tmp_path / "tuned.xml", "output": tmp_path / "out", "movie": movie}
    n_drawn, title = on_screen(code, path=reference / "trackmate.xml", **names)
    assert n_drawn == len(classes(tmp_path / "out", "states.csv")) + len(CLASSES)
    assert title == movie.name


def test_a_failure_stops_the_macro_with_our_message_and_no_trace(on_screen, tmp_path):
    code = """
        import threading, time
        from java.awt import Dialog, Window
        macro = 'run("Classify TrackMate file", "%s"); print("went on");' % fields
        thread, titles = threading.Thread(target=IJ.runMacro, args=[macro]), []
        thread.start()
        while thread.is_alive():
            time.sleep(0.5)
            for window in Window.getWindows():
                if isinstance(window, Dialog) and window.isModal() and window.isShowing():
                    titles.append(window.getTitle())
                    window.dispose()
        answer = titles, IJ.getLog() or ""
    """
    fields = (
        f"file=[{tmp_path / 'gone.xml'}] pixel_size=0 frame_interval=0 length=0 "
        "along_track=false settings= output= show_report=false"
    )
    dialogs, log = on_screen(code, fields=fields)
    assert dialogs == ["sptclass"]
    assert "went on" not in log
    assert "\tat " not in on_screen.printed


def test_trackmates_display_options_keep_colouring_by_link(on_screen, reference):
    code = """
        from fiji.plugin.trackmate.gui.components import FeatureDisplaySelector
        reader = TmXmlReader(File(path))
        model, display = reader.getModel(), reader.getDisplaySettings()
        selector = FeatureDisplaySelector(model, reader.readSettings(reader.readImage()), display)
        selector.createSelectorForSpots()
        selector.createSelectorForTracks()
        answer = display.getSpotColorByType().name(), display.getTrackColorByType().name()
    """
    assert on_screen(code, path=reference / "trackmate.xml") == ["SPOTS", "EDGES"]
