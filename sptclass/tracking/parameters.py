"""The definite values that an engine runs with."""

from dataclasses import dataclass

from sptclass.data import Movie
from sptclass.errors import InputError

MOST_SPOTS_A_FRAME = 100_000


@dataclass(frozen=True)
class Parameters:
    spot_size_px: float
    threshold: float
    link_distance_px: float
    gap_distance_px: float
    max_gap: int


def check_spot_count(movie: Movie, frame: int, n_spots: int) -> None:
    if n_spots > MOST_SPOTS_A_FRAME:
        raise InputError(
            movie.source,
            f"Frame {frame} has {n_spots:,} spots, over the limit of {MOST_SPOTS_A_FRAME:,}.",
            "Raise --threshold, or leave it out to have it chosen from the noise.",
        )
