"""Whole runs, process start to report, beside scripted TrackMate and trackpy.

The TrackMate figures need SPTCLASS_FIJI.
"""

import json
import os
import sys
from itertools import count
from pathlib import Path

from sptclass import io
from sptclass.settings import InputSettings, TrackingSettings
from sptclass.simulate.movie import SimulatedMovie
from sptclass.simulate.movie_settings import MovieSimulation
from sptclass.tracking.blocks import Workers
from sptclass.tracking.builtin import track_builtin
from sptclass.tracking.link import link
from sptclass.tracking.survey import survey
from tests.benchmarks.harness import Figure, best_seconds, process_cost, sptclass_cost
from tests.paths import SAMPLES

HERE = Path(__file__).parent
FIJI = os.environ.get("SPTCLASS_FIJI")
TRACKPY_MINMASS = 50
_RESULTS = count()


def written(scratch, **settings):
    path = scratch / "movie.tif"
    SimulatedMovie(MovieSimulation(seed=901, **settings)).write(path)
    return path


def run_cost(movie, scratch, *options, repeats=1):
    """Each repeat gets a new folder, since a finished one would be skipped."""
    folders = [scratch / f"results{next(_RESULTS)}" for _ in range(repeats)]
    costs = [sptclass_cost("run", movie, "-o", folder, *options) for folder in folders]
    return min(costs, key=lambda cost: cost.seconds)


def engine_seconds(path):
    """The automatic parameters, and the built-in engine's time for all its work and for linking."""
    with io.list_fields(path, InputSettings())[0].open() as movie:
        parameters = survey(movie, TrackingSettings()).parameters
        workers = Workers(os.cpu_count())
        spots, _ = track_builtin(movie, parameters, workers)
        both_s = best_seconds(lambda: track_builtin(movie, parameters, workers))
    return parameters, both_s, best_seconds(lambda: link(spots, parameters)), len(spots)


def bare_trackmate(path, parameters, repeats=1):
    values = parameters.threshold, parameters.link_distance_px, parameters.gap_distance_px
    xml = path.with_name("bare.xml")
    script = HERE / "bare_trackmate.py"
    cost = process_cost(sys.executable, script, FIJI, path, xml, *values, repeats=repeats)
    return cost, json.loads(Path(f"{xml}.json").read_text("utf-8"))


def measure(scratch):
    yield Figure("sptclass --help", sptclass_cost("--help", repeats=5).seconds, "s", "under 0.3")
    sample = run_cost(SAMPLES / "movie.tif", scratch, "--engine", "builtin", repeats=3)
    yield Figure("the sample", sample.seconds, "s")
    yield from usual_movie(scratch)
    yield from crowded_movie(scratch)


def usual_movie(scratch):
    movie = written(scratch, width=512, height=512, spots=120)
    ours = run_cost(movie, scratch, "--engine", "builtin", repeats=5)
    yield Figure("512×512×400, 120 spots: built-in engine", ours.seconds, "s")
    yield Figure("  its memory", ours.peak_mb, "MB", "under 500")
    program = f"import sptclass; sptclass.run({str(movie)!r}, engine='builtin')"
    in_python = process_cost(sys.executable, "-c", program, repeats=3)
    yield Figure("  sptclass.run, writing nothing", in_python.seconds, "s")
    along = run_cost(movie, scratch, "--engine", "builtin", "--along-track")
    yield Figure("  with --along-track", along.seconds, "s")
    preview = sptclass_cost("preview", movie, "-o", scratch / "preview.png", repeats=2)
    yield Figure("  sptclass preview", preview.seconds, "s", "a second or two")
    parameters, engine_s, _, _ = engine_seconds(movie)
    values = TRACKPY_MINMASS, parameters.link_distance_px
    peer = process_cost(sys.executable, HERE / "bare_trackpy.py", movie, *values)
    yield Figure("  trackpy's time over ours", peer.seconds / ours.seconds, "×", "5")
    if FIJI:
        bare, stages = bare_trackmate(movie, parameters, repeats=2)
        yield Figure("  the bare TrackMate script", bare.seconds, "s")
        yield Figure("  its time over ours", bare.seconds / ours.seconds, "×", "10")
        ratio = sum(stages.values()) / engine_s
        yield Figure("  its detection and linking over ours", ratio, "×", "10")
        through = run_cost(movie, scratch, "--engine", "trackmate", repeats=2)
        ratio = through.seconds / bare.seconds
        yield Figure("  --engine trackmate over the bare script", ratio, "×", "at most 1.2")


def crowded_movie(scratch):
    """Twice the density of the usual movie, on a small and on a large field."""
    _, _, few_s, n_few = engine_seconds(
        written(scratch, width=512, height=512, frames=100, spots=250)
    )
    movie = written(scratch, width=1448, height=1448, frames=100, spots=2000)
    parameters, _, many_s, n_many = engine_seconds(movie)
    growth = (many_s / n_many) / (few_s / n_few)
    yield Figure("linking time a spot, 2,000 spots a frame over 250", growth, "×", "near 1")
    if FIJI:
        ratio = bare_trackmate(movie, parameters)[1]["linking_s"] / many_s
        yield Figure("  TrackMate's linking over ours", ratio, "×", "over 1")
