"""Batches of movies: how time and memory grow, what a second core gives, and a rerun's cost."""

import os
import shutil
from contextlib import contextmanager

from sptclass.simulate.movie import SimulatedMovie
from sptclass.simulate.movie_settings import MovieSimulation
from tests.benchmarks.harness import Figure, sptclass_cost


def measure(scratch):
    small = MovieSimulation(width=256, height=256, spots=40, seed=501)
    few, many = (_batch(scratch / f"{n}", small, n) for n in (6, 60))
    cost_few, cost_many = _run(few), _run(many)
    yield Figure("60 movies of 256×256×400", cost_many.seconds, "s")
    yield Figure("time, 60 movies over 6", cost_many.seconds / cost_few.seconds, "×", "at most 10")
    yield Figure(
        "peak memory, 60 movies over 6", cost_many.peak_mb / cost_few.peak_mb, "×", "near 1"
    )
    yield Figure("a finished batch of 60 again", _run(many, repeats=3).seconds, "s", "under 3")

    large = _batch(scratch / "20", MovieSimulation(width=512, height=512, spots=120, seed=502), 20)
    with _one_core():
        one_core = _run(large, "--jobs=1").seconds
    shutil.rmtree(large / "results")
    speed_up = one_core / _run(large, "--jobs=2").seconds
    yield Figure("20 movies of 512×512×400, two cores over one", speed_up, "×", "at least 1.8")


@contextmanager
def _one_core():
    """Else checksums and writing would run on a second core. Only Linux can be held to one."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _batch(root, simulation, n_movies):
    """Links to one movie, in two conditions. Each is read, checksummed and tracked anew."""
    root.mkdir()
    SimulatedMovie(simulation).write(root / "movie.tif")
    for number in range(n_movies):
        path = root / "data" / "ab"[number % 2] / f"cell{number}.tif"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.hardlink_to(root / "movie.tif")
    return root


def _run(root, *options, repeats=1):
    arguments = ("run", root / "data", "-o", root / "results", "--engine=builtin", *options)
    return sptclass_cost(*arguments, repeats=repeats)
