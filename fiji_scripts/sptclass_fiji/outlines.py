"""The cells of an open image: its selection, or the entries of the ROI Manager."""

from contextlib import closing

from ij.io import RoiEncoder
from ij.plugin.frame import RoiManager
from java.io import FileOutputStream
from java.util.zip import ZipEntry, ZipOutputStream

from sptclass_fiji.folders import safe_name


def selected(imp):
    """The selection, if it encloses an area."""
    roi = imp.getRoi()
    return [roi] if roi is not None and roi.isArea() else []


def in_manager():
    manager = RoiManager.getInstance()
    return [roi for roi in manager.getRoisAsArray() if roi.isArea()] if manager else []


def intended(imp):
    """Clicking on an entry of the ROI Manager selects it, so only a fresh selection outranks them."""
    entries = in_manager()
    fresh = [roi for roi in selected(imp) if not any(roi.equals(entry) for entry in entries)]
    return fresh or entries


def save(rois, path):
    """Each in a folder of its own, since a zip file cannot hold a name twice."""
    with closing(ZipOutputStream(FileOutputStream(path))) as archive:
        for index, roi in enumerate(rois):
            archive.putNextEntry(
                ZipEntry("%d/%s.roi" % (index, safe_name(roi.getName() or "cell")))
            )
            archive.write(RoiEncoder.saveAsByteArray(roi))
