import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from sptclass.classifier.forest import Forest
from sptclass.classifier.paper_model import fit_paper_forest, nearest_length, paper_forest
from sptclass.classifier.settings import TrainingSettings
from sptclass.motion.paper_features import paper_features
from sptclass.settings import LONGEST_SEGMENT, SHORTEST_SEGMENT
from sptclass.simulate.camera import balanced_labels
from sptclass.simulate.paper import clean_benchmark


@pytest.fixture(scope="module")
def fitted():
    """Only the third feature says anything. Neighbouring float32 values test the thresholds."""
    rng = np.random.default_rng(0)
    features = (1 + rng.integers(0, 60, (3000, 4)) * 2.0**-22).astype(np.float32) * 1000
    labels = np.digitize(features[:, 2] + rng.normal(0, 1e-3, 3000), [1000.005, 1000.01])
    forest = RandomForestClassifier(8, max_leaf_nodes=200, random_state=0).fit(features, labels)
    return forest, features


def test_arrays_vote_as_scikit_learn_does(fitted):
    forest, features = fitted
    ours = Forest.from_sklearn(forest)
    leaves = ours.walk(features).nodes[-1] - ours.roots[:, None]
    np.testing.assert_array_equal(leaves.T, forest.apply(features))
    np.testing.assert_allclose(
        ours.probabilities(features), forest.predict_proba(features), atol=4e-3
    )


def test_contributions_add_up_to_the_vote_and_name_the_telling_feature(fitted):
    forest, features = fitted
    ours, labels = Forest.from_sklearn(forest), forest.predict(features)
    gains = ours.walk(features).contributions(labels)
    prior = ours.shares[ours.roots].mean(axis=0) / 255
    votes = forest.predict_proba(features).max(axis=1)
    np.testing.assert_allclose(prior[labels] + gains.sum(axis=1), votes, atol=4e-3)
    assert np.mean(gains.argmax(axis=1) == 2) > 0.9


def test_every_length_has_a_paper_forest_within_a_tenth():
    lengths = range(SHORTEST_SEGMENT, LONGEST_SEGMENT + 1)
    assert max(abs(length / nearest_length(length) - 1) for length in lengths) <= 0.1


def test_the_shipped_paper_forest_is_what_its_seed_gives():
    fresh = fit_paper_forest(np.random.default_rng([TrainingSettings.seed, 40]), 40)
    tracks = clean_benchmark(np.random.default_rng(9), balanced_labels(500), 40)
    features = paper_features(tracks.positions_um)
    shipped = paper_forest(40).probabilities(features).argmax(axis=1)
    assert len(fresh.estimators_) == len(paper_forest(40).roots) == 10
    assert np.mean(shipped == fresh.predict(features)) > 0.85  # other versions grow other trees
