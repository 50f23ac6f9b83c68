"""A look at a few frames, to choose what the user left open. Both engines get the same values."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sptclass.data import Chosen, Floats, Ints, Movie, Pixels
from sptclass.errors import InputError
from sptclass.settings import SPOT_SIZE_PX, TrackingSettings
from sptclass.tracking import optics
from sptclass.tracking.detect import detect
from sptclass.tracking.link import link_frames
from sptclass.tracking.noise import noise_threshold, pixel_noise
from sptclass.tracking.parameters import Parameters
from sptclass.tracking.spots import NONE, Spots, first_spots, group_quantiles

_SMALLEST_SIDE_PX = 8
_RUN_FRAMES = 8
_NOISE_FRAMES = 3
_PICTURE_FRAMES = 24
_MOST_SURVEY_PIXELS = 2**24  # in each run; large frames hold enough spots in fewer frames
_WIDE_SIGMA_PX = 1.6
_FAINT_THRESHOLDS = 1.5
_SIZE_FOR_FAINT_PX = 4.0
_FEW_SPOTS = 20
_LINK_RANGE_PX = (3.0, 15.0)
_LINK_WITHOUT_STEPS_PX = 5.0
_GAP_PER_LINK = 1.5


@dataclass(frozen=True)
class Survey:
    parameters: Parameters
    chosen: dict[str, Chosen]
    picture: Floats
    psf: optics.Psf | None  # None if the surveyed frames have no spot
    hot_pixels: tuple[Ints, ...]
    saturation: float
    pixel_noise: float


@dataclass(frozen=True)
class _Look:
    """The surveyed frames, as a detector of one size sees them."""

    spot_size_px: float
    threshold: float
    spots: Spots
    psf: optics.Psf | None


def survey(movie: Movie, settings: TrackingSettings) -> Survey:
    _check_size(movie)
    picture = _mean_picture(movie)
    hot_pixels = optics.find_hot_pixels(picture)
    mended = optics.without_hot_pixels(movie, hot_pixels)
    frames = {index: mended.read_frame(index) for run in surveyed_runs(movie) for index in run}
    look, size_source = _best_look(replace(movie, read_frame=frames.__getitem__), frames, settings)
    link_px, link_source = _link_distance(look, movie)
    link = _given_or(settings.link_distance_px, link_px, link_source)
    gap_px = round(_GAP_PER_LINK * float(link.value), 2)
    chosen = {
        "spot_size_px": _given_or(settings.spot_size_px, look.spot_size_px, size_source),
        "threshold": _given_or(settings.threshold, look.threshold, "the movie's noise"),
        "link_distance_px": link,
        "gap_distance_px": _given_or(
            settings.gap_distance_px, gap_px, f"{_GAP_PER_LINK} times the link distance"
        ),
    }
    values = {name: float(choice.value) for name, choice in chosen.items()}
    parameters = Parameters(**values, max_gap=settings.max_gap)
    saturation, noise = optics.saturation_level(frames), pixel_noise(frames, look.spots)
    return Survey(parameters, chosen, picture, look.psf, hot_pixels, saturation, noise)


def surveyed_runs(movie: Movie) -> list[range]:
    """Runs of consecutive frames from the start, the middle and the end."""
    affordable = max(_NOISE_FRAMES, _MOST_SURVEY_PIXELS // (movie.height * movie.width))
    length = min(_RUN_FRAMES, affordable, movie.n_frames)
    last = movie.n_frames - length
    return [range(start, start + length) for start in sorted({0, last // 2, last})]


def _check_size(movie: Movie) -> None:
    if min(movie.height, movie.width) < _SMALLEST_SIDE_PX:
        raise InputError(
            movie.source,
            f"Its frames are {movie.width} by {movie.height} pixels, too small to hold a spot.",
            f"Give a movie of at least {_SMALLEST_SIDE_PX} pixels each way.",
        )


def _given_or(given: float | None, found: float, source: str) -> Chosen:
    return Chosen(found, source) if given is None else Chosen(given, "as given")


def _mean_picture(movie: Movie) -> Floats:
    indices = np.unique(np.linspace(0, movie.n_frames - 1, _PICTURE_FRAMES).astype(int))
    total = np.zeros((movie.height, movie.width), np.float32)
    for index in indices.tolist():
        total += movie.read_frame(index)
    return total / np.float32(len(indices))


def _best_look(
    movie: Movie, frames: dict[int, Pixels], settings: TrackingSettings
) -> tuple[_Look, str]:
    """A threshold from TrackMate's window belongs to one spot size, so then that is kept."""
    usual = _look(movie, frames, settings.spot_size_px or SPOT_SIZE_PX, settings.threshold)
    if settings.spot_size_px is None and settings.threshold is None:
        # The usual detector may be blind to spots that are both wide and dim.
        is_blind = len(usual.spots) < _FEW_SPOTS
        probe = _look(movie, frames, 2 * SPOT_SIZE_PX, None) if is_blind else usual
        if probe.psf and probe.psf.sigma_px > _WIDE_SIGMA_PX and len(probe.spots) >= _FEW_SPOTS:
            size_px = round(2 * math.sqrt(2) * probe.psf.sigma_px, 1)
            return _look(movie, frames, size_px, None), "the measured width of the spots"
        # A wider detector averages more pixels, and refinement parts the spots that it merges.
        if settings.refine and len(probe.spots) >= _FEW_SPOTS and (is_blind or _is_faint(usual)):
            return _look(movie, frames, _SIZE_FOR_FAINT_PX, None), "widened, as the spots are faint"
    return usual, "the default"


def _is_faint(look: _Look) -> bool:
    return bool(np.median(look.spots.quality) < _FAINT_THRESHOLDS * look.threshold)


def _look(
    movie: Movie, frames: dict[int, Pixels], spot_size_px: float, threshold: float | None
) -> _Look:
    if threshold is None:
        runs = [[frames[index] for index in run[:_NOISE_FRAMES]] for run in surveyed_runs(movie)]
        threshold = float(f"{noise_threshold(runs, spot_size_px):.4g}")
    spots = Spots.joined([detect(movie, part, spot_size_px, threshold) for part in _parts(frames)])
    return _Look(spot_size_px, threshold, spots, optics.measure_psf(frames, spots, spot_size_px))


def _parts(frames: dict[int, Pixels]) -> list[list[int]]:
    indices = sorted(frames)
    return [indices[i : i + _NOISE_FRAMES] for i in range(0, len(indices), _NOISE_FRAMES)]


def _link_distance(look: _Look, movie: Movie) -> tuple[float, str]:
    """A distance that holds 99.9% of the steps of all but the very fastest tracks."""
    spots, (shortest_px, longest_px) = look.spots, _LINK_RANGE_PX
    most_in_a_frame = np.bincount(spots.frame, minlength=1).max()
    spacing_px = math.sqrt(movie.height * movie.width / max(1, most_in_a_frame))
    reach_px = min(max(spacing_px / 2, _LINK_WITHOUT_STEPS_PX), longest_px)
    step_sigmas_px = _step_sigmas(spots, link_frames(spots, reach_px))
    if not len(step_sigmas_px):
        return _LINK_WITHOUT_STEPS_PX, "the default: too few steps to measure"
    distance_px = math.sqrt(-2 * math.log(0.001)) * np.quantile(step_sigmas_px, 0.95)
    return round(float(np.clip(distance_px, shortest_px, reach_px)), 1), "the movie's step lengths"


def _step_sigmas(spots: Spots, successor: Ints) -> Floats:
    """For each step, its track's step size on one axis. A median ignores the odd wrong link."""
    sources = np.flatnonzero(successor != NONE)
    track = first_spots(successor)[sources]
    lengths_px = np.sqrt(spots.squared_steps(sources, successor[sources]))
    n_steps = np.bincount(track)[track]
    sigmas_px = group_quantiles(track, lengths_px, 0.5) / math.sqrt(2 * math.log(2))
    for fewest_steps in (4, 2):
        if np.count_nonzero(n_steps >= fewest_steps) >= 10:
            return sigmas_px[n_steps >= fewest_steps]
    return sigmas_px[:0]
