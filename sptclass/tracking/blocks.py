"""Working through a movie in blocks of frames, on several threads and in bounded memory."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TypeVar

from sptclass.data import Movie, Progress, no_progress

Result = TypeVar("Result")

_MOST_THREADS = 6  # more would wait for Python's lock, and only take memory
# Over all threads: of the frames being worked on, and of the blocks that are held.
_MOST_FRAME_PIXELS, _MOST_BLOCK_PIXELS = 2**25, 3 * 2**25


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
        n_blocks = math.ceil(movie.n_frames / max(1, block_pixels // frame_pixels))
        step = math.ceil(movie.n_frames / n_blocks)  # even, so that the threads end together
        blocks = [range(movie.n_frames)[i : i + step] for i in range(0, movie.n_frames, step)]
        fitting = min(_MOST_FRAME_PIXELS // frame_pixels, _MOST_BLOCK_PIXELS // block_pixels)
        threads = min(self.threads, _MOST_THREADS, max(2, fitting))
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
