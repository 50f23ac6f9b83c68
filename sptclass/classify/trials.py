"""Count a model's calls on tracks of known conditions, and smooth them into a table."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from sptclass.classify.confusion import (
    MOST_GAP_SHARE,
    Conditions,
    ConfusionTable,
)
from sptclass.classify.examples import (
    draw_camera,
    draw_scales,
    draw_thresholds,
    process_ranges,
    steady_paths,
    with_papers_pauses,
)
from sptclass.classify.settings import TrainingSettings
from sptclass.data import CLASSES, Floats, Ints
from sptclass.motion.estimates import STUCK
from sptclass.motion.immobility import hold_still
from sptclass.motion.paper_features import paper_features
from sptclass.simulate import flaws
from sptclass.simulate.camera import balanced_labels, observe

TRIAL_TRACKS = 180


@dataclass(frozen=True)
class Trial:
    """Steady tracks from one camera."""

    labels: Ints
    conditions: Conditions
    positions_px: Floats
    paper: Floats  # the paper's features


def draw_trial(rng: Generator, settings: TrainingSettings) -> Trial:
    camera, n = draw_camera(rng, settings), TRIAL_TRACKS
    ranges = process_ranges(settings)
    if camera.noise_free:  # then they come from a simulator, most likely the paper's
        camera = replace(camera, blur=0, substeps=1, stated_blur=camera.stated_blur and 0)
        ranges = with_papers_pauses(ranges, camera.n_frames)
    elif camera.stated_blur is None:
        camera = replace(camera, blur=1, substeps=4)  # as the estimate of the error assumes
    labels = balanced_labels(n, len(CLASSES))
    step_px, noise_px = draw_scales(rng, n, settings, usual_share=0.55)
    noise_px *= (labels == STUCK) | (not camera.noise_free)
    paths = steady_paths(rng, labels, camera, ranges)
    positions = observe(rng, paths * step_px[:, None, None, None], camera.blur, noise_px)
    gap_share = rng.uniform(0, MOST_GAP_SHARE, n) * flaws.some(rng, n, 0.3)
    positions = flaws.miss_frames(rng, positions, gap_share)
    n_points = np.isfinite(positions[..., 0]).sum(axis=1)
    pixels_known = rng.random() < 0.9
    threshold_px = draw_thresholds(rng, n) * flaws.some(rng, n, 0.8) * pixels_known
    conditions = Conditions(
        n_points=n_points,
        gap_share=1 - n_points / camera.n_frames,
        blur=camera.stated_blur,
        step_px=step_px,
        noise_px=noise_px,
        threshold_px=threshold_px,
        pixels_known=pixels_known,
    )
    held, _ = hold_still(positions, threshold_px)
    return Trial(labels, conditions, positions, paper_features(held))


def tabulate(
    rng: Generator, settings: TrainingSettings, call: Callable[[Trial], Ints]
) -> ConfusionTable:
    """`call` gives a trial's tracks their classes."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    inputs, called = [], []
    for _ in range(settings.size * 2 // 5 // TRIAL_TRACKS):
        trial = draw_trial(rng, settings)
        inputs.append(trial.conditions.inputs(trial.labels))
        called.append(call(trial))
    # One example of each call, so that a class that is never called still has its column.
    x = np.concatenate([*inputs, inputs[0][: len(CLASSES)]])
    y = np.concatenate([*called, np.arange(len(CLASSES))])
    network = MLPClassifier((64, 32), "tanh", warm_start=True, random_state=rng.integers(2**32))
    passes = int(np.clip(1_000_000 // len(y), 12, 60))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        for rate, batch_size in ((5e-3, 256), (1e-3, 512), (1e-4, 1024)):
            network.set_params(learning_rate_init=rate, batch_size=batch_size, max_iter=passes)
            network.set_params(n_iter_no_change=3 * passes).fit(x.astype(np.float32), y)
    layers = zip(network.coefs_, network.intercepts_, strict=True)
    return ConfusionTable(*(np.vstack(layer) for layer in layers))
