"""Longer and larger movies than the usual 512×512×400. Needs 4 GB of disk."""

from tests.benchmarks.bench_run import run_cost, written
from tests.benchmarks.harness import Figure

LARGER = {
    "512×512×4,000, 120 spots": ({"width": 512, "height": 512, "frames": 4000, "spots": 120}, 10),
    "2048×2048×400, 120 spots": ({"width": 2048, "height": 2048, "spots": 120}, 16),
    "2048×2048×400, 1,920 spots": ({"width": 2048, "height": 2048, "spots": 1920}, 16),
}


def measure(scratch):
    def cost(**settings):
        return run_cost(written(scratch, **settings), scratch, "--engine", "builtin", repeats=2)

    usual = cost(width=512, height=512, spots=120)
    for name, (settings, times_the_pixels) in LARGER.items():
        larger = cost(**settings)
        yield Figure(name, larger.seconds, "s")
        growth = larger.seconds / usual.seconds / times_the_pixels
        yield Figure("  time a pixel, over the usual movie's", growth, "×", "at most 1")
        yield Figure("  memory", larger.peak_mb, "MB", "under 1,000")
