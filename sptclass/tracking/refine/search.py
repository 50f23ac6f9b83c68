"""Looking for wanted spots in the light that the known ones do not explain."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sptclass.data import Bools, Floats, Pixels
from sptclass.tracking.optics import Psf
from sptclass.tracking.pairing import near_pairs
from sptclass.tracking.patches import Patches, bell
from sptclass.tracking.refine.fit import Emitters
from sptclass.tracking.refine.lost import Wanted

_SIGNIFICANCE = 3.5  # lower than the detector's, since only a few pixels are searched
_DIMMEST = 0.3  # of the wanted brightness
_HOST_REACH_SIGMAS = 1.5
_LONGEST_REACH_SIGMAS = 5
_APART_SIGMAS = 2.5


def search(
    frames: Mapping[int, Pixels], wanted: Wanted, known: Emitters, psf: Psf, reach_px: float
) -> Wanted:
    """Those of the wanted that are worth a fit, each moved to its likeliest pixel."""
    reach_px = min(reach_px, _LONGEST_REACH_SIGMAS * psf.sigma_px)
    boxes = Patches.around(frames, wanted, math.ceil(reach_px + psf.sigma_px))
    i, j, _ = near_pairs(wanted, known, boxes.side / math.sqrt(2) + 2 * psf.sigma_px)
    unexplained = boxes.values - boxes.light(i, known[j], known.amplitude[j], psf.sigma_px)
    amplitude, significance = _matched_filter(unexplained, psf.sigma_px)
    reaches_px = np.where(wanted.is_merged, _HOST_REACH_SIGMAS * psf.sigma_px, reach_px)
    across, down = (boxes.offsets(slice(None), wanted.x, wanted.y) / reaches_px) ** 2
    distance = down[:, None] + across
    score = np.where(distance <= 1, significance * np.abs(significance) / 2 - 3 * distance, -np.inf)
    row, column = np.divmod(score.reshape(-1, len(wanted)).argmax(axis=0), boxes.side)
    best = row, column, np.arange(len(wanted))
    is_bright = amplitude[best] > _DIMMEST * wanted.quality * psf.amplitude_per_quality
    found = replace(wanted, x=boxes.left + column + 0.0, y=boxes.top + row + 0.0)
    keep = wanted.is_merged | (is_bright & (significance[best] > _SIGNIFICANCE))
    return found[keep][_is_first_claim(found[keep], significance[best][keep], known, psf)]


def _matched_filter(unexplained: Floats, sigma_px: float) -> tuple[Floats, Floats]:
    """The amplitude of a spot at each pixel of each box, and that over its standard error."""
    pixels = np.arange(len(unexplained), dtype=np.float32)
    weights = bell(pixels[:, None] - pixels, sigma_px)
    level = unexplained - unexplained.mean(axis=(0, 1))
    overlap = np.tensordot(weights, weights @ level, 1)
    energy = np.outer(*[(weights**2).sum(axis=1)] * 2)[:, :, None]
    noise = np.sqrt((level * level).mean(axis=(0, 1)))
    return overlap / energy, overlap / (np.sqrt(energy) * np.maximum(noise, 1e-20))


def _is_first_claim(found: Wanted, significance: Floats, known: Emitters, psf: Psf) -> Bools:
    """Several searches can end at the same light, or on two sides of one merged spot."""
    rank = np.lexsort((significance, found.is_merged)).argsort()
    apart_px = _APART_SIGMAS * psf.sigma_px
    i, j, _ = near_pairs(found, found, apart_px)
    is_first = np.bincount(i, rank[j] > rank[i], len(found)) == 0
    claimant, spot, _ = near_pairs(found, known, apart_px)
    best_rank = np.full(len(known), -1)
    np.maximum.at(best_rank, spot, rank[claimant])
    is_first[claimant[rank[claimant] < best_rank[spot]]] = False
    return is_first
