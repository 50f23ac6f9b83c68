"""What the entries under Plugins > sptclass do, once their dialogs are filled in."""

from ij import IJ
from ij.macro import Interpreter
from java.awt import GraphicsEnvironment
from java.lang import OutOfMemoryError

from sptclass_fiji import outlines
from sptclass_fiji.calls import classify
from sptclass_fiji.display import draw_tracks, open_report, results_table
from sptclass_fiji.errors import Cancelled, SptclassError

MOST_ERRORS = 5
# The fields of the dialogs that are options of `classify`.
_OPTIONS = (
    "pixel_size",
    "frame_interval",
    "spot_size",
    "threshold",
    "length",
    "along_track",
    "engine",
    "settings",
    "output",
)


def perform(entry, fields):
    """Run an entry with its dialog's fields, by name. A failure is a message, never a trace."""
    try:
        entry(fields)
    except Cancelled:
        IJ.showStatus("sptclass: cancelled")
    except SptclassError as error:
        if error.result is not None:
            _present(error.result, fields, {"cells": error.result.cells})
        _fail(unicode(error))
    except OutOfMemoryError:
        _fail("Fiji is out of memory. Close some images, or use Batch Folder.")


def classify_movie(fields):
    imp = fields["imp"]
    cells = _chosen_cells(imp, fields["cells"])
    outlined = "%d outlined cell(s)" % len(cells) if cells else "the whole field as one cell"
    IJ.log("sptclass: %s, channel %d, %s" % (imp.getTitle(), imp.getC(), outlined))
    result = classify(imp, cells=cells, **_options(fields))
    draw_tracks(result, imp, legend=imp.getWindow() is not None)
    _present(result, fields, {"segments": result.segments, "states": result.states})


def classify_trackmate_file(fields):
    result = classify(fields["file"], **_options(fields))
    imp = None if GraphicsEnvironment.isHeadless() else _tracked_movie(result)
    if imp is not None:
        imp.show()
        draw_tracks(result, imp, legend=True)
    _present(result, fields, {"segments": result.segments, "states": result.states})


def classify_folder(fields):
    result = classify(fields["folder"], **_options(fields))
    _present(result, fields, {"cells": result.cells})


def _options(fields):
    """A field that is 0, empty or not ticked leaves the choice to the command."""
    values = ((name, fields.get(name)) for name in _OPTIONS)
    return {name: value for name, value in values if value and unicode(value).strip()}


def _chosen_cells(imp, choice):
    if choice == "whole movie":
        return []
    if choice == "automatic":
        return outlines.intended(imp)
    cells = outlines.selected(imp) if choice == "selection" else outlines.in_manager()
    if not cells:
        raise SptclassError("The %s holds no area. Outline each cell with an area tool." % choice)
    return cells


def _tracked_movie(result):
    """The movie that a TrackMate file names, if it is there and the tracks fit its pixels."""
    movie = result.record()["chosen"].get("movie")
    return None if movie is None else IJ.openImage(movie["value"])


def _present(result, fields, tables):
    for warning in result.warnings:
        IJ.log("sptclass: Warning: " + warning)
    IJ.log("sptclass: The report is " + result.report)
    if GraphicsEnvironment.isHeadless():
        return
    for name, table in sorted(tables.items()):
        if table is not None:
            results_table(table).show("sptclass " + name)
    if fields["show_report"] and not open_report(result):
        IJ.log("sptclass: No browser was found to open it.")


def _fail(message):
    """ImageJ's dialog does not wrap its text."""
    import textwrap

    lines = message.splitlines()
    if len(lines) > MOST_ERRORS:
        lines[MOST_ERRORS:] = ["%d more are in the table of cells." % (len(lines) - MOST_ERRORS)]
    if not GraphicsEnvironment.isHeadless():
        wrapper = textwrap.TextWrapper(90, break_long_words=False, break_on_hyphens=False)
        lines = [wrapper.fill(line) for line in lines]
    # Under a macro, IJ.error would show a Java trace in place of the message.
    macro = Interpreter.getInstance()
    if macro is not None:
        macro.abortMacro()
    IJ.showMessage("sptclass", "\n".join(lines))
