"""The definite values that an engine runs with."""

from dataclasses import dataclass

from sptclass.data import Movie
from sptclass.io.limits import MAX_SPOTS_PER_FRAME, check_limit


@dataclass(frozen=True)
class Parameters:
    spot_size_px: float
    threshold: float
    link_distance_px: float
    gap_distance_px: float
    max_gap: int


def check_spot_count(movie: Movie, frame: int, n_spots: int) -> None:
    remedy = "Raise --threshold, or leave it out to have it chosen from the noise."
    check_limit(movie.source, n_spots, MAX_SPOTS_PER_FRAME, f"spots in frame {frame}", remedy)
