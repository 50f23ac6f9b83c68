"""The velocity that most tracks share in each window of frames, if the evidence is clear."""

from dataclasses import dataclass

import numpy as np

from sptclass.data import Bools, Floats, Ints

FEWEST_VOTES = 8
_OUTLIER_SQUARED = 9.0  # a track more than 3 standard errors off goes its own way
_CERTAIN = 40.0  # evidence is in χ² with 2 degrees of freedom


@dataclass(frozen=True)
class Votes:
    """Each track's mean velocity in each window, weighted by one over its variance."""

    window: Ints
    course: Floats  # (2, votes)
    weight: Floats
    n_windows: int

    def verdict(self) -> Floats:
        """(2, windows): the shared velocity, shrunk by as much as it may be noise."""
        mean = self._mean(self.weight)
        if not self._is_beyond_chance((mean**2).sum(axis=0) * self._sum(self.weight)):
            return np.zeros_like(mean)
        centre = self.centre()
        return centre * self._trust(centre)

    def centre(self) -> Floats:
        """The commonest velocity: the median first, since the mode is found only from nearby."""
        centre = self._mean(self.weight)
        for _ in range(8):
            centre = self._mean(self.weight / np.sqrt(1 + self._misfit(centre)))
        for _ in range(8):
            centre = self._mean(self.weight * (np.exp(-self._misfit(centre) / 8) + 1e-12))
        return centre

    def _trust(self, centre: Floats) -> Floats:
        misfit = np.minimum(self._misfit(centre), _OUTLIER_SQUARED)
        misfit_if_still = np.minimum(self._misfit(0 * centre), _OUTLIER_SQUARED)
        n_votes = self._sum(np.ones(len(misfit)))
        has_quorum = n_votes >= FEWEST_VOTES
        has_majority = has_quorum & (self._sum(misfit < _OUTLIER_SQUARED) > n_votes / 2)
        evidence = self._sum(misfit_if_still - misfit) * has_majority
        if not self._is_beyond_chance(evidence):
            return np.zeros(self.n_windows)
        usual = np.minimum(evidence, _CERTAIN)[has_quorum].mean()
        return np.where(evidence > _CERTAIN, 1.0, 1 - 2 / max(usual, 2)) * (evidence > 0)

    def _is_beyond_chance(self, evidence: Floats) -> bool:
        n = np.count_nonzero(self._sum(self.weight))
        return bool(evidence.sum() > 2.5 * n + 10 * np.sqrt(n) + 15 or evidence.max() > _CERTAIN)

    def _misfit(self, centre: Floats) -> Floats:
        return ((self.course - centre.take(self.window, axis=1)) ** 2).sum(axis=0) * self.weight

    def _mean(self, weight: Floats) -> Floats:
        sums = np.array([self._sum(weight * axis) for axis in self.course])
        return sums / np.maximum(self._sum(weight), 1e-300)

    def _sum(self, values: Floats | Bools) -> Floats:
        return np.bincount(self.window, values, self.n_windows).astype(float)
