"""Writing tracks as a TrackMate file, with each spot's, link's and track's class as a feature."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sptclass.data import CLASSES, UNLINKED, Floats, Ints, Tracks
from sptclass.io.number_text import Choices, Numbers, text_blocks
from sptclass.io.trackmate_layout import CLASS_FEATURES, Scale, closing, fiji_scale, opening

if TYPE_CHECKING:
    import pandas as pd

NO_CLASS = -1
LARGEST_JAVA_INT = 2**31 - 1
_TIME_DIGITS, _SPEED_DIGITS = 12, 7
# By class, with nothing at NO_CLASS: TrackMate shows a missing value in a colour of its own.
_CLASS_ATTRIBUTES = {
    kind: [*(f' {key}="{n}"' for n in range(len(CLASSES))), ""]
    for kind, key in CLASS_FEATURES.items()
}


@dataclass(frozen=True)
class _Spots:
    """In the file's units, sorted by track and frame. A spot's id is its row."""

    track: Ints
    frame: Ints
    x: Floats
    y: Floats
    quality: Floats
    label: Ints


def write_trackmate_xml(
    path: Path,
    tracks: Tracks,
    segments: pd.DataFrame,
    states: pd.DataFrame | None,
    movie_path: Path | None,
    spot_size_px: float,
) -> None:
    """The class is an index into CLASSES: from `states` where they reach, else from `segments`."""
    scale, table = fiji_scale(tracks, movie_path), tracks.spots
    track, frame = table["track_id"].to_numpy(), table["frame"].to_numpy()
    label = _labels(track, frame, segments)
    if states is not None:
        finer = _labels(track, frame, states)
        label = np.where(finer == NO_CLASS, label, finer)
    x, y = (table[axis].to_numpy(float) * scale.per_track_unit for axis in "xy")
    spots = _Spots(track, frame, x, y, np.nan_to_num(table["quality"].to_numpy(float)), label)
    radius = spot_size_px * scale.pixel_width / 2
    with path.open("wb") as file:
        file.write(opening(tracks, scale).encode())
        file.writelines(_spot_elements(spots, scale, radius))
        file.writelines(_track_elements(spots, scale))
        file.write(closing(tracks, scale, movie_path, radius).encode())


def _labels(track: Ints, frame: Ints, pieces: pd.DataFrame) -> Ints:
    """The class of the piece that holds each spot."""
    labels = np.full(len(track), NO_CLASS)
    for track_id, first, last, name in zip(
        *(pieces[column].tolist() for column in ("track_id", "first_frame", "last_frame", "class")),
        strict=True,
    ):
        start, stop = track.searchsorted((track_id, track_id + 1))
        low, high = start + frame[start:stop].searchsorted((first, last + 1))
        labels[low:high] = CLASSES.index(name) if name in CLASSES else NO_CLASS
    return labels


def _elements(
    tag: str, labels: Ints, *title: Numbers | str, **features: Numbers | str
) -> Iterator[bytes]:
    """One line for each label, with its class. Only a track has elements within it."""
    parts = [part for name, value in features.items() for part in (f' {name}="', value, '"')]
    classes, end = Choices(_CLASS_ATTRIBUTES[tag], labels), ">" if tag == "Track" else "/>"
    blocks = text_blocks(len(labels), f"<{tag}", *title, *parts, classes, end)
    return chain.from_iterable(map(BytesIO, blocks))


def _spot_elements(spots: _Spots, scale: Scale, radius: float) -> Iterator[bytes]:
    ids = np.argsort(spots.frame, kind="stable")
    elements = _elements(
        "Spot",
        spots.label[ids],
        ID=Numbers(ids),
        POSITION_X=Numbers.rounded(spots.x[ids]),
        POSITION_Y=Numbers.rounded(spots.y[ids]),
        POSITION_Z="0",
        FRAME=Numbers(spots.frame[ids]),
        POSITION_T=Numbers.rounded(spots.frame[ids] * scale.frame_time, _TIME_DIGITS),
        RADIUS=f"{radius:.6g}",
        QUALITY=Numbers.rounded(spots.quality[ids]),
        VISIBILITY="1",
    )
    yield b'<AllSpots nspots="%d">\n' % len(ids)
    for frame, count in zip(*np.unique(spots.frame, return_counts=True), strict=True):
        yield b'<SpotsInFrame frame="%d">\n' % frame
        yield b"".join(islice(elements, count))
        yield b"</SpotsInFrame>\n"
    yield b"</AllSpots>\n"


def _track_elements(spots: _Spots, scale: Scale) -> Iterator[bytes]:
    """A track of one spot has no edge, and so is no track to TrackMate."""
    source = np.flatnonzero((np.diff(spots.track) == 0) & (spots.track[1:] != UNLINKED))
    ids, first_edge, n_edges = np.unique(spots.track[source], return_index=True, return_counts=True)
    if ids.max(initial=0) > LARGEST_JAVA_INT:
        ids = np.arange(len(ids))
    edges = _edge_elements(spots, source, scale)
    heads = _track_heads(spots, ids, source, first_edge, n_edges, scale)
    yield b"<AllTracks>\n"
    for head, count in zip(heads, n_edges.tolist(), strict=True):
        yield b"".join((head, *islice(edges, count), b"</Track>\n"))
    yield b"</AllTracks>\n<FilteredTracks>\n"
    yield from text_blocks(len(ids), '<TrackID TRACK_ID="', Numbers(ids), '"/>')
    yield b"</FilteredTracks>\n"


def _distances(spots: _Spots, start: Ints, end: Ints) -> Floats:
    return np.hypot(spots.x[end] - spots.x[start], spots.y[end] - spots.y[start])


def _speeds(spots: _Spots, source: Ints, scale: Scale) -> Floats:
    durations = (spots.frame[source + 1] - spots.frame[source]) * scale.frame_time
    return _distances(spots, source, source + 1) / durations


def _edge_elements(spots: _Spots, source: Ints, scale: Scale) -> Iterator[bytes]:
    return _elements(
        "Edge",
        np.where(spots.label[source] == NO_CLASS, NO_CLASS, spots.label[source + 1]),
        SPOT_SOURCE_ID=Numbers(source),
        SPOT_TARGET_ID=Numbers(source + 1),
        SPEED=Numbers.rounded(_speeds(spots, source, scale), _SPEED_DIGITS),
    )


def _track_heads(
    spots: _Spots, ids: Ints, source: Ints, first_edge: Ints, n_edges: Ints, scale: Scale
) -> Iterator[bytes]:
    first = source[first_edge]
    last = first + n_edges
    missed = spots.frame[source + 1] - spots.frame[source] - 1
    start, stop = spots.frame[first] * scale.frame_time, spots.frame[last] * scale.frame_time
    speed = np.add.reduceat(_speeds(spots, source, scale), first_edge) / n_edges
    votes = np.add.reduceat(spots.label[source, None] == np.arange(len(CLASSES)), first_edge)
    return _elements(
        "Track",
        np.where(votes.any(axis=1), votes.argmax(axis=1), NO_CLASS),
        *(' name="Track_', Numbers(ids), '"'),
        TRACK_ID=Numbers(ids),
        TRACK_INDEX=Numbers(np.arange(len(ids))),
        NUMBER_SPOTS=Numbers(n_edges + 1),
        NUMBER_GAPS=Numbers(np.add.reduceat(missed > 0, first_edge)),
        LONGEST_GAP=Numbers(np.maximum.reduceat(missed, first_edge)),
        TRACK_START=Numbers.rounded(start, _TIME_DIGITS),
        TRACK_STOP=Numbers.rounded(stop, _TIME_DIGITS),
        TRACK_DURATION=Numbers.rounded(stop - start, _TIME_DIGITS),
        TRACK_DISPLACEMENT=Numbers.rounded(_distances(spots, first, last)),
        TRACK_MEAN_SPEED=Numbers.rounded(speed),
        NUMBER_SPLITS="0",
        NUMBER_MERGES="0",
        NUMBER_COMPLEX="0",
    )
