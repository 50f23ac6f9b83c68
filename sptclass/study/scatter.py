"""The variance of a weighted mean, or of a difference of two, from how its units scatter.

This is the CR2 cluster-robust estimate, with Bell and McCaffrey's degrees of freedom. With equal
weights it gives Welch's t statistic, or the paired one where clusters span both sides.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sptclass.data import Floats, Ints


@dataclass(frozen=True)
class Units:
    """Cells or dishes: a row of values each. A dish is one condition in one replicate."""

    values: Floats
    weights: Floats
    loads: Floats  # the signed part of each in the estimate
    strata: Ints  # units of one stratum share a true mean
    clusters: Ints  # units of one cluster may be correlated

    @classmethod
    def of(cls, values: Floats, weights: Floats, sides: Ints, signs: Ints) -> "Units":
        """Independent units, whose mean on each side counts with that side's sign."""
        loads = signs[sides] * weights / np.bincount(sides, weights)[sides]
        return cls(values, weights, loads, sides, np.arange(len(sides)))

    @property
    def estimate(self) -> Floats:
        return self.loads @ self.values

    @property
    def are_paired(self) -> bool:
        return len(self.clusters) == 2 * len(set(self.clusters))

    def scatter(self) -> tuple[Floats, float]:
        """The covariance of the estimate, and its degrees of freedom."""
        to_mean = _averaging(self.strata, self.strata, self.weights)
        free = 1 - np.diag(to_mean)  # 0 for a unit alone in its stratum, which has no residual
        scales = self.loads / np.sqrt(np.where(free > 1e-9, free, np.inf))
        in_cluster = np.unique(self.clusters)[:, None] == self.clusters
        to_influence = (in_cluster * scales) @ (np.eye(len(scales)) - to_mean)
        influences = to_influence @ self.values
        expected = (to_influence / self.weights) @ to_influence.T
        return influences.T @ influences, effective_rank(expected)

    def pooled(self, replicates: NDArray[np.str_]) -> tuple["Units", "Units"]:
        """The same estimate twice: from the dishes, and from the cells within them."""
        _, days = np.unique(replicates, return_inverse=True)
        _, first, dish_of = np.unique(
            days * 2 + self.strata, return_index=True, return_inverse=True
        )
        to_dish = _averaging(np.arange(len(first)), dish_of, self.weights)
        # A replicate weighs the same on both sides, so that what its dishes share cancels.
        sizes = np.full(days.max() + 1, np.inf)
        np.minimum.at(sizes, days[first], np.bincount(dish_of, self.weights))
        weights = (sizes / (sizes + 1))[days[first]]
        signs = np.sign(np.bincount(self.strata, self.loads)).astype(int)
        dishes = Units.of(to_dish @ self.values, weights, self.strata[first], signs)
        cells = replace(self, loads=dishes.loads @ to_dish, strata=dish_of)
        return replace(dishes, clusters=days[first]), cells


def effective_rank(covariance: Floats) -> float:
    """How many equal, independent variances a matrix is worth."""
    size = np.sum(covariance**2)
    return float(np.trace(covariance) ** 2 / size) if size > 1e-40 else 1.0


def _averaging(wanted: Ints, labels: Ints, weights: Floats) -> Floats:
    """The matrix that gives the weighted mean of the units with each wanted label."""
    parts = (wanted[:, None] == labels) * weights
    return parts / parts.sum(axis=1, keepdims=True)
