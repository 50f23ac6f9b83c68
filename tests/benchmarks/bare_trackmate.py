"""The peer: a plain TrackMate script through PyImageJ, from a TIFF to TrackMate's XML.

Arguments: FIJI MOVIE XML THRESHOLD LINK_PX GAP_PX. The stages' times go to XML.json.
"""

import json
import os
import sys
import time
from pathlib import Path

import imagej
import scyjava

from sptclass.fiji.jvm import start_offline


def configured(image, threshold, link_px, gap_px):
    def new(name, *arguments):
        return scyjava.jimport(f"fiji.plugin.trackmate.{name}")(*arguments)

    double, integer = scyjava.jimport("java.lang.Double"), scyjava.jimport("java.lang.Integer")
    settings = new("Settings", image)
    settings.detectorFactory = new("detection.LogDetectorFactory")
    settings.detectorSettings = settings.detectorFactory.getDefaultSettings()
    settings.detectorSettings.putAll({"RADIUS": double(1.5), "THRESHOLD": double(threshold)})
    settings.trackerFactory = new("tracking.jaqaman.SimpleSparseLAPTrackerFactory")
    settings.trackerSettings = settings.trackerFactory.getDefaultSettings()
    settings.trackerSettings["LINKING_MAX_DISTANCE"] = double(link_px)
    settings.trackerSettings["GAP_CLOSING_MAX_DISTANCE"] = double(gap_px)
    settings.trackerSettings["MAX_FRAME_GAP"] = integer(3)
    trackmate = new("TrackMate", settings)
    trackmate.getModel().setLogger(scyjava.jimport("fiji.plugin.trackmate.Logger").VOID_LOGGER)
    return trackmate


def timed(*steps):
    start = time.perf_counter()
    if not all(step() for step in steps):
        sys.exit("TrackMate failed.")
    return time.perf_counter() - start


def main(fiji, movie, xml, *values):
    start_offline(Path(fiji))
    imagej.init(fiji, mode="headless")
    image = scyjava.jimport("ij.IJ").openImage(movie)
    image.setCalibration(None)
    trackmate = configured(image, *map(float, values))
    detection_s = timed(trackmate.checkInput, trackmate.execDetection)
    trackmate.getModel().getSpots().setVisible(True)
    linking_s = timed(trackmate.execTracking)
    file = scyjava.jimport("java.io.File")(xml)
    writer = scyjava.jimport("fiji.plugin.trackmate.io.TmXmlWriter")(file)
    writer.appendModel(trackmate.getModel())
    writer.writeToFile()
    stages = {"detection_s": detection_s, "linking_s": linking_s}
    Path(f"{xml}.json").write_text(json.dumps(stages), "utf-8")
    os._exit(0)  # TrackMate leaves threads running


if __name__ == "__main__":
    main(*sys.argv[1:])
