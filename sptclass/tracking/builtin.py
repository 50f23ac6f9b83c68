"""The built-in engine: TrackMate's spots and links with no Java."""

from sptclass.data import Ints, Movie
from sptclass.tracking.blocks import Workers
from sptclass.tracking.detect import BLOCK_PIXELS, detect
from sptclass.tracking.link import link
from sptclass.tracking.parameters import Parameters
from sptclass.tracking.spots import Spots


def track_builtin(movie: Movie, parameters: Parameters, workers: Workers) -> tuple[Spots, Ints]:
    """The spots in reading order, and each one's successor."""

    def detect_block(frames: range) -> Spots:
        return detect(movie, frames, parameters.spot_size_px, parameters.threshold)

    spots = Spots.joined(workers.map_blocks("Finding spots", movie, BLOCK_PIXELS, detect_block))
    return spots, link(spots, parameters)
