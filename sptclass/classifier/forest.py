"""A scikit-learn random forest as plain arrays, so that using it needs no pickle and no import."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from sptclass.data import Floats, Ints

MOST_LEAVES = 2**15  # so that the way to a child fits in 16 bits
_SHARE_STEPS = 255
_EXPLAINING_TREES = 16


@dataclass(frozen=True)
class Forest:
    """All trees' nodes, end to end. A leaf's left child is itself, and it never goes right."""

    roots: Ints
    feature: Ints
    threshold: Floats
    to_left: Ints  # from a node to its left child; the right one follows that
    shares: Ints  # (nodes, classes), in 255ths
    depth: Ints  # of the deepest leaf, as a scalar array
    sharpness: Floats  # the power that calibrates the votes, as a scalar array
    weights: Floats  # of each class's votes, after that

    @classmethod
    def from_sklearn(cls, fitted: Any) -> Self:
        """It needs `max_leaf_nodes`, which makes scikit-learn store siblings together."""
        trees = [estimator.tree_ for estimator in fitted.estimators_]
        left, feature, threshold, value = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("children_left", "feature", "threshold", "value")
        )
        place, leaf = np.concatenate([np.arange(tree.node_count) for tree in trees]), left < 0
        # Features are float32, so a threshold rounded down to one splits them just the same.
        single = threshold.astype(np.float32)
        single = np.where(single > threshold, np.nextafter(single, -np.inf), single)
        return cls(
            roots=np.flatnonzero(place == 0),
            feature=np.where(leaf, 0, feature).astype(np.uint8),
            threshold=np.where(leaf, np.inf, single),
            to_left=np.where(leaf, 0, left - place).astype(np.uint16),
            shares=np.rint(value[:, 0] * _SHARE_STEPS).astype(np.uint8),
            depth=np.array(max(tree.max_depth for tree in trees)),
            sharpness=np.array(1.0),
            weights=np.ones(value.shape[-1]),
        )

    def is_sound(self, n_features: int, n_classes: int) -> bool:
        """Whether every walk stays within the arrays."""
        n = len(self.feature)
        farthest = np.arange(n) + self.to_left + (self.threshold != np.inf)
        return bool(
            self.shares.shape == (n, n_classes)
            and self.weights.shape == (n_classes,)
            and self.feature.max() < n_features
            and max(farthest.max(), self.roots.max()) < n
            and self.depth < 1000
        )

    def walk(self, features: Floats) -> "Walk":
        values = np.ascontiguousarray(features, np.float32).ravel()
        row_starts = np.arange(len(features)) * features.shape[1]
        nodes = [np.repeat(self.roots[:, None], len(features), axis=1)]
        for _ in range(self.depth):
            node = nodes[-1]
            right = values.take(self.feature.take(node) + row_starts) > self.threshold.take(node)
            nodes.append(node + (self.to_left.take(node) + right))
        return Walk(self, nodes, features.shape[1])

    def probabilities(self, features: Floats) -> Floats:
        batches = np.array_split(features, len(features) // 1000 + 1)
        return np.concatenate([self.walk(batch).probabilities() for batch in batches])

    def calibrated(self, features: Floats, labels: Ints) -> Self:
        """With the sharpness that makes the labels of held-out segments likeliest."""
        votes = np.maximum(self.probabilities(features), 1e-4)
        powers, right = np.linspace(0.8, 2, 61), votes[np.arange(len(labels)), labels]
        scores = [np.log(right**power / (votes**power).sum(axis=1)).sum() for power in powers]
        return replace(self, sharpness=self.sharpness * powers[np.argmax(scores)])

    def balanced(self, features: Floats) -> Self:
        """With weights that favour no class, on segments in which all are equally common."""
        votes, weights = self.probabilities(features), np.ones(len(self.weights))
        for _ in range(50):
            weighted = votes * weights
            weights /= len(weights) * (weighted / weighted.sum(axis=1, keepdims=True)).mean(axis=0)
        return replace(self, weights=self.weights * weights)


@dataclass(frozen=True)
class Walk:
    """The way of some segments down every tree."""

    forest: Forest
    nodes: list[Ints]  # at each depth, (trees, segments)
    n_features: int

    def probabilities(self) -> Floats:
        votes = self.forest.shares.take(self.nodes[-1], axis=0).sum(axis=0, dtype=np.uint32)
        votes = votes.astype(float) ** self.forest.sharpness * self.forest.weights
        return votes / votes.sum(axis=1, keepdims=True)

    def contributions(self, labels: Ints) -> Floats:
        """(segments, features): how much each feature's splits raised the vote for `labels`."""
        nodes = np.stack([level[:_EXPLAINING_TREES] for level in self.nodes])
        shares = self.forest.shares.take(nodes * self.forest.shares.shape[1] + labels)
        gains = np.diff(shares.astype(np.int16), axis=0)
        cells = self.forest.feature.take(nodes[:-1]) + np.arange(len(labels)) * self.n_features
        totals = np.bincount(cells.ravel(), gains.ravel(), len(labels) * self.n_features)
        return totals.reshape(-1, self.n_features) / (_SHARE_STEPS * nodes.shape[1])
