"""A TrackMate model out to a file, and the classes back into it as a feature."""

from fiji.plugin.trackmate import Dimension, Settings
from fiji.plugin.trackmate.io import TmXmlWriter

from sptclass_fiji.errors import SptclassError

# The keys of the features, as in trackmate.xml.
SPOT_KEY, EDGE_KEY, TRACK_KEY = "SPTCLASS_CLASS", "SPTCLASS_EDGE_CLASS", "SPTCLASS_TRACK_CLASS"
_UNITS_NEVER_SET = "pixels"  # ImageJ's own word for no calibration is "pixel"


def save(model, image, path):
    """With the image, if it is known, since only that has the pixel size."""
    units = model.getSpaceUnits(), model.getTimeUnits()
    writer = TmXmlWriter(path)
    try:
        model.setPhysicalUnits(*_true_units(units, image))
        writer.appendModel(model)
    finally:
        model.setPhysicalUnits(*units)
    if image is not None:
        writer.appendSettings(Settings(image))
    writer.writeToFile()


def _true_units(units, image):
    """A model that a script made claims to be in pixels, though its spots are calibrated."""
    if units[0] != _UNITS_NEVER_SET:
        return units
    if image is None:
        raise SptclassError(
            "The model's units were never set. Give the movie that it was tracked on as image=, "
            "or call model.setPhysicalUnits('micron', 'sec') or ('pixel', 'frame')."
        )
    return image.getCalibration().getUnit(), image.getCalibration().getTimeUnit()


def set_classes(model, result):
    """On spots, links and tracks. What is not classified has no value, not even an earlier one."""
    classes = result.classes
    number_by_id = {
        int(spot_id): float(classes.index(stretch["class"]))
        for stretch, spots in result.stretches("spot_id")
        for spot_id in spots
    }
    _declare(model.getFeatureModel(), classes)
    _label_spots(model, number_by_id)
    _label_links(model)
    _label_tracks(model)
    model.notifyFeaturesComputed()


def _declare(features, classes):
    name = "Motion class (%s)" % ", ".join("%d %s" % pair for pair in enumerate(classes))
    for declare, key in (
        (features.declareSpotFeatures, SPOT_KEY),
        (features.declareEdgeFeatures, EDGE_KEY),
        (features.declareTrackFeatures, TRACK_KEY),
    ):
        declare([key], {key: name}, {key: "Class"}, {key: Dimension.NONE}, {key: True})


def _label_spots(model, number_by_id):
    for spot in model.getSpots().iterable(False):
        if spot.ID() in number_by_id:
            spot.putFeature(SPOT_KEY, number_by_id[spot.ID()])
        else:
            spot.getFeatures().remove(SPOT_KEY)


def _label_links(model):
    """A link between two classified spots has the later one's class."""
    graph, features = model.getTrackModel(), model.getFeatureModel()
    for link in graph.edgeSet():
        ends = graph.getEdgeSource(link), graph.getEdgeTarget(link)
        earlier, later = sorted(ends, key=lambda spot: spot.getFeature("FRAME"))
        if earlier.getFeature(SPOT_KEY) is None or later.getFeature(SPOT_KEY) is None:
            features.removeEdgeFeature(link, EDGE_KEY)
        else:
            features.putEdgeFeature(link, EDGE_KEY, later.getFeature(SPOT_KEY))


def _label_tracks(model):
    """A track has the commonest class of its spots."""
    graph, features = model.getTrackModel(), model.getFeatureModel()
    for track_id in graph.trackIDs(False):
        numbers = [spot.getFeature(SPOT_KEY) for spot in graph.trackSpots(track_id)]
        known = sorted(set(numbers) - {None})
        if known:
            features.putTrackFeature(track_id, TRACK_KEY, max(known, key=numbers.count))
        else:
            features.removeTrackFeature(track_id, TRACK_KEY)
