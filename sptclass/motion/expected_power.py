"""The spectrum that each Gaussian process gives through a camera, on a grid of its parameters."""

from functools import lru_cache
from math import gamma

import numpy as np

from sptclass.data import Floats
from sptclass.motion.spectrum import FREQUENCIES, jitter_power

NOISES = np.r_[0, np.geomspace(0.06, 3, 19)]  # error over the step scale √(2 D Δt)
PULLS = np.geomspace(0.008, 3, 15)  # OU's rate, per frame
HURSTS = np.linspace(0.025, 0.975, 20)
_ALIASES = 24


@lru_cache(maxsize=16)
def expected_power(blur: float) -> Floats:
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
