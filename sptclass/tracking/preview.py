"""What a run would detect, from a few frames and without an engine."""

from dataclasses import dataclass

import numpy as np

from sptclass.data import Chosen, Floats, Movie, Pixels
from sptclass.settings import TrackingSettings
from sptclass.tracking.detect import detect, peak_qualities
from sptclass.tracking.spots import Spots
from sptclass.tracking.survey import survey


@dataclass(frozen=True)
class Preview:
    frames: dict[int, Pixels]
    spots: Spots
    peak_qualities: Floats  # of every peak in those frames, noise included
    chosen: dict[str, Chosen]


def preview_movie(movie: Movie, settings: TrackingSettings) -> Preview:
    surveyed = survey(movie, settings)
    size_px, threshold = surveyed.parameters.spot_size_px, surveyed.parameters.threshold
    indices = sorted({0, movie.n_frames // 2, movie.n_frames - 1})
    frames = {index: movie.read_frame(index) for index in indices}
    qualities = np.concatenate([peak_qualities(frame, size_px) for frame in frames.values()])
    return Preview(frames, detect(movie, indices, size_px, threshold), qualities, surveyed.chosen)
