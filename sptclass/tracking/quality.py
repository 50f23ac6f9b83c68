"""How far a cell's tracks can be trusted, and what to do where they cannot."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sptclass.data import Floats, Tracks
from sptclass.results import Quality
from sptclass.tracking.drift import one_frame_steps

LONG_STEP = 0.8  # of the linking distance
_LOW_SNR = 4.5  # the detector finds hardly any spot below 3
_NEAR_THRESHOLD = 1.2
_POOR_PRECISION_PX = 0.3
_MANY_LONG_STEPS = 0.02
_CROWDED = 0.2  # other spots within the linking distance, on average
_MUCH_BLEACHING = 0.5
_MUCH_DRIFT_PX = 1.0
_MUCH_LOCKING = 0.2
_END_SHARE = 0.1  # of the frames, to count the spots at either end of the movie


def assess(
    tracks: Tracks, area_px2: float | None, drift: Floats | None, drift_removed: bool
) -> Quality:
    """The quality of one cell's tracks. `drift` is the whole field's, in the tracks' unit."""
    frames, scale = tracks.frames, tracks.px_per_unit
    link_distance_px = tracks.chosen_number("link_distance_px")
    spots_by_frame = np.bincount(tracks.spots["frame"] - frames.start, minlength=len(frames))
    spots_per_frame = float(spots_by_frame.mean()) if len(frames) else None
    steps_px = np.hypot(*one_frame_steps(tracks).shift) * scale if scale else np.empty(0)
    drift_px = drift * scale if drift is not None and scale else None
    quality = Quality(
        snr=_median(tracks, "snr"),
        precision_px=_median(tracks, "precision"),
        spots_per_frame=spots_per_frame,
        density_per_um2=_density(spots_per_frame, area_px2, tracks.calibration.pixel_size_um),
        bleaching=_bleaching(spots_by_frame),
        drift_px=float(np.hypot(*drift_px.T).max()) if drift_px is not None else _still(scale),
        long_step_share=_long_step_share(steps_px, link_distance_px),
        pixel_locking=_pixel_locking(tracks),
        spots_by_frame=spots_by_frame.astype(float),
        step_lengths_px=steps_px,
        drift_path_px=drift_px if drift_removed else None,
        flags=(),
    )
    flags = (
        *_signal_flags(quality, tracks),
        *_linking_flags(quality, link_distance_px, area_px2),
        *(_drift_flags(quality.drift_px, drift_removed) if drift is not None else ()),
    )
    return replace(quality, flags=flags)


def _still(px_per_unit: float | None) -> float | None:
    return 0.0 if px_per_unit else None


def _median(tracks: Tracks, column: str) -> float | None:
    values = tracks.spots[column].dropna() if column in tracks.spots else ()
    return float(np.median(values)) if len(values) else None


def _density(count: float | None, area_px2: float | None, pixel_um: float | None) -> float | None:
    return count / (area_px2 * pixel_um**2) if count is not None and area_px2 and pixel_um else None


def _bleaching(spots_by_frame: np.ndarray) -> float | None:
    n = math.ceil(_END_SHARE * len(spots_by_frame))
    early, late = spots_by_frame[:n].sum(), spots_by_frame[-n:].sum()
    return max(0.0, float(1 - late / early)) if early else None


def _long_step_share(steps_px: Floats, link_distance_px: float | None) -> float | None:
    if not len(steps_px) or link_distance_px is None:
        return None
    return float(np.mean(steps_px > LONG_STEP * link_distance_px))


def _pixel_locking(tracks: Tracks) -> float | None:
    if not len(tracks.spots) or tracks.px_per_unit is None:
        return None
    phases = 2 * np.pi * (tracks.spots[["x", "y"]].to_numpy() * tracks.px_per_unit % 1)
    phases = phases.astype(np.float32)
    return float(np.hypot(np.cos(phases).mean(axis=0), np.sin(phases).mean(axis=0)).mean())


def _is_near_threshold(tracks: Tracks) -> bool:
    """Then the spots that were found are only the brighter part of those there are."""
    threshold, median = tracks.chosen_number("threshold"), _median(tracks, "quality")
    return bool(threshold is not None and median and median < _NEAR_THRESHOLD * threshold)


def _signal_flags(quality: Quality, tracks: Tracks) -> Iterator[str]:
    if quality.snr is not None and (quality.snr < _LOW_SNR or _is_near_threshold(tracks)):
        yield (
            f"The spots are faint (signal-to-noise {quality.snr:.1f}), so some are missed and "
            "tracks break. Use more laser power, a longer exposure or a brighter label."
        )
    if (quality.precision_px or 0) > _POOR_PRECISION_PX:
        yield (
            f"Positions are uncertain by {quality.precision_px:.2f} pixels, which hides slow "
            "motion. Collect more light, or lengthen the frame interval."
        )
    if (quality.bleaching or 0) > _MUCH_BLEACHING and tracks.movie is not None:
        yield (
            f"The number of spots falls by {quality.bleaching:.0%} during the movie. Use less "
            "laser power, and compare only movies that bleach alike."
        )
    # A few stuck spots fall on few places within a pixel, whatever the tracker.
    by_chance = min(0.9, 2 / math.sqrt(max(1, tracks.spots["track_id"].nunique())))
    if (quality.pixel_locking or 0) > max(_MUCH_LOCKING, by_chance):
        yield (
            "Positions cling to the pixel grid, which makes slow particles seem to pause. Track "
            "with sub-pixel localisation, or set --spot-size to the spots' real diameter."
        )


def _linking_flags(
    quality: Quality, link_distance_px: float | None, area_px2: float | None
) -> Iterator[str]:
    if (quality.long_step_share or 0) > _MANY_LONG_STEPS:
        yield (
            f"{quality.long_step_share:.0%} of the steps are near the linking distance, so fast "
            "particles may be lost. Raise --link-distance, or shorten the frame interval."
        )
    if link_distance_px and area_px2 and quality.spots_per_frame:
        n_rivals = (quality.spots_per_frame - 1) / area_px2 * math.pi * link_distance_px**2
        if n_rivals > _CROWDED:
            yield (
                f"The field is crowded: {1 - math.exp(-n_rivals):.0%} of the spots have another "
                "within the linking distance, so tracks can swap. Label fewer molecules."
            )


def _drift_flags(drift_px: float | None, removed: bool) -> Iterator[str]:
    if drift_px is not None and drift_px < _MUCH_DRIFT_PX:
        return
    amount = "" if drift_px is None else f" by {drift_px:.1f} pixels"
    if removed:
        yield (
            f"The whole field moved{amount}, and this was removed as drift. If it is a real flow "
            "in the cell, use --no-drift."
        )
    else:
        yield (
            f"The whole field moved{amount}, which makes tracks look directed. If it is the "
            "stage that drifts, leave out --no-drift."
        )
