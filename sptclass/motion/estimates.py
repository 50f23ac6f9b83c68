"""D, α, the localisation error and each class's own figure, in frames and the positions' unit."""

import numpy as np

from sptclass.data import CLASSES, Bools, Floats, Ints
from sptclass.motion.fits import Fits
from sptclass.motion.paths import squared
from sptclass.motion.spectrum import Spectrum

BM, OU, DIR, FBM, CTRW, STUCK = range(len(CLASSES))


def estimate(fits: Fits, labels: Ints) -> dict[str, Floats]:
    """Each segment's figures under the process that `labels` gives it; NaN where none applies.

    `step` is the process's own scale: √(2 D Δt), but for CTRW the size of a jump.
    `free_step` is that of free motion, whatever the label.
    """
    paths, gaussian = fits.paths, fits.gaussian
    free, free_noise = _free_variances(fits, drifting=labels == DIR)
    confined, fractional = gaussian.confined, gaussian.fractional
    step_variance = np.select(
        [labels == OU, labels == FBM], [confined.step_variance, fractional.step_variance], free
    )
    stuck_noise = np.full(len(labels), 1 / 4)  # a squared step of 1 holds four errors
    noises = [free_noise, confined.noise_variance, free_noise, fractional.noise_variance]
    trapped_noise, jump_rate = _trapped(fits, labels == CTRW)
    speed = np.sqrt(np.maximum(squared(paths.velocity) - 2 * free / (paths.span - 1), 0))

    def only(label: int, values: Floats) -> Floats:
        return np.where(labels == label, values, np.nan)

    return {
        "d": step_variance / 2 * paths.scale**2,
        "alpha": np.where(labels == STUCK, np.nan, 2 * fractional.parameter),
        "noise": np.sqrt(np.choose(labels, [*noises, trapped_noise, stuck_noise])) * paths.scale,
        "step": np.sqrt(step_variance / jump_rate) * paths.scale,
        "free_step": np.sqrt(free) * paths.scale,
        "hurst": only(FBM, fractional.parameter),
        "radius": only(OU, np.sqrt(2 * gaussian.confined_variance()) * paths.scale),
        "speed": only(DIR, speed * paths.scale),
        "pause": only(CTRW, 1 / jump_rate),
    }


def _free_variances(fits: Fits, drifting: Bools) -> tuple[Floats, Floats]:
    """2 D Δt and the squared error of free motion, less the mean step where it is `drifting`."""
    spectrum = fits.spectrum
    velocity = (fits.paths.velocity * drifting)[:, None]
    drift = squared(velocity) * spectrum.drift_power / 2
    power = spectrum.power + drift - (spectrum.drift_overlap * velocity.conj()).real
    step_variance, jitter = _fit_line(spectrum, np.maximum(power, 1e-12 * spectrum.terms))
    noise_variance = np.maximum(jitter + fits.assumed_blur / 6 * step_variance, 0)
    return step_variance, noise_variance * (fits.gaussian.free.noise_variance > 0)


def _trapped(fits: Fits, trapped: Bools) -> tuple[Floats, Floats]:
    """The squared error and the jumps per frame of the `trapped` segments; 1 for the others."""
    noise_variance, jump_rate = np.ones((2, len(trapped)))
    if trapped.any():
        pauses = fits.pauses_of(trapped)
        noise_variance[trapped] = pauses.noise_variance
        jump_rate[trapped] = np.maximum(pauses.n_jumps, 1) / (fits.paths.n_points[trapped] - 1)
    return noise_variance, jump_rate


def _fit_line(spectrum: Spectrum, power: Floats) -> tuple[Floats, Floats]:
    """Step variance and jitter variance of free motion: maximum likelihood, by reweighting.

    Blur makes the jitter smaller, even negative, and leaves the step variance as it is.
    """
    terms = spectrum.terms
    jitter = spectrum.jitter / np.maximum(terms, 1)
    floor = 0.02 * power.sum(axis=1, keepdims=True) / terms.sum(axis=1, keepdims=True)
    moments = np.stack([terms, spectrum.jitter, spectrum.jitter * jitter, power, power * jitter])
    weights = np.ones_like(jitter)
    for _ in range(5):
        a, b, c, u, v = np.vecdot(moments, weights)
        step, noise = (c * u - b * v) / (a * c - b * b), (a * v - b * u) / (a * c - b * b)
        weights = 1 / np.maximum(step[:, None] + noise[:, None] * jitter, floor) ** 2
    return np.maximum(step, 0), noise
