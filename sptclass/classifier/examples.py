"""The tracks that the forests learn from: the processes as cameras and trackers deliver them.

Speed, error and threshold are drawn alike for every class, so that none is a sign of one.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from sptclass.classifier.confusion import NOISE_PX, STEP_PX, THRESHOLD_PX
from sptclass.classifier.model import MIXED, STEADY, STILL
from sptclass.classifier.settings import TrainingSettings
from sptclass.data import Floats, Ints
from sptclass.motion.estimates import BM, CTRW, DIR, OU, STUCK
from sptclass.motion.features import feature_matrix
from sptclass.motion.fits import Fits
from sptclass.motion.immobility import hold_still
from sptclass.motion.paper_features import paper_features
from sptclass.motion.paths import Paths
from sptclass.simulate import flaws, misfits
from sptclass.simulate.camera import expose, log_uniform
from sptclass.simulate.paper import euler_confined
from sptclass.simulate.processes import ProcessRanges, unit_paths

NO_CLASS = -1
# The make-up of 100 examples.
_STEADY_EACH, _N_STUCK, _N_TWO_SPEED, _N_SWITCHED, _N_STRANGE = 16, 7, 2, 8, 1


@dataclass(frozen=True)
class Camera:
    """What a batch of examples shares."""

    n_frames: int
    substeps: int
    blur: float
    stated_blur: float | None
    noise_free: bool


@dataclass(frozen=True)
class Examples:
    features: Floats
    labels: Ints  # into CLASSES, or NO_CLASS
    screen_labels: Ints


def draw_camera(rng: Generator, settings: TrainingSettings) -> Camera:
    """Lengths near the default are the commonest, and so are no blur and full blur."""
    lengths = np.arange(settings.lengths[0], settings.lengths[1] + 1)
    octaves = np.log2(lengths / 100)
    short, default = np.exp(-((octaves + 1.2) ** 2) / 2), np.exp(-25 * octaves**2)
    weights = (short + 2.5 * default + 0.05) / lengths
    substeps = int(rng.choice([4, 4, 4, 8]))
    blur = rng.choice([0, 1, rng.integers(1, substeps) / substeps], p=[0.24, 0.62, 0.14])
    noise_free = rng.random() < (0.65 if blur == 0 else 0.01)
    return Camera(
        n_frames=int(rng.choice(lengths, p=weights / weights.sum())),
        substeps=1 if blur == 0 and rng.random() < 0.6 else substeps,
        blur=blur,
        stated_blur=None if rng.random() < 0.2 else blur,
        noise_free=noise_free,
    )


def process_ranges(settings: TrainingSettings) -> ProcessRanges:
    return ProcessRanges(
        settings.pull,
        settings.drift,
        settings.hurst_low,
        settings.hurst_high,
        settings.release,
        settings.longest_pause,
    )


def with_papers_pauses(ranges: ProcessRanges, n_frames: int) -> ProcessRanges:
    """The paper's longest pause grows with the track."""
    return replace(ranges, longest_pause=ranges.longest_pause * n_frames / 100)


def draw_examples(rng: Generator, settings: TrainingSettings, hundreds: int) -> Examples:
    """One batch, all from one camera."""
    camera, ranges = draw_camera(rng, settings), process_ranges(settings)
    if rng.random() < (0.7 if camera.noise_free else 0.1):
        ranges = with_papers_pauses(ranges, camera.n_frames)
    counts = np.array([_STEADY_EACH] * STUCK + [_N_STUCK]) * hundreds
    steady = np.repeat(np.arange(len(counts)), counts)
    shape = camera.n_frames, camera.substeps
    parts = (
        (_varied(rng, steady, camera, ranges), steady),
        (misfits.two_speed(rng, _N_TWO_SPEED * hundreds, *shape), BM),
        # As many again for the screen alone, so that BM does not outweigh the other classes.
        (misfits.two_speed(rng, _N_TWO_SPEED * hundreds, *shape), NO_CLASS),
        (misfits.switched(rng, _N_SWITCHED * hundreds, *shape, ranges), NO_CLASS),
        (misfits.strange(rng, _N_STRANGE * hundreds, *shape), NO_CLASS),
    )
    labels = np.concatenate([np.broadcast_to(label, len(paths)) for paths, label in parts])
    exposed = np.concatenate([expose(paths, camera.blur) for paths, _ in parts])
    positions_px = _tracked(rng, exposed, labels == STUCK, camera, settings)
    screen_labels = np.full(len(labels), MIXED)
    screen_labels[: len(steady)] = np.where(steady == STUCK, STILL, STEADY)
    return Examples(_features(rng, positions_px, camera), labels, screen_labels)


def steady_paths(rng: Generator, labels: Ints, camera: Camera, ranges: ProcessRanges) -> Floats:
    """With one sample a frame, OU takes the paper's Euler steps, which may overshoot."""
    paths = unit_paths(rng, labels, camera.n_frames, camera.substeps, ranges)
    if camera.substeps == 1 and camera.noise_free:
        n = int(np.count_nonzero(labels == OU))
        kicks, pull = rng.standard_normal((n, camera.n_frames, 2)), ranges.draw_pull(rng, n)
        paths[labels == OU, :, 0] = euler_confined(kicks, np.minimum(pull, 1.9))
    return paths


def _varied(rng: Generator, labels: Ints, camera: Camera, ranges: ProcessRanges) -> Floats:
    """Steady motion, with the variants that cells and other simulators show."""
    paths = steady_paths(rng, labels, camera, ranges)
    # Motors outrun Table 1's drift by far.
    driven = (labels == DIR) & flaws.some(rng, len(labels), 0.08)
    faster = replace(ranges, drift=(ranges.drift[1], ranges.drift[1] * rng.choice([3, 10, 40])))
    paths[driven] = unit_paths(rng, labels[driven], camera.n_frames, camera.substeps, faster)
    # Jumps that keep time with the frames.
    timed = (labels == CTRW) & flaws.some(rng, len(labels), 0.25)
    by_frame = unit_paths(rng, labels[timed], camera.n_frames, 1, ranges)
    earlier = np.concatenate([by_frame[:, :1], by_frame[:, :-1]], axis=1)
    done = np.linspace(0, 1, camera.substeps + 1)[1:, None] ** rng.choice([0, 0, 1])
    paths[timed] = earlier + done * (by_frame - earlier)
    # What holds a stuck spot wanders a little, and so does the stage.
    stuck = np.flatnonzero(labels == STUCK)
    wander = unit_paths(rng, rng.integers(DIR + 1, size=len(stuck)), camera.n_frames, 1)
    extent = np.sqrt(wander.var(axis=1, keepdims=True).mean(axis=-1, keepdims=True))
    paths[stuck] = wander / extent
    return paths


def _tracked(
    rng: Generator, exposed: Floats, stuck: np.ndarray, camera: Camera, settings: TrainingSettings
) -> Floats:
    """Positions in pixels, with error, wrong links, rounding and gaps."""
    n = len(exposed)
    step_px, noise_px = draw_scales(rng, n, settings)
    if camera.noise_free:
        step_px, noise_px = log_uniform(rng, (0.15, 25), n), noise_px * stuck
    # Another magnification, or a far brighter probe.
    zoom = np.where(flaws.some(rng, n, 0.06), log_uniform(rng, (0.02, 10), n), 1)
    step_px, noise_px = step_px * zoom, noise_px * np.where(stuck, np.minimum(zoom, 1), zoom)
    wander_px = np.minimum(0.6 * noise_px, 0.1) * rng.random(n) * flaws.some(rng, n, 0.4)
    positions = exposed * np.where(stuck, wander_px, step_px)[:, None, None]
    positions += flaws.uneven_errors(rng, n, camera.n_frames) * noise_px[:, None, None]
    if not camera.noise_free:
        positions = flaws.link_wrongly(rng, positions, may_stay=~stuck)
    visible = stuck | (step_px > 0.3)  # on whole pixels, slower motion cannot be seen at all
    positions[visible] = flaws.round_off(rng, positions[visible], 0.06)
    gap_share = np.minimum(rng.exponential(0.07, n), 0.4) * flaws.some(rng, n, 0.35)
    return flaws.miss_frames(rng, positions, gap_share)


def draw_scales(
    rng: Generator, n: int, settings: TrainingSettings, usual_share: float = 0.8
) -> tuple[Floats, Floats]:
    """Step scale and localisation error in pixels: mostly in the usual ranges, else far wider."""
    usual = flaws.some(rng, n, usual_share)
    step_px = np.where(usual, log_uniform(rng, settings.step_px, n), log_uniform(rng, STEP_PX, n))
    noise_px = np.where(usual, rng.uniform(*settings.noise_px, n), log_uniform(rng, NOISE_PX, n))
    return step_px, noise_px


def draw_thresholds(rng: Generator, n: int) -> Floats:
    """In pixels: mostly the default, else none or any."""
    kind = rng.choice(3, n, p=[0.76, 0.14, 0.1])
    return np.choose(kind, [1, 0, log_uniform(rng, THRESHOLD_PX, n)])


def _features(rng: Generator, positions_px: Floats, camera: Camera) -> Floats:
    n = len(positions_px)
    held, _ = hold_still(positions_px, draw_thresholds(rng, n))
    px_per_unit = np.where(flaws.some(rng, n, 0.1), np.nan, 1)
    fits = Fits(Paths.of(positions_px), camera.stated_blur)
    return feature_matrix(fits, paper_features(held), px_per_unit)
