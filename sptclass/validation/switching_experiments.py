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
from sptclass.validation.scores import Key, Readings, Trial, mean
from sptclass.validation.settings import ValidationSettings

LENGTH = 200
WINDOW, HOP = 60, 10  # points
NEAR = 10  # frames from the true change


def switching_tracks(settings: ValidationSettings) -> Readings:
    motion = MotionSettings(model=settings.model, along_track=True)
    for rng in streams(settings, "switching"):
        tracks = switching_benchmark(rng, balanced_labels(settings.n_per_class), LENGTH)
        result = classified(track_table(tracks), PAPER_INTERVAL_S, motion)
        assert result.states is not None
        by_frame = {
            "along_track": frame_labels(result.states),
            "fixed_segments": frame_labels(result.segments),
            "sliding_window": sliding_labels(tracks, settings.model),
            "true_change": _labels_given_the_change(tracks, settings.model),
        }
        for method, called in by_frame.items():
            yield Key(Trial("switching", method, LENGTH), "accuracy"), mean(called == tracks.labels)
        yield from _change_readings(change_errors(result.states, true_changes(tracks)))


def steady_tracks(settings: ValidationSettings) -> Readings:
    """What the search for changes costs where there are none."""
    motion = MotionSettings(model=settings.model, along_track=True)
    for rng in streams(settings, "steady"):
        tracks = camera_benchmark(rng, balanced_labels(settings.n_per_class), LENGTH)
        result = classified(track_table(tracks), PAPER_INTERVAL_S, motion)
        assert result.states is not None
        by_frame = {
            "along_track": frame_labels(result.states),
            "fixed_segments": frame_labels(result.segments),
            "sliding_window": sliding_labels(tracks, settings.model),
        }
        for method, called in by_frame.items():
            right = called == tracks.labels[:, None]
            yield Key(Trial("steady", method, LENGTH), "accuracy"), mean(right)
        is_split = np.bincount(result.states["track_id"]) > 1
        yield Key(Trial("steady", "along_track", LENGTH), "split"), mean(is_split)


def frame_labels(pieces: pd.DataFrame) -> Ints:
    """(tracks, frames), from the segments or stretches that cover the tracks in order."""
    return np.repeat(labels_of(pieces["class"]), pieces["n_points"]).reshape(-1, LENGTH)


def sliding_labels(tracks: KnownTracks, model: str) -> Ints:
    """(tracks, frames): the likeliest class, summed over all windows that hold the frame."""
    views = sliding_window_view(tracks.positions_um, (WINDOW, 2), axis=(1, 2))[:, ::HOP]
    positions = views.reshape(-1, WINDOW, 2)
    unknown = np.zeros(len(positions), int)
    table = track_table(KnownTracks(positions, unknown, 1.0 * unknown, 1.0 * unknown))
    segments = classified(
        table, PAPER_INTERVAL_S, MotionSettings(length=WINDOW, model=model)
    ).segments
    probabilities = probabilities_of(segments).reshape(len(views), -1, len(CLASSES))
    place = np.arange(LENGTH)[:, None] - HOP * np.arange(views.shape[1])
    return (((place >= 0) & (place < WINDOW)) @ probabilities).argmax(axis=2)


def _labels_given_the_change(tracks: KnownTracks, model: str) -> Ints:
    """What a perfect search would get: each true stretch is classified as a track of its own."""
    table = track_table(tracks)
    table["track_id"] = 2 * table["track_id"] + (
        table["frame"] >= true_changes(tracks).repeat(LENGTH)
    )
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
    yield Key(trial, "split"), mean(found)
    yield Key(trial, "found_near"), mean(errors <= NEAR)
    yield Key(trial, "median_error_frames"), pd.Series(errors[found]).median()
