"""Every process fitted to a batch of segments."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import TypeVar

import numpy as np

from sptclass.data import Bools, Floats
from sptclass.motion.gaussian_fits import Fit, GaussianFits
from sptclass.motion.paths import Paths
from sptclass.motion.pause_fit import PauseFit, fit_pauses
from sptclass.motion.spectrum import Spectrum, step_spectrum

Rows = TypeVar("Rows", Paths, Fit, PauseFit)


@dataclass(frozen=True)
class Fits:
    """Each fit is made when it is first asked for."""

    paths: Paths
    blur: float | None  # the exposed share of a frame, if known

    @property
    def assumed_blur(self) -> float:
        """Full blur if unknown: less blur looks just like it with a larger localisation error."""
        return 1.0 if self.blur is None else self.blur

    @cached_property
    def spectrum(self) -> Spectrum:
        return step_spectrum(self.paths)

    @cached_property
    def gaussian(self) -> GaussianFits:
        seen_share = (self.paths.n_points - 1) / (self.paths.span - 1)
        return GaussianFits(self.spectrum, seen_share, self.assumed_blur)

    @cached_property
    def pauses(self) -> PauseFit:
        return fit_pauses(self.paths, self.gaussian.free, self.assumed_blur)

    def pauses_of(self, rows: Bools) -> PauseFit:
        """The costliest fit, for some segments only unless it has been made for all."""
        if "pauses" in vars(self):
            return _select(self.pauses, rows)
        paths, free = _select(self.paths, rows), _select(self.gaussian.free, rows)
        return fit_pauses(paths, free, self.assumed_blur)

    @cached_property
    def evidence(self) -> dict[str, Floats]:
        """The log-likelihood of each kind of motion, in `Paths`' units."""
        gaussian = self.gaussian
        return {
            "free": gaussian.free.evidence,
            "confined": gaussian.confined.evidence,
            "directed": gaussian.directed.evidence,
            "subdiffusive": gaussian.fractional_evidence(superdiffusive=False) - np.log(2),
            "superdiffusive": gaussian.fractional_evidence(superdiffusive=True) - np.log(2),
            "pausing": gaussian.free.evidence + self.pauses.capped_evidence,
        }


def _select(batch: Rows, rows: Bools) -> Rows:
    return type(batch)(*(getattr(batch, field.name)[rows] for field in fields(batch)))
