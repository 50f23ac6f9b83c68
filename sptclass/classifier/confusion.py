"""The confusions to expect of a model at a cell's speed, noise, blur and length.

Training counts a model's calls on tracks simulated under many conditions, and stores them as a
smooth function of those conditions. A run only looks its own conditions up.
"""

from dataclasses import dataclass

import numpy as np

from sptclass.data import CLASSES, Floats, Ints
from sptclass.motion.acquisition import Acquisition
from sptclass.motion.estimates import CTRW, STUCK

# What the tables cover. Conditions beyond count as the nearest that they do.
STEP_PX, NOISE_PX, THRESHOLD_PX = (0.1, 20.0), (0.02, 0.8), (0.1, 4.0)
MOST_GAP_SHARE = 0.25
_TYPICAL_NOISE_PX = 0.27
_EXACT_PAUSE_SHARE = 0.03


@dataclass(frozen=True)
class Conditions:
    """One entry a segment, or one for all."""

    n_points: Ints
    gap_share: Floats
    blur: float | None
    step_px: Floats
    noise_px: Floats
    threshold_px: Floats | float
    pixels_known: bool

    def inputs(self, labels: Ints) -> Floats:
        """The table's coordinates, each of about unit size."""
        step = self.step_px.clip(*STEP_PX)
        rescale = step / np.maximum(self.step_px, 1e-12)  # keeps the ratios, which matter most
        noise, threshold = self.noise_px * rescale, self.threshold_px * rescale
        # A stuck spot has no step, so its scale is its error.
        step = np.where(labels == STUCK, self.noise_px.clip(*NOISE_PX), step)
        noise_share = np.where(labels == STUCK, 1, noise / step)
        columns = (
            *(labels == label for label in range(len(CLASSES))),
            np.log(self.n_points / 80),
            4 * np.minimum(self.gap_share, MOST_GAP_SHARE),
            1 if self.blur is None else self.blur,
            self.blur is None,
            self.pixels_known,
            np.log(step),
            np.log(np.minimum(noise_share, 3) + 0.05) + 1,
            noise_share < 0.005,
            np.log(np.minimum(threshold / step, 20) + 0.05),
        )
        return np.column_stack(np.broadcast_arrays(*columns)).astype(float)


@dataclass(frozen=True)
class ConfusionTable:
    """P(called | true, conditions), smoothed by a small network. Each last row is a bias."""

    first: Floats
    second: Floats
    third: Floats

    def called(self, labels: Ints, conditions: Conditions) -> Floats:
        """(segments, CLASSES): how a segment of each true label would be called."""
        values = conditions.inputs(labels)
        for layer in (self.first, self.second):
            values = np.tanh(values @ layer[:-1] + layer[-1])
        odds = np.exp(values @ self.third[:-1] + self.third[-1])
        return odds / odds.sum(axis=1, keepdims=True)

    def expected(self, conditions: Conditions) -> Floats:
        """Rows are true classes and columns called ones, averaged over the conditions."""
        n = len(conditions.step_px)
        rows = [self.called(np.full(n, true), conditions).mean(0) for true in range(len(CLASSES))]
        matrix = np.round(rows, 6)
        return matrix / matrix.sum(axis=1, keepdims=True)


def cell_conditions(
    labels: Ints, figures: dict[str, Floats], acquisition: Acquisition
) -> Conditions:
    """The speeds of a cell's moving segments, all with the cell's one localisation error.

    `figures` are each segment's estimates under its own class, so that the mix does not matter.
    """
    noise = _pooled_noise(labels, figures["noise"], figures["step"])
    pixels_known = not np.isnan(acquisition.px_per_unit)
    moving = labels != STUCK if (labels != STUCK).any() else labels == STUCK
    step = figures["step"][moving]
    px_per_unit = acquisition.px_per_unit
    if not pixels_known:
        px_per_unit = _TYPICAL_NOISE_PX / max(noise, 0.05 * float(np.median(step)), 1e-30)
    return Conditions(
        n_points=figures["n_points"][moving].astype(int),
        gap_share=figures["gap_share"][moving],
        blur=acquisition.blur,
        step_px=step * px_per_unit,
        noise_px=np.full(len(step), noise * px_per_unit),
        threshold_px=acquisition.threshold * px_per_unit,
        pixels_known=pixels_known,
    )


def _pooled_noise(labels: Ints, noise: Floats, step: Floats) -> float:
    """The median error, weighted to the segments that show it best: slow and pausing ones."""
    if np.mean((labels == CTRW) & (noise == 0)) > _EXACT_PAUSE_SHARE:
        return 0.0  # no camera shows a spot exactly still, so these tracks are simulated
    hidden_by = np.where((labels == CTRW) | (labels == STUCK), 0, step**2)
    typical = float(np.median(noise**2))
    weights = 1 / (hidden_by + 2 * typical + 1e-30)
    return float(np.quantile(noise, 0.5, weights=weights, method="inverted_cdf"))
