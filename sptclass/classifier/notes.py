"""What a reader of the classes must know: the values assumed, and causes for caution."""

from collections.abc import Iterator

import numpy as np

from sptclass.classifier.calls import TOO_NOISY, UNFAMILIAR, UNSTEADY, Calls
from sptclass.classifier.paper_model import nearest_length
from sptclass.data import PAPER_PIXEL_UM, Chosen, Tracks
from sptclass.motion.acquisition import Acquisition
from sptclass.settings import MotionSettings

_FEW_SEGMENTS = 10
_MANY = 0.3  # of the segments


def choices(
    tracks: Tracks, acquisition: Acquisition, settings: MotionSettings
) -> dict[str, Chosen]:
    blur = acquisition.blur
    chosen = {
        "model": Chosen(settings.model, "the settings"),
        "paper_forest_length": Chosen(nearest_length(settings.length), "nearest to --length"),
        "motion_blur": Chosen(blur, "exposure over frame interval")
        if blur is not None
        else Chosen("unknown", "any blur is allowed for; loc_error_um assumes full blur"),
    }
    if tracks.unit == "um":
        source = "the paper's pixel" if tracks.px_per_unit is None else "the pixel size"
        chosen["immobility_um"] = Chosen(acquisition.threshold, f"--immobility times {source}")
    return chosen


def warnings_about(
    tracks: Tracks, stride: int, calls: Calls, settings: MotionSettings
) -> tuple[str, ...]:
    if not len(calls["label"]):
        return ()
    return (*_about_scales(tracks, stride), *_about_calls(calls, settings))


def _about_scales(tracks: Tracks, stride: int) -> Iterator[str]:
    if tracks.unit == "unknown":
        yield (
            "The unit of the positions is unknown, so no immobility threshold was applied, and "
            "stuck spots were told by their pattern alone. Give --unit."
        )
    elif tracks.px_per_unit is None:
        yield (
            f"The pixel size is unknown, so a pixel was taken as the paper's {PAPER_PIXEL_UM} µm "
            "for the immobility threshold and for telling stuck spots. Give --pixel-size."
        )
    if stride > 1:
        yield (
            f"Every track has points only in one frame out of {stride}, so {stride} frames were "
            "taken as one step."
        )


def _about_calls(calls: Calls, settings: MotionSettings) -> Iterator[str]:
    n_segments = len(calls["label"])
    if settings.model == "paper":
        yield (
            "The paper's model learned from tracks with no noise and no blur. On a camera's tracks "
            "it calls most Brownian motion FBM or CTRW; the default model does not."
        )
    if n_frozen := np.count_nonzero(calls["frozen"]):
        yield (
            f"In {n_frozen:,} of {n_segments:,} segments all points lie at exactly one place. "
            "Unless positions are whole pixels, the movie repeats a frame or the tracker filled "
            "points in: check them before you count them as immobile."
        )
    if n_segments < _FEW_SEGMENTS:
        return
    if (share := np.mean(np.isin(calls["doubt"], (UNSTEADY, UNFAMILIAR)))) > _MANY:
        advice = "" if settings.along_track else " --along-track finds where tracks change."
        yield (
            f"{share:.0%} of the segments are not one steady motion of the five, so their classes "
            f"are only the nearest match.{advice}"
        )
    if (share := np.mean(calls["doubt"] == TOO_NOISY)) > _MANY:
        yield (
            f"In {share:.0%} of the segments the steps are smaller than the localisation error, so "
            "BM, FBM and CTRW cannot be told apart, and their shares may be far off. Use a longer "
            "frame interval, brighter spots or a greater --length."
        )
