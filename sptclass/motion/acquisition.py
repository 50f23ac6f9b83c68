"""What is known of how tracks were recorded."""

from dataclasses import dataclass

import numpy as np

from sptclass.data import PAPER_PIXEL_UM, Tracks


@dataclass(frozen=True)
class Acquisition:
    """Scales of the positions' own unit. NaN is unknown, and stays NaN in what is derived."""

    blur: float | None = None  # the exposed share of a frame
    px_per_unit: float = 1 / PAPER_PIXEL_UM
    immobility_px: float = 1.0
    um_per_unit: float = 1.0
    interval_s: float = np.nan

    @classmethod
    def of(cls, tracks: Tracks, immobility_px: float, stride: int) -> "Acquisition":
        """`stride` is the frames from one observation to the next."""
        interval_s = (tracks.calibration.frame_interval_s or np.nan) * stride
        return cls(
            blur=_exposed_share(tracks.calibration.exposure_s, interval_s),
            px_per_unit=tracks.px_per_unit or (tracks.um_per_unit or np.nan) / PAPER_PIXEL_UM,
            immobility_px=immobility_px,
            um_per_unit=tracks.um_per_unit or np.nan,
            interval_s=interval_s,
        )

    @property
    def threshold(self) -> float:
        """The immobility threshold in the positions' unit; 0 if pixels cannot be told."""
        return 0.0 if np.isnan(self.px_per_unit) else self.immobility_px / self.px_per_unit


def _exposed_share(exposure_s: float | None, interval_s: float) -> float | None:
    if exposure_s == 0:
        return 0.0  # whatever the interval
    if exposure_s is None or np.isnan(interval_s):
        return None
    return min(exposure_s / interval_s, 1.0)
