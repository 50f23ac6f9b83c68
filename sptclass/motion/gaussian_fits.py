"""How well free, confined, fractional and directed motion each explain a spectrum.

Each is tried over a grid of its own parameter and of the localisation error, with the camera's
blur. The overall scale is fitted, so that speed says nothing.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from sptclass.data import Floats
from sptclass.motion.expected_power import HURSTS, NOISES, PULLS, expected_power
from sptclass.motion.paths import squared
from sptclass.motion.spectrum import FREQUENCIES, Spectrum

ADVANCES = np.array([0.25, 0.4, 0.55, 0.7, 0.9, 1.3, 2, 3, 4.5, 7])  # DIR's, over the step scale

# Prior weights: Table 1's ranges, with a little left for what lies outside them.
_PULL_PRIOR = np.array([0.1, 0.1, 0.1, 0.1, 0.3, 1, 3, 6, 10, 15, 20, 21, 16, 6, 1])
_SUBDIFFUSIVE = np.where(abs(HURSTS - 0.225) < 0.06, 1, 0.02) * (HURSTS < 0.35)
_ADVANCE_PRIOR = np.where(ADVANCES < 1, 1, 0.1)


@dataclass(frozen=True)
class Fit:
    """One process fitted to each segment. Variances are of one coordinate, in `Paths`' units."""

    evidence: Floats  # the log-likelihood, averaged over the grid
    parameter: Floats
    step_variance: Floats  # 2 D Δt
    noise_variance: Floats


@dataclass(frozen=True)
class Posterior:
    """One process on a grid of (segments, parameter), summed over the noise."""

    peak: Floats  # the highest log-likelihood of each segment
    weights: Floats  # likelihoods, relative to that
    log_scale: Floats
    noise_share: Floats  # of variances: the error's over the step's
    noise_free: Floats  # the probability of no error at all

    @classmethod
    def of(cls, likelihood: Floats, log_scale: Floats, blur: float) -> Self:
        """From logarithms on a grid of (segments, parameter, noise)."""
        peak, prior = likelihood.max(axis=(1, 2)), _noise_prior(blur)
        relative = np.maximum(likelihood - peak[:, None, None], -60)
        weights = np.exp(relative, dtype=np.float32).astype(float)
        total, squares = weights @ prior, weights @ (prior * NOISES**2)
        log_scale, noise_free = (weights * log_scale) @ prior, weights[..., 0] * prior[0]
        return cls(
            peak.astype(float), total, log_scale / total, squares / total, noise_free / total
        )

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


@dataclass(frozen=True)
class GaussianFits:
    """Each fit is made when it is first asked for."""

    spectrum: Spectrum
    seen_share: Floats  # of the frames; a bridged gap says nothing new
    blur: float  # the exposed share of a frame

    @cached_property
    def free(self) -> Fit:
        return self._on_grid(self._shapes[:1]).fit(np.ones(1), np.zeros(1))

    @cached_property
    def confined(self) -> Fit:
        """Its parameter is the log of the pull."""
        return self._by_pull.fit(_PULL_PRIOR, np.log(PULLS))

    @cached_property
    def fractional(self) -> Fit:
        """Of any Hurst exponent."""
        return self._by_hurst.fit(np.ones(len(HURSTS)), HURSTS)

    @cached_property
    def directed(self) -> Fit:
        likelihood, log_scale = _with_drift(self.spectrum, self._shapes[0])
        posterior = Posterior.of(likelihood * self.seen_share[:, None, None], log_scale, self.blur)
        return posterior.fit(_ADVANCE_PRIOR, ADVANCES)

    def confined_variance(self) -> Floats:
        """Of the position about the centre."""
        return np.exp(self._by_pull.mean(_PULL_PRIOR, self._by_pull.log_scale - np.log(2 * PULLS)))

    def fractional_evidence(self, *, superdiffusive: bool) -> Floats:
        return self._by_hurst.evidence(_SUBDIFFUSIVE[::-1] if superdiffusive else _SUBDIFFUSIVE)

    def stuck_evidence(self) -> Floats:
        """Of localisation error alone."""
        return self.seen_share * _likelihood(self.spectrum, self.spectrum.jitter)

    def perfect_evidence(self) -> Floats:
        """Of a process that matched every band."""
        return self.seen_share * _likelihood(self.spectrum, self.spectrum.power)

    @property
    def _shapes(self) -> Floats:
        return expected_power(round(self.blur, 2))

    @cached_property
    def _by_pull(self) -> Posterior:
        return self._on_grid(self._shapes[1 : 1 + len(PULLS)])

    @cached_property
    def _by_hurst(self) -> Posterior:
        return self._on_grid(self._shapes[1 + len(PULLS) :])

    def _on_grid(self, shapes: Floats) -> Posterior:
        flat, grid = shapes.reshape(-1, len(FREQUENCIES)).T, (-1, *shapes.shape[:2])
        terms, power = self.spectrum.terms, self.spectrum.power
        n_terms, seen_share = terms.sum(axis=1, keepdims=True), self.seen_share[:, None]
        # Products in double precision, so that threads cannot show in the single-precision result.
        log_scale = np.log(power / n_terms @ (1 / flat), dtype=np.float32)
        likelihood = (terms * -seen_share @ np.log(flat)).astype(np.float32)
        likelihood -= (n_terms * seen_share).astype(np.float32) * log_scale
        return Posterior.of(likelihood.reshape(grid), log_scale.reshape(grid), self.blur)


def _noise_prior(blur: float) -> Floats:
    """Most errors are a fraction of a step. Tracks with no exposure are often simulated ones."""
    prior: Floats = np.asarray(
        np.interp(NOISES, [0.06, 0.13, 0.5, 1.1, 3], [0.3, 1, 1, 0.12, 0.03])
    )
    prior[0] = 20 if blur == 0 else 0.5
    return prior / prior.sum()


def _likelihood(spectrum: Spectrum, band_sums: Floats) -> Floats:
    """Of one shape for each segment, given as its sum in each band."""
    shape = np.where(spectrum.terms > 0, band_sums / np.maximum(spectrum.terms, 1), 1)
    n_terms = spectrum.terms.sum(axis=1)
    scale = (spectrum.power / shape).sum(axis=1) / n_terms
    return -np.vecdot(spectrum.terms, np.log(shape)) - n_terms * np.log(scale)


def _with_drift(spectrum: Spectrum, free: Floats) -> tuple[Floats, Floats]:
    """Likelihood and log scale of free motion plus each advance, averaged over its direction."""
    weights, n_terms = 1 / free.T, spectrum.terms.sum(axis=1, dtype=np.float32)[:, None, None]
    power, drift_power, overlap, log_shape = (
        sums[:, None].astype(np.float32)
        for sums in (
            spectrum.power @ weights,
            spectrum.drift_power @ weights,
            np.sqrt(squared(spectrum.drift_overlap @ weights)),
            spectrum.terms @ np.log(free.T),
        )
    )
    advance = ADVANCES[:, None].astype(np.float32)
    # The inverse step scale that is likeliest when the drift points the best way.
    pull = advance * overlap
    inverse = (pull + np.sqrt(pull**2 + 16 * power * n_terms)) / (4 * power)
    log_scale, alignment = -2 * np.log(inverse), pull * inverse
    best = alignment / 2 - advance**2 * drift_power / 2 - n_terms * log_scale - log_shape
    return best - np.log(1 + 2 * np.pi * alignment) / 2, log_scale
