"""From one cell's tracks to their classes."""

from dataclasses import replace

import numpy as np

from sptclass.classifier.calls import TOO_NOISY, Calls, Classifier
from sptclass.classifier.confusion import cell_conditions
from sptclass.classifier.model import load_model, model_identity
from sptclass.classifier.notes import choices, warnings_about
from sptclass.classifier.paper_model import paper_confusion, paper_forest
from sptclass.classifier.states import classify_states
from sptclass.classifier.table import call_pieces, tabulate_calls
from sptclass.data import CLASSES, Chosen, Floats, Tracks
from sptclass.motion.acquisition import Acquisition
from sptclass.motion.estimates import STUCK
from sptclass.motion.immobility import hold_still
from sptclass.motion.paper_features import angle_density, ripley_curve, turning_angles
from sptclass.motion.paths import Paths
from sptclass.motion.segments import Linked, Pieces, cut_segments
from sptclass.results import Classification, FilterCount, TypicalSegment
from sptclass.settings import MotionSettings

_MOST_SAMPLED = 1000  # segments, to find a cell's conditions


def classify_tracks(tracks: Tracks, settings: MotionSettings) -> Classification:
    """Cut tracks into segments and classify each. Any drift must have been removed."""
    linked = Linked.of(tracks)
    acquisition = Acquisition.of(tracks, settings.immobility_px, linked.stride)
    model = None if settings.model == "paper" else load_model(settings.model)
    classifier = Classifier(model, paper_forest(settings.length), acquisition)
    unbroken = linked.unbroken()
    long_enough = unbroken[unbroken.n_points >= settings.fewest_points]
    segments = cut_segments(long_enough, settings.length, settings.fewest_points)
    calls = call_pieces(classifier, linked, segments)
    identity = Chosen(model_identity(settings.model), "the model file")
    return Classification(
        segments=tabulate_calls(calls, linked, segments, acquisition),
        states=classify_states(classifier, linked, long_enough) if settings.along_track else None,
        filters=_filters(linked, segments, calls, settings),
        confusion=_confusion(classifier, linked, segments, calls),
        typical=_typical(linked, segments, calls, acquisition),
        chosen={"model_checksum": identity, **choices(tracks, acquisition, settings)},
        warnings=warnings_about(tracks, linked.stride, calls, settings),
    )


def _filters(
    linked: Linked, segments: Pieces, calls: Calls, settings: MotionSettings
) -> tuple[FilterCount, ...]:
    n_linked = int(np.count_nonzero(np.diff(linked.track_id))) + bool(len(linked.frame))
    n_kept, n_points = len(np.unique(linked.track_id[segments.start])), int(segments.n_points.sum())
    return (
        FilterCount("In tracks", n_linked, len(linked.frame)),
        FilterCount(f"In segments of at least {settings.fewest_points} points", n_kept, n_points),
        FilterCount(
            "Not held still by the immobility threshold",
            n_kept,
            n_points - int(calls["n_held"].sum()),
        ),
    )


def _confusion(classifier: Classifier, linked: Linked, segments: Pieces, calls: Calls) -> Floats:
    if not len(segments):
        return np.eye(len(CLASSES))
    sample = np.unique(np.linspace(0, len(segments) - 1, _MOST_SAMPLED).astype(int))
    if classifier.model is not None:
        table, calls = classifier.model.confusion, {name: calls[name][sample] for name in calls}
    else:
        # Estimates under the paper's classes would be as wrong as those are on a camera's tracks.
        judge = replace(classifier, model=load_model("default"))
        table, calls = paper_confusion(), call_pieces(judge, linked, segments[sample])
    # FBM and CTRW read some of the error as motion. Where they may well be slow BM, go half way.
    halfway = np.sqrt(calls["step"] * calls["free_step"])
    calls["step"] = np.where(calls["doubt"] == TOO_NOISY, halfway, calls["step"])
    matrix = table.expected(cell_conditions(calls["label"], calls, classifier.acquisition))
    if classifier.model is None:  # the paper has no stuck spots, and never calls one
        matrix[:, STUCK] = 0
        matrix[STUCK] = np.eye(len(CLASSES))[STUCK]
    return matrix / matrix.sum(axis=1, keepdims=True)


def _typical(
    linked: Linked, segments: Pieces, calls: Calls, acquisition: Acquisition
) -> dict[str, TypicalSegment]:
    """For each class, the segment nearest its median features, a confident one if there is any."""
    rows = {}
    for label in np.unique(calls["label"]):
        members = np.flatnonzero(calls["label"] == label)
        features = calls["paper"][members]
        distance = np.abs(features - np.median(features, axis=0)) / (features.std(axis=0) + 1e-9)
        best = np.lexsort((distance.sum(axis=1).round(6), calls["doubt"][members] > 0))[0]
        rows[CLASSES[label]] = int(members[best])
    if not rows:
        return {}
    chosen = segments[np.array(list(rows.values()))]
    positions = linked.positions(chosen, int(linked.span(chosen).max()))
    paths = Paths.of(hold_still(positions, acquisition.threshold)[0])
    densities, ripley = angle_density(*turning_angles(paths)), ripley_curve(paths)
    return {
        name: TypicalSegment(row, densities[i], ripley[i, : paths.n_points[i]])
        for i, (name, row) in enumerate(rows.items())
    }
