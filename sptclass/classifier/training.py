"""Train models from a seed."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
from numpy.random import Generator

from sptclass.classifier.calls import class_probabilities
from sptclass.classifier.confusion import ConfusionTable
from sptclass.classifier.examples import NO_CLASS, Examples, draw_examples
from sptclass.classifier.forest import Forest
from sptclass.classifier.model import MIXED, Model, part_arrays, save_model
from sptclass.classifier.paper_model import LENGTHS, fit_paper_forest, nearest_length
from sptclass.classifier.settings import TrainingSettings
from sptclass.classifier.trials import TRIAL_TRACKS, Trial, draw_trial, tabulate
from sptclass.data import Floats, Ints, Progress, no_progress
from sptclass.motion.estimates import STUCK
from sptclass.motion.features import ALWAYS_FAMILIAR, FEATURES, N_SCALE_FREE

_BATCH_HUNDREDS = 2
_MOST_PER_TREE = 350_000
_HELD_OUT = 0.04  # of the examples, to calibrate the probabilities


def train(settings: TrainingSettings, path: Path, progress: Progress = no_progress) -> None:
    """Write a model for `--model`."""
    save_model(fit_model(settings, progress), asdict(settings), path)


def fit_model(settings: TrainingSettings, progress: Progress = no_progress) -> Model:
    for_examples, for_motion, for_screen, for_trials = np.random.default_rng(settings.seed).spawn(4)
    examples = _examples(for_examples, settings, progress)
    features, labels = examples.features, examples.labels
    moving = (labels != NO_CLASS) & (labels != STUCK)
    progress("Growing trees", 0, 2)
    motion = _grow(for_motion, features[moving, :N_SCALE_FREE], labels[moving], settings.trees, 4.5)
    progress("Growing trees", 1, 2)
    screen = _grow(for_screen, features, examples.screen_labels, -(-settings.trees // 3), 2.5)
    progress("Growing trees", 2, 2)
    progress("Counting confusions", 0, 1)
    motion, confusion = _try_out(for_trials, settings, motion, screen)
    progress("Counting confusions", 1, 1)
    return Model(motion, screen, confusion, _familiar(features[examples.screen_labels != MIXED]))


def _try_out(
    rng: Generator, settings: TrainingSettings, motion: Forest, screen: Forest
) -> tuple[Forest, ConfusionTable]:
    """The variants among the examples favour some classes, so even that out before counting."""
    trials = (draw_trial(rng, settings) for _ in range(1 + settings.size // 20 // TRIAL_TRACKS))
    motion = motion.balanced(np.concatenate([t.features()[t.labels != STUCK] for t in trials]))

    def call(trial: Trial) -> Ints:
        features = trial.features()
        walks = motion.walk(features), screen.walk(features)
        return class_probabilities(*walks, features).argmax(axis=1)

    return motion, tabulate(rng, settings, call)


def _examples(rng: Generator, settings: TrainingSettings, progress: Progress) -> Examples:
    n_batches, batches = settings.size // (100 * _BATCH_HUNDREDS), []
    for done in range(n_batches):
        batches.append(draw_examples(rng, settings, _BATCH_HUNDREDS))
        progress("Simulating tracks", done + 1, n_batches)
    return Examples(
        np.concatenate([batch.features for batch in batches]),
        np.concatenate([batch.labels for batch in batches]),
        np.concatenate([batch.screen_labels for batch in batches]),
    )


def _grow(rng: Generator, features: Floats, labels: Ints, n_trees: int, detail: float) -> Forest:
    """A calibrated forest whose trees have `detail` times √examples leaves."""
    from sklearn.ensemble import RandomForestClassifier

    held_out = rng.random(len(labels)) < _HELD_OUT
    forest = RandomForestClassifier(
        n_trees,
        criterion="entropy",
        max_depth=18,
        min_samples_leaf=8,
        max_features=12,
        max_leaf_nodes=round(detail * len(labels) ** 0.5),
        max_samples=min(0.8, _MOST_PER_TREE / len(labels)),
        n_jobs=-1,
        random_state=rng.integers(2**32),
    ).fit(features[~held_out], labels[~held_out])
    return Forest.from_sklearn(forest).calibrated(features[held_out], labels[held_out])


def _familiar(features: Floats) -> Floats:
    """The range of each feature, less its rarest values, widened by a tenth."""
    low, high = np.quantile(features, [1e-4, 1 - 1e-4], axis=0)
    margin = np.where(np.isin(FEATURES, ALWAYS_FAMILIAR), np.inf, (high - low) / 10)
    return np.array([low - margin, high + margin])


def train_paper_models(path: Path, seed: int = TrainingSettings.seed) -> None:
    """Write the paper's forest for every shipped length, and their confusions."""
    forests = {
        length: Forest.from_sklearn(fit_paper_forest(np.random.default_rng([seed, length]), length))
        for length in LENGTHS
    }

    def call(trial: Trial) -> Ints:
        forest = forests[nearest_length(int(np.median(trial.conditions.n_points)))]
        return forest.probabilities(trial.paper).argmax(axis=1)

    confusion = tabulate(np.random.default_rng(seed), TrainingSettings(), call)
    arrays = part_arrays("confusion", confusion)
    for length, forest in forests.items():
        arrays |= part_arrays(f"forest_{length}", forest)
    np.savez_compressed(path, **arrays)
