"""Count a model's calls on tracks of known conditions, and smooth them into a table."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from sptclass.classifier.confusion import (
    MOST_GAP_SHARE,
    Conditions,
    ConfusionTable,
)
from sptclass.classifier.examples import (
    Camera,
    draw_camera,
    draw_scales,
    draw_thresholds,
    process_ranges,
    steady_paths,
    with_papers_pauses,
)
from sptclass.classifier.settings import TrainingSettings
from sptclass.data import CLASSES, Floats, Ints
from sptclass.motion.estimates import OU, STUCK
from sptclass.motion.features import feature_matrix
from sptclass.motion.fits import Fits
from sptclass.motion.immobility import hold_still
from sptclass.motion.paper_features import paper_features
from sptclass.motion.paths import Paths
from sptclass.simulate import flaws
from sptclass.simulate.camera import SUBSTEPS, balanced_labels, observe
from sptclass.simulate.processes import ProcessRanges

TRIAL_TRACKS = 180


@dataclass(frozen=True)
class Trial:
    """Steady tracks from one camera."""

    labels: Ints
    conditions: Conditions
    positions_px: Floats
    paper: Floats  # the paper's features

    def features(self) -> Floats:
        fits = Fits(Paths.of(self.positions_px), self.conditions.blur)
        return feature_matrix(fits, self.paper, 1 if self.conditions.pixels_known else np.nan)


def _plain_camera(rng: Generator, settings: TrainingSettings) -> tuple[Camera, ProcessRanges]:
    camera, ranges = draw_camera(rng, settings), process_ranges(settings)
    if camera.noise_free:  # such tracks come from a simulator, most likely the paper's
        camera = replace(camera, blur=0, substeps=1, stated_blur=camera.stated_blur and 0)
        return camera, with_papers_pauses(ranges, camera.n_frames)
    # An unknown blur is a full one, as the estimate of the error assumes.
    blur = 1 if camera.stated_blur is None else camera.blur
    return replace(camera, blur=blur, substeps=max(camera.substeps, SUBSTEPS)), ranges


def draw_trial(rng: Generator, settings: TrainingSettings) -> Trial:
    (camera, ranges), n = _plain_camera(rng, settings), TRIAL_TRACKS
    labels = balanced_labels(n, len(CLASSES))
    step_px, noise_px = draw_scales(rng, n, settings, usual_share=0.55)
    noise_px *= (labels == STUCK) | (not camera.noise_free)
    paths = steady_paths(rng, labels, camera, ranges)
    if camera.noise_free:
        paths[labels == OU, 0] = 0  # the paper's start at the centre, and its forest counts on that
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
