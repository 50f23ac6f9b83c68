"""A movie to its tracks: choose the settings, run an engine, and refine what it found."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from sptclass.data import Calibration, Chosen, Ints, Movie, MovieSummary, Tracks
from sptclass.settings import TrackingSettings
from sptclass.tracking.blocks import Workers
from sptclass.tracking.engines import engine_for
from sptclass.tracking.link import link_frames
from sptclass.tracking.optics import Psf, without_hot_pixels
from sptclass.tracking.refine.mend import mend
from sptclass.tracking.refine.positions import measure_spots, precisions_px
from sptclass.tracking.refine.shadows import merge_shadows
from sptclass.tracking.spots import Spots, links_among, track_ids
from sptclass.tracking.survey import Survey, survey

Columns = dict[str, Any]


@dataclass(frozen=True)
class Found:
    """`Tracks` in plain arrays, so that a process that only tracks need not load pandas."""

    columns: Columns
    calibration: Calibration
    warnings: tuple[str, ...]
    chosen: Mapping[str, Chosen]
    movie: MovieSummary

    def tracks(self) -> Tracks:
        import pandas as pd

        order = np.argsort(self.columns["track_id"], kind="stable")
        spots = pd.DataFrame({name: column[order] for name, column in self.columns.items()})
        return Tracks(spots, "px", self.calibration, self.warnings, self.chosen, self.movie)


def track_movie(movie: Movie, settings: TrackingSettings, workers: Workers) -> Tracks:
    return find_tracks(movie, settings, workers).tracks()


def find_tracks(movie: Movie, settings: TrackingSettings, workers: Workers) -> Found:
    name, description, engine = engine_for(settings)
    surveyed = survey(movie, settings)
    if settings.refine:
        movie = without_hot_pixels(movie, surveyed.hot_pixels)
    spots, successor = engine(movie, surveyed.parameters, workers)
    chosen = {"engine": Chosen(name, description), **surveyed.chosen}
    psf = surveyed.psf or Psf.nominal(surveyed.parameters.spot_size_px)
    if surveyed.psf:
        chosen["psf_sigma_px"] = Chosen(round(psf.sigma_px, 3), "measured from the spots")
    if settings.refine:
        columns = _refined(movie, surveyed, psf, spots, successor, workers)
    else:
        snr = spots.quality * psf.amplitude_per_quality / surveyed.pixel_noise
        columns = _columns(spots, successor) | {"snr": snr}
    warnings = movie.warnings + _camera_warnings(surveyed, settings)
    summary = MovieSummary(movie.n_frames, surveyed.picture)
    return Found(columns, movie.calibration, warnings, chosen, summary)


def _refined(
    movie: Movie, surveyed: Survey, psf: Psf, spots: Spots, successor: Ints, workers: Workers
) -> Columns:
    measured = measure_spots(movie, surveyed, psf, spots, successor, workers)
    if not len(measured):
        return _columns(spots[:0], successor[:0]) | {"snr": np.empty(0), "precision": np.empty(0)}
    first_links = link_frames(measured, surveyed.parameters.link_distance_px)
    measured = merge_shadows(measured, first_links, psf.sigma_px)
    precision_px = precisions_px(measured)
    keep, successor = mend(measured, precision_px, surveyed.parameters, movie.height * movie.width)
    kept = measured[keep]
    spots = Spots(kept.frame, kept.x, kept.y, kept.quality)
    return _columns(spots, links_among(successor, np.flatnonzero(keep))) | {
        "snr": kept.amplitude / np.maximum(kept.pixel_noise, 1e-6 * kept.amplitude),
        "precision": precision_px[keep],
    }


def _columns(spots: Spots, successor: Ints) -> Columns:
    return {**vars(spots), "track_id": track_ids(successor)}


def _camera_warnings(surveyed: Survey, settings: TrackingSettings) -> tuple[str, ...]:
    warnings = []
    if (n_hot := len(surveyed.hot_pixels[0])) and not settings.refine:
        warnings.append(
            f"{n_hot} hot pixels may be counted as immobile spots. Leave out --no-refine to have "
            "them removed."
        )
    if np.isfinite(surveyed.saturation):
        warnings.append(
            f"The camera saturates at {surveyed.saturation:g} counts, which makes the brightest "
            "spots less precise. Lower the gain or the laser power."
        )
    return tuple(warnings)
