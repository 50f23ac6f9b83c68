"""Camera tracks that change their motion once."""

import numpy as np
from numpy.random import Generator

from sptclass.data import Floats, Ints
from sptclass.simulate.camera import (
    BENCHMARK_D_UM2_S,
    BENCHMARK_NOISE_UM,
    KnownTracks,
    camera_paths,
    log_uniform,
    observe,
)
from sptclass.simulate.processes import PAPER_INTERVAL_S, Range

SWITCH_SPAN = (0.3, 0.7)  # of the track: points 60 to 140 of 200


def switching_benchmark(
    rng: Generator,
    labels: Ints,
    n_frames: int = 200,
    d_um2_s: Range = BENCHMARK_D_UM2_S,
    noise_um: Range = BENCHMARK_NOISE_UM,
    blur: float = 1.0,
    frame_interval_s: float = PAPER_INTERVAL_S,
) -> KnownTracks:
    """Tracks that start as `labels`, then take a class (one of those) and a D drawn afresh.

    The class may come out the same, so the switch is where the result's `d_um2_s` changes.
    """
    n = len(labels)
    classes = labels, rng.choice(np.unique(labels), n)
    d = log_uniform(rng, d_um2_s, n), log_uniform(rng, d_um2_s, n)
    before, after = (
        camera_paths(rng, classes[i], n_frames, d[i], frame_interval_s) for i in (0, 1)
    )
    earliest, latest = (round(share * n_frames) for share in SWITCH_SPAN)
    switch = rng.integers(earliest, latest, n, endpoint=True)
    noise = rng.uniform(*noise_um, n)
    late = np.arange(n_frames) >= switch[:, None]
    return KnownTracks(
        observe(rng, splice(before, after, switch), blur, noise),
        np.where(late, classes[1][:, None], classes[0][:, None]),
        np.where(late, d[1][:, None], d[0][:, None]),
        noise,
    )


def splice(before: Floats, after: Floats, switch: Ints) -> Floats:
    """Sub-step paths that follow `before`, and from the frame `switch` on move as `after` does."""
    joint = np.arange(len(switch)), switch - 1, -1
    late = np.arange(before.shape[1]) >= switch[:, None]
    continued = after + (before[joint] - after[joint])[:, None, None]
    return np.where(late[..., None, None], continued, before)
