"""Benchmarks of the model in use. Tracks go through the same steps as in `sptclass run`."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from sptclass.classifier.pipeline import classify_tracks
from sptclass.data import (
    CLASSES,
    IMMOBILE,
    PAPER_PIXEL_UM,
    Bools,
    Calibration,
    Floats,
    Ints,
    Tracks,
)
from sptclass.motion.estimates import BM, STUCK
from sptclass.results import Classification
from sptclass.settings import MotionSettings
from sptclass.simulate.camera import KnownTracks, balanced_labels, camera_benchmark
from sptclass.simulate.processes import PAPER_INTERVAL_S
from sptclass.simulate.tracks import track_table
from sptclass.validation.published import USUAL_LENGTH
from sptclass.validation.samples import clean_sets, streams
from sptclass.validation.scores import (
    N_BINS,
    Key,
    Readings,
    Trial,
    calibration_errors,
    class_readings,
    probability_bins,
)
from sptclass.validation.settings import ValidationSettings


class Exposure(NamedTuple):
    name: str
    blur: float  # the truth
    stated_s: float | None


# With no exposure stated the estimates assume a whole frame, so the last has them wrong.
EXPOSURES = {
    "exposure_known": Exposure("exposure known", 1.0, PAPER_INTERVAL_S),
    "exposure_unknown": Exposure("exposure unknown", 1.0, None),
    "strobe_unknown": Exposure("exposure unknown, no blur", 0.0, None),
}
CAMERA_LENGTHS = (100, 50, 30)
DIFFUSIONS_UM2_S = (0.02, 0.05, 0.1, 0.2, 0.5, 1.0)
_QUARTILES = {"lower_quartile_ratio": 0.25, "median_ratio": 0.5, "upper_quartile_ratio": 0.75}


def classified(
    table: pd.DataFrame, exposure_s: float | None, motion: MotionSettings
) -> Classification:
    """Of a `track_table`, as recorded by the paper's camera."""
    spots = table[["track_id", "frame"]].assign(x=table["x_um"], y=table["y_um"], quality=np.nan)
    calibration = Calibration(PAPER_PIXEL_UM, PAPER_INTERVAL_S, exposure_s)
    return classify_tracks(Tracks(spots, "um", calibration), motion)


def labels_of(names: "pd.Series[str]") -> Ints:
    return pd.Index(CLASSES).get_indexer(pd.Index(names))


def probabilities_of(segments: pd.DataFrame) -> Floats:
    return segments[[f"p_{name}" for name in CLASSES]].to_numpy()


def _segments(tracks: KnownTracks, exposure_s: float | None, model: str) -> pd.DataFrame:
    """One a track."""
    motion = MotionSettings(length=tracks.positions_um.shape[1], model=model)
    return classified(track_table(tracks), exposure_s, motion).segments


def clean_tracks(settings: ValidationSettings) -> Readings:
    """The tracks of Table 5, with --exposure 0."""
    for tracks in clean_sets(settings, USUAL_LENGTH):
        called = labels_of(_segments(tracks, 0.0, settings.model)["class"])
        yield from class_readings(Trial("clean", "model", USUAL_LENGTH), tracks.labels, called)


def camera_tracks(settings: ValidationSettings, length: int, method: str) -> Readings:
    """The camera benchmark, with a class's worth of stuck spots that are scored apart."""
    trial, stated, right = Trial("camera", method, length), [], []
    truth, (_, blur, stated_s) = balanced_labels(settings.n_tracks), EXPOSURES[method]
    labels = np.r_[truth, [STUCK] * settings.n_per_class]
    for rng in streams(settings, f"camera {length}"):
        tracks = camera_benchmark(rng, labels, length, blur=blur)
        segments = _segments(tracks, stated_s, settings.model)
        moving, stuck = segments.iloc[: len(truth)], segments.iloc[len(truth) :]
        yield from _call_readings(trial, truth, moving)
        yield Key(trial, "recall", IMMOBILE), labels_of(stuck["class"]) == STUCK
        if method == "exposure_known":  # the paper's forest has no use for the exposure
            papers = labels_of(moving["class_paper"])
            yield from class_readings(Trial("camera", "paper", length), truth, papers)
        stated.append(probabilities_of(moving).max(axis=1))
        right.append(labels_of(moving["class"]) == truth)
    for error in calibration_errors(np.array(stated), np.array(right)):
        yield Key(trial, "calibration_error"), float(error)
    for repeat in zip(stated, right, strict=True):
        yield from _reliability(f"reliability_{length}", method, *repeat)


def _call_readings(trial: Trial, truth: Ints, segments: pd.DataFrame) -> Readings:
    called, confident = labels_of(segments["class"]), segments["confident"].to_numpy()
    yield from class_readings(trial, truth, called)
    yield Key(trial, "called_immobile"), called == STUCK
    yield Key(trial, "confident"), confident
    yield Key(trial, "accuracy_if_confident"), (called == truth)[confident]


def _reliability(experiment: str, method: str, stated: Floats, right: Bools) -> Readings:
    """The setting is the lower edge of a bin of the stated probability."""
    for place in range(N_BINS):
        trial, inside = Trial(experiment, method, place / N_BINS), probability_bins(stated) == place
        yield Key(trial, "share"), inside
        yield Key(trial, "probability"), stated[inside]
        yield Key(trial, "accuracy"), right[inside]


def diffusion_recovery(settings: ValidationSettings, method: str) -> Readings:
    """The quartiles of estimated over true D, of Brownian tracks whatever they are called."""
    labels, (_, blur, stated_s) = np.full(settings.n_per_class, BM), EXPOSURES[method]
    for d in DIFFUSIONS_UM2_S:
        for rng in streams(settings, f"diffusion {d}"):
            tracks = camera_benchmark(rng, labels, USUAL_LENGTH, d_um2_s=(d, d), blur=blur)
            ratios = _segments(tracks, stated_s, settings.model)["d_um2_s"] / d
            for measure, share in _QUARTILES.items():
                yield Key(Trial("diffusion", method, d), measure), float(ratios.quantile(share))
