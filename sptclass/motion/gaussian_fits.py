"""How well free, confined, fractional and directed motion each explain a spectrum.

Each is tried over a grid of its own parameter and of the localisation error, with the camera's
blur. The overall scale is fitted, so that speed says nothing.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import gamma

import numpy as np

from sptclass.data import Floats
from sptclass.motion.paths import squared
from sptclass.motion.spectrum import FREQUENCIES, Spectrum, jitter_power

NOISES = np.r_[0, np.geomspace(0.06, 3, 19)]  # error over the step scale √(2 D Δt)
PULLS = np.geomspace(0.008, 3, 15)  # OU's rate, per frame
HURSTS = np.linspace(0.025, 0.975, 20)
ADVANCES = np.array([0.25, 0.4, 0.55, 0.7, 0.9, 1.3, 2, 3, 4.5, 7])  # DIR's, over the step scale

# Prior weights: Table 1's ranges, with a little left for what lies outside them.
_PULL_PRIOR = np.array([0.1, 0.1, 0.1, 0.1, 0.3, 1, 3, 6, 10, 15, 20, 21, 16, 6, 1])
_SUBDIFFUSIVE = np.where(abs(HURSTS - 0.225) < 0.06, 1, 0.02) * (HURSTS < 0.35)
_SUPERDIFFUSIVE = _SUBDIFFUSIVE[::-1]
_ADVANCE_PRIOR = np.where(ADVANCES < 1, 1, 0.1)
_ALIASES = 24


@dataclass(frozen=True)
class Fit:
    """One process fitted to each segment. Variances are of one coordinate, in `Paths`' units."""

    evidence: Floats  # the log-likelihood, averaged over the grid
    parameter: Floats
    step_variance: Floats  # 2 D Δt
    noise_variance: Floats


@dataclass(frozen=True)
class GaussianFits:
    free: Fit
    confined: Fit  # the parameter is log pull
    fractional: Fit  # of any Hurst exponent
    directed: Fit  # the parameter is the advance
    subdiffusive_evidence: Floats
    superdiffusive_evidence: Floats
    stuck_evidence: Floats  # of localisation error alone
    perfect_evidence: Floats  # of a process that matched every band
    confined_variance: Floats  # of the position about the centre


def fit_gaussian(spectrum: Spectrum, seen_share: Floats, blur: float) -> GaussianFits:
    """`blur` is the exposed share of a frame. Bridged gaps say nothing new, hence `seen_share`."""
    shapes = _shapes(round(blur, 2))
    n_terms = spectrum.terms.sum(axis=1)

    def on_grid(shape: Floats) -> tuple[Floats, Floats]:
        flat, grid = shape.reshape(-1, len(FREQUENCIES)).T, (-1, *shape.shape[:2])
        log_scale = np.log(spectrum.power @ (1 / flat) / n_terms[:, None])
        cost = spectrum.terms @ np.log(flat) + n_terms[:, None] * log_scale
        return (cost * -seen_share[:, None]).reshape(grid), log_scale.reshape(grid)

    noise_prior = _noise_prior(blur)
    free, confined, fractional = (
        _Posterior(*on_grid(shape), noise_prior) for shape in np.split(shapes, [1, 1 + len(PULLS)])
    )
    directed = _Posterior(*_with_drift(spectrum, shapes[0], seen_share), noise_prior)
    return GaussianFits(
        free=free.fit(np.ones(1), np.zeros(1)),
        confined=confined.fit(_PULL_PRIOR, np.log(PULLS)),
        fractional=fractional.fit(np.ones(len(HURSTS)), HURSTS),
        directed=directed.fit(_ADVANCE_PRIOR, ADVANCES),
        subdiffusive_evidence=fractional.evidence(_SUBDIFFUSIVE),
        superdiffusive_evidence=fractional.evidence(_SUPERDIFFUSIVE),
        stuck_evidence=seen_share * _likelihood(spectrum, spectrum.jitter),
        perfect_evidence=seen_share * _likelihood(spectrum, spectrum.power),
        confined_variance=np.exp(
            confined.mean(_PULL_PRIOR, confined.log_scale - np.log(2 * PULLS))
        ),
    )


class _Posterior:
    """Likelihoods on a grid of (segments, parameter, noise), summed over the noise."""

    def __init__(self, likelihood: Floats, log_scale: Floats, noise_prior: Floats) -> None:
        self.peak = likelihood.max(axis=(1, 2))
        weights = np.exp(np.maximum(likelihood - self.peak[:, None, None], -300))
        self.weights = weights @ noise_prior
        self.noise_free = weights[..., 0] * noise_prior[0] / self.weights
        self.log_scale = (weights * log_scale) @ noise_prior / self.weights
        self.noise_share = weights @ (noise_prior * NOISES**2) / self.weights

    def evidence(self, prior: Floats) -> Floats:
        return self.peak + np.log(self.weights @ prior / prior.sum())

    def mean(self, prior: Floats, values: Floats) -> Floats:
        return (self.weights * values) @ prior / (self.weights @ prior)

    def fit(self, prior: Floats, parameters: Floats) -> Fit:
        noise_variance = self.mean(prior, self.noise_share * np.exp(self.log_scale))
        return Fit(
            evidence=self.evidence(prior),
            parameter=self.mean(prior, parameters),
            step_variance=np.exp(self.mean(prior, self.log_scale)),
            noise_variance=noise_variance * (self.mean(prior, self.noise_free) < 0.5),
        )


def _noise_prior(blur: float) -> Floats:
    """Even in log error up to the step scale. Tracks with no exposure are often simulated ones."""
    prior = np.where(NOISES < 1.3, 1, 0.2)
    prior[0] = 20 if blur == 0 else 2
    return prior / prior.sum()


def _likelihood(spectrum: Spectrum, band_sums: Floats) -> Floats:
    """Of one shape for each segment, given as its sum in each band."""
    shape = np.where(spectrum.terms > 0, band_sums / np.maximum(spectrum.terms, 1), 1)
    n_terms = spectrum.terms.sum(axis=1)
    scale = (spectrum.power / shape).sum(axis=1) / n_terms
    return -np.vecdot(spectrum.terms, np.log(shape)) - n_terms * np.log(scale)


def _with_drift(spectrum: Spectrum, free: Floats, seen_share: Floats) -> tuple[Floats, Floats]:
    """Likelihood and log scale of free motion plus each advance, averaged over its direction."""
    weights, n_terms = 1 / free.T, spectrum.terms.sum(axis=1)[:, None, None]
    power, drift_power, overlap, log_shape = (
        sums[:, None]
        for sums in (
            spectrum.power @ weights,
            spectrum.drift_power @ weights,
            np.sqrt(squared(spectrum.drift_overlap @ weights)),
            spectrum.terms @ np.log(free.T),
        )
    )
    advance = ADVANCES[:, None]
    # The inverse step scale that is likeliest when the drift points the best way.
    pull = advance * overlap
    inverse = (pull + np.sqrt(pull**2 + 16 * power * n_terms)) / (4 * power)
    log_scale, alignment = -2 * np.log(inverse), pull * inverse
    best = alignment / 2 - advance**2 * drift_power / 2 - n_terms * log_scale - log_shape
    any_direction = best - np.log1p(2 * np.pi * alignment) / 2
    return any_direction * seen_share[:, None, None], log_scale


@lru_cache(maxsize=16)
def _shapes(blur: float) -> Floats:
    """(free, then each pull, then each Hurst exponent; noises; bands): the expected power."""
    aliases = np.abs(FREQUENCIES + 2 * np.pi * np.arange(-_ALIASES, _ALIASES + 1)[:, None])
    exposure = np.sinc(blur * aliases / (2 * np.pi)) ** 2
    hurst = np.r_[0.5, HURSTS][:, None]
    strength = np.array([[gamma(2 * h + 1) * np.sin(np.pi * h)] for h in hurst[:, 0]])
    # The aliases beyond those summed, as an integral; any exposure averages them away.
    beyond = (blur == 0) * ((2 * _ALIASES + 1) * np.pi) ** (-2 * hurst) / (2 * np.pi * hurst)
    fractional = strength * ((aliases ** (-2 * hurst[..., None] - 1) * exposure).sum(1) + beyond)
    confined = (exposure / (PULLS[:, None, None] ** 2 + aliases**2)).sum(axis=1) + beyond[0]
    positions = np.concatenate([fractional[:1], confined, fractional[1:]])
    return jitter_power(FREQUENCIES) * (positions[:, None] + NOISES[:, None] ** 2)


def fit_line(spectrum: Spectrum, power: Floats) -> tuple[Floats, Floats]:
    """Step variance and jitter variance of free motion, by maximum likelihood with no grid.

    Blur makes the jitter smaller, even negative, and leaves the step variance as it is.
    """
    terms = spectrum.terms
    jitter = spectrum.jitter / np.maximum(terms, 1)
    weights = np.ones_like(jitter)
    for _ in range(6):
        weighted = weights * jitter
        a, b, c = (np.vecdot(terms, w) for w in (weights, weighted, weighted * jitter))
        u, v = np.vecdot(power, weights), np.vecdot(power, weighted)
        step, noise = (c * u - b * v) / (a * c - b * b), (a * v - b * u) / (a * c - b * b)
        floor = 0.02 * power.sum(axis=1) / terms.sum(axis=1)
        weights = np.maximum(step[:, None] + noise[:, None] * jitter, floor[:, None]) ** -2
    return np.maximum(step, 0), noise
