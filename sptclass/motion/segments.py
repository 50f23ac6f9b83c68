"""Cut tracks into segments, and lay these out as arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from sptclass.arrays import enumerate_runs
from sptclass.data import UNLINKED, Floats, Ints, Tracks

LONGEST_GAP = 10  # missing frames; a segment never reaches across more
BATCH_POINTS = 80_000  # bounds the memory, and keeps a batch in the processor's cache
_NARROWEST = 28


@dataclass(frozen=True)
class Pieces:
    """Runs of rows of a `Linked`, from `start` up to but not including `stop`."""

    start: Ints
    stop: Ints

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, which: np.ndarray) -> "Pieces":
        return Pieces(self.start[which], self.stop[which])

    @property
    def n_points(self) -> Ints:
        return self.stop - self.start


@dataclass(frozen=True)
class Linked:
    """The spots that are in tracks, by track and then frame."""

    track_id: Ints
    frame: Ints
    xy: Floats
    stride: int  # frame numbers from one observation to the next: 2 if only every other is used

    @classmethod
    def of(cls, tracks: Tracks) -> Self:
        spots = tracks.spots
        linked = spots["track_id"].to_numpy() != UNLINKED
        rows = slice(None) if linked.all() else linked  # a slice copies nothing
        track_id, frame, x, y = (
            spots[name].to_numpy()[rows] for name in ("track_id", "frame", "x", "y")
        )
        advances = np.diff(frame)[np.diff(track_id) == 0]
        stride = 1 if (advances == 1).any() else max(1, int(np.gcd.reduce(advances)))
        return cls(track_id, frame, np.column_stack([x, y]).astype(float, copy=False), stride)

    def unbroken(self) -> Pieces:
        """The tracks, parted at gaps that are too long to reach across."""
        ends = (np.diff(self.track_id) != 0) | (
            np.diff(self.frame) > (LONGEST_GAP + 1) * self.stride
        )
        edges = np.unique(np.r_[0, np.flatnonzero(ends) + 1, len(self.frame)])
        return Pieces(edges[:-1], edges[1:])

    def span(self, pieces: Pieces) -> Ints:
        return (self.frame[pieces.stop - 1] - self.frame[pieces.start]) // self.stride + 1

    def positions(self, pieces: Pieces, width: int) -> Floats:
        """(pieces, width, 2), with NaN in missed frames and after each piece's end."""
        piece, place = enumerate_runs(pieces.n_points)
        first = pieces.start[piece]
        column = (self.frame[first + place] - self.frame[first]) // self.stride
        points = np.full(len(pieces) * width, complex(np.nan, np.nan))
        points[piece * width + column] = self.xy.view(complex)[first + place, 0]
        return points.view(float).reshape(len(pieces), width, 2)

    def batches(self, pieces: Pieces) -> Iterator[tuple[Ints, Floats]]:
        """Indices into `pieces`, with their positions.

        A piece's width depends on its own span alone, so its neighbours cannot change its result.
        """
        rungs = np.ceil(2 * np.log2(np.maximum(self.span(pieces) / _NARROWEST, 1)))
        widths = np.ceil(_NARROWEST * 2 ** (rungs / 2)).astype(int)
        by_span = np.argsort(self.span(pieces), kind="stable")
        for width in np.unique(widths):
            alike = by_span[widths[by_span] == width]
            for indices in np.array_split(alike, -(-len(alike) * width // BATCH_POINTS)):
                yield indices, self.positions(pieces[indices], width)


def cut_segments(tracks: Pieces, length: int, fewest_points: int) -> Pieces:
    """Segments of `length` points from each track's start.

    What is left over is a segment if it has `fewest_points`, or else joins the last one if it is
    at most a tenth of `length`: the paper's 100 ± 10.
    """
    n_whole, left_over = np.divmod(tracks.n_points, length)
    track, place = enumerate_runs(n_whole + (left_over >= fewest_points))
    start = tracks.start[track] + place * length
    beyond = tracks.stop[track] - (start + length)
    takes_the_rest = beyond <= min(length // 10, fewest_points - 1)
    return Pieces(start, np.where(takes_the_rest, tracks.stop[track], start + length))
