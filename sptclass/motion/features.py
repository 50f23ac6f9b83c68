"""All the features of a segment, by name."""

import numpy as np

from sptclass.data import Floats
from sptclass.motion.descriptors import DESCRIPTOR_MEANINGS, descriptors
from sptclass.motion.fits import Fits
from sptclass.motion.paper_features import PAPER_MEANINGS

UNKNOWN = -1.0

_MOTIONS = {
    "free": "free diffusion",
    "confined": "a pull towards a centre",
    "directed": "a steady drift",
    "subdiffusive": "steps that keep undoing earlier ones",
    "superdiffusive": "steps that keep following earlier ones",
    "pausing": "pauses between jumps",
}
_FIT_MEANINGS = {
    **{
        f"{name}_fit": f"Log odds that the path shows {motion} rather than another motion"
        for name, motion in _MOTIONS.items()
    },
    "stuck_fit": "Log odds that the path is localisation error alone",
    "pause_gain": "How much better pauses and jumps explain the path than free diffusion does",
    "smooth_free_fit": "Log odds of free diffusion among the motions that have no pauses",
    "smooth_fractional_fit": "Log odds of either fractional motion among those that have no pauses",
    "drift_or_memory": "Log odds of a steady drift against steps that follow earlier ones",
    "pull_or_memory": "Log odds of a pull towards a centre against steps that undo earlier ones",
    "misfit": "How far the steps' spectrum is from that of the best-fitting motion",
    "noise_share": "Log of localisation error over step scale, if the motion is free",
    "pull": "Log of the rate of return to the centre, if the motion is confined",
    "roughness": "Hurst exponent, if the motion is fractional",
    "advance": "Drift per frame over step scale, if the motion is directed",
    "jump_rate": "Jumps per frame, if the motion has pauses",
}
_ACQUISITION_MEANINGS = {
    "n_points": "Points in the segment",
    "gap_share": "Share of the segment's frames in which the spot was missed",
    "blur": "Share of each frame that was exposed; -1 if unknown",
}
# Only these two know a segment's size, and they only help to tell whether it moves at all.
_SIZE_MEANINGS = {
    "step_px": "Root mean squared step in pixels; -1 if unknown",
    "extent_px": "Root mean squared distance from the segment's centre in pixels; -1 if unknown",
}

_SCALE_FREE = PAPER_MEANINGS | DESCRIPTOR_MEANINGS | _FIT_MEANINGS | _ACQUISITION_MEANINGS
MEANINGS = _SCALE_FREE | _SIZE_MEANINGS
FEATURES = tuple(MEANINGS)
N_PAPER, N_SCALE_FREE = len(PAPER_MEANINGS), len(_SCALE_FREE)  # both lead FEATURES
# These describe the recording, so they are never the reason for a class.
CIRCUMSTANCES = tuple(_ACQUISITION_MEANINGS)
# More size or more evidence than in training is no cause for doubt.
ALWAYS_FAMILIAR = (*_SIZE_MEANINGS, *PAPER_MEANINGS, *(f for f in _FIT_MEANINGS if f != "misfit"))


def feature_matrix(fits: Fits, paper: Floats, px_per_unit: float | Floats) -> Floats:
    """(segments, FEATURES) in float32, as forests take them. An unknown `px_per_unit` is NaN."""
    paths = fits.paths
    found = descriptors(paths) | _fit_features(fits)
    step_px = paths.scale * px_per_unit
    extent_px = step_px * np.sqrt(np.exp(found["gyration"]) * paths.span / 6)
    found |= {
        "n_points": paths.n_points.astype(float),
        "gap_share": 1 - paths.n_points / paths.span,
        "blur": np.full(len(step_px), UNKNOWN if fits.blur is None else fits.blur),
        "step_px": np.nan_to_num(step_px, nan=UNKNOWN),
        "extent_px": np.nan_to_num(extent_px, nan=UNKNOWN),
    }
    matrix = np.column_stack([paper, *(found[name] for name in FEATURES[N_PAPER:])])
    return matrix.clip(-1e30, 1e30).astype(np.float32)


def _fit_features(fits: Fits) -> dict[str, Floats]:
    gaussian, evidence = fits.gaussian, fits.evidence
    smooth = {name: value for name, value in evidence.items() if name != "pausing"}
    any_smooth = np.logaddexp.reduce(list(smooth.values()))
    n_bands = np.count_nonzero(fits.spectrum.terms, axis=1)
    free = gaussian.free
    return {
        **{f"{name}_fit": _log_odds(evidence, name) for name in _MOTIONS},
        "stuck_fit": gaussian.stuck_evidence() - any_smooth,
        "pause_gain": fits.pauses.evidence,
        "smooth_free_fit": _log_odds(smooth, "free"),
        "smooth_fractional_fit": _log_odds(smooth, "subdiffusive", "superdiffusive"),
        "drift_or_memory": evidence["directed"] - evidence["superdiffusive"],
        "pull_or_memory": evidence["confined"] - evidence["subdiffusive"],
        "misfit": (gaussian.perfect_evidence() - any_smooth) / n_bands,
        "noise_share": np.log(free.noise_variance / free.step_variance + 1e-6) / 2,
        "pull": gaussian.confined.parameter,
        "roughness": gaussian.fractional.parameter,
        "advance": gaussian.directed.parameter,
        "jump_rate": fits.pauses.n_jumps / (fits.paths.n_points - 1),
    }


def _log_odds(evidence: dict[str, Floats], *names: str) -> Floats:
    against = [value for name, value in evidence.items() if name not in names]
    return np.logaddexp.reduce([evidence[name] for name in names]) - np.logaddexp.reduce(against)
