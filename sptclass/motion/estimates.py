"""D, α, the localisation error and each class's own figure, in frames and the positions' unit."""

import numpy as np

from sptclass.data import CLASSES, Floats, Ints
from sptclass.motion.fits import Fits
from sptclass.motion.gaussian_fits import fit_line
from sptclass.motion.paths import squared

BM, OU, DIR, FBM, CTRW, STUCK = range(len(CLASSES))


def estimate(fits: Fits, labels: Ints) -> dict[str, Floats]:
    """Each segment's figures under the process that `labels` gives it; NaN where none applies.

    `step` is the process's own scale: √(2 D Δt), but for CTRW the size of a jump.
    """
    paths, gaussian = fits.paths, fits.gaussian
    free, free_noise = _free_variances(fits, drifting=labels == DIR)
    confined, fractional = gaussian.confined, gaussian.fractional
    step_variance = np.select(
        [labels == OU, labels == FBM], [confined.step_variance, fractional.step_variance], free
    )
    stuck_noise = np.full(len(labels), 1 / 4)  # a squared step of 1 holds four errors
    noises = [free_noise, confined.noise_variance, free_noise, fractional.noise_variance]
    trapped_noise = fits.pauses.noise_variance
    jump_rate = np.maximum(fits.pauses.n_jumps, 1) / (paths.n_points - 1)
    speed = np.sqrt(np.maximum(squared(paths.velocity) - 2 * free / (paths.span - 1), 0))

    def only(label: int, values: Floats) -> Floats:
        return np.where(labels == label, values, np.nan)

    return {
        "d": step_variance / 2 * paths.scale**2,
        "alpha": np.where(labels == STUCK, np.nan, 2 * fractional.parameter),
        "noise": np.sqrt(np.choose(labels, [*noises, trapped_noise, stuck_noise])) * paths.scale,
        "step": np.sqrt(step_variance / np.where(labels == CTRW, jump_rate, 1)) * paths.scale,
        "hurst": only(FBM, fractional.parameter),
        "radius": only(OU, np.sqrt(2 * gaussian.confined_variance) * paths.scale),
        "speed": only(DIR, speed * paths.scale),
        "pause": only(CTRW, 1 / jump_rate),
    }


def _free_variances(fits: Fits, drifting: np.ndarray) -> tuple[Floats, Floats]:
    """2 D Δt and the squared error of free motion, less the mean step where it is `drifting`."""
    spectrum = fits.spectrum
    velocity = (fits.paths.velocity * drifting)[:, None]
    drift = squared(velocity) * spectrum.drift_power / 2
    power = spectrum.power + drift - (spectrum.drift_overlap * velocity.conj()).real
    step_variance, jitter = fit_line(spectrum, np.maximum(power, 1e-12 * spectrum.terms))
    return step_variance, np.maximum(jitter + fits.assumed_blur / 6 * step_variance, 0)
