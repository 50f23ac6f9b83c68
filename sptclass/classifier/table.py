"""Calls as the rows of segments.csv and states.csv."""

import numpy as np
import pandas as pd

from sptclass.classifier.calls import DOUBTS, Calls, Classifier
from sptclass.data import CLASSES, Floats
from sptclass.motion.acquisition import Acquisition
from sptclass.motion.features import FEATURES
from sptclass.motion.paper_features import PAPER_MEANINGS
from sptclass.motion.segments import Linked, Pieces


def call_pieces(classifier: Classifier, linked: Linked, pieces: Pieces) -> Calls:
    """The calls of all pieces, in their order."""
    if not len(pieces):
        return {name: values[:0] for name, values in classifier.call(np.zeros((1, 20, 2))).items()}
    rows, batches = zip(
        *((indices, classifier.call(positions)) for indices, positions in linked.batches(pieces)),
        strict=True,
    )
    order = np.argsort(np.concatenate(rows))
    return {name: np.concatenate([calls[name] for calls in batches])[order] for name in batches[0]}


def tabulate_calls(
    calls: Calls, linked: Linked, pieces: Pieces, acquisition: Acquisition
) -> pd.DataFrame:
    um, interval_s = acquisition.um_per_unit, acquisition.interval_s
    figures = {
        **{f"p_{name}": p for name, p in zip(CLASSES, calls["probabilities"].T, strict=True)},
        **dict(zip(PAPER_MEANINGS, calls["paper"].T, strict=True)),
        "d_um2_s": calls["d"] * um**2 / interval_s,
        "alpha": calls["alpha"],
        "loc_error_um": calls["noise"] * um,
        "hurst": calls["hurst"],
        "confinement_radius_um": calls["radius"] * um,
        "speed_um_s": calls["speed"] * um / interval_s,
        "mean_pause_s": calls["pause"] * interval_s,
    }
    table = pd.DataFrame(
        {
            "track_id": linked.track_id[pieces.start],
            "first_frame": linked.frame[pieces.start],
            "last_frame": linked.frame[pieces.stop - 1],
            "n_points": pieces.n_points,
            "class": _texts(CLASSES, calls["label"]),
            "confident": calls["doubt"] == 0,
            **{name: _rounded(values) for name, values in figures.items()},
            "why": pd.Series(_explanations(calls), dtype=str),
            "doubt": _texts(DOUBTS, calls["doubt"]),
        }
    )
    after_probabilities = list(table).index(f"p_{CLASSES[-1]}") + 1
    table.insert(after_probabilities, "class_paper", _texts(CLASSES, calls["paper_label"]))
    return table


def _texts(texts: tuple[str, ...], indices: np.ndarray) -> "pd.Series[str]":
    return pd.Series(np.array(texts, object)[indices], dtype=str)


def _rounded(values: Floats, digits: int = 8) -> Floats:
    """To significant digits. The last bits of a matrix product vary with the threads."""
    shift = 10 ** (digits - 1 - np.floor(np.log10(np.abs(values).clip(1e-12))))
    return np.rint(values * shift) / shift + 0.0


def _explanations(calls: Calls) -> np.ndarray:
    """Such as "confined_fit = 8.1; pull = -0.52". Each distinct number is formatted only once."""
    reasons, evidence = calls["reasons"], _rounded(calls["evidence"].astype(float), 3)
    which, values = pd.factorize(evidence.ravel())
    numbers = np.array([f"{value:g}" for value in values], object)[which].reshape(reasons.shape)
    names = np.array([f"{name} = " for name in FEATURES], object)[reasons]
    terms = names + numbers
    further = np.where(reasons[:, 1:] >= 0, "; " + terms[:, 1:], "")
    return terms[:, 0] + further.sum(axis=1)
