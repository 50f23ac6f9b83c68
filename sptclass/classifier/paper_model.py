"""The paper's classifier: ten trees on four features, from 5,000 clean tracks of one length."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator

from sptclass.classifier.confusion import ConfusionTable
from sptclass.classifier.forest import MOST_LEAVES, Forest
from sptclass.classifier.model import SHIPPED, read_part
from sptclass.motion.paper_features import paper_features

N_TREES, N_TRACKS = 10, 5000
# A forest is shipped for each. Every length is within a tenth of one, which the paper allows.
LENGTHS = (
    *(20, 24, 27, 30, 35, 40, 45, 50, 60, 70, 80, 90),
    *(100, 120, 135, 150, 175, 200, 240, 270, 300, 350, 420, 500, 600, 700, 780, 880, 1000),
)


def nearest_length(length: int) -> int:
    return min(LENGTHS, key=lambda shipped: abs(np.log(shipped / length)))


@lru_cache(maxsize=len(LENGTHS))
def paper_forest(length: int) -> Forest:
    with np.load(SHIPPED / "paper.npz") as archive:
        return read_part(archive, f"forest_{nearest_length(length)}", Forest)


def paper_confusion() -> ConfusionTable:
    with np.load(SHIPPED / "paper.npz") as archive:
        return read_part(archive, "confusion", ConfusionTable)


def fit_paper_forest(rng: Generator, length: int) -> Any:
    """A fitted scikit-learn forest, trained as the paper's was."""
    from sklearn.ensemble import RandomForestClassifier

    from sptclass.simulate.camera import balanced_labels
    from sptclass.simulate.paper import clean_benchmark

    tracks = clean_benchmark(rng, balanced_labels(N_TRACKS), length)
    # The limit on leaves is never reached: it only sets the order in which nodes are stored.
    forest = RandomForestClassifier(
        N_TREES, max_leaf_nodes=MOST_LEAVES, random_state=rng.integers(2**32)
    )
    return forest.fit(paper_features(tracks.positions_um), tracks.labels)
