"""Tracks that change their motion once: --along-track, beside simpler ways to label each frame."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from sptclass.data import CLASSES, Floats, Ints
from sptclass.settings import SHORTEST_SEGMENT, MotionSettings
from sptclass.simulate.camera import KnownTracks, balanced_labels, camera_benchmark
from sptclass.simulate.processes import PAPER_INTERVAL_S
from sptclass.simulate.switching import switching_benchmark
from sptclass.simulate.tracks import track_table
from sptclass.validation.model_experiments import classified, labels_of, probabilities_of
from sptclass.validation.samples import streams
from sptclass.validation.scores import Key, Readings, Trial
from sptclass.validation.settings import ValidationSettings

LENGTH = 200
WINDOW, HOP = 60, 10  # points; of widths from 40 to 100, this one scores best
NEAR = 10  # frames from the true change


def switching_tracks(settings: ValidationSettings) -> Readings:
    for rng in streams(settings, "switching"):
        tracks = switching_benchmark(rng, balanced_labels(settings.n_per_class), LENGTH)
        states, by_frame = _label_frames(tracks, settings.model)
        by_frame["true_change"] = _labels_given_the_change(tracks, settings.model)
        for method, called in by_frame.items():
            yield Key(Trial("switching", method, LENGTH), "accuracy"), called == tracks.labels
        yield from _change_readings(change_errors(states, true_changes(tracks)))


def steady_tracks(settings: ValidationSettings) -> Readings:
    """What the search for changes costs where there are none."""
    for rng in streams(settings, "steady"):
        tracks = camera_benchmark(rng, balanced_labels(settings.n_per_class), LENGTH)
        states, by_frame = _label_frames(tracks, settings.model)
        for method, called in by_frame.items():
            yield Key(Trial("steady", method, LENGTH), "accuracy"), tracks.labels == called.T
        is_split = np.bincount(states["track_id"]) > 1
        yield Key(Trial("steady", "along_track", LENGTH), "split"), is_split


def _label_frames(tracks: KnownTracks, model: str) -> tuple[pd.DataFrame, dict[str, Ints]]:
    """The stretches, and what each method calls every frame."""
    motion = MotionSettings(model=model, along_track=True)
    result = classified(track_table(tracks), PAPER_INTERVAL_S, motion)
    assert result.states is not None
    return result.states, {
        "along_track": frame_labels(result.states),
        "fixed_segments": frame_labels(result.segments),
        "sliding_window": sliding_labels(tracks, model),
    }


def frame_labels(pieces: pd.DataFrame) -> Ints:
    """(tracks, frames), from the segments or stretches that cover the tracks in order."""
    return np.repeat(labels_of(pieces["class"]), pieces["n_points"]).reshape(-1, LENGTH)


def sliding_labels(tracks: KnownTracks, model: str) -> Ints:
    """(tracks, frames): the likeliest class, summed over all windows that hold the frame."""
    views = sliding_window_view(tracks.positions_um, (WINDOW, 2), axis=(1, 2))[:, ::HOP]
    positions = views.reshape(-1, WINDOW, 2)
    blank = np.zeros(len(positions))  # of the truth, which the classifier never sees
    table = track_table(KnownTracks(positions, blank.astype(int), blank, blank))
    result = classified(table, PAPER_INTERVAL_S, MotionSettings(length=WINDOW, model=model))
    probabilities = probabilities_of(result.segments).reshape(len(views), -1, len(CLASSES))
    place = np.arange(LENGTH)[:, None] - HOP * np.arange(views.shape[1])
    return (((place >= 0) & (place < WINDOW)) @ probabilities).argmax(axis=2)


def _labels_given_the_change(tracks: KnownTracks, model: str) -> Ints:
    """What a perfect search would get: each true stretch is classified as a track of its own."""
    table = track_table(tracks)
    is_late = table["frame"] >= true_changes(tracks).repeat(LENGTH)
    table["track_id"] = 2 * table["track_id"] + is_late
    motion = MotionSettings(length=LENGTH, min_length=SHORTEST_SEGMENT, model=model)
    return frame_labels(classified(table, PAPER_INTERVAL_S, motion).segments)


def true_changes(tracks: KnownTracks) -> Ints:
    """The first frame of each track's second motion."""
    return (tracks.d_um2_s != tracks.d_um2_s[:, :1]).argmax(axis=1)


def change_errors(states: pd.DataFrame, changes: Ints) -> Floats:
    """Frames from each track's true change to the nearest one found; infinite if none was."""
    later = states[states["first_frame"] > 0]
    track, errors = later["track_id"].to_numpy(), np.full(len(changes), np.inf)
    np.minimum.at(errors, track, np.abs(later["first_frame"].to_numpy() - changes[track]))
    return errors


def _change_readings(errors: Floats) -> Readings:
    trial, found = Trial("switching", "along_track", LENGTH), np.isfinite(errors)
    yield Key(trial, "split"), found
    yield Key(trial, "found_near"), errors <= NEAR
    yield Key(trial, "median_error_frames"), pd.Series(errors[found]).median()
