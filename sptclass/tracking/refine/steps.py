"""How likely a step is for the track that makes it."""

import numpy as np

from sptclass.data import Bools, Floats, Ints
from sptclass.tracking.parameters import Parameters
from sptclass.tracking.refine.chains import Chains
from sptclass.tracking.spots import NONE, Places, without_gaps

_WINDOW_STEPS = 15  # on each side
_BORROWED_STEPS = 1  # from the whole movie, which is all that a lone spot has
# Student's t, not a Gaussian: a trapped particle's rare jump must not count as impossible.
_DEGREES_OF_FREEDOM = 5


class StepModel:
    """Knows each track's step size near each spot, and nothing else: no direction, no class."""

    def __init__(
        self, spots: Places, precision_px: Floats, successor: Ints, parameters: Parameters
    ) -> None:
        self.spots, self._parameters = spots, parameters
        self.chains = Chains(successor)
        onward = without_gaps(spots, successor)
        lengths = np.sqrt(spots.squared_steps(np.arange(len(spots)), onward))
        self.step_lengths = np.where(onward != NONE, lengths, np.nan)
        overall = lengths[onward != NONE].mean() if (onward != NONE).any() else 1.0
        sums = self.chains.running_sums(self.step_lengths)
        total, count = self.chains.window(sums, slice(None), -_WINDOW_STEPS, _WINDOW_STEPS - 1)
        # From lengths, not their squares, with which one wrong link would vouch for itself.
        mean_length = (total + _BORROWED_STEPS * overall) / (count + _BORROWED_STEPS)
        self._variance = mean_length**2 * 2 / np.pi
        self._error_variance = np.maximum(precision_px, 1e-3) ** 2

    def _step_variance(self, sources: Ints, targets: Ints) -> Floats:
        """Of a step between two spots, on one axis."""
        lag = self.spots.frame[targets] - self.spots.frame[sources]
        motion = lag * (self._variance[sources] + self._variance[targets]) / 2
        return motion + self._error_variance[sources] + self._error_variance[targets]

    def sigmas(self, sources: Ints, targets: Ints) -> Floats:
        """Each step's length in standard deviations."""
        return np.sqrt(
            self.spots.squared_steps(sources, targets) / self._step_variance(sources, targets)
        )

    def surprise(self, sources: Ints, targets: Ints) -> Floats:
        """Minus the log of each step's probability density."""
        variance = self._step_variance(sources, targets)
        scale = variance * (_DEGREES_OF_FREEDOM - 2)
        tail = np.log1p(self.spots.squared_steps(sources, targets) / scale)
        return (
            np.log(2 * np.pi * scale / _DEGREES_OF_FREEDOM) + (_DEGREES_OF_FREEDOM / 2 + 1) * tail
        )

    def allows(self, sources: Ints, targets: Ints) -> Bools:
        """Whether each step is within the distances and the gap that were set."""
        limits = self._parameters
        lag = self.spots.frame[targets] - self.spots.frame[sources]
        reach_px = np.where(lag == 1, limits.link_distance_px, limits.gap_distance_px)
        return (self.spots.squared_steps(sources, targets) <= reach_px**2) & (
            lag <= limits.max_gap + 1
        )
