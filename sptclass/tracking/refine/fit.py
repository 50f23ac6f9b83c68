"""Least-squares fits of the PSF to many spots at once, each allowing for its neighbours' light.

The PSF is a product of two one-dimensional bells, so every sum over a window is a product of sums
along its sides, and a neighbour's light is taken off without ever being drawn.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sptclass.data import Bools, Floats, Ints, Pixels
from sptclass.tracking.optics import Psf
from sptclass.tracking.pairing import near_pairs
from sptclass.tracking.patches import Patches, bell, dot
from sptclass.tracking.spots import Places

_MOST_ROUNDS = 20
_SETTLED_PX = 0.02
_LONGEST_MOVE_SIGMAS = 0.5  # in one round
_PRIOR_WEIGHT = 0.5  # of a known brightness, against that measured in one frame


@dataclass(frozen=True)
class Emitters(Places):
    """Spots being fitted. Where two overlap, their known brightness keeps the fit steady."""

    amplitude: Floats
    known_amplitude: Floats  # NaN leaves the amplitude free


@dataclass(frozen=True)
class Fitted(Places):
    amplitude: Floats
    pixel_noise: Floats  # from what the fit leaves unexplained in the window
    core_variance: Floats  # the same, in the pixels that decide the position
    crowding: Floats  # 0 alone, 1 on top of another spot


class Fit:
    """The joint fit of some frames' emitters, which are in frame order."""

    def __init__(
        self, frames: Mapping[int, Pixels], emitters: Emitters, psf: Psf, saturation: float
    ) -> None:
        self.emitters, self._sigma_px = emitters, psf.sigma_px
        self._patches = Patches.around(frames, emitters, psf.half)
        self._clipped = self._patches.values >= saturation if saturation < math.inf else None
        self._totals = self._patches.values.sum(axis=(0, 1))
        self._background = np.zeros(len(emitters))
        self.free_amplitude = emitters.amplitude.copy()  # what the pixels alone say
        self._crowding = np.zeros(len(emitters))
        i, j, _ = near_pairs(emitters, emitters, psf.half + 3 * psf.sigma_px)
        self._spot, self._neighbour = i[i != j], j[i != j]

    def settle(self, unsettled: Bools | None = None, rounds: int = _MOST_ROUNDS) -> None:
        """Move the emitters, in place, until they stay put."""
        active = np.ones(len(self.emitters), bool) if unsettled is None else unsettled.copy()
        for _ in range(rounds):
            rows = np.flatnonzero(active)
            if not len(rows):
                break
            active[rows] = self._improve(rows) > _SETTLED_PX
            active[self._spot[active[self._neighbour]]] = True

    def switch_off(self, dark: Bools) -> None:
        """Take some emitters' light away, and let their neighbours settle again."""
        disturbed = np.zeros_like(dark)
        disturbed[self._spot[dark[self._neighbour]]] = True
        both_lit = ~dark[self._spot] & ~dark[self._neighbour]
        self._spot, self._neighbour = self._spot[both_lit], self._neighbour[both_lit]
        self.emitters.known_amplitude[np.bincount(self._spot, minlength=len(dark)) == 0] = np.nan
        self.settle(disturbed & ~dark)

    def _improve(self, rows: Ints) -> Floats:
        """One Gauss-Newton step for some emitters. Gives how far each moved."""
        e, n_pixels = self.emitters, self._patches.side**2
        offsets = self._patches.offsets(rows, e.x[rows], e.y[rows])
        bells = bell(offsets, self._sigma_px)
        slopes = bells * offsets / np.float32(self._sigma_px**2)
        total, overlap, pulls = self._seen(rows, bells, slopes)
        area, energy = bells.sum(axis=1), dot(bells, bells)
        mean_shape = area.prod(axis=0) / n_pixels
        contrast = np.maximum(energy.prod(axis=0) - n_pixels * mean_shape**2, 1e-6)
        self.free_amplitude[rows] = free = (overlap - total * mean_shape) / contrast
        known = e.known_amplitude[rows]
        wanted = np.where(
            np.isnan(known), free, (free + _PRIOR_WEIGHT * known) / (1 + _PRIOR_WEIGHT)
        )
        # Overlapping spots all react to the same misfit, so each takes only its share of a step.
        share = 1 / (1 + self._crowding[rows])
        amplitude = np.maximum(e.amplitude[rows] + share * (wanted - e.amplitude[rows]), 0)
        self._background[rows] = background = total / n_pixels - amplitude * mean_shape
        pulls -= amplitude * dot(slopes, bells) * energy[::-1]
        pulls -= background * slopes.sum(axis=1) * area[::-1]
        stiffness = np.maximum(amplitude * dot(slopes, slopes) * energy[::-1], 1e-20)
        longest_px = _LONGEST_MOVE_SIGMAS * self._sigma_px
        move = np.clip(share * pulls / stiffness, -longest_px, longest_px) * (amplitude > 0)
        e.amplitude[rows] = amplitude
        e.x[rows] += move[0]
        e.y[rows] += move[1]
        return np.abs(move).max(axis=0) / share

    def _seen(self, rows: Ints, bells: Floats, slopes: Floats) -> tuple[Floats, Floats, Floats]:
        """Each window's own light: summed, weighted by the PSF, and by its slopes in x and y."""
        everything = len(rows) == len(self.emitters)
        values = self._patches.values if everything else self._patches.values.take(rows, axis=2)
        total = self._totals[rows]
        if self._clipped is not None:
            values = self._unclipped(values, rows, bells)
            total = values.sum(axis=(0, 1))
        along_rows, sloped_rows = dot(values, bells[0]), dot(values, slopes[0])
        pulls = dot(sloped_rows, bells[1]), dot(along_rows, slopes[1])
        seen = np.array([total, dot(along_rows, bells[1]), *pulls], float)
        seen -= self._from_neighbours(rows, bells, slopes)
        return seen[0], seen[1], seen[2:]

    def _unclipped(self, values: Floats, rows: Ints, bells: Floats) -> Floats:
        """A saturated pixel says only "at least this much", so the model may fill it in."""
        model = (
            self.emitters.amplitude[rows] * bells[1][:, None] * bells[0] + self._background[rows]
        )
        assert self._clipped is not None
        return np.where(self._clipped[:, :, rows], np.maximum(values, model), values)

    def _from_neighbours(self, rows: Ints, bells: Floats, slopes: Floats) -> Floats:
        """The neighbours' part in the four sums of `_seen`. Notes the crowding on the way."""
        e, place = self.emitters, np.full(len(self.emitters), -1)
        place[rows] = np.arange(len(rows))
        involved = place[self._spot] >= 0
        spot, other = self._spot[involved], self._neighbour[involved]
        theirs = bell(self._patches.offsets(spot, e.x[other], e.y[other]), self._sigma_px)
        spot = place[spot]
        shared = dot(theirs, bells.take(spot, axis=2))
        pulls = dot(theirs, slopes.take(spot, axis=2)) * shared[::-1]
        sums = theirs.sum(axis=1).prod(axis=0), shared.prod(axis=0), *pulls
        self._crowding[rows] = np.bincount(spot, sums[1], len(rows)) / (math.pi * self._sigma_px**2)
        return np.array([np.bincount(spot, part * e.amplitude[other], len(rows)) for part in sums])

    def result(self) -> Fitted:
        e, patches = self.emitters, self._patches
        offsets = patches.offsets(slice(None), e.x, e.y)
        bells = bell(offsets, self._sigma_px)
        misfit = patches.values - (bells[1] * e.amplitude.astype(np.float32))[:, None] * bells[0]
        misfit -= self._background.astype(np.float32)
        if len(self._spot):
            crowded, rows = np.unique(self._spot, return_inverse=True)
            others = e[self._neighbour]
            misfit[:, :, crowded] -= patches[crowded].light(
                rows, others, others.amplitude, self._sigma_px
            )
        if self._clipped is not None:
            misfit[self._clipped] = 0
        misfit *= misfit
        pixel_noise = np.sqrt(misfit.sum(axis=(0, 1)) / max(1, patches.side**2 - 4))
        flat, steep = bells**2, (bells * offsets) ** 2
        weighted = dot(dot(misfit, steep[0]), flat[1]) + dot(dot(misfit, flat[0]), steep[1])
        weights = (steep.sum(axis=1) * flat.sum(axis=1)[::-1]).sum(axis=0)
        absorbed = min(0.75 / (math.pi * self._sigma_px**2), 0.6)  # of the noise, by the fit itself
        core_variance = weighted / np.maximum(weights, 1e-20) / (1 - absorbed)
        return Fitted(e.frame, e.x, e.y, e.amplitude, pixel_noise, core_variance, self._crowding)
