"""Give segments their classes, with the probabilities, the reasons and the estimates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sptclass.classifier.forest import Forest, Walk
from sptclass.classifier.model import MIXED, STILL, Model
from sptclass.data import Bools, Floats, Ints
from sptclass.motion.acquisition import Acquisition
from sptclass.motion.estimates import BM, CTRW, FBM, STUCK, estimate
from sptclass.motion.features import CIRCUMSTANCES, FEATURES, feature_matrix
from sptclass.motion.fits import Fits
from sptclass.motion.immobility import hold_still
from sptclass.motion.paper_features import paper_features
from sptclass.motion.paths import Paths

CLEAR = 0.7  # the least probability of a confident class
MOST_MIXED = 0.25  # the greatest probability of a mixed motion for a confident class
N_REASONS = 3
DOUBTS = (
    "",
    "no class is clear",
    "steps smaller than the error",
    "not one steady motion",
    "unlike the training tracks",
)
UNCLEAR, TOO_NOISY, UNSTEADY, UNFAMILIAR = range(1, len(DOUBTS))
_PLAIN_PAUSES = 6.0  # of pause_gain
_NOISE_SHARE = FEATURES.index("noise_share")
_IS_REASON = ~np.isin(FEATURES, CIRCUMSTANCES)

# Arrays with one row a segment:
#   label, paper_label   indices into CLASSES
#   probabilities        (segments, CLASSES)
#   doubt                an index into DOUBTS
#   reasons, evidence    (segments, N_REASONS): indices into FEATURES or -1, and their values
#   paper                (segments, 4): the paper's features
#   n_points, gap_share, n_held, frozen, and what `estimate` gives
Calls = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Classifier:
    """A model, and the paper's forest to stand beside it. With no model, that forest decides."""

    model: Model | None
    paper_forest: Forest
    acquisition: Acquisition

    def call(self, positions: Floats) -> Calls:
        """`positions` are (segments, frames, 2), with NaN in gaps; some hundreds at a time."""
        held, n_held = hold_still(positions, self.acquisition.threshold)
        paper = paper_features(held)
        fits = Fits(Paths.of(positions), self.acquisition.blur)
        paper_walk = self.paper_forest.walk(paper)
        if self.model is None:
            calls = _paper_calls(paper_walk, paper)
        else:
            features = feature_matrix(fits, paper, self.acquisition.px_per_unit)
            calls = _model_calls(self.model, features)
        return {
            **calls,
            **estimate(fits, calls["label"]),
            "paper": paper,
            "paper_label": paper_walk.probabilities().argmax(axis=1),
            "n_points": fits.paths.n_points,
            "gap_share": 1 - fits.paths.n_points / fits.paths.span,
            "n_held": n_held,
            "frozen": fits.paths.scale == 0,
        }


def class_probabilities(motion: Walk, screen: Walk, features: Floats) -> Floats:
    """Size reaches only the screen, so it cannot change the order of the five."""
    moving, still = motion.probabilities(), screen.probabilities()[:, [STILL]]
    moving[:, CTRW] *= _ctrw_prior(np.exp(features[:, _NOISE_SHARE].astype(float)))
    return np.hstack([moving / moving.sum(axis=1, keepdims=True) * (1 - still), still])


def _ctrw_prior(noise_share: Floats) -> Floats:
    """Pauses make CTRW the slowest class in training, but a slow spot need not be pausing.

    Where the error outgrows the steps, CTRW therefore needs up to 20 times the evidence.
    """
    return 0.05 + 0.95 / (1 + (noise_share / 1.3) ** 6)


def _one_leap(features: Floats, labels: Ints) -> Bools:
    """A CTRW with over half of its motion in one step may as well be a wrong link."""
    longest, n_points = (features[:, FEATURES.index(name)] for name in ("longest_step", "n_points"))
    return (labels == CTRW) & (longest > n_points / 2)


def _lost_in_error(features: Floats, labels: Ints) -> Bools:
    """Slow free motion cannot be told from FBM or CTRW when most of a step is error."""
    pause_gain, step_px = (features[:, FEATURES.index(name)] for name in ("pause_gain", "step_px"))
    alike = (labels == BM) | (labels == FBM) | ((labels == CTRW) & (pause_gain < _PLAIN_PAUSES))
    return alike & (features[:, _NOISE_SHARE] > 0) & (step_px < 1)


def _model_calls(model: Model, features: Floats) -> Calls:
    motion, screen = model.motion.walk(features), model.screen.walk(features)
    probabilities = class_probabilities(motion, screen, features)
    labels = probabilities.argmax(axis=1)
    gains = motion.contributions(np.minimum(labels, CTRW))
    if (stuck := labels == STUCK).any():
        gains[stuck] = screen.contributions(np.full(len(labels), STILL))[stuck]
    doubts = (
        ((features < model.familiar[0]) | (features > model.familiar[1])).any(axis=1),
        (screen.probabilities()[:, MIXED] > MOST_MIXED) | _one_leap(features, labels),
        _lost_in_error(features, labels),
        probabilities.max(axis=1) < CLEAR,
    )
    return {
        "label": labels,
        "probabilities": probabilities,
        "doubt": np.select(doubts, [UNFAMILIAR, UNSTEADY, TOO_NOISY, UNCLEAR]),
        **_reasons(gains * _IS_REASON, features),
    }


def _paper_calls(walk: Walk, features: Floats) -> Calls:
    probabilities = np.pad(walk.probabilities(), ((0, 0), (0, 1)))
    labels = probabilities.argmax(axis=1)
    return {
        "label": labels,
        "probabilities": probabilities,
        "doubt": np.where(probabilities.max(axis=1) < CLEAR - 1e-9, UNCLEAR, 0),
        **_reasons(walk.contributions(labels), features),
    }


def _reasons(gains: Floats, features: Floats) -> Calls:
    """The features that raised the class's vote most, if they raised it at all."""
    best = np.argsort(-gains, axis=1, kind="stable")[:, :N_REASONS]
    helped = np.take_along_axis(gains, best, axis=1) > 0
    helped[:, 0] = True
    return {
        "reasons": np.where(helped, best, -1),
        "evidence": np.take_along_axis(features, best, axis=1),
    }
