"""Writing tracks as a TrackMate file, with each spot's, link's and track's class as a feature."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sptclass.data import CLASSES, UNLINKED, Floats, Ints, Tracks
from sptclass.io.trackmate_layout import CLASS_FEATURES, Scale, closing, fiji_scale, opening

if TYPE_CHECKING:
    import pandas as pd

NO_CLASS = -1
ROWS_AT_ONCE = 50_000
LARGEST_JAVA_INT = 2**31 - 1
# By class, with nothing at NO_CLASS: TrackMate shows a missing value in a colour of its own.
_CLASS_ATTRIBUTES = {
    kind: np.array([*(f' {key}="{n}"' for n in range(len(CLASSES))), ""], object)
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
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(opening(tracks, scale))
        file.writelines(_spot_elements(spots, scale, radius))
        file.writelines(_track_elements(spots, scale))
        file.write(closing(tracks, scale, movie_path, radius))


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


def _rows(*columns: NDArray[Any]) -> Iterator[tuple[Any, ...]]:
    """Rows of Python numbers, which format fastest, without all of them in memory at once."""
    return chain.from_iterable(
        zip(*(column[at : at + ROWS_AT_ONCE].tolist() for column in columns), strict=True)
        for at in range(0, len(columns[0]), ROWS_AT_ONCE)
    )


def _scaled(values: Floats, digits: int) -> tuple[Ints, str]:
    """Whole numbers and a format such as %de-6: several times as fast to write as decimals."""
    exponent = math.ceil(math.log10(np.abs(values).max(initial=0) or 1)) - digits
    return np.rint(values / 10.0**exponent).astype(np.int64), f"%de{exponent}"


def _spot_elements(spots: _Spots, scale: Scale, radius: float) -> Iterator[str]:
    ids = np.argsort(spots.frame, kind="stable")
    classes = _CLASS_ATTRIBUTES["Spot"][spots.label[ids]]
    (x, x_form), (y, y_form) = _scaled(spots.x[ids], 9), _scaled(spots.y[ids], 9)
    quality, quality_form = _scaled(spots.quality[ids], 9)
    rows = _rows(ids, x, y, quality, classes)
    yield f'<AllSpots nspots="{len(ids)}">\n'
    for frame, count in _rows(*np.unique(spots.frame, return_counts=True)):
        spot = (
            f'<Spot ID="%d" POSITION_X="{x_form}" POSITION_Y="{y_form}" POSITION_Z="0" '
            f'FRAME="{frame}" POSITION_T="{frame * scale.frame_time:.12g}" RADIUS="{radius:.6g}" '
            f'QUALITY="{quality_form}" VISIBILITY="1"%s/>\n'
        )
        elements = "".join(map(spot.__mod__, islice(rows, count)))
        yield f'<SpotsInFrame frame="{frame}">\n{elements}</SpotsInFrame>\n'
    yield "</AllSpots>\n"


def _track_elements(spots: _Spots, scale: Scale) -> Iterator[str]:
    """A track of one spot has no edge, and so is no track to TrackMate."""
    source = np.flatnonzero((np.diff(spots.track) == 0) & (spots.track[1:] != UNLINKED))
    ids, first_edge, n_edges = np.unique(spots.track[source], return_index=True, return_counts=True)
    if ids.max(initial=0) > LARGEST_JAVA_INT:
        ids = np.arange(len(ids))
    edges = _edge_elements(spots, source, scale)
    features = _track_features(spots, source, first_edge, n_edges, scale)
    yield "<AllTracks>\n"
    for index, ((track_id, count), rest) in enumerate(
        zip(_rows(ids, n_edges), features, strict=True)
    ):
        yield (
            f'<Track name="Track_{track_id}" TRACK_ID="{track_id}" TRACK_INDEX="{index}" {rest}>\n'
            f"{''.join(islice(edges, count))}</Track>\n"
        )
    yield "</AllTracks>\n<FilteredTracks>\n"
    yield from (f'<TrackID TRACK_ID="{track_id}"/>\n' for track_id in ids.tolist())
    yield "</FilteredTracks>\n"


def _distances(spots: _Spots, start: Ints, end: Ints) -> Floats:
    return np.hypot(spots.x[end] - spots.x[start], spots.y[end] - spots.y[start])


def _speeds(spots: _Spots, source: Ints, scale: Scale) -> Floats:
    durations = (spots.frame[source + 1] - spots.frame[source]) * scale.frame_time
    return _distances(spots, source, source + 1) / durations


def _edge_elements(spots: _Spots, source: Ints, scale: Scale) -> Iterator[str]:
    target = source + 1
    label = np.where(spots.label[source] == NO_CLASS, NO_CLASS, spots.label[target])
    speed, speed_form = _scaled(_speeds(spots, source, scale), 7)
    edge = f'<Edge SPOT_SOURCE_ID="%d" SPOT_TARGET_ID="%d" SPEED="{speed_form}"%s/>\n'
    return map(edge.__mod__, _rows(source, target, speed, _CLASS_ATTRIBUTES["Edge"][label]))


def _track_features(
    spots: _Spots, source: Ints, first_edge: Ints, n_edges: Ints, scale: Scale
) -> Iterator[str]:
    first = source[first_edge]
    last = first + n_edges
    missed = spots.frame[source + 1] - spots.frame[source] - 1
    start, stop = spots.frame[first] * scale.frame_time, spots.frame[last] * scale.frame_time
    votes = np.add.reduceat(spots.label[source, None] == np.arange(len(CLASSES)), first_edge)
    features = {
        "NUMBER_SPOTS": n_edges + 1,
        "NUMBER_GAPS": np.add.reduceat(missed > 0, first_edge),
        "LONGEST_GAP": np.maximum.reduceat(missed, first_edge),
        "TRACK_START": start,
        "TRACK_STOP": stop,
        "TRACK_DURATION": stop - start,
        "TRACK_DISPLACEMENT": _distances(spots, first, last),
        "TRACK_MEAN_SPEED": np.add.reduceat(_speeds(spots, source, scale), first_edge) / n_edges,
    }
    commonest = np.where(votes.any(axis=1), votes.argmax(axis=1), NO_CLASS)
    template = " ".join(f'{name}="%.9g"' for name in features)
    template += ' NUMBER_SPLITS="0" NUMBER_MERGES="0" NUMBER_COMPLEX="0"%s'
    return map(template.__mod__, _rows(*features.values(), _CLASS_ATTRIBUTES["Track"][commonest]))
