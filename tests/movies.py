"""Movies for tests and benchmarks."""

import numpy as np

from sptclass.io import movie_from_array
from sptclass.settings import InputSettings, TrackingSettings
from sptclass.simulate.movie import SimulatedMovie
from sptclass.simulate.movie_settings import MovieSimulation
from sptclass.tracking.blocks import Workers
from sptclass.tracking.pipeline import track_movie


def simulated(**settings):
    """The frames and the true tracks."""
    movie = SimulatedMovie(MovieSimulation(**settings))
    return np.stack([movie.frame(i) for i in range(movie.settings.frames)]), movie.truth()


def small(**settings):
    return simulated(**{"width": 128, "height": 96, "frames": 60, "spots": 10, **settings})


def drawn(paths_px, shape=(40, 56), amplitude=80.0, background=20.0, seed=0):
    """Gaussian spots at (particles, frames, 2) positions. `amplitude` may vary by both."""
    paths_px = np.asarray(paths_px, float)
    x, y = (paths_px[..., axis, None, None] for axis in (0, 1))
    rows, columns = np.indices(shape)
    shapes = np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * 1.15**2))
    light = (np.broadcast_to(amplitude, paths_px.shape[:2])[..., None, None] * shapes).sum(axis=0)
    return np.random.default_rng(seed).poisson(light + background).astype(np.uint16)


def tracked(frames, threads=1, **settings):
    settings = TrackingSettings(**{"engine": "builtin", **settings})
    return track_movie(movie_from_array(frames, InputSettings()), settings, Workers(threads))
