"""Results as ImageJ shows them: an overlay, a table, and the report in the browser."""

from ij.gui import Overlay, ShapeRoi, TextRoi
from ij.measure import ResultsTable
from java.awt import Color, Desktop, Font
from java.awt.geom import GeneralPath
from java.io import File, IOException
from java.lang import ProcessBuilder

from sptclass_fiji.errors import SptclassError

PREFIX = "sptclass "
PIXEL_CENTRE = 0.5  # ImageJ's whole numbers are the corners of pixels


def draw_tracks(result, imp, legend=False):
    """Put a line for each classified stretch into the image's overlay, in place of earlier ones."""
    colours = {name: Color.decode(code) for name, code in result.colours.items()}
    overlay = imp.getOverlay() or Overlay()
    for index in reversed(range(overlay.size())):
        if (overlay.get(index).getName() or "").startswith(PREFIX):
            overlay.remove(index)
    for stretch, points in result.stretches("x_px", "y_px"):
        name = "%(class)s: track %(track_id)d, frames %(first_frame)d-%(last_frame)d" % stretch
        _add(overlay, _line(points), name, colours[stretch["class"]])
    for name, label in _labels(result, imp) if legend else []:
        _add(overlay, label, "legend: " + name, colours[name])
    imp.setOverlay(overlay)
    imp.setHideOverlay(False)
    return overlay


def _add(overlay, roi, name, colour):
    roi.setName(PREFIX + name)
    roi.setStrokeColor(colour)
    overlay.add(roi)


def _line(points):
    """A shape, since versions of ImageJ differ by half a pixel in where they draw a polyline."""
    if not points[0][0]:
        raise SptclassError(
            "Tracks can be drawn only if their pixel size is known. Give pixel_size."
        )
    path = GeneralPath()
    extend = path.moveTo
    for x, y in points:
        extend(float(x) + PIXEL_CENTRE, float(y) + PIXEL_CENTRE)
        extend = path.lineTo
    return ShapeRoi(path)


def _labels(result, imp):
    size_px = max(4, min(imp.getWidth(), imp.getHeight()) // 40)
    font = Font("SansSerif", Font.BOLD, size_px)
    for row, name in enumerate(result.classes):
        label = TextRoi(0, row * (size_px + size_px // 3), name, font)
        label.setFillColor(Color(0, 0, 0, 110))
        yield name, label


def results_table(table):
    """One of a result's tables as ImageJ's ResultsTable."""
    shown = ResultsTable()
    for row in table:
        shown.incrementCounter()
        for title in table.columns:
            shown.addValue(title, _cell(row[title]))
    shown.showRowNumbers(False)
    return shown


def _cell(value):
    if isinstance(value, basestring):
        return value
    return float("nan") if value is None else float(value)


def open_report(result):
    """Gives whether a program to show it was found."""
    try:
        if Desktop.isDesktopSupported() and Desktop.getDesktop().isSupported(Desktop.Action.OPEN):
            Desktop.getDesktop().open(File(result.report))
        else:
            ProcessBuilder(["xdg-open", result.report]).inheritIO().start()
    except IOException:
        return False
    return True
