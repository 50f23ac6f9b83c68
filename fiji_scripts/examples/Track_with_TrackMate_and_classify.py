#@ ImagePlus imp
#@ Double (label="Quality threshold", value=20) threshold

"""Track the open movie with TrackMate, classify its tracks, and print the confined ones."""

from fiji.plugin.trackmate import Logger, Settings, TrackMate
from fiji.plugin.trackmate.detection import LogDetectorFactory
from fiji.plugin.trackmate.tracking.jaqaman import SimpleSparseLAPTrackerFactory
from ij import IJ
from sptclass_fiji import classify, draw_tracks

pixel = imp.getCalibration().pixelWidth  # TrackMate's lengths are in the image's unit

settings = Settings(imp)
settings.detectorFactory = LogDetectorFactory()
settings.detectorSettings = settings.detectorFactory.getDefaultSettings()
settings.detectorSettings["RADIUS"] = 1.5 * pixel
settings.detectorSettings["THRESHOLD"] = threshold
settings.trackerFactory = SimpleSparseLAPTrackerFactory()
settings.trackerSettings = settings.trackerFactory.getDefaultSettings()
settings.trackerSettings["LINKING_MAX_DISTANCE"] = 4.0 * pixel
settings.trackerSettings["GAP_CLOSING_MAX_DISTANCE"] = 6.0 * pixel

trackmate = TrackMate(settings)
model = trackmate.getModel()
model.setLogger(Logger.VOID_LOGGER)
if not (trackmate.checkInput() and trackmate.process()):
    raise RuntimeError(trackmate.getErrorMessage())

# This also gives the model's spots, links and tracks the feature "Motion class".
result = classify(model, image=imp)
draw_tracks(result, imp)

for segment in result.segments:
    if segment["class"] == "OU" and segment["confident"]:
        IJ.log("Track %(track_id)d is confined in frames %(first_frame)d-%(last_frame)d" % segment)
IJ.log("The report is " + result.report)
