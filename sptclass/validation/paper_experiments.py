"""The paper's experiments on its own forest: Tables 2 and 3, and Figures 3, 6 and 7."""

import numpy as np
from numpy.random import Generator

from sptclass.classifier.forest import Forest
from sptclass.data import MOTION_CLASSES, Floats, Ints
from sptclass.motion.estimates import DIR
from sptclass.motion.immobility import hold_still
from sptclass.motion.paper_features import PAPER_MEANINGS, paper_features
from sptclass.motion.paths import as_points, squared
from sptclass.simulate.camera import KnownTracks, observe
from sptclass.validation.published import USUAL_LENGTH
from sptclass.validation.samples import clean_sets, paper_forests, streams
from sptclass.validation.scores import Key, Readings, Trial, class_readings
from sptclass.validation.settings import ValidationSettings

IMPORTANCE_LENGTHS, N_PERMUTATIONS = (70, 100, 200), 10
CONFIDENCES = tuple(range(1, 10))  # L_c
# In standard deviations of the noise. The first is the paper's; it holds too few pauses still.
THRESHOLDS = {"paper": np.sqrt(2), "paper_doubled_threshold": 2 * np.sqrt(2)}
MISMATCH_LENGTHS = tuple(range(70, 131, 10))


def clean_tracks(settings: ValidationSettings, length: int) -> Readings:
    """A row of Tables 2 and 3, and the importances of Figure 3."""
    forests, rngs = paper_forests(settings, length), streams(settings, f"shuffle {length}")
    for forest, rng, tracks in zip(forests, rngs, clean_sets(settings, length), strict=True):
        trial, features = Trial("clean", "paper", length), paper_features(tracks.positions_um)
        yield from class_readings(trial, tracks.labels, _called(forest, features))
        if length in IMPORTANCE_LENGTHS:
            drops = recall_drops(rng, forest, features, tracks.labels)
            for feature, by_class in zip(PAPER_MEANINGS, drops, strict=True):
                for name, drop in zip(MOTION_CLASSES, by_class, strict=True):
                    yield Key(trial, f"importance_{feature}", name), drop


def recall_drops(rng: Generator, forest: Forest, features: Floats, truth: Ints) -> Floats:
    """(features, classes): the recall lost when one feature is shuffled among the tracks."""

    def recalls(given: Floats) -> Floats:
        return np.bincount(truth, _called(forest, given) == truth) / np.bincount(truth)

    def recalls_without(column: int) -> Floats:
        shuffled = features.copy()
        shuffled[:, column] = rng.permutation(features[:, column])
        return recalls(shuffled)

    columns = range(features.shape[1])
    left = [[recalls_without(column) for column in columns] for _ in range(N_PERMUTATIONS)]
    return recalls(features) - np.mean(left, axis=0)


def localisation_noise(settings: ValidationSettings) -> Readings:
    """Figure 6: trained on clean tracks, tested on noisy ones after an immobility threshold."""
    forests, rngs = paper_forests(settings, USUAL_LENGTH), streams(settings, "noise")
    for forest, rng, tracks in zip(forests, rngs, clean_sets(settings, USUAL_LENGTH), strict=True):
        displacement = expected_displacement(tracks)
        for confidence in CONFIDENCES:
            sigma = displacement / confidence
            noisy = observe(rng, tracks.positions_um[:, :, None], 0, sigma)
            for method, threshold in THRESHOLDS.items():
                called = _called(forest, paper_features(hold_still(noisy, threshold * sigma)[0]))
                yield from class_readings(Trial("noise", method, confidence), tracks.labels, called)


def expected_displacement(tracks: KnownTracks) -> Floats:
    """√(D Δt + μ² Δt²) of Equation 1, with D from each track's MSD at one frame."""
    steps = np.diff(as_points(tracks.positions_um))
    drift = steps.mean(axis=1) * (tracks.labels == DIR)
    return np.sqrt(squared(steps - drift[:, None]).mean(axis=1) / 4 + squared(drift))


def length_mismatch(settings: ValidationSettings) -> Readings:
    """Figure 7: trained at the usual length, tested at others."""
    forests = paper_forests(settings, USUAL_LENGTH)
    for length in MISMATCH_LENGTHS:
        for forest, tracks in zip(forests, clean_sets(settings, length), strict=True):
            called = _called(forest, paper_features(tracks.positions_um))
            yield from class_readings(Trial("mismatch", "paper", length), tracks.labels, called)


def _called(forest: Forest, features: Floats) -> Ints:
    return forest.probabilities(features).argmax(axis=1)
