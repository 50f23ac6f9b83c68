"""One pass over the frames: fit the engine's spots, and look again for the lost ones."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sptclass.data import Bools, Floats, Ints, Movie, Pixels
from sptclass.tracking.blocks import Workers
from sptclass.tracking.optics import Psf
from sptclass.tracking.pairing import near_pairs, nearest
from sptclass.tracking.patches import Patches
from sptclass.tracking.refine.fit import Emitters, Fit, Fitted
from sptclass.tracking.refine.lost import LostSpots, Wanted
from sptclass.tracking.refine.search import search
from sptclass.tracking.spots import Places, Spots, first_spots, group_quantiles, links_among
from sptclass.tracking.survey import Survey

_BLOCK_PIXELS = 2**25
_LEAST_SIGNIFICANCE = 3.0  # below it a detection is an edge, a speck or a double
_FARTHEST_SIGMAS = 2.5  # a fit that ends further from its start has run off to something else
_OVERLAP_SIGMAS = 3.5
_LEAST_SURPLUS = 0.55
_SAME_SPOT_SIGMAS = 1.0
_PLATEAU_SIGMAS = 6


@dataclass(frozen=True)
class Measured(Fitted):
    quality: Floats
    is_detected: Bools  # by the engine, not by looking again


@dataclass(frozen=True)
class _Job:
    movie: Movie
    survey: Survey
    psf: Psf
    spots: Spots
    usual_quality: Floats
    wanted: Wanted


def measure_spots(
    movie: Movie, survey: Survey, psf: Psf, spots: Spots, successor: Ints, workers: Workers
) -> Measured:
    """The fitted spots, old and new, in reading order."""
    distinct = _first_at_each_place(spots, psf)
    spots, successor = spots[distinct], links_among(successor, distinct)
    usual_quality = group_quantiles(first_spots(successor), spots.quality, 0.5)
    wanted = LostSpots(spots, successor, usual_quality, survey.parameters).wanted(movie.n_frames)
    job = _Job(movie, survey, psf, spots, usual_quality, wanted)
    blocks = workers.map_blocks("Fitting spots", movie, _BLOCK_PIXELS, lambda b: _measure(job, b))
    return Measured.joined(blocks)


def _measure(job: _Job, block: range) -> Measured:
    frames = {i: job.movie.read_frame(i) for i in block}
    rows = np.arange(*np.searchsorted(job.spots.frame, (block.start, block.stop)))
    if job.survey.saturation < math.inf:
        rows = rows[_is_first_on_its_top(frames, job.spots[rows], job)]
    detected = _emitters(job.spots[rows], job.spots.quality[rows], job.psf)
    Fit(frames, detected, job.psf, job.survey.saturation).settle(rounds=2)
    found = job.wanted[slice(*np.searchsorted(job.wanted.frame, (block.start, block.stop)))]
    if len(found):
        found = search(frames, found, detected, job.psf, job.survey.parameters.link_distance_px)
    hosts = nearest(found, detected, _OVERLAP_SIGMAS * job.psf.sigma_px)[1]
    detected.known_amplitude[hosts] = job.usual_quality[rows[hosts]] * job.psf.amplitude_per_quality
    return _fit_together(job, frames, detected, job.spots.quality[rows], found)


def _first_at_each_place(spots: Spots, psf: Psf) -> Ints:
    """The detector can put two spots in one place."""
    i, j, _ = near_pairs(spots, spots, _SAME_SPOT_SIGMAS * psf.sigma_px)
    return np.flatnonzero(np.bincount(i, j < i, len(spots)) == 0)


def _is_first_on_its_top(frames: Mapping[int, Pixels], spots: Spots, job: _Job) -> Bools:
    """The detector finds several spots around one flat, saturated top."""
    i, j, _ = near_pairs(spots, spots, _PLATEAU_SIGMAS * job.psf.sigma_px)
    between = Places(spots.frame[i], (spots.x[i] + spots.x[j]) / 2, (spots.y[i] + spots.y[j]) / 2)
    is_joined = Patches.around(frames, between, half=0).values[0, 0] >= job.survey.saturation
    return np.bincount(i, is_joined & (j < i), len(spots)) == 0


def _emitters(places: Places, quality: Floats, psf: Psf) -> Emitters:
    amplitude = quality * psf.amplitude_per_quality
    free = np.full(len(places), np.nan)
    return Emitters(places.frame, places.x.copy(), places.y.copy(), amplitude, free)


def _fit_together(
    job: _Job, frames: Mapping[int, Pixels], detected: Emitters, quality: Floats, found: Wanted
) -> Measured:
    added = _emitters(found, found.quality, job.psf)
    added.known_amplitude[:] = added.amplitude
    order = np.argsort(np.r_[detected.frame, added.frame], kind="stable")
    start = Emitters.joined([detected, added])[order]
    is_detected = order < len(detected)
    fit = Fit(frames, start[np.arange(len(start))], job.psf, job.survey.saturation)
    fit.settle()
    dark = _ran_off(start, fit.emitters, job) | (fit.emitters.amplitude <= 0)
    dark |= _lacks_own_light(start, is_detected, fit.free_amplitude, job.psf)
    fit.switch_off(dark)
    fitted = fit.result()
    # A spot that was found by looking again gets the quality of its brightness.
    quality = np.r_[quality, found.quality][order]
    quality[~is_detected] = fit.free_amplitude[~is_detected] / job.psf.amplitude_per_quality
    significance = fit.free_amplitude * job.psf.sigma_px * math.sqrt(math.pi)
    is_real = significance > _LEAST_SIGNIFICANCE * fitted.pixel_noise
    is_real &= ~dark & ~_ran_off(start, fitted, job) & (fitted.amplitude > 0)
    measured = Measured(**vars(fitted), quality=quality, is_detected=is_detected)[is_real]
    return measured[measured.reading_order()]


def _lacks_own_light(start: Emitters, is_detected: Bools, amplitude: Floats, psf: Psf) -> Bools:
    """The added spots that only share a detected one's light: two must be as bright as two."""
    added, detected = np.flatnonzero(~is_detected), np.flatnonzero(is_detected)
    i, j = nearest(start[added], start[detected], _OVERLAP_SIGMAS * psf.sigma_px)
    guests, hosts = added[i], detected[j]
    surplus = amplitude[guests] + amplitude[hosts] - start.known_amplitude[hosts]
    lacks = np.zeros(len(start), bool)
    lacks[guests] = surplus < _LEAST_SURPLUS * start.known_amplitude[guests]
    return lacks


def _ran_off(start: Places, end: Places, job: _Job) -> Bools:
    moved_px = np.hypot(end.x - start.x, end.y - start.y)
    is_outside = np.abs(2 * end.x + 1 - job.movie.width) > job.movie.width
    is_outside |= np.abs(2 * end.y + 1 - job.movie.height) > job.movie.height
    return is_outside | (moved_px > _FARTHEST_SIGMAS * job.psf.sigma_px)


def precisions_px(spots: Measured) -> Floats:
    """Each position's standard error on one axis.

    A spot adds photon noise of its own, in step with its amplitude. How much is measured from all
    spots together, so no camera gain need be known.
    """
    window_variance = spots.pixel_noise**2
    alone = spots.crowding <= np.quantile(spots.crowding, 0.5)
    gain = max(
        0, (spots.core_variance - window_variance)[alone].sum() / spots.amplitude[alone].sum()
    )
    variance = (window_variance + gain * spots.amplitude) / (math.pi / 2 * spots.amplitude**2)
    return np.sqrt(variance * (1 + 10 * np.minimum(spots.crowding, 1)))
