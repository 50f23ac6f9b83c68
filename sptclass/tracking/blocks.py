"""Working through a movie in blocks of frames, on several threads and in bounded memory."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

from sptclass.data import Movie, Progress, no_progress

Result = TypeVar("Result")

_MOST_PIXELS_AT_ONCE = 2**25  # over all threads


@dataclass(frozen=True)
class Workers:
    """How many threads to use, and whom to tell of the progress."""

    threads: int = 1
    progress: Progress = field(default=no_progress)

    def map_blocks(
        self, stage: str, movie: Movie, block_pixels: int, work: Callable[[range], Result]
    ) -> list[Result]:
        """Call `work` on each block. The blocks do not depend on the number of threads."""
        frame_pixels = movie.height * movie.width
        step = max(1, block_pixels // frame_pixels)
        blocks = [range(movie.n_frames)[i : i + step] for i in range(0, movie.n_frames, step)]
        threads = min(self.threads, max(2, _MOST_PIXELS_AT_ONCE // frame_pixels))
        results = []
        self.progress(stage, 0, movie.n_frames)
        with ThreadPoolExecutor(threads) as pool:
            try:
                for block, result in zip(blocks, pool.map(work, blocks), strict=True):
                    results.append(result)
                    self.progress(stage, block.stop, movie.n_frames)
            finally:
                pool.shutdown(cancel_futures=True)
        return results
